//! A mesh in the form that the renderer draws: packed vertices, and meshlets for every LOD level.
//!
//! The renderer builds these meshes. The types are in this crate because the meshlet cache stores them, and the
//! cache's fuzzer links only this crate.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, Vec4};

use super::MeshData;

/// A vertex as the shaders read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In metres.
    pub position: [f32; 3],
    /// Octahedral encoding with Z up, as two signed 16-bit numbers; X is the low half.
    pub normal: u32,
    /// Texture coordinates.
    pub uv: [f32; 2],
    /// Four signed bytes: direction, then handedness. Zero leaves it to be derived from the UVs.
    pub tangent: u32,
    /// Four unsigned bytes: the square roots of linear red, green and blue, then alpha.
    pub color: u32,
}

impl Vertex {
    /// A white vertex with no tangent.
    #[inline]
    pub fn new(position: Vec3, normal: Vec3, uv: [f32; 2]) -> Self {
        let flat = normal.xy() / normal.abs().element_sum().max(f32::MIN_POSITIVE);
        let folded = if normal.z < 0.0 { (Vec2::ONE - flat.yx().abs()).copysign(flat) } else { flat };
        let snorm16 = |value: f32| u32::from((value * 32767.0 + 0.5f32.copysign(value)) as i16 as u16);
        Self {
            position: position.into(),
            normal: snorm16(folded.x) | snorm16(folded.y) << 16,
            uv,
            tangent: 0,
            color: u32::MAX,
        }
    }

    /// The same vertex with this linear colour and alpha.
    #[inline]
    pub fn colored(self, [red, green, blue, alpha]: [f32; 4]) -> Self {
        let byte = |value: f32| (value * 255.0 + 0.5) as u8;
        Self {
            color: u32::from_le_bytes([byte(red.sqrt()), byte(green.sqrt()), byte(blue.sqrt()), byte(alpha)]),
            ..self
        }
    }
}

/// A small run of triangles, the unit of culling and LOD selection. A meshlet is drawn when its `error` on screen is
/// within the renderer's threshold, and its `parent_error` is not.
///
/// Meshlets are simplified in groups. A group's bounds and error are the `parent_bounds` and `parent_error` of every
/// meshlet that went in, and the `lod_bounds` and `error` of every meshlet that came out. So all of them make the same
/// LOD decision, and each part of the surface is drawn exactly once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Meshlet {
    /// The centre and radius of a sphere around its triangles.
    pub bounds: [f32; 4],
    /// The sphere from whose nearest point `error` is projected.
    pub lod_bounds: [f32; 4],
    /// The sphere from which `parent_error` is projected. It encloses `lod_bounds`.
    pub parent_bounds: [f32; 4],
    /// How far the meshlet deviates from the full-resolution mesh, in metres. It is 0 for a leaf.
    pub error: f32,
    /// The error of the coarser meshlets that replace this one: at least `error`, and infinite if there are none.
    pub parent_error: f32,
    /// The index of its first triangle in [`MeshletMesh::triangles`].
    pub first_triangle: u32,
    /// From 1 to [`Self::MAX_TRIANGLES`].
    pub triangle_count: u32,
    /// The LOD level: 0 for a leaf, and one more for each round of simplification.
    pub level: u32,
}

impl Meshlet {
    /// The most triangles in a meshlet.
    pub const MAX_TRIANGLES: usize = 128;

    /// The meshlet's range in [`MeshletMesh::triangles`].
    pub fn triangles(&self) -> Range<usize> {
        self.first_triangle as usize..self.first_triangle as usize + self.triangle_count as usize
    }
}

/// Packed vertices, and the triangles of every LOD level.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshletMesh {
    /// The vertices, which all LOD levels share.
    pub vertices: Vec<Vertex>,
    /// One for each vertex, or empty. Few meshes have them, so they are not part of a [`Vertex`].
    pub second_uvs: Vec<[f32; 2]>,
    /// The triangles, in meshlet order.
    pub triangles: Vec<[u32; 3]>,
    /// The meshlets, sorted by LOD level with the leaves first. Empty for a mesh that is always drawn whole.
    pub meshlets: Vec<Meshlet>,
    /// The lowest corner of the vertices' AABB.
    pub bounds_min: Vec3,
    /// The highest corner of the vertices' AABB.
    pub bounds_max: Vec3,
    /// Whether back faces are drawn.
    pub two_sided: bool,
}

impl MeshletMesh {
    /// Packs a mesh without dividing it into meshlets.
    pub fn whole(mesh: &MeshData) -> Self {
        let vertex = |index: usize| {
            let mut vertex = Vertex::new(mesh.positions[index].into(), mesh.normals[index].into(), mesh.uvs[index]);
            if let Some(&tangent) = mesh.tangents.get(index) {
                let snorm8 = (Vec4::from(tangent) * 127.0).round().to_array().map(|part| part as i8 as u8);
                vertex.tangent = u32::from_le_bytes(snorm8);
            }
            mesh.colors.get(index).map_or(vertex, |&color| vertex.colored(color))
        };
        let bounds = mesh.bounds();
        Self {
            vertices: (0..mesh.positions.len()).map(vertex).collect(),
            second_uvs: mesh.second_uvs.clone(),
            triangles: mesh.indices.as_chunks().0.to_vec(),
            meshlets: Vec::new(),
            bounds_min: bounds.min,
            bounds_max: bounds.max,
            two_sided: mesh.two_sided,
        }
    }
}
