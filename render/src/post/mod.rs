//! From radiance to the picture: exposure, bloom, anti-aliasing, the tone curve and dithering.
//!
//! While anything changes, edges are smoothed from the current frame alone. While nothing does, [`Accumulation`]
//! jitters the camera and averages the frames, until the picture has settled. There are no motion vectors and no
//! reprojection, so any change restarts the average. In a level without bloom or automatic exposure, all the work is
//! one dispatch of `shaders/post/display.comp`.

mod bloom;
mod exposure;
mod world;

use glam::Vec2;

pub(crate) use self::world::{Showing, WorldPost};
use crate::gpu::Image;

/// How many jittered frames follow the first frame of a still picture.
const SAMPLES: u32 = 16;
// Reversing the bits of the frame number spreads the phases evenly only for a power of two.
const _: () = assert!(SAMPLES.is_power_of_two());

/// Counts the frames of an unchanging picture that have been averaged. Any change resets it to the default.
#[derive(Clone, Copy, Default)]
pub(crate) struct Accumulation {
    frames: u32,
}

impl Accumulation {
    pub fn has_begun(self) -> bool {
        self.frames > 0
    }

    pub fn is_done(self) -> bool {
        self.frames > SAMPLES
    }

    /// The next frame's place in the sample pattern, from 0 to 1. It is bit-reversed, so that any few frames are well
    /// spread.
    pub fn phase(self) -> f32 {
        (self.frames % SAMPLES).reverse_bits() as f32 / 2.0_f32.powi(32)
    }

    /// The next frame's offset in pixels: none for the first, then the points of a lattice.
    pub fn jitter(self) -> Vec2 {
        let lattice = (Vec2::new(1.0, 7.0) * self.phase()).fract() + 0.5 / SAMPLES as f32 - 0.5;
        if self.has_begun() { lattice } else { Vec2::ZERO }
    }

    /// Counts a frame. Returns its share of the average.
    fn add_frame(&mut self) -> f32 {
        self.frames += 1;
        1.0 / self.frames as f32
    }
}

pub(crate) struct Images<'a> {
    pub radiance: &'a Image,
    pub average: &'a Image,
    pub output: &'a Image,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_samples_cover_every_row_and_column_of_a_pixel_once() {
        for axis in 0..2 {
            let stripe = |frame| ((Accumulation { frames: frame }.jitter()[axis] + 0.5) * SAMPLES as f32) as u32;
            let mut stripes: Vec<_> = (1..=SAMPLES).map(stripe).collect();
            stripes.sort_unstable();
            assert!(stripes.into_iter().eq(0..SAMPLES));
        }
    }
}
