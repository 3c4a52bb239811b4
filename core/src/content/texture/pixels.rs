//! RGBA images in memory: and resizing them in linear light.

use std::sync::LazyLock;

/// An image is reduced until it is no larger than this many texels across.
pub const TEXTURE_SIDE: u32 = 2048;

/// What an image's channels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageUse {
    /// sRGB colour, whose alpha hides nothing.
    Color,
    /// sRGB colour that is blended by its alpha.
    Translucent,
    /// sRGB colour that is drawn only where its alpha is at least this.
    Cutout(u8),
    /// Linear numbers, such as roughness.
    Data,
    /// A grey map of where a surface is solid. It is decoded into alpha, for a test at a half.
    Opacity,
    /// A normal map.
    Normals,
}

impl ImageUse {
    /// How its first three channels are stored.
    pub fn encoding(self) -> Encoding {
        match self {
            Self::Color | Self::Translucent | Self::Cutout(_) => Encoding::Srgb,
            Self::Data | Self::Opacity | Self::Normals => Encoding::Linear,
        }
    }

    /// How much a texel's colour counts in a mean. What lies under transparent texels, often black, must not show.
    #[inline]
    pub(super) fn weight(self, alpha: u8) -> u32 {
        if self.hides_texels() { u32::from(alpha.max(1)) } else { 1 }
    }

    fn hides_texels(self) -> bool {
        matches!(self, Self::Translucent | Self::Cutout(_))
    }
}

/// How the first three channels are stored. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// By the sRGB curve.
    Srgb,
    /// As they are.
    Linear,
}

/// The wrap mode and filter with which an image is resampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resampling {
    /// Bilinear, with opposite edges joined.
    Repeat,
    /// Bilinear, with the edges extended.
    Clamp,
    /// Texels are enlarged as blocks.
    Nearest,
}

/// An image with eight bits to a channel.
#[derive(Clone, Debug, PartialEq)]
pub struct Pixels {
    /// In texels.
    pub width: usize,
    /// In texels.
    pub height: usize,
    /// Red, green, blue and alpha, row by row from the top.
    pub texels: Vec<[u8; 4]>,
}

/// Lookup tables between stored bytes and 16-bit linear values.
pub(crate) struct TransferTable {
    pub decode: [u32; 256],
    pub encode: Vec<u8>,
}

impl TransferTable {
    fn new(to_linear: fn(f32) -> f32, from_linear: fn(f32) -> f32) -> Self {
        Self {
            decode: std::array::from_fn(|byte| (to_linear(byte as f32 / 255.0) * 65535.0).round() as u32),
            encode: (0..=65535).map(|value| (from_linear(value as f32 / 65535.0) * 255.0).round() as u8).collect(),
        }
    }

    pub fn of(encoding: Encoding) -> &'static Self {
        static SRGB: LazyLock<TransferTable> = LazyLock::new(|| TransferTable::new(srgb_to_linear, linear_to_srgb));
        static LINEAR: LazyLock<TransferTable> = LazyLock::new(|| TransferTable::new(|value| value, |value| value));
        match encoding {
            Encoding::Srgb => &SRGB,
            Encoding::Linear => &LINEAR,
        }
    }

    /// The weighted mean of four texels; the weights add up to 65,536.
    #[inline]
    fn blend(&self, [a, b, c, d]: [[u8; 4]; 4], [wa, wb, wc, wd]: [u32; 4]) -> [u8; 4] {
        let mean = |a: u32, b: u32, c: u32, d: u32| (a * wa + b * wb + c * wc + d * wd + 32768) >> 16;
        let linear = |byte: u8| self.decode[byte as usize];
        let color = |i: usize| self.encode[mean(linear(a[i]), linear(b[i]), linear(c[i]), linear(d[i])) as usize];
        [color(0), color(1), color(2), mean(a[3] as u32, b[3] as u32, c[3] as u32, d[3] as u32) as u8]
    }
}

