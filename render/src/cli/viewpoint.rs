//! Where `jarvig-render` looks from.

use glam::{DQuat, DVec3, EulerRot};
use jarvig_core::internal::cli::say;
use jarvig_core::internal::project::ViewportPose;
use jarvig_core::{Level, Pose, RuntimeWorld};

use crate::Viewpoint;

const FRAMING_YAW_DEG: f64 = 30.0;
const FRAMING_PITCH_DEG: f64 = -25.0;

/// The active camera, the editor's saved view, or a view of the whole level. Never another Camera.
pub(super) fn choose(level: &Level, world: &RuntimeWorld, [width, height]: [u32; 2]) -> Viewpoint {
    if let Some(active) = world.active_camera() {
        return Viewpoint::of_camera(active.pose, &active.camera);
    }
    let reason = match world.settings().startup_camera {
        Some(_) => "The level's startup camera is disabled",
        None => "The level names no startup camera",
    };
    let pose = match level.path.as_deref().and_then(ViewportPose::of_level) {
        Some(saved) => {
            say(format_args!("{reason}, so there is no active camera. This is the editor's saved view."));
            saved.pose()
        }
        None => {
            say(format_args!("{reason}, so there is no active camera. This view frames the whole level."));
            framing(world, f64::from(width) / f64::from(height))
        }
    };
    Viewpoint::perspective(pose, ViewportPose::VERTICAL_FOV_DEG, ViewportPose::NEAR_M)
}

/// The nearest pose at the framing angles that has every corner of the level's box in view.
fn framing(world: &RuntimeWorld, aspect: f64) -> Pose {
    let rotation = DQuat::from_euler(EulerRot::YXZ, FRAMING_YAW_DEG.to_radians(), FRAMING_PITCH_DEG.to_radians(), 0.0);
    let (center, size) = world.bounds().map_or((DVec3::ZERO, DVec3::ONE), |bounds| (bounds.center(), bounds.size()));
    let spread = 0.9 * (ViewportPose::VERTICAL_FOV_DEG.to_radians() / 2.0).tan();
    let needed = |corner: u32| {
        let signs = DVec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 }));
        let seen = rotation.conjugate() * (size * signs);
        seen.z + ((seen.x.abs() / aspect).max(seen.y.abs()) / spread).max(2.0 * f64::from(ViewportPose::NEAR_M))
    };
    Pose::new(center + rotation * DVec3::Z * (0..8).map(needed).fold(0.0, f64::max), rotation)
}
