//! The weights of a terrain's material layers: one byte for each layer at each sample, with mips.
//!
//! They are apart from the chunks, so a coarse chunk shows them in full, and painting rebuilds no mesh. Sample `i` of a
//! mip lies on sample `2 * i` of the one before.

use std::ops::Range;

use glam::{UVec2, uvec2};
use jarvig_core::component::Terrain;
use jarvig_core::internal::terrain::{Grid, SampleRect};
use jarvig_core::limits::TERRAIN_LAYERS;
use rayon::prelude::*;

use super::UploadBudget;
use crate::error::Result;
use crate::gpu::Recorder;
use crate::scene::GpuScene;
use crate::textures::WeightMip;

type Weights = [u8; TERRAIN_LAYERS];

const SAMPLES_PER_TEXEL: u32 = 2;
/// Fewer rows are not worth another thread.
const ROWS_PER_TASK: usize = 16;
/// The most that a live frame computes after an edit. The widest brush changes far fewer.
const SAMPLES_PER_FRAME: u32 = 1 << 17;

struct Mip {
    size: UVec2,
    samples: Vec<Weights>,
}

impl Mip {
    fn new(size: UVec2) -> Self {
        Self { size, samples: vec![Weights::default(); size.element_product() as usize] }
    }

    fn texels(&self) -> u32 {
        self.size.element_product().div_ceil(SAMPLES_PER_TEXEL)
    }

    fn index(&self, sample: UVec2) -> usize {
        (sample.y * self.size.x + sample.x) as usize
    }

    fn clipped(&self, rect: SampleRect) -> SampleRect {
        SampleRect { max: rect.max.min(self.size - 1), ..rect }
    }

    fn fill(&mut self, rect: SampleRect, weights_at: impl Fn(UVec2) -> Weights + Sync) {
        let rows = self.index(rect.min.with_x(0))..self.index(uvec2(0, rect.max.y + 1));
        let rows = self.samples[rows].par_chunks_mut(self.size.x as usize).with_min_len(ROWS_PER_TASK);
        rows.enumerate().for_each(|(index, row)| {
            for column in rect.min.x..=rect.max.x {
                row[column as usize] = weights_at(uvec2(column, rect.min.y + index as u32));
            }
        });
    }

    /// A sample of the next mip, through a tent filter.
    fn halved(&self, sample: UVec2) -> Weights {
        let mut sums = [0_u16; TERRAIN_LAYERS];
        for (row, row_share) in [(0, 1), (1, 2), (2, 1)] {
            for (column, share) in [(0, 1), (1, 2), (2, 1)] {
                let at = (2 * sample + uvec2(column, row)).saturating_sub(UVec2::ONE).min(self.size - 1);
                for (sum, weight) in sums.iter_mut().zip(self.samples[self.index(at)]) {
                    *sum += row_share * share * u16::from(weight);
                }
            }
        }
        sums.map(|sum| ((sum + 8) / 16) as u8)
    }
}

/// The CPU's copy, from which a part of a coarser mip can be made again.
struct WeightPyramid {
    mips: Vec<Mip>,
}

impl WeightPyramid {
    fn new(cells: UVec2) -> Self {
        let halved = |&cells: &UVec2| (cells.max_element() > 1).then_some((cells + 1) / 2);
        Self { mips: std::iter::successors(Some(cells), halved).map(|cells| Mip::new(cells + 1)).collect() }
    }

    /// Computes these samples again. Returns the part of each mip that follows from them.
    fn update(&mut self, terrain: &Terrain, changed: SampleRect) -> Vec<SampleRect> {
        let grid = Grid::of(terrain);
        let mut rect = self.mips[0].clipped(changed);
        self.mips[0].fill(rect, |sample| {
            grid.layer_weights(&terrain.material_layers, sample.as_dvec2()).map(|weight| (weight * 255.0 + 0.5) as u8)
        });
        let mut rects = vec![rect];
        for level in 1..self.mips.len() {
            let (finer, coarser) = self.mips.split_at_mut(level);
            rect = coarser[0].clipped(SampleRect { min: rect.min / 2, max: (rect.max + 1) / 2 });
            coarser[0].fill(rect, |sample| finer[level - 1].halved(sample));
            rects.push(rect);
        }
        rects
    }
}

/// A terrain's weights on the GPU.
pub(super) struct GpuWeights {
    pyramid: WeightPyramid,
    texels: Range<u32>,
    /// How many rows, from `next_row` on and round to the first, a large edit has left out of date. A further edit
    /// does not go back to the first row, so all of the ground follows a slider that is being dragged.
    stale_rows: u32,
    next_row: u32,
}

impl GpuWeights {
    pub fn new(rec: &mut Recorder, scene: &mut GpuScene, terrain: &Terrain) -> Result<Self> {
        let pyramid = WeightPyramid::new(weight_cells(terrain));
        let texels = scene.allocate_texels(rec, pyramid.mips.iter().map(Mip::texels).sum())?;
        let mut weights = Self { pyramid, texels, stale_rows: 0, next_row: 0 };
        weights.upload(rec, scene, terrain, Grid::of(terrain).all());
        Ok(weights)
    }

    pub fn remove(self, scene: &mut GpuScene) {
        scene.free_texels(self.texels);
    }

    pub fn mips(&self) -> Vec<WeightMip> {
        let mut address = self.texels.start;
        let place = |mip: &Mip| {
            let placed = WeightMip { address, size: mip.size };
            address += mip.texels();
            placed
        };
        self.pyramid.mips.iter().map(place).collect()
    }

