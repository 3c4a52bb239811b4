//! The trait that built-in and game components share, so that one call can take either.

use std::any::Any;

use super::{ColumnId, Columns, Component, ComponentKind, GameData, Transform};
use crate::format::fields::{FieldError, Record, check_record};
use crate::level::column::ColumnRow;
use crate::level::game_data::GameComponent;
use crate::level::slot::Slot;

/// A struct that is a component, for calls such as [`EntityRef::get`](crate::EntityRef::get). It is a built-in one, or
/// a [`GameComponent`].
pub trait ComponentType: Stored + Into<Component> {
    /// Which component this is.
    const KIND: ComponentKind;
}

/// How a component type is found in `Columns` and in a `Component`. This trait is not exported, which seals
/// [`ComponentType`].
pub trait Stored: Clone + PartialEq + 'static {
    /// Its `type` in a level.
    const NAME: &str;

    /// `None` if the scene has never held one.
    fn column_id(columns: &Columns) -> Option<ColumnId>;
    fn at(columns: &Columns, id: ColumnId, row: ColumnRow) -> Option<&Self>;
    fn all(columns: &Columns) -> impl Iterator<Item = (Slot, &Self)>;
    fn store(self, columns: &mut Columns, id: ColumnId, row: ColumnRow);
    fn first_error(&self) -> Option<FieldError>;
    #[inline]
    fn is_same_as(&self, other: &Self) -> bool {
        self == other
    }
    fn inside(component: &Component) -> Option<&Self>;
    fn inside_mut(component: &mut Component) -> Option<&mut Self>;
}

#[inline]
pub(super) fn first_built_in_error(value: &(impl Record + Any)) -> Option<FieldError> {
    // Most updates are moves, and a finite `Transform` is valid without using reflection.
    let transform = (value as &dyn Any).downcast_ref::<Transform>();
    if transform.is_some_and(|it| it.translation.is_finite() && it.rotation.is_finite() && it.scale.is_finite()) {
        return None;
    }
    check_record(value).into_iter().next()
}

impl From<GameData> for Component {
    fn from(data: GameData) -> Self {
        Self::Game(data)
    }
}

impl<T: GameComponent> From<T> for Component {
    fn from(value: T) -> Self {
        Self::Game(GameData::typed(value))
    }
}

impl<T: GameComponent> ComponentType for T {
    const KIND: ComponentKind = ComponentKind::Game;
}

impl<T: GameComponent> Stored for T {
    const NAME: &str = T::TYPE_NAME;

    #[inline]
    fn column_id(columns: &Columns) -> Option<ColumnId> {
        columns.game_column_id(T::TYPE_NAME)
    }

    #[inline]
    fn at(columns: &Columns, id: ColumnId, row: ColumnRow) -> Option<&Self> {
        columns.game.get(id.game_index()?, row)
    }

    fn all(columns: &Columns) -> impl Iterator<Item = (Slot, &Self)> {
        columns.game.iter()
    }

    #[inline]
    fn store(self, columns: &mut Columns, id: ColumnId, row: ColumnRow) {
        columns.game.replace(id.game_index().expect("this is a game's column"), row, self);
    }

    #[inline]
    fn first_error(&self) -> Option<FieldError> {
        T::registration().spec().first_error(self.view())
    }

    #[inline]
    fn is_same_as(&self, other: &Self) -> bool {
        self.view() == other.view()
    }

    fn inside(component: &Component) -> Option<&Self> {
        if let Component::Game(data) = component { data.get() } else { None }
    }

    fn inside_mut(component: &mut Component) -> Option<&mut Self> {
        if let Component::Game(data) = component { data.get_mut() } else { None }
    }
}
