//! All the columns of one scene: the built-in components' and the games'.

use super::built_in_columns::BuiltInColumns;
use super::{Component, ComponentKind};
use crate::level::column::ColumnRow;
use crate::level::game_data::GameColumns;
use crate::level::slot::Slot;

const BUILT_IN_COUNT: u32 = ComponentKind::ALL.len() as u32;

/// One column of one scene. The built-in kinds come first, and are the same in every scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColumnId(u32);

impl ColumnId {
    /// The column of a built-in kind.
    #[inline]
    pub fn of(kind: ComponentKind) -> Self {
        debug_assert_ne!(kind, ComponentKind::Game, "each game type has its own column");
        Self(kind as u32)
    }

    #[inline]
    pub fn kind(self) -> ComponentKind {
        ComponentKind::ALL.get(self.0 as usize).copied().unwrap_or(ComponentKind::Game)
    }

    /// Its index among the games' columns, if it is one of them.
    #[inline]
    pub fn game_index(self) -> Option<u32> {
        self.0.checked_sub(BUILT_IN_COUNT)
    }
}

#[derive(Clone, Default)]
pub struct Columns {
    pub(crate) built_in: BuiltInColumns,
    pub(crate) game: GameColumns,
}

impl Columns {
    #[inline]
    pub(crate) fn game_column_id(&self, type_name: &str) -> Option<ColumnId> {
        self.game.index_of(type_name).map(|index| ColumnId(BUILT_IN_COUNT + index))
    }

    pub(crate) fn type_name(&self, id: ColumnId) -> &str {
        id.game_index().map_or(id.kind().name(), |index| self.game.type_name(index))
    }

    #[inline]
    pub(crate) fn push(&mut self, owner: Slot, component: Component) -> (ColumnId, ColumnRow) {
        if let Component::Game(data) = &component {
            let (index, row) = self.game.push(owner, data);
            return (ColumnId(BUILT_IN_COUNT + index), row);
        }
        (ColumnId::of(component.kind()), self.built_in.push(owner, component))
    }

    pub(crate) fn set(&mut self, id: ColumnId, row: ColumnRow, component: Component) {
        match (id.game_index(), component) {
            (Some(index), Component::Game(data)) => self.game.set(index, row, &data),
            (_, component) => self.built_in.set(row, component),
        }
    }

    /// Returns the owner of the component that moved into the row, if one did.
    pub(crate) fn swap_remove(&mut self, id: ColumnId, row: ColumnRow) -> Option<Slot> {
        match id.game_index() {
            Some(index) => self.game.column_mut(index).swap_remove(row),
            None => self.built_in.swap_remove(id.kind(), row),
        }
    }

    /// Returns the owner of the component that is now in `second`.
    pub(crate) fn swap(&mut self, id: ColumnId, first: ColumnRow, second: ColumnRow) -> Slot {
        match id.game_index() {
            Some(index) => self.game.column_mut(index).swap(first, second),
            None => self.built_in.swap(id.kind(), first, second),
        }
    }

    #[inline]
    pub(crate) fn cloned(&self, id: ColumnId, row: ColumnRow) -> Component {
        match id.game_index() {
            Some(index) => Component::Game(self.game.column(index).data(row)),
            None => self.built_in.cloned(id.kind(), row),
        }
    }

    /// Whether a component here equals one in another scene.
    pub(crate) fn same(&self, ours: (ColumnId, ColumnRow), other: &Self, theirs: (ColumnId, ColumnRow)) -> bool {
        let ((id, row), (other_id, other_row)) = (ours, theirs);
        match id.game_index() {
            Some(_) => self.cloned(id, row) == other.cloned(other_id, other_row),
            None => id == other_id && self.built_in.same(id.kind(), row, &other.built_in, other_row),
        }
    }

    /// Whether some entity has a component of this kind.
    #[inline]
    pub(crate) fn holds(&self, kind: ComponentKind) -> bool {
        match kind {
            ComponentKind::Game => self.game.types_in_use().next().is_some(),
            _ => self.built_in.count(kind) > 0,
        }
    }
}
