//! Shadows whose distance is automatic reach as far as one can see.

use jarvig_core::Pose;
use jarvig_core::component::{ComponentKind, DirectionalLight, Light, Mesh, PointLight, Terrain, Transform};
use jarvig_core::glam::{DQuat, DVec3, EulerRot, dvec3};
use jarvig_render::{Quality, ViewMode, Viewpoint};

use super::probes::add_probe;
use super::shadows::drew_shadows;
use crate::stage::*;

const MAP_BYTES: u64 = 4 * 1024 * 1024;

fn casting(intensity: f32) -> Light {
    let mut light = light(intensity);
    light.cast_shadows = true;
    light
}

/// It shines towards +X, at 45 degrees.
fn add_sun(stage: &mut Stage) {
    let rotation = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_4) * downwards();
    stage.add(Transform::default().rotated(rotation), DirectionalLight(casting(3.0)));
}

fn add_box(stage: &mut Stage, center: DVec3, size: DVec3) {
    stage.add_mesh(Transform::at(center).scaled(size), Mesh::cube(1.0), matte());
}

/// A sealed hall with walls of 30 cm, whose floor has its middle at the origin.
fn add_hall(stage: &mut Stage, size: DVec3) {
    for axis in DVec3::AXES {
        for side in [-0.5, 0.5] {
            let wall = (size + 0.6) * (1.0 - axis) + axis * 0.3;
            add_box(stage, DVec3::Y * size.y / 2.0 + axis * (size + 0.3) * side, wall);
        }
    }
}

fn brightest(shot: &Shot) -> f32 {
    pixels().map(|(x, y)| shot.pixel(x, y).max_element()).fold(0.0, f32::max)
}

fn middle(shot: &Shot) -> f32 {
    shot.pixel(SIDE / 2, SIDE / 2).x
}

#[test]
fn the_far_end_of_a_sealed_hall_is_black() {
    for quality in [Quality::Low, Quality::High] {
        let mut stage = Stage::new(ViewMode::Lit);
        stage.frame.quality = quality;
        add_hall(&mut stage, dvec3(8.0, 4.0, 100.0));
        let rotation = DQuat::from_euler(EulerRot::YXZ, -0.7, -0.65, 0.0);
        let sun = stage.add(Transform::default().rotated(rotation), DirectionalLight(casting(2.5)));
        stage.frame.viewpoint = Viewpoint::perspective(Pose::new(dvec3(0.0, 1.7, 49.0), DQuat::IDENTITY), 12.0, 0.1);
        assert_eq!(brightest(&stage.next_frame()), 0.0, "{quality:?}");

        stage.set(sun, ComponentKind::DirectionalLight, "shadow_distance_m", 40);
        assert!(brightest(&stage.next_frame()) > 100.0, "{quality:?}");
    }
}

#[test]
fn a_long_duct_with_walls_of_two_centimetres_is_black_where_a_texel_is_higher_than_its_roof() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.frame.quality = Quality::High;
    stage.add_mesh(Transform::default(), Mesh::floor(4e3, 4e3), matte());
    add_box(&mut stage, dvec3(0.0, 0.61, -300.0), dvec3(8.04, 0.02, 604.0));
    for side in [-1.0, 1.0] {
        add_box(&mut stage, dvec3(4.01 * side, 0.3, -300.0), dvec3(0.02, 0.6, 604.0));
        add_box(&mut stage, dvec3(0.0, 0.3, 302.0 * side - 300.0), dvec3(8.04, 0.6, 0.02));
    }
    add_sun(&mut stage);
    for fov_deg in [20.0, 2.0, 0.2] {
        stage.frame.viewpoint = Viewpoint::perspective(Pose::new(DVec3::Y * 0.3, DQuat::IDENTITY), fov_deg, 0.1);
        assert_eq!(brightest(&stage.next_frame()), 0.0, "within {fov_deg} degrees");
    }
}

#[test]
fn a_probe_sees_no_sun_at_the_far_end_of_a_sealed_hall() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.frame.quality = Quality::Low;
    add_hall(&mut stage, dvec3(30.0, 20.0, 120.0));
    add_sun(&mut stage);
    let ball = dvec3(0.0, 10.0, 30.0);
    stage.add_mesh(Transform::at(ball), Mesh::sphere(1.0), material([1.0; 3], 1.0, 0.0));
    add_probe(&mut stage, ball, 10.0);
    let pose = Pose::new(ball - DVec3::Z * 3.0, DQuat::from_rotation_y(std::f64::consts::PI));
    stage.frame.viewpoint = Viewpoint::perspective(pose, 30.0, 0.1);
    assert!(brightest(&stage.next_frame()) <= 2.0);
}

