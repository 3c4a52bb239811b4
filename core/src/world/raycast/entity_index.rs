//! The boxes of a scene's meshes and blocks, kept up to date at the cost of what changed.

use super::bvh::Bvh;
use super::ray::WorldBounds;
use super::{drawn_meshes, shapes};
use crate::content::project::Project;
use crate::level::scene::{ChangeCursor, EntityRef, Scene};
use crate::level::slot::Slot;

/// Moved and added entities leave the tree loose, so it is sorted again after this many, and a quarter of all.
const FEWEST_TO_REBUILD: usize = 64;

#[derive(Clone, Default)]
pub(super) struct EntityIndex {
    pub tree: Bvh<Slot>,
    slots: Vec<Entry>,
    strays: usize,
    seen: ChangeCursor,
    /// How much of the scene's list of moves within the current step has been read.
    seen_moves: usize,
}

#[derive(Clone, Copy)]
struct Entry {
    bounds: WorldBounds,
    /// Its place in the tree.
    place: Option<u32>,
    /// Where it was when the tree was sorted.
    sorted_at: WorldBounds,
    strayed: bool,
}

impl Entry {
    const VACANT: Self =
        Self { bounds: WorldBounds::EMPTY, place: None, sorted_at: WorldBounds::EMPTY, strayed: false };
}

/// The box around an entity's visible mesh and its block.
pub(super) fn mesh_bounds(entity: EntityRef, project: Option<&Project>) -> Option<WorldBounds> {
    let placed = |source| WorldBounds::of_placed(shapes::bounds(&source, project), entity.pose(), entity.scale());
    drawn_meshes(entity).map(placed).reduce(WorldBounds::union).filter(|bounds| bounds.size().is_finite())
}

impl EntityIndex {
    pub fn bounds_at(&self, slot: Slot) -> &WorldBounds {
        &self.slots[slot.index()].bounds
    }

    pub fn is_current(&self, scene: &Scene) -> bool {
        self.seen_moves == scene.pending_moves().len() && scene.changes(&mut self.seen.clone()).is_empty()
    }

    pub fn catch_up(&mut self, scene: &Scene, project: Option<&Project>) {
        let mut changed = scene.changes(&mut self.seen);
        // Settling empties the list of moves and changes their stamps, so with no new stamp the list has only grown.
        let moves = &scene.pending_moves()
            [if changed.is_empty() { self.seen_moves.min(scene.pending_moves().len()) } else { 0 }..];
        changed.extend(
            moves.iter().filter_map(|&slot| scene.at_slot(slot)).flat_map(EntityRef::subtree).map(EntityRef::slot),
        );
        self.seen_moves = scene.pending_moves().len();
        self.slots.resize(self.slots.len().max(scene.slot_count() as usize), Entry::VACANT);

        changed.retain(|&slot| {
            let bounds =
                scene.at_slot(slot).and_then(|entity| mesh_bounds(entity, project)).unwrap_or(WorldBounds::EMPTY);
            let slot = &mut self.slots[slot.index()];
            let near = bounds.center().distance(slot.sorted_at.center()) <= 2.0 * slot.sorted_at.size().max_element();
            if !near && !slot.strayed && bounds != slot.bounds {
                slot.strayed = true;
                self.strays += 1;
            }
            std::mem::replace(&mut slot.bounds, bounds) != bounds
        });
        if self.strays >= FEWEST_TO_REBUILD.max(self.tree.items().len() / 4) {
            return self.rebuild();
        }
        for slot in changed {
            let place = *self.slots[slot.index()].place.get_or_insert_with(|| self.tree.push(slot) as u32);
            self.tree.refit(place as usize, |slot| self.slots[slot.index()].bounds);
        }
    }

    fn rebuild(&mut self) {
        let slots = &mut self.slots;
        let filled = Slot::first(slots.len() as u32).filter(|&slot| slots[slot.index()].bounds != WorldBounds::EMPTY);
        self.tree = Bvh::new(filled, |slot| slots[slot.index()].bounds);
        self.strays = 0;
        for slot in slots.iter_mut() {
            *slot = Entry { bounds: slot.bounds, sorted_at: slot.bounds, ..Entry::VACANT };
        }
        for (&slot, place) in self.tree.items().iter().zip(0..) {
            slots[slot.index()].place = Some(place);
        }
    }
}
