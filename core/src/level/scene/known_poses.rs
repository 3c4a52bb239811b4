//! World poses that are remembered while moves are pending, as in the middle of a batch of edits.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::EntityRef;
use crate::level::pose::Pose;
use crate::level::slot::Slot;

/// With no more ancestors than this, walking up costs less than remembering.
const SHALLOW: usize = 8;

/// The poses that have been read since the scene's cache went out of date. Without them, each edit of a deep entity
/// would walk up to the root, and updating the cache after each would walk down to every leaf.
///
/// With an entity it holds all its ancestors, so a move can find what it has made wrong.
#[derive(Default)]
pub struct KnownPoses(HashMap<Slot, Known>);

struct Known {
    pose: Pose,
    /// The poses that were computed from this one.
    dependents: SmallVec<[Slot; 2]>,
}

impl KnownPoses {
    /// The same as [`EntityRef::pose`], bit for bit. `None` stands for the top level.
    pub fn of(&mut self, entity: Option<EntityRef>) -> Pose {
        let Some(entity) = entity else { return Pose::IDENTITY };
        if !entity.scene().has_pending_moves() || entity.ancestors().nth(SHALLOW).is_none() {
            return entity.pose();
        }
        self.remember(entity)
    }

    pub(super) fn remember(&mut self, entity: EntityRef) -> Pose {
        let way_up = [entity].into_iter().chain(entity.ancestors());
        let unknown: Vec<EntityRef> = way_up.take_while(|it| !self.0.contains_key(&it.slot())).collect();
        for entity in unknown.into_iter().rev() {
            let mut pose = entity.local_pose();
            if let Some(parent) = entity.parent().and_then(|parent| self.0.get_mut(&parent.slot())) {
                parent.dependents.push(entity.slot());
                pose = parent.pose * pose;
            }
            self.0.insert(entity.slot(), Known { pose, dependents: SmallVec::new() });
        }
        self.0[&entity.slot()].pose
    }

    pub fn holds(&self, slot: Slot) -> bool {
        self.0.contains_key(&slot)
    }

    /// Forgets an entity that has moved, and its descendants.
    pub fn forget(&mut self, slot: Slot) {
        let mut pending = vec![slot];
        while let Some(slot) = pending.pop() {
            pending.extend(self.0.remove(&slot).into_iter().flat_map(|known| known.dependents));
        }
    }
}
