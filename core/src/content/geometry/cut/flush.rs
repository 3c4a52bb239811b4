//! Moves a cutter's faces by less than can be seen, so that rounding errors leave no paper-thin skins or dents.
//!
//! The boolean library is right about faces that coincide exactly, and only faces across an axis of the cutting space
//! can do that in floating point. So those are snapped to any such face nearby, of the target or of another cutter.
//! Every other face is pushed outwards by more than its rounding error.

use glam::{DMat3, DVec3};

use super::FLUSH_M;
use super::solid::{Solid, area_vector};

/// The least that a slanted face is pushed outwards.
const MIN_PUSH_M: f64 = 1e-5;
/// A bound on a mesh's rounding error, relative to its size. Meshes are `f32`.
const RELATIVE_ERROR: f64 = 2.0 * f32::EPSILON as f64;
/// At a very sharp corner, a point would otherwise move many times as far as its faces.
const MAX_POINT_MOVE_IN_PUSHES: f64 = 8.0;
/// The cosine of the largest angle between a face's normal and the axis that it lies across.
const ACROSS_AXIS: f64 = 0.999_999;

pub(super) struct Flush {
    /// For each axis, the coordinates of the faces across it, in ascending order.
    planes: [Vec<f64>; 3],
    /// Nearer faces are snapped together.
    tolerance: f64,
    /// How far a slanted face is pushed.
    pub push: f64,
}

impl Flush {
    pub fn against(target: &Solid) -> Self {
        let error = RELATIVE_ERROR * target.reach();
        let mut flush = Self { planes: Default::default(), tolerance: FLUSH_M + error, push: MIN_PUSH_M + error };
        // A round target touches its box with only an edge or a point.
        for corner in target.bounds() {
            for axis in 0..3 {
                flush.snap(axis, corner[axis]);
            }
        }
        for &triangle in &target.triangles {
            let corners = target.corners(triangle);
            if let Some(axis) = flush.axis_across(corners) {
                flush.snap(axis, corners[0][axis]);
            }
        }
        flush
    }

    pub fn fit(&mut self, cutter: &mut Solid) {
        // For each point, the least-squares system for the move that pushes each of its faces as far as it should go.
        let mut systems = vec![(DMat3::IDENTITY * 1e-9, DVec3::ZERO); cutter.points.len()];
        let mut snapped = vec![[None; 3]; cutter.points.len()];
        for &triangle in &cutter.triangles {
            let corners = cutter.corners(triangle);
            let normal = area_vector(corners).normalize_or_zero();
            let plane = self.axis_across(corners).map(|axis| (axis, self.snap(axis, corners[0][axis])));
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

    /// The axis that a triangle lies across, if there is one.
    fn axis_across(&self, corners @ [a, b, c]: [DVec3; 3]) -> Option<usize> {
        let normal = area_vector(corners).try_normalize()?.abs();
        let axis = normal.max_position();
        let depth = (a.max(b).max(c) - a.min(b).min(c))[axis];
        (normal[axis] >= ACROSS_AXIS && depth <= self.tolerance).then_some(axis)
    }

    /// The nearest known plane within the tolerance. If there is none, `coordinate` becomes one.
    fn snap(&mut self, axis: usize, coordinate: f64) -> f64 {
        let planes = &mut self.planes[axis];
        let next = planes.partition_point(|&plane| plane < coordinate);
        let neighbours = planes[next.saturating_sub(1)..].iter().take(2).copied();
        let distance = |plane: &f64| (plane - coordinate).abs();
        let nearest = neighbours.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.filter(|plane| distance(plane) <= self.tolerance).unwrap_or_else(|| {
            planes.insert(next, coordinate);
            coordinate
        })
    }
}
