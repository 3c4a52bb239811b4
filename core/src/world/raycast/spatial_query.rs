//! What lies in a region, and its triangles, for tools that snap to geometry or slice it.

use glam::DVec3;

use super::{Ray, RayHit, WorldBounds, is_only_scatter};
use crate::level::scene::{EntityRef, Scene};
use crate::world::{RuntimeWorld, SceneWorld};

/// Queries on what a world draws, whether it is an authored or a runtime world. They use the raycasts' BVHs.
#[derive(Clone, Copy)]
pub struct SpatialQuery<'a> {
    world: &'a SceneWorld,
    /// The queries see only the entities for which this is true.
    accept: &'a dyn Fn(EntityRef) -> bool,
}

impl<'a> SpatialQuery<'a> {
    /// Queries on the entities of an authored world that `accept` returns true for.
    pub fn authored(world: &'a SceneWorld, accept: &'a dyn Fn(EntityRef) -> bool) -> Self {
        Self { world, accept }
    }

    /// The same for a runtime world.
    pub fn runtime(world: &'a RuntimeWorld, accept: &'a dyn Fn(EntityRef) -> bool) -> Self {
        Self { world: &world.world, accept }
    }

    /// The world's entities.
    pub fn scene(self) -> &'a Scene {
        self.world
    }

    /// The nearest hit on an entity that `also_accept` returns true for too. Tools do not snap to scattered plants.
    pub fn raycast(self, ray: Ray, also_accept: impl Fn(EntityRef) -> bool) -> Option<RayHit> {
        self.world.raycast_where(ray, |it| !is_only_scatter(it) && (self.accept)(it) && also_accept(it))
    }

    /// The entities with a mesh or a block whose AABB touches the region, in no particular order.
    pub fn entities_in(self, region: WorldBounds) -> Vec<EntityRef<'a>> {
        let index = self.world.entity_index();
        let touching = index.tree.boxes_where(|bounds| bounds.intersects(region));
        touching.filter_map(|(slot, _)| self.world.at_slot(slot)).filter(|&entity| (self.accept)(entity)).collect()
    }

    /// The triangles of the entity's block or builtin mesh as it is drawn, with its cuts. They are in its local space,
    /// before its scale. An imported model gives none, and nor does a mesh that has more than `most`.
    pub(crate) fn local_triangles(self, entity: EntityRef, most: usize) -> Vec<[DVec3; 3]> {
        let everywhere = WorldBounds { min: DVec3::MIN, max: DVec3::MAX };
        let mut triangles = Vec::new();
        let cuts = self.world.cuts();
        for source in cuts.drawn(entity).filter(|source| !source.is_model()) {
            let mesh = self.world.shared_mesh(&source);
            if mesh.triangle_count() <= most {
                mesh.triangles_in(everywhere, |triangle| triangles.push(triangle));
            }
        }
        triangles
    }
}
