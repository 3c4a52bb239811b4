//! A level's exposure, fixed and automatic.

use jarvig_core::SceneWorld;
use jarvig_core::component::{Mesh, Transform};
use jarvig_core::glam::{DVec3, Vec3};
use jarvig_render::ViewMode;

use super::{MIDDLE, assert_near, middle};
use crate::stage::{Shot, Stage, glowing, matte};

const GREY: f32 = 0.2;

fn adapting_to(radiance: f32) -> Stage {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.set_sky([radiance; 3], [radiance; 3]);
    stage.set_world("exposure.automatic", true);
    stage
}

/// One frame as a player sees it, and whether it has settled.
fn live_frame(stage: &mut Stage) -> (Shot, bool) {
    let status = stage.renderer.render(&stage.world.extract(), &stage.frame).unwrap();
    (Shot(stage.renderer.read_picture().unwrap()), status.settled)
}

#[test]
fn any_even_light_becomes_middle_grey_within_the_limits() {
    for (radiance, shown) in [(0.03, GREY), (1.0, GREY), (5000.0, GREY), (0.004, 0.004 * 8.0), (0.0, 0.0)] {
        assert_near(middle(&adapting_to(radiance).settled()), Vec3::splat(shown), 0.05);
    }
    let mut stage = adapting_to(4.0);
    stage.set_world("exposure.max_darken_ev", 3);
    assert_near(middle(&stage.settled()), Vec3::splat(0.5), 0.05);
}

#[test]
fn compensation_and_the_views_exposure_are_added_on_top() {
    let mut stage = adapting_to(0.03);
    stage.set_world("exposure.compensation_ev", -1);
    stage.frame.exposure_ev = 2.0;
    assert_near(middle(&stage.settled()), Vec3::splat(2.0 * GREY), 0.05);
    stage.set_world("exposure.automatic", false);
    assert_near(middle(&stage.settled()), Vec3::splat(2.0 * 0.03), 0.05);
}

#[test]
fn neither_a_small_lamp_nor_a_black_background_sets_it() {
    let mut stage = adapting_to(0.0);
    stage.add_mesh(Transform::default(), Mesh::floor(3.0, 3.0), glowing([2.0; 3]));
    stage.add_mesh(Transform::at(DVec3::new(2.5, 0.0, 0.0)), Mesh::floor(0.5, 0.5), glowing([5000.0; 3]));
    assert_near(middle(&stage.settled()), Vec3::splat(GREY), 0.05);
}

#[test]
fn live_frames_adapt_by_small_steps_and_come_to_rest_at_the_picture_of_a_fresh_renderer() {
    let mut stage = adapting_to(1.0);
    stage.add_mesh(Transform::at(DVec3::X * 2.0), Mesh::sphere(0.5), matte());
    stage.set_world("exposure.adaptation_s", 0.4);
    stage.set_world("bloom.enabled", true);
    assert_near(middle(&live_frame(&mut stage).0), Vec3::splat(GREY), 0.05);

    stage.set_sky([0.25; 3], [0.25; 3]);
    let (mut shot, mut settled) = live_frame(&mut stage);
    // However long a frame takes, it adapts at most a quarter of the way.
    assert!(middle(&shot).x < 0.4 * GREY);
    while !settled {
        let before = shot.pixel(MIDDLE, MIDDLE).x;
        (shot, settled) = live_frame(&mut stage);
        let step = shot.pixel(MIDDLE, MIDDLE).x - before;
        assert!((0.0..=if settled { 1.0 } else { 25.0 }).contains(&step), "{step}");
    }
    let mut fresh = Stage::of(SceneWorld::from_document(&stage.world.to_document()), stage.frame.clone());
    shot.assert_matches(&fresh.settled(), 0);
}
