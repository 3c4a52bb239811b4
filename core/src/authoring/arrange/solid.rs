//! A block or a builtin shape as something with a size, and the box that it fills in the world.

use glam::{DMat3, DVec3, dvec3};

use crate::level::component::{Component, Mesh, MeshRenderer, ParametricBlock};
use crate::level::edit::compose::trim_rounding_error;
use crate::level::pose::Pose;
use crate::level::scene::EntityRef;
use crate::world::raycast::WorldBounds;

/// The component that gives an entity a size in metres.
#[derive(Clone, Debug, PartialEq)]
pub enum Solid {
    /// A block.
    Block(ParametricBlock),
    /// A builtin mesh that has dimensions.
    Shape(MeshRenderer),
}

impl Solid {
    /// The entity's block, or else its shape.
    pub fn of(entity: EntityRef) -> Option<Self> {
        let shape = || entity.get::<MeshRenderer>().filter(|it| mesh_size_m(&it.mesh).is_some());
        entity.get().cloned().map(Self::Block).or_else(|| shape().cloned().map(Self::Shape))
    }

    /// The size of its bounding box, which is centred on its origin.
    pub fn size_m(&self) -> DVec3 {
        match self {
            Self::Block(block) => block.size_m,
            Self::Shape(renderer) => mesh_size_m(&renderer.mesh).unwrap_or_default(),
        }
    }

    /// Whether it has a length along this axis. A floor and a panel are flat.
    pub fn has_length(&self, axis: usize) -> bool {
        let Self::Shape(renderer) = self else { return true };
        !matches!((&renderer.mesh, axis), (Mesh::Floor(_), 1) | (Mesh::EmissivePanel(_), 0))
    }

    /// Sets one side of the bounding box, within the limits. A cube, a sphere and a capsule keep their form, so their
    /// other sides may change too.
    pub fn set_length(&mut self, axis: usize, length_m: f64) {
        let mut size_m = self.size_m();
        let length_m = length_m.max(ParametricBlock::MIN_SIZE_M);
        size_m[axis] = length_m;
        let mesh = match self {
            Self::Block(block) => return block.resize(size_m),
            Self::Shape(renderer) => &mut renderer.mesh,
        };
        match mesh {
            Mesh::Cube(cube) => cube.size_m = length_m,
            Mesh::Sphere(sphere) => sphere.radius_m = length_m / 2.0,
            Mesh::Capsule(capsule) => {
                if axis != 1 {
                    capsule.radius_m = length_m / 2.0;
                }
                capsule.height_m = trim_rounding_error(size_m.y - 2.0 * capsule.radius_m).max(0.0);
            }
            Mesh::Floor(_) => *mesh = Mesh::floor(size_m.x, size_m.z),
            Mesh::EmissivePanel(_) => *mesh = Mesh::panel(size_m.y, size_m.z),
            _ => mesh.resize(size_m),
        }
    }
}

impl From<Solid> for Component {
    fn from(solid: Solid) -> Self {
        match solid {
            Solid::Block(block) => block.into(),
            Solid::Shape(renderer) => renderer.into(),
        }
    }
}

fn mesh_size_m(mesh: &Mesh) -> Option<DVec3> {
    match mesh {
        Mesh::Cube(cube) => Some(DVec3::splat(cube.size_m)),
        Mesh::Sphere(sphere) => Some(DVec3::splat(2.0 * sphere.radius_m)),
        Mesh::Capsule(it) => Some(DVec3::splat(2.0 * it.radius_m) + DVec3::Y * it.height_m),
        Mesh::Floor(floor) => Some(dvec3(floor.width_m, 0.0, floor.depth_m)),
        Mesh::EmissivePanel(panel) => Some(dvec3(0.0, panel.width_m, panel.height_m)),
        _ => mesh.size_m(),
    }
}

/// An oriented bounding box (OBB) in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrientedBox {
    /// Its centre and its axes.
    pub pose: Pose,
    /// The lengths of its sides.
    pub size_m: DVec3,
}

impl OrientedBox {
    /// The box that the entity's block or shape fills, even if it is a cutter.
    pub fn of(entity: EntityRef) -> Option<Self> {
        let shape = || mesh_size_m(&entity.get::<MeshRenderer>()?.mesh);
        let size_m = entity.get::<ParametricBlock>().map(|block| block.size_m).or_else(shape)?;
        let size_m = (size_m * entity.scale()).abs();
        size_m.is_finite().then(|| Self { pose: entity.pose(), size_m })
    }

    /// The same box as an AABB.
    pub fn of_bounds(bounds: WorldBounds) -> Self {
        Self { pose: Pose { position: bounds.center(), ..Pose::IDENTITY }, size_m: bounds.size() }
    }

    /// A point of the box. Each coordinate of `unit` runs from -1 to 1 between opposite faces.
    pub fn point(&self, unit: DVec3) -> DVec3 {
        self.pose.transform_point(unit * self.size_m / 2.0)
    }

    /// The eight corners.
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|corner| self.point([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }).into()))
    }

    /// The support function: how far the box extends from its centre along a unit vector.
    pub fn reach(&self, direction: DVec3) -> f64 {
        (self.pose.rotation.conjugate() * direction).abs().dot(self.size_m / 2.0)
    }

    /// The AABB around it.
    pub fn bounds(&self) -> WorldBounds {
        self.bounds_in(Pose::IDENTITY)
    }

    /// The AABB around it in the local space of `frame`.
    pub(super) fn bounds_in(&self, frame: Pose) -> WorldBounds {
        let Pose { position, rotation } = self.pose.relative_to(frame);
        let half = DMat3::from_quat(rotation).abs() * self.size_m / 2.0;
        WorldBounds { min: (position - half).map(trim_rounding_error), max: (position + half).map(trim_rounding_error) }
    }

    /// How deep two boxes are inside each other, by the separating axis test on their faces' normals. It is 0 if they
    /// touch, and negative if they are apart.
    pub(super) fn penetration_m(&self, other: &Self) -> f64 {
        let apart = other.pose.position - self.pose.position;
        let normals = [self, other].into_iter().flat_map(|it| DVec3::AXES.map(|axis| it.pose.rotation * axis));
        let overlap = |normal| self.reach(normal) + other.reach(normal) - apart.dot(normal).abs();
        normals.map(overlap).fold(f64::INFINITY, f64::min)
    }
}
