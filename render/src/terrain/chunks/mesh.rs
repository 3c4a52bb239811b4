//! Builds the triangles of one chunk.
//!
//! Neighbours of equal LOD share their edge bit for bit. Where LODs differ, a skirt that hangs from the higher edge
//! closes the gap, so a chunk never has to be rebuilt because its neighbour changed.

use glam::{DVec2, DVec3, UVec2, Vec3, uvec2};
use jarvig_core::component::Terrain;
use jarvig_core::internal::geometry::{Bounds, LONGEST_M, MeshletMesh, Vertex};
use jarvig_core::internal::terrain::{Grid, SampleRect};

use super::layout::{ChunkKey, ChunkLayout};
use super::relief::{Relief, mix};
use crate::packet::PACKET_TRIANGLES;

/// A skirt reaches this many quads further down than it must, and leans this many under the neighbour, which closes
/// the pinholes that rounding leaves where a vertex meets the middle of an edge.
const SKIRT_MARGIN: f64 = 0.25;
const SKIRT_LEAN: f64 = 0.02;
/// The deepest hollows of the relief are this much darker.
const HOLLOW_SHADE: f64 = 0.5;

/// Which mesh of a terrain to build.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChunkSpec {
    /// The chunk.
    pub key: ChunkKey,
    /// Its `ChunkMetrics::error`.
    pub error: f32,
    /// How much of the relief it carries, from 0 to 1.
    pub relief: f32,
}

/// Builds a chunk's mesh, in the frame of the terrain's entity.
pub fn chunk_mesh(terrain: &Terrain, spec: ChunkSpec) -> MeshletMesh {
    let grid = Grid::of(terrain);
    let layout = ChunkLayout::of(terrain);
    let builder = ChunkBuilder { grid, layout, spec, relief: Relief::of(terrain), tint: tint(terrain, spec) };
    let size = layout.size(spec.key);
    let index = |vertex: UVec2| vertex.y * (size.x + 1) + vertex.x;
    let mut mesh = MeshletMesh { two_sided: true, ..MeshletMesh::default() };
    // Room for the skirts too.
    mesh.vertices.reserve_exact((size + 3).element_product() as usize);
    mesh.triangles.reserve_exact(2 * (size + 2).element_product() as usize);
    mesh.vertices.extend(SampleRect { min: UVec2::ZERO, max: size }.iter().map(|vertex| builder.vertex(vertex)));
    for quad in quads_in_tiles(size) {
        let [low, along_x, along_z, high] =
            [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| index(quad + corner));
        mesh.triangles.extend([[low, high, along_x], [low, along_z, high]]);
    }
    // Each edge runs with the outside on its right, seen from above.
    let corners = [UVec2::ZERO, size.with_x(0), size, size.with_y(0), UVec2::ZERO];
    for (ends, outward) in corners.windows(2).zip([DVec2::NEG_X, DVec2::Y, DVec2::X, DVec2::NEG_Y]) {
        let run = ends[1].as_ivec2() - ends[0].as_ivec2();
        let edge = (0..=run.abs().max_element()).map(|step| ends[0].wrapping_add_signed(run.signum() * step));
        let edge: Vec<_> = edge.map(|vertex| (vertex, index(vertex))).collect();
        builder.hang_skirt(&mut mesh, &edge, outward);
    }
    let bounds = Bounds::around(mesh.vertices.iter().map(|vertex| vertex.position.into())).unwrap_or_default();
    MeshletMesh { bounds_min: bounds.min, bounds_max: bounds.max, ..mesh }
}

/// The quads in tiles of four by two, so that each packet of triangles is compact.
fn quads_in_tiles(size: UVec2) -> impl Iterator<Item = UVec2> {
    const _: () = assert!(4 * 2 * 2 == PACKET_TRIANGLES);
    let tiles =
        (0..size.y).step_by(2).flat_map(move |row| (0..size.x).step_by(4).map(move |column| uvec2(column, row)));
    tiles.flat_map(move |min| SampleRect { min, max: (min + uvec2(3, 1)).min(size - 1) }.iter())
}

