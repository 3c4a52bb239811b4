//! Dense storage for all the components of one kind.

use crate::format::paged::Paged;
use crate::level::slot::Slot;
use crate::limits;

const _: () = assert!(limits::ENTITIES <= u32::MAX as usize, "a `ColumnRow` is a u32");

/// A component's index in its [`Column`]. It changes when another component of the same kind is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColumnRow(u32);

impl ColumnRow {
    /// The rows of any column, in order.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..).map(Self)
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A packed, copy-on-write array of components, in no particular order.
pub struct Column<T> {
    values: Paged<T>,
    /// The slot of each value's entity.
    owners: Paged<Slot>,
}

impl<T> Clone for Column<T> {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), owners: self.owners.clone() }
    }
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self { values: Paged::default(), owners: Paged::default() }
    }
}

impl<T: Clone + PartialEq> Column<T> {
    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub(crate) fn get(&self, row: ColumnRow) -> &T {
        &self.values[row.index()]
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, row: ColumnRow) -> &mut T {
        &mut self.values[row.index()]
    }

    /// The values by row. Their number must not change.
    pub(crate) fn values_mut(&mut self) -> &mut Paged<T> {
        &mut self.values
    }

    /// The slot of each row's entity.
    pub(crate) fn owners(&self) -> &Paged<Slot> {
        &self.owners
    }

    /// Each value with its entity's slot.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Slot, &T)> {
        self.owners.iter().copied().zip(self.values.iter())
    }

    #[inline]
    pub(crate) fn push(&mut self, owner: Slot, value: T) -> ColumnRow {
        self.owners.push(owner);
        self.values.push(value);
        ColumnRow(self.values.len() as u32 - 1)
    }

    /// Skips the write if the value is equal, so that its page stays shared with other scenes.
    pub(crate) fn set(&mut self, row: ColumnRow, value: T) {
        if *self.get(row) != value {
            *self.get_mut(row) = value;
        }
    }

    /// Exchanges two rows. Returns the owner of the value that is now in `second`.
    pub(crate) fn swap(&mut self, first: ColumnRow, second: ColumnRow) -> Slot {
        let value = self.get(first).clone();
        self.values[first.index()] = std::mem::replace(self.get_mut(second), value);
        let owner = self.owners[first.index()];
        self.owners[first.index()] = std::mem::replace(&mut self.owners[second.index()], owner);
        owner
    }

    /// Removes a value and moves the last one into its row. Returns the owner of the moved value, if one moved.
    pub(crate) fn swap_remove(&mut self, row: ColumnRow) -> Option<Slot> {
        debug_assert!(row.index() < self.len(), "{row:?} is past the end of its column");
        let last_value = self.values.pop()?;
        let last_owner = self.owners.pop()?;
        if row.index() >= self.values.len() {
            return None;
        }
        self.values[row.index()] = last_value;
        self.owners[row.index()] = last_owner;
        Some(last_owner)
    }
}
