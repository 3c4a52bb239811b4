//! Radiance and OpenEXR files to a [`Panorama`], within limits.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use glam::Vec3;
use image::codecs::hdr::HdrDecoder;
use image::codecs::openexr::OpenExrDecoder;
use image::{DynamicImage, ImageDecoder, ImageError, Rgb32FImage};

use super::panorama::{Grid, Panorama};

const MAX_WIDTH: u32 = 16_384;
/// A wider image is scaled down to this.
const KEPT_WIDTH: usize = 4096;
/// Keeps every sum of texels finite.
const MAX_RADIANCE: f32 = 1e12;

/// The error is a clause about the file. The format comes from the content, and the size is checked from the header.
pub(super) fn file(path: &Path) -> Result<Panorama, String> {
    let unreadable = |error| format!("it cannot be read ({error})");
    let mut source = BufReader::new(File::open(path).map_err(unreadable)?);
    let image = match source.fill_buf().map_err(unreadable)? {
        // Programs write `#?RADIANCE`, `#?RGBE` or their own name, and a strict decoder takes only the first.
        [b'#', b'?', ..] => decode(HdrDecoder::new_nonstrict(source).map_err(refusal)?),
        [0x76, 0x2f, 0x31, 0x01, ..] => {
            decode(OpenExrDecoder::with_alpha_preference(source, Some(false)).map_err(refusal)?)
        }
        _ => Err("it is not a Radiance or OpenEXR image".to_owned()),
    }?;
    Ok(panorama(&image))
}

fn refusal(error: ImageError) -> String {
    // The OpenEXR decoder reports a compression that it lacks as a fault of the file.
    if matches!(error, ImageError::Unsupported(_)) || error.to_string().contains("not supported") {
        format!("it is of a kind that cannot be read ({error}); save it as .hdr, or as RGB .exr with ZIP or PIZ")
    } else {
        format!("it is damaged ({error})")
    }
}

fn decode(decoder: impl ImageDecoder) -> Result<Rgb32FImage, String> {
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_WIDTH {
        return Err(format!("it is too large ({width} x {height}; the limit is {MAX_WIDTH} x {})", MAX_WIDTH / 2));
    }
    if width.min(height) == 0 || width.abs_diff(2 * height) > 1 + width / 50 {
        return Err(format!("it is {width} x {height}, and an equirectangular image is twice as wide as it is high"));
    }
    Ok(DynamicImage::from_decoder(decoder).map_err(refusal)?.into_rgb32f())
}

/// Negative numbers and NaN count as black. Infinity is a sun that overflowed its format, so it counts as the brightest
/// number that the image has.
fn panorama(image: &Rgb32FImage) -> Panorama {
    let [width, height] = [image.width(), image.height()].map(|side| side as usize);
    let numbers = image.as_raw();
    let brightest = numbers.iter().copied().filter(|it| it.is_finite()).fold(0.0, f32::max).min(MAX_RADIANCE);
    let harmless = |number: f32| if number > 0.0 { number.min(brightest) } else { 0.0 };
    let texel = |x, y| Vec3::from_slice(&numbers[3 * (y * width + x)..]).map(harmless).extend(0.0);
    let kept = Grid::equirectangular(width.min(KEPT_WIDTH), height.min(KEPT_WIDTH / 2));
    Panorama::resampled(&Grid::equirectangular(width, height), texel, kept)
}
