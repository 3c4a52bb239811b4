//! The movers: the shadow casters that keep moving. Shadow maps cache all other casters, and draw only these again.
//!
//! A caster becomes a mover at its second move within [`REST_FRAMES`], so that a single edit costs no second layer. It
//! stops being one after it has rested for that long. No picture depends on which casters are movers.

use vulkano::format::Format;

use super::GpuScene;
use super::instance::MOVING;
use crate::error::Result;
use crate::gpu::{Gpu, Recorder, TexelBuffer};

const REST_FRAMES: u32 = 128;

/// A frame's number. The default is long before the first frame.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct FrameNumber(u32);

impl FrameNumber {
    pub fn is_soon_after(self, earlier: Self) -> bool {
        self.0.wrapping_sub(earlier.0) < REST_FRAMES
    }
}

pub(crate) struct Movers {
    pub(super) now: FrameNumber,
    /// When any mover last moved.
    pub(super) moved_at: FrameNumber,
    /// When those that had rested were last looked for.
    swept_at: FrameNumber,
    /// Every instance that has the flag [`MOVING`]. While it is stale, it may hold others too.
    pub(super) instances: Vec<u32>,
    pub(super) is_stale: bool,
    /// The packets that are needed to draw them all at their coarsest LODs.
    pub coarsest_packets: u64,
    pub(super) texels: TexelBuffer,
}

impl Movers {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            now: FrameNumber(REST_FRAMES),
            moved_at: FrameNumber::default(),
            swept_at: FrameNumber::default(),
            instances: Vec::new(),
            is_stale: false,
            coarsest_packets: 0,
            texels: gpu.buffer(0)?.texels(Format::R32_UINT)?,
        })
    }

    pub fn count(&self) -> u32 {
        self.instances.len() as u32
    }
}

impl GpuScene {
    /// Ends a frame for the movers, and uploads their list if it has changed. `stops_all` leaves none.
    pub(super) fn flush_movers(&mut self, rec: &mut Recorder, stops_all: bool) -> Result<()> {
        let now = self.movers.now;
        self.movers.now.0 = now.0.wrapping_add(1);
        let stops_all = stops_all || !now.is_soon_after(self.movers.moved_at);
        // Only in a frame whose shadows change anyway, so that a picture at rest is never disturbed.
        let sweeps = self.movers.moved_at == now && !now.is_soon_after(self.movers.swept_at);
        if sweeps || stops_all {
            self.movers.swept_at = now;
            self.stop_movers(now, stops_all);
        }
        if !std::mem::take(&mut self.movers.is_stale) {
            return Ok(());
        }
        let Movers { instances, coarsest_packets, texels, .. } = &mut self.movers;
        instances.retain(|&index| self.instances[index as usize].has(MOVING));
        instances.sort();
        instances.dedup();
        *coarsest_packets = instances.iter().map(|&it| u64::from(self.bounds[it as usize].coarsest_packets)).sum();
        let bytes = size_of_val(&instances[..]) as u64;
        if bytes > texels.buffer().bytes() || bytes == 0 {
            *texels = rec.gpu().buffer(2 * bytes)?.texels(Format::R32_UINT)?;
        }
        rec.write(texels.buffer(), 0, instances);
        Ok(())
    }

    /// Stops the movers that have rested, or `all`. With no mover left there is no still layer to tell.
    fn stop_movers(&mut self, now: FrameNumber, all: bool) {
        for &index in &self.movers.instances {
            let (instance, bounds) = (&mut self.instances[index as usize], &self.bounds[index as usize]);
            if instance.has(MOVING) && (all || !now.is_soon_after(bounds.moved_at)) {
                instance.set_moving(false);
                self.dirty.push(index);
                self.movers.is_stale = true;
                if !all {
                    self.changes.add_casters(&[bounds.sphere(instance)]);
                }
            }
        }
    }
}
