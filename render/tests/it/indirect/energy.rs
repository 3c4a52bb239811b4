//! How much light bounces, against cases that have a closed form.

use jarvig_core::component::Terrain;

use super::*;

/// What a rough dielectric's specular lobe adds to its albedo, over all angles.
const SPECULAR_ALBEDO: f32 = 0.014;

#[test]
fn a_white_furnace_keeps_its_energy() {
    const SKY: f32 = 0.2;
    let mut stage = Stage::new(ViewMode::Lit);
    stage.set_sky([SKY; 3], [SKY; 3]);
    let chalk = || material([1.0 - SPECULAR_ALBEDO; 3], 0.0, 1.0);
    stage.add_floor(chalk());
    // A well, whose floor sees a fifth of the sky.
    for (low, high) in
        [([-1.2, -1.2], [1.2, -1.0]), ([-1.2, 1.0], [1.2, 1.2]), ([-1.2, -1.0], [-1.0, 1.0]), ([1.0, -1.0], [1.2, 1.0])]
    {
        stage.add_box(dvec3(low[0], 0.0, low[1]), dvec3(high[0], 2.0, high[1]), chalk());
    }
    stage.add_mesh(Transform::at(dvec3(2.2, 0.7, 2.2)), Mesh::sphere(0.7), chalk());
    stage.add_mesh(Transform::at(dvec3(-2.2, 0.7, 2.2)), Mesh::sphere(0.7), mirror());
    let shot = stage.settled();
    assert_codes(shot.mean(), displayed(Vec3::splat(SKY)), 1.5);
    for (x, y) in pixels() {
        assert_codes(shot.around(x, y, 1), displayed(Vec3::splat(SKY)), 6.0);
    }
}

#[test]
fn light_in_a_glowing_room_adds_up_as_a_geometric_series() {
    let mut stage = Stage::new(ViewMode::Lit);
    let albedo = Vec3::new(0.8, 0.4, 0.0);
    let mut wall = material(albedo.into(), 0.0, 1.0);
    wall.emissive = [0.05, 0.05, 0.05, 1.0];
    for axis in [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z] {
        let pose = Transform::at(axis * 2.0).rotated(DQuat::from_rotation_arc(DVec3::Y, -axis));
        stage.add_mesh(pose, Mesh::floor(4.0, 4.0), wall.clone());
    }
    stage.look(DVec3::ZERO, turned(30.0, -30.0));
    let expected = displayed(0.05 / (1.0 - albedo - SPECULAR_ALBEDO));
    assert_codes(stage.settled().mean(), expected, 2.0);
    assert_codes(stage.after_moving_frames(30).mean(), expected, 2.0);
}

#[test]
fn a_small_glowing_ball_lights_the_floor_by_its_solid_angle() {
    const RADIUS: f32 = 0.3;
    const RADIANCE: f32 = 100.0;
    let mut stage = Stage::new(ViewMode::Lit);
    stage.add_floor(matte());
    stage.add_mesh(Transform::at(dvec3(0.0, 5.0, 0.0)), Mesh::sphere(RADIUS.into()), glowing([RADIANCE; 3]));
    let shot = stage.settled();
    for x in [0.6_f32, 1.5, 2.5] {
        let distance = x.hypot(5.0);
        let expected = (0.5 + SPECULAR_ALBEDO) * RADIANCE * (RADIUS / distance).powi(2) * 5.0 / distance;
        assert_codes(shot.at(x.into(), 0.0), displayed(Vec3::splat(expected)), 5.0);
    }
}

#[test]
fn a_red_wall_tints_its_neighbour() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.add_floor(white());
    // The sun is level, so it lights the wall and not the floor.
    stage.add_sun(turned(90.0, 0.0), 3.0);
    stage.add_box(dvec3(-3.2, 0.0, -100.0), dvec3(-3.0, 6.0, 100.0), material([0.8, 0.0, 0.0], 0.0, 1.0));
    let shot = stage.settled();
    for x in [-2.0_f32, 0.0, 2.0] {
        // The form factor of an endless strip. The floor's own light adds a little to the wall's.
        let share = 0.5 * (1.0 - (x + 3.0) / (x + 3.0).hypot(6.0));
        let expected = displayed(Vec3::splat(0.7 * share * 0.8 * 3.0 / std::f32::consts::PI)).x;
        let found = shot.at(x.into(), 0.0);
        assert!((expected - 2.0..expected + 9.0).contains(&found.x), "{found}, and not {expected}, at {x}");
        assert!(found.y < 0.15 * found.x, "{found} at {x}");
    }
}

#[test]
fn a_lamp_close_under_a_ceiling_bounces_all_its_light_smoothly() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.add_mesh(Transform::default(), Mesh::floor(200.0, 200.0), material([0.1; 3], 0.0, 1.0));
    stage.add_box(dvec3(-100.0, 6.0, -100.0), dvec3(100.0, 6.1, 100.0), white());
    stage.add_lamp(dvec3(0.0, 5.97, 0.0), 80.0);
    stage.frame.viewpoint = from_above(dvec3(0.0, -8.0, 0.0));
    let shot = stage.settled();
    for x in [-2.0_f32, -1.0, 0.0, 1.5] {
        // Half of the lamp's flux leaves the ceiling again from one point, by the cosine.
        let distance = x.hypot(6.0);
        let cosine = 6.0 / distance;
        let lux = 80.0 * (1.0 + 0.7 * 2.0 * cosine) * cosine / (distance * distance);
        let expected = displayed(Vec3::splat(lux * (0.1 + SPECULAR_ALBEDO) / std::f32::consts::PI));
        assert_codes(shot.at(x.into(), 0.0), expected, 8.0);
    }
}

#[test]
fn a_valley_of_a_wide_terrain_sees_only_its_strip_of_sky() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.set_sky([2.0; 3], [2.0; 3]);
    // Two kilometres long, with a flat bottom 16 m wide and sides that rise by 500 m.
    let mut terrain = Terrain::flat([256; 2], 8.0);
    let height = |index: usize| (8.0 * (index % 257).abs_diff(128) as f32 - 8.0).clamp(0.0, 500.0);
    terrain.heights = (0..257 * 257).map(height).collect();
    (terrain.base_color, terrain.roughness, terrain.einstein) = ([0.05, 0.05, 0.05, 1.0], 1.0, false);
    stage.add(Transform::default(), terrain);
    stage.look(3.0 * DVec3::Y, downwards());
    // The sky begins 45 degrees up on both sides. The slopes add a few hundredths.
    let expected = 2.0 * (0.05 + SPECULAR_ALBEDO) * std::f32::consts::FRAC_1_SQRT_2;
    assert_codes(stage.settled().around(SIDE / 2, SIDE / 2, 6), displayed(Vec3::splat(expected)), 4.0);
}
