//! Heights as 16-bit greyscale PNG images: black is `height_min`, white is `height_max`, and the top row lies at -Z.

use std::io::Cursor;

use glam::{DVec2, UVec2, uvec2};

use super::grid::Grid;
use crate::level::component::Terrain;
use crate::limits::TERRAIN_CELLS;

/// The longest side of an image that is accepted, in pixels: four times the resolution of the largest terrain.
const LONGEST_SIDE: u32 = 8193;
const WHITE: f64 = u16::MAX as f64;

const _: () = assert!(LONGEST_SIDE == 4 * TERRAIN_CELLS + 1);
// Pixel indices, and a sample's coordinate times an image's side, are computed in `u32`.
const _: () = assert!(LONGEST_SIDE.checked_mul(LONGEST_SIDE).is_some());

/// Why an image cannot be used as a heightmap.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HeightmapError {
    /// The file is not a PNG image, or is damaged.
    #[error("it cannot be read as a PNG image ({0}); save the heightmap as a 16-bit greyscale PNG")]
    Unreadable(String),
    /// The image is too small or too large.
    #[error("it is {width} by {height} pixels; a heightmap has from 2 to {LONGEST_SIDE} on each side")]
    Size {
        /// The image's width in pixels.
        width: u32,
        /// The image's height in pixels.
        height: u32,
    },
}

impl Terrain {
    /// The heights as a 16-bit greyscale PNG file with one pixel for each sample.
    ///
    /// Black is `height_min` and white is `height_max`; heights beyond them are clamped. The top row lies at -Z.
    pub fn heightmap_png(&self) -> Vec<u8> {
        let grid = Grid::of(self);
        let (low, span) = self.height_span();
        let grey = |sample| ((f64::from(grid.height(sample)) - low) / span * WHITE).round() as u16;
        let pixels: Vec<u8> = grid.all().iter().flat_map(|sample| grey(sample).to_be_bytes()).collect();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, grid.cells.x + 1, grid.cells.y + 1);
        encoder.set_color(png::ColorType::Grayscale);
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.set_compression(png::Compression::Fast);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels));
        written.expect("the pixels match the header, and memory does not fail");
        file
    }

    /// Replaces the heights with those of a PNG file, as [`Self::heightmap_png`] writes it.
    ///
    /// An image of another size is stretched over the terrain. Eight-bit images are accepted too. In a colour image,
    /// only the red channel is read. On an error the terrain is unchanged.
    pub fn set_heightmap_png(&mut self, file: &[u8]) -> Result<(), HeightmapError> {
        let image = GreyImage::decode(file)?;
        let grid = Grid::of(self);
        let (low, span) = self.height_span();
        let pixel_of = |sample: UVec2| (sample * (image.size - 1)).as_dvec2() / grid.cells.as_dvec2();
        let height_of = |sample| (low + span * image.sample_bilinear(pixel_of(sample)) / WHITE) as f32;
        self.heights = grid.all().iter().map(height_of).collect();
        Ok(())
    }

    /// The height of black, and the distance from black to white.
    fn height_span(&self) -> (f64, f64) {
        (self.height_min.into(), f64::from(self.height_max) - f64::from(self.height_min))
    }
}

struct GreyImage {
    size: UVec2,
    values: Vec<u16>,
}

impl GreyImage {
    fn decode(file: &[u8]) -> Result<Self, HeightmapError> {
        let unreadable = |error: png::DecodingError| HeightmapError::Unreadable(error.to_string());
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let (width, height) = reader.info().size();
        let fits = [width, height].iter().all(|side| (2..=LONGEST_SIDE).contains(side));
        let length = reader.output_buffer_size().filter(|_| fits).ok_or(HeightmapError::Size { width, height })?;
        let mut bytes = vec![0; length];
        let frame = reader.next_frame(&mut bytes).map_err(unreadable)?;
        if (frame.width, frame.height) != (width, height) {
            return Err(HeightmapError::Unreadable("its first frame does not fill it".to_owned()));
        }
        // An eight-bit value serves as both the high and the low byte, which scales 255 to 65535.
        let bytes_per_channel = if frame.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 };
        let pixels = bytes.chunks_exact(frame.color_type.samples() * bytes_per_channel);
        let values = pixels.map(|pixel| u16::from_be_bytes([pixel[0], pixel[bytes_per_channel - 1]])).collect();
        Ok(Self { size: uvec2(width, height), values })
    }

    /// The grey value at a position in pixels.
    fn sample_bilinear(&self, position: DVec2) -> f64 {
        let low = position.as_uvec2().min(self.size - 2);
        let along = position - low.as_dvec2();
        let row = |row: u32| {
            let pair = &self.values[(row * self.size.x + low.x) as usize..];
            f64::from(pair[0]) * (1.0 - along.x) + f64::from(pair[1]) * along.x
        };
        row(low.y) * (1.0 - along.y) + row(low.y + 1) * along.y
    }
}
