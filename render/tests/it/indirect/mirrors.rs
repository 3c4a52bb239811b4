//! Reflections of what the camera cannot see.

use jarvig_core::component::{ComponentKind, Face, FaceMaterial, ParametricBlock};

use super::*;

const MIDDLE: u32 = SIDE / 2;

/// The camera is at the origin, and a wall of this material fills its view from 2 m.
fn facing(wall: Material) -> Stage {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.look(DVec3::ZERO, DQuat::IDENTITY);
    stage.add_box(dvec3(-3.0, -3.0, -2.1), dvec3(3.0, 3.0, -2.0), wall);
    stage
}

#[test]
fn a_mirror_shows_what_is_behind_the_camera_in_its_place() {
    let mut stage = facing(mirror());
    let [red, green] = [Vec3::new(0.5, 0.0, 0.0), Vec3::new(0.0, 0.3, 0.0)];
    stage.add_box(dvec3(-3.0, 0.0, 2.0), dvec3(0.0, 3.0, 2.1), glowing(red.into()));
    let moved = stage.add_box(dvec3(0.0, -3.0, 2.0), dvec3(3.0, 0.0, 2.1), glowing(green.into()));
    let quarters = |shot: Shot| [(20, 20), (44, 20), (20, 44), (44, 44)].map(|(x, y)| shot.pixel(x, y));
    for (found, expected) in quarters(stage.settled()).into_iter().zip([red, Vec3::ZERO, Vec3::ZERO, green]) {
        assert_codes(found, displayed(expected), 2.0);
    }
    // A mirror has no history, so the very next frame is right.
    stage.move_to(moved, dvec3(1.5, 1.5, 2.05));
    for (found, expected) in quarters(stage.next_frame()).into_iter().zip([red, green, Vec3::ZERO, Vec3::ZERO]) {
        assert_codes(found, displayed(expected), 2.0);
    }
}

#[test]
fn a_room_is_lit_and_shadowed_in_a_mirror_as_it_is_when_seen_directly() {
    let Room { mut stage, .. } = Room::at(DVec3::ZERO);
    stage.add_box(ROOM_LOW, ROOM_HIGH.with_z(-1.99), mirror());
    stage.add_box(dvec3(-0.4, 0.0, 0.6), dvec3(0.4, 1.5, 0.7), material([0.8, 0.2, 0.1], 0.0, 1.0));
    // The camera does not see as far as this lamp reaches.
    let lamp = stage.add_lamp(dvec3(0.0, 0.5, 1.2), 0.5);
    stage.set(lamp, ComponentKind::PointLight, "range_m", 2.0);
    stage.look(dvec3(0.0, 1.25, -1.98), DQuat::IDENTITY);
    stage.frame.viewpoint = Viewpoint::perspective(stage.frame.viewpoint.pose, 60.0, 0.002);
    let mirrored = stage.settled();
    stage.frame.viewpoint.pose.rotation = turned(180.0, 0.0);
    let direct = stage.settled();
    assert!(direct.brightest() > 100.0);
    for (x, y) in pixels().filter(|(x, y)| x % 4 == 0 && y % 4 == 0) {
        assert_codes(mirrored.around(x, y, 2), direct.around(SIDE - 1 - x, y, 2), 7.0);
    }
}

#[test]
fn a_reflection_spreads_with_roughness_and_keeps_its_light() {
    let mut last_width = 0;
    for roughness in [0.0, 0.13, 0.17, 0.25, 0.4] {
        let mut stage = facing(material([1.0; 3], 1.0, roughness));
        stage.frame.viewpoint = Viewpoint::perspective(Pose::IDENTITY, 40.0, 0.1);
        stage.add_box(dvec3(0.0, -500.0, 20.0), dvec3(500.0, 500.0, 21.0), glowing([0.2; 3]));
        let shot = stage.settled();
        let full = displayed(Vec3::splat(0.2)).x;
        let row = || (0..SIDE).map(|x| shot.around(x, MIDDLE, 0).x);
        let width = row().filter(|code| (0.2 * full..0.92 * full).contains(code)).count();
        assert!(width > last_width || roughness == 0.0, "the edge is {width} pixels wide at {roughness}");
        assert!(width <= 1 || roughness > 0.0);
        last_width = width;
        assert_codes(shot.pixel(MIDDLE, MIDDLE), displayed(Vec3::splat(0.1)), 16.0);
        assert_codes(shot.pixel(SIDE - 1, MIDDLE), Vec3::splat(full), 14.0);
    }
}

#[test]
fn a_mirror_shows_a_mirror_and_each_face_of_a_block() {
    let mut stage = facing(mirror());
    stage.add_mesh(Transform::at(3.0 * DVec3::Z).rotated(turned(45.0, -90.0)), Mesh::floor(2.0, 2.0), mirror());
    let mut block = ParametricBlock::default();
    (block.size_m, block.material) = (DVec3::splat(2.0), glowing([0.4, 0.0, 0.0]));
    block.materials.push(glowing([0.0, 0.0, 0.4]));
    block.face_materials.push(FaceMaterial::new(Face::ALL[0], 1));
    stage.add(Transform::at(dvec3(-8.0, 0.0, 3.0)), block);
    assert_codes(stage.settled().pixel(MIDDLE, MIDDLE), displayed(Vec3::new(0.0, 0.0, 0.4)), 2.0);
}

#[test]
fn glass_reflects_the_room_and_not_the_sky() {
    let Room { mut stage, .. } = Room::at(DVec3::ZERO);
    stage.set_sky([5.0; 3], [5.0; 3]);
    stage.add_box(dvec3(-1.0, 0.5, 0.0), dvec3(1.0, 2.0, WALL_M), Material::glass());
    assert_eq!(stage.settled().brightest(), 0.0);

    // Only the glass can show this, since it lights nothing that reflects.
    let black = || material([0.0; 3], 1.0, 1.0);
    stage.add_box(ROOM_LOW, ROOM_HIGH.with_z(-1.9), black());
    stage.add_box(dvec3(-0.5, 1.0, 1.9), dvec3(0.5, 1.5, 1.95), glowing([0.0, 2.0, 0.0]));
    let shot = stage.settled();
    assert_codes(shot.pixel(MIDDLE, MIDDLE), displayed(Vec3::new(0.0, 2.0 * 0.08 / 1.04, 0.0)), 8.0);
}
