//! JPEG. A large one is read a row at a time.

use std::io::{BufRead, Seek};

use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use super::decode::{CUT_SHORT, MANY_TEXELS, checked_size, damaged, decode_whole, unreadable, wait_for_turn};
use super::pixels::{ImageUse, Pixels};
use super::shrinker::Shrinker;

fn open<R: BufRead + Seek>(source: R) -> Result<(JpegDecoder<R>, [usize; 2]), String> {
    let options = DecoderOptions::default().set_strict_mode(false).jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder =
        JpegDecoder::new_with_options(source, options.set_max_width(usize::MAX).set_max_height(usize::MAX));
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    Ok((decoder, checked_size(width as u32, height as u32)?))
}

pub(super) fn check(source: impl BufRead + Seek) -> Result<(), String> {
    open(source).map(drop)
}

pub(super) fn decode(mut source: impl BufRead + Seek, usage: ImageUse) -> Result<Pixels, String> {
    let (mut decoder, [width, height]) = open(&mut source)?;
    if width * height <= MANY_TEXELS {
        // This is quicker, and makes the best of a file that ends early.
        source.rewind().map_err(unreadable)?;
        return decode_whole(image::codecs::jpeg::JpegDecoder::new(source).map_err(damaged)?, usage);
    }
    // No row of a progressive image is known until all of it has been read.
    let _turn = (decoder.buffers_all_coefficients() == Some(true)).then(|| wait_for_turn(width * height));
    let mut rows = decoder.scanline_output();
    let mut row = vec![0; 3 * width];
    let mut shrinker = Shrinker::new(width, height, usage);
    for y in 0..height {
        match rows.read_scanlines(&mut row, 3 * width).map_err(damaged)? {
            ScanlineReadStatus::RowsProcessed { rows: 1 } => shrinker.add_row(y, &row, 3),
            _ => return Err(CUT_SHORT.to_owned()),
        }
    }
    Ok(shrinker.finish())
}
