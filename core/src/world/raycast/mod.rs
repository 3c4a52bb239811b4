//! Exact rays against what a world draws, and the boxes around it.
//!
//! Nothing is prepared until the first question is asked, so a world that casts no rays pays nothing.

mod bvh;
mod entity_index;
mod ground;
mod ray;
mod shapes;

use std::sync::{Arc, Mutex, PoisonError};

use glam::DVec3;
pub(crate) use ground::bounds as terrain_box;
pub use ray::{Ray, RayHit, WorldBounds};
pub use shapes::UnreadModel;
pub(crate) use shapes::bounds as mesh_box;

use self::entity_index::EntityIndex;
use self::ray::SurfaceHit;
use self::shapes::Shapes;
use super::SceneWorld;
use crate::content::geometry::{Bounds, MeshSource};
use crate::content::project::Project;
use crate::level::component::{MeshRenderer, Terrain, Transform};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::scene::{EntityKey, EntityRef};

/// A mesh that is scaled flat is still seen, but its frame cannot be inverted; it is given this thickness.
const SMALLEST_SCALE: f64 = 1e-9;

/// What a world remembers between rays.
#[derive(Default)]
pub(crate) struct RayCache {
    /// The lock is not held while a ray is traced, so a filter may cast rays of its own.
    index: Mutex<Arc<EntityIndex>>,
    shapes: Shapes,
}

impl SceneWorld {
    /// The nearest point at which the ray meets a visible mesh, a block or a terrain.
    ///
    /// A ray hits what is drawn: it passes out through the back of a closed mesh, and a missing model is its
    /// stand-in. A terrain's fine relief and a material's transparency play no part. An imported model is read when a
    /// ray first enters its box.
    ///
    /// ```
    /// use jarvig_core::component::{Mesh, MeshRenderer};
    /// use jarvig_core::glam::DVec3;
    /// use jarvig_core::{Edit, Entity, Ray, SceneWorld};
    ///
    /// let mut world = SceneWorld::new_session();
    /// world.apply("Create", [Edit::Create(Entity::new("Crate").with(MeshRenderer::new(Mesh::cube(2.0))))])?;
    /// let hit = world.raycast(Ray::new(DVec3::new(0.0, 5.0, 0.0), DVec3::NEG_Y)).unwrap();
    /// assert_eq!((hit.distance, hit.normal), (4.0, DVec3::Y));
    /// # Ok::<(), jarvig_core::EditError>(())
    /// ```
    pub fn raycast(&self, ray: Ray) -> Option<RayHit> {
        self.raycast_where(ray, |_| true)
    }

    /// [`raycast`](Self::raycast), through all entities but those that `accept` returns true for.
    pub fn raycast_where(&self, ray: Ray, mut accept: impl FnMut(EntityRef) -> bool) -> Option<RayHit> {
        let mut ray = Ray::new(ray.origin, ray.direction).within(ray.max_distance);
        if !ray.origin.is_finite() || ray.direction == DVec3::ZERO || ray.max_distance.is_nan() {
            return None;
        }
        let mut nearest = None;
        for (entity, terrain) in self.with::<Terrain>().filter(|&(entity, _)| accept(entity)) {
            nearest = hit(entity, &ray, |ray| ground::cast(terrain, &ray)).or(nearest);
            ray.max_distance = nearest.map_or(ray.max_distance, |hit| hit.distance);
        }
        let index = self.entity_index();
        index.tree.cast(ray, |slot, ray| {
            ray.crossing(index.bounds_at(slot))?;
            let entity = self.at_slot(slot).filter(|&entity| accept(entity))?;
            let hits = drawn_meshes(entity)
                .filter_map(|mesh| hit(entity, ray, |ray| self.rays.shapes.cast(&mesh, self.project(), ray)));
            Some(nearest.insert(hits.min_by(|a, b| a.distance.total_cmp(&b.distance))?).distance)
        });
        nearest
    }

    /// A box around an entity's own visible mesh, block and terrain. `None` if it has none of them.
    pub fn bounds_of(&self, entity: impl EntityKey) -> Option<WorldBounds> {
        let entity = self.entity(entity)?;
        entity_index::mesh_bounds(entity, self.project())
            .into_iter()
            .chain(terrain_bounds(entity))
            .reduce(WorldBounds::union)
    }

    /// A box around all that is drawn. `None` if nothing is.
    pub fn bounds(&self) -> Option<WorldBounds> {
        let terrains = self.with::<Terrain>().filter_map(|(entity, _)| terrain_bounds(entity));
        Some(terrains.fold(self.entity_index().tree.bounds(), WorldBounds::union))
            .filter(|&bounds| bounds != WorldBounds::EMPTY)
    }

    /// The entity's model, if no ray has read it yet.
    #[doc(hidden)]
    pub fn unread_model(&self, entity: EntityRef) -> Option<UnreadModel> {
        drawn_meshes(entity).find_map(|mesh| self.rays.shapes.unread(mesh, self.project()))
    }

    fn entity_index(&self) -> Arc<EntityIndex> {
        let mut index = self.rays.index.lock().unwrap_or_else(PoisonError::into_inner);
        if !index.is_current(self) {
            Arc::make_mut(&mut index).catch_up(self, self.project());
        }
        index.clone()
    }
}

/// The box around an entity's own geometry, in its own frame and with its scale applied. It reads no model.
pub fn local_bounds(entity: &Entity, project: Option<&Project>) -> Option<WorldBounds> {
    let mesh =
        entity.get::<MeshRenderer>().filter(|renderer| renderer.visible).map(|it| MeshSource::Mesh(it.mesh.clone()));
    let meshes = mesh.into_iter().chain(entity.get().map(MeshSource::of_block));
    let bounds = meshes.map(|mesh| shapes::bounds(&mesh, project)).chain(entity.get().map(ground::bounds));
    let scale = entity.get::<Transform>().map_or(DVec3::ONE, |transform| transform.scale);
    bounds.reduce(Bounds::union).map(|bounds| WorldBounds::of_placed(bounds, Pose::IDENTITY, scale))
}

pub(crate) fn drawn_meshes(entity: EntityRef) -> impl Iterator<Item = MeshSource> {
    let [mesh, block] = MeshSource::of_entity(entity);
    mesh.filter(|_| entity.get::<MeshRenderer>().is_some_and(|renderer| renderer.visible)).into_iter().chain(block)
}

fn terrain_bounds(entity: EntityRef) -> Option<WorldBounds> {
    let bounds = WorldBounds::of_placed(ground::bounds(entity.get()?), entity.pose(), entity.scale());
    bounds.size().is_finite().then_some(bounds)
}

/// Lets `cast` trace the ray in the entity's own frame, and brings the hit back into the world.
fn hit(entity: EntityRef, ray: &Ray, cast: impl FnOnce(Ray) -> Option<SurfaceHit>) -> Option<RayHit> {
    let (pose, scale) = (entity.pose(), entity.scale().map(|scale| scale.abs().max(SMALLEST_SCALE).copysign(scale)));
    let SurfaceHit { distance, normal } = cast(ray.into_frame(pose, scale))?;
    let normal = (pose.rotation * (normal / scale)).normalize_or(-ray.direction);
    Some(RayHit { entity: entity.uuid(), handle: entity.handle(), distance, position: ray.at(distance), normal })
}
