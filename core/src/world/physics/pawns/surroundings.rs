//! What is solid around a pawn, and sweeping the pawn through it.
//!
//! The pieces are gathered once for a move, relative to where the pawn began, so the arithmetic is as exact a million
//! kilometres from the origin as it is there.

use glam::DVec3;

use super::piece::{Nearest, Piece, Segment};
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::world::physics::shape::{Part, Shape};
use crate::world::physics::solids::{Layers, Role, Solids};
use crate::world::raycast::WorldBounds;

/// A piece that a path would dip into by less than this does not stop it. That is why a seam is not felt.
pub const GRAZE_M: f64 = 1e-4;
/// A sweep has arrived when it is this near.
const ARRIVED_M: f64 = 1e-7;
/// A piece this near is being touched.
const TOUCH_M: f64 = 2e-3;
const MAX_ADVANCES: u32 = 40;

/// A pawn's shape, and what it collides with.
#[derive(Clone, Copy)]
pub struct Capsule {
    /// Relative to the pawn's position.
    pub axis: Segment,
    pub radius: f64,
    pub layers: Layers,
    /// The pawn itself, which is no obstacle.
    pub slot: Option<Slot>,
}

impl Capsule {
    pub fn center(&self) -> DVec3 {
        self.axis[0].midpoint(self.axis[1])
    }

    fn bounds_at(&self, position: DVec3) -> WorldBounds {
        WorldBounds { min: self.axis[0], max: self.axis[1] }.moved(position).grown(self.radius + TOUCH_M)
    }
}

struct Obstacle {
    piece: Piece,
    bounds: WorldBounds,
    slot: Slot,
    role: Role,
}

/// Where a pawn touches a solid.
#[derive(Clone, Copy)]
pub struct Touch {
    pub slot: Slot,
    pub role: Role,
    pub point: DVec3,
    /// From the solid towards the pawn.
    pub normal: DVec3,
    /// Negative if they overlap.
    pub gap: f64,
}

/// The pieces near a pawn. All positions are relative to `origin`.
pub struct Surroundings {
    pub capsule: Capsule,
    pub origin: DVec3,
    obstacles: Vec<Obstacle>,
    /// The closed meshes that the pawn's centre is inside, at `origin`. None of their triangles need be near.
    buried_in: Vec<(Slot, Role)>,
}

impl Surroundings {
    /// Gathers all that the pawn could touch at any position within `reach` of `origin`, along each axis.
    pub fn gather(solids: &Solids, capsule: Capsule, origin: DVec3, reach: DVec3) -> Self {
        let region = capsule.bounds_at(-reach).union(capsule.bounds_at(reach));
        let mut found = Self { capsule, origin, obstacles: Vec::new(), buried_in: Vec::new() };
        for (slot, solid) in solids.near(region.moved(origin)) {
            if solid.blocks() && Some(slot) != capsule.slot && solid.layers.meet(capsule.layers) {
                solid.parts_near(region.moved(origin)).for_each(|(pose, part)| {
                    found.add(part, Pose { position: pose.position - origin, ..pose }, (slot, solid.role), region);
                });
            }
        }
        found
    }

    fn add(&mut self, part: &Part, solid_pose: Pose, (slot, role): (Slot, Role), region: WorldBounds) {
        let pose = part.pose_in(solid_pose);
        let mut add = |piece: Piece| {
            let bounds = piece.bounds();
            if bounds.intersects(region) {
                self.obstacles.push(Obstacle { piece, bounds, slot, role });
            }
        };
        match part.shape {
            Shape::Box { half } => add(Piece::Box { pose, half }),
            Shape::Capsule { radius, half_length } => {
                add(Piece::Capsule {
                    axis: [-half_length, half_length].map(|y| pose.transform_point(DVec3::Y * y)),
                    radius,
                });
            }
            Shape::Surface(ref surface) => {
                let inverse = Pose::IDENTITY.relative_to(pose);
                surface.triangles_in(region.posed(inverse), |corners| {
                    add(Piece::Triangle(corners.map(|it| pose.transform_point(it))))
                });
                if surface.contains(inverse.transform_point(self.capsule.center())) {
                    self.buried_in.push((slot, role));
                }
            }
        }
    }

    /// Drops the pieces of these solids.
    pub fn ignore(&mut self, ignored: impl Fn(Slot, Role) -> bool) {
        self.obstacles.retain(|obstacle| !ignored(obstacle.slot, obstacle.role));
    }

    #[inline]
    fn nearest(&self, obstacle: &Obstacle, position: DVec3) -> Option<Nearest> {
        obstacle.piece.nearest(self.capsule.axis.map(|end| end + position))
    }

    fn touch(&self, obstacle: &Obstacle, Nearest { point, normal, distance }: Nearest) -> Touch {
        Touch { slot: obstacle.slot, role: obstacle.role, point, normal, gap: distance - self.capsule.radius }
    }

