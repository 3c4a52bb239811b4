//! The image of the builtin measuring grid.

use jarvig_core::internal::texture::{Pixels, linear_to_srgb};

/// The image is this many squares of a metre across. They alternate slightly in tone, so that they can still be counted
/// where the lines are too far away to see.
pub(super) const GRID_SQUARES: usize = 2;
const TEXELS_PER_METRE: usize = 512;
/// Each kind of line: how many there are in a metre, half its width in texels, and how much light it reflects.
const LINES: [(usize, usize, f32); 3] = [(1, 5, 0.36), (2, 2, 0.55), (4, 2, 0.68)];
/// The light that the two kinds of square reflect. Brighter ones would hide a shape's form in the sun.
const SQUARE_TONES: [f32; 2] = [0.58, 0.5];

/// An opaque sRGB texel of a linear colour.
pub(super) fn srgb_texel(color: [f32; 3]) -> [u8; 4] {
    let [r, g, b] = color.map(|channel| (linear_to_srgb(channel) * 255.0).round() as u8);
    [r, g, b, 255]
}

/// A grey image, for `base_color` to tint.
pub(super) fn grid_pixels() -> Pixels {
    let side = GRID_SQUARES * TEXELS_PER_METRE;
    let is_on = |texel: usize, &(count, half_width, _): &(usize, usize, f32)| {
        (texel + half_width) % (TEXELS_PER_METRE / count) < 2 * half_width
    };
    // The strongest line that each row or column lies on. One past the last stands for none.
    let lines: Vec<usize> =
        (0..side).map(|texel| LINES.iter().position(|line| is_on(texel, line)).unwrap_or(LINES.len())).collect();
    let shades = SQUARE_TONES.map(|tone| {
        let on_lines = LINES.iter().map(|&(.., light)| light);
        on_lines.chain([1.0]).map(|light| srgb_texel([light * tone; 3])).collect::<Vec<_>>()
    });
    let mut texels = Vec::with_capacity(side * side);
    for y in 0..side {
        for x in 0..side {
            let square = (x / TEXELS_PER_METRE + y / TEXELS_PER_METRE) % 2;
            texels.push(shades[square][lines[x].min(lines[y])]);
        }
    }
    Pixels { width: side, height: side, texels }
}
