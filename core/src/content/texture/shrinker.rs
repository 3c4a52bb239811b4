//! Reducing an image as its rows are decoded, so that the whole of a large one is never in memory.

use super::coverage::keep_thin_shapes;
use super::pixels::{ImageUse, Pixels, Resampling, TEXTURE_SIDE, TransferTable};

const KEPT: usize = TEXTURE_SIDE as usize;

/// The texels of the source that fall in one texel of the result.
#[derive(Clone, Copy, Default)]
struct Sum {
    color: [u32; 3],
    weight: u32,
    alpha: u16,
    count: u16,
}

/// Averages boxes of texels, down to less than twice the size that is kept. One bilinear step does the rest.
pub(super) struct Shrinker {
    width: usize,
    height: usize,
    usage: ImageUse,
    reduced: Pixels,
    /// The column of `reduced` for each of the source's.
    columns: Vec<usize>,
    /// For one row of `reduced`, or for all if rows come in any order. It is empty if there are no boxes to average.
    sums: Vec<Sum>,
}

fn reduced_length(length: usize) -> usize {
    length.div_ceil(1 << (length / KEPT).max(1).ilog2())
}

impl Shrinker {
    /// For an image whose rows come whole, from the top.
    pub fn new(width: usize, height: usize, usage: ImageUse) -> Self {
        let [across, down] = [width, height].map(reduced_length);
        let has_boxes = (across, down) != (width, height);
        Self {
            width,
            height,
            usage,
            reduced: Pixels { width: across, height: down, texels: vec![[0; 4]; across * down] },
            columns: (0..width).map(|x| x * across / width).collect(),
            sums: vec![Sum::default(); if has_boxes { across } else { 0 }],
        }
    }

    /// For an interlaced image.
    pub fn in_any_order(mut self) -> Self {
        self.sums = vec![Sum::default(); self.sums.len() * self.reduced.height];
        self
    }

    /// Adds row `y`. A texel has 1 to 4 `channels`: grey, grey and alpha, RGB or RGBA.
    pub fn add_row(&mut self, y: usize, bytes: &[u8], channels: usize) {
        self.add_spaced(y, 0, 1, bytes, channels);
    }

    /// Adds every `step`th texel of row `y`, from column `first`.
    pub fn add_spaced(&mut self, y: usize, first: usize, step: usize, bytes: &[u8], channels: usize) {
        let cutoff = self.cutoff();
        let is_opacity = self.usage == ImageUse::Opacity;
        let texels = bytes.chunks_exact(channels).map(|texel| {
            let (color, alpha) = match *texel {
                [grey] => ([grey; 3], 255),
                [grey, alpha] => ([grey; 3], alpha),
                [r, g, b] => ([r, g, b], 255),
                _ => ([texel[0], texel[1], texel[2]], texel[3]),
            };
            // Some programs save an opacity map as white, with the opacity in alpha.
            let alpha = if is_opacity { alpha.min(color[0]) } else { alpha };
            (color, cutoff.map_or(alpha, |cutoff| if alpha >= cutoff { 255 } else { 0 }))
        });
        let across = self.reduced.width;
        if self.sums.is_empty() {
            let row = self.reduced.texels[y * across..][..across].iter_mut().skip(first).step_by(step);
            row.zip(texels).for_each(|(texel, ([r, g, b], alpha))| *texel = [r, g, b, alpha]);
            return;
        }
        let row = self.row_of(y);
        let start = row * across % self.sums.len();
        let linear = &TransferTable::of(self.usage.encoding()).decode;
        for (&column, ([r, g, b], alpha)) in self.columns.iter().skip(first).step_by(step).zip(texels) {
            let sum = &mut self.sums[start + column];
            let weight = self.usage.weight(alpha);
            sum.color[0] += linear[r as usize] * weight;
            sum.color[1] += linear[g as usize] * weight;
            sum.color[2] += linear[b as usize] * weight;
            sum.weight += weight;
            sum.alpha += u16::from(alpha);
            sum.count += 1;
        }
        if self.sums.len() == across && self.row_of(y + 1) != row && self.reduced.height > 1 {
            self.take_means(row * across);
        }
    }

    pub fn finish(mut self) -> Pixels {
        if self.sums.len() == self.reduced.texels.len() {
            self.take_means(0);
        }
        let cutoff = self.cutoff();
        let mut kept = self.reduced.resized(self.width.min(KEPT), self.height.min(KEPT), self.usage, Resampling::Clamp);
        if let Some(cutoff) = cutoff {
            keep_thin_shapes(&mut kept, cutoff);
        }
        kept
    }

    /// A cutout that is too large is tested first, so that the mean of its alpha is how much it covers.
    fn cutoff(&self) -> Option<u8> {
        match self.usage {
            _ if self.width.max(self.height) <= KEPT => None,
            ImageUse::Cutout(cutoff) => Some(cutoff),
            ImageUse::Opacity => Some(128),
            _ => None,
        }
    }

    fn row_of(&self, y: usize) -> usize {
        y * self.reduced.height / self.height
    }

    fn take_means(&mut self, first_texel: usize) {
        let stored = &TransferTable::of(self.usage.encoding()).encode;
        for (texel, sum) in self.reduced.texels[first_texel..].iter_mut().zip(&mut self.sums) {
            let Sum { color, weight, alpha, count } = std::mem::take(sum);
            let [r, g, b] = color.map(|channel| stored[((channel + weight / 2) / weight.max(1)) as usize]);
            *texel = [r, g, b, ((alpha + count / 2) / count.max(1)) as u8];
        }
    }
}
