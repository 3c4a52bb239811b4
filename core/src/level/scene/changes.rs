//! Finding what changed, at a cost that does not grow with what did not.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Scene;
use crate::format::paged::Paged;

/// A number that this process has never given before, and never zero.
#[inline]
pub fn fresh_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// What one reader of a scene has seen. It may be shown any scene: an older, a newer or an unrelated one.
#[derive(Clone, Default)]
pub struct ChangeCursor(Paged<u64>);

impl Scene {
    /// The slots, rising, whose entity or world pose may differ from what `cursor` last saw. Some may now be empty or
    /// past the end. Moves made during a game's step show once the step has ended.
    #[doc(hidden)]
    pub fn changes(&self, cursor: &mut ChangeCursor) -> Vec<u32> {
        let slots = self.stamps.differences(&cursor.0).map(|slot| slot as u32).collect();
        cursor.0 = self.stamps.clone();
        slots
    }

    /// The slots that were moved since poses were last brought up to date. Their descendants moved with them.
    pub(crate) fn unsettled(&self) -> &[u32] {
        &self.moved
    }

    /// The slots, rising, whose entities would be saved differently in the two scenes.
    pub(crate) fn edited_slots<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u32> + 'a {
        let candidates = self.stamps.differences(&other.stamps).map(|slot| slot as u32);
        candidates.filter(|&slot| match (self.at_slot(slot), other.at_slot(slot)) {
            (Some(ours), Some(theirs)) => !ours.same_as(theirs),
            (ours, theirs) => ours.is_some() != theirs.is_some(),
        })
    }
}
