//! A ray that is prepared for testing against many boxes.

use glam::DVec3;

use super::ray::EDGE_TOLERANCE;
use super::{Ray, WorldBounds};

/// The slab test of [`Ray::intersect_aabb`], with its divisions made once.
pub(in crate::world) struct Slabs {
    origin: DVec3,
    /// Infinite along an axis that the ray does not move on.
    inverse_direction: DVec3,
}

impl Slabs {
    pub fn of(ray: &Ray) -> Self {
        Self { origin: ray.origin, inverse_direction: ray.direction.recip() }
    }

    /// The distance at which the ray enters the box, if that is within `limit`.
    #[inline]
    pub fn enter(&self, bounds: &WorldBounds, limit: f64) -> Option<f64> {
        let low = (bounds.min - self.origin) * self.inverse_direction;
        let high = (bounds.max - self.origin) * self.inverse_direction;
        let is_forward = self.inverse_direction.cmpgt(DVec3::ZERO);
        let near = DVec3::select(is_forward, low, high);
        let far = DVec3::select(is_forward, high, low);
        // A ray in the plane of a face gives NaN, which these pass over. They are quicker than `max` and `min`.
        let later = |so_far: f64, next: f64| if next > so_far { next } else { so_far };
        let earlier = |so_far: f64, next: f64| if next < so_far { next } else { so_far };
        let enter = later(later(later(0.0, near.x), near.y), near.z);
        let leave = earlier(earlier(earlier(limit, far.x), far.y), far.z);
        (Self::is_within(enter, leave) && enter < f64::INFINITY).then_some(enter)
    }

    #[inline]
    pub fn is_within(distance: f64, limit: f64) -> bool {
        distance <= limit * (1.0 + EDGE_TOLERANCE)
    }
}
