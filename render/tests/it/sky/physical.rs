//! The physical sky.

use std::f32::consts::PI;

use jarvig_core::component::{ComponentKind, Mesh, Transform};
use jarvig_core::glam::{DVec3, Vec3};
use jarvig_core::{EntityUuid, SceneWorld};
use jarvig_render::ViewMode;

use super::{QUALITIES, add_sun, assert_near, middle, seen, sun_at};
use crate::stage::{Stage, from_above, material, matte};

fn under_a_sun(yaw_deg: f64, pitch_deg: f64) -> (Stage, EntityUuid) {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.set_world("sky.kind", "physical");
    let sun = add_sun(&mut stage, 2.0, yaw_deg, pitch_deg);
    (stage, sun)
}

fn move_sun(stage: &mut Stage, sun: EntityUuid, yaw_deg: f64, pitch_deg: f64) {
    stage.set(sun, ComponentKind::Transform, "rotation", sun_at(yaw_deg, pitch_deg).to_array().to_vec());
}

#[test]
fn noon_is_blue_with_a_pale_horizon_and_follows_the_suns_lux() {
    let (mut stage, sun) = under_a_sun(0.0, 60.0);
    let [high, horizon, land] = [45.0, 1.0, -45.0].map(|pitch| seen(&mut stage, 180.0, pitch));
    assert!(high.z > 1.5 * high.y && high.y > 1.5 * high.x && (0.1..0.6).contains(&high.z), "{high}");
    assert!(horizon.x > 3.0 * high.x && horizon.x / horizon.z > 2.0 * high.x / high.z, "{horizon} and {high}");
    assert!(land.max_element() < 0.5 * horizon.min_element() && land.min_element() > 0.03, "{land}");

    stage.set(sun, ComponentKind::DirectionalLight, "intensity", 2.0 * 32_768.0);
    stage.frame.exposure_ev = -15.0;
    assert_near(seen(&mut stage, 180.0, 1.0), horizon, 0.1);
}

#[test]
fn the_disc_and_the_glow_of_sunset_are_where_the_sun_is() {
    let (mut stage, sun) = under_a_sun(0.0, 60.0);
    for yaw in [0.0, 70.0, -160.0] {
        move_sun(&mut stage, sun, yaw, 3.0);
        stage.frame.exposure_ev = -8.0;
        assert!(seen(&mut stage, yaw, 3.0).x > 1.0 && seen(&mut stage, yaw + 3.0, 3.0).x < 0.1);
        stage.frame.exposure_ev = -2.0;
        let [left, right, opposite] = [10.0, -10.0, 180.0].map(|turn| seen(&mut stage, yaw + turn, 2.0));
        assert!(left.x > 2.0 * left.z && left.x > 2.0 * opposite.x, "{left} and {opposite}");
        assert_near(left, right, 0.05);
    }
}

#[test]
fn a_low_sun_reddens_and_one_that_has_set_gives_no_light() {
    let (mut stage, sun) = under_a_sun(0.0, 90.0);
    stage.frame.mode = ViewMode::Direct;
    let wall = Transform::at(DVec3::new(0.0, 2.0, 4.0));
    stage.add_mesh(wall, Mesh::sphere(1.0), matte());
    let mut on_the_wall = |pitch| {
        move_sun(&mut stage, sun, 0.0, pitch);
        seen(&mut stage, 180.0, 0.0)
    };
    let [afternoon, evening, set] = [40.0, 3.0, -2.0].map(&mut on_the_wall);
    assert!(afternoon.z > 0.8 * afternoon.x && afternoon.x > 0.2, "{afternoon}");
    assert!(evening.x > 3.0 * evening.z && evening.x > 0.05, "{evening}");
    assert!(set.max_element() < 1e-3, "{set}");
}

#[test]
fn night_is_dark_and_not_black_with_or_without_a_sun() {
    let (mut stage, sun) = under_a_sun(0.0, -40.0);
    stage.frame.exposure_ev = 3.0;
    let night = seen(&mut stage, 0.0, 3.0) / 8.0;
    assert!(night.z > night.x && (0.005..0.05).contains(&night.z), "{night}");
    stage.set(sun, ComponentKind::DirectionalLight, "enabled", false);
    assert_near(seen(&mut stage, 0.0, 3.0) / 8.0, night, 0.05);
    stage.set_world("enabled", false);
    assert_eq!(seen(&mut stage, 0.0, 3.0), Vec3::ZERO);
}

#[test]
fn a_floor_gets_the_light_of_the_sky_that_is_drawn() {
    let (mut stage, _) = under_a_sun(30.0, 50.0);
    // The directions are spread as the cosine is.
    let directions = (0..48).map(|index| (137.508 * f64::from(index), ((f64::from(index) + 0.5) / 48.0).sqrt().asin()));
    let sky = directions.map(|(yaw, pitch)| seen(&mut stage, yaw, pitch.to_degrees())).sum::<Vec3>() / 48.0;
    assert!(sky.z < 2.0 * 50_f32.to_radians().sin() / PI, "the sun outshines the sky");

    stage.add_floor(material([0.8; 3], 0.0, 1.0));
    stage.frame.viewpoint = from_above(DVec3::ZERO);
    stage.frame.exposure_ev = -1.0;
    for quality in QUALITIES {
        stage.frame.quality = quality;
        let [lit, direct] = [ViewMode::Lit, ViewMode::Direct].map(|mode| {
            stage.frame.mode = mode;
            2.0 * middle(&stage.settled())
        });
        assert_near(lit - direct, 0.81 * sky, 0.2);
    }
}

#[test]
fn a_sky_that_has_followed_the_sun_is_the_sky_of_a_fresh_renderer() {
    let (mut stage, sun) = under_a_sun(0.0, 60.0);
    stage.add_floor(matte());
    for (yaw, pitch, haze) in [(10.0, 20.0, 5), (10.0, 4.0, 2), (25.0, 4.0, 2)] {
        seen(&mut stage, 0.0, 0.0);
        move_sun(&mut stage, sun, yaw, pitch);
        stage.set_world("sky.haze", haze);
    }
    let mut fresh = Stage::of(SceneWorld::from_document(&stage.world.to_document()), stage.frame.clone());
    stage.settled().assert_matches(&fresh.settled(), 0);
}