    /// Uploads a small change at once, and leaves a large one to [`Self::catch_up`]. The terrain must have the same
    /// [`weight_cells`] as before.
    pub fn update(&mut self, rec: &mut Recorder, scene: &GpuScene, terrain: &Terrain, changed: SampleRect) {
        if (changed.max - changed.min + 1).element_product() <= SAMPLES_PER_FRAME {
            self.upload(rec, scene, terrain, changed);
        } else {
            self.stale_rows = self.pyramid.mips[0].size.y;
        }
    }

    pub fn is_stale(&self) -> bool {
        self.stale_rows > 0
    }

    /// Computes and uploads one frame's share of the stale rows.
    pub fn catch_up(&mut self, rec: &mut Recorder, scene: &GpuScene, terrain: &Terrain, budget: UploadBudget) {
        let size = self.pyramid.mips[0].size;
        let mut allowed = if budget == UploadBudget::Unlimited { size.y } else { SAMPLES_PER_FRAME / size.x };
        while let rows @ 1.. = allowed.min(self.stale_rows).min(size.y - self.next_row) {
            let band = SampleRect { min: uvec2(0, self.next_row), max: uvec2(size.x, self.next_row + rows) - 1 };
            self.upload(rec, scene, terrain, band);
            self.next_row = (self.next_row + rows) % size.y;
            self.stale_rows -= rows;
            allowed -= rows;
        }
    }

    fn upload(&mut self, rec: &mut Recorder, scene: &GpuScene, terrain: &Terrain, changed: SampleRect) {
        let rects = self.pyramid.update(terrain, changed);
        for ((mip, placed), rect) in self.pyramid.mips.iter().zip(self.mips()).zip(rects) {
            for row in rect.min.y..=rect.max.y {
                let [first, last] = [rect.min, rect.max].map(|end| mip.index(end.with_y(row)));
                scene.write_texels(rec, placed.address, first, &mip.samples[first..=last]);
            }
        }
    }
}

/// The cells of the grid of weights. A single layer has the same weight everywhere, so one will do.
pub(super) fn weight_cells(terrain: &Terrain) -> UVec2 {
    if terrain.material_layers.len() > 1 { terrain.cells().into() } else { UVec2::ONE }
}

/// A rectangle around the samples whose weights may differ, in two terrains with the same [`weight_cells`].
pub(super) fn weight_differences(old: &Terrain, new: &Terrain) -> Option<SampleRect> {
    let grid = Grid::of(new);
    if old.material_layers.len() != new.material_layers.len() || old.spacing_m != new.spacing_m {
        return Some(grid.all());
    }
    // The first layer's coverage has no effect.
    let layers = || old.material_layers.iter().zip(&new.material_layers).skip(1);
    let covered = layers().filter_map(|(old, new)| grid.coverage_differences(&old.coverage, &new.coverage));
    let follows_ground = layers().any(|(_, new)| new.coverage.by_rule);
    // A sample's slope comes from its neighbours' heights.
    let sculpted = follows_ground.then(|| grid.differences(&Grid::of(old))).flatten().map(|rect| rect.expanded(1));
    covered.chain(sculpted).reduce(SampleRect::union)
}

#[cfg(test)]
mod tests {
    use glam::dvec2;
    use jarvig_core::component::{Coverage, Material, Paint, TerrainLayer};
    use jarvig_core::terrain::{Brush, BrushKind};

    use super::*;

    fn pyramid_of(terrain: &Terrain) -> WeightPyramid {
        let grid = Grid::of(terrain);
        let mut pyramid = WeightPyramid::new(grid.cells);
        pyramid.update(terrain, grid.all());
        pyramid
    }

    #[test]
    fn a_stroke_computes_only_its_surroundings_and_every_mip_ends_as_if_made_anew() {
        let cells = [150, 77];
        let mut terrain = Terrain::flat(cells, 1.0);
        terrain.material_layers = ["Grass", "Rock", "Path"].map(|it| TerrainLayer::new(it, Material::default())).into();
        terrain.material_layers[1].coverage = Coverage::everywhere();
        terrain.material_layers[1].coverage.slope_deg = [10.0, 90.0];
        terrain.material_layers[2].coverage.paint = Paint::new(cells);
        let mut pyramid = pyramid_of(&terrain);
        let strokes: [&dyn Fn(&mut Terrain); 4] = [
            &|it| Brush::new(BrushKind::Raise, 4.0).apply(it, dvec2(10.0, -7.0), 1.0),
            &|it| Brush::new(BrushKind::Raise, 4.0).apply(it, dvec2(74.0, 38.0), 1.0),
            &|it| it.material_layers[2].coverage.paint.set([0, 33], Paint::ON),
            &|it| it.material_layers[2].coverage.paint.set([150, 77], Paint::ON),
        ];
        for stroke in strokes {
            let before = terrain.clone();
            stroke(&mut terrain);
            let rects = pyramid.update(&terrain, weight_differences(&before, &terrain).unwrap());
            assert!(rects[0].iter().count() <= 13 * 13, "{rects:?}");
            let fresh = pyramid_of(&terrain);
            assert!(fresh.mips[0].samples != pyramid_of(&before).mips[0].samples);
            assert!(pyramid.mips.iter().zip(&fresh.mips).all(|(kept, fresh)| kept.samples == fresh.samples));
        }
        let before = terrain.clone();
        terrain.material_layers[1].material.roughness = 0.1;
        assert_eq!(weight_differences(&before, &terrain), None);
    }
}
