//! A rigid transform: a position and a rotation, with no scale.

use glam::{DQuat, DVec3};

/// A position and a rotation, in metres and double precision. +X is right, +Y is up and -Z is forward.
///
/// ```
/// use jarvig_core::Pose;
/// use jarvig_core::glam::{DQuat, DVec3};
///
/// let turned_left = Pose::new(DVec3::Y, DQuat::from_rotation_y(90_f64.to_radians()));
/// let one_step_on = turned_left * Pose::new(DVec3::NEG_Z, DQuat::IDENTITY);
/// assert!(one_step_on.position.abs_diff_eq(DVec3::new(-1.0, 1.0, 0.0), 1e-12));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// The position, in metres.
    pub position: DVec3,
    /// The rotation, as a unit quaternion.
    pub rotation: DQuat,
}

impl Pose {
    /// At the origin, with no rotation.
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY };

    /// Normalises the rotation. A quaternion that cannot be normalised, such as zero or NaN, becomes the identity.
    #[inline]
    pub fn new(position: DVec3, rotation: DQuat) -> Self {
        let length_squared = rotation.length_squared();
        let rotation = if (length_squared - 1.0).abs() < 1e-14 {
            rotation
        } else if length_squared.is_normal() {
            rotation / length_squared.sqrt()
        } else {
            DQuat::IDENTITY
        };
        Self { position, rotation }
    }

    /// Like [`new`](Self::new), but `None` if a number is not finite or the rotation cannot be normalised.
    pub fn try_new(position: DVec3, rotation: DQuat) -> Option<Self> {
        (position.is_finite() && rotation.length_squared().is_normal()).then(|| Self::new(position, rotation))
    }

    /// The direction that cameras look in and lights shine in: the local -Z.
    pub fn forward(self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// Transforms a point from this pose's local space to the space that the pose is in.
    #[inline]
    pub fn transform_point(self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }

    /// This pose in the local space of `frame`, so that `frame * pose.relative_to(frame)` is `pose`.
    pub fn relative_to(self, frame: Self) -> Self {
        let inverse_rotation = frame.rotation.conjugate();
        Self::new(inverse_rotation * (self.position - frame.position), inverse_rotation * self.rotation)
    }

    /// The pose at this fraction of the way to another.
    #[inline]
    pub(crate) fn towards(self, end: Self, fraction: f64) -> Self {
        // Adding the difference keeps a coordinate that did not change exact, however far from the origin it is.
        let position = self.position + (end.position - self.position) * fraction;
        Self::new(position, self.rotation.slerp(end.rotation, fraction))
    }
}

/// `parent * local` is the child's pose in the space that the parent's pose is in.
impl std::ops::Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, local: Self) -> Self {
        // Finite offsets can add up to infinity, which must not enter a world. The parent's position is used instead.
        let position = self.transform_point(local.position);
        let position = if position.is_finite() { position } else { self.position };
        Self::new(position, self.rotation * local.rotation)
    }
}
