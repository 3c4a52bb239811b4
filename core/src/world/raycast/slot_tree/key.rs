//! The Morton code that decides where a box goes in a [`SlotTree`](super::SlotTree).

use crate::level::slot::Slot;
use crate::world::raycast::WorldBounds;

/// Coordinates are counted in cells of about 4 mm, and wrap every 16,777 km. So a level has a good tree wherever it is.
const CELLS_PER_METRE: f64 = 256.0;
/// Levels are built around the origin. This keeps it a third of the way across its cell at every size of cell, and so
/// away from the planes that divide them.
const ORIGIN_CELL: u32 = 0x5555_5555;
/// The shifts and masks that move 16 bits four places apart.
const SPREAD: [(u32, u64); 4] =
    [(24, 0x0000_00FF_0000_00FF), (12, 0x000F_000F_000F_000F), (6, 0x0303_0303_0303_0303), (3, 0x1111_1111_1111_1111)];

/// A number of 160 bits: the code, and below it the slot, which tells equal boxes apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub code: u128,
    pub slot: Slot,
}

impl Key {
    /// The box's size is a fourth coordinate. So a large box parts from small ones near the root, and does not swell
    /// the nodes around them.
    #[inline]
    pub fn of(slot: Slot, bounds: WorldBounds) -> Self {
        let size = (bounds.size().max_element() * CELLS_PER_METRE) as u32;
        let cell = |coordinate: f64| ((coordinate * CELLS_PER_METRE) as i64 as u32).wrapping_add(ORIGIN_CELL);
        let [x, y, z] = bounds.center().to_array().map(cell);
        let half = |shift: u32| {
            let bits = |coordinate: u32| spread((coordinate >> shift) as u16);
            u128::from(bits(size) << 3 | bits(x) << 2 | bits(z) << 1 | bits(y))
        };
        Self { code: half(16) << 64 | half(0), slot }
    }

    /// The number, counted from 1, of the highest bit in which the keys differ. It is 0 if they are equal.
    #[inline]
    pub fn highest_difference(self, other: Self) -> u32 {
        match self.code ^ other.code {
            0 => u32::BITS - (self.slot.number() ^ other.slot.number()).leading_zeros(),
            differing => u32::BITS + u128::BITS - differing.leading_zeros(),
        }
    }

    /// The bit with this number, counted from 1. Those above the highest are 0.
    #[inline]
    pub fn bit(self, number: u32) -> usize {
        match (number - 1).checked_sub(u32::BITS) {
            Some(shift) => self.code.unbounded_shr(shift) as usize & 1,
            None => (self.slot.index() >> (number - 1)) & 1,
        }
    }
}

#[inline]
fn spread(bits: u16) -> u64 {
    SPREAD.iter().fold(u64::from(bits), |bits, &(shift, mask)| (bits | bits << shift) & mask)
}
