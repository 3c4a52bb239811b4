//! Tangents by MikkTSpace, for which normal maps are baked, and which glTF asks for where a file gives none.

use foldhash::HashMap;
use glam::{Vec2, Vec3};

use crate::content::geometry::MeshData;
use crate::task::catch_panic;

/// MikkTSpace recurses around each position, and its work there grows with the square of the corners that meet. A
/// triangle at a position with more than this many gets the tangent of its own face.
const MOST_CORNERS_AT_A_POSITION: u32 = 512;

/// Gives each vertex a tangent along the first UVs, or the second. A vertex whose triangles disagree is split.
pub(super) fn generate(mesh: &mut MeshData, on_second_uvs: bool) {
    let uvs = if on_second_uvs { &mesh.second_uvs } else { &mesh.uvs };
    let mut corners =
        Corners { mesh, uvs, is_usable: usable_triangles(mesh), tangents: vec![None; mesh.indices.len()] };
    // If it fails, the corners that it did not reach get their faces' tangents.
    if let Err(cause) = catch_panic(|| bevy_mikktspace::generate_tangents(&mut corners).ok()) {
        tracing::debug!("MikkTSpace failed: {cause}");
    }
    let or_of_face = |(corner, tangent): (usize, &Option<_>)| tangent.unwrap_or_else(|| corners.face_tangent(corner));
    let tangents = corners.tangents.iter().enumerate().map(or_of_face).collect();
    weld(mesh, tangents);
}

/// Whether each triangle has three distinct corners, none of them crowded.
fn usable_triangles(mesh: &MeshData) -> Vec<bool> {
    // Adding zero makes -0 and 0 the same.
    let key = |position: Vec3| (position + 0.0).to_array().map(f32::to_bits);
    let mut counts = HashMap::<_, u32>::default();
    for corner in mesh.triangles().flatten() {
        *counts.entry(key(corner)).or_default() += 1;
    }
    let has_room = |corner| counts[&key(corner)] <= MOST_CORNERS_AT_A_POSITION;
    mesh.triangles().map(|[a, b, c]| a != b && b != c && c != a && [a, b, c].into_iter().all(has_room)).collect()
}

/// Stores the corners' tangents in their vertices, with a copy of a vertex for each further tangent that it has.
fn weld(mesh: &mut MeshData, tangents: Vec<[f32; 4]>) {
    const UNSET: [f32; 4] = [0.0; 4];
    mesh.tangents = vec![UNSET; mesh.positions.len()];
    let mut copies = HashMap::default();
    for (corner, tangent) in tangents.into_iter().enumerate() {
        let vertex = mesh.indices[corner] as usize;
        if mesh.tangents[vertex] == UNSET {
            mesh.tangents[vertex] = tangent;
        } else if mesh.tangents[vertex] != tangent {
            let copy = *copies.entry((vertex, tangent.map(f32::to_bits))).or_insert_with(|| mesh.copy_vertex(vertex));
            mesh.tangents[copy as usize] = tangent;
            mesh.indices[corner] = copy;
        }
    }
}

struct Corners<'a> {
    mesh: &'a MeshData,
    uvs: &'a [[f32; 2]],
    is_usable: Vec<bool>,
    tangents: Vec<Option<[f32; 4]>>,
}

impl Corners<'_> {
    fn vertex(&self, triangle: usize, corner: usize) -> usize {
        self.mesh.indices[3 * triangle + corner] as usize
    }

    /// The direction in which U grows on a corner's triangle. If there is none, any direction along the surface.
    fn face_tangent(&self, corner: usize) -> [f32; 4] {
        let vertices = [0, 1, 2].map(|at| self.vertex(corner / 3, at));
        let [a, b, c] = vertices.map(|vertex| Vec3::from(self.mesh.positions[vertex]));
        let [uv_a, uv_b, uv_c] = vertices.map(|vertex| Vec2::from(self.uvs[vertex]));
        let winding = 1f32.copysign((uv_b - uv_a).perp_dot(uv_c - uv_a));
        let along_u = ((b - a) * (uv_c - uv_a).y - (c - a) * (uv_b - uv_a).y) * winding;
        let normal = Vec3::from(self.mesh.normals[vertices[corner % 3]]);
        match along_u.reject_from_normalized(normal).try_normalize() {
            Some(tangent) => tangent.extend(-winding).into(),
            None => normal.any_orthonormal_vector().extend(1.0).into(),
        }
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.is_usable.len()
    }

    fn num_vertices_of_face(&self, face: usize) -> usize {
        if self.is_usable[face] { 3 } else { 0 }
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)]
    }

    /// MikkTSpace's V runs up the image, and glTF's runs down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.uvs[self.vertex(face, corner)];
        [u, -v]
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| space.tangent_encoded());
        self.tangents[3 * face + corner] = tangent.filter(|tangent| Vec3::from_slice(tangent).is_normalized());
    }
}
