//! How far an entity's geometry reaches from its origin, in any direction, found without building a mesh.

use glam::{DMat3, DQuat, DVec3};
use smallvec::SmallVec;

use crate::content::geometry::{Bounds, MeshSource};
use crate::content::project::Project;
use crate::level::component::{Mesh, Terrain};
use crate::level::scene::EntityRef;
use crate::world::raycast::{WorldBounds, drawn_meshes, mesh_box, terrain_box};

pub struct Reach {
    rotation: DQuat,
    scale: DVec3,
    solids: SmallVec<[Solid; 1]>,
}

/// A box with rounded edges, which is exact for boxes, spheres and capsules.
struct Solid {
    center: DVec3,
    half_core: DVec3,
    radius: f64,
}

/// `None` for an entity that draws nothing.
pub fn reach(entity: EntityRef, project: Option<&Project>) -> Option<Reach> {
    let meshes = drawn_meshes(entity).map(|source| {
        let is_round = matches!(source, MeshSource::Mesh(Mesh::Sphere(_) | Mesh::Capsule(_)));
        Solid::inside(mesh_box(&source, project), is_round)
    });
    let terrain = entity.get::<Terrain>().map(|terrain| Solid::inside(terrain_box(terrain), false));
    let solids: SmallVec<_> = meshes.chain(terrain).collect();
    (!solids.is_empty()).then(|| Reach { rotation: entity.pose().rotation, scale: entity.scale(), solids })
}

impl Reach {
    /// Along a unit vector in the world.
    pub fn along(&self, direction: DVec3) -> f64 {
        let local = self.rotation.conjugate() * direction * self.scale;
        let reach = |it: &Solid| it.center.dot(local) + it.half_core.dot(local.abs()) + it.radius * local.length();
        self.solids.iter().map(reach).fold(f64::NEG_INFINITY, f64::max)
    }

    pub fn bounds_at(&self, origin: DVec3) -> WorldBounds {
        let to_world = DMat3::from_quat(self.rotation) * DMat3::from_diagonal(self.scale);
        let DMat3 { x_axis, y_axis, z_axis } = to_world;
        let around = |it: &Solid| {
            let rounding = (x_axis * x_axis + y_axis * y_axis + z_axis * z_axis).map(f64::sqrt) * it.radius;
            let (center, half) = (to_world * it.center, to_world.abs() * it.half_core + rounding);
            WorldBounds { min: origin + (center - half), max: origin + (center + half) }
        };
        self.solids.iter().map(around).reduce(WorldBounds::union).unwrap_or(WorldBounds::point(origin))
    }
}

impl Solid {
    fn inside(bounds: Bounds, is_round: bool) -> Self {
        let half = bounds.half_size().as_dvec3();
        let radius = if is_round { half.min_element() } else { 0.0 };
        Self { center: bounds.center().as_dvec3(), half_core: half - radius, radius }
    }
}
