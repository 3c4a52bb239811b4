//! Choosing an image's decoder, and the limits that all of them share.
//!
//! An error is a printable clause about the image: "it is cut short".

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use image::ImageDecoder;

use super::pixels::{ImageUse, Pixels};
use super::shrinker::Shrinker;
use super::{jpeg, ktx2, normals, png, webp};
use crate::format::text::printable;
use crate::limits;
use crate::task::{catch_panic, lock};

pub(super) const CUT_SHORT: &str = "it is cut short";
pub(super) const UNKNOWN_FORMAT: &str = "it is not a PNG, JPEG, WebP or KTX2 image";
/// An image with more texels than this takes much memory if it is decoded whole.
pub(super) const MANY_TEXELS: usize = 1 << 24;

/// Checks an image's format and size, from its header alone.
pub fn check_image(bytes: &[u8]) -> Result<(), String> {
    check(Cursor::new(bytes))
}

/// As [`check_image`]. It reads little of the file.
pub fn check_image_file(path: &Path) -> Result<(), String> {
    check(open(path)?)
}

/// Decodes an image, reduced to at most [`TEXTURE_SIDE`](super::TEXTURE_SIDE) along each side.
pub fn decode_image(bytes: &[u8], usage: ImageUse) -> Result<Pixels, String> {
    decode(Cursor::new(bytes), usage)
}

/// As [`decode_image`].
pub fn decode_image_file(path: &Path, usage: ImageUse) -> Result<Pixels, String> {
    decode(open(path)?, usage)
}

enum Format {
    Png,
    Jpeg,
    WebP,
    Ktx2,
}

fn open(path: &Path) -> Result<BufReader<File>, String> {
    // Opening a pipe would wait for ever.
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err("it is not a file".to_owned());
    }
    File::open(path).map(BufReader::new).map_err(unreadable)
}

/// The format and the length in bytes. The format comes from the content, since files are often misnamed.
fn identify(source: &mut (impl Read + Seek)) -> Result<(Format, u64), String> {
    let start = read_at(source, 0, 32)?;
    let length = source.seek(SeekFrom::End(0)).map_err(unreadable)?;
    source.rewind().map_err(unreadable)?;
    let format = match &start[..] {
        [0x89, b'P', b'N', b'G', ..] => Format::Png,
        [0xff, 0xd8, ..] => Format::Jpeg,
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Format::WebP,
        start if start.starts_with(ktx2::SIGNATURE) => Format::Ktx2,
        start if start.starts_with(b"version https://git-lfs") => {
            return Err("it is a Git LFS pointer, not the image (run `git lfs pull`)".to_owned());
        }
        _ => return Err(UNKNOWN_FORMAT.to_owned()),
    };
    if length > limits::FILE_BYTES {
        return Err(format!("it is too large (the limit is {} GiB)", limits::FILE_BYTES >> 30));
    }
    Ok((format, length))
}

fn check(mut source: impl BufRead + Seek) -> Result<(), String> {
    let (format, length) = identify(&mut source)?;
    guarded(|| match format {
        Format::Png => png::check(source, length),
        Format::Jpeg => jpeg::check(source),
        Format::WebP => webp::open(source, length).map(drop),
        Format::Ktx2 => ktx2::Header::read(&mut source, length).map(drop),
    })
}

fn decode(mut source: impl BufRead + Seek, usage: ImageUse) -> Result<Pixels, String> {
    let (format, length) = identify(&mut source)?;
    let mut pixels = guarded(|| match format {
        Format::Png => png::decode(source, usage),
        Format::Jpeg => jpeg::decode(source, usage),
        Format::WebP => decode_whole(webp::open(source, length)?, usage),
        Format::Ktx2 => ktx2::decode(source, length, usage),
    })?;
    if usage == ImageUse::Normals {
        normals::complete(&mut pixels);
    }
    Ok(pixels)
}

/// What is known to make a decoder panic is refused before it runs. This is for what is not known.
fn guarded<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_panic(work).unwrap_or_else(|message| Err(damaged(format!("the decoder failed: {message}"))))
}

/// For a decoder with eight bits to a channel that cannot give its rows one at a time.
pub(super) fn decode_whole(decoder: impl ImageDecoder, usage: ImageUse) -> Result<Pixels, String> {
    let (width, height) = decoder.dimensions();
    let [width, height] = checked_size(width, height)?;
    let channels = usize::from(decoder.color_type().channel_count());
    let _turn = wait_for_turn(width * height);
    let mut bytes = vec![0; width * height * channels];
    decoder.read_image(&mut bytes).map_err(damaged)?;
    let mut shrinker = Shrinker::new(width, height, usage);
    bytes.chunks_exact(width * channels).enumerate().for_each(|(y, row)| shrinker.add_row(y, row, channels));
    Ok(shrinker.finish())
}

/// Of the decoders that hold a whole large image, only one runs at a time.
pub(super) fn wait_for_turn(texels: usize) -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    (texels > MANY_TEXELS).then(|| lock(&TURN))
}

pub(super) fn checked_size(width: u32, height: u32) -> Result<[usize; 2], String> {
    if width.max(height) > limits::IMAGE_SIDE {
        Err(format!("it is too large ({width} x {height}; the limit is {} a side)", limits::IMAGE_SIDE))
    } else if width.min(height) == 0 {
        Err("it has no pixels".to_owned())
    } else {
        Ok([width as usize, height as usize])
    }
}

/// `kind` reads after "the limit for".
pub(super) fn check_whole_size([width, height]: [usize; 2], kind: &str) -> Result<(), String> {
    let side = limits::WHOLE_IMAGE_SIDE as usize;
    if width * height > side * side {
        return Err(format!("it is too large ({width} x {height}; the limit for {kind} is {side} x {side})"));
    }
    Ok(())
}

/// Up to `length` bytes from `offset`.
pub(super) fn read_at(source: &mut (impl Read + Seek), offset: u64, length: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    source.seek(SeekFrom::Start(offset)).map_err(unreadable)?;
    source.take(length).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

pub(super) fn damaged(cause: impl Display) -> String {
    format!("it is damaged ({})", printable(cause.to_string().trim_end()))
}

pub(super) fn unreadable(error: std::io::Error) -> String {
    format!("it cannot be read ({error})")
}
