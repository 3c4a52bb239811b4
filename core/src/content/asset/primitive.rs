//! Turns one glTF primitive into a plain triangle list.

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3, Vec4};
use gltf::json::mesh::{self, Mode, Semantic};
use gltf::json::validation::Checked;

use super::ModelFile;
use super::accessor::Elements;
use super::error::GltfError;
use super::material::RequiredAttributes;
use crate::content::geometry::{LONGEST_M, MeshData};

const WHITE: [f32; 4] = [1.0; 4];

/// A primitive that has triangles, with its accessors checked.
pub(super) struct Primitive<'a> {
    mode: Mode,
    indices: Option<Elements<'a>>,
    positions: Elements<'a>,
    normals: Option<Elements<'a>>,
    tangents: Option<Elements<'a>>,
    uvs: Option<Elements<'a>>,
    colors: Option<Elements<'a>>,
}

/// Whether the primitive is a surface, rather than points or lines.
pub(super) fn has_faces(primitive: &mesh::Primitive) -> bool {
    matches!(primitive.mode, Checked::Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
}

impl<'a> Primitive<'a> {
    /// Checks the primitive's accessors. Returns `None` if it has no triangles.
    pub fn read(
        file: &'a ModelFile,
        primitive: &mesh::Primitive,
        required: RequiredAttributes,
    ) -> Result<Option<Self>, GltfError> {
        let Checked::Valid(mode) = primitive.mode else { return Err(GltfError::malformed("its mode is unknown")) };
        let accessor = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
        let Some(positions) = accessor(Semantic::Positions).filter(|_| has_faces(primitive)) else { return Ok(None) };
        let positions = Elements::read(file, positions, 3..=3)?;
        let attribute = |semantic, widths| {
            let Some(index) = accessor(semantic) else { return Ok(None) };
            match Elements::read(file, index, widths)? {
                elements if elements.count >= positions.count => Ok(Some(elements)),
                _ => Err(GltfError::malformed(format!("accessor {index} has fewer elements than there are positions"))),
            }
        };
        let normals = attribute(Semantic::Normals, 3..=3)?;
        let read = Self {
            mode,
            indices: primitive.indices.map(|index| Elements::read_indices(file, index)).transpose()?,
            tangents: if required.tangents && normals.is_some() { attribute(Semantic::Tangents, 4..=4)? } else { None },
            uvs: attribute(Semantic::TexCoords(required.uv_set), 2..=2)?,
            colors: attribute(Semantic::Colors(0), 3..=4)?,
            normals,
            positions,
        };
        Ok((read.triangle_count() > 0).then_some(read))
    }

    pub fn triangle_count(&self) -> usize {
        let corners = self.indices.as_ref().unwrap_or(&self.positions).count;
        if self.mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) }
    }

    /// Adds a copy of the triangles to `mesh` for each transform.
    pub fn append_to(&self, mesh: &mut MeshData, transforms: &[DAffine3]) -> Result<(), GltfError> {
        let (vertices, indices) = self.used_vertices()?;
        for transform in transforms {
            let first_vertex = mesh.positions.len();
            let first_index = mesh.indices.len();
            let mirrored = transform.matrix3.determinant() < 0.0;
            let winding = if mirrored { [0, 2, 1] } else { [0, 1, 2] };
            let placed = |corners: &[u32]| winding.map(|at| corners[at] + first_vertex as u32);
            mesh.indices.reserve(indices.len());
            mesh.indices.extend(indices.chunks_exact(3).flat_map(placed));
            self.append_vertices(mesh, &vertices, transform, mirrored)?;
            fill_missing_normals(mesh, first_vertex, first_index);
        }
        Ok(())
    }

    /// The vertices that the triangles use, in order of first use, and the triangles' indices into that list.
    fn used_vertices(&self) -> Result<(Vec<u32>, Vec<u32>), GltfError> {
        let mut vertices = Vec::new();
        let mut indices = Vec::with_capacity(self.triangle_count() * 3);
        // Each entry is one more than the vertex's index in `vertices`, so that zeroed memory means unused.
        let mut remap = vec![0u32; self.positions.count];
        for corner in (0..self.triangle_count()).flat_map(|triangle| self.corners(triangle)) {
            let vertex = self.indices.as_ref().map_or(corner as u32, |indices| indices.index(corner));
            let Some(remapped) = remap.get_mut(vertex as usize) else {
                let count = self.positions.count;
                return Err(GltfError::malformed(format!(
                    "a triangle uses vertex {vertex}, but there are only {count}"
                )));
            };
            // Without normals glTF asks for flat shading, so no vertex is shared.
            if *remapped == 0 || self.normals.is_none() {
                vertices.push(vertex);
                *remapped = vertices.len() as u32;
            }
            indices.push(*remapped - 1);
        }
        Ok((vertices, indices))
    }

    /// The positions of a triangle's corners in the index stream.
    fn corners(&self, triangle: usize) -> [usize; 3] {
        match self.mode {
            Mode::TriangleStrip => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
            Mode::TriangleFan => [triangle + 1, triangle + 2, 0],
            _ => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
        }
    }

    /// Transforms these vertices and adds them to `mesh`. Missing normals are left zero, to be filled in afterwards.
    fn append_vertices(
        &self,
        mesh: &mut MeshData,
        vertices: &[u32],
        transform: &DAffine3,
        mirrored: bool,
    ) -> Result<(), GltfError> {
        let first = mesh.positions.len();
        let total = first + vertices.len();
        let vertices = || vertices.iter().map(|&vertex| vertex as usize);
        let vector = |elements: &Elements, vertex| Vec3::from(elements.floats(vertex)).as_dvec3();
        let handedness = if mirrored { -1.0 } else { 1.0 };

        let position = |vertex| transform.transform_point3(vector(&self.positions, vertex)).as_vec3();
        mesh.positions.extend(vertices().map(|vertex| position(vertex).to_array()));
        if !mesh.positions[first..].as_flattened().iter().all(|coordinate| coordinate.abs() <= LONGEST_M as f32) {
            return Err(GltfError::malformed("a vertex's position is not a number, or is absurdly far away"));
        }
        if let Some(normals) = &self.normals {
            // Unlike the inverse transpose, the cofactors exist for a node that is scaled flat.
            let DMat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
            let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * f64::from(handedness);
            let normal = |vertex| (cofactors * vector(normals, vertex)).normalize_or_zero().as_vec3();
            mesh.normals.extend(vertices().map(|vertex| normal(vertex).to_array()));
        }
        mesh.normals.resize(total, [0.0; 3]);
        if let Some(uvs) = &self.uvs {
            let uv = |vertex| Some(Vec2::from(uvs.floats(vertex))).filter(|uv| uv.is_finite()).unwrap_or_default();
            mesh.uvs.extend(vertices().map(|vertex| uv(vertex).to_array()));
        }
        mesh.uvs.resize(total, [0.0; 2]);
        if let Some(colors) = &self.colors {
            mesh.colors.resize(first, WHITE);
            let color = |vertex| Some(Vec4::from(colors.floats(vertex))).filter(|color| color.is_finite());
            mesh.colors.extend(
                vertices().map(|vertex| color(vertex).map_or(WHITE, |color| color.clamp(Vec4::ZERO, Vec4::ONE).into())),
            );
        } else if !mesh.colors.is_empty() {
            mesh.colors.resize(total, WHITE);
        }
        // A part has tangents only if every vertex has a usable one.
        if let Some(tangents) = self.tangents.as_ref().filter(|_| mesh.tangents.len() == first) {
            mesh.tangents.extend(vertices().map_while(|vertex| {
                let direction = transform.transform_vector3(vector(tangents, vertex)).try_normalize()?.as_vec3();
                Some(direction.extend(1f32.copysign(tangents.floats::<4>(vertex)[3]) * handedness).to_array())
            }));
        }
        if mesh.tangents.len() != total {
            mesh.tangents.clear();
        }
        Ok(())
    }
}

/// Replaces each zero normal from `first_vertex` on with the face normal of the first triangle that uses the vertex.
fn fill_missing_normals(mesh: &mut MeshData, first_vertex: usize, first_index: usize) {
    const MISSING: [f32; 3] = [0.0; 3];
    if !mesh.normals[first_vertex..].contains(&MISSING) {
        return;
    }
    for corners in mesh.indices[first_index..].as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|vertex| Vec3::from(mesh.positions[vertex as usize]).as_dvec3());
        let normal = (b - a).cross(c - a).normalize_or(DVec3::Y).as_vec3();
        for &vertex in corners {
            if mesh.normals[vertex as usize] == MISSING {
                mesh.normals[vertex as usize] = normal.into();
            }
        }
    }
}
