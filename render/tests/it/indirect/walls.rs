//! Light reaches a surface only along a path.

use jarvig_core::Edit;
use jarvig_core::Entity;
use jarvig_core::component::{ComponentKind, Cutter, ParametricBlock, ReflectionProbe};
use jarvig_core::serde_json::json;
use jarvig_render::Quality;

use super::*;
use crate::light::models::with_model;
use crate::model::write_sheet_room;
use jarvig_core::Project;

fn add_daylight(stage: &mut Stage, origin: DVec3) {
    stage.set_sky([5.0; 3], [5.0; 3]);
    stage.add_sun(turned(50.0, -35.0), 30.0);
    stage.add_lamp(origin + dvec3(-2.6, 1.0, -1.0), 100.0);
    stage.add_box(origin + dvec3(-1.0, 0.0, -2.3), origin + dvec3(1.0, 2.0, -2.1), glowing([50.0; 3]));
}

#[test]
fn a_sealed_room_with_thin_walls_is_black_under_a_bright_sky_and_far_from_the_origin() {
    for origin in [DVec3::ZERO, dvec3(1e9, 3e4, -2e7)] {
        let Room { mut stage, .. } = Room::at(origin);
        add_daylight(&mut stage, origin);
        // The sun's maps are coarser than the walls are thick.
        stage.add_mesh(Transform::at(origin + DVec3::Y), Mesh::sphere(0.3), mirror());
        assert_eq!(stage.settled().brightest(), 0.0, "at {origin}");
        stage.look(origin + dvec3(-1.0, 1.25, -1.0), turned(-135.0, 0.0));
        assert_eq!(stage.after_moving_frames(3).brightest(), 0.0, "at {origin}");

        stage.frame.quality = Quality::Low;
        assert!(stage.next_frame().mean().min_element() > 200.0, "the daylight is not bright");
    }
}

#[test]
fn no_sun_leaks_into_a_sealed_room_however_coarse_its_maps() {
    for (yaw_deg, pitch_deg) in [(50.0, -35.0), (178.0, -10.0), (-92.0, -80.0)] {
        let Room { mut stage, .. } = Room::at(DVec3::ZERO);
        let sun = stage.add_sun(turned(yaw_deg, pitch_deg), 30.0);
        stage.set(sun, ComponentKind::DirectionalLight, "shadow_resolution", 128);
        let mut leaks = false;
        for yaw_deg in [0.0, 90.0, 180.0, 270.0] {
            stage.look(1.25 * DVec3::Y, turned(yaw_deg, -10.0));
            stage.frame.mode = ViewMode::Direct;
            leaks |= stage.next_frame().brightest() > 50.0;
            stage.frame.mode = ViewMode::Lit;
            assert_eq!(stage.next_frame().brightest(), 0.0, "looking at {yaw_deg}");
        }
        assert!(leaks, "the maps alone hold this sun out, so the rays were not tested");
    }
}

#[test]
fn a_hollowed_block_is_sealed_until_a_window_is_cut() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.set_sky([5.0; 3], [5.0; 3]);
    let block = |size: DVec3| {
        let mut block = ParametricBlock::default();
        (block.size_m, block.material) = (size, white());
        block
    };
    let rotation = turned(25.0, 10.0);
    let room = stage.add(Transform::default().rotated(rotation), block(DVec3::splat(4.0)));
    let cut = |stage: &mut Stage, at: DVec3, size: DVec3| {
        let mut cutter = Entity::new("Cutter").with(Transform::at(at)).with(block(size)).with(Cutter::default());
        cutter.parent = Some(room);
        stage.edit(Edit::Create(cutter));
    };
    cut(&mut stage, DVec3::ZERO, DVec3::splat(4.0 - 2.0 * WALL_M));
    stage.look(DVec3::ZERO, rotation);
    assert_eq!(stage.settled().brightest(), 0.0);
    cut(&mut stage, 2.0 * DVec3::Z, DVec3::ONE);
    assert!(stage.settled().mean().min_element() > 40.0);
}

#[test]
fn a_lamp_lights_round_a_corner_and_a_hidden_wall_holds_nothing_back() {
    let Room { mut stage, .. } = Room::at(DVec3::ZERO);
    let screen = stage.add_box(dvec3(-2.0, 0.0, 0.0), dvec3(1.0, 2.5, WALL_M), white());
    stage.add_lamp(dvec3(-1.5, 1.25, 1.0), 10.0);
    stage.look(dvec3(0.5, 1.25, -1.0), turned(90.0, 0.0));
    stage.frame.mode = ViewMode::Direct;
    assert_eq!(stage.settled().around(SIDE / 2, SIDE / 2, 10), Vec3::ZERO);
    stage.frame.mode = ViewMode::Lit;
    let bounced = stage.settled().around(SIDE / 2, SIDE / 2, 10);
    assert!(bounced.min_element() > 25.0, "{bounced}");

    stage.renderer.set_hidden(&[screen]);
    let hidden = stage.settled();
    stage.edit(Edit::Delete(screen));
    hidden.assert_matches(&stage.settled(), 1);
}

