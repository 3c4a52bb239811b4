//! PNG and JPEG to [`Pixels`], within limits.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;
use std::sync::Mutex;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use jarvig_core::internal::task::lock;

use super::pixels::Pixels;

const MAX_SIDE: u32 = 16_384;
const MAX_DECODED_BYTES: u64 = 2 << 30;

pub(super) fn file(path: &Path) -> Result<Pixels, String> {
    decode(BufReader::new(File::open(path).map_err(|error| error.to_string())?))
}

pub(super) fn bytes(encoded: &[u8]) -> Result<Pixels, String> {
    decode(Cursor::new(encoded))
}

/// The format comes from the content, since files are often misnamed. The size is checked from the header alone.
fn decode(source: impl BufRead + Seek) -> Result<Pixels, String> {
    let reader = ImageReader::new(source).with_guessed_format().map_err(|error| error.to_string())?;
    if !matches!(reader.format(), Some(ImageFormat::Png | ImageFormat::Jpeg)) {
        return Err("it is not a PNG or JPEG image".to_owned());
    }
    let damaged = |error| format!("it is damaged ({error})");
    let decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_SIDE || decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(format!("it is too large ({width} x {height}; the limit is {MAX_SIDE} a side)"));
    }
    if width.min(height) == 0 {
        return Err("it has no pixels".to_owned());
    }
    // The largest images take gigabytes to decode, so only one is decoded at a time.
    static LARGE: Mutex<()> = Mutex::new(());
    let is_large = u64::from(width) * u64::from(height) > 1 << 26;
    let _guard = is_large.then(|| lock(&LARGE));
    let rgba = DynamicImage::from_decoder(decoder).map_err(damaged)?.into_rgba8();
    Ok(Pixels { width: width as usize, height: height as usize, texels: rgba.as_chunks().0.to_vec() })
}

#[cfg(test)]
mod tests {
    use image::GrayImage;

    use super::*;

    fn encoded(width: u32, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        GrayImage::from_pixel(width, 2, [90].into()).write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn both_formats_decode() {
        for format in [ImageFormat::Png, ImageFormat::Jpeg] {
            assert_eq!(bytes(&encoded(2, format)), Ok(Pixels::filled(2, [90, 90, 90, 255])));
        }
    }

    #[test]
    fn refusals_give_the_cause() {
        let png = encoded(64, ImageFormat::Png);
        assert!(bytes(&png[..png.len() - 20]).unwrap_err().contains("damaged"));
        assert!(bytes(b"").unwrap_err().contains("not a PNG or JPEG"));
        assert!(bytes(b"GIF89a").unwrap_err().contains("not a PNG or JPEG"));
        assert!(bytes(&encoded(MAX_SIDE + 1, ImageFormat::Png)).unwrap_err().contains("16385 x 2"));
    }
}
