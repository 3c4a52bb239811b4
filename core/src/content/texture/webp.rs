//! WebP, lossy and lossless. Its decoder gives only whole images, so its limit is lower.

use std::io::{BufRead, Seek};

use image::ImageDecoder;
use image::codecs::webp::WebPDecoder;

use super::decode::{CUT_SHORT, check_whole_size, checked_size, damaged, read_at, unreadable};

/// A still image has at most six kinds of chunk.
const MOST_CHUNKS: usize = 64;

pub(super) fn open<R: BufRead + Seek>(mut source: R, length: u64) -> Result<WebPDecoder<R>, String> {
    let frame_size = lossy_frame_size(&mut source, length)?;
    source.rewind().map_err(unreadable)?;
    let decoder = WebPDecoder::new(source).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    check_whole_size(checked_size(width, height)?, "WebP")?;
    // The decoder would find this only after decoding the frame, whatever its size.
    if frame_size.is_some_and(|size| size != [width, height]) {
        return Err(damaged("it gives two different sizes"));
    }
    Ok(decoder)
}

/// Checks the file's chunks, and returns the size that a lossy frame gives for itself.
fn lossy_frame_size(source: &mut (impl BufRead + Seek), length: u64) -> Result<Option<[u32; 2]>, String> {
    let size_of = |chunk: &[u8]| u64::from(u32::from_le_bytes([chunk[4], chunk[5], chunk[6], chunk[7]]));
    let start = read_at(source, 0, 8)?;
    // The decoder looks a little further than the length that the file gives for itself.
    let end = start.get(..8).map_or(0, size_of) + 20;
    let mut frame_size = None;
    let mut offset = 12;
    for _ in 0..MOST_CHUNKS {
        let chunk = read_at(source, offset, 18)?;
        if chunk.len() < 8 || offset >= end {
            return Ok(frame_size);
        }
        let size = size_of(&chunk);
        match &chunk[..4] {
            b"ANIM" | b"ANMF" => return Err("it is an animation".to_owned()),
            b"VP8 " | b"VP8L" | b"VP8X" | b"ALPH" if offset + 8 + size > length => return Err(CUT_SHORT.to_owned()),
            b"VP8 " if chunk.len() == 18 && frame_size.is_none() => {
                frame_size =
                    Some([14, 16].map(|at| u32::from(u16::from_le_bytes([chunk[at], chunk[at + 1]]) & 0x3fff)));
            }
            _ => {}
        }
        offset += 8 + size.next_multiple_of(2);
        // What follows the frame of a simple file is never read.
        if offset == 20 + size.next_multiple_of(2) && &chunk[..4] != b"VP8X" {
            return Ok(frame_size);
        }
    }
    Err(damaged("it has too many chunks"))
}
