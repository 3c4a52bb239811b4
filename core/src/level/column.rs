//! All the components of one kind, with no gaps.

use crate::format::paged::Paged;

pub struct Column<T> {
    values: Paged<T>,
    /// The slot of each value's entity.
    owners: Paged<u32>,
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
    pub(crate) fn get(&self, row: u32) -> &T {
        &self.values[row as usize]
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, row: u32) -> &mut T {
        &mut self.values[row as usize]
    }

    /// Each value with its entity's slot.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        self.owners.iter().copied().zip(self.values.iter())
    }

    #[inline]
    pub(crate) fn push(&mut self, owner: u32, value: T) -> u32 {
        self.owners.push(owner);
        self.values.push(value);
        self.values.len() as u32 - 1
    }

    /// An equal value is not written, so that its page stays shared.
    pub(crate) fn set(&mut self, row: u32, value: T) {
        if *self.get(row) != value {
            *self.get_mut(row) = value;
        }
    }

    /// Returns the owner of the value that moved into the row, if one did.
    pub(crate) fn swap_remove(&mut self, row: u32) -> Option<u32> {
        let (value, owner) = (self.values.pop()?, self.owners.pop()?);
        ((row as usize) < self.values.len()).then(|| {
            self.values[row as usize] = value;
            self.owners[row as usize] = owner;
            owner
        })
    }
}
