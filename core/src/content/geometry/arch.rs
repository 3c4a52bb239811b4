//! The arch: a box with a round-topped opening along Z.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, dvec2};

use super::MeshData;
use super::block::push_face;

/// The most of the width, and of the height, that the wall around the opening may take.
const THICKEST: f64 = 0.45;
/// The most of the opening's height that the curve may take. A wide, low opening gets a flatter curve.
const TALLEST_CURVE: f64 = 0.9;

#[derive(Clone, Copy)]
pub(crate) struct Arch {
    pub(super) half: DVec3,
    /// Of the half ellipse that tops the opening.
    radii: DVec2,
    /// The height at which the curve begins.
    spring: f64,
    segments: u32,
}

impl Arch {
    pub(super) fn new(half: DVec3, thickness: f64, segments: u32) -> Self {
        let thickest = THICKEST * 2.0 * half.x.min(half.y);
        let thickness = thickness.max(0.001).min(thickest);
        let half_width = half.x - thickness;
        let rise = half_width.min(TALLEST_CURVE * (2.0 * half.y - thickness));
        Self { half, radii: dvec2(half_width, rise), spring: half.y - thickness - rise, segments }
    }

    /// The direction to a point of the curve, which runs from +X to -X. The ends are exact.
    fn direction(self, index: u32) -> DVec2 {
        if index == self.segments {
            return DVec2::NEG_X;
        }
        DVec2::from_angle(PI * f64::from(index) / f64::from(self.segments))
    }

    fn curve_point(self, index: u32) -> DVec2 {
        self.direction(index) * self.radii + DVec2::Y * self.spring
    }

    pub(super) fn build(self) -> MeshData {
        let mut mesh = MeshData::default();
        self.push_ends(&mut mesh);
        self.push_straight_sides(&mut mesh);
        self.push_curve(&mut mesh);
        mesh
    }

    /// Adds the front and the back. Each is a fan from either top corner, and a triangle between those.
    fn push_ends(self, mesh: &mut MeshData) {
        let DVec3 { x, y, z } = self.half;
        let crown = self.segments / 2;
        let mut left = vec![dvec2(-x, y), dvec2(-x, -y), dvec2(-self.radii.x, -y)];
        left.extend((crown..=self.segments).rev().map(|index| self.curve_point(index)));
        let mut right = vec![dvec2(x, y)];
        right.extend((0..=crown).rev().map(|index| self.curve_point(index)));
        right.extend([dvec2(self.radii.x, -y), dvec2(x, -y)]);
        let middle = vec![dvec2(-x, y), self.curve_point(crown), dvec2(x, y)];
        for mut outline in [left, middle, right] {
            for depth in [z, -z] {
                let corners: Vec<DVec3> = outline.iter().map(|point| point.extend(depth)).collect();
                push_face(mesh, &corners, self.half);
                outline[1..].reverse();
            }
        }
    }

    /// Adds the faces from one end of the curve, around the outside, to its other end.
    fn push_straight_sides(self, mesh: &mut MeshData) {
        let DVec3 { x, y, z } = self.half;
        let right = [self.curve_point(0), dvec2(self.radii.x, -y), dvec2(x, -y), dvec2(x, y)];
        let left = right.iter().rev().map(|point| point.with_x(-point.x));
        let path: Vec<DVec2> = right.iter().copied().chain(left).collect();
        for (from, to) in path.iter().zip(&path[1..]) {
            push_face(mesh, &[from.extend(z), from.extend(-z), to.extend(-z), to.extend(z)], self.half);
        }
    }

    fn push_curve(self, mesh: &mut MeshData) {
        let z = self.half.z;
        let corner = |index: u32, depth: f64| {
            let normal = -(self.direction(index) / self.radii).normalize();
            let uv = [index as f32 / self.segments as f32, if depth > 0.0 { 0.0 } else { 1.0 }];
            (self.curve_point(index).extend(depth), normal.extend(0.0), uv)
        };
        for from in 0..self.segments {
            let to = from + 1;
            mesh.push_curved([corner(from, z), corner(to, z), corner(to, -z), corner(from, -z)], true);
        }
    }

    /// The corners of the two legs, and of the wall above each piece of the curve.
    pub(super) fn pieces(self) -> Vec<Vec<DVec3>> {
        let DVec3 { x, y, z } = self.half;
        let legs = [1.0, -1.0].map(|side| [dvec2(side * self.radii.x, -y), dvec2(side * x, -y)]);
        let spans = (0..self.segments).map(|index| [self.curve_point(index), self.curve_point(index + 1)]);
        let up_to_top = |base: [DVec2; 2]| {
            let outline = base.into_iter().flat_map(|point| [point, point.with_y(y)]);
            outline.flat_map(|point| [point.extend(z), point.extend(-z)]).collect()
        };
        legs.into_iter().chain(spans).map(up_to_top).collect()
    }
}
