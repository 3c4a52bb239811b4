//! A piece of a mesh with its own vertex list, so that meshopt's cost follows the size of the piece and not of the
//! mesh.

use foldhash::HashMap;
use glam::Vec2;
use jarvig_core::internal::geometry::{MeshData, Meshlet};
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};

use super::folds;

/// The most vertices that meshopt accepts for a meshlet. The renderer has no limit of its own.
const MAX_VERTICES: usize = 256;
/// meshopt ends a meshlet that has this many triangles, rather than stretch it over a gap.
const MIN_TRIANGLES: usize = 64;
const SPLIT_FACTOR: f32 = 2.0;
const _: () = assert!(MIN_TRIANGLES <= Meshlet::MAX_TRIANGLES);

/// Normal, colour with alpha, then UV.
const ATTRIBUTES: usize = 9;
const NORMAL_WEIGHT: f32 = 0.5;
const COLOR_WEIGHT: f32 = 0.5;
/// A result that keeps more than this share of the triangles is not worth a level.
const MAX_KEPT_FRACTION: f32 = 0.8;
/// meshopt's error is a mean over the faces around a vertex; the largest distance is about this much more.
const PEAK_OVER_MEAN: f32 = 1.5;
/// Merging vertices by a grid looks worse than the distance they moved suggests.
const SLOPPY_PENALTY: f32 = 2.0;

pub(super) struct Patch {
    /// The mesh's index of each local vertex.
    vertices: Vec<u32>,
    positions: Vec<[f32; 3]>,
    indices: Vec<u32>,
}

pub(super) fn adapter(positions: &[[f32; 3]]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<[f32; 3]>(), 0)
        .expect("the stride is the element's size")
}

impl Patch {
    /// The triangles with these corners.
    pub fn new(mesh: &MeshData, corners: impl Iterator<Item = u32>) -> Self {
        let mut vertices = Vec::new();
        let mut places = HashMap::default();
        let place = |vertex| {
            *places.entry(vertex).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        };
        let indices = corners.map(place).collect();
        Self { positions: vertices.iter().map(|&vertex| mesh.positions[vertex as usize]).collect(), vertices, indices }
    }

    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    /// Splits the patch into compact meshlets. Returns the corners of each, as vertex indices of the whole mesh.
    pub fn meshlets(&self) -> Vec<Vec<u32>> {
        let in_mesh = |local: u32| self.vertices[local as usize];
        if self.triangle_count() <= Meshlet::MAX_TRIANGLES {
            return vec![self.indices.iter().map(|&local| in_mesh(local)).collect()];
        }
        let positions = adapter(&self.positions);
        let meshlets = meshopt::build_meshlets_flex(
            &self.indices,
            &positions,
            MAX_VERTICES,
            MIN_TRIANGLES,
            Meshlet::MAX_TRIANGLES,
            0.0,
            SPLIT_FACTOR,
        );
        let corners = |meshlet: meshopt::Meshlet| {
            meshlet.triangles.iter().map(|&at| in_mesh(meshlet.vertices[usize::from(at)])).collect()
        };
        meshlets.iter().map(corners).collect()
    }

    /// Simplifies the patch towards `target` triangles without moving any locked vertex, and returns the error in
    /// metres. `welded` maps all vertices at one position to one index. If the patch cannot be simplified enough, it is
    /// left unchanged and the result is `None`.
    pub fn simplify(
        &mut self,
        mesh: &MeshData,
        welded: &[u32],
        is_locked: impl Fn(u32) -> bool,
        target: usize,
    ) -> Option<f32> {
        let lock = |&vertex: &u32| if is_locked(vertex) { SimplifyVertex::Lock } else { SimplifyVertex::None };
        let locks: Vec<_> = self.vertices.iter().map(lock).collect();
        let most = (self.triangle_count() as f32 * MAX_KEPT_FRACTION) as usize;
        let shrank =
            |(indices, error): &(Vec<u32>, f32)| (1..=most).contains(&(indices.len() / 3)) && error.is_finite();
        // Each attempt gives up more than the one before: first UV seams, then the surface's connectivity.
        let mut attempt = self.collapse_edges(mesh, &self.with_seams_kept(mesh, welded, &locks), target);
        if !shrank(&attempt) {
            attempt = self.collapse_edges(mesh, &locks, target);
        }
        if !shrank(&attempt) {
            attempt = self.merge_by_grid(&locks, target);
        }
        if !shrank(&attempt) {
            return None;
        }
        let (indices, error) = attempt;
        let error = error.max(folds::error(&self.positions, &self.indices, &indices));
        self.indices = indices;
        Some(error)
    }

    fn with_seams_kept(&self, mesh: &MeshData, welded: &[u32], locks: &[SimplifyVertex]) -> Vec<SimplifyVertex> {
        let uvs = |vertex: u32| (mesh.uvs[vertex as usize], mesh.second_uvs.get(vertex as usize));
        let on_seam = |vertex: u32| uvs(vertex) != uvs(welded[vertex as usize]);
        let flags = self.vertices.iter().zip(locks);
        flags.map(|(&vertex, &lock)| if on_seam(vertex) { lock | SimplifyVertex::Protect } else { lock }).collect()
    }

    fn collapse_edges(&self, mesh: &MeshData, locks: &[SimplifyVertex], target: usize) -> (Vec<u32>, f32) {
        let uvs = || self.vertices.iter().map(|&vertex| Vec2::from(mesh.uvs[vertex as usize]));
        let low = uvs().fold(Vec2::MAX, Vec2::min);
        let high = uvs().fold(Vec2::MIN, Vec2::max);
        // meshopt scales positions to the patch's size. UVs are scaled in the same way, so that a texture that slides
        // costs as much as a surface that moves.
        let uv_scale = Some((high - low).max_element().recip()).filter(|scale| scale.is_normal()).unwrap_or(0.0);
        let mut attributes = Vec::with_capacity(self.vertices.len() * ATTRIBUTES);
        for (&vertex, uv) in self.vertices.iter().zip(uvs()) {
            attributes.extend(mesh.normals[vertex as usize]);
            attributes.extend(mesh.colors.get(vertex as usize).unwrap_or(&[1.0; 4]));
            attributes.extend((uv * uv_scale - low * uv_scale).to_array());
        }
        let mut weights = [1.0; ATTRIBUTES];
        weights[..3].fill(NORMAL_WEIGHT);
        weights[3..7].fill(if mesh.colors.is_empty() { 0.0 } else { COLOR_WEIGHT });
        let mut error = 0.0;
        let indices = meshopt::simplify_with_attributes_and_locks(
            &self.indices,
            &adapter(&self.positions),
            &attributes,
            &weights,
            size_of::<[f32; ATTRIBUTES]>(),
            locks,
            target * 3,
            f32::MAX,
            SimplifyOptions::ErrorAbsolute | SimplifyOptions::ErrorClamped | SimplifyOptions::Permissive,
            Some(&mut error),
        );
        (indices, error * PEAK_OVER_MEAN)
    }

    fn merge_by_grid(&self, locks: &[SimplifyVertex], target: usize) -> (Vec<u32>, f32) {
        let positions = adapter(&self.positions);
        let mut error = 0.0;
        let indices = meshopt::simplify_sloppy_with_locks(
            &self.indices,
            &positions,
            locks,
            target * 3,
            f32::MAX,
            Some(&mut error),
        );
        (indices, error * meshopt::simplify_scale(&positions) * SLOPPY_PENALTY)
    }
}
