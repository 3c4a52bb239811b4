//! Changing a terrain's size. Its extents, chunk and samples must agree, so no one field can do it.

use glam::UVec2;

use super::grid::Grid;
use crate::level::component::Terrain;

impl Terrain {
    /// Gives it this many cells along X and Z, each `spacing_m` wide, with the ground stretched over them.
    ///
    /// Counts are held to the format's limits, and chunks keep their number of cells if that still fits.
    pub fn resize(&mut self, cells: [u32; 2], spacing_m: f32) {
        let blank = Self::flat(cells, spacing_m);
        let (old, new) = (Grid::of(self), Grid::of(&blank));
        if old.cells != new.cells {
            let place = |sample: UVec2| (sample * old.cells).as_dvec2() / new.cells.as_dvec2();
            let heights = new.all().iter().map(|sample| old.surface(place(sample), 1) as f32).collect();
            let layer = |sample| self.layers.get(old.index(place(sample).round().as_uvec2())).unwrap_or(0);
            (self.layers, self.heights) = (new.all().iter().map(layer).collect(), heights);
        }
        let chunk = self.chunk_cells();
        self.chunk_m =
            if chunk > 1 && new.cells % chunk == UVec2::ZERO { chunk as f32 * spacing_m } else { blank.chunk_m };
        (self.width_m, self.depth_m, self.spacing_m) = (blank.width_m, blank.depth_m, spacing_m);
    }
}
