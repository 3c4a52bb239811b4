//! Automatic exposure.
//!
//! The picture is accumulated at the target, which is metered from the last frame before accumulation begins. So a
//! settled picture does not depend on what came before. Only what is shown lags behind, and it goes on adapting, from
//! the finished average, until it has arrived.

use std::time::Instant;

use bytemuck::{Pod, Zeroable};
use jarvig_core::component::Exposure;

use super::Showing;
use crate::error::Result;
use crate::gpu::{Buffer, Kernel, Readback, Recorder, shaders};

/// The last step to the target is at most this many stops, which cannot be seen.
const ARRIVED_EV: f32 = 0.015;
/// A frame that stalls, or follows a rest, counts as no longer than this.
const LONGEST_FRAME_S: f32 = 0.1;

/// `Settings` in meter.comp.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MeterSettings {
    view_exposure: f32,
    lowest: f32,
    highest: f32,
    compensation: f32,
    lag: f32,
}

pub(super) struct AutoExposure {
    /// `Exposure` in exposure.glsl.
    pub stops: Buffer,
    last_frame: Option<Instant>,
    pub is_adapting: bool,
    /// `stops`, from a frame after the last metering.
    progress: Option<Readback>,
}

impl AutoExposure {
    pub fn new(rec: &mut Recorder) -> Result<Self> {
        let stops = rec.gpu().buffer(16)?;
        rec.fill(&stops, 0);
        Ok(Self { stops, last_frame: None, is_adapting: false, progress: None })
    }

    /// Adapts for one frame, with `metering` toward a new target. `radiance` must be bound.
    pub fn advance(&mut self, rec: &mut Recorder, settings: &Exposure, showing: Showing, metering: bool) {
        let stops = self.progress.as_ref().filter(|_| !metering).and_then(Readback::get::<f32>);
        let has_arrived = stops.as_ref().is_some_and(|stops| (stops[0] - stops[1]).abs() < ARRIVED_EV);
        let now = Instant::now();
        let lag = match self.last_frame.replace(now) {
            Some(last) if showing.is_live && settings.adaptation_s > 0.0 && !has_arrived => {
                (-(now - last).as_secs_f32().min(LONGEST_FRAME_S) / settings.adaptation_s).exp()
            }
            _ => 0.0,
        };
        self.is_adapting = lag > 0.0;
        let push = MeterSettings {
            view_exposure: showing.exposure,
            lowest: -settings.max_darken_ev,
            highest: settings.max_brighten_ev,
            compensation: settings.compensation_ev,
            lag,
        };
        rec.pass("exposure");
        rec.bind("ExposureOut", &self.stops);
        rec.dispatch(Kernel::new(&shaders::POST_METER_COMP).constants(&[metering.into()]).push(&push), [1; 3]);

        if metering || !self.is_adapting {
            self.progress = None;
        } else if self.progress.is_none() || stops.is_some() {
            self.progress = Some(rec.read(&self.stops, 8));
        }
    }
}
