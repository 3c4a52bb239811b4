//! The layout of a mesh in the arena: a header, then its LODs, meshlets, triangles and vertices.
//!
//! Every address is absolute, so a shader goes from a triangle to its vertices with no indirection. It
//! also lets the vertices of a mesh with second UVs be one texel longer, which only its own material reads.

use glam::{Vec3, Vec4, Vec4Swizzles};
use jarvig_core::internal::geometry::{Meshlet, MeshletMesh, Vertex};

use super::arena::TEXEL_BYTES;
use crate::bvh::MeshBvh;
use crate::gpu::{Buffer, Recorder};

const HEADER_TEXELS: usize = 3;
const MESHLET_TEXELS: usize = 4;
const VERTEX_TEXELS: usize = 2;
const NO_MESHLET: u32 = u32::MAX;
const LEVEL_BITS: u32 = 5;
const PROXY_BITS: u32 = 2;

type Texel = [u32; 4];

const _: () = assert!(size_of::<Texel>() as u64 == TEXEL_BYTES);
const _: () = assert!(size_of::<Vertex>() == VERTEX_TEXELS * size_of::<Texel>());

pub(super) struct MeshLayout<'a> {
    mesh: &'a MeshletMesh,
    levels: Vec<&'a [Meshlet]>,
}

impl<'a> MeshLayout<'a> {
    pub fn of(mesh: &'a MeshletMesh) -> Self {
        Self { mesh, levels: mesh.meshlets.chunk_by(|a, b| a.level == b.level).collect() }
    }

    pub fn texels(&self) -> u32 {
        u32::try_from(self.vertices_offset() + self.vertex_texels() * self.mesh.vertices.len()).unwrap_or(u32::MAX)
    }

    pub fn center(&self) -> Vec3 {
        self.mesh.bounds_min * 0.5 + self.mesh.bounds_max * 0.5
    }

    pub fn half_size(&self) -> Vec3 {
        self.mesh.bounds_max * 0.5 - self.mesh.bounds_min * 0.5
    }

    /// The number of triangles in the coarsest LOD.
    pub fn coarsest_triangles(&self) -> u32 {
        match self.levels.is_empty() {
            true => self.mesh.triangles.len() as u32,
            false => self.mesh.meshlets.iter().filter(|it| is_root(it)).map(|it| it.triangle_count).sum(),
        }
    }

    /// `traced` is the mesh's BVH and the number of its root, if rays are traced.
    pub fn upload(&self, rec: &mut Recorder, arena: &Buffer, address: u32, traced: Option<(&MeshBvh, u32)>) {
        let at = |offset: usize| address + offset as u32;
        let bytes = |offset: usize| u64::from(at(offset)) * TEXEL_BYTES;
        let order = stored_order(self.mesh);
        let first_triangles: Vec<_> = stored_at(self.mesh).iter().map(|it| at(self.triangles_offset()) + it).collect();
        let mut records = self.records(address, &first_triangles);
        if let Some((bvh, root)) = traced {
            records[1][3] = root << PROXY_BITS | bvh.proxy as u32;
            records[2][3] = bvh.error.to_bits();
        }
        rec.write(arena, bytes(0), &records);

        let first_vertex = at(self.vertices_offset());
        let whole = self.levels.is_empty().then_some((NO_MESHLET, &self.mesh.triangles[..]));
        let runs = order.iter().map(|&(index, meshlet)| {
            let tag = (index as u32) << LEVEL_BITS | meshlet.level.min((1 << LEVEL_BITS) - 1);
            (tag, &self.mesh.triangles[meshlet.triangles()])
        });
        rec.write_with(arena, bytes(self.triangles_offset()), self.triangle_count() * size_of::<Texel>(), |memory| {
            let mut texels = memory.as_chunks_mut::<16>().0.iter_mut();
            for (tag, run) in whole.into_iter().chain(runs) {
                for (corners, texel) in run.iter().zip(&mut texels) {
                    let [a, b, c] = corners.map(|corner| first_vertex + self.vertex_texels() as u32 * corner);
                    *texel = bytemuck::cast([a, b, c, tag]);
                }
            }
        });
        if self.mesh.second_uvs.is_empty() {
            rec.write(arena, bytes(self.vertices_offset()), &self.mesh.vertices);
        } else {
            rec.write(arena, bytes(self.vertices_offset()), &self.vertices_with_second_uvs());
        }
    }

