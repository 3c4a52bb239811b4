//! How a mesh lies in the geometry arena: a header, its levels, its clusters, its triangles and its vertices.
//!
//! Every address in it is absolute, so a shader goes from a triangle to its vertices with nothing in between.

use glam::{Vec3, Vec4, Vec4Swizzles};
use jarvig_core::internal::geometry::{Meshlet, MeshletMesh};

use super::arena::TEXEL_BYTES;
use crate::gpu::{Buffer, Recorder};

const HEADER_TEXELS: usize = 3;
const CLUSTER_TEXELS: usize = 4;
const VERTEX_TEXELS: usize = 2;
const NO_CLUSTER: u32 = u32::MAX;
const LEVEL_BITS: u32 = 5;

type Texel = [u32; 4];

pub(super) struct Layout<'a> {
    mesh: &'a MeshletMesh,
    levels: Vec<&'a [Meshlet]>,
}

impl<'a> Layout<'a> {
    pub fn of(mesh: &'a MeshletMesh) -> Self {
        Self { mesh, levels: mesh.meshlets.chunk_by(|a, b| a.level == b.level).collect() }
    }

    pub fn texels(&self) -> u32 {
        u32::try_from(self.vertices_offset() + VERTEX_TEXELS * self.mesh.vertices.len()).unwrap_or(u32::MAX)
    }

    pub fn center(&self) -> Vec3 {
        self.mesh.bounds_min * 0.5 + self.mesh.bounds_max * 0.5
    }

    pub fn half_size(&self) -> Vec3 {
        self.mesh.bounds_max * 0.5 - self.mesh.bounds_min * 0.5
    }

    /// How many triangles show the whole mesh at its coarsest.
    pub fn coarsest_triangles(&self) -> u32 {
        match self.levels.is_empty() {
            true => self.mesh.triangles.len() as u32,
            false => self.mesh.meshlets.iter().filter(|it| is_root(it)).map(|it| it.triangle_count).sum(),
        }
    }

    pub fn upload(&self, rec: &mut Recorder, arena: &Buffer, address: u32) {
        let at = |offset: usize| address + offset as u32;
        let bytes = |offset: usize| u64::from(at(offset)) * TEXEL_BYTES;
        // The roots come first, so that the coarsest form is one run of triangles.
        let (roots, others): (Vec<_>, Vec<_>) = self.mesh.meshlets.iter().enumerate().partition(|(_, it)| is_root(it));
        let order = [roots, others].concat();
        let mut first_triangles = vec![0; order.len()];
        let mut triangles = 0;
        for &(index, cluster) in &order {
            first_triangles[index] = at(self.triangles_offset() + triangles);
            triangles += cluster.triangle_count as usize;
        }
        rec.write(arena, bytes(0), &self.records(address, &first_triangles));

        let first_vertex = at(self.vertices_offset());
        let whole = self.levels.is_empty().then_some((NO_CLUSTER, &self.mesh.triangles[..]));
        let runs = order.iter().map(|&(index, cluster)| {
            let tag = (index as u32) << LEVEL_BITS | cluster.level.min((1 << LEVEL_BITS) - 1);
            (tag, &self.mesh.triangles[cluster.triangles()])
        });
        rec.write_with(arena, bytes(self.triangles_offset()), self.triangle_count() * size_of::<Texel>(), |memory| {
            let mut texels = memory.as_chunks_mut::<16>().0.iter_mut();
            for (tag, run) in whole.into_iter().chain(runs) {
                for (corners, texel) in run.iter().zip(&mut texels) {
                    let [a, b, c] = corners.map(|corner| first_vertex + VERTEX_TEXELS as u32 * corner);
                    *texel = bytemuck::cast([a, b, c, tag]);
                }
            }
        });
        rec.write(arena, bytes(self.vertices_offset()), &self.mesh.vertices);
    }

    fn records(&self, address: u32, first_triangles: &[u32]) -> Vec<Texel> {
        let center = self.center();
        let reach = |cluster: &Meshlet| Vec4::from(cluster.lod_bounds).xyz().distance(center) + cluster.lod_bounds[3];
        // It encloses every sphere that an error is projected from, since a parent's is the own sphere of another.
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
            let end = start + (CLUSTER_TEXELS * level.len()) as u32;
            texels.push([least.to_bits(), greatest.to_bits(), start, end]);
            start = end;
        }
        for (cluster, &first_triangle) in self.mesh.meshlets.iter().zip(first_triangles) {
            let (own, parent) = errors(cluster);
            texels.extend([cluster.bounds, cluster.lod_bounds, cluster.parent_bounds].map(|it| it.map(f32::to_bits)));
            texels.push([own.to_bits(), parent.to_bits(), first_triangle, cluster.triangle_count]);
        }
        texels
    }

    fn triangle_count(&self) -> usize {
        match self.levels.is_empty() {
            true => self.mesh.triangles.len(),
            false => self.mesh.meshlets.iter().map(|it| it.triangle_count as usize).sum(),
        }
    }

    fn triangles_offset(&self) -> usize {
        HEADER_TEXELS + self.levels.len() + CLUSTER_TEXELS * self.mesh.meshlets.len()
    }

    fn vertices_offset(&self) -> usize {
        self.triangles_offset() + self.triangle_count()
    }
}

fn is_root(cluster: &Meshlet) -> bool {
    cluster.parent_error == f32::INFINITY
}

/// Its own error and its parent's. Only a leaf's is 0, so allowing no error gives exactly the leaves.
fn errors(cluster: &Meshlet) -> (f32, f32) {
    const LEAST: f32 = 1e-20;
    (if cluster.level == 0 { 0.0 } else { cluster.error.max(LEAST) }, cluster.parent_error.max(LEAST))
}