/// White, or a colour of the chunk's own when the terrain asks to tell chunks apart.
fn tint(terrain: &Terrain, spec: ChunkSpec) -> Vec3 {
    if !(terrain.debug || (terrain.einstein_debug_colors && spec.relief > 0.0)) {
        return Vec3::ONE;
    }
    let ChunkKey { level, place } = spec.key;
    let hash = mix(u64::from(level.cast_unsigned()) << 56 ^ u64::from(place.x) << 28 ^ u64::from(place.y));
    let [red, green, blue, ..] = hash.to_be_bytes().map(|byte| 0.1 + 0.9 * f32::from(byte) / 255.0);
    Vec3::new(red, green, blue)
}

struct ChunkBuilder<'a> {
    grid: Grid<'a>,
    layout: ChunkLayout,
    spec: ChunkSpec,
    relief: Option<Relief>,
    tint: Vec3,
}

impl ChunkBuilder<'_> {
    fn pitch_m(&self) -> f64 {
        self.spec.key.pitch() * self.grid.spacing
    }

    fn vertex(&self, vertex: UVec2) -> Vertex {
        let place = self.layout.vertex(self.spec.key, vertex);
        let (height, mut slope) = match self.spec.key.level {
            0.. => (self.grid.height(place.as_uvec2()).into(), self.grid.slope(place.as_uvec2())),
            _ => (self.grid.interpolated_height(place, 1), self.grid.smooth_slope(place)),
        };
        let mut point = self.grid.to_local(place, height);
        let mut color = self.tint;
        if let Some(relief) = self.relief.as_ref().filter(|_| self.spec.relief > 0.0) {
            let (rise, rise_slope) = relief.at(DVec2::new(point.x, point.z), self.pitch_m());
            let share = f64::from(self.spec.relief);
            point.y += rise * share;
            slope += rise_slope * share;
            color *= (1.0 + HOLLOW_SHADE * share * rise.min(0.0) / relief.height()) as f32;
        }
        let normal = DVec3::new(-slope.x, 1.0, -slope.y).normalize_or(DVec3::Y).as_vec3();
        let uv = (place / self.grid.cells.as_dvec2()).as_vec2();
        Vertex::new(clamped(point), normal, uv.into()).colored(color.extend(1.0).into())
    }

    /// `edge` lists the vertices along one side, each with its index in the mesh.
    fn hang_skirt(&self, mesh: &mut MeshletMesh, edge: &[(UVec2, u32)], outward: DVec2) {
        let across = outward.abs();
        let line = self.layout.vertex(self.spec.key, edge[0].0).dot(across);
        if line == 0.0 || line == self.grid.cells.as_dvec2().dot(across) {
            return;
        }
        let own = self.spec.key.stride();
        let coarser = self.layout.coarser_strides(self.spec.key, line);
        let below = f64::from(self.spec.error)
            + self.relief.as_ref().map_or(0.0, Relief::height)
            + SKIRT_MARGIN * self.pitch_m();
        let first = mesh.vertices.len() as u32;
        for &(vertex, top) in edge {
            let place = self.layout.vertex(self.spec.key, vertex);
            let lowest = coarser
                .clone()
                .map(|stride| self.grid.interpolated_height(place, stride))
                .fold(self.grid.interpolated_height(place, own), f64::min);
            let bottom = self.grid.to_local(place + outward * SKIRT_LEAN * self.spec.key.pitch(), lowest - below);
            mesh.vertices.push(Vertex { position: clamped(bottom).into(), ..mesh.vertices[top as usize] });
        }
        for (pair, bottom) in edge.windows(2).zip(first..) {
            let (_, from) = pair[0];
            let (_, to) = pair[1];
            mesh.triangles.extend([[from, bottom, to], [to, bottom, bottom + 1]]);
        }
    }
}

fn clamped(point: DVec3) -> Vec3 {
    point.clamp(DVec3::splat(-LONGEST_M), DVec3::splat(LONGEST_M)).as_vec3()
}
