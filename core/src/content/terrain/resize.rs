//! Resizing a terrain. Its extents, chunk size and samples must agree, so they have to change together.

use glam::UVec2;

use super::grid::Grid;
use crate::level::component::Terrain;
use crate::limits::TERRAIN_CELLS;

// Resampling multiplies a sample's coordinate by a cell count in `u32`.
const _: () = assert!(TERRAIN_CELLS.checked_mul(TERRAIN_CELLS).is_some());

impl Terrain {
    /// Resizes the terrain to this many cells along X and Z, each `spacing_m` wide, and stretches the ground over them.
    ///
    /// Each count is clamped to between 1 and [`TERRAIN_CELLS`]. Chunks keep their number of cells if it is more than
    /// one and divides both counts.
    pub fn resize(&mut self, cells: [u32; 2], spacing_m: f32) {
        let blank = Self::flat(cells, spacing_m);
        let old = Grid::of(self);
        let new = Grid::of(&blank);
        if old.cells != new.cells {
            let in_old_grid = |sample: UVec2| (sample * old.cells).as_dvec2() / new.cells.as_dvec2();
            let heights =
                new.all().iter().map(|sample| old.interpolated_height(in_old_grid(sample), 1) as f32).collect();
            let nearest_layer =
                |sample| self.layers.get(old.index(in_old_grid(sample).round().as_uvec2())).unwrap_or(0);
            self.layers = new.all().iter().map(nearest_layer).collect();
            self.heights = heights;
        }
        let chunk_cells = self.chunk_cells();
        let chunk_fits = chunk_cells > 1 && new.cells % chunk_cells == UVec2::ZERO;
        self.chunk_m = if chunk_fits { chunk_cells as f32 * spacing_m } else { blank.chunk_m };
        self.width_m = blank.width_m;
        self.depth_m = blank.depth_m;
        self.spacing_m = spacing_m;
    }
}
