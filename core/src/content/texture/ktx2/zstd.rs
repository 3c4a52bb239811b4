//! Zstandard, bounded by the length that is expected.

use ruzstd::StreamingDecoder;
use ruzstd::blocks::literals_section::{LiteralsSection, LiteralsSectionType};
use ruzstd::blocks::sequence_section::SequencesHeader;
use ruzstd::decoding::scratch::FSEScratch;
use ruzstd::decoding::sequence_section_decoder::decode_sequences;
use ruzstd::frame::read_frame_header;
use ruzstd::io::Read;

use super::super::decode::damaged;

const NOT_VALID: &str = "its Zstandard data is not valid";

pub(super) fn inflate(frame: &[u8], length: usize) -> Result<Vec<u8>, String> {
    check_length(frame, length)?;
    let mut bytes = vec![0; length];
    let mut decoder = StreamingDecoder::new(frame).map_err(|_| damaged(NOT_VALID))?;
    decoder.read_exact(&mut bytes).map_err(|_| damaged(NOT_VALID))?;
    Ok(bytes)
}

/// Adds up what a frame would inflate to. The decoder has no limit, and a few bytes can ask it for gigabytes.
pub(super) fn check_length(frame: &[u8], length: usize) -> Result<(), String> {
    match inflated_length(frame, length as u64) == Some(length as u64) {
        true => Ok(()),
        false => Err(damaged(NOT_VALID)),
    }
}

fn inflated_length(mut frame: &[u8], most: u64) -> Option<u64> {
    read_frame_header(&mut frame).ok()?;
    let mut tables = FSEScratch::new();
    let mut total = 0;
    while total <= most {
        let &[a, b, c] = frame.split_off(..3)? else { return None };
        let header = u32::from_le_bytes([a, b, c, 0]);
        let size = header as usize >> 3;
        total += match header >> 1 & 3 {
            0 => frame.split_off(..size)?.len() as u64,
            1 => frame.split_off(..1).map(|_| size as u64)?,
            2 => block_length(frame.split_off(..size)?, &mut tables)?,
            _ => return None,
        };
        if header & 1 == 1 {
            return Some(total);
        }
    }
    None
}

/// A compressed block is its literals, and the matches that are copied between them.
fn block_length(block: &[u8], tables: &mut FSEScratch) -> Option<u64> {
    let mut literals = LiteralsSection::new();
    let header_bytes = usize::from(literals.parse_from_header(block).ok()?);
    let stored_bytes = match literals.ls_type {
        LiteralsSectionType::RLE => 1,
        _ => literals.compressed_size.unwrap_or(literals.regenerated_size) as usize,
    };
    let rest = block.get(header_bytes + stored_bytes..)?;
    let mut header = SequencesHeader::new();
    let rest = rest.get(usize::from(header.parse_from_header(rest).ok()?)..)?;
    let mut sequences = Vec::new();
    if header.num_sequences > 0 {
        decode_sequences(&header, rest, tables, &mut sequences).ok()?;
    }
    Some(u64::from(literals.regenerated_size) + sequences.iter().map(|sequence| u64::from(sequence.ml)).sum::<u64>())
}
