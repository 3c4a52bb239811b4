//! Timing frames for `--frames`.

use std::time::Instant;

use glam::DQuat;
use jarvig_core::component::{MeshRenderer, Transform};
use jarvig_core::{EntityHandle, RuntimeWorld};

use crate::error::Result;
use crate::frame::Frame;
use crate::renderer::Renderer;

const TURN_DEGREES: f64 = 0.1;

/// In milliseconds.
pub(super) struct FrameTimes {
    pub median: f64,
    pub p99: f64,
    /// The median of what extracting, recording and submitting took.
    pub cpu: f64,
}

/// Meshes that bob by a centimetre a frame: thirty frames up, thirty down.
pub(super) struct Movers(Vec<EntityHandle>);

impl Movers {
    /// Picks this fraction of the level's visible meshes, spread evenly through them.
    pub fn pick(world: &RuntimeWorld, fraction: f64) -> Self {
        let visible = world.entities().filter(|entity| entity.get::<MeshRenderer>().is_some_and(|mesh| mesh.visible));
        let meshes: Vec<_> = visible.map(|entity| entity.handle()).collect();
        let count = (meshes.len() as f64 * fraction).round() as u64;
        let middle_of_share = |index: u64| (2 * index + 1) * meshes.len() as u64 / (2 * count);
        Self((0..count).map(|index| meshes[middle_of_share(index) as usize]).collect())
    }

    fn advance(&self, world: &mut RuntimeWorld, step: i64) {
        let rise = if step.rem_euclid(60) < 30 { 0.01 } else { -0.01 };
        for &entity in &self.0 {
            if let Err(error) = world.update(entity, |transform: &mut Transform| transform.translation.y += rise) {
                tracing::warn!("{error}");
            }
        }
    }
}

/// A frame's time is the gap between two frames being seen finished, with two in flight.
///
/// The camera turns throughout. It reaches the pose of `start` at the end of the warm-up.
pub(super) fn time_frames(
    renderer: &mut Renderer,
    world: &mut RuntimeWorld,
    start: &Frame,
    movers: &Movers,
    [warmup, frames]: [u32; 2],
) -> Result<FrameTimes> {
    let mut gaps = Vec::new();
    let mut cpu = Vec::new();
    let mut frame = start.clone();
    let mut last_finished = Instant::now();
    for step in -i64::from(warmup)..=i64::from(frames) {
        let began = Instant::now();
        // The last iteration draws nothing, and only waits for the last frame.
        let draws = step < i64::from(frames);
        if draws {
            let turn = DQuat::from_rotation_y(((step + 1) as f64 * TURN_DEGREES).to_radians());
            frame.viewpoint.pose.rotation = turn * start.viewpoint.pose.rotation;
            movers.advance(world, step);
            renderer.render(&world.extract(), &frame)?;
        }
        let submitted = Instant::now();
        renderer.wait_for_frames(draws.into())?;
        let finished = Instant::now();
        if draws && step >= 0 {
            cpu.push(milliseconds(began, submitted));
        }
        if step > 0 {
            gaps.push(milliseconds(last_finished, finished));
        }
        last_finished = finished;
    }
    Ok(FrameTimes {
        median: percentile(&mut gaps, 0.5),
        p99: percentile(&mut gaps, 0.99),
        cpu: percentile(&mut cpu, 0.5),
    })
}

pub(super) fn milliseconds(from: Instant, to: Instant) -> f64 {
    (to - from).as_secs_f64() * 1e3
}

/// The nearest-rank percentile.
fn percentile(values: &mut [f64], share: f64) -> f64 {
    debug_assert!(!values.is_empty());
    values.sort_by(f64::total_cmp);
    values[((values.len() as f64 * share).ceil() as usize).max(1) - 1]
}
