//! RGBA images in memory: resampling to a pool's size, and mip chains, both in linear light.

use std::sync::LazyLock;

/// How the first three channels are stored. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    Srgb,
    Linear,
}

/// The wrap mode and filter with which an image is resampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Resampling {
    Repeat,
    Clamp,
    Nearest,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pixels {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<[u8; 4]>,
}

/// Lookup tables between stored bytes and 16-bit linear values.
struct TransferTable {
    decode: [u32; 256],
    encode: Vec<u8>,
}

impl TransferTable {
    fn new(to_linear: fn(f32) -> f32, from_linear: fn(f32) -> f32) -> Self {
        Self {
            decode: std::array::from_fn(|byte| (to_linear(byte as f32 / 255.0) * 65535.0).round() as u32),
            encode: (0..=65535).map(|value| (from_linear(value as f32 / 65535.0) * 255.0).round() as u8).collect(),
        }
    }

    fn of(encoding: Encoding) -> &'static Self {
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

fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// An opaque sRGB texel of a linear colour.
pub(crate) fn srgb_texel(color: [f32; 3]) -> [u8; 4] {
    let [r, g, b] = color.map(|channel| (linear_to_srgb(channel) * 255.0).round() as u8);
    [r, g, b, 255]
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
    pub fn filled(side: usize, texel: [u8; 4]) -> Self {
        Self { width: side, height: side, texels: vec![texel; side * side] }
    }

    /// One bilinear step. It skips no texel as long as neither side shrinks by more than half.
    fn resampled(&self, width: usize, height: usize, encoding: Encoding, resampling: Resampling) -> Self {
        let transfer = TransferTable::of(encoding);
        let columns = taps(self.width, width, resampling);
        let mut texels = Vec::with_capacity(width * height);
        for (top, bottom, y) in taps(self.height, height, resampling) {
            let [top, bottom] = [top, bottom].map(|row| &self.texels[row * self.width..][..self.width]);
            for &(left, right, x) in &columns {
                let weights = [(256 - x) * (256 - y), x * (256 - y), (256 - x) * y, x * y];
                texels.push(transfer.blend([top[left], top[right], bottom[left], bottom[right]], weights));
            }
        }
        Self { width, height, texels }
    }

    /// The image stretched to a square.
    pub fn squared(mut self, side: usize, encoding: Encoding, resampling: Resampling) -> Self {
        while (self.width, self.height) != (side, side) {
            let [width, height] = [self.width, self.height].map(|length| length.div_ceil(2).max(side));
            self = self.resampled(width, height, encoding, resampling);
        }
        self
    }

    /// The mip chain down to one texel. The image must be square, with a side that is a power of two.
    pub fn with_mips(self, encoding: Encoding) -> Vec<Self> {
        debug_assert!(self.width == self.height && self.width.is_power_of_two());
        let halved = |last: &Self| {
            (last.width > 1).then(|| last.resampled(last.width / 2, last.height / 2, encoding, Resampling::Clamp))
        };
        std::iter::successors(Some(self), halved).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripes(width: usize, height: usize) -> Pixels {
        Pixels { width, height, texels: (0..width * height).map(|i| [(i % width % 2 * 255) as u8; 4]).collect() }
    }

    #[test]
    fn mips_average_light_for_colour_and_numbers_for_data() {
        let color = stripes(4, 4).with_mips(Encoding::Srgb);
        assert_eq!(color.iter().map(|mip| mip.width).collect::<Vec<_>>(), [4, 2, 1]);
        assert_eq!(color[2].texels, [[188, 188, 188, 128]]);
        assert_eq!(stripes(4, 4).with_mips(Encoding::Linear)[2].texels, [[128; 4]]);
    }

    #[test]
    fn every_flat_colour_survives_resampling() {
        for byte in 0..=255 {
            let squared = Pixels::filled(3, [byte; 4]).squared(4, Encoding::Srgb, Resampling::Repeat);
            assert_eq!(squared, Pixels::filled(4, [byte; 4]));
        }
    }

    #[test]
    fn shrinking_far_skips_no_texel() {
        let squared = stripes(64, 3).squared(4, Encoding::Linear, Resampling::Repeat);
        assert_eq!(squared, Pixels::filled(4, [128; 4]));
    }

    #[test]
    fn edges_follow_the_resampling() {
        let first_row = |resampling| {
            let squared = stripes(2, 2).squared(4, Encoding::Linear, resampling);
            squared.texels[..4].iter().map(|texel| texel[0]).collect::<Vec<_>>()
        };
        assert_eq!(first_row(Resampling::Repeat), [64, 64, 191, 191]);
        assert_eq!(first_row(Resampling::Clamp), [0, 64, 191, 255]);
        assert_eq!(first_row(Resampling::Nearest), [0, 0, 255, 255]);
    }
}
