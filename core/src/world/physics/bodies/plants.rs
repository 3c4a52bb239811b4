//! Gives rapier the solid plants that a body could meet, one at a time: a scatter may have millions.

use super::Bodies;
use crate::level::slot::Slot;
use crate::world::physics::solids::{Solid, Solids};
use crate::world::raycast::WorldBounds;

impl Bodies {
    /// Gives rapier those of a solid's plants in `region` that it does not have.
    pub(super) fn admit_plants(&mut self, slot: Slot, solid: &Solid, region: WorldBounds) {
        let Some(plants) = &solid.plants else { return };
        let mut admitted = self.plant_colliders.remove(&slot).unwrap_or_default();
        for (site, plant) in plants.near(region) {
            admitted.entry(site.into()).or_insert_with(|| self.insert_parts(solid, plants.parts_of(plant), None));
        }
        self.plant_colliders.insert(slot, admitted);
    }

    /// A scatter has changed, so every body that has searched around itself needs its new plants.
    pub(super) fn readmit_plants(&mut self, slot: Slot, solids: &Solids) {
        let Some(solid) = solids.get(slot).filter(|it| it.plants.is_some() && solids.is_indexed(slot)) else { return };
        let regions: Vec<WorldBounds> = self.by_slot.iter().map(|body| body.known_region).collect();
        for region in regions.into_iter().filter(|&region| region != WorldBounds::EMPTY) {
            self.admit_plants(slot, solid, region);
        }
    }

    pub(super) fn remove_plant_colliders(&mut self, slot: Slot) {
        for handle in self.plant_colliders.remove(&slot).unwrap_or_default().into_values().flatten() {
            self.rapier.remove_collider(handle);
        }
    }
}
