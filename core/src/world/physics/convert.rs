//! Conversions to and from rapier's types. It has another version of glam than ours, so they go through arrays.

use glam::{DQuat, DVec3};
use rapier3d_f64::math;

use crate::level::pose::Pose;

#[inline]
pub fn to_vector(vector: DVec3) -> math::Vector {
    vector.to_array().into()
}

#[inline]
pub fn from_vector(vector: math::Vector) -> DVec3 {
    vector.to_array().into()
}

#[inline]
pub fn to_pose(pose: Pose) -> math::Pose {
    math::Pose::from_parts(to_vector(pose.position), math::Rotation::from_array(pose.rotation.to_array()))
}

#[inline]
pub fn from_pose(pose: &math::Pose) -> Pose {
    Pose::new(from_vector(pose.translation), DQuat::from_array(pose.rotation.to_array()))
}
