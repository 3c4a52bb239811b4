//! All the components of one kind, with no gaps.

use crate::format::paged::Paged;
use crate::level::slot::Slot;

/// A component's index in its [`Column`]. It changes when another component of the same kind is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColumnRow(u32);

impl ColumnRow {
    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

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

    /// An equal value is not written, so that its page stays shared.
    pub(crate) fn set(&mut self, row: ColumnRow, value: T) {
        if *self.get(row) != value {
            *self.get_mut(row) = value;
        }
    }

    /// Returns the owner of the value that moved into the row, if one did.
    pub(crate) fn swap_remove(&mut self, row: ColumnRow) -> Option<Slot> {
        let (value, owner) = (self.values.pop()?, self.owners.pop()?);
        (row.index() < self.values.len()).then(|| {
            self.values[row.index()] = value;
            self.owners[row.index()] = owner;
            owner
        })
    }
}
