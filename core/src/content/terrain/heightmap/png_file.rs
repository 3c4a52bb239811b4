//! Reading and writing heightmaps as PNG images.

use std::io::Cursor;

use glam::{UVec2, uvec2};

use super::HeightmapError;
use crate::limits::HEIGHTMAP_SIDE;

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// `pixels` are 16-bit greys, big-endian.
pub fn encode(size: UVec2, pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.x, size.y);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_compression(png::Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    written.expect("the pixels match the header, and memory does not fail");
    file
}

/// The image's size, and its first channel in 16 bits.
pub fn decode(file: &[u8]) -> Result<(UVec2, Vec<u16>), HeightmapError> {
    let unreadable = |error: png::DecodingError| HeightmapError::Unreadable(error.to_string());
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let (width, height) = reader.info().size();
    let fits = [width, height].iter().all(|side| (2..=HEIGHTMAP_SIDE).contains(side));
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
    Ok((uvec2(width, height), values))
}
