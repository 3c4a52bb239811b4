//! A growing buffer of 16-byte texels, and the allocator that divides it into ranges.

use std::collections::BTreeMap;
use std::ops::Range;

use vulkano::format::Format;

use crate::error::{RenderError, Result};
use crate::gpu::{Gpu, Recorder, TexelBuffer, with_headroom};
use crate::packet::ADDRESSABLE_TEXELS;

pub(super) const TEXEL_BYTES: u64 = 16;

const MIN_TEXELS: u32 = 1 << 16;

/// A buffer with room for `texels`, plus headroom.
pub(super) fn texel_buffer(gpu: &Gpu, texels: u32) -> Result<TexelBuffer> {
    let limit = gpu.most_texels(TEXEL_BYTES).min(ADDRESSABLE_TEXELS);
    if texels > limit {
        let mib = (u64::from(limit) * TEXEL_BYTES) >> 20;
        return Err(RenderError::TooLarge(format!(
            "the level needs a buffer of more than {mib} MiB, this device's limit"
        )));
    }
    gpu.buffer(u64::from(rounded_up(texels).min(limit)) * TEXEL_BYTES)?.texels(Format::R32G32B32A32_UINT)
}

fn rounded_up(texels: u32) -> u32 {
    with_headroom(texels.clamp(MIN_TEXELS, ADDRESSABLE_TEXELS).into()) as u32
}

pub(super) fn capacity(buffer: &TexelBuffer) -> u32 {
    (buffer.buffer().bytes() / TEXEL_BYTES) as u32
}

/// Whether a new buffer for `texels` would be smaller.
pub(super) fn can_shrink(buffer: &TexelBuffer, texels: u32) -> bool {
    rounded_up(texels) < capacity(buffer)
}

pub(super) struct Arena {
    pub texels: TexelBuffer,
    ranges: RangeAllocator,
}

impl Arena {
    /// The texels before `first` are never given out, so that address 0 can mean none.
    pub fn new(gpu: &Gpu, first: u32) -> Result<Self> {
        Ok(Self { texels: texel_buffer(gpu, 0)?, ranges: RangeAllocator::starting_at(first) })
    }

    pub fn allocate(&mut self, rec: &mut Recorder, count: u32) -> Result<Range<u32>> {
        let range = self.ranges.allocate(count);
        if range.end > capacity(&self.texels) {
            self.resize(rec).inspect_err(|_| self.ranges.free(range.clone()))?;
        }
        Ok(range)
    }

    pub fn free(&mut self, range: Range<u32>) {
        self.ranges.free(range);
    }

    /// Shrinks the buffer: to fit if `fully`, and otherwise only when more than half of it is unused.
    pub fn trim(&mut self, rec: &mut Recorder, fully: bool) -> Result<()> {
        let kept = if fully { self.ranges.end } else { self.ranges.end * 2 };
        if can_shrink(&self.texels, kept) { self.resize(rec) } else { Ok(()) }
    }

    fn resize(&mut self, rec: &mut Recorder) -> Result<()> {
        let new = texel_buffer(rec.gpu(), self.ranges.end)?;
        rec.copy(self.texels.buffer(), new.buffer(), new.buffer().bytes().min(self.texels.buffer().bytes()));
        self.texels = new;
        Ok(())
    }
}

/// A first-fit allocator that merges neighbouring gaps.
struct RangeAllocator {
    /// Where each gap begins and ends.
    gaps: BTreeMap<u32, u32>,
    end: u32,
}

impl RangeAllocator {
    fn starting_at(first: u32) -> Self {
        Self { gaps: BTreeMap::new(), end: first }
    }

    fn allocate(&mut self, count: u32) -> Range<u32> {
        let Some((&start, &end)) = self.gaps.iter().find(|&(start, end)| end - start >= count) else {
            let start = self.end;
            self.end = start.saturating_add(count);
            return start..self.end;
        };
        self.gaps.remove(&start);
        if start + count < end {
            self.gaps.insert(start + count, end);
        }
        start..start + count
    }

    fn free(&mut self, mut range: Range<u32>) {
        debug_assert!(range.end <= self.end, "the range was never allocated");
        if let Some((&start, &end)) = self.gaps.range(..range.start).next_back()
            && end == range.start
        {
            range.start = start;
            self.gaps.remove(&start);
        }
        range.end = self.gaps.remove(&range.end).unwrap_or(range.end);
        if range.end == self.end {
            self.end = range.start;
        } else {
            self.gaps.insert(range.start, range.end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_reused_and_joined_until_nothing_is_left() {
        let mut ranges = RangeAllocator::starting_at(1);
        let [a, b, c, d] = [10, 20, 30, 40].map(|count| ranges.allocate(count));
        ranges.free(a);
        ranges.free(c);
        assert_eq!(ranges.allocate(25), 31..56);
        ranges.free(31..56);
        ranges.free(b);
        assert_eq!(ranges.allocate(60), 1..61);
        ranges.free(1..61);
        ranges.free(d);
        assert_eq!((ranges.end, ranges.gaps.len()), (1, 0));
    }
}
