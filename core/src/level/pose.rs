//! A position and a rotation.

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
    /// Where.
    pub position: DVec3,
    /// Facing which way: a unit quaternion.
    pub rotation: DQuat,
}

impl Pose {
    /// At the origin, unturned.
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY };

    /// Normalises the rotation. One with no length counts as no rotation.
    #[inline]
    pub fn new(position: DVec3, rotation: DQuat) -> Self {
        let squared = rotation.length_squared();
        let rotation = match squared {
            _ if (squared - 1.0).abs() < 1e-14 => rotation,
            _ if squared.is_normal() => rotation / squared.sqrt(),
            _ => DQuat::IDENTITY,
        };
        Self { position, rotation }
    }

    /// The direction that cameras look in and lights shine in: the local -Z.
    pub fn forward(self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// A point of this frame, in the frame around it.
    #[inline]
    pub fn transform_point(self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }

    /// This pose as seen from `frame`: `frame * pose.relative_to(frame)` is `pose`.
    pub fn relative_to(self, frame: Self) -> Self {
        let back = frame.rotation.conjugate();
        Self::new(back * (self.position - frame.position), back * self.rotation)
    }
}

/// `parent * local` is the child's pose.
impl std::ops::Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, local: Self) -> Self {
        // Finite offsets can add up to infinity, which must not enter a world.
        let position = Some(self.transform_point(local.position)).filter(|position| position.is_finite());
        Self::new(position.unwrap_or(self.position), self.rotation * local.rotation)
    }
}
