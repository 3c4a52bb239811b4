//! Double-precision AABBs: the result of bounds queries, and the nodes of every BVH.

use glam::{DMat3, DVec3};

use crate::content::geometry::Bounds;
use crate::level::pose::Pose;

/// An axis-aligned bounding box (AABB) in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldBounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl WorldBounds {
    /// The box that contains nothing: the identity of [`union`](Self::union).
    pub(super) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// A box of zero size at this point.
    pub fn point(point: DVec3) -> Self {
        Self { min: point, max: point }
    }

    /// The centre of the box.
    pub fn center(self) -> DVec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The lengths of the sides.
    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The AABB of a local-space box after it is scaled and then moved to `pose`.
    pub(super) fn from_local(local: Bounds, pose: Pose, scale: DVec3) -> Self {
        let min = local.min.as_dvec3() * scale;
        let max = local.max.as_dvec3() * scale;
        let center = pose.transform_point(min.midpoint(max));
        let half = DMat3::from_quat(pose.rotation).abs() * ((max - min).abs() / 2.0);
        Self { min: center - half, max: center + half }
    }
}
