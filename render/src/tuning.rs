//! Performance settings. The defaults depend on the device, and tests and benchmarks may change them.

use std::time::Duration;

use crate::gpu::Gpu;
use crate::visibility::{Rasteriser, max_packets};

/// Settings that make drawing faster or slower. They do not change a settled picture, unless a limit is reached.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Which rasteriser draws which triangles.
    pub rasteriser: Rasteriser,
    /// How many packets the meshlets of one batch may take at first.
    pub meshlet_capacity: u32,
    /// The limit up to which `meshlet_capacity` grows.
    pub meshlet_limit: u32,
    /// The budget of one texture pool. Only the largest mip of each texture counts.
    pub texture_pool_bytes: usize,
    /// How long a frame waits for a new mesh before it shows a box instead.
    pub mesh_timeout: Duration,
    /// A frame that is expected to take the device longer than this is split into several submissions.
    pub submission_ms: f64,
}

impl Tuning {
    /// The settings that measured fastest on this kind of device.
    pub fn for_device(gpu: &Gpu) -> Self {
        let software = gpu.is_software();
        Self {
            rasteriser: Rasteriser::Auto,
            meshlet_capacity: if software { 1 << 17 } else { 1 << 19 },
            meshlet_limit: max_packets(gpu) / 4 * 3,
            texture_pool_bytes: 512 << 20,
            // Most spheres are ready in this time.
            mesh_timeout: Duration::from_millis(12),
            submission_ms: gpu.submission_ms(),
        }
    }
}
