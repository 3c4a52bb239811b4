//! Moves a cutter's faces by less than can be seen, so that rounding errors leave no paper-thin skins or dents.
//!
//! Only faces across an axis of the cutting space can coincide exactly in floating point. Those are snapped to any such
//! face nearby, of the target or of another cutter. Every other face is pushed outwards by more than its rounding error.
//!
//! Where faces coincide with empty space on both sides, the boolean library now and then leaves a sheet of no thickness
//! between them. So there the cutter overshoots, by too little to show in the `f32` result.

use glam::{DMat3, DVec3};

use super::FLUSH_M;
use super::solid::{Solid, area_vector};

/// The least that a slanted face is pushed outwards.
const MIN_PUSH_M: f64 = 1e-5;
/// A bound on a mesh's rounding error, relative to its size. Meshes are `f32`.
const RELATIVE_ERROR: f64 = 2.0 * f32::EPSILON as f64;
/// Relative to the size of the solids. It is a thousand times the library's own tolerance.
const RELATIVE_OVERSHOOT: f64 = 1e-9;
/// At a very sharp corner, a point would otherwise move many times as far as its faces.
const MAX_POINT_MOVE_IN_PUSHES: f64 = 8.0;
/// The cosine of the largest angle between a face's normal and the axis that it lies across.
const ACROSS_AXIS: f64 = 0.999_999;

/// A plane across an axis, in which some face lies.
struct Plane {
    coordinate: f64,
    /// Whether some face has empty space on the plane's lower side, and on its upper side.
    is_open: [bool; 2],
}

/// The axis that a face lies across, and the side that it faces: 0 for the lower, and 1 for the upper.
type Facing = (usize, usize);

pub(super) struct Flush {
    /// For each axis, in ascending order.
    planes: [Vec<Plane>; 3],
    target_reach: f64,
    /// Nearer faces are snapped together.
    tolerance: f64,
    /// How far a slanted face is pushed.
    pub push: f64,
}

impl Flush {
    pub fn against(target: &Solid) -> Self {
        let target_reach = target.reach();
        let error = RELATIVE_ERROR * target_reach;
        let mut flush =
            Self { planes: Default::default(), target_reach, tolerance: FLUSH_M + error, push: MIN_PUSH_M + error };
        // A round target touches its box with only an edge or a point.
        for (side, corner) in target.bounds().into_iter().enumerate() {
            for axis in 0..3 {
                flush.plane_near(axis, corner[axis]).is_open[side] = true;
            }
        }
        for &triangle in &target.triangles {
            let corners = target.corners(triangle);
            if let Some((axis, side)) = flush.facing(corners) {
                flush.plane_near(axis, corners[0][axis]).is_open[side] = true;
            }
        }
        flush
    }

    pub fn fit(&mut self, cutter: &mut Solid) {
        // For each point, the least-squares system for the move that pushes each of its faces as far as it should go.
        let mut systems = vec![(DMat3::IDENTITY * 1e-9, DVec3::ZERO); cutter.points.len()];
        let mut snapped = vec![[None; 3]; cutter.points.len()];
        let overshoot = RELATIVE_OVERSHOOT * self.target_reach.max(cutter.reach());
        for &triangle in &cutter.triangles {
            let corners = cutter.corners(triangle);
            let normal = area_vector(corners).normalize_or_zero();
            let plane = self.facing(corners).map(|facing| (facing.0, self.snap(facing, corners[0], overshoot)));
            for index in triangle.map(|index| index as usize) {
                let (matrix, wanted) = &mut systems[index];
                *matrix += DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
                match plane {
                    Some((axis, coordinate)) => snapped[index][axis] = Some(coordinate),
                    None => *wanted += normal * self.push,
                }
            }
        }
        for ((point, (matrix, wanted)), snapped) in cutter.points.iter_mut().zip(systems).zip(snapped) {
            let shift = matrix.inverse() * wanted;
            if shift.is_finite() {
                *point += shift.clamp_length_max(MAX_POINT_MOVE_IN_PUSHES * self.push);
            }
            *point = DVec3::from([0, 1, 2].map(|axis| snapped[axis].unwrap_or(point[axis])));
        }
    }

    /// `None` for a slanted triangle.
    fn facing(&self, corners @ [a, b, c]: [DVec3; 3]) -> Option<Facing> {
        let normal = area_vector(corners).try_normalize()?;
        let axis = normal.abs().max_position();
        let depth = (a.max(b).max(c) - a.min(b).min(c))[axis];
        let is_across = normal[axis].abs() >= ACROSS_AXIS && depth <= self.tolerance;
        is_across.then_some((axis, usize::from(normal[axis] > 0.0)))
    }

    /// The coordinate at which a cutter's face through `point` is to lie.
    fn snap(&mut self, (axis, side): Facing, point: DVec3, overshoot: f64) -> f64 {
        let plane = self.plane_near(axis, point[axis]);
        plane.is_open[1 - side] = true;
        plane.coordinate + if plane.is_open[side] { [-overshoot, overshoot][side] } else { 0.0 }
    }

    /// The nearest known plane within the tolerance. If there is none, one is added at `coordinate`.
    fn plane_near(&mut self, axis: usize, coordinate: f64) -> &mut Plane {
        let planes = &mut self.planes[axis];
        let next = planes.partition_point(|plane| plane.coordinate < coordinate);
        let distance = |&index: &usize| (planes[index].coordinate - coordinate).abs();
        let neighbours = next.saturating_sub(1)..planes.len().min(next + 1);
        let nearest = neighbours.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let index = nearest.filter(|index| distance(index) <= self.tolerance).unwrap_or_else(|| {
            planes.insert(next, Plane { coordinate, is_open: [false; 2] });
            next
        });
        &mut planes[index]
    }
}
