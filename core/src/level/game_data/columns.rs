//! A scene's columns of game components, one for each type that it has held.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use foldhash::HashMap;

use super::{GameComponent, GameData, Registration};
use crate::format::fields::FieldError;
use crate::format::paged::Paged;
use crate::level::column::{Column, ColumnRow};
use crate::level::slot::Slot;

/// What a column holds: a Rust type if the column is *dense*, and [`GameData`] if it is *loose*.
trait Cell: Clone + PartialEq + Send + Sync + UnwindSafe + RefUnwindSafe + 'static {
    fn from_data(data: &GameData) -> Option<Self>;
    fn to_data(&self) -> GameData;
}

impl Cell for GameData {
    fn from_data(data: &GameData) -> Option<Self> {
        Some(data.clone())
    }

    fn to_data(&self) -> GameData {
        self.clone()
    }
}

impl<T: GameComponent> Cell for T {
    fn from_data(data: &GameData) -> Option<Self> {
        data.to_typed()
    }

    fn to_data(&self) -> GameData {
        GameData::typed(self.clone())
    }
}

/// A [`Column`] with its type erased.
pub trait GameColumn: Any + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn owners(&self) -> &Paged<Slot>;
    fn data(&self, row: ColumnRow) -> GameData;
    /// `None` if the value does not fit the column's type.
    fn push(&mut self, owner: Slot, data: &GameData) -> Option<ColumnRow>;
    fn set(&mut self, row: ColumnRow, data: &GameData) -> Option<()>;
    fn swap(&mut self, first: ColumnRow, second: ColumnRow) -> Slot;
    fn swap_remove(&mut self, row: ColumnRow) -> Option<Slot>;
    fn boxed_clone(&self) -> Box<dyn GameColumn>;
}

impl<T: Cell> GameColumn for Column<T> {
    fn owners(&self) -> &Paged<Slot> {
        self.owners()
    }

    fn data(&self, row: ColumnRow) -> GameData {
        self.get(row).to_data()
    }

    fn push(&mut self, owner: Slot, data: &GameData) -> Option<ColumnRow> {
        Some(self.push(owner, T::from_data(data)?))
    }

    fn set(&mut self, row: ColumnRow, data: &GameData) -> Option<()> {
        T::from_data(data).map(|value| *self.get_mut(row) = value)
    }

    fn swap(&mut self, first: ColumnRow, second: ColumnRow) -> Slot {
        self.swap(first, second)
    }

    fn swap_remove(&mut self, row: ColumnRow) -> Option<Slot> {
        self.swap_remove(row)
    }

    fn boxed_clone(&self) -> Box<dyn GameColumn> {
        Box::new(self.clone())
    }
}

pub(super) fn dense_column<T: GameComponent>() -> Box<dyn GameColumn> {
    Box::new(Column::<T>::default())
}

struct NamedColumn {
    name: Arc<str>,
    values: Box<dyn GameColumn>,
}

impl Clone for NamedColumn {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), values: self.values.boxed_clone() }
    }
}

const CHECKED: &str = "the edit checked that the column accepts the value";

/// The columns of an authored scene are loose. In a runtime world, those of derived types are dense.
///
/// A column is named by its index, which means nothing in another scene.
#[derive(Clone, Default)]
pub struct GameColumns {
    columns: Paged<NamedColumn>,
    indices: Arc<HashMap<Arc<str>, u32>>,
    prefers_dense: bool,
}

impl GameColumns {
    /// Reads the column of each derived type into that type. A column stays loose if one of its values does not fit.
    pub fn make_dense(&mut self) {
        self.prefers_dense = true;
        for index in 0..self.columns.len() {
            let Some(registration) = Registration::named(&self.columns[index].name) else { continue };
            let Some(loose) = self.holding::<GameData>(index as u32) else { continue };
            let mut dense = (registration.new_column)();
            if loose.iter().all(|(owner, data)| dense.push(owner, data).is_some()) {
                self.columns[index].values = dense;
            }
        }
    }

    /// Whether [`push`](Self::push) and [`set`](Self::set) can take a value that is valid on its own.
    pub fn check_accepts(&self, data: &GameData) -> Result<(), FieldError> {
        let is_loose = |index| self.holding::<GameData>(index).is_some();
        if !self.prefers_dense || data.view().is_some() || self.index_of(data.type_name()).is_some_and(is_loose) {
            return Ok(());
        }
        let registration = Registration::named(data.type_name());
        registration.and_then(|it| it.spec().value_type().first_error(data.json())).map_or(Ok(()), Err)
    }

    #[inline]
    pub fn index_of(&self, type_name: &str) -> Option<u32> {
        self.indices.get(type_name).copied()
    }

    pub fn type_name(&self, index: u32) -> &str {
        &self.columns[index as usize].name
    }

    /// The types that some entity has.
    pub fn types_in_use(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().filter(|column| column.values.owners().len() > 0).map(|column| &*column.name)
    }

    pub fn column(&self, index: u32) -> &dyn GameColumn {
        &*self.columns[index as usize].values
    }

    pub fn column_mut(&mut self, index: u32) -> &mut dyn GameColumn {
        &mut *self.columns[index as usize].values
    }

    /// Returns the value's column and row.
    pub fn push(&mut self, owner: Slot, data: &GameData) -> (u32, ColumnRow) {
        let index = self.index_of(data.type_name()).unwrap_or_else(|| self.add_column(data.type_name()));
        (index, self.column_mut(index).push(owner, data).expect(CHECKED))
    }

    pub fn set(&mut self, index: u32, row: ColumnRow, data: &GameData) {
        self.column_mut(index).set(row, data).expect(CHECKED);
    }

    /// `None` if the column is loose, and the value does not fit `T`.
    #[inline]
    pub fn get<T: GameComponent>(&self, index: u32, row: ColumnRow) -> Option<&T> {
        match self.holding::<T>(index) {
            Some(dense) => Some(dense.get(row)),
            None => self.holding::<GameData>(index)?.get(row).get(),
        }
    }

    #[inline]
    pub fn replace<T: GameComponent>(&mut self, index: u32, row: ColumnRow, value: T) {
        match (self.column_mut(index) as &mut dyn Any).downcast_mut::<Column<T>>() {
            Some(dense) => *dense.get_mut(row) = value,
            None => self.set(index, row, &GameData::typed(value)),
        }
    }

    /// Each `T` with its entity's slot.
    pub fn iter<T: GameComponent>(&self) -> impl Iterator<Item = (Slot, &T)> {
        let index = self.index_of(T::TYPE_NAME);
        let dense = index.and_then(|index| self.holding::<T>(index)).into_iter().flat_map(Column::iter);
        let loose = index.and_then(|index| self.holding::<GameData>(index)).into_iter().flat_map(Column::iter);
        dense.chain(loose.filter_map(|(slot, data)| Some((slot, data.get()?))))
    }

    #[inline]
    fn holding<T: Cell>(&self, index: u32) -> Option<&Column<T>> {
        (self.column(index) as &dyn Any).downcast_ref()
    }

    fn add_column(&mut self, type_name: &str) -> u32 {
        let values = match Registration::named(type_name) {
            Some(registration) if self.prefers_dense => (registration.new_column)(),
            _ => Box::new(Column::<GameData>::default()),
        };
        let index = self.columns.len() as u32;
        let name: Arc<str> = type_name.into();
        Arc::make_mut(&mut self.indices).insert(name.clone(), index);
        self.columns.push(NamedColumn { name, values });
        index
    }
}
