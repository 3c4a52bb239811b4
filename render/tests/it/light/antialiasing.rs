//! Smooth edges, at rest and in motion, with nothing left behind.

use jarvig_core::component::{Mesh, Transform};
use jarvig_core::glam::{DQuat, DVec3, Vec3, dvec3};
use jarvig_render::{Quality, ViewMode};

use crate::stage::*;

/// Traced light has a history, and tests of its own.
#[test]
fn a_dragged_object_leaves_no_ghost() {
    let mut stage = Stage::lit_at(Quality::Low);
    stage.set_sky([0.2; 3], [0.1; 3]);
    stage.add_floor(matte());
    let ball = stage.add_mesh(Transform::at(DVec3::Y), Mesh::cube(1.0), glowing([5.0, 1.0, 0.2]));
    stage.settled();
    stage.move_to(ball, dvec3(0.7, 1.0, 0.2));
    let dragged = stage.next_frame();
    let settled = stage.settled();

    let mut fresh = Stage::of(stage.world, stage.frame);
    dragged.assert_matches(&fresh.next_frame(), 0);
    settled.assert_matches(&fresh.settled(), 0);
}

#[test]
fn a_held_frame_shows_what_changed_but_does_not_settle() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.set_sky([0.2; 3], [0.1; 3]);
    stage.add_floor(matte());
    let ball = stage.add_mesh(Transform::at(DVec3::Y), Mesh::sphere(1.0), glowing([5.0, 1.0, 0.2]));
    stage.frame.hold = true;
    let first = stage.next_frame();
    assert!(!stage.settles());
    stage.next_frame().assert_matches(&first, 0);

    stage.renderer.set_selection(&[ball]);
    let outlined = stage.next_frame();
    assert!(outlined.difference(&first.0.rgba).1 > 50 && outlined.at(2.5, 2.5) == first.at(2.5, 2.5));
    stage.move_to(ball, dvec3(2.0, 1.0, 2.0));
    assert!(stage.next_frame().at(2.0, 2.0).x > first.at(2.0, 2.0).x + 50.0);
}

#[test]
fn a_slanted_edge_gets_the_shades_of_its_coverage() {
    let mut stage = Stage::new(ViewMode::BaseColor);
    let slope = 0.2_f64;
    let turn = DQuat::from_rotation_y(-slope.atan());
    stage.add_mesh(
        Transform::at(turn * DVec3::Z * 10.0).rotated(turn),
        Mesh::floor(20.0, 20.0),
        material([0.1; 3], 0.0, 1.0),
    );
    // How far the light in each column is from what the edge covers, in pixels. Without smoothing that averages 0.24.
    let error = |shot: Shot| {
        let column = |x: u32| {
            let linear =
                |code: f32| if code < 10.0 { code / 255.0 / 12.92 } else { ((code / 255.0 + 0.055) / 1.055).powf(2.4) };
            let lit: f32 = (16..49)
                .map(|y| linear(shot.pixel(x, y).x))
                .filter(|&light| light > 1e-3)
                .map(|light| light / 0.1)
                .sum();
            (lit - (16.5 - slope as f32 * (x as f32 - 32.0))).abs()
        };
        (10..55).map(column).sum::<f32>() / 45.0
    };
    let (moving, at_rest) = (error(stage.next_frame()), error(stage.settled()));
    assert!(moving < 0.15 && at_rest < 0.1, "{moving} in motion, {at_rest} at rest");
}

#[test]
fn dithering_keeps_the_mean_of_a_colour_between_two_codes() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.add_floor(glowing([0.125; 3]));
    let shot = stage.next_frame();
    let mean = pixels().map(|(x, y)| shot.pixel(x, y)).sum::<Vec3>() / (SIDE * SIDE) as f32;
    let exact = displayed(Vec3::splat(0.125));
    assert!((exact.x - exact.x.round()).abs() > 0.2, "choose a radiance between two codes");
    assert_codes(mean, exact, 0.1);
}
