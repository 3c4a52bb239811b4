//! World poses: stored for every entity, and recomputed only below what moved.

use super::{EntityRef, Scene, WorldPose};
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;

impl Scene {
    /// Brings the stored poses up to date.
    #[inline]
    pub(crate) fn update_poses(&mut self) {
        if self.moved.is_empty() {
            return;
        }
        let mut moved = std::mem::take(&mut self.moved);
        // Ancestors first, or a chain would be walked once for each moved link. Any order gives the same poses.
        moved.sort_by_cached_key(|&slot| self.world_poses[slot].depth);
        let (stamp, mut pending) = (Stamp::fresh(), Vec::new());
        for slot in moved.drain(..) {
            if self.stamps[slot] != stamp {
                pending.push(slot);
                self.update_subtree_poses(&mut pending, stamp);
            }
        }
        self.moved = moved;
    }

    /// A loop, not recursion: a level may be one chain of two million entities.
    pub(super) fn update_subtree_poses(&mut self, pending: &mut Vec<Slot>, stamp: Stamp) {
        while let Some(slot) = pending.pop() {
            let Some(entity) = self.at_slot(slot) else { continue };
            let world_pose = match entity.record.parent {
                None => WorldPose { pose: entity.local_pose(), depth: 0 },
                Some(parent) => {
                    let parent = &self.world_poses[parent];
                    WorldPose { pose: parent.pose * entity.local_pose(), depth: parent.depth + 1 }
                }
            };
            self.world_poses[slot] = world_pose;
            self.stamps[slot] = stamp;
            pending.extend(self.children[slot].iter().rev());
        }
    }

    /// Right at any time: between a move and the next [`update_poses`](Self::update_poses) it is worked out from the parents.
    #[inline]
    pub(super) fn pose_of(&self, entity: EntityRef) -> Pose {
        if self.moved.is_empty() {
            return self.world_poses[entity.slot].pose;
        }
        let lineage: smallvec::SmallVec<[EntityRef; 8]> = [entity].into_iter().chain(entity.ancestors()).collect();
        lineage.iter().rev().map(|link| link.local_pose()).reduce(|parent, local| parent * local).unwrap_or_default()
    }
}
