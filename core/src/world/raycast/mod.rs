//! Raycasts against the triangles that a world draws, and bounds queries.
//!
//! There are two levels of BVH. The [`EntityIndex`] is the top level, over the entities' world-space AABBs. The
//! [`MeshCache`] holds the bottom level: a BVH over the triangles of each distinct mesh, in that mesh's local space.
//! Terrains and their plants are in neither, and are traversed cell by cell.
//! `ray_in_world` and `ray_in_mesh` name the two spaces;
//! distances are in world units in both.
//!
//! A world's [`RayCache`] owns both levels. Nothing is built until the first query, so a world that makes none pays
//! nothing. This is not physics: there are no colliders, sweeps or overlap tests.

mod bounds;
mod bvh;
mod entity_index;
mod mesh_cache;
mod nearest;
mod plants;
mod ray;
mod slabs;
mod slot_tree;
mod spatial_query;
mod terrain;

use std::sync::{Arc, Mutex};

use glam::DVec3;

pub use bounds::WorldBounds;
pub(super) use bvh::Bvh;
pub use mesh_cache::UnreadModel;
pub(crate) use mesh_cache::{SharedMesh, bounds as local_mesh_bounds};
pub use ray::{Ray, RayHit};
pub(super) use slabs::Slabs;
pub(super) use slot_tree::SlotTree;
pub use spatial_query::SpatialQuery;
pub(crate) use terrain::bounds as local_terrain_bounds;

use self::entity_index::{EntityIndex, IndexKeeper};
use self::mesh_cache::MeshCache;
use self::nearest::Nearest;
use self::ray::SurfaceHit;
use super::SceneWorld;
use super::drawn::DrawnParts;
use crate::content::geometry::{Bounds, MeshSource};
use crate::content::project::Project;
use crate::level::component::{ComponentKind, Terrain, Transform};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::scene::{EntityKey, EntityRef};
use crate::task::lock;

/// A mesh with a zero scale on one axis is still drawn, but its transform has no inverse. Rays use this scale instead.
const MIN_SCALE: f64 = 1e-9;

/// The acceleration structures that a world keeps between queries.
#[derive(Default)]
pub(crate) struct RayCache {
    /// The lock is not held while a ray is traced, so a filter may cast rays of its own.
    index: Mutex<IndexKeeper>,
    meshes: MeshCache,
}

impl SceneWorld {
    pub(super) fn shared_mesh(&self, source: &MeshSource) -> SharedMesh {
        self.rays.meshes.shared(source, self)
    }

    /// The nearest point at which the ray hits a visible mesh, a block, a terrain or a scattered plant.
    ///
    /// A ray hits what is drawn. It passes through cutters and their holes, and through the back faces of a closed
    /// mesh. It hits the stand-in box of a missing model. It ignores a terrain's fine relief and a material's
    /// transparency. An imported model is read from disk when a ray first enters its bounding box.
    ///
    /// Of meshes that are hit at exactly the same distance, it finds the last in the file, or the newest.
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

    /// Like [`raycast`](Self::raycast), but the ray can hit only the entities that `accept` returns true for. It passes
    /// through all others.
    ///
    /// `accept` is called only for entities that the ray might hit, in no particular order.
    ///
    /// ```
    /// use jarvig_core::component::{Mesh, MeshRenderer};
    /// use jarvig_core::glam::DVec3;
    /// use jarvig_core::{Edit, Entity, Ray, SceneWorld};
    ///
    /// let cube = |name: &str, size_m| Edit::Create(Entity::new(name).with(MeshRenderer::new(Mesh::cube(size_m))));
    /// let mut world = SceneWorld::new_session();
    /// world.apply("Create", [cube("Outer", 4.0), cube("Inner", 2.0)])?;
    ///
    /// let down = Ray::new(DVec3::new(0.0, 5.0, 0.0), DVec3::NEG_Y);
    /// assert_eq!(world.raycast(down).unwrap().distance, 3.0);
    /// assert_eq!(world.raycast_where(down, |entity| entity.name() == "Inner").unwrap().distance, 4.0);
    /// assert_eq!(world.raycast_where(down, |_| false), None);
    /// # Ok::<(), jarvig_core::EditError>(())
    /// ```
    pub fn raycast_where(&self, ray: Ray, mut accept: impl FnMut(EntityRef) -> bool) -> Option<RayHit> {
        let ray = usable(ray)?;
        let index = self.entity_index();
        let mut on_terrain = Nearest::along(ray);
        for (entity, ground) in self.with::<Terrain>().filter(|&(entity, _)| accept(entity)) {
            let cast = |ray_in_mesh| terrain::cast(ground, &ray_in_mesh);
            on_terrain.offer(entity, cast_in_mesh(entity, index.pose_of(entity), &on_terrain.ray, cast));
        }
        let mut on_mesh = Nearest::along(on_terrain.hit().map_or(ray, |hit| ray.within(hit.distance)));
        index.tree.cast(&Slabs::of(&ray), on_mesh.ray.max_distance, |slot| {
            if let Some(entity) = self.at_slot(slot).filter(|&entity| accept(entity)) {
                on_mesh.offer(entity, self.cast_at(entity, &index, &on_mesh.ray));
            }
            on_mesh.ray.max_distance
        });
        let mut nearest = on_mesh.hit().or(on_terrain.hit());
        for (slot, stand) in self.stands().iter() {
            let scatter = self.occupied_slot(slot);
            let ray_in_world = nearest.map_or(ray, |hit| ray.within(hit.distance));
            if accept(scatter) {
                nearest = plants::cast(scatter, stand, ray_in_world).or(nearest);
            }
        }
        nearest
    }

