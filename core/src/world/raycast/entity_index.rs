//! The top-level BVH over a scene's meshes and blocks. Updating it costs in proportion to what changed.

use std::sync::Arc;

use super::bounds::WorldBounds;
use super::mesh_cache;
use super::slot_tree::SlotTree;
use crate::content::project::Project;
use crate::level::pose::Pose;
use crate::level::scene::{ChangeCursor, EntityRef, MoveCursor, Scene};
use crate::level::slot::Slot;
use crate::world::SceneWorld;
use crate::world::cuts::Cuts;

/// Where a scene's entities are, and a BVH over the world-space AABBs of their meshes. Terrains are not in the BVH.
#[derive(Clone, Default)]
pub(super) struct EntityIndex {
    pub tree: SlotTree,
    /// The world pose of each slot's entity. In the middle of a step, the scene would have to work it out from the
    /// entity's ancestors for each ray.
    poses: Vec<Pose>,
    /// The cuts that the AABBs were made with.
    pub cuts: Cuts,
}

/// An [`EntityIndex`], with what keeps it up to date.
#[derive(Default)]
pub(super) struct IndexKeeper {
    index: Arc<EntityIndex>,
    cursor: ChangeCursor,
    /// Finds the moves made within the current step, which `cursor` does not see.
    move_cursor: MoveCursor,
    /// By slot. Between updates, all are `Current`.
    marks: Vec<Mark>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Current,
    Changed,
    /// It has changed, and so have its descendants.
    Moved,
}

/// The world-space AABB of an entity's visible mesh and its block. `None` if it has neither, or the AABB is not finite.
#[inline]
pub(super) fn mesh_bounds(
    entity: EntityRef,
    pose: Pose,
    cuts: &Cuts,
    project: Option<&Project>,
) -> Option<WorldBounds> {
    let in_world = |source| WorldBounds::from_local(mesh_cache::bounds(&source, project), pose, entity.scale());
    cuts.drawn(entity).map(in_world).reduce(WorldBounds::union).filter(|bounds| bounds.size().is_finite())
}

impl EntityIndex {
    #[inline]
    pub fn pose_of(&self, entity: EntityRef) -> Pose {
        self.poses[entity.slot().index()]
    }
}

impl IndexKeeper {
    /// The index, brought up to date with the world.
    pub fn current(&mut self, world: &SceneWorld) -> Arc<EntityIndex> {
        let changed = world.changes(&mut self.cursor);
        let moved = world.pending_moves(&mut self.move_cursor);
        if !changed.is_empty() || !moved.is_empty() {
            self.update(world, changed, moved);
        }
        self.index.clone()
    }

    fn update(&mut self, world: &SceneWorld, mut stale: Vec<Slot>, moved: &[Slot]) {
        let index = Arc::make_mut(&mut self.index);
        index.cuts.advance_to(world.cuts(), &mut stale);
        let slot_count = self.marks.len().max(world.slot_count() as usize);
        self.marks.resize(slot_count, Mark::Current);
        index.poses.resize(slot_count, Pose::IDENTITY);
        mark(&mut self.marks, world, &mut stale, moved);

        let mut unposed = Vec::new();
        index.tree.update(stale.into_iter().map(|slot| {
            let Some(entity) = world.at_slot(slot) else {
                self.marks[slot.index()] = Mark::Current;
                return (slot, None);
            };
            // A parent can come after its child, and its pose is needed first.
            let mut next = Some(entity);
            while let Some(entity) = next.filter(|it| self.marks[it.slot().index()] != Mark::Current) {
                self.marks[entity.slot().index()] = Mark::Current;
                unposed.push(entity);
                next = entity.parent();
            }
            let mut above = next.map(|it| index.poses[it.slot().index()]);
            while let Some(entity) = unposed.pop() {
                let pose = above.map_or(entity.local_pose(), |parent| parent * entity.local_pose());
                index.poses[entity.slot().index()] = pose;
                above = Some(pose);
            }
            (slot, mesh_bounds(entity, index.poses[slot.index()], &index.cuts, world.project()))
        }));
    }
}

/// Marks the stale slots, and adds to them the subtrees of those that moved. It visits and lists each slot only once.
fn mark(marks: &mut [Mark], scene: &Scene, stale: &mut Vec<Slot>, moved: &[Slot]) {
    stale.iter().for_each(|slot| marks[slot.index()] = Mark::Changed);
    let mut below = Vec::new();
    for &root in moved {
        let mut next = Some(root);
        while let Some(slot) = next {
            let old = std::mem::replace(&mut marks[slot.index()], Mark::Moved);
            if old == Mark::Current {
                stale.push(slot);
            }
            if let Some(entity) = scene.at_slot(slot).filter(|_| old != Mark::Moved) {
                below.extend(entity.children().map(EntityRef::slot));
            }
            next = below.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::document::LevelDocument;
    use crate::level::entity::Entity;

    #[test]
    fn a_chain_whose_links_all_moved_is_listed_once() {
        let mut world = LevelDocument::new("Yard").instantiate();
        let mut parent = None;
        for _ in 0..100 {
            let link = Entity { parent, ..Entity::new("Link") };
            parent = Some(link.uuid);
            world.spawn(link).unwrap();
        }
        let links: Vec<Slot> = world.named("Link").map(EntityRef::slot).collect();
        let moved: Vec<Slot> = links[50..].iter().rev().chain(&links[50..]).copied().collect();
        let mut stale = vec![links[0], links[60]];
        mark(&mut vec![Mark::Current; world.slot_count() as usize], &world, &mut stale, &moved);
        stale.sort();
        assert_eq!(stale, [&links[..1], &links[50..]].concat());
    }
}
