//! Keeping how much of a cutout passes its alpha test, at every size.
//!
//! The mean of alpha cannot do that: once a wire is thinner than half a texel, every texel fails. Nor can scaling it:
//! in a small mip of a fence all texels are equal, and pass or fail together. So each texel is made solid or empty, in
//! the right proportion to its neighbours.

use super::pixels::{Pixels, Resampling};

/// The samples along each side of a texel, where an edge crosses it.
const SAMPLES: usize = 4;

/// Replaces each texel's alpha by the share of it that passes the test, when it is filtered as `resampling` says.
pub(super) fn measure(pixels: &mut Pixels, cutoff: u8, resampling: Resampling) {
    let Pixels { width, height, .. } = *pixels;
    let alphas: Vec<u8> = pixels.texels.iter().map(|texel| texel[3]).collect();
    let whole = (SAMPLES * SAMPLES) as u8;
    let mut passed: Vec<u8> = alphas.iter().map(|&alpha| if alpha >= cutoff { whole } else { 0 }).collect();
    let next = |index: usize, length: usize| match resampling {
        Resampling::Repeat => (index + 1) % length,
        Resampling::Clamp => (index + 1).min(length - 1),
        Resampling::Nearest => index,
    };
    // Between the centres of four texels lies a quarter of each.
    for y in 0..height {
        let [top, bottom] = [y * width, next(y, height) * width];
        for left in 0..width {
            let right = next(left, width);
            let corners = [top + left, top + right, bottom + left, bottom + right];
            let [a, b, c, d] = [alphas[corners[0]], alphas[corners[1]], alphas[corners[2]], alphas[corners[3]]];
            if a.min(b).min(c).min(d) >= cutoff || a.max(b).max(c).max(d) < cutoff {
                continue;
            }
            for sample in 0..SAMPLES * SAMPLES {
                let [u, v] = [sample % SAMPLES, sample / SAMPLES].map(|step| (step as f32 + 0.5) / SAMPLES as f32);
                let across = |from: u8, to: u8| f32::from(from) * (1.0 - u) + f32::from(to) * u;
                let passes = across(a, b) * (1.0 - v) + across(c, d) * v >= f32::from(cutoff);
                let owner = corners[usize::from(u > 0.5) + 2 * usize::from(v > 0.5)];
                let change = i8::from(passes) - i8::from(alphas[owner] >= cutoff);
                passed[owner] = passed[owner].saturating_add_signed(change).min(whole);
            }
        }
    }
    for (texel, passed) in pixels.texels.iter_mut().zip(passed) {
        texel[3] = (u32::from(passed) * 255 / u32::from(whole)) as u8;
    }
}

/// Makes each texel solid or empty, given the share of it that is covered as its alpha.
///
/// What is rounded off is carried along a Hilbert curve, which keeps it nearby. A texel that was solid or empty stays
/// so, and so no speck appears beside a leaf and no hole in it.
pub(super) fn dither(pixels: &mut Pixels) {
    let Pixels { width, height, .. } = *pixels;
    let mut carried = 0;
    let side = width.max(height).next_power_of_two() as i32;
    hilbert_curve([0, 0], [1, 0], [0, 1], side, &mut |[x, y]| {
        if (x as usize) < width && (y as usize) < height {
            let alpha = &mut pixels.texels[y as usize * width + x as usize][3];
            carried += i32::from(*alpha);
            *alpha = if carried >= 128 { 255 } else { 0 };
            carried -= i32::from(*alpha);
        }
    });
}

/// Visits a square from the corner `start` to the next corner along `u`. `u` and `v` are steps along its sides.
fn hilbert_curve(start: [i32; 2], u: [i32; 2], v: [i32; 2], side: i32, visit: &mut impl FnMut([i32; 2])) {
    if side == 1 {
        return visit(start);
    }
    let half = side / 2;
    let at = |i: i32, j: i32| [start[0] + i * u[0] + j * v[0], start[1] + i * u[1] + j * v[1]];
    hilbert_curve(start, v, u, half, visit);
    hilbert_curve(at(0, half), u, v, half, visit);
    hilbert_curve(at(half, half), u, v, half, visit);
    hilbert_curve(at(side - 1, half - 1), [-v[0], -v[1]], [-u[0], -u[1]], half, visit);
}

/// Turns a reduced image's alpha from the share that is covered into one that is tested at `cutoff`. Outlines stay
/// smooth, unless that would lose a quarter of what is covered.
pub(super) fn keep_thin_shapes(pixels: &mut Pixels, cutoff: u8) {
    let alphas = || pixels.texels.iter().map(|texel| u64::from(texel[3]));
    let covered: u64 = alphas().sum();
    let passing = 255 * alphas().filter(|&alpha| alpha >= 128).count() as u64;
    if 4 * passing < 3 * covered {
        dither(pixels);
    }
    let cutoff = u32::from(cutoff);
    for texel in &mut pixels.texels {
        texel[3] = match u32::from(texel[3]) {
            share @ ..128 => share * cutoff / 128,
            share => cutoff + (share - 128) * (255 - cutoff) / 127,
        } as u8;
    }
}