    /// A bounding box around an entity's visible mesh, block and terrain, without its children. `None` if the entity
    /// has none of these, is a cutter, or does not exist.
    pub fn bounds_of(&self, entity: impl EntityKey) -> Option<WorldBounds> {
        let entity = self.entity(entity)?;
        let parts =
            [entity_index::mesh_bounds(entity, entity.pose(), &self.cuts(), self.project()), terrain_bounds(entity)];
        parts.into_iter().flatten().reduce(WorldBounds::union)
    }

    /// A bounding box around every visible mesh, block and terrain. `None` if there are none.
    pub fn bounds(&self) -> Option<WorldBounds> {
        let terrains = self.with::<Terrain>().filter_map(|(entity, _)| terrain_bounds(entity));
        let bounds = terrains.fold(self.entity_index().tree.bounds(), WorldBounds::union);
        (bounds != WorldBounds::EMPTY).then_some(bounds)
    }

    /// The entity's imported model, if no ray has read it yet. A worker thread can read it ahead of the first ray.
    #[doc(hidden)]
    pub fn unread_model(&self, entity: EntityRef) -> Option<UnreadModel> {
        drawn_meshes(entity).find_map(|mesh| self.rays.meshes.unread(mesh, self))
    }

    /// The nearest hit on an entity's mesh and block.
    fn cast_at(&self, entity: EntityRef, index: &EntityIndex, ray_in_world: &Ray) -> Option<RayHit> {
        let hits = index.cuts.drawn(entity).filter_map(|mesh| {
            let cast = |ray_in_mesh| self.rays.meshes.cast(mesh, self, ray_in_mesh);
            cast_in_mesh(entity, index.pose_of(entity), ray_in_world, cast)
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// The top-level BVH, brought up to date with the scene.
    fn entity_index(&self) -> Arc<EntityIndex> {
        lock(&self.rays.index).current(self)
    }
}

/// `None` for a ray that can hit nothing. A ray's fields are public, so its direction may no longer be normalised.
fn usable(ray: Ray) -> Option<Ray> {
    let normalised = Ray::new(ray.origin, ray.direction).within(ray.max_distance);
    (ray.origin.is_finite() && normalised.direction != DVec3::ZERO && !ray.max_distance.is_nan()).then_some(normalised)
}

/// The AABB of an entity's own geometry in its local space, with its scale applied. It reads no model file.
pub fn local_bounds(entity: &Entity, project: Option<&Project>) -> Option<WorldBounds> {
    let meshes = DrawnParts::new(entity.get(), entity.get()).sources();
    let bounds = meshes.map(|mesh| mesh_cache::bounds(&mesh, project)).chain(entity.get().map(terrain::bounds));
    let scale = entity.get::<Transform>().map_or(DVec3::ONE, |transform| transform.scale);
    bounds.reduce(Bounds::union).map(|bounds| WorldBounds::from_local(bounds, Pose::IDENTITY, scale))
}

/// The sources of an entity's visible mesh and of its block, uncut. A cutter's are included.
pub(crate) fn drawn_meshes(entity: EntityRef) -> impl Iterator<Item = MeshSource> {
    DrawnParts::of(entity).sources()
}

/// Whether all that a ray can hit of an entity is scattered plants. Tools that place things look through those.
pub fn is_only_scatter(entity: EntityRef) -> bool {
    entity.has(ComponentKind::Scatter) && !entity.has(ComponentKind::Terrain) && drawn_meshes(entity).next().is_none()
}

/// The world-space AABB of an entity's terrain. `None` if it has no terrain, or the AABB is not finite.
fn terrain_bounds(entity: EntityRef) -> Option<WorldBounds> {
    let bounds = WorldBounds::from_local(terrain::bounds(entity.get()?), entity.pose(), entity.scale());
    bounds.size().is_finite().then_some(bounds)
}

/// Transforms the ray into the entity's local space, traces it there with `cast`, and returns the hit in world space.
fn cast_in_mesh(
    entity: EntityRef,
    pose: Pose,
    ray_in_world: &Ray,
    cast: impl FnOnce(Ray) -> Option<SurfaceHit>,
) -> Option<RayHit> {
    let scale = entity.scale().map(|scale| scale.abs().max(MIN_SCALE).copysign(scale));
    let ray_in_mesh = ray_in_world.into_local(pose, scale);
    let SurfaceHit { distance, normal: normal_in_mesh } = cast(ray_in_mesh)?;
    let normal = (pose.rotation * (normal_in_mesh / scale)).normalize_or(-ray_in_world.direction);
    let position = ray_in_world.at(distance);
    Some(RayHit { entity: entity.uuid(), handle: entity.handle(), distance, position, normal })
}
