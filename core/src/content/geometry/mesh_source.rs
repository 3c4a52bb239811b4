//! The parameters that a mesh is made from, as a key for caches.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::DVec3;

use super::{BodyMesh, CutMesh};
use crate::level::component::{Mesh, MeshRenderer, ParametricBlock, SphereMesh};
use crate::level::scene::EntityRef;

/// One word for the kind of shape, and ten for a block, which has the most parameters.
const KEY_WORDS: usize = 11;

/// The radius of the sphere that stands for the others.
const SHARED_RADIUS_M: f64 = 0.5;
/// Beyond these, a scale could leave the range in which the renderer is exact.
const SCALED_RADII_M: RangeInclusive<f64> = 1e-3..=1e4;

/// The parameters that determine a mesh's geometry. Two sources are equal if their numbers match bit for bit.
#[derive(Clone, Debug)]
pub enum MeshSource {
    /// A `MeshRenderer`'s mesh: a builtin shape or an imported model.
    Mesh(Mesh),
    /// A `ParametricBlock`.
    Block {
        /// The full extents along X, Y and Z.
        size_m: DVec3,
        /// How far each side is sunk, in the order +X, -X, +Y, -Y, +Z, -Z.
        inset_m: [f64; 6],
        /// How far every edge is cut back.
        bevel_m: f64,
    },
    /// A `ParametricBlock` that has a body.
    Body(Arc<BodyMesh>),
    /// A block or a builtin shape with cutters subtracted.
    Cut(Arc<CutMesh>),
}

impl MeshSource {
    /// The source of a block's geometry.
    pub fn of_block(block: &ParametricBlock) -> Self {
        if let Some(body) = BodyMesh::of(block) {
            return Self::Body(Arc::new(body));
        }
        let is_seeded = block.shaping.as_ref().is_some_and(|shaping| shaping.is_seeded());
        let (inset_m, bevel_m) = if is_seeded { ([0.0; 6], 0.0) } else { (block.inset_m, block.bevel_m) };
        Self::Block { size_m: block.size_m, inset_m, bevel_m }
    }

    /// The source of an entity's `MeshRenderer`, visible or not, and then that of its block.
    pub fn of_entity(entity: EntityRef) -> [Option<Self>; 2] {
        let mesh = entity.get::<MeshRenderer>().map(|renderer| Self::Mesh(renderer.mesh.clone()));
        let block = entity.get::<ParametricBlock>().map(Self::of_block);
        [mesh, block]
    }

    /// The source that this one was cut from, or itself if it is not cut.
    pub fn uncut(&self) -> &Self {
        if let Self::Cut(cut) = self { &cut.uncut } else { self }
    }

    /// The source to build in place of this one, so that spheres of every radius share their triangles. It must be
    /// scaled by the mesh's [`shared_scale`](Self::shared_scale).
    pub(crate) fn shared(self) -> Self {
        match self {
            Self::Mesh(Mesh::Sphere(it)) if SCALED_RADII_M.contains(&it.radius_m) => {
                Self::Mesh(Mesh::Sphere(SphereMesh { radius_m: SHARED_RADIUS_M, ..it }))
            }
            other => other,
        }
    }

    /// How much larger a mesh is than its [`shared`](Self::shared) source, unless it is cut.
    #[inline]
    pub(crate) fn shared_scale(mesh: &Mesh) -> f64 {
        match mesh {
            Mesh::Sphere(it) if SCALED_RADII_M.contains(&it.radius_m) => it.radius_m / SHARED_RADIUS_M,
            _ => 1.0,
        }
    }

    /// Whether cutters have left nothing of it.
    pub(crate) fn is_cut_away(&self) -> bool {
        matches!(self, Self::Cut(cut) if cut.mesh.indices.is_empty())
    }

    pub(crate) fn is_model(&self) -> bool {
        matches!(self, Self::Mesh(Mesh::Asset(_)))
    }

    /// What is compared and hashed: a number for the kind of shape, then the bits of its parameters, padded with zeros.
    /// A model's name is only a label, so it is left out.
    pub(super) fn key(&self) -> [u64; KEY_WORDS] {
        fn padded(kind: u64, numbers: &[f64]) -> [u64; KEY_WORDS] {
            let mut key = [0; KEY_WORDS];
            debug_assert!(numbers.len() < key.len(), "the key has no room for all parameters");
            key[0] = kind;
            for (word, number) in key[1..].iter_mut().zip(numbers) {
                *word = number.to_bits();
            }
            key
        }
        let sized = |kind, size: DVec3, [a, b]: [f64; 2]| padded(kind, &[size.x, size.y, size.z, a, b]);
        let hashed = |kind, hash: u128| padded(kind, &[hash as u64, (hash >> 64) as u64].map(f64::from_bits));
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
            Self::Mesh(Mesh::Ramp(it)) => sized(9, it.size_m, [0.0; 2]),
            Self::Mesh(Mesh::Cylinder(it)) => sized(10, it.size_m, [it.segments.into(), (it.shading as u8).into()]),
            Self::Mesh(Mesh::Cone(it)) => sized(11, it.size_m, [it.segments.into(), (it.shading as u8).into()]),
            Self::Mesh(Mesh::Stairs(it)) => sized(12, it.size_m, [it.step_count().into(), 0.0]),
            Self::Mesh(Mesh::Arch(it)) => sized(13, it.size_m, [it.segments.into(), it.thickness_m]),
            Self::Cut(cut) => hashed(14, cut.fingerprint),
            Self::Body(body) => hashed(15, body.fingerprint),
            &Self::Block { size_m: size, inset_m: [a, b, c, d, e, f], bevel_m } => {
                padded(8, &[size.x, size.y, size.z, a, b, c, d, e, f, bevel_m])
            }
        }
    }
}

impl PartialEq for MeshSource {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for MeshSource {}

impl Hash for MeshSource {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}
