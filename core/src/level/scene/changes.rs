//! Change detection. Its cost depends on how much changed, because pages of stamps that are still shared are skipped.

use super::Scene;
use crate::format::paged::{Follower, Paged};
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;

/// The stamps that one consumer of a scene last saw. It works with any scene: an older, a newer or an unrelated one.
#[derive(Clone, Default)]
pub struct ChangeCursor(Follower<Stamp>);

impl ChangeCursor {
    /// A cursor that has seen this scene.
    pub(crate) fn at(scene: &Scene) -> Self {
        Self(Follower::at(&scene.stamps))
    }

    /// Whether it has seen the slot as the scene has it now.
    pub(crate) fn has_seen(&self, scene: &Scene, slot: Slot) -> bool {
        self.0.seen().get(slot.index()) == scene.stamps.get(slot.index())
    }

    fn advance_to(&mut self, stamps: &Paged<Stamp>) -> Vec<Slot> {
        let mut slots = Vec::new();
        self.0.catch_up(stamps, |index| slots.push(Slot::from_index(index)));
        slots
    }
}

impl Scene {
    /// The slots, in ascending order, whose entity or world pose may differ from what `cursor` last saw. Updates
    /// `cursor`.
    ///
    /// Some of the slots may be empty or past the end. A move made during a game's step may not be reported until
    /// the step ends.
    #[doc(hidden)]
    pub fn changes(&self, cursor: &mut ChangeCursor) -> Vec<Slot> {
        cursor.advance_to(&self.stamps)
    }

    /// Like [`changes`](Self::changes), but without the entities that have only moved, or changed in what is neither
    /// drawn nor solid. A cursor serves one of the two.
    pub(crate) fn appearance_changes(&self, cursor: &mut ChangeCursor) -> Vec<Slot> {
        cursor.advance_to(&self.appearance_stamps)
    }

    /// It changes whenever the slot's entity does.
    pub(crate) fn stamp_at(&self, slot: Slot) -> Stamp {
        self.stamps[slot]
    }

    /// The slots, in ascending order, whose entities would be saved differently in the two scenes.
    pub(crate) fn edited_slots<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Slot> + 'a {
        let candidates = self.stamps.differences(&other.stamps).map(Slot::from_index);
        candidates.filter(|&slot| match (self.at_slot(slot), other.at_slot(slot)) {
            (Some(ours), Some(theirs)) => !ours.same_as(theirs),
            (ours, theirs) => ours.is_some() != theirs.is_some(),
        })
    }
}
