//! The parameters that a mesh is made from, as a key for caches.

use std::hash::{Hash, Hasher};

use glam::DVec3;

use crate::level::component::{Mesh, MeshRenderer, ParametricBlock};
use crate::level::scene::EntityRef;

/// All that decides a mesh's geometry.
#[derive(Clone, Debug)]
pub enum MeshSource {
    Mesh(Mesh),
    Block { size_m: DVec3, inset_m: [f64; 6], bevel_m: f64 },
}

impl MeshSource {
    pub fn of_block(block: &ParametricBlock) -> Self {
        Self::Block { size_m: block.size_m, inset_m: block.inset_m, bevel_m: block.bevel_m }
    }

    /// An entity's MeshRenderer mesh and its block.
    pub fn of_entity(entity: EntityRef) -> [Option<Self>; 2] {
        [entity.get::<MeshRenderer>().map(|it| Self::Mesh(it.mesh.clone())), entity.get().map(Self::of_block)]
    }

    /// A model's name is only a label, so it is no part of this.
    fn identity(&self) -> [u64; 11] {
        fn padded(kind: u64, numbers: &[f64]) -> [u64; 11] {
            std::array::from_fn(|at| if at == 0 { kind } else { numbers.get(at - 1).map_or(0, |it| it.to_bits()) })
        }
        match self {
            Self::Mesh(Mesh::Cube(it)) => padded(0, &[it.size_m]),
            Self::Mesh(Mesh::Sphere(it)) => {
                padded(1, &[it.radius_m, it.segments.into(), it.rings.into(), (it.shading as u8).into()])
            }
            Self::Mesh(Mesh::Capsule(it)) => padded(2, &[it.radius_m, it.height_m]),
            Self::Mesh(Mesh::Floor(it)) => padded(3, &[it.width_m, it.depth_m]),
            Self::Mesh(Mesh::EmissivePanel(it)) => padded(4, &[it.width_m, it.height_m]),
            Self::Mesh(Mesh::NearTriangle(_)) => padded(5, &[]),
            Self::Mesh(Mesh::FarTriangle(_)) => padded(6, &[]),
            Self::Mesh(Mesh::Asset(it)) => padded(7, &<[u64; 2]>::from(it.id.as_u64_pair()).map(f64::from_bits)),
            &Self::Block { size_m: size, inset_m: [a, b, c, d, e, f], bevel_m } => {
                padded(8, &[size.x, size.y, size.z, a, b, c, d, e, f, bevel_m])
            }
        }
    }
}

impl PartialEq for MeshSource {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for MeshSource {}

impl Hash for MeshSource {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}
