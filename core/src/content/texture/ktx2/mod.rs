//! KTX2: Basis Universal's ETC1S and UASTC, and plain 8-bit formats. One mip is decoded, whole.

mod etc1s;
mod header;
mod zstd;

use std::io::{Read, Seek};

use basisu::{DecodeFlags, TargetFormat, Transcoder};

pub(super) use self::header::Header;
use self::header::{Codec, Compression, KEYS_LENGTH};
use super::decode::{CUT_SHORT, damaged, read_at, wait_for_turn};
use super::pixels::{Encoding, ImageUse, Pixels};
use super::shrinker::Shrinker;

pub(super) const SIGNATURE: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";

pub(super) fn decode(mut source: impl Read + Seek, length: u64, usage: ImageUse) -> Result<Pixels, String> {
    let header = Header::read(&mut source, length)?;
    let [width, height] = header.level.size;
    let _turn = wait_for_turn(width * height);
    let (bytes, channels) = match header.codec {
        Codec::Plain(channels) => (plain_texels(&mut source, &header)?, channels),
        Codec::Etc1s | Codec::Uastc => (transcoded(&mut read_at(&mut source, 0, length)?, &header)?, 4),
    };
    if bytes.len() != width * height * channels {
        return Err(damaged("its data does not match its size"));
    }

    let swizzle = if usage.encoding() == Encoding::Srgb { header.layout.color } else { header.layout.data };
    let places = swizzle.map(|name| b"rgba"[..channels].iter().position(|&channel| channel == name));
    let constants = swizzle.map(|name| if matches!(name, b'1' | b'a') { 255 } else { 0 });
    let mut shrinker = Shrinker::new(width, height, usage);
    let mut row = Vec::with_capacity(4 * width);
    for y in 0..height {
        let stored_y = if header.is_bottom_up { height - 1 - y } else { y };
        row.clear();
        for texel in bytes[stored_y * width * channels..][..width * channels].chunks_exact(channels) {
            row.extend((0..4).map(|channel| places[channel].map_or(constants[channel], |place| texel[place])));
        }
        shrinker.add_row(y, &row, 4);
    }
    Ok(shrinker.finish())
}

fn plain_texels(source: &mut (impl Read + Seek), header: &Header) -> Result<Vec<u8>, String> {
    let level = &header.level;
    let stored = read_at(source, level.offset, level.length)?;
    match header.compression {
        Compression::Zstd => zstd::inflate(&stored, level.inflated_length),
        Compression::Zlib => {
            miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&stored, level.inflated_length).map_err(damaged)
        }
        Compression::None | Compression::BasisLz => Ok(stored),
    }
}

fn transcoded(file: &mut [u8], header: &Header) -> Result<Vec<u8>, String> {
    // The transcoder needs no keys, and reads past the end of some that are not padded.
    file.get_mut(KEYS_LENGTH..KEYS_LENGTH + 4).ok_or(CUT_SHORT)?.fill(0);
    let level = &header.level;
    match header.compression {
        Compression::BasisLz => etc1s::check_codebooks(file, header)?,
        Compression::Zstd => {
            let stored = file.get(level.offset as usize..(level.offset + level.length) as usize).ok_or(CUT_SHORT)?;
            zstd::check_length(stored, level.inflated_length)?;
        }
        Compression::None | Compression::Zlib => {}
    }
    let transcoder = Transcoder::new(file).map_err(|_| damaged("its Basis header is not valid"))?;
    let texels = transcoder.transcode(level.index, TargetFormat::Rgba32, DecodeFlags::NONE);
    texels.map_err(|_| damaged("its Basis data is not valid"))
}
