//! Checking ETC1S's Huffman tables before the transcoder uses them.

use basisu::basislz::decoder::BitwiseDecoder;
use basisu::basislz::huffman::{FAST_LOOKUP_BITS, HuffmanDecodingTable};

use super::super::decode::{CUT_SHORT, damaged};
use super::header::{Header, u32_at};

/// The transcoder accepts a table with a single long code, and then indexes past its end.
pub(super) fn check_codebooks(file: &[u8], header: &Header) -> Result<(), String> {
    // A header and a record for each mip come first, of 20 bytes each.
    let mut rest = file.get(header.codebooks + 20 * (1 + header.level_count)..).ok_or(CUT_SHORT)?;
    let mut section = |length_offset: usize| {
        let length = u32_at(file, header.codebooks + length_offset)? as usize;
        Ok::<_, String>(BitwiseDecoder::new(rest.split_off(..length).ok_or(CUT_SHORT)?))
    };
    let mut endpoints = section(4)?;
    let mut selectors = section(8)?;
    let mut slices = section(12)?;
    // Selectors have a table unless one of three flags is set.
    let selector_tables = usize::from(selectors.get_bits(3) == 0);
    if are_safe(&mut endpoints, 4) && are_safe(&mut selectors, selector_tables) && are_safe(&mut slices, 4) {
        Ok(())
    } else {
        Err(damaged("its ETC1S codebooks are not valid"))
    }
}

fn are_safe(bits: &mut BitwiseDecoder, table_count: usize) -> bool {
    (0..table_count).all(|_| {
        let mut table = HuffmanDecodingTable::new();
        let is_read = bits.read_huffman_table(&mut table);
        let lengths: Vec<u8> = table.code_sizes.into_iter().filter(|&length| length > 0).collect();
        is_read && !matches!(lengths[..], [only] if u32::from(only) > FAST_LOOKUP_BITS)
    })
}
