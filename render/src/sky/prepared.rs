//! A physical sky or an image, ready for the GPU.

use glam::{Vec3, Vec4};
use half::f16;

use super::Sunlight;
use super::light_map::{Harmonics, light_map};
use super::panorama::{Panorama, luminance};

/// The fourth number of the sun's brightest texel. It leaves half floats room for the sun's faint rim.
const SUN_PEAK: f32 = 16_384.0;

/// One level of an `R16G16B16A16_SFLOAT` image.
pub(super) struct Level {
    pub width: u32,
    pub height: u32,
    pub texels: Vec<[f16; 4]>,
}

impl Level {
    fn of(panorama: &Panorama, scale: Vec4) -> Self {
        let stored = |&texel: &Vec4| (texel * scale).min(Vec4::splat(f16::MAX.to_f32())).to_array().map(f16::from_f32);
        Self {
            width: panorama.grid.width() as u32,
            height: panorama.grid.height() as u32,
            texels: panorama.texels.iter().map(stored).collect(),
        }
    }
}

/// What is known of a sky beside its texels. It is in the sky's own frame, and at a brightness of 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    pub harmonics: Harmonics,
    /// The radiance of a texel of 1. Texels are relative to the mean, since half floats have a small range.
    pub unit: f32,
    /// The sun that was taken out of an image.
    pub sun: Option<Sunlight>,
    /// The radiance that puts it back, for each unit of a texel's fourth number.
    pub sun_unit: Vec3,
}

pub(super) struct Prepared {
    /// The sharp image, with any mips.
    pub seen: Vec<Level>,
    pub light: Level,
    pub summary: Summary,
}

impl Prepared {
    /// `whole` covers the sphere, and `seen` is what the shaders look up.
    pub fn new(whole: &Panorama, seen: &[Panorama], sun: Option<Sunlight>) -> Self {
        let light = light_map(whole);
        let harmonics = Harmonics::of(&light);
        let unit = harmonics.mean.max_element().max(1e-20);
        let sun_unit = whole.texels.iter().fold(1e-20, |peak, texel| texel.w.max(peak)) / SUN_PEAK;
        let scale = Vec3::splat(unit).extend(sun_unit).recip();
        let sun_color = sun.map_or(Vec3::ZERO, |sun| sun.lux / luminance(sun.lux));
        Self {
            seen: seen.iter().map(|level| Level::of(level, scale)).collect(),
            light: Level::of(&light, scale),
            summary: Summary { harmonics, unit, sun, sun_unit: sun_color * sun_unit },
        }
    }
}
