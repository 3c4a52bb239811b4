//! The parts of a KTX2 file that describe its image.

use std::io::{Read, Seek};

use super::super::decode::{CUT_SHORT, check_whole_size, checked_size, damaged, read_at};
use super::super::pixels::TEXTURE_SIDE;

/// The descriptor and the keys follow the header and the list of mips, and are short.
const START_BYTES: u64 = 64 << 10;
/// Where the header has the length of the keys.
pub(super) const KEYS_LENGTH: usize = 60;
const LEVEL_LIST: usize = 80;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Codec {
    Etc1s,
    Uastc,
    /// This many bytes to a texel.
    Plain(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Compression {
    None,
    BasisLz,
    Zstd,
    Zlib,
}

/// Where the channels of an image are, once it is decoded. Each is a swizzle, as the key `KTXswizzle` spells one.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub color: [u8; 4],
    pub data: [u8; 4],
}

impl Layout {
    const RGBA: Self = Self::always(b"rgba");
    const GREY: Self = Self::always(b"rrr1");
    /// Two channels are grey and alpha in a colour map.
    const RED_AND_ALPHA: Self = Self { color: *b"rrra", data: *b"ra01" };
    const RED_AND_GREEN: Self = Self { color: *b"rrrg", data: *b"rg01" };

    const fn always(swizzle: &[u8; 4]) -> Self {
        Self { color: *swizzle, data: *swizzle }
    }
}

/// The one mip that is read: the smallest that has all the detail that is kept.
pub(super) struct Level {
    pub index: u32,
    pub size: [usize; 2],
    pub offset: u64,
    pub length: u64,
    /// Its length with no Zstandard or zlib.
    pub inflated_length: usize,
}

pub struct Header {
    pub(super) codec: Codec,
    pub(super) compression: Compression,
    pub(super) layout: Layout,
    pub(super) is_bottom_up: bool,
    pub(super) level: Level,
    pub(super) level_count: usize,
    /// Where ETC1S's codebooks start.
    pub(super) codebooks: usize,
}

pub(super) fn u32_at(bytes: &[u8], offset: usize) -> Result<u32, String> {
    Ok(u32::from_le_bytes(*bytes.get(offset..).and_then(<[u8]>::first_chunk).ok_or(CUT_SHORT)?))
}

fn u64_at(bytes: &[u8], offset: usize) -> Result<u64, String> {
    Ok(u64::from(u32_at(bytes, offset)?) | u64::from(u32_at(bytes, offset + 4)?) << 32)
}

impl Header {
    /// `length` is that of the file.
    pub fn read(source: &mut (impl Read + Seek), length: u64) -> Result<Self, String> {
        let start = read_at(source, 0, START_BYTES)?;
        let word = |offset| u32_at(&start, offset);
        let size = checked_size(word(20)?, word(24)?)?;
        if word(28)? != 0 || word(32)? > 1 || word(36)? != 1 {
            return Err("it is a cube map, an array or a volume, not a single image".to_owned());
        }
        let level_count = word(40)?.max(1);
        if level_count > size[0].max(size[1]).ilog2() + 1 {
            return Err(damaged("it has more mips than its size allows"));
        }
        let descriptor = start.get(word(48)? as usize..).ok_or(CUT_SHORT)?;
        let (codec, layout) = codec_of(word(12)?, descriptor)?;
        let compression = match (word(44)?, codec) {
            (1, Codec::Etc1s) => Compression::BasisLz,
            (0, Codec::Uastc | Codec::Plain(_)) => Compression::None,
            (2, Codec::Uastc | Codec::Plain(_)) => Compression::Zstd,
            (3, Codec::Plain(_)) => Compression::Zlib,
            (scheme, _) => {
                return Err(format!("its supercompression scheme, {scheme}, is not supported for its format"));
            }
        };

        let in_file = |offset: usize| {
            let (first, count) = (u64_at(&start, offset)?, u64_at(&start, offset + 8)?);
            first.checked_add(count).filter(|&end| end <= length).ok_or(CUT_SHORT)?;
            Ok::<_, String>((first, count))
        };
        let places: Vec<_> =
            (0..level_count as usize).map(|index| in_file(LEVEL_LIST + 24 * index)).collect::<Result<_, _>>()?;
        let has_all_detail = |index: &u32| size.iter().all(|&side| side >> index >= side.min(TEXTURE_SIDE as usize));
        let index = (0..level_count).rfind(has_all_detail).unwrap_or(0);
        let size = size.map(|side| side >> index);
        check_whole_size(size, "KTX2 with no smaller mip")?;
        let (offset, stored_length) = places[index as usize];
        let inflated_length = match codec {
            Codec::Etc1s => 0,
            Codec::Uastc => size[0].div_ceil(4) * size[1].div_ceil(4) * 16,
            Codec::Plain(channels) => size[0] * size[1] * channels,
        };
        let stated_length = match compression {
            Compression::None => stored_length,
            _ => u64_at(&start, LEVEL_LIST + 24 * index as usize + 16)?,
        };
        if stated_length != inflated_length as u64 {
            return Err(damaged("its data does not match its size"));
        }

        let keys = start.get(word(56)? as usize..).unwrap_or_default();
        let keys = &keys[..keys.len().min(word(KEYS_LENGTH)? as usize)];
        Ok(Self {
            codec,
            compression,
            layout: swizzled(layout, value_of(keys, b"KTXswizzle\0"), codec),
            is_bottom_up: value_of(keys, b"KTXorientation\0").is_some_and(|value| value.get(1) == Some(&b'u')),
            level: Level { index, size, offset, length: stored_length, inflated_length },
            level_count: level_count as usize,
            codebooks: in_file(64)?.0 as usize,
        })
    }
}

/// `format` is a `VkFormat`. A Basis image has none, and its descriptor gives its colour model and channels.
fn codec_of(format: u32, descriptor: &[u8]) -> Result<(Codec, Layout), String> {
    let channel = |sample: usize| Ok::<_, String>(u32_at(descriptor, 28 + 16 * sample)? >> 24 & 15);
    let has_two_samples = u32_at(descriptor, 0)? >= 60;
    Ok(match (format, u32_at(descriptor, 12)? & 255) {
        (0, 163) if has_two_samples && channel(1)? == 4 => (Codec::Etc1s, Layout::RED_AND_ALPHA),
        (0, 163) => (Codec::Etc1s, Layout::RGBA),
        (0, 166) => match channel(0)? {
            4 => (Codec::Uastc, Layout::GREY),
            5 => (Codec::Uastc, Layout::RED_AND_ALPHA),
            6 => (Codec::Uastc, Layout::RED_AND_GREEN),
            _ => (Codec::Uastc, Layout::RGBA),
        },
        // Each has a UNORM and an SRGB form.
        (9 | 15, _) => (Codec::Plain(1), Layout::GREY),
        (16 | 22, _) => (Codec::Plain(2), Layout::RED_AND_GREEN),
        (23 | 29, _) => (Codec::Plain(3), Layout::always(b"rgb1")),
        (30 | 36, _) => (Codec::Plain(3), Layout::always(b"bgr1")),
        (37 | 43, _) => (Codec::Plain(4), Layout::RGBA),
        (44 | 50, _) => (Codec::Plain(4), Layout::always(b"bgra")),
        (format, model) => {
            let kind = if format == 0 { format!("colour model {model}") } else { format!("VkFormat {format}") };
            return Err(format!(
                "it is KTX2 in a format that is not supported ({kind}); use ETC1S, UASTC or 8-bit RGBA"
            ));
        }
    })
}

/// The layout with the file's own swizzle, if it has one, applied after it.
fn swizzled(layout: Layout, swizzle: Option<&[u8]>, codec: Codec) -> Layout {
    let Some(swizzle) = swizzle.and_then(<[u8]>::first_chunk::<4>) else { return layout };
    // A Basis image's swizzle names the channels as they are transcoded.
    let stored = if matches!(codec, Codec::Plain(_)) { &layout.data } else { b"rgba" };
    Layout::always(&swizzle.map(|name| b"rgba".iter().position(|&it| it == name).map_or(name, |index| stored[index])))
}

/// `key` includes its closing zero.
fn value_of<'a>(mut keys: &'a [u8], key: &[u8]) -> Option<&'a [u8]> {
    loop {
        let length = u32_at(keys, 0).ok()? as usize;
        if let Some(value) = keys[4..].get(..length)?.strip_prefix(key) {
            return Some(value);
        }
        keys = keys.get(4 + length.next_multiple_of(4)..)?;
    }
}
