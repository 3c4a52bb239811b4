//! Heights as files: PNG images, and the raw samples that terrain tools write. Black is `height_min`, white is
//! `height_max`, and the first row lies at -Z.

mod png_file;
mod raw_file;

use std::fmt;
use std::path::Path;

use glam::{DVec2, UVec2};

use super::grid::Grid;
use crate::level::component::Terrain;
use crate::limits::{HEIGHTMAP_SIDE, TERRAIN_CELLS};
use crate::save::path::has_extension;

const WHITE: f64 = u16::MAX as f64;

// Pixel indices, and a sample's coordinate times an image's side, are computed in `u32`.
const _: () = assert!(HEIGHTMAP_SIDE > TERRAIN_CELLS && HEIGHTMAP_SIDE.checked_mul(HEIGHTMAP_SIDE).is_some());

/// How a heightmap file holds its samples. All but PNG are raw: rows of samples, with no header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeightmapFormat {
    /// A PNG image. It is written as 16-bit greyscale.
    #[default]
    Png,
    /// Any of the raw formats, whichever fits the file. It is written as [`R16`](Self::R16).
    Raw,
    /// Unsigned bytes.
    R8,
    /// Unsigned 16-bit integers.
    R16,
    /// 32-bit floats from 0 to 1. In a file that goes well beyond those, they are metres.
    R32,
}

impl HeightmapFormat {
    const ALL: [Self; 5] = [Self::Png, Self::Raw, Self::R8, Self::R16, Self::R32];
    /// The extension of each format's files.
    pub const EXTENSIONS: &[&str] = &["png", "raw", "r8", "r16", "r32"];

    /// The format that a file's extension stands for, in any letter case.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        Self::ALL.into_iter().find(|format| has_extension(path.as_ref(), format.extension()))
    }

    /// The extension of its files.
    pub fn extension(self) -> &'static str {
        Self::EXTENSIONS[self as usize]
    }
}

/// The order of the bytes in a raw sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ByteOrder {
    /// The least significant byte first. Terrain tools call it Windows, PC or Intel.
    #[default]
    Little,
    /// The most significant byte first. Terrain tools call it Mac.
    Big,
}

impl ByteOrder {
    /// "little" or "big".
    pub fn name(self) -> &'static str {
        if self == Self::Little { "little" } else { "big" }
    }
}

/// How to read a heightmap file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeightmapOptions {
    /// The file's format. A PNG image is recognised whatever this says.
    pub format: HeightmapFormat,
    /// The samples in a raw file's rows, and its number of rows. With `None`, it is square or of the terrain's shape.
    pub size: Option<[u32; 2]>,
    /// A raw file's byte order. With `None` it is little-endian, unless the other order gives far smoother ground.
    pub byte_order: Option<ByteOrder>,
    /// Whether the terrain takes its number of cells from the file. It keeps its width. If not, the file is stretched.
    pub match_cells: bool,
}

impl HeightmapOptions {
    /// The options that find everything else from the file.
    pub fn new(format: HeightmapFormat) -> Self {
        Self { format, ..Self::default() }
    }
}

/// How a heightmap file was read. It displays as "33 by 33 samples of 16 bits, little-endian".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeightmapLayout {
    /// Never [`HeightmapFormat::Raw`].
    pub format: HeightmapFormat,
    /// The samples in a row, and the number of rows.
    pub size: [u32; 2],
    /// `None` for a format that has only one.
    pub byte_order: Option<ByteOrder>,
    /// Whether the samples were heights in metres, and not shades from black to white.
    pub is_in_metres: bool,
}

impl fmt::Display for HeightmapLayout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [width, height] = self.size;
        match self.format {
            HeightmapFormat::Png => write!(out, "{width} by {height} pixels")?,
            raw => write!(out, "{width} by {height} samples of {} bits", 8 * raw_file::sample_bytes(raw))?,
        }
        self.byte_order.map_or(Ok(()), |order| write!(out, ", {}-endian", order.name()))
    }
}

/// Why a file cannot be used as a heightmap.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HeightmapError {
    /// The file is not a PNG image, or is damaged.
    #[error("it cannot be read as a PNG image ({0}); save the heightmap as a 16-bit greyscale PNG, or as .r16 or .r32")]
    Unreadable(String),
    /// The image is too small or too large.
    #[error("it is {width} by {height} pixels; a heightmap has from 2 to {HEIGHTMAP_SIDE} on each side")]
    Size {
        /// The image's width in pixels.
        width: u32,
        /// The image's height in pixels.
        height: u32,
    },
    /// A raw file's length fits no size, or several, or not the one that was given. Giving the right size mends it.
    #[error("{0}")]
    UnknownSize(String),
    /// A raw file holds something that is not heights.
    #[error("{0}")]
    NotHeights(String),
}

