//! An entity's index in its scene.

use std::ops::{Index, IndexMut};

use crate::format::paged::Paged;
use crate::limits;

const _: () = assert!(limits::ENTITIES <= u32::MAX as usize, "a `Slot` is a u32");

/// An entity's index in a scene's arrays. In a document or an authored world, slots are in file order.
///
/// A slot can be empty, and a runtime world reuses it for another entity. For a lasting reference, use a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);

impl Slot {
    /// The slot with this number.
    #[inline]
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The slot for an index into a per-slot array.
    #[inline]
    pub fn from_index(index: usize) -> Self {
        debug_assert!(u32::try_from(index).is_ok(), "slot {index} is out of range");
        Self(index as u32)
    }

    /// The first `count` slots, in order.
    pub fn first(count: u32) -> impl Iterator<Item = Self> + Clone {
        (0..count).map(Self)
    }

    /// The slot's number, as a GPU buffer or the journal stores it.
    #[inline]
    pub const fn number(self) -> u32 {
        self.0
    }

    /// The slot's index into a per-slot array.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl std::fmt::Display for Slot {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

impl<T, const PAGE: usize> Index<Slot> for Paged<T, PAGE> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        &self[slot.index()]
    }
}

impl<T: Clone, const PAGE: usize> IndexMut<Slot> for Paged<T, PAGE> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self[slot.index()]
    }
}

/// Adds slots to a list that is in ascending order and has none twice, and keeps it so.
pub(crate) fn add_in_order(slots: &mut Vec<Slot>, more: impl Iterator<Item = Slot>) {
    let count = slots.len();
    slots.extend(more);
    if slots.len() > count {
        slots.sort();
        slots.dedup();
    }
}

/// Removes from one list the slots that are in another. Both are in ascending order.
pub(crate) fn remove_in_order(slots: &mut Vec<Slot>, unwanted: &[Slot]) {
    if unwanted.is_empty() {
        return;
    }
    let mut unwanted = unwanted.iter().peekable();
    slots.retain(|slot| {
        while unwanted.next_if(|&passed| passed < slot).is_some() {}
        unwanted.peek() != Some(&slot)
    });
}
