//! Culling, detail, rasterisation, overlays and residency.

mod coplanar;
mod culling;
mod detail;
mod overlays;
mod portable;
mod rasterising;
mod residency;

use jarvig_core::component::{Mesh, Transform};
use jarvig_core::glam::{DQuat, DVec3, EulerRot, dvec3};
use jarvig_core::{EntityUuid, Pose, SceneWorld};
use jarvig_render::{Frame, ViewMode, Viewpoint};

use crate::stage::{Shot, Stage, material};

const SIZE: [u32; 2] = [160, 90];
const MIDDLE: [u32; 2] = [80, 45];

fn looking(from: DVec3, yaw_deg: f64, pitch_deg: f64) -> Viewpoint {
    let rotation = DQuat::from_euler(EulerRot::YXZ, yaw_deg.to_radians(), pitch_deg.to_radians(), 0.0);
    Viewpoint::perspective(Pose::new(from, rotation), 60.0, 0.1)
}

/// An empty world, seen from 5 m up the Z axis. Normals show every triangle that differs.
fn empty_stage() -> Stage {
    let mut frame = Frame::new(looking(dvec3(0.0, 0.0, 5.0), 0.0, 0.0), SIZE);
    frame.mode = ViewMode::Normal;
    Stage::of(SceneWorld::new_session(), frame)
}

/// It has `2 * segments * (segments / 2 - 1)` triangles.
fn sphere(radius_m: f64, segments: u32) -> Mesh {
    let mut mesh = Mesh::sphere(radius_m);
    if let Mesh::Sphere(sphere) = &mut mesh {
        (sphere.segments, sphere.rings) = (segments, segments / 2);
    }
    mesh
}

fn put(stage: &mut Stage, transform: Transform, mesh: Mesh) -> EntityUuid {
    stage.add_mesh(transform, mesh, material([0.5; 3], 0.0, 0.5))
}

/// Cubes and spheres all around the origin, on a floor, with a wall close behind the origin.
fn crowd(side: u32) -> Stage {
    let mut stage = empty_stage();
    put(&mut stage, Transform::at(dvec3(0.0, -1.0, 0.0)), Mesh::floor(150.0, 150.0));
    put(&mut stage, Transform::at(dvec3(1.0, 1.0, -1.0)).scaled(dvec3(9.0, 4.0, 0.2)), Mesh::cube(1.0));
    for index in 0..side * side {
        let place = 3.0 * (dvec3(f64::from(index % side), 0.0, f64::from(index / side)) - f64::from(side / 2) + 0.5);
        let transform = Transform::at(place.with_y(-0.4)).rotated(DQuat::from_rotation_y(f64::from(index)));
        put(&mut stage, transform, if index % 3 == 0 { sphere(0.6, 48) } else { Mesh::cube(1.0) });
    }
    stage
}

fn differing_pixels(a: &Shot, b: &Shot, tolerance: u8) -> usize {
    let pairs = a.0.rgba.chunks(4).zip(b.0.rgba.chunks(4));
    pairs.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance)).count()
}

/// Every entity that the last frame shows.
fn shown(stage: &mut Stage) -> Vec<EntityUuid> {
    stage.renderer.pick_rect(&stage.world.extract(), [0, 0], stage.frame.size).unwrap()
}

fn picked(stage: &mut Stage, pixel: [u32; 2]) -> Option<EntityUuid> {
    stage.renderer.pick(&stage.world.extract(), pixel).unwrap().map(|pick| pick.entity)
}