impl Terrain {
    /// The heights as a 16-bit greyscale PNG file with one pixel for each sample.
    ///
    /// Black is `height_min` and white is `height_max`; heights beyond them are clamped. The top row lies at -Z.
    pub fn heightmap_png(&self) -> Vec<u8> {
        self.heightmap(HeightmapFormat::Png, ByteOrder::default())
    }

    /// As [`Self::heightmap_png`], in any format. The byte order is that of a raw file.
    pub fn heightmap(&self, format: HeightmapFormat, byte_order: ByteOrder) -> Vec<u8> {
        let grid = Grid::of(self);
        let (low, span) = self.height_span();
        let shades = grid.all().iter().map(|sample| ((f64::from(grid.height(sample)) - low) / span).clamp(0.0, 1.0));
        match format {
            HeightmapFormat::Png => {
                png_file::encode(grid.cells + 1, &raw_file::encode(shades, HeightmapFormat::R16, ByteOrder::Big))
            }
            raw => raw_file::encode(shades, raw, byte_order),
        }
    }

    /// Whether any ground lies beyond `height_min` or `height_max`, where a heightmap cuts it off.
    pub fn exceeds_height_limits(&self) -> bool {
        self.heights.iter().any(|height| !(self.height_min..=self.height_max).contains(&height))
    }

    /// Replaces the heights with those of a PNG file, as [`Self::heightmap_png`] writes it.
    ///
    /// An image of another size is stretched over the terrain. Eight-bit images are accepted too. In a colour image,
    /// only the red channel is read. On an error the terrain is unchanged.
    pub fn set_heightmap_png(&mut self, file: &[u8]) -> Result<(), HeightmapError> {
        self.set_heightmap(file, &HeightmapOptions::default()).map(drop)
    }

    /// As [`Self::set_heightmap_png`], for a file of any format. Returns how the file was read.
    ///
    /// Heights in metres are taken as they are, and `height_min` and `height_max` widen to hold them.
    pub fn set_heightmap(
        &mut self,
        file: &[u8],
        options: &HeightmapOptions,
    ) -> Result<HeightmapLayout, HeightmapError> {
        if options.format == HeightmapFormat::Png || file.starts_with(png_file::SIGNATURE) {
            let (size, greys) = png_file::decode(file)?;
            self.stretch(size, options, self.height_span(), WHITE, |index| greys[index].into());
            let format = HeightmapFormat::Png;
            return Ok(HeightmapLayout { format, size: size.into(), byte_order: None, is_in_metres: false });
        }
        let raw = raw_file::RawFile::open(file, options, Grid::of(self).cells + 1)?;
        let metres = raw.metres()?;
        let span = if metres.is_some() { (0.0, 1.0) } else { self.height_span() };
        self.stretch(raw.size, options, span, raw.white(), |index| raw.sample(index));
        if let Some([lowest, highest]) = metres {
            self.height_min = self.height_min.min(lowest.floor());
            self.height_max = self.height_max.max(highest.ceil());
        }
        Ok(raw.layout(metres.is_some()))
    }

    /// The height of black, and the distance from black to white.
    fn height_span(&self) -> (f64, f64) {
        (self.height_min.into(), f64::from(self.height_max) - f64::from(self.height_min))
    }

    /// Takes the heights from an image of this size, whose values `value_at` gives row by row.
    fn stretch(
        &mut self,
        size: UVec2,
        options: &HeightmapOptions,
        (low, span): (f64, f64),
        white: f64,
        value_at: impl Fn(usize) -> f64,
    ) {
        let cells = cells_for(size);
        if options.match_cells && cells != self.cells() {
            self.resize(cells, (self.width_m / cells[0] as f32).max(f32::MIN_POSITIVE));
        }
        let bilinear = |position: DVec2| {
            let corner = position.as_uvec2().min(size - 2);
            let along = position - corner.as_dvec2();
            let row = |row: u32| {
                let first = (row * size.x + corner.x) as usize;
                value_at(first) * (1.0 - along.x) + value_at(first + 1) * along.x
            };
            row(corner.y) * (1.0 - along.y) + row(corner.y + 1) * along.y
        };
        let grid = Grid::of(self);
        let pixel_of = |sample: UVec2| (sample * (size - 1)).as_dvec2() / grid.cells.as_dvec2();
        let height_of = |sample| ((low + span * bilinear(pixel_of(sample)) / white) as f32).clamp(f32::MIN, f32::MAX);
        self.heights = grid.all().iter().map(height_of).collect();
    }
}

/// The cells of a terrain that holds all of an image's detail, as far as a terrain can.
fn cells_for(size: UVec2) -> [u32; 2] {
    // Tools write 512 samples as often as 513, and 511 cells would divide into no useful chunks.
    let cells = size / 2 * 2;
    let longest = cells.max_element().max(TERRAIN_CELLS);
    (cells * TERRAIN_CELLS / longest).max(UVec2::ONE).into()
}
