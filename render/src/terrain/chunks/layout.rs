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
    /// Along a chunk's side.
    pub(super) quads: u32,
}

impl ChunkLayout {
    /// Chunks of the terrain's `chunk_m`, held to between 16 and 64 cells.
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

    /// The quarters of a chunk that lie on the terrain.
    pub fn children(self, key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
        let quarters = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].into_iter();
        let children = quarters.map(move |quarter| ChunkKey { level: key.level - 1, place: key.place * 2 + quarter });
        children.filter(move |&child| self.vertex(child, UVec2::ZERO).cmplt(self.cells.as_dvec2()).all())
    }

    /// The place, in cells, of one of a chunk's vertices. The last quad stops at the rim.
    #[inline]
    pub fn vertex(self, key: ChunkKey, vertex: UVec2) -> DVec2 {
        ((key.place * self.quads + vertex).as_dvec2() * key.pitch()).min(self.cells.as_dvec2())
    }

    /// The places of its lowest and highest corner.
    pub fn corners(self, key: ChunkKey) -> [DVec2; 2] {
        [0, self.quads].map(|vertex| self.vertex(key, UVec2::splat(vertex)))
    }

    /// How many quads it has along X and Z.
    pub(super) fn size(self, key: ChunkKey) -> UVec2 {
        let [low, high] = self.corners(key);
        ((high - low) / key.pitch()).ceil().as_uvec2()
    }

    /// The strides of the coarser chunks that can border on this one along a line: those that also end there.
    pub(super) fn coarser_strides(self, key: ChunkKey, line: f64) -> impl Iterator<Item = u32> + Clone {
        let strides = std::iter::successors(Some(key.stride() * 2), |stride| Some(stride * 2));
        strides.take_while(move |stride| line > 0.0 && line % f64::from(stride * self.quads) == 0.0)
    }

    /// Whether its mesh reads any of these samples: for its vertices, their normals, or its skirts.
    pub fn reads(self, key: ChunkKey, changed: SampleRect) -> bool {
        let own = self.samples(key);
        let skirt_reads = |(corner, across): (DVec2, usize)| {
            self.coarser_strides(key, corner[across]).last().is_some_and(|stride| {
                let mut edge =
                    SampleRect { min: own.min / stride * stride, max: (own.max + stride - 1) / stride * stride };
                (edge.min[across], edge.max[across]) = (corner[across] as u32, corner[across] as u32);
                edge.meets(changed)
            })
        };
        own.grown(1).meets(changed)
            || self.corners(key).into_iter().flat_map(|corner| [(corner, 0), (corner, 1)]).any(skirt_reads)
    }

    /// The samples under it.
    pub fn samples(self, key: ChunkKey) -> SampleRect {
        let [low, high] = self.corners(key);
        SampleRect { min: low.as_uvec2(), max: high.ceil().as_uvec2() }
    }
}

/// What deciding on a chunk's detail needs to know of the ground under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measure {
    /// The lowest and the highest height.
    pub range: Vec2,
    /// How far the chunk's triangles may lie above or below the full ground.
    pub error: f32,
}

/// The measure of every chunk, worked out when first asked for.
#[derive(Default)]
pub struct Measures(HashMap<ChunkKey, Known>);

#[derive(Clone, Copy)]
struct Known {
    measure: Measure,
    /// How far its vertices lie from its parent's triangles.
    step_error: f32,
}

impl Measures {
    /// The measure of a chunk. Asking for the root reads every sample that was not measured before.
    pub fn get(&mut self, grid: &Grid, layout: ChunkLayout, key: ChunkKey) -> Measure {
        if key.level >= 0 {
            return self.known(grid, layout, key).measure;
        }
        // There is no end to these, so they are not kept. They only time the relief, and a few points are enough.
        let [low, high] = layout.corners(key);
        let places = [low, high, low.with_x(high.x), high.with_x(low.x), low.midpoint(high)];
        Measure { range: range_of(places.into_iter().map(|place| grid.surface(place, 1) as f32)), error: 0.0 }
    }

    fn known(&mut self, grid: &Grid, layout: ChunkLayout, key: ChunkKey) -> Known {
        if let Some(&known) = self.0.get(&key) {
            return known;
        }
        let measure = if key.level == 0 {
            Measure { range: range_of(layout.samples(key).iter().map(|sample| grid.height(sample))), error: 0.0 }
        } else {
            let parts: Vec<Known> = layout.children(key).map(|child| self.known(grid, layout, child)).collect();
            Measure {
                range: range_of(parts.iter().flat_map(|part| part.measure.range.to_array())),
                error: parts.iter().map(|part| part.measure.error + part.step_error).fold(0.0, f32::max),
            }
        };
        let known = Known { measure, step_error: step_error(grid, layout, key) };
        self.0.insert(key, known);
        known
    }

    /// Forgets the chunks over samples that have changed.
    pub fn forget(&mut self, layout: ChunkLayout, changed: SampleRect) {
        let mut pending = vec![layout.root()];
        while let Some(key) = pending.pop() {
            // A parent's quad can reach one step beyond the chunk.
            if layout.samples(key).grown(key.stride()).meets(changed) && self.0.remove(&key).is_some() {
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
        let (sample, odd) = (place * key.stride(), (place & 1) * key.stride());
        // Away from the rim a vertex is one of the parent's, or halves one of its edges.
        if (sample + odd).cmple(grid.cells).all() {
            return (grid.height(sample) - grid.height(sample - odd).midpoint(grid.height(sample + odd))).abs();
        }
        let sample = sample.min(grid.cells);
        (f64::from(grid.height(sample)) - grid.surface(sample.as_dvec2(), key.stride() * 2)).abs() as f32
    };
    SampleRect { min: UVec2::ZERO, max: layout.size(key) }.iter().map(gap).fold(0.0, f32::max)
}
