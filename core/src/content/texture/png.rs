//! PNG, a row at a time.

use std::io::{BufRead, Seek};

use png::{BitDepth, Decoder, Reader, Transformations};

use super::decode::{CUT_SHORT, checked_size, damaged, read_at, wait_for_turn};
use super::pixels::{ImageUse, Pixels};
use super::shrinker::Shrinker;

/// Each pass of an interlaced image: its first column and row, and its steps across and down.
const INTERLACED_PASSES: [[usize; 4]; 7] =
    [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];
const ONE_PASS: [[usize; 4]; 1] = [[0, 0, 1, 1]];

fn open<R: BufRead + Seek>(source: R) -> Result<(Reader<R>, [usize; 2]), String> {
    let mut decoder = Decoder::new(source);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let size = checked_size(header.width, header.height)?;
    Ok((decoder.read_info().map_err(damaged)?, size))
}

pub(super) fn check(mut source: impl BufRead + Seek, length: u64) -> Result<(), String> {
    open(&mut source)?;
    if read_at(&mut source, length.saturating_sub(8), 4)? == b"IEND" {
        return Ok(());
    }
    // Some programs write more after the last chunk, or leave that out.
    let mut offset = 8;
    while let [a, b, c, d, kind @ ..] = &read_at(&mut source, offset, 8)?[..]
        && kind != b"IEND"
    {
        offset += 12 + u64::from(u32::from_be_bytes([*a, *b, *c, *d]));
        // A download that has stopped may end in zeros.
        let is_chunk = kind.iter().all(u8::is_ascii_alphabetic);
        if !is_chunk || (offset > length && kind == b"IDAT") {
            return Err(CUT_SHORT.to_owned());
        }
    }
    Ok(())
}

pub(super) fn decode(source: impl BufRead + Seek, usage: ImageUse) -> Result<Pixels, String> {
    let (mut reader, [width, height]) = open(source)?;
    let (color_type, depth) = reader.output_color_type();
    let is_interlaced = reader.info().interlaced;
    let _turn = is_interlaced.then(|| wait_for_turn(width * height));
    let (passes, mut shrinker) = match is_interlaced {
        true => (&INTERLACED_PASSES[..], Shrinker::new(width, height, usage).in_any_order()),
        false => (&ONE_PASS[..], Shrinker::new(width, height, usage)),
    };
    let mut narrowed = Vec::new();
    for &[left, top, across, down] in passes.iter().filter(|[left, ..]| *left < width) {
        for y in (top..height).step_by(down) {
            let mut row = reader.next_row().map_err(damaged)?.ok_or(CUT_SHORT)?.data();
            if depth == BitDepth::Sixteen {
                let samples = row.as_chunks().0.iter().map(|&sample| u32::from(u16::from_be_bytes(sample)));
                narrowed.clear();
                narrowed.extend(samples.map(|sample| ((sample + 128) / 257) as u8));
                row = &narrowed;
            }
            shrinker.add_spaced(y, left, across, row, color_type.samples());
        }
    }
    // This reads to the end of the pixels, and verifies their checksum.
    reader.next_row().map_err(damaged)?;
    Ok(shrinker.finish())
}
