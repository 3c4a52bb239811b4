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
    pub(crate) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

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
        Self::widened(local).scaled(scale).posed(pose)
    }

    /// The box stretched about the origin. A negative scale mirrors it.
    #[inline]
    pub(crate) fn scaled(self, scale: DVec3) -> Self {
        let [first, second] = [self.min * scale, self.max * scale];
        Self { min: first.min(second), max: first.max(second) }
    }

    /// The AABB of the box once it has been moved to `pose`.
    #[inline]
    pub(crate) fn posed(self, pose: Pose) -> Self {
        let center = pose.transform_point(self.min.midpoint(self.max));
        let half = DMat3::from_quat(pose.rotation).abs() * (self.size() / 2.0);
        Self { min: center - half, max: center + half }
    }

    #[inline]
    pub(crate) fn moved(self, by: DVec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    #[inline]
    pub(crate) fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// How far the box reaches from the origin.
    pub(crate) fn reach(self) -> f64 {
        self.min.abs().max(self.max.abs()).length()
    }

    #[inline]
    pub(crate) fn intersects(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub(crate) fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    #[inline]
    pub(crate) fn widened(local: Bounds) -> Self {
        Self { min: local.min.as_dvec3(), max: local.max.as_dvec3() }
    }
}
