//! The cache of world poses. Only the subtrees of entities that moved are recomputed.

use foldhash::HashSet;

use super::bulk::Writes;
use super::{AncestorSearch, EntityRef, Scene, WorldPose};
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;

/// However small the scene, this many moves may be pending.
const MIN_PENDING_MOVES: usize = 256;
/// Bounds the memory that new poses take before they are stored.
const POSES_AT_ONCE: usize = 1 << 17;

/// How much of a scene's list of pending moves one consumer has read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct MoveCursor {
    poses_stamp: Stamp,
    read: usize,
}

impl MoveCursor {
    /// Whether the scene has updated its poses since the cursor last looked, and so dropped moves that it never saw.
    pub(super) fn is_behind(&self, scene: &Scene) -> bool {
        self.poses_stamp != scene.poses_stamp
    }
}

impl Scene {
    /// The slots that have moved since `cursor` last looked, and whose stamps do not show it yet. Their descendants are
    /// not listed. Updates `cursor`.
    pub(crate) fn pending_moves(&self, cursor: &mut MoveCursor) -> &[Slot] {
        let first_unread = if cursor.poses_stamp == self.poses_stamp { cursor.read } else { 0 };
        *cursor = MoveCursor { poses_stamp: self.poses_stamp, read: self.moved.len() };
        &self.moved[first_unread..]
    }

    /// Whether reading a pose must walk up to the root.
    pub(crate) fn has_pending_moves(&self) -> bool {
        !self.moved.is_empty()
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
        self.poses_stamp = Stamp::fresh();
        self.update_subtree_poses(&mut moved, self.poses_stamp);
        self.moved = moved;
    }

    /// Recomputes and stamps the poses of the subtrees with these roots, and empties the list.
    ///
    /// Parents are done in order. Most entities have no children, and those are then done in parallel.
    pub(super) fn update_subtree_poses(&mut self, roots: &mut Vec<Slot>, stamp: Stamp) {
        let mut parents: Vec<Slot> = roots.extract_if(.., |&mut slot| !self.children[slot].is_empty()).collect();
        let leaves = roots;
        self.keep_topmost_if_reparented(&mut parents);
        // Ancestors go first, or a subtree would be walked once for each moved ancestor. The order affects only speed.
        parents.sort_by_cached_key(|&slot| self.world_poses[slot].depth);
        let mut pending = Vec::new();
        for slot in parents {
            if self.stamps[slot] != stamp {
                pending.push(slot);
                self.update_parent_poses(&mut pending, leaves, stamp);
            }
        }
        leaves.sort();
        leaves.dedup();
        for leaves in leaves.chunks(POSES_AT_ONCE) {
            let poses = Writes::gather(leaves, |&slot| Some((slot.index(), self.world_pose_of(self.at_slot(slot)?))));
            self.store_poses(&poses, stamp);
        }
        leaves.clear();
    }

    /// After a change of parents, the cached depths do not tell which of these is above which.
    fn keep_topmost_if_reparented(&self, parents: &mut Vec<Slot>) {
        let above = |slot| self.occupied_slot(slot).parent();
        let has_right_depth =
            |&slot: &Slot| self.depth_of(slot) == above(slot).map_or(0, |parent| self.depth_of(parent.slot) + 1);
        if parents.len() < 2 || parents.iter().all(has_right_depth) {
            return;
        }
        let moved: HashSet<Slot> = parents.iter().copied().collect();
        let mut search = AncestorSearch::default();
        parents.retain(|&slot| above(slot).and_then(|it| search.find(it, |it| moved.contains(&it.slot))).is_none());
    }

    /// Walks down from the parents on the `pending` stack, and lists the childless entities that it meets.
    ///
    /// This does not recurse, because a level may be one chain of two million entities.
    fn update_parent_poses(&mut self, pending: &mut Vec<Slot>, leaves: &mut Vec<Slot>, stamp: Stamp) {
        while let Some(slot) = pending.pop() {
            let Some(entity) = self.at_slot(slot) else { continue };
            self.world_poses[slot] = self.world_pose_of(entity);
            self.stamps[slot] = stamp;
            for &child in &self.children[slot] {
                if self.children[child].is_empty() { leaves.push(child) } else { pending.push(child) }
            }
        }
    }

    /// From its parent's cached pose.
    #[inline]
    fn world_pose_of(&self, entity: EntityRef) -> WorldPose {
        match entity.record.parent.map(|parent| &self.world_poses[parent]) {
            None => WorldPose { pose: entity.local_pose(), depth: 0 },
            Some(parent) => WorldPose { pose: parent.pose * entity.local_pose(), depth: parent.depth + 1 },
        }
    }

    pub(super) fn store_poses(&mut self, poses: &Writes<WorldPose>, stamp: Stamp) {
        poses.apply(&mut self.world_poses, |cached, &pose| *cached = pose);
        poses.apply(&mut self.stamps, |old, _| *old = stamp);
    }

    /// The cached world pose in a slot. It reads nothing else of the entity, and is right only if no move is pending.
    #[inline]
    pub(crate) fn cached_pose(&self, slot: Slot) -> Pose {
        self.world_poses[slot].pose
    }

    /// How many ancestors the slot's entity had when the poses were last updated.
    pub(crate) fn depth_of(&self, slot: Slot) -> u32 {
        self.world_poses.get(slot.index()).map_or(0, |world_pose| world_pose.depth)
    }

    /// The entity's current world pose. While any move is pending, it is computed from the ancestors and not taken from
    /// the cache.
    #[inline]
    pub(super) fn pose_of(&self, entity: EntityRef) -> Pose {
        if self.moved.is_empty() { self.world_poses[entity.slot].pose } else { self.pending_poses.of(entity) }
    }
}
