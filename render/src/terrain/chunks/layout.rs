//! A terrain as a quadtree of chunks that all have the same number of quads.
//!
//! Level 0 has a vertex for each sample. Each level above has one for every second vertex of the level below, and
//! covers four of its chunks. Levels below 0 divide the cells, to carry relief.

use foldhash::HashMap;
use glam::{DVec2, UVec2, Vec2};
use jarvig_core::component::Terrain;
use jarvig_core::internal::terrain::{Grid, SampleRect};

/// Smaller chunks cost more in bookkeeping than they save; larger ones take too long to rebuild under a brush.
const QUADS: std::ops::RangeInclusive<u32> = 16..=64;

/// One chunk of a terrain's quadtree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkKey {
    /// Its vertices are 2^level cells apart.
    pub level: i32,
    /// Its column and row among the chunks of its level.
    pub place: UVec2,
}

impl ChunkKey {
    /// The distance between its vertices, in cells.
    #[inline]
    pub fn pitch(self) -> f64 {
        f64::from(self.stride()) / f64::from(1u32 << (-self.level).max(0))
    }

    /// The chunk of a higher level that covers it.
    pub fn ancestor(self, level: i32) -> Self {
        debug_assert!(level >= self.level);
        Self { level, place: self.place >> (level - self.level) }
    }

    /// The step between the samples that it uses.
    pub(super) fn stride(self) -> u32 {
        1 << self.level.max(0)
    }
}

/// How a terrain divides into chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkLayout {
    cells: UVec2,
    /// The number of quads along a chunk's side.
    pub(super) quads: u32,
}

impl ChunkLayout {
    /// Chunks of the terrain's `chunk_m`, clamped to between 16 and 64 cells.
    pub fn of(terrain: &Terrain) -> Self {
        Self { cells: terrain.cells().into(), quads: terrain.chunk_cells().clamp(*QUADS.start(), *QUADS.end()) }
    }

    /// The chunk that covers the whole terrain.
    pub fn root(self) -> ChunkKey {
        ChunkKey {
            level: self.cells.max_element().div_ceil(self.quads).next_power_of_two().ilog2() as i32,
            place: UVec2::ZERO,
        }
    }

    /// How many vertices a whole chunk has, without its skirts.
    pub fn chunk_vertices(self) -> usize {
        (self.quads as usize + 1).pow(2)
    }

    /// The children of a chunk. Quarters that lie beyond the terrain's edge are left out.
    pub fn children(self, key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
        let quarters = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].into_iter();
        let children = quarters.map(move |quarter| ChunkKey { level: key.level - 1, place: key.place * 2 + quarter });
        children.filter(move |&child| self.vertex(child, UVec2::ZERO).cmplt(self.cells.as_dvec2()).all())
    }

    /// The position of one of a chunk's vertices, in cells. The last quad is clamped to the terrain's edge.
    #[inline]
    pub fn vertex(self, key: ChunkKey, vertex: UVec2) -> DVec2 {
        ((key.place * self.quads + vertex).as_dvec2() * key.pitch()).min(self.cells.as_dvec2())
    }

    /// The positions of a chunk's lowest and highest corner, in cells.
    pub fn corners(self, key: ChunkKey) -> [DVec2; 2] {
        [0, self.quads].map(|vertex| self.vertex(key, UVec2::splat(vertex)))
    }

    /// How many quads a chunk has along X and Z.
    pub(super) fn size(self, key: ChunkKey) -> UVec2 {
        let [low, high] = self.corners(key);
        ((high - low) / key.pitch()).ceil().as_uvec2()
    }

    /// The strides of the coarser chunks that can border on this one along `line`, because they also have an edge
    /// there.
    pub(super) fn coarser_strides(self, key: ChunkKey, line: f64) -> impl Iterator<Item = u32> + Clone {
        let strides = std::iter::successors(Some(key.stride() * 2), |stride| Some(stride * 2));
        strides.take_while(move |stride| line > 0.0 && line % f64::from(stride * self.quads) == 0.0)
    }

    /// Whether a chunk's mesh reads any of these samples, for its vertices, normals or skirts.
    pub fn reads(self, key: ChunkKey, changed: SampleRect) -> bool {
        let own = self.samples(key);
        let skirt_reads = |(corner, across): (DVec2, usize)| {
            self.coarser_strides(key, corner[across]).last().is_some_and(|stride| {
                let mut edge =
                    SampleRect { min: own.min / stride * stride, max: (own.max + stride - 1) / stride * stride };
                edge.min[across] = corner[across] as u32;
                edge.max[across] = corner[across] as u32;
                edge.intersects(changed)
            })
        };
        own.expanded(1).intersects(changed)
            || self.corners(key).into_iter().flat_map(|corner| [(corner, 0), (corner, 1)]).any(skirt_reads)
    }

    /// The samples under a chunk.
    pub fn samples(self, key: ChunkKey) -> SampleRect {
        let [low, high] = self.corners(key);
        SampleRect { min: low.as_uvec2(), max: high.ceil().as_uvec2() }
    }
}

