//! How traced light follows edits, and that its settled picture owes nothing to them.

use jarvig_core::component::ComponentKind;
use jarvig_core::{Edit, SceneWorld};
use jarvig_render::Quality;

use super::*;
use crate::light::models::with_model;
use jarvig_core::serde_json::json;

const SECOND: u32 = 60;
const SHUT: DVec3 = dvec3(0.0, 1.25, 2.0 + WALL_M / 2.0);

fn sunlit_room() -> Room {
    let mut room = Room::at(DVec3::ZERO);
    room.stage.set_sky([2.0; 3], [2.0; 3]);
    room.stage.add_sun(turned(20.0, -30.0), 5.0);
    room
}

#[test]
fn opening_a_door_lets_light_in_and_closing_it_takes_it_away_within_a_second() {
    for draft in [false, true] {
        let Room { mut stage, door } = sunlit_room();
        stage.frame.draft = draft;
        let slide = |stage: &mut Stage, metres: &mut dyn Iterator<Item = u32>| {
            for step in metres {
                stage.move_to(door, SHUT + DVec3::X * 0.1 * f64::from(step));
                stage.next_frame();
            }
        };
        assert_eq!(stage.after_moving_frames(5).brightest(), 0.0);
        slide(&mut stage, &mut (1..=10));
        let open = stage.after_moving_frames(SECOND);
        assert!(open.mean().min_element() > 80.0, "{}", open.mean());
        assert_codes(open.mean(), stage.settled().mean(), 3.0);
        slide(&mut stage, &mut (0..10).rev());
        assert_eq!(stage.after_moving_frames(SECOND).brightest(), 0.0);
    }
}

#[test]
fn a_lamp_that_leaves_a_room_takes_its_light_along_while_other_things_go_on_moving() {
    let Room { mut stage, .. } = Room::at(DVec3::ZERO);
    let lamp = stage.add_lamp(DVec3::Y, 50.0);
    let ball = stage.add_mesh(Transform::default(), Mesh::sphere(0.2), white());
    assert!(stage.settled().mean().min_element() > 200.0);
    stage.move_to(lamp, dvec3(3.0, 1.0, 0.0));
    for frame in 0..SECOND {
        stage.move_to(ball, dvec3(0.01 * f64::from(frame), 0.2, 0.0));
        stage.next_frame();
    }
    assert_eq!(stage.next_frame().brightest(), 0.0);
}

#[test]
fn a_moving_box_drags_no_shadow_behind_it() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.set_sky([0.4; 3], [0.4; 3]);
    stage.add_floor(matte());
    let cube = stage.add_mesh(Transform::default(), Mesh::cube(1.0), material([0.05; 3], 0.0, 1.0));
    // Walking pace.
    for frame in 0..SECOND {
        stage.move_to(cube, dvec3(-2.5 + 4.0 / 60.0 * f64::from(frame), 0.5, 0.0));
        stage.renderer.render_complete(&stage.world.extract(), &stage.frame).unwrap();
    }
    let moving = Shot(stage.renderer.read_picture().unwrap());
    let settled = stage.settled();
    assert!(settled.at(0.8, 0.0).x + 15.0 < settled.at(-2.0, 0.0).x, "the box darkens nothing");
    for x in [10, 20, 28, 34] {
        assert_codes(moving.around(x, SIDE / 2, 2), settled.around(x, SIDE / 2, 2), 5.0);
    }
}

#[test]
fn the_settled_picture_is_the_same_whatever_was_drawn_or_edited_before() {
    let Room { mut stage, door } = sunlit_room();
    let viewpoint = stage.frame.viewpoint;
    let junk: Vec<_> = (0..40)
        .map(|x| stage.add_mesh(Transform::at(DVec3::X * f64::from(x)), Mesh::cube(0.5), glowing([1.0; 3])))
        .collect();
    stage.look(dvec3(5.0, 2.0, 5.0), turned(45.0, -10.0));
    stage.after_moving_frames(4);
    stage.add_mesh(Transform::at(dvec3(0.7, 0.5, -0.5)), Mesh::sphere(0.5), mirror());
    stage.add_mesh(Transform::at(dvec3(-0.7, 0.5, -0.5)), Mesh::cube(0.8), material([0.9, 0.6, 0.2], 1.0, 0.35));
    let panel = stage.add_box(dvec3(-1.0, 2.0, -2.0), dvec3(0.0, 2.2, -1.9), glowing([3.0, 1.0, 0.0]));
    for entity in junk {
        stage.edit(Edit::Delete(entity));
        stage.next_frame();
    }
    stage.move_to(door, SHUT + DVec3::X);
    stage.set(panel, ComponentKind::Transform, "scale", vec![1.0, 0.3, 0.1]);
    stage.frame.viewpoint = viewpoint;
    stage.frame.draft = true;
    assert!(stage.settles());
    let watched = stage.renderer.read_picture().unwrap();

    stage.frame.draft = false;
    let mut fresh = Stage::of(SceneWorld::from_document(&stage.world.to_document()), stage.frame.clone());
    assert!(watched == fresh.settled().0);
}

