//! Mip chains for square textures.

use super::coverage;
use super::pixels::{ImageUse, Pixels, Resampling};

/// The mips from a square of `side`, a power of two that the image fits in, down to one texel.
///
/// The first holds the image's own texels as blocks, so that a shader can filter exactly those. The others are smooth,
/// but for a cutout's alpha: that is solid or empty, and covers as much as the image does.
pub fn mip_chain(image: Pixels, side: usize, usage: ImageUse, resampling: Resampling) -> Vec<Pixels> {
    debug_assert!(side.is_power_of_two() && image.width.max(image.height) <= side);
    let mut mips = vec![enlarged_as_blocks(&image, side)];
    let mut reduced = image;
    if let ImageUse::Cutout(cutoff) = usage {
        reduced = reduced.resized(side, side, usage, resampling);
        coverage::measure(&mut reduced, cutoff, resampling);
    }
    for side in (0..side.ilog2()).rev().map(|level| 1 << level) {
        reduced = reduced.resampled(reduced.width.min(side), reduced.height.min(side), usage, resampling);
        let mut mip = reduced.clone().resized(side, side, usage, resampling);
        if let ImageUse::Cutout(_) = usage {
            coverage::dither(&mut mip);
        }
        mips.push(mip);
    }
    mips
}

/// `exact_place` in maps.glsl relies on where the blocks meet.
fn enlarged_as_blocks(image: &Pixels, side: usize) -> Pixels {
    if (image.width, image.height) == (side, side) {
        return image.clone();
    }
    let sources = |length: usize| (0..side).map(move |index| (2 * index + 1) * length / (2 * side));
    let columns: Vec<usize> = sources(image.width).collect();
    let mut texels = Vec::with_capacity(side * side);
    for row in sources(image.height) {
        texels.extend(columns.iter().map(|column| image.texels[row * image.width + column]));
    }
    Pixels { width: side, height: side, texels }
}
