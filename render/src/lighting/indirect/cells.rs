//! The images of the cells; see cells.glsl.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use vulkano::format::Format;

use crate::error::Result;
use crate::gpu::{Gpu, Image, ImageSpec, Recorder};

/// Cells grow with the picture, so that a frame never follows paths from many more than this.
const MOST_CELLS: f64 = 140_000.0;
const LEAST_STRIDE: u32 = 2;
/// With six texels to a cell, this keeps within the 4,096 that every device allows an image.
const MOST_COLUMNS: u32 = 682;
/// The layers of a level with no smooth or blended surface.
pub(super) const BASIC_LAYERS: u32 = 2;

/// `Grid` in indirect/uniforms.glsl.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(super) struct Grid {
    picture: UVec2,
    cells: UVec2,
    /// The pixels along a cell's side.
    stride: u32,
    pub layers: u32,
    unused: UVec2,
}

impl Grid {
    pub fn new(picture: UVec2, layers: u32) -> Self {
        let by_area = (picture.as_dvec2().element_product() / MOST_CELLS).sqrt().ceil() as u32;
        let stride = by_area.max(picture.x.div_ceil(MOST_COLUMNS)).max(LEAST_STRIDE);
        Self { picture, cells: (picture + stride - 1) / stride, stride, layers, unused: UVec2::ZERO }
    }

    /// The workgroups of 8 by 8 for some layers. They lie one below the other, since `non_uniform` needs a Z of 0.
    pub fn groups(self, layers: u32) -> [u32; 3] {
        [self.cells.x.div_ceil(8), self.cells.y.div_ceil(8) * layers, 1]
    }

    /// The spacing of each pass of the filter. It reaches over much the same share of a small picture as of a large one.
    pub fn filter_spacings(self) -> impl Iterator<Item = u32> {
        let widest = (self.cells.max_element() / 12).max(4);
        [1, 2, 4, 8, 16].into_iter().filter(move |&spacing| spacing <= widest)
    }
}

pub(super) struct Cells {
    pub grid: Grid,
    origins: Image,
    guides: Image,
    /// Of each pair, the first was written last.
    history: [Image; 2],
    estimates: [Image; 2],
    /// Of the picture's size, if the level has mirrors.
    mirror_pixels: Image,
    /// The history of the cells that these replaced, until it has been read.
    inherited: Option<(Grid, Image)>,
}

impl Cells {
    pub fn new(gpu: &Gpu, grid: Grid, replaced: Option<Self>) -> Result<Self> {
        let inherited = replaced.map(|old| old.inherited.unwrap_or((old.grid, old.history[0].clone())));
        let image =
            |format, size: UVec2, layers| gpu.image(ImageSpec::new(format, size.x, size.y).layers(layers).storage());
        let texels = |per_cell| image(Format::R32G32B32A32_UINT, grid.cells * UVec2::new(per_cell, 1), grid.layers);
        let mirror_size = if grid.layers > BASIC_LAYERS { grid.picture } else { UVec2::ONE };
        Ok(Self {
            grid,
            origins: texels(2)?,
            guides: texels(1)?,
            history: [texels(6)?, texels(6)?],
            estimates: [texels(1)?, texels(1)?],
            mirror_pixels: image(Format::R32G32_UINT, mirror_size, grid.layers / 2)?,
            inherited,
        })
    }

    /// The grid of the history that the next paths read.
    pub fn previous_grid(&self) -> Grid {
        self.inherited.as_ref().map_or(self.grid, |(grid, _)| *grid)
    }

    pub fn bind_for_origins(&self, rec: &mut Recorder) {
        rec.bind("cell_origins_out", &self.origins);
        rec.bind("cell_guides_out", &self.guides);
    }

    pub fn bind_for_paths(&mut self, rec: &mut Recorder) {
        rec.bind("cell_origins", &self.origins);
        rec.bind("cell_guides", &self.guides);
        let inherited = self.inherited.take();
        rec.bind("cell_history", inherited.as_ref().map_or(&self.history[0], |(_, history)| history));
        self.history.reverse();
        rec.bind("cell_history_out", &self.history[0]);
        rec.bind("cell_estimates_out", &self.estimates[0]);
    }

    pub fn bind_for_filter(&mut self, rec: &mut Recorder) {
        rec.bind("cell_estimates", &self.estimates[0]);
        self.estimates.reverse();
        rec.bind("cell_estimates_out", &self.estimates[0]);
    }

    pub fn bind_for_shading(&self, rec: &mut Recorder) {
        rec.bind("cell_guides", &self.guides);
        rec.bind("cell_estimates", &self.estimates[0]);
        rec.bind("mirror_pixels", &self.mirror_pixels);
        rec.bind("mirror_pixels_out", &self.mirror_pixels);
    }

    pub fn bytes(&self) -> u64 {
        let single = [&self.origins, &self.guides, &self.mirror_pixels];
        single.into_iter().chain(&self.history).chain(&self.estimates).map(Image::bytes).sum()
    }
}
