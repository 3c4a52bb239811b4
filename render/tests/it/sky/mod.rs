//! What a level can ask for beside its lights: skies, fog, bloom and automatic exposure.

mod bloom;
mod exposure;
mod fog;
mod image;
mod physical;

use jarvig_core::component::{DirectionalLight, Transform};
use jarvig_core::glam::{DQuat, DVec3, EulerRot, Vec3};
use jarvig_core::serde_json::json;
use jarvig_core::{EntityUuid, Pose};
use jarvig_render::{Quality, ViewMode, Viewpoint};

use crate::stage::{SIDE, Shot, Stage, displayed, light, matte};

const QUALITIES: [Quality; 2] = [Quality::Low, Quality::High];
const MIDDLE: u32 = SIDE / 2;

/// Turns -Z to the left by `yaw_deg`, and up by `pitch_deg`.
fn turned(yaw_deg: f64, pitch_deg: f64) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, yaw_deg.to_radians(), pitch_deg.to_radians(), 0.0)
}

fn looking(from: DVec3, yaw_deg: f64, pitch_deg: f64) -> Viewpoint {
    Viewpoint::perspective(Pose::new(from, turned(yaw_deg, pitch_deg)), 40.0, 0.1)
}

/// The rotation of a sun that is seen in this direction.
fn sun_at(yaw_deg: f64, pitch_deg: f64) -> DQuat {
    turned(yaw_deg + 180.0, -pitch_deg)
}

fn add_sun(stage: &mut Stage, lux: f32, yaw_deg: f64, pitch_deg: f64) -> EntityUuid {
    stage.add(Transform::default().rotated(sun_at(yaw_deg, pitch_deg)), DirectionalLight(light(lux)))
}

/// The radiance that these codes show.
fn radiance_of(codes: Vec3) -> Vec3 {
    codes.map(|code| {
        let halve = |(low, high): (f32, f32), _| match (low + high) / 2.0 {
            middle if displayed(Vec3::splat(middle)).x < code => (middle, high),
            middle => (low, middle),
        };
        (0..30).fold((0.0, 8.0), halve).0
    })
}

fn middle(shot: &Shot) -> Vec3 {
    radiance_of(shot.pixel(MIDDLE, MIDDLE))
}

/// The radiance in one direction from 2 m above the origin.
fn seen(stage: &mut Stage, yaw_deg: f64, pitch_deg: f64) -> Vec3 {
    stage.frame.viewpoint = looking(2.0 * DVec3::Y, yaw_deg, pitch_deg);
    middle(&stage.next_frame())
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, share: f32) {
    assert!((found - expected).abs().cmple(expected * share).all(), "found {found}, expected {expected}");
}

fn ask_for_everything(stage: &mut Stage) {
    stage.set_world("sky.kind", "physical");
    stage.set_world("fog", json!({"enabled": true, "visibility_m": 20}));
    stage.set_world("bloom.enabled", true);
    stage.set_world("exposure", json!({"automatic": true, "compensation_ev": 1}));
}

#[test]
fn all_of_it_is_counted_and_leaves_nothing_behind_when_it_is_turned_off() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.set_sky([0.4; 3], [0.1; 3]);
    stage.add_floor(matte());
    add_sun(&mut stage, 2.0, 0.0, 30.0);
    let plain = stage.settled();
    let plain_bytes = stage.renderer.stats().resident_bytes;

    ask_for_everything(&mut stage);
    assert!(stage.settled().difference(&plain.0.rgba).0 > 5.0);
    assert!(stage.renderer.stats().resident_bytes > plain_bytes + 50_000);
    for _ in 0..4 {
        stage.world.undo();
    }
    stage.settled().assert_matches(&plain, 0);
    assert_eq!(stage.renderer.stats().resident_bytes, plain_bytes);
}

#[test]
fn debug_views_show_none_of_it() {
    for mode in [ViewMode::Direct, ViewMode::BaseColor, ViewMode::Normal] {
        let mut stage = Stage::new(mode);
        stage.add_floor(matte());
        // The air leaves a sun overhead as it is.
        add_sun(&mut stage, 2.0, 0.0, 90.0);
        stage.frame.viewpoint = looking(DVec3::Y, 0.0, -15.0);
        let plain = stage.settled();
        ask_for_everything(&mut stage);
        stage.settled().assert_matches(&plain, 0);
    }
}

#[test]
fn the_smallest_pictures_and_the_most_extreme_fields_still_settle() {
    let mut stage = Stage::new(ViewMode::Lit);
    add_sun(&mut stage, 1e30, 0.0, 10.0);
    stage.frame.viewpoint = looking(DVec3::Y, 0.0, 10.0);
    stage.set_world("sky", json!({"kind": "physical", "haze": 20, "brightness": 1e6, "sun_size_deg": 20}));
    stage.set_world("fog", json!({"enabled": true, "visibility_m": 0.1, "falloff_m": 1e-30, "height_m": 1e300}));
    stage.set_world("bloom", json!({"enabled": true, "amount": 1, "spread": 0}));
    stage.set_world("exposure", json!({"automatic": true, "max_darken_ev": 8}));
    for size in [[1, 1], [3, 200], [200, 3]] {
        stage.frame.size = size;
        assert!(stage.settled().0.rgba.iter().all(|&code| code > 250), "{size:?}");
    }
}
