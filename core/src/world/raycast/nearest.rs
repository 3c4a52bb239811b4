//! Choosing the nearest of a ray's hits, whatever order they are found in.

use super::{Ray, RayHit};
use crate::level::scene::EntityRef;

/// Rounding can put a hit a little before the box around it. So boxes are still searched this far beyond a hit, and
/// further by a fraction of the coordinates involved.
const SLACK_M: f64 = 1e-6;
const SLACK_FRACTION: f64 = 1e-12;

pub(super) struct Nearest<'a> {
    /// The ray, shortened to the part in which a hit can still be the nearest.
    pub ray: Ray,
    best: Option<(RayHit, EntityRef<'a>)>,
}

impl<'a> Nearest<'a> {
    pub fn along(ray: Ray) -> Self {
        Self { ray, best: None }
    }

    /// Of two hits at the same distance, that on the later entity in the file, or the newer one, is kept.
    pub fn offer(&mut self, entity: EntityRef<'a>, hit: Option<RayHit>) {
        let Some(hit) = hit else { return };
        let is_better = self.best.is_none_or(|(best, other)| {
            hit.distance < best.distance
                || (hit.distance == best.distance && entity.creation_order() > other.creation_order())
        });
        if is_better {
            let slack = SLACK_M + SLACK_FRACTION * (hit.distance + self.ray.origin.abs().max_element());
            self.ray.max_distance = self.ray.max_distance.min(hit.distance + slack);
            self.best = Some((hit, entity));
        }
    }

    pub fn hit(&self) -> Option<RayHit> {
        self.best.map(|(hit, _)| hit)
    }
}
