//! The list of samples that lost their pixel to one of nearly the same depth, which `settle_ties.comp` decides again.

use glam::UVec2;

use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Recorder};

/// `Tie` in `shaders/visibility/ties.glsl`.
const TIE_BYTES: u64 = 12;
/// A small target has room for this many from the start.
const LEAST: u64 = 1 << 16;
/// The list never grows beyond this many ties for each pixel.
const MOST_PER_PIXEL: u64 = 16;
/// Beyond this, the dispatch would be too large.
const MOST: u64 = 1 << 26;

pub(super) struct TieList {
    buffer: Buffer,
    /// The most that a batch has had.
    demand: u64,
}

impl TieList {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { buffer: gpu.buffer(0)?, demand: 0 })
    }

    /// Binds the list for a target of this size, and returns its capacity. It holds two whole layers that coincide
    /// without growing.
    pub fn bind(&mut self, rec: &mut Recorder, size: UVec2) -> Result<u32> {
        let pixels = size.as_u64vec2().element_product().max(LEAST);
        let most = (rec.gpu().most_storage_bytes() / TIE_BYTES).min(MOST);
        let capacity = self.demand.clamp(pixels, MOST_PER_PIXEL * pixels).min(most);
        if self.buffer.bytes() < capacity * TIE_BYTES {
            self.buffer = rec.gpu().buffer(capacity * TIE_BYTES)?;
        }
        rec.bind("Ties", &self.buffer);
        Ok(capacity as u32)
    }

    /// Takes note of a finished batch. Returns whether it had too many, and drawing it again would list more of them.
    pub fn grow(&mut self, listed: u32, capacity: u32) -> bool {
        let grows = listed > capacity && u64::from(listed) > self.demand;
        if grows {
            self.demand = 2 * u64::from(listed);
        }
        grows
    }

    pub fn bytes(&self) -> u64 {
        self.buffer.bytes()
    }
}