    fn around(&self, bounds: WorldBounds) -> impl Iterator<Item = &Obstacle> {
        self.obstacles.iter().filter(move |obstacle| obstacle.bounds.intersects(bounds))
    }

    /// What the pawn touches or overlaps at a position, other than what its axis is inside.
    pub fn touches(&self, position: DVec3) -> impl Iterator<Item = Touch> {
        let near = self.around(self.capsule.bounds_at(position));
        near.filter_map(move |it| Some(self.touch(it, self.nearest(it, position)?))).filter(|it| it.gap < TOUCH_M)
    }

    /// The solids that the pawn's axis is inside at `origin`, some more than once. Nothing shows the way out of those.
    pub fn embedded_in(&self) -> impl Iterator<Item = (Slot, Role)> {
        let near = self.around(self.capsule.bounds_at(DVec3::ZERO));
        let pierced = near.filter(|it| self.nearest(it, DVec3::ZERO).is_none()).map(|it| (it.slot, it.role));
        pierced.chain(self.buried_in.iter().copied())
    }

    /// The first piece that stops a straight move, and the fraction of the move that is free.
    pub fn sweep(&self, from: DVec3, by: DVec3) -> Option<(f64, Touch)> {
        let radius = self.capsule.radius;
        let mut first: Option<(f64, Touch)> = None;
        for obstacle in self.around(self.capsule.bounds_at(from).union(self.capsule.bounds_at(from + by))) {
            let Some(start) = self.nearest(obstacle, from) else { continue };
            let limit = first.map_or(1.0, |(fraction, _)| fraction);
            let Some((fraction, nearest)) = self.advance(obstacle, (from, by), (0.0, start), radius, limit) else {
                continue;
            };
            let is_sooner = first.is_none() || fraction < limit;
            // The whole line is tried, or small moves could each sink a little further into a wall.
            if is_sooner
                && self.advance(obstacle, (from, by), (fraction, nearest), radius - GRAZE_M, f64::MAX).is_some()
            {
                first = Some((fraction, self.touch(obstacle, nearest)));
            }
        }
        first
    }

    /// Conservative advancement along a line, until the piece is `distance` away. The distance to a convex piece is a
    /// convex function of the fraction, so Newton's steps never pass the answer, and once it grows it grows for good.
    #[inline]
    fn advance(
        &self,
        obstacle: &Obstacle,
        (from, by): (DVec3, DVec3),
        (mut fraction, mut nearest): (f64, Nearest),
        distance: f64,
        limit: f64,
    ) -> Option<(f64, Nearest)> {
        for _ in 0..MAX_ADVANCES {
            let closing = -by.dot(nearest.normal);
            // Sliding leaves a move parallel to a face, but for rounding.
            if closing <= 0.0 || closing * closing <= 1e-16 * by.length_squared() {
                return None;
            }
            if nearest.distance - distance <= ARRIVED_M {
                break;
            }
            fraction += (nearest.distance - distance) / closing;
            if fraction > limit {
                return None;
            }
            nearest = self.nearest(obstacle, from + by * fraction).unwrap_or(Nearest { distance, ..nearest });
        }
        Some((fraction, nearest))
    }

    /// Moves as far as it can, sliding along what it meets. Returns where it ends.
    pub fn slide(&self, mut position: DVec3, by: DVec3, mut on_touch: impl FnMut(Touch)) -> DVec3 {
        let mut rest = by;
        let mut last_normal: Option<DVec3> = None;
        for _ in 0..5 {
            let Some((fraction, touch)) = self.sweep(position, rest) else { return position + rest };
            on_touch(touch);
            position += rest * fraction;
            let blocked = rest * (1.0 - fraction);
            rest = blocked.reject_from_normalized(touch.normal);
            if let Some(last) = last_normal.replace(touch.normal).filter(|last| rest.dot(*last) < 0.0) {
                rest = blocked.project_onto_normalized(last.cross(touch.normal).normalize_or_zero());
            }
            if rest.dot(by) <= 1e-12 * by.length_squared() {
                break;
            }
        }
        position
    }

    /// Whether a segment meets no piece.
    pub fn is_clear(&self, segment @ [from, to]: Segment) -> bool {
        self.around(WorldBounds { min: from.min(to), max: from.max(to) }).all(|it| it.piece.nearest(segment).is_some())
    }

    /// The height and the normal of the highest face on the vertical line through a point, within `reach` of it.
    pub fn top_at(&self, point: DVec3, reach: f64) -> Option<(f64, DVec3)> {
        let line = WorldBounds { min: point - DVec3::Y * reach, max: point + DVec3::Y * reach };
        let tops = self.around(line).filter_map(|it| it.piece.top_at(point));
        tops.filter(|(height, _)| (height - point.y).abs() <= reach).max_by(|a, b| a.0.total_cmp(&b.0))
    }
}
