//! Bloom.

use jarvig_core::component::{Mesh, Transform};
use jarvig_core::glam::{DVec3, Vec3};
use jarvig_core::serde_json::json;
use jarvig_render::ViewMode;

use super::{assert_near, radiance_of};
use crate::stage::{PIXEL_M, Shot, Stage, glowing, pixels};

fn total(shot: &Shot) -> Vec3 {
    pixels().map(|(x, y)| radiance_of(shot.pixel(x, y))).sum()
}

fn with_lamp(side_px: f64, radiance: f32, at: DVec3) -> Stage {
    let mut stage = Stage::new(ViewMode::Lit);
    let side = side_px * PIXEL_M;
    stage.add_mesh(Transform::at(at), Mesh::floor(side, side), glowing([radiance; 3]));
    stage
}

#[test]
fn it_moves_light_evenly_to_all_sides_and_makes_none() {
    let mut stage = with_lamp(15.0, 0.8, DVec3::ZERO);
    // The tone curve cannot tell the darkest values apart.
    stage.set_sky([0.1; 3], [0.1; 3]);
    let plain = stage.settled();
    let lamp = total(&plain) - 0.1 * pixels().count() as f32;
    let mut far_glows = Vec::new();
    for spread in [0.2, 1.0] {
        stage.set_world("bloom", json!({"enabled": true, "amount": 0.6, "spread": spread}));
        let shot = stage.settled();
        assert_near(total(&shot) - total(&plain) + lamp, lamp, 0.1);
        let beside = [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(|(x, z)| radiance_of(shot.at(x, z)));
        for glow in beside {
            assert!(glow.x > 0.12, "{glow}");
            assert_near(glow, beside[0], 0.1);
        }
        far_glows.push(radiance_of(shot.at(2.0, 0.0)).x - 0.1);
    }
    assert!(far_glows[1] > 2.0 * far_glows[0], "{far_glows:?}");
}

#[test]
fn an_even_picture_is_unchanged_up_to_its_edges() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.set_sky([0.1, 0.4, 0.9], [0.1, 0.4, 0.9]);
    let plain = stage.settled();
    stage.set_world("bloom", json!({"enabled": true, "amount": 1, "spread": 1}));
    stage.settled().assert_matches(&plain, 1);
}

#[test]
fn a_lamp_glows_steadily_as_it_moves_and_a_glint_of_the_same_power_hardly_glows() {
    let glow = |side_px: f64, shift_px: f64| {
        let at = DVec3::X * shift_px * PIXEL_M;
        let mut stage = with_lamp(side_px, (9000.0 / (side_px * side_px)) as f32, at);
        stage.set_world("bloom.enabled", true);
        radiance_of(stage.next_frame().at(at.x, 1.0)).x
    };
    let lamp = glow(3.0, 0.0);
    assert!(lamp > 0.05, "{lamp}");
    for shift in [1.0, 2.0, 3.0, 5.0] {
        assert!((glow(3.0, shift) / lamp - 1.0).abs() < 0.2, "{} and {lamp}", glow(3.0, shift));
    }
    assert!(glow(1.0, 0.0) < 0.02 * lamp);
}
