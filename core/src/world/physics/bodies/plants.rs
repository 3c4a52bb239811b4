//! Gives rapier the solid plants that a body could meet, one at a time: a scatter may have millions.

use std::collections::BTreeMap;

use foldhash::HashSet;
use glam::IVec2;

use super::Bodies;
use crate::content::scatter::Sites;
use crate::level::slot::Slot;
use crate::world::physics::solids::{Solid, Solids};
use crate::world::raycast::WorldBounds;

const MIN_PLANTS_TO_RELEASE: usize = 256;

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

    /// Takes back only the plants of these sites, so that bodies which lean on the others keep their contacts.
    pub(super) fn replant(&mut self, slot: Slot, sites: Sites) {
        if sites.count() == 0 {
            return;
        }
        if let Some(admitted) = self.plant_colliders.get_mut(&slot) {
            let changed = admitted.extract_if(.., |&site, _| sites.contains(IVec2::from(site)));
            for handle in changed.flat_map(|(_, handles)| handles) {
                self.rapier.remove_collider(handle);
            }
        }
        self.unadmitted.push(slot);
    }

    /// A scatter has changed, so every body that has searched around itself needs its new plants.
    pub(super) fn readmit_plants(&mut self, slot: Slot, solids: &Solids) {
        let Some(solid) = solids.get(slot).filter(|it| it.plants.is_some() && solids.is_indexed(slot)) else { return };
        for region in self.by_slot.known_regions().collect::<Vec<_>>() {
            self.admit_plants(slot, solid, region);
        }
    }

    /// Takes back the plants that no body is near any more, once their number has doubled.
    pub(super) fn release_far_plants(&mut self, solids: &Solids) {
        let count = |bodies: &Self| bodies.plant_colliders.values().map(BTreeMap::len).sum::<usize>();
        if count(self) <= 2 * self.plants_kept + MIN_PLANTS_TO_RELEASE {
            return;
        }
        for (&slot, admitted) in &mut self.plant_colliders {
            let Some(plants) = solids.get(slot).and_then(|solid| solid.plants.as_ref()) else { continue };
            let near = self.by_slot.known_regions().flat_map(|region| plants.near(region));
            let near: HashSet<[i32; 2]> = near.map(|(site, _)| site.into()).collect();
            for handle in admitted.extract_if(.., |site, _| !near.contains(site)).flat_map(|(_, handles)| handles) {
                self.rapier.remove_collider(handle);
            }
        }
        self.plants_kept = count(self);
    }

    pub(super) fn remove_plant_colliders(&mut self, slot: Slot) {
        for handle in self.plant_colliders.remove(&slot).unwrap_or_default().into_values().flatten() {
            self.rapier.remove_collider(handle);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use crate::level::component::{Mesh, MeshRenderer, RigidBody, Scatter, Terrain, Transform};
    use crate::level::document::LevelDocument;
    use crate::level::entity::Entity;

    #[test]
    fn a_body_that_crosses_a_forest_leaves_no_trail_of_colliders() {
        let mut world = LevelDocument::new("Forest").instantiate();
        let ground = Entity::new("Ground").with(Terrain::flat([100, 10], 10.0));
        let posts = Scatter { spacing_m: 1.0, solid: true, ..Scatter::of_mesh(Mesh::cube(0.2)) };
        let posts = Entity::new("Posts").with(posts).child_of(ground.uuid);
        let flight =
            RigidBody { velocity: DVec3::X * 100.0, gravity_scale: 0.0, linear_damping: 0.0, ..RigidBody::default() };
        let start = Transform::at(DVec3::new(-450.0, 1.5, 0.0));
        let ball = Entity::new("Ball").with(start).with(MeshRenderer::new(Mesh::sphere(0.5))).with(flight);
        for entity in [ground, posts, ball] {
            world.spawn(entity).unwrap();
        }
        let counts = (0..480).map(|_| {
            world.finish_step();
            world.physics.as_ref().unwrap().bodies.as_ref().unwrap().rapier.colliders.len()
        });
        let most = counts.max().unwrap();
        assert!((200..1_500).contains(&most), "{most}, of the 12,000 plants that it has passed");
    }

    #[test]
    fn a_change_to_the_ground_remakes_only_the_colliders_of_the_plants_that_it_moves() {
        let mut world = LevelDocument::new("Forest").instantiate();
        let ground = Entity::new("Ground").with(Terrain::flat([40, 40], 1.0));
        let posts = Scatter { spacing_m: 1.0, solid: true, ..Scatter::of_mesh(Mesh::cube(0.2)) };
        let posts = Entity::new("Posts").with(posts).child_of(ground.uuid);
        let floating = RigidBody { gravity_scale: 0.0, ..RigidBody::default() };
        let ball = Entity::new("Ball").with(Transform::at(DVec3::Y * 6.0)).with(MeshRenderer::new(Mesh::sphere(5.0)));
        let [ground, ..] = [ground, posts, ball.with(floating)].map(|entity| world.spawn(entity).unwrap());
        // Each plant's collider, with its height.
        let mut after = |change: fn(&mut Terrain)| -> Vec<_> {
            world.update(ground, change).unwrap();
            world.finish_step();
            let bodies = world.physics.as_ref().unwrap().bodies.as_ref().unwrap();
            let handles = bodies.plant_colliders.values().flat_map(|sites| sites.values()).flatten();
            handles.map(|&handle| (handle, bodies.rapier.colliders[handle].translation().y)).collect()
        };
        let before = after(|_| {});
        assert!(before.len() > 300, "{}", before.len());
        assert_eq!(after(|terrain| terrain.roughness = 0.1), before);

        let sculpted = after(|terrain| terrain.heights.set(20 * 41 + 20, -2.0));
        let remade: Vec<_> = sculpted.iter().filter(|collider| !before.contains(collider)).collect();
        assert_eq!(sculpted.len(), before.len());
        assert!(remade.len() < 50 && remade.iter().any(|(_, height)| *height < -0.3), "{remade:?}");
    }
}