/// What LOD selection needs to know about the heights under a chunk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChunkMetrics {
    /// The lowest and the highest height.
    pub range: Vec2,
    /// The geometric error: how far the chunk's triangles may lie above or below the full heightfield.
    pub error: f32,
}

/// The metrics of each chunk, computed on first use.
#[derive(Default)]
pub struct MetricsCache(HashMap<ChunkKey, CachedMetrics>);

#[derive(Clone, Copy)]
struct CachedMetrics {
    metrics: ChunkMetrics,
    /// How far its vertices lie from its parent's triangles.
    step_error: f32,
}

impl MetricsCache {
    /// The metrics of a chunk. Asking for the root reads every sample whose chunk is not cached.
    pub fn get(&mut self, grid: &Grid, layout: ChunkLayout, key: ChunkKey) -> ChunkMetrics {
        if key.level >= 0 {
            return self.cached(grid, layout, key).metrics;
        }
        // Levels below 0 have no lower bound, so they are not cached. Their metrics only decide at what distance relief
        // appears, so five points are enough.
        let [low, high] = layout.corners(key);
        let places = [low, high, low.with_x(high.x), high.with_x(low.x), low.midpoint(high)];
        ChunkMetrics {
            range: range_of(places.into_iter().map(|place| grid.interpolated_height(place, 1) as f32)),
            error: 0.0,
        }
    }

    fn cached(&mut self, grid: &Grid, layout: ChunkLayout, key: ChunkKey) -> CachedMetrics {
        if let Some(&cached) = self.0.get(&key) {
            return cached;
        }
        let metrics = if key.level == 0 {
            ChunkMetrics { range: range_of(layout.samples(key).iter().map(|sample| grid.height(sample))), error: 0.0 }
        } else {
            let parts: Vec<CachedMetrics> =
                layout.children(key).map(|child| self.cached(grid, layout, child)).collect();
            ChunkMetrics {
                range: range_of(parts.iter().flat_map(|part| part.metrics.range.to_array())),
                error: parts.iter().map(|part| part.metrics.error + part.step_error).fold(0.0, f32::max),
            }
        };
        let cached = CachedMetrics { metrics, step_error: step_error(grid, layout, key) };
        self.0.insert(key, cached);
        cached
    }

    /// Drops the cached metrics of the chunks over samples that have changed.
    pub fn invalidate(&mut self, layout: ChunkLayout, changed: SampleRect) {
        let mut pending = vec![layout.root()];
        while let Some(key) = pending.pop() {
            // A parent's quad can reach one step beyond the chunk.
            if layout.samples(key).expanded(key.stride()).intersects(changed) && self.0.remove(&key).is_some() {
                pending.extend(layout.children(key));
            }
        }
    }
}

fn range_of(heights: impl Iterator<Item = f32>) -> Vec2 {
    heights.fold(Vec2::new(f32::MAX, f32::MIN), |range, height| Vec2::new(range.x.min(height), range.y.max(height)))
}

fn step_error(grid: &Grid, layout: ChunkLayout, key: ChunkKey) -> f32 {
    let gap = |vertex: UVec2| {
        let place = key.place * layout.quads + vertex;
        let sample = place * key.stride();
        let odd = (place & 1) * key.stride();
        // Away from the terrain's edge, a vertex is one of the parent's vertices or the midpoint of one of its edges.
        if (sample + odd).cmple(grid.cells).all() {
            return (grid.height(sample) - grid.height(sample - odd).midpoint(grid.height(sample + odd))).abs();
        }
        let sample = sample.min(grid.cells);
        (f64::from(grid.height(sample)) - grid.interpolated_height(sample.as_dvec2(), key.stride() * 2)).abs() as f32
    };
    SampleRect { min: UVec2::ZERO, max: layout.size(key) }.iter().map(gap).fold(0.0, f32::max)
}
