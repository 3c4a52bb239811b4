//! Solids, with geometry of the tests' own to say how deep a pawn is in one.

use jarvig_core::component::{Mesh, MeshRenderer, ParametricBlock, Terrain};
use jarvig_core::glam::{DVec3, Vec3Swizzles, dvec3};
use jarvig_core::{Entity, Pose};

use crate::physics::kit::*;

/// The room reaches this far from the origin along X and Z, and this high.
pub const ROOM: f64 = 4.0;
const WALL: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Box,
    Bevelled,
    Ball,
    Egg,
}

#[derive(Clone, Copy, Debug)]
pub struct Solid {
    pub pose: Pose,
    pub size: DVec3,
    pub form: Form,
}

impl Solid {
    pub fn entity(self) -> Entity {
        let stretched = slab("Solid", DVec3::ZERO, self.size);
        let entity = match self.form {
            Form::Ball | Form::Egg => stretched.with(MeshRenderer::new(Mesh::sphere(0.5))),
            _ if self.size.min_element() < ParametricBlock::MIN_SIZE_M => stretched,
            Form::Box => block("Solid", DVec3::ZERO, self.size),
            Form::Bevelled => Entity::new("Solid").with(made(|it: &mut ParametricBlock| {
                (it.size_m, it.bevel_m) = (self.size, 0.2 * self.size.min_element())
            })),
        };
        placed(entity, self.pose)
    }

    /// A box that is all inside it.
    pub fn core(self) -> Self {
        Self { size: self.size * if self.form == Form::Box { 1.0 } else { 0.55 }, form: Form::Box, ..self }
    }

    pub fn distance_to_point(self, point: DVec3) -> f64 {
        let local = self.pose.rotation.conjugate() * (point - self.pose.position);
        (local.abs() - self.size / 2.0).max(DVec3::ZERO).length()
    }

    /// The distance to a box is convex along a segment, so a ternary search finds the least.
    fn distance_to_segment(self, [mut from, mut to]: [DVec3; 2]) -> f64 {
        for _ in 0..30 {
            let [near, far] = [from.lerp(to, 1.0 / 3.0), from.lerp(to, 2.0 / 3.0)];
            if self.distance_to_point(near) < self.distance_to_point(far) { to = far } else { from = near }
        }
        self.distance_to_point(from)
    }

    /// How deep a capsule of the pawn's radius is in its bounding box, up to that radius.
    pub fn depth_of(self, axis: [DVec3; 2]) -> f64 {
        let is_near = self.distance_to_point(axis[0].midpoint(axis[1])) < HEIGHT;
        if is_near { RADIUS - self.distance_to_segment(axis) } else { -RADIUS }
    }
}

pub fn walker_axis(feet: DVec3) -> [DVec3; 2] {
    [RADIUS, HEIGHT - RADIUS].map(|height| feet + DVec3::Y * height)
}

pub fn room() -> impl Iterator<Item = Solid> {
    let half = dvec3(ROOM, ROOM / 2.0, ROOM);
    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(move |outward| Solid {
        pose: at(DVec3::Y * half.y + outward * (half + WALL / 2.0)),
        form: Form::Box,
        size: outward.abs() * WALL + (1.0 - outward.abs()) * (half + WALL) * 2.0,
    })
}

/// How far the lower side of a sphere of the pawn's radius is below a terrain, at the deepest of some points on it.
pub fn depth_in_terrain(terrain: &Terrain, centre: DVec3) -> f64 {
    let directions = (0..9).map(|number| dvec3(f64::from(number % 3 - 1), -1.0, f64::from(number / 3 - 1)).normalize());
    let points = directions.map(|direction| centre + direction * RADIUS);
    points.filter_map(|point| Some(terrain.height_at(point.xz())? - point.y)).fold(f64::MIN, f64::max)
}

#[test]
fn the_judge_measures_depth() {
    let diamond =
        Solid { pose: Pose::new(dvec3(0.9, 1.0, 0.0), yaw(45.0)), size: dvec3(1.0, 0.02, 1.0), form: Form::Box };
    assert_near!(diamond.depth_of(walker_axis(DVec3::ZERO)), RADIUS - (0.9 - 0.5_f64.sqrt()), 1e-6);
    let deepest = |feet| room().map(|it| it.depth_of(walker_axis(feet))).fold(f64::MIN, f64::max);
    assert_near!(deepest(DVec3::NEG_Y * 0.002), 0.002, 1e-4);
    assert_near!(deepest(dvec3(3.8, 1.0, 0.0)), 0.1, 1e-6);
    assert_near!(depth_in_terrain(&Terrain::flat([2, 2], 1.0), DVec3::Y * 0.2), 0.1, 1e-9);
}
