//! The cache of world poses. Only the subtrees of entities that moved are recomputed.

use smallvec::SmallVec;

use super::{EntityRef, Scene, WorldPose};
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;

/// However small the scene, this many moves may be pending.
const MIN_PENDING_MOVES: usize = 256;

/// How much of a scene's list of pending moves one consumer has read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct MoveCursor {
    poses_stamp: Stamp,
    read: usize,
}

impl Scene {
    /// The slots that have moved since `cursor` last looked, and whose stamps do not show it yet. Their descendants are
    /// not listed. Updates `cursor`.
    pub(crate) fn pending_moves(&self, cursor: &mut MoveCursor) -> &[Slot] {
        let first_unread = if cursor.poses_stamp == self.poses_stamp { cursor.read } else { 0 };
        *cursor = MoveCursor { poses_stamp: self.poses_stamp, read: self.moved.len() };
        &self.moved[first_unread..]
    }

    /// Updates the poses if the list of moves has outgrown the scene, as it does in a world that is never stepped.
    /// The update visits few more entities than there were moves, so each move still costs constant time.
    #[inline]
    pub(crate) fn limit_pending_moves(&mut self) {
        if self.moved.len() > MIN_PENDING_MOVES + 2 * self.records.len() {
            self.update_poses();
        }
    }

    /// Recomputes the cached poses of the entities that moved, and of their descendants.
    #[inline]
    pub(crate) fn update_poses(&mut self) {
        if self.moved.is_empty() {
            return;
        }
        let mut moved = std::mem::take(&mut self.moved);
        // Ancestors go first, or a subtree would be walked once for each moved ancestor. The order affects only speed.
        moved.sort_by_cached_key(|&slot| self.world_poses[slot].depth);
        let stamp = Stamp::fresh();
        let mut pending = Vec::new();
        for slot in moved.drain(..) {
            if self.stamps[slot] != stamp {
                pending.push(slot);
                self.update_subtree_poses(&mut pending, stamp);
            }
        }
        self.moved = moved;
        self.poses_stamp = stamp;
    }

    /// Recomputes and stamps the poses of the subtrees whose roots are on the `pending` stack.
    ///
    /// This does not recurse, because a level may be one chain of two million entities.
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

    /// How many ancestors the slot's entity had when the poses were last updated.
    pub(crate) fn depth_of(&self, slot: Slot) -> u32 {
        self.world_poses.get(slot.index()).map_or(0, |world_pose| world_pose.depth)
    }

    /// The entity's current world pose. While any move is pending, it is computed from the ancestors and not taken from
    /// the cache.
    #[inline]
    pub(super) fn pose_of(&self, entity: EntityRef) -> Pose {
        if self.moved.is_empty() {
            return self.world_poses[entity.slot].pose;
        }
        let up_to_root: SmallVec<[EntityRef; 8]> = [entity].into_iter().chain(entity.ancestors()).collect();
        let local_poses = up_to_root.iter().rev().map(|entity| entity.local_pose());
        local_poses.reduce(|parent, local| parent * local).unwrap_or_default()
    }
}
