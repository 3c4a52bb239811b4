//! Finding what changed, at a cost that does not grow with what did not.

use super::Scene;
use crate::format::paged::Paged;
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;

/// What one reader of a scene has seen. It may be shown any scene: an older, a newer or an unrelated one.
#[derive(Clone, Default)]
pub struct ChangeCursor(Paged<Stamp>);

impl Scene {
    /// The slots, rising, whose entity or world pose may differ from what `cursor` last saw. Some may now be empty or
    /// past the end. Moves made during a game's step show once the step has ended.
    #[doc(hidden)]
    pub fn changes(&self, cursor: &mut ChangeCursor) -> Vec<Slot> {
        let slots = self.stamps.differences(&cursor.0).map(Slot::from_index).collect();
        cursor.0 = self.stamps.clone();
        slots
    }

    /// The slots that were moved since poses were last brought up to date. Their descendants moved with them.
    pub(crate) fn pending_moves(&self) -> &[Slot] {
        &self.moved
    }

    /// The slots, rising, whose entities would be saved differently in the two scenes.
    pub(crate) fn edited_slots<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Slot> + 'a {
        let candidates = self.stamps.differences(&other.stamps).map(Slot::from_index);
        candidates.filter(|&slot| match (self.at_slot(slot), other.at_slot(slot)) {
            (Some(ours), Some(theirs)) => !ours.same_as(theirs),
            (ours, theirs) => ours.is_some() != theirs.is_some(),
        })
    }
}
