//! How far an entity's geometry extends from its origin in any direction, computed without building a mesh.

use glam::{DMat3, DQuat, DVec3};
use smallvec::SmallVec;

use crate::content::geometry::{Bounds, MeshSource};
use crate::content::project::Project;
use crate::level::component::{Mesh, Terrain};
use crate::level::scene::EntityRef;
use crate::world::raycast::{WorldBounds, drawn_meshes, local_mesh_bounds, local_terrain_bounds};

/// An entity's geometry, approximated by one rounded box for each mesh or terrain.
pub struct Extent {
    rotation: DQuat,
    scale: DVec3,
    boxes: SmallVec<[RoundedBox; 1]>,
}

/// A box with rounded edges, which is exact for boxes, spheres and capsules.
struct RoundedBox {
    center: DVec3,
    inner_half_size: DVec3,
    radius: f64,
}

/// `None` for an entity that draws nothing.
pub fn extent_of(entity: EntityRef, project: Option<&Project>) -> Option<Extent> {
    let meshes = drawn_meshes(entity).map(|source| {
        let is_round = matches!(source, MeshSource::Mesh(Mesh::Sphere(_) | Mesh::Capsule(_)));
        RoundedBox::inscribed_in(local_mesh_bounds(&source, project), is_round)
    });
    let terrain = entity.get::<Terrain>().map(|terrain| RoundedBox::inscribed_in(local_terrain_bounds(terrain), false));
    let boxes: SmallVec<_> = meshes.chain(terrain).collect();
    (!boxes.is_empty()).then(|| Extent { rotation: entity.pose().rotation, scale: entity.scale(), boxes })
}

impl Extent {
    /// The support function: how far the geometry extends from the entity's origin along a unit vector.
    pub fn along(&self, direction_in_world: DVec3) -> f64 {
        let local = self.rotation.conjugate() * direction_in_world * self.scale;
        let support =
            |it: &RoundedBox| it.center.dot(local) + it.inner_half_size.dot(local.abs()) + it.radius * local.length();
        self.boxes.iter().map(support).fold(f64::NEG_INFINITY, f64::max)
    }

    /// The AABB in world space, for an entity whose origin is at `origin`.
    pub fn bounds_at(&self, origin: DVec3) -> WorldBounds {
        let to_world = DMat3::from_quat(self.rotation) * DMat3::from_diagonal(self.scale);
        let DMat3 { x_axis, y_axis, z_axis } = to_world;
        let bounds_of = |it: &RoundedBox| {
            let rounding = (x_axis * x_axis + y_axis * y_axis + z_axis * z_axis).map(f64::sqrt) * it.radius;
            let center = to_world * it.center;
            let half = to_world.abs() * it.inner_half_size + rounding;
            WorldBounds { min: origin + (center - half), max: origin + (center + half) }
        };
        self.boxes.iter().map(bounds_of).reduce(WorldBounds::union).unwrap_or(WorldBounds::point(origin))
    }
}

impl RoundedBox {
    fn inscribed_in(bounds: Bounds, is_round: bool) -> Self {
        let half = bounds.half_size().as_dvec3();
        let radius = if is_round { half.min_element() } else { 0.0 };
        Self { center: bounds.center().as_dvec3(), inner_half_size: half - radius, radius }
    }
}
