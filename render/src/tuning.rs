//! Choices that suit a device, which tests and benchmarks may vary.

use std::time::Duration;

use crate::gpu::Gpu;
use crate::visibility::{Rasteriser, most_packets};

/// They make drawing faster or slower. A settled picture is the same, unless a limit is reached.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Who draws which triangles.
    pub rasteriser: Rasteriser,
    /// The packets that clusters may take at first.
    pub detail_capacity: u32,
    /// The most that this may grow to.
    pub detail_limit: u32,
    /// The most that the first mips of one texture pool may take.
    pub texture_pool_bytes: usize,
    /// How long a frame waits for a new mesh before it shows a box instead.
    pub patience: Duration,
}

impl Tuning {
    /// What measured fastest on that kind of device.
    pub fn for_device(gpu: &Gpu) -> Self {
        let software = gpu.is_software();
        Self {
            rasteriser: if software { Rasteriser::Hybrid } else { Rasteriser::Compute },
            detail_capacity: if software { 1 << 17 } else { 1 << 19 },
            detail_limit: most_packets(gpu) / 4 * 3,
            texture_pool_bytes: 512 << 20,
            // Most spheres are ready in this time.
            patience: Duration::from_millis(12),
        }
    }
}
