//! The triangles of a block's body, and the material slot of each.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use glam::{DVec3, Vec3};
use xxhash_rust::xxh3::Xxh3Default;

use super::block::Side;
use super::{Bounds, MeshData};
use crate::level::component::ParametricBlock;
use crate::level::component::body::Body;

/// A triangle whose normal is this near to its face's is shaded with that.
const FLAT_COSINE: f64 = 1.0 - 1e-9;

/// A block's body, with the slots that its faces are painted from.
#[derive(Debug)]
pub struct BodyMesh {
    body: Arc<Body>,
    /// A face's id and its slot. The first entry for a face counts, and a face with none has slot 0.
    paint: Vec<(u32, u32)>,
    pub(super) fingerprint: u128,
}

impl BodyMesh {
    pub(super) fn of(block: &ParametricBlock) -> Option<Self> {
        let body = block.body()?.clone();
        let paint: Vec<_> = block.face_materials.iter().map(|entry| (entry.face, entry.slot)).collect();
        let mut hasher = Xxh3Default::new();
        (body.fingerprint, &paint).hash(&mut hasher);
        Some(Self { body, paint, fingerprint: hasher.digest128() })
    }

    pub(super) fn bounds(&self) -> Bounds {
        Bounds::centered(self.body.half_size.as_vec3())
    }

    /// The mesh is flat-shaded. Each face has the UVs of the side of the block's box that it most nearly faces.
    pub(super) fn build(&self) -> MeshData {
        let body = &self.body;
        let mut mesh = MeshData::default();
        for face in &body.faces {
            let face_normal = body.normal(face);
            let side = Side::nearest(face_normal);
            let mut shared = HashMap::default();
            for &triangle in &body.triangles[face.triangles.clone()] {
                let positions @ [a, b, c] = body.positions(triangle);
                let tilted = (b - a).cross(c - a).try_normalize().filter(|own| own.dot(face_normal) < FLAT_COSINE);
                for (corner, position) in triangle.into_iter().zip(positions) {
                    let mut push =
                        |normal: DVec3| mesh.push_vertex(position, normal, side.uv(position, body.half_size));
                    let vertex = match tilted {
                        Some(normal) => push(normal),
                        None => *shared.entry(corner).or_insert_with(|| push(face_normal)),
                    };
                    mesh.indices.push(vertex);
                }
            }
        }
        mesh
    }

    /// The slot of each triangle that [`build`](Self::build) makes.
    pub(super) fn slots(&self) -> Vec<u32> {
        let slots: HashMap<u32, u32> = self.paint.iter().rev().copied().collect();
        let faces = self.body.faces.iter();
        faces.flat_map(|face| face.triangles.clone().map(|_| slots.get(&face.id.0).copied().unwrap_or(0))).collect()
    }
}

/// Divides a mesh by the slots of its triangles. The parts come in the order of their slots.
pub(super) fn split_by_slot(mesh: &MeshData, slots: &[u32]) -> Vec<(usize, MeshData)> {
    let mut parts = std::collections::BTreeMap::<usize, MeshData>::new();
    let mut copies = HashMap::default();
    for (triangle, &slot) in mesh.indices.as_chunks::<3>().0.iter().zip(slots) {
        let part = parts.entry(slot as usize).or_default();
        for vertex in triangle.map(|vertex| vertex as usize) {
            let [position, normal] = [&mesh.positions, &mesh.normals].map(|all| Vec3::from(all[vertex]).as_dvec3());
            let copy = copies.entry((slot, vertex));
            let copy = *copy.or_insert_with(|| part.push_vertex(position, normal, mesh.uvs[vertex]));
            part.indices.push(copy);
        }
    }
    parts.into_iter().collect()
}
