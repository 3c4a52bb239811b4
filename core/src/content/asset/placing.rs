//! Moves a primitive's vertices by a transform, and adds them to the part that has its material.

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::error::GltfError;
use crate::content::geometry::{LONGEST_M, MeshData};

pub(super) const WHITE: [f32; 4] = [1.0; 4];

/// A transform, as it acts on each attribute of a vertex.
pub(super) struct VertexTransform {
    transform: DAffine3,
    /// Unlike the inverse transpose, the cofactors exist for a node that is scaled flat.
    cofactors: DMat3,
    pub mirrors: bool,
}

impl VertexTransform {
    pub fn new(transform: DAffine3) -> Self {
        let mirrors = transform.matrix3.determinant() < 0.0;
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        Self { transform, cofactors: if mirrors { -cofactors } else { cofactors }, mirrors }
    }

    pub fn position(&self, position: [f32; 3]) -> [f32; 3] {
        self.transform.transform_point3(wide(position)).as_vec3().into()
    }

    /// Zero if the normal is lost.
    pub fn normal(&self, normal: [f32; 3]) -> [f32; 3] {
        (self.cofactors * wide(normal)).normalize_or_zero().as_vec3().into()
    }

    /// Only a surface that is scaled down to a line loses its tangent, so any other will do there.
    pub fn tangent(&self, [x, y, z, handedness]: [f32; 4]) -> [f32; 4] {
        let direction = self.transform.transform_vector3(wide([x, y, z])).normalize_or(DVec3::X);
        direction.as_vec3().extend(if self.mirrors { -handedness } else { handedness }).into()
    }
}

fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

/// Adds a transformed copy of `source` to `part`. Both have tangents or neither does, and likewise second UVs.
pub(super) fn append(part: &mut MeshData, source: &MeshData, transform: DAffine3) -> Result<(), GltfError> {
    let transform = VertexTransform::new(transform);
    let first_vertex = part.positions.len();
    let first_index = part.indices.len();
    let winding = if transform.mirrors { [0, 2, 1] } else { [0, 1, 2] };
    let placed = |corners: &[u32; 3]| winding.map(|at| corners[at] + first_vertex as u32);
    part.indices.reserve(source.indices.len());
    part.indices.extend(source.indices.as_chunks().0.iter().flat_map(placed));
    part.positions.extend(source.positions.iter().map(|&position| transform.position(position)));
    check_positions(&part.positions[first_vertex..])?;
    part.normals.extend(source.normals.iter().map(|&normal| transform.normal(normal)));
    part.tangents.extend(source.tangents.iter().map(|&tangent| transform.tangent(tangent)));
    part.uvs.extend(&source.uvs);
    part.second_uvs.extend(&source.second_uvs);
    if !source.colors.is_empty() || !part.colors.is_empty() {
        part.colors.resize(first_vertex, WHITE);
        part.colors.extend(&source.colors);
        part.colors.resize(part.positions.len(), WHITE);
    }
    fill_missing_normals(part, first_vertex, first_index);
    Ok(())
}

pub(super) fn check_positions(positions: &[[f32; 3]]) -> Result<(), GltfError> {
    match positions.as_flattened().iter().all(|coordinate| coordinate.abs() <= LONGEST_M as f32) {
        true => Ok(()),
        false => Err(GltfError::malformed("a vertex's position is not a number, or is absurdly far away")),
    }
}

/// Replaces each zero normal from `first_vertex` on with the face normal of the first triangle that uses the vertex.
pub(super) fn fill_missing_normals(mesh: &mut MeshData, first_vertex: usize, first_index: usize) {
    const MISSING: [f32; 3] = [0.0; 3];
    if !mesh.normals[first_vertex..].contains(&MISSING) {
        return;
    }
    for corners in mesh.indices[first_index..].as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|vertex| wide(mesh.positions[vertex as usize]));
        let normal = (b - a).cross(c - a).normalize_or(DVec3::Y).as_vec3();
        for &vertex in corners {
            if mesh.normals[vertex as usize] == MISSING {
                mesh.normals[vertex as usize] = normal.into();
            }
        }
    }
}
