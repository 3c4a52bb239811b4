//! Timing frames for `--frames`.

use std::time::Instant;

use glam::{DQuat, DVec3};
use jarvig_core::component::MeshRenderer;
use jarvig_core::{EntityHandle, Pose, RuntimeWorld};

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
        if let Err(error) = world.move_many(&self.0, |_, _, pose| pose.position.y += rise) {
            tracing::warn!("{error}");
        }
    }
}

/// The camera's pose `step` frames after `start`, or before it. In each frame it flies `fly_m` ahead, then turns left.
fn camera_pose(start: Pose, fly_m: f64, step: i64) -> Pose {
    let (turn, step) = (TURN_DEGREES.to_radians(), step as f64);
    let ahead = start.rotation * DVec3::NEG_Z * fly_m;
    // Seen from above, the steps are sides of a regular polygon. Its chord is exactly 0 at the start, as a sum is not.
    let chord = ahead.with_y(0.0) * ((step * turn / 2.0).sin() / (turn / 2.0).sin());
    let mut pose = start;
    pose.position += DQuat::from_rotation_y((step - 1.0) * turn / 2.0) * chord + DVec3::Y * (ahead.y * step);
    pose.rotation = DQuat::from_rotation_y(step * turn) * start.rotation;
    pose
}

/// A frame's time is the gap between two frames being seen finished, with two in flight.
///
/// The camera turns and flies throughout. The first timed frame has exactly the pose of `start`.
pub(super) fn time_frames(
    renderer: &mut Renderer,
    world: &mut RuntimeWorld,
    start: &Frame,
    movers: &Movers,
    fly_m: f64,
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
            frame.viewpoint.pose = camera_pose(start.viewpoint.pose, fly_m, step);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_camera_flies_where_it_looks_and_passes_through_its_start() {
        let rotation = DQuat::from_rotation_y(0.7) * DQuat::from_rotation_x(-0.3);
        let start = Pose::new(DVec3::new(3.1, 1.7, -20.3), rotation);
        assert_eq!(camera_pose(start, 0.25, 0), start);
        for step in -60..4000 {
            let [from, to] = [step, step + 1].map(|step| camera_pose(start, 0.25, step));
            assert!((to.position - from.position).abs_diff_eq(from.rotation * DVec3::NEG_Z * 0.25, 1e-9));
        }
    }
}
