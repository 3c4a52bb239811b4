//! Where `jarvig-render` looks from.

use glam::{DQuat, DVec3, EulerRot, dvec2};
use jarvig_core::internal::arrange::framing_distance;
use jarvig_core::internal::cli::print_message;
use jarvig_core::internal::project::ViewportPose;
use jarvig_core::internal::startup_camera::CameraReference;
use jarvig_core::{Level, Pose, RuntimeWorld};

use crate::frame::Viewpoint;

const FRAMING_YAW_DEG: f64 = 30.0;
const FRAMING_PITCH_DEG: f64 = -25.0;

/// The active camera, the editor's saved view, or a view of the whole level. Never another Camera.
pub(super) fn choose(level: &Level, world: &RuntimeWorld, [width, height]: [u32; 2]) -> Viewpoint {
    if let Some(active) = world.active_camera() {
        return Viewpoint::of_camera(active.pose, &active.camera);
    }
    let reason = CameraReference::of(world).why_none().unwrap_or_default();
    let pose = match level.path.as_deref().and_then(ViewportPose::of_level) {
        Some(saved) => {
            print_message(format_args!("There is no active camera: {reason}. This is the editor's saved view."));
            saved.pose()
        }
        None => {
            print_message(format_args!("There is no active camera: {reason}. This view frames the whole level."));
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
    let distance = framing_distance(size, rotation, dvec2(aspect, 1.0) * spread, false);
    Pose::new(center + rotation * DVec3::Z * distance, rotation)
}