#[test]
fn a_probe_scales_the_light_of_its_own_room_and_not_of_the_next() {
    let Room { mut stage, .. } = Room::at(DVec3::ZERO);
    stage.set_sky([0.3; 3], [0.3; 3]);
    stage.add_box(dvec3(-0.5, 2.4, 1.85), dvec3(0.5, 2.5, 1.95), glowing([20.0; 3]));
    let (inside, outside) = (stage.frame.viewpoint, from_above(dvec3(6.0, 0.0, 0.0)));
    let both = |stage: &mut Stage| {
        [inside, outside].map(|viewpoint| {
            stage.frame.viewpoint = viewpoint;
            stage.settled()
        })
    };
    let [_, plain_outside] = both(&mut stage);
    stage.frame.exposure_ev = 1.0;
    let [doubled_inside, _] = both(&mut stage);
    stage.frame.exposure_ev = 0.0;

    let mut probe = ReflectionProbe::default();
    (probe.radius_m, probe.intensity) = (1000.0, 2.0);
    stage.add(Transform::at(DVec3::Y), probe);
    let [with_inside, with_outside] = both(&mut stage);
    assert!(with_inside.mean().min_element() > 30.0);
    with_inside.assert_matches(&doubled_inside, 2);
    with_outside.assert_matches(&plain_outside, 1);
}

#[test]
fn a_probe_of_a_lit_room_leaves_the_sealed_one_beside_it_black() {
    let Room { mut stage, .. } = Room::at(DVec3::ZERO);
    stage.add_box(ROOM_LOW.with_x(0.5), ROOM_HIGH.with_x(0.5 + WALL_M), white());
    stage.add_lamp(dvec3(1.2, 1.5, 0.0), 20.0);
    for x in [-1.0, 1.2] {
        let mut probe = ReflectionProbe::default();
        (probe.radius_m, probe.intensity) = (15.0, 1.5);
        stage.add(Transform::at(dvec3(x, 1.0, 0.0)), probe);
    }
    assert_eq!(stage.settled().brightest(), 0.0);
    stage.look(dvec3(1.2, 1.25, 1.8), DQuat::IDENTITY);
    assert!(stage.settled().mean().min_element() > 200.0);
}

#[test]
fn daylight_comes_in_through_glass_however_clouded() {
    let Room { mut stage, door } = Room::at(DVec3::ZERO);
    stage.set_sky([1.0; 3], [1.0; 3]);
    stage.edit(Edit::Delete(door));
    let open = stage.settled();
    assert!(open.mean().min_element() > 60.0);
    let pane = stage.add_box(ROOM_LOW.with_z(2.0), ROOM_HIGH.with_z(2.0 + WALL_M), Material::glass());
    stage.settled().assert_matches(&open, 2);
    stage.set(pane, ComponentKind::MeshRenderer, "material.base_color", vec![1.0, 1.0, 1.0, 0.8]);
    stage.settled().assert_matches(&open, 2);
}

#[test]
fn a_glass_rod_that_no_cell_lies_on_is_black_in_a_sealed_room() {
    let Room { mut stage, .. } = Room::at(DVec3::ZERO);
    stage.set_sky([5.0; 3], [5.0; 3]);
    let mut clouded = Material::glass();
    clouded.base_color[3] = 0.9;
    // It covers only the middle column of pixels, and cells lie on the odd ones.
    stage.add_box(dvec3(-0.01, 0.0, 0.0), dvec3(0.01, 2.5, 0.01), clouded);
    assert_eq!(stage.next_frame().brightest(), 0.0);
    stage.add_lamp(dvec3(0.0, 1.25, 1.0), 1.0);
    let lit = stage.next_frame();
    assert!(lit.pixel(SIDE / 2, SIDE / 2).x > lit.pixel(SIDE / 2 + 2, SIDE / 2).x + 10.0, "the rod is not drawn");
}

#[test]
fn an_imported_room_of_two_sided_sheets_with_lods_is_sealed() {
    let folder = scratch_project();
    let imported = Project::open(folder.path()).unwrap().import(write_sheet_room(folder.path(), 30), |_| {}).unwrap();
    let mut stage = Stage::new(ViewMode::Lit);
    stage.world.set_project(Some(imported.project));
    stage.edit(Edit::Create(imported.entry.to_entity()));
    stage.set_sky([5.0; 3], [5.0; 3]);
    stage.look(dvec3(0.8, 0.3, 0.8), turned(45.0, -15.0));
    assert_eq!(stage.settled().brightest(), 0.0);
    assert!(stage.renderer.stats().cluster_candidates > 0);
    stage.look(dvec3(0.0, 0.0, 2.0), DQuat::IDENTITY);
    assert!(stage.settled().pixel(SIDE / 2, SIDE / 2).x > 200.0, "the outside shadows itself");
}

#[test]
fn light_passes_through_the_holes_of_a_masked_model() {
    let masked = json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let (mut stage, _folder) = with_model(ViewMode::Lit, masked, [1.0; 4]);
    stage.set_sky([0.5; 3], [0.0; 3]);
    stage.add_mesh(Transform::at(0.8 * DVec3::Y), Mesh::floor(8.0, 8.0), matte());
    // From between the model and the floor. The model's second quarter is a hole.
    stage.frame.viewpoint = from_above(dvec3(0.0, -9.0, 0.0));
    let shot = stage.settled();
    assert!(shot.at(1.0, -1.0).x > 0.95 * shot.at(3.0, -3.0).x);
    assert!(shot.at(-1.0, 1.0).x < 0.3 * shot.at(3.0, -3.0).x);
}