/// The same mean as [`TransferTable::blend`], with each colour also weighted by its alpha.
fn blend_by_alpha(transfer: &TransferTable, texels: [[u8; 4]; 4], weights: [u32; 4], usage: ImageUse) -> [u8; 4] {
    let plain = transfer.blend(texels, weights);
    if texels.iter().all(|texel| texel[3] == texels[0][3]) {
        return plain;
    }
    let shares: [u32; 4] = std::array::from_fn(|i| weights[i] * usage.weight(texels[i][3]));
    let total = u64::from(shares.iter().sum::<u32>());
    let [r, g, b, _] = transfer.blend(texels, shares.map(|share| (u64::from(share) * 65536 / total) as u32));
    [r, g, b, plain[3]]
}

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// Encodes one channel, from 0 to 1.
pub fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// For each output texel along one axis: two source texels, and the share of the second in 256ths.
fn taps(from: usize, to: usize, resampling: Resampling) -> Vec<(usize, usize, u32)> {
    let inside = |index: f64| match resampling {
        Resampling::Repeat => index.rem_euclid(from as f64) as usize,
        Resampling::Clamp | Resampling::Nearest => (index as usize).min(from - 1),
    };
    (0..to)
        .map(|index| {
            let mut at = (index as f64 + 0.5) * from as f64 / to as f64 - 0.5;
            if resampling == Resampling::Nearest && to > from {
                at = at.round();
            }
            (inside(at.floor()), inside(at.floor() + 1.0), ((at - at.floor()) * 256.0).round() as u32)
        })
        .collect()
}

impl Pixels {
    /// A square of one colour.
    pub fn filled(side: usize, texel: [u8; 4]) -> Self {
        Self { width: side, height: side, texels: vec![texel; side * side] }
    }

    /// One bilinear step. It skips no texel as long as neither side shrinks by more than half.
    pub(super) fn resampled(&self, width: usize, height: usize, usage: ImageUse, resampling: Resampling) -> Self {
        let transfer = TransferTable::of(usage.encoding());
        let by_alpha = usage.hides_texels();
        let columns = taps(self.width, width, resampling);
        let mut texels = Vec::with_capacity(width * height);
        for (top, bottom, y) in taps(self.height, height, resampling) {
            let [top, bottom] = [top, bottom].map(|row| &self.texels[row * self.width..][..self.width]);
            for &(left, right, x) in &columns {
                let weights = [(256 - x) * (256 - y), x * (256 - y), (256 - x) * y, x * y];
                let corners = [top[left], top[right], bottom[left], bottom[right]];
                texels.push(match by_alpha {
                    true => blend_by_alpha(transfer, corners, weights, usage),
                    false => transfer.blend(corners, weights),
                });
            }
        }
        Self { width, height, texels }
    }

    /// The image stretched to another size.
    pub fn resized(mut self, width: usize, height: usize, usage: ImageUse, resampling: Resampling) -> Self {
        while (self.width, self.height) != (width, height) {
            let next_width = self.width.div_ceil(2).max(width);
            let next_height = self.height.div_ceil(2).max(height);
            self = self.resampled(next_width, next_height, usage, resampling);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripes(width: usize, height: usize) -> Pixels {
        Pixels { width, height, texels: (0..width * height).map(|i| [(i % width % 2 * 255) as u8; 4]).collect() }
    }

    #[test]
    fn every_flat_colour_survives_resampling() {
        for byte in 0..=255 {
            let squared = Pixels::filled(3, [byte; 4]).resized(4, 4, ImageUse::Color, Resampling::Repeat);
            assert_eq!(squared, Pixels::filled(4, [byte; 4]));
        }
    }

    #[test]
    fn shrinking_far_skips_no_texel() {
        let squared = stripes(64, 3).resized(4, 4, ImageUse::Data, Resampling::Repeat);
        assert_eq!(squared, Pixels::filled(4, [128; 4]));
    }

    #[test]
    fn edges_follow_the_resampling() {
        let first_row = |resampling| {
            let squared = stripes(2, 2).resized(4, 4, ImageUse::Data, resampling);
            squared.texels[..4].iter().map(|texel| texel[0]).collect::<Vec<_>>()
        };
        assert_eq!(first_row(Resampling::Repeat), [64, 64, 191, 191]);
        assert_eq!(first_row(Resampling::Clamp), [0, 64, 191, 255]);
        assert_eq!(first_row(Resampling::Nearest), [0, 0, 255, 255]);
    }
}
