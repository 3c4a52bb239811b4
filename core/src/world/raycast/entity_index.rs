//! The top-level BVH over a scene's meshes and blocks. Updating it costs in proportion to what changed.

use super::bounds::WorldBounds;
use super::bvh::Bvh;
use super::mesh_cache;
use crate::content::project::Project;
use crate::level::scene::{ChangeCursor, EntityRef, MoveCursor, Scene};
use crate::level::slot::Slot;
use crate::world::cuts::Cuts;

/// Refitting around displaced entities makes the BVH loose. It is rebuilt once they number at least this many, and at
/// least a quarter of its items.
const MIN_DISPLACED_TO_REBUILD: usize = 64;

/// The world-space AABB of each entity's meshes, and a BVH over them. Terrains are not in it.
#[derive(Clone, Default)]
pub(super) struct EntityIndex {
    pub bvh: Bvh<Slot>,
    /// One for each slot.
    entries: Vec<Entry>,
    displaced_count: usize,
    cursor: ChangeCursor,
    /// Finds the moves made within the current step, which `cursor` does not see.
    move_cursor: MoveCursor,
    /// The cuts that the AABBs were made with.
    pub cuts: Cuts,
}

#[derive(Clone, Copy)]
struct Entry {
    bounds: WorldBounds,
    /// The entity's index among the BVH's items, if it has one.
    item_index: Option<u32>,
    /// The entity's AABB when the BVH was last rebuilt.
    bounds_at_build: WorldBounds,
    /// Whether the entity was added, removed or moved far since the BVH was last rebuilt.
    displaced: bool,
}

impl Entry {
    const VACANT: Self =
        Self { bounds: WorldBounds::EMPTY, item_index: None, bounds_at_build: WorldBounds::EMPTY, displaced: false };
}

/// The world-space AABB of an entity's visible mesh and its block. `None` if it has neither, or the AABB is not finite.
pub(super) fn mesh_bounds(entity: EntityRef, cuts: &Cuts, project: Option<&Project>) -> Option<WorldBounds> {
    let in_world =
        |source| WorldBounds::from_local(mesh_cache::bounds(&source, project), entity.pose(), entity.scale());
    cuts.drawn(entity).map(in_world).reduce(WorldBounds::union).filter(|bounds| bounds.size().is_finite())
}

impl EntityIndex {
    pub fn bounds_at(&self, slot: Slot) -> &WorldBounds {
        &self.entries[slot.index()].bounds
    }

    pub fn is_current(&self, scene: &Scene) -> bool {
        let mut move_cursor = self.move_cursor;
        scene.pending_moves(&mut move_cursor).is_empty() && scene.changes(&mut self.cursor.clone()).is_empty()
    }

    /// Updates the AABBs of the entities that changed, and then refits or rebuilds the BVH.
    pub fn sync(&mut self, scene: &Scene, cuts: Cuts, project: Option<&Project>) {
        let mut dirty = self.take_dirty_slots(scene);
        self.cuts.advance_to(cuts, &mut dirty);
        self.entries.resize(self.entries.len().max(scene.slot_count() as usize), Entry::VACANT);
        // Only the slots whose AABB really changed need a refit.
        dirty.retain(|&slot| {
            let bounds = scene.at_slot(slot).and_then(|entity| mesh_bounds(entity, &self.cuts, project));
            self.set_bounds(slot, bounds.unwrap_or(WorldBounds::EMPTY))
        });
        if self.displaced_count >= MIN_DISPLACED_TO_REBUILD.max(self.bvh.items().len() / 4) {
            self.rebuild();
            return;
        }
        for slot in dirty {
            let item_index = *self.entries[slot.index()].item_index.get_or_insert_with(|| self.bvh.push(slot) as u32);
            self.bvh.refit(item_index as usize, |slot| self.entries[slot.index()].bounds);
        }
    }

    /// The slots that changed or moved since the last call. A slot may be listed more than once.
    fn take_dirty_slots(&mut self, scene: &Scene) -> Vec<Slot> {
        let mut dirty = scene.changes(&mut self.cursor);
        for entity in scene.pending_moves(&mut self.move_cursor).iter().filter_map(|&slot| scene.at_slot(slot)) {
            dirty.extend(entity.subtree().map(EntityRef::slot));
        }
        dirty
    }

    /// Stores a slot's AABB, and returns whether it changed.
    fn set_bounds(&mut self, slot: Slot, bounds: WorldBounds) -> bool {
        let entry = &mut self.entries[slot.index()];
        let changed = bounds != entry.bounds;
        let distance_moved = bounds.center().distance(entry.bounds_at_build.center());
        // An empty AABB has a NaN centre, so an added or removed entity is never near.
        let is_near = distance_moved <= 2.0 * entry.bounds_at_build.size().max_element();
        if changed && !is_near && !entry.displaced {
            entry.displaced = true;
            self.displaced_count += 1;
        }
        entry.bounds = bounds;
        changed
    }

    fn rebuild(&mut self) {
        let entries = &mut self.entries;
        let has_bounds = |slot: &Slot| entries[slot.index()].bounds != WorldBounds::EMPTY;
        self.bvh = Bvh::new(Slot::first(entries.len() as u32).filter(has_bounds), |slot| entries[slot.index()].bounds);
        self.displaced_count = 0;
        for entry in entries.iter_mut() {
            *entry = Entry { bounds: entry.bounds, bounds_at_build: entry.bounds, ..Entry::VACANT };
        }
        for (&slot, item_index) in self.bvh.items().iter().zip(0..) {
            entries[slot.index()].item_index = Some(item_index);
        }
    }
}