#[test]
fn a_change_of_quality_leaves_nothing_of_the_other_behind() {
    let Room { mut stage, door } = sunlit_room();
    stage.move_to(door, SHUT + DVec3::X);
    let mut draw = |quality| {
        stage.frame.quality = quality;
        (stage.settled().0, stage.renderer.stats().resident_bytes)
    };
    let [low, high, low_again, high_again] = [Quality::Low, Quality::High, Quality::Low, Quality::High].map(&mut draw);
    assert!(low.0 != high.0 && low.1 < high.1);
    assert!(low == low_again && high == high_again);
}

#[test]
fn absurd_things_leave_nothing_behind_once_they_are_gone() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.set_sky([0.3; 3], [0.3; 3]);
    stage.add_floor(matte());
    let calm = stage.after_moving_frames(10);
    let mut things = Vec::new();
    for (x, value) in [(-2.0, f32::MAX), (-0.5, f32::MIN), (1.0, f32::MIN_POSITIVE), (2.5, 0.0)] {
        let mut wild = material([value; 3], value, value);
        wild.emissive = [value; 4];
        for (z, scale) in [(-2.0, DVec3::ONE), (0.0, dvec3(1.0, 1e-30, 1.0)), (2.0, dvec3(1e-30, 1e20, 1e-30))] {
            things.push(stage.add_mesh(Transform::at(dvec3(x, 0.5, z)).scaled(scale), Mesh::sphere(0.5), wild.clone()));
        }
        things.push(stage.add_lamp(dvec3(x, 0.0, 1.0), value));
    }
    stage.after_moving_frames(5);
    for thing in things {
        stage.edit(Edit::Delete(thing));
    }
    stage.after_moving_frames(SECOND).assert_matches(&calm, 2);
}

#[test]
fn a_picture_that_changes_its_size_keeps_its_light() {
    let Room { mut stage, door } = sunlit_room();
    stage.move_to(door, SHUT + 0.5 * DVec3::X);
    let settled = stage.settled();
    let (fresh_error, _) = Stage::of(SceneWorld::from_document(&stage.world.to_document()), stage.frame.clone())
        .next_frame()
        .difference(&settled.0.rgba);
    stage.frame.size = [SIDE + 20; 2];
    stage.settled();
    stage.frame.size = [SIDE; 2];
    let (error, _) = stage.next_frame().difference(&settled.0.rgba);
    assert!(error < 0.5 * fresh_error, "{error} codes, and {fresh_error} with no history");
}

#[test]
fn a_room_is_lit_the_same_after_the_camera_has_been_far_away() {
    let Room { mut stage, door } = sunlit_room();
    stage.move_to(door, SHUT + DVec3::X);
    let viewpoint = stage.frame.viewpoint;
    let mut fresh = Stage::of(SceneWorld::from_document(&stage.world.to_document()), stage.frame.clone());
    let expected = fresh.settled();
    // The second is near enough to keep the BVH's anchor on the way back.
    for away in [1e7, 8000.0] {
        stage.look(DVec3::X * away, DQuat::IDENTITY);
        stage.next_frame();
    }
    stage.frame.viewpoint = viewpoint;
    assert!(stage.settled().0 == expected.0);
}

#[test]
fn a_selection_is_outlined_while_a_texture_is_still_on_its_way() {
    let (mut stage, _folder) = with_model(ViewMode::Lit, json!({"emissiveTexture": {"index": 0}}), [1.0; 4]);
    let model = stage.world.entities().last().unwrap().uuid();
    stage.renderer.set_selection(&[model]);
    assert!(stage.settled().brightest() > 100.0);
}
