//! The axes of a vector, and the angles that a rotation is shown as.

use egui::Color32;
use glam::{DQuat, DVec3, EulerRot};
use jarvig_core::Pose;

use crate::theme::color;

/// The letter before one of several numbers, and its colour.
pub type Tag = (&'static str, Color32);

pub const XYZ: [Tag; 3] = [("X", color::AXES[0]), ("Y", color::AXES[1]), ("Z", color::AXES[2])];

/// Degrees about X, Y and Z, applied as yaw, then pitch, then roll.
pub fn degrees_of(rotation: DQuat) -> DVec3 {
    let (yaw, pitch, roll) = Pose::new(DVec3::ZERO, rotation).rotation.to_euler(EulerRot::YXZ);
    // Rounding keeps 90 from becoming 89.99999999999999 when another of the angles is edited.
    DVec3::new(pitch, yaw, roll).map(|angle| (angle.to_degrees() * 1e9).round() / 1e9)
}

/// The inverse of [`degrees_of`].
pub fn rotation_of(degrees: DVec3) -> DQuat {
    let radians = degrees.map(f64::to_radians);
    DQuat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)
}