#[test]
fn a_shadow_is_in_its_place_at_any_distance_and_far_from_the_origin() {
    for origin in [DVec3::ZERO, dvec3(1e9, 3e6, -1e9)] {
        let mut stage = Stage::new(ViewMode::Direct);
        stage.add(Transform::at(origin), Terrain::flat([64; 2], 128.0));
        add_sun(&mut stage);
        for distance in [30.0, 38.0, 100.0, 115.0, 500.0, 3000.0] {
            // The caster is 2 km towards the sun.
            let spot = origin + DVec3::Z * -distance;
            let width = distance / 12.0;
            add_box(&mut stage, spot + dvec3(-2e3, 2e3, 0.0), dvec3(width, 0.1, width / 2.0));
            let eye = origin + DVec3::Y * distance / 10.0;
            let mut seen_at = |point: DVec3| {
                let rotation = DQuat::from_rotation_arc(DVec3::NEG_Z, (point - eye).normalize());
                stage.frame.viewpoint = Viewpoint::perspective(Pose::new(eye, rotation), 1.0, 0.1);
                middle(&stage.next_frame())
            };
            assert_eq!(seen_at(spot), 0.0, "{distance} m from {origin}");
            assert!(seen_at(spot + DVec3::X * width) > 60.0, "{distance} m from {origin}");
        }
    }
}

#[test]
fn an_orthographic_view_has_sharp_shadows_however_far_back_it_stands() {
    let mut stage = Stage::new(ViewMode::Direct);
    stage.add_mesh(Transform::default(), Mesh::floor(4e3, 4e3), matte());
    add_box(&mut stage, dvec3(-1.0, 1.0, 0.0), dvec3(1.0, 0.01, 1.0));
    add_sun(&mut stage);
    for (height, near_m) in [(10.0, 0.1), (45.0, 0.1), (900.0, 0.1), (-300.0, -1e3)] {
        let pose = Pose::new(DVec3::Y * height, downwards());
        stage.frame.viewpoint = Viewpoint::orthographic(pose, f64::from(SIDE) * PIXEL_M, near_m, 2e3);
        let shot = stage.next_frame();
        assert!(shot.at(0.4, 0.0).x < 30.0 && shot.at(0.6, 0.0).x > 100.0, "from {height} m");
    }
}

#[test]
fn the_rest_of_a_level_changes_no_near_shadow_and_leaves_nothing_behind() {
    let mut stage = Stage::new(ViewMode::Direct);
    stage.add_floor(matte());
    add_box(&mut stage, dvec3(-1.0, 1.0, 0.0), DVec3::ONE);
    add_sun(&mut stage);
    stage.frame.viewpoint = Viewpoint::perspective(Pose::new(DVec3::Y * 8.0, downwards()), 40.0, 0.1);
    let small = stage.next_frame();
    let bytes = stage.renderer.stats().resident_bytes;
    add_box(&mut stage, DVec3::Z * 5e3, DVec3::ONE);
    stage.next_frame().assert_matches(&small, 1);
    assert!(stage.renderer.stats().resident_bytes > bytes + MAP_BYTES);

    stage.world.undo();
    stage.next_frame();
    assert!(stage.renderer.stats().resident_bytes < bytes + MAP_BYTES);
}

#[test]
fn turning_redraws_no_far_cascade_and_flying_seldom_does() {
    let mut stage = Stage::new(ViewMode::Direct);
    stage.add_mesh(Transform::default(), Mesh::floor(4e3, 4e3), matte());
    let mut sun = casting(3.0);
    (sun.cascade_count, sun.shadow_resolution) = (1, 128);
    stage.add(Transform::default().rotated(downwards()), DirectionalLight(sun));
    let mut redraws_at = |x: f64, yaw: f64| {
        let pose = Pose::new(dvec3(x, 2.0, 0.0), DQuat::from_rotation_y(yaw));
        stage.frame.viewpoint = Viewpoint::perspective(pose, 60.0, 0.1);
        stage.next_frame();
        drew_shadows(&stage)
    };
    assert!(redraws_at(0.0, 0.0));
    assert!((1..7).all(|yaw| !redraws_at(0.0, yaw.into())));
    // The one near cascade takes four steps in these 20 m, and the first far one takes one.
    assert!((1..=5).contains(&(1..=40).filter(|&step| redraws_at(f64::from(step) * 0.5, 0.0)).count()));
}

#[test]
fn a_lamps_light_passes_through_no_wall_however_far() {
    for (wall_at, range_m) in [(5.0, 0.0), (60.0, 0.0), (60.0, 200.0)] {
        let mut stage = Stage::new(ViewMode::Direct);
        stage.add_floor(matte());
        let mut lamp = casting(2e4);
        lamp.range_m = range_m;
        stage.add(Transform::at(DVec3::Y * 90.0), PointLight(lamp));
        assert!(stage.next_frame().at(0.0, 0.0).x > 100.0);
        add_box(&mut stage, DVec3::Y * (90.0 - wall_at), dvec3(30.0, 0.1, 30.0));
        assert_eq!(brightest(&stage.next_frame()), 0.0, "a wall at {wall_at} m");
    }
}
