//! An entity's local position, rotation and scale.

use glam::{DQuat, DVec3};

use crate::format::fields::declare::record;
use crate::format::fields::{Hint, Rules, Unit};
use crate::level::pose::Pose;

/// How finely the position of something that moves is sent over a network.
pub(crate) const POSITION_STEP_M: f64 = 1.0 / 1024.0;
/// Likewise, each part of its quaternion. It then fits in 12 bits.
pub(crate) const ROTATION_STEP: f64 = std::f64::consts::FRAC_1_SQRT_2 / 2047.0;

record! {
    /// Position and rotation relative to the parent, and the scale of the entity's own geometry.
    pub struct Transform {
        /// Position in the parent's frame.
        translation: DVec3 = DVec3::ZERO, unit(Unit::Metres), streamed(POSITION_STEP_M);
        /// Rotation in the parent's frame, as a quaternion x, y, z, w. It is normalised when used.
        rotation: DQuat = DQuat::IDENTITY, hint(Hint::Rotation), streamed(ROTATION_STEP);
        /// Stretches this entity's own mesh, block or terrain. Children do not inherit it.
        scale: DVec3 = DVec3::ONE;
    }
}

impl Rules for Transform {}

impl Transform {
    /// A transform at this position, with no rotation and a scale of 1.
    pub fn at(translation: DVec3) -> Self {
        Self { translation, ..Self::default() }
    }

    /// Returns the transform with its rotation replaced.
    pub fn rotated(self, rotation: DQuat) -> Self {
        Self { rotation, ..self }
    }

    /// Returns the transform with its scale replaced.
    pub fn scaled(self, scale: DVec3) -> Self {
        Self { scale, ..self }
    }

    /// The position and the normalised rotation.
    #[inline]
    pub fn pose(&self) -> Pose {
        Pose::new(self.translation, self.rotation)
    }

    /// Returns the transform with the position and rotation of `pose`. The scale is unchanged.
    pub fn posed(self, pose: Pose) -> Self {
        Self { translation: pose.position, rotation: pose.rotation, ..self }
    }
}