    fn vertex_texels(&self) -> usize {
        VERTEX_TEXELS + usize::from(!self.mesh.second_uvs.is_empty())
    }

    fn vertices_with_second_uvs(&self) -> Vec<Texel> {
        let texels = |(&vertex, &[u, v]): (&Vertex, &[f32; 2])| {
            let [first, second]: [Texel; VERTEX_TEXELS] = bytemuck::cast(vertex);
            [first, second, [u.to_bits(), v.to_bits(), 0, 0]]
        };
        self.mesh.vertices.iter().zip(&self.mesh.second_uvs).flat_map(texels).collect()
    }

    fn records(&self, address: u32, first_triangles: &[u32]) -> Vec<Texel> {
        let center = self.center();
        let reach = |meshlet: &Meshlet| Vec4::from(meshlet.lod_bounds).xyz().distance(center) + meshlet.lod_bounds[3];
        // This radius encloses every `lod_bounds`, and so every `parent_bounds`, which is another meshlet's
        // `lod_bounds`.
        let lod_radius = self.mesh.meshlets.iter().map(reach).fold(0.0, f32::max) * 1.001;
        let coarsest = address + self.triangles_offset() as u32;
        let mut texels: Vec<Texel> = vec![
            bytemuck::cast(center.extend(lod_radius)),
            bytemuck::cast(self.half_size().extend(0.0)),
            [coarsest, self.coarsest_triangles(), self.levels.len() as u32, 0],
        ];
        let mut start = address + (HEADER_TEXELS + self.levels.len()) as u32;
        for level in &self.levels {
            let least = level.iter().map(|it| errors(it).0).fold(f32::INFINITY, f32::min);
            let greatest = level.iter().map(|it| errors(it).1).fold(0.0, f32::max);
            let end = start + (MESHLET_TEXELS * level.len()) as u32;
            texels.push([least.to_bits(), greatest.to_bits(), start, end]);
            start = end;
        }
        for (meshlet, &first_triangle) in self.mesh.meshlets.iter().zip(first_triangles) {
            let (own, parent) = errors(meshlet);
            texels.extend([meshlet.bounds, meshlet.lod_bounds, meshlet.parent_bounds].map(|it| it.map(f32::to_bits)));
            texels.push([own.to_bits(), parent.to_bits(), first_triangle, meshlet.triangle_count]);
        }
        texels
    }

    fn triangle_count(&self) -> usize {
        match self.levels.is_empty() {
            true => self.mesh.triangles.len(),
            false => self.mesh.meshlets.iter().map(|it| it.triangle_count as usize).sum(),
        }
    }

    pub fn triangles_offset(&self) -> usize {
        HEADER_TEXELS + self.levels.len() + MESHLET_TEXELS * self.mesh.meshlets.len()
    }

    fn vertices_offset(&self) -> usize {
        self.triangles_offset() + self.triangle_count()
    }
}

/// Builds the BVH of a mesh, for the way in which its triangles are stored.
pub(crate) fn mesh_bvh(mesh: &MeshletMesh) -> MeshBvh {
    MeshBvh::of(mesh, &stored_at(mesh))
}

/// The meshlets with their indices. The roots come first, so that the coarsest LOD is one run of triangles.
fn stored_order(mesh: &MeshletMesh) -> Vec<(usize, &Meshlet)> {
    let (roots, others): (Vec<_>, Vec<_>) = mesh.meshlets.iter().enumerate().partition(|(_, it)| is_root(it));
    [roots, others].concat()
}

/// Where each meshlet's triangles are stored, counted from the mesh's first.
fn stored_at(mesh: &MeshletMesh) -> Vec<u32> {
    let mut firsts = vec![0; mesh.meshlets.len()];
    let mut triangles = 0;
    for (index, meshlet) in stored_order(mesh) {
        firsts[index] = triangles;
        triangles += meshlet.triangle_count;
    }
    firsts
}

fn is_root(meshlet: &Meshlet) -> bool {
    meshlet.parent_error == f32::INFINITY
}

/// A meshlet's own error and its parent's. Only a leaf has an error of 0, so allowing no error selects exactly the
/// leaves.
fn errors(meshlet: &Meshlet) -> (f32, f32) {
    const MIN_ERROR: f32 = 1e-20;
    let own = if meshlet.level == 0 { 0.0 } else { meshlet.error.max(MIN_ERROR) };
    (own, meshlet.parent_error.max(MIN_ERROR))
}
