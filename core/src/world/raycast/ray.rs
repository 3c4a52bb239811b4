//! Rays, what they hit, and boxes.

use glam::DVec3;

use crate::content::geometry::Bounds;
use crate::format::entity_uuid::EntityUuid;
use crate::level::pose::Pose;
use crate::level::scene::EntityHandle;

/// Lets a ray through a shared edge hit one of the two triangles, whichever way rounding falls.
const EDGE_SLACK: f64 = 1e-9;

/// A half-line, or its beginning.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Where it goes.
    pub direction: DVec3,
    /// Where it ends, in metres from its start.
    pub max_distance: f64,
}

impl Ray {
    /// A ray without end. The direction is normalised; a ray with none hits nothing.
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        Self { origin, direction: direction.normalize_or_zero(), max_distance: f64::INFINITY }
    }

    /// The same ray, ending after this many metres.
    pub fn within(self, max_distance: f64) -> Self {
        Self { max_distance, ..self }
    }

    /// The point at this distance.
    pub fn at(self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// The ray in the frame of a mesh. Its direction is stretched with it, so distances stay those of the world.
    pub(super) fn into_frame(self, pose: Pose, scale: DVec3) -> Self {
        let back = pose.rotation.conjugate();
        Self { origin: back * (self.origin - pose.position) / scale, direction: back * self.direction / scale, ..self }
    }

    /// The distances between which it is inside the box.
    #[inline]
    pub(super) fn crossing(&self, bounds: &WorldBounds) -> Option<(f64, f64)> {
        let (mut enter, mut leave) = (0.0, self.max_distance);
        for axis in 0..3 {
            let (low, high) = (bounds.min[axis] - self.origin[axis], bounds.max[axis] - self.origin[axis]);
            match self.direction[axis] {
                0.0 if low > 0.0 || high < 0.0 => return None,
                0.0 => {}
                speed => {
                    let (near, far) = if speed > 0.0 { (low, high) } else { (high, low) };
                    enter = f64::max(enter, near / speed);
                    leave = f64::min(leave, far / speed);
                }
            }
        }
        (enter.is_finite() && enter <= leave * (1.0 + EDGE_SLACK)).then_some((enter, leave))
    }

    /// Möller and Trumbore's test.
    #[inline]
    pub(super) fn hit_triangle(&self, [a, b, c]: [DVec3; 3], two_sided: bool) -> Option<SurfaceHit> {
        let (first, second, offset) = (b - a, c - a, self.origin - a);
        let normal = first.cross(second);
        let facing = -self.direction.dot(normal);
        if facing == 0.0 || (facing < 0.0 && !two_sided) {
            return None;
        }
        let moment = offset.cross(self.direction);
        let (u, v, distance) = (second.dot(moment) / facing, -first.dot(moment) / facing, offset.dot(normal) / facing);
        let inside = u >= -EDGE_SLACK && v >= -EDGE_SLACK && u + v <= 1.0 + EDGE_SLACK;
        (inside && (0.0..=self.max_distance).contains(&distance))
            .then(|| SurfaceHit { distance, normal: normal * facing.signum() })
    }
}

/// A hit in the frame of a mesh. The normal faces the ray and may have any length.
#[derive(Clone, Copy)]
pub(super) struct SurfaceHit {
    pub distance: f64,
    pub normal: DVec3,
}

/// Where a ray met an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The entity's saved identity.
    pub entity: EntityUuid,
    /// The entity's handle in the world that was asked.
    pub handle: EntityHandle,
    /// From the ray's origin, in metres.
    pub distance: f64,
    /// In the world.
    pub position: DVec3,
    /// The unit normal of the triangle, on the side that the ray came from.
    pub normal: DVec3,
}

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldBounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl WorldBounds {
    /// Holds nothing, and changes no box that it is united with.
    pub(super) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// A box of no size.
    pub fn point(point: DVec3) -> Self {
        Self { min: point, max: point }
    }

    /// The middle.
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

    /// The box around a mesh's box once it is stretched and placed.
    pub(super) fn of_placed(local: Bounds, pose: Pose, scale: DVec3) -> Self {
        let (min, max) = (local.min.as_dvec3() * scale, local.max.as_dvec3() * scale);
        let center = pose.transform_point(min.midpoint(max));
        let half = glam::DMat3::from_quat(pose.rotation).abs() * ((max - min).abs() / 2.0);
        Self { min: center - half, max: center + half }
    }
}
