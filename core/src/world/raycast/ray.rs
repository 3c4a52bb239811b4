//! Rays, their hits, and the intersection tests against AABBs and triangles.

use glam::DVec3;

use super::bounds::WorldBounds;
use crate::format::entity_uuid::EntityUuid;
use crate::level::pose::Pose;
use crate::level::scene::EntityHandle;

/// Widens triangles and AABBs slightly, so that rounding cannot let a ray slip through an edge that two of them share.
pub(super) const EDGE_TOLERANCE: f64 = 1e-9;

/// A ray in world space, with an optional maximum length.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// The point where the ray starts.
    pub origin: DVec3,
    /// The ray's direction. A raycast normalises it.
    pub direction: DVec3,
    /// The ray's length in metres, which may be infinite.
    pub max_distance: f64,
}

impl Ray {
    /// An infinitely long ray. The direction is normalised, and a ray with a zero direction hits nothing.
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        Self { origin, direction: direction.normalize_or_zero(), max_distance: f64::INFINITY }
    }

    /// The same ray, ending after this many metres.
    pub fn within(self, max_distance: f64) -> Self {
        Self { max_distance, ..self }
    }

    /// The point at this distance along the ray.
    pub fn at(self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// The ray in a mesh's local space. Its direction is not normalised again, so distances stay in world units.
    pub(in crate::world) fn into_local(self, pose: Pose, scale: DVec3) -> Self {
        let inverse_rotation = pose.rotation.conjugate();
        let origin = inverse_rotation * (self.origin - pose.position) / scale;
        let direction = inverse_rotation * self.direction / scale;
        Self { origin, direction, ..self }
    }

    /// The slab test. Returns the distances at which the ray enters and leaves the box, clamped to the ray's length.
    #[inline]
    pub(in crate::world) fn intersect_aabb(&self, bounds: &WorldBounds) -> Option<(f64, f64)> {
        let mut enter = 0.0;
        let mut leave = self.max_distance;
        for axis in 0..3 {
            let low = bounds.min[axis] - self.origin[axis];
            let high = bounds.max[axis] - self.origin[axis];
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
        (enter.is_finite() && enter <= leave * (1.0 + EDGE_TOLERANCE)).then_some((enter, leave))
    }

    /// The Möller–Trumbore test. A back face is hit only if the triangle is `two_sided`.
    #[inline]
    pub(super) fn intersect_triangle(&self, [a, b, c]: [DVec3; 3], two_sided: bool) -> Option<SurfaceHit> {
        let edge_ab = b - a;
        let edge_ac = c - a;
        let offset = self.origin - a;
        let normal = edge_ab.cross(edge_ac);
        let facing = -self.direction.dot(normal);
        if facing == 0.0 || (facing < 0.0 && !two_sided) {
            return None;
        }
        let moment = offset.cross(self.direction);
        let u = edge_ac.dot(moment) / facing;
        let v = -edge_ab.dot(moment) / facing;
        let distance = offset.dot(normal) / facing;
        let inside = u >= -EDGE_TOLERANCE && v >= -EDGE_TOLERANCE && u + v <= 1.0 + EDGE_TOLERANCE;
        (inside && (0.0..=self.max_distance).contains(&distance))
            .then(|| SurfaceHit { distance, normal: normal * facing.signum() })
    }
}

/// A hit in a mesh's local space. The normal faces the ray and may have any length.
#[derive(Clone, Copy)]
pub(super) struct SurfaceHit {
    pub distance: f64,
    pub normal: DVec3,
}

/// The point where a ray hit an entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The entity's UUID.
    pub entity: EntityUuid,
    /// The entity's handle in the world that the ray was cast in.
    pub handle: EntityHandle,
    /// The distance from the ray's origin, in metres.
    pub distance: f64,
    /// The point of the hit, in world space.
    pub position: DVec3,
    /// The triangle's unit normal in world space, on the side that the ray came from.
    pub normal: DVec3,
}
