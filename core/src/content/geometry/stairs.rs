//! Shapes that rise towards -Z, and are the same all along X: the ramp and the stairs.

use glam::{DVec2, DVec3, dvec2, dvec3};

use super::MeshData;
use super::block::push_face;

pub(super) fn ramp(half: DVec3) -> MeshData {
    extrude(&[dvec2(-half.z, -half.y), dvec2(half.z, -half.y), dvec2(-half.z, half.y)], half)
}

pub(super) fn stairs(half: DVec3, steps: u32) -> MeshData {
    let mut profile = vec![dvec2(-half.z, -half.y)];
    for step in 0..steps {
        let foot = foot_of(step, steps, half);
        profile.extend([foot, foot.with_y(foot_of(step + 1, steps, half).y)]);
    }
    profile.push(dvec2(-half.z, half.y));
    extrude(&profile, half)
}

/// The corners of one box for each step, from its tread down to the ground.
pub(super) fn pieces(half: DVec3, steps: u32) -> Vec<Vec<DVec3>> {
    let piece = |step| {
        let front = foot_of(step, steps, half).x;
        let back = foot_of(step + 1, steps, half);
        let profile = [dvec2(front, -half.y), dvec2(front, back.y), back, back.with_y(-half.y)];
        profile.into_iter().flat_map(|point| [at(point, -half.x), at(point, half.x)]).collect()
    };
    (0..steps).map(piece).collect()
}

/// The Z and Y at which a step's riser begins. Step `steps` would begin at the top of the flight.
fn foot_of(step: u32, steps: u32, half: DVec3) -> DVec2 {
    dvec2(-half.z, half.y) * (2.0 * f64::from(step) / f64::from(steps) - 1.0)
}

fn at(profile_point: DVec2, x: f64) -> DVec3 {
    dvec3(x, profile_point.y, profile_point.x)
}

/// `profile` holds Z and Y, counter-clockwise seen from -X. All its points must be in sight of the first.
fn extrude(profile: &[DVec2], half: DVec3) -> MeshData {
    let left: Vec<DVec3> = profile.iter().map(|&point| at(point, -half.x)).collect();
    let mut right: Vec<DVec3> = profile.iter().map(|&point| at(point, half.x)).collect();
    let mut mesh = MeshData::default();
    for from in 0..profile.len() {
        let to = (from + 1) % profile.len();
        push_face(&mut mesh, &[left[from], right[from], right[to], left[to]], half);
    }
    right[1..].reverse();
    push_face(&mut mesh, &left, half);
    push_face(&mut mesh, &right, half);
    mesh
}
