//! The cylinder and the cone, which stand on a round base.

use std::f64::consts::TAU;

use glam::{DVec3, dvec3};

use super::MeshData;
use super::block::push_face;

/// The outline of the base, at a height of 0. It runs counter-clockwise seen from above.
struct Ring {
    points: Vec<DVec3>,
    center: DVec3,
}

impl Ring {
    /// The ring is stretched to touch all four sides of its box, as a polygon with few sides otherwise would not.
    fn new(half: DVec3, segments: u32) -> Self {
        let on_circle = |segment| {
            let (sin, cos) = (TAU * f64::from(segment) / f64::from(segments)).sin_cos();
            dvec3(cos, 0.0, -sin)
        };
        let min = (0..segments).map(on_circle).fold(DVec3::NEG_Y, DVec3::min);
        let max = (0..segments).map(on_circle).fold(DVec3::Y, DVec3::max);
        let radii = 2.0 * half / (max - min);
        let center = -min.midpoint(max) * radii;
        let points = (0..segments).map(|segment| (center + on_circle(segment) * radii).clamp(-half, half)).collect();
        Self { points, center }
    }

    /// The point after the last is the first.
    fn point(&self, index: usize, y: f64) -> DVec3 {
        self.points[index % self.points.len()].with_y(y)
    }

    /// The smooth normal at a point: halfway between those of its two sides. `slant(point)` runs up a side from there.
    fn normal(&self, index: usize, slant: impl Fn(DVec3) -> DVec3) -> DVec3 {
        let [before, here, after] = [index + self.points.len() - 1, index, index + 1].map(|it| self.point(it, 0.0));
        let [first, second] = [here - before, after - here].map(|edge| edge.cross(slant(here)).normalize());
        (first + second).normalize()
    }

    fn u(&self, index: usize) -> f32 {
        index as f32 / self.points.len() as f32
    }

    /// Adds the disc that closes the top, if `y` is positive, or the bottom.
    fn push_cap(&self, mesh: &mut MeshData, y: f64, half: DVec3) {
        let mut corners: Vec<DVec3> = self.points.iter().map(|point| point.with_y(y)).collect();
        if y < 0.0 {
            corners.reverse();
        }
        push_face(mesh, &corners, half);
    }
}

pub(super) fn cylinder(half: DVec3, segments: u32, smooth: bool) -> MeshData {
    let ring = Ring::new(half, segments);
    let corner = |index, y: f64| {
        (ring.point(index, y), ring.normal(index, |_| DVec3::Y), [ring.u(index), if y > 0.0 { 0.0 } else { 1.0 }])
    };
    let mut mesh = MeshData::default();
    for from in 0..segments as usize {
        let to = from + 1;
        let corners = [corner(from, -half.y), corner(to, -half.y), corner(to, half.y), corner(from, half.y)];
        mesh.push_curved(corners, smooth);
    }
    ring.push_cap(&mut mesh, half.y, half);
    ring.push_cap(&mut mesh, -half.y, half);
    mesh
}

pub(super) fn cone(half: DVec3, segments: u32, smooth: bool) -> MeshData {
    let ring = Ring::new(half, segments);
    let normal = |index| ring.normal(index, |point| ring.center.with_y(2.0 * half.y) - point);
    let on_base = |index| (ring.point(index, -half.y), normal(index), [ring.u(index), 1.0]);
    let mut mesh = MeshData::default();
    for from in 0..segments as usize {
        let to = from + 1;
        // Each side has a tip of its own, with the normal and the U of the middle of its base.
        let tip_uv = [ring.u(from).midpoint(ring.u(to)), 0.0];
        let tip = (ring.center.with_y(half.y), (normal(from) + normal(to)).normalize(), tip_uv);
        mesh.push_curved([on_base(from), on_base(to), tip], smooth);
    }
    ring.push_cap(&mut mesh, -half.y, half);
    mesh
}

/// The corners of the slices of a cylinder or, if it is `pointed`, of a cone. No slice's base has more than four.
pub(super) fn pieces(half: DVec3, segments: u32, pointed: bool) -> Vec<Vec<DVec3>> {
    let ring = Ring::new(half, segments);
    let slice = |first: usize| {
        let rim = first..=(first + 2).min(segments as usize);
        let mut corners = vec![ring.center.with_y(-half.y), ring.center.with_y(half.y)];
        corners.extend(rim.clone().map(|index| ring.point(index, -half.y)));
        if !pointed {
            corners.extend(rim.map(|index| ring.point(index, half.y)));
        }
        corners
    };
    (0..segments as usize).step_by(2).map(slice).collect()
}
