//! Height fog.

use jarvig_core::Pose;
use jarvig_core::component::{Material, Mesh, Transform};
use jarvig_core::glam::{DVec3, Vec3};
use jarvig_core::serde_json::json;
use jarvig_render::{ViewMode, Viewpoint};

use super::{QUALITIES, add_sun, assert_near, looking, middle, radiance_of, seen, turned};
use crate::stage::{Stage, downwards, glowing, pixels};

/// What fog with a visibility of 30 m and a falloff of 2 m leaves, summed in small steps.
fn transmission(height: f64, pitch_deg: f64, from_m: f64, to_m: f64) -> f32 {
    let step = (to_m - from_m) / 1000.0;
    let height_at = |index| height + pitch_deg.to_radians().sin() * (from_m + (f64::from(index) + 0.5) * step);
    let thickness: f64 = (0..1000).map(|index| 0.5_f64.powf(height_at(index).max(0.0) / 2.0) * step).sum();
    0.05_f64.powf(thickness / 30.0) as f32
}

/// The fog is blue, and takes no light from the level.
fn foggy(height_m: f64) -> Stage {
    let mut stage = Stage::new(ViewMode::Lit);
    let fog = json!({"enabled": true, "visibility_m": 30, "falloff_m": 2, "height_m": height_m, "glow": [0, 0, 0.5]});
    stage.set_world("fog", fog);
    stage
}

fn red_through(transmission: f32) -> Vec3 {
    Vec3::new(0.5 * transmission, 0.0, 0.5 * (1.0 - transmission))
}

#[test]
fn it_hides_as_much_as_its_density_along_the_ray_says_near_the_origin_and_far_from_it() {
    for origin in [DVec3::ZERO, DVec3::new(3e7, -2e7, 1e7)] {
        let mut stage = foggy(origin.y);
        let ball = stage.add_mesh(Transform::default(), Mesh::sphere(1.0), glowing([0.5, 0.0, 0.0]));
        let rays = [(1.0, 0.0, 0.0), (-3.0, 0.0, 0.0), (-2.0, 40.0, 0.0), (6.0, -50.0, 0.0), (1.0, -20.0, 5.0)];
        for (height, pitch, start) in rays {
            let eye = origin + height * DVec3::Y;
            stage.move_to(ball, eye + turned(0.0, pitch) * DVec3::NEG_Z * 13.0);
            stage.set_world("fog.start_m", start);
            stage.frame.viewpoint = looking(eye, 0.0, pitch);
            for quality in QUALITIES {
                stage.frame.quality = quality;
                assert_near(middle(&stage.next_frame()), red_through(transmission(height, pitch, start, 12.0)), 0.05);
            }
        }
    }
}

#[test]
fn it_hides_the_horizon_and_leaves_the_sky_overhead() {
    let mut stage = foggy(2.0);
    stage.set_sky([0.5, 0.0, 0.0], [0.5, 0.0, 0.0]);
    stage.set_world("fog.color", vec![0; 3]);
    assert_near(seen(&mut stage, 0.0, 90.0), red_through(transmission(0.0, 90.0, 0.0, 100.0)), 0.05);
    for pitch in [0.0, -30.0] {
        assert_near(seen(&mut stage, 0.0, pitch), red_through(0.0), 0.03);
    }
    stage.set_world("fog.falloff_m", 0);
    assert_near(seen(&mut stage, 0.0, 90.0), red_through(0.0), 0.03);
}

#[test]
fn in_an_orthographic_view_it_is_even_across_the_picture() {
    let mut stage = foggy(0.0);
    stage.add_floor(glowing([0.5, 0.0, 0.0]));
    let shot = stage.settled();
    for (x, y) in pixels().step_by(97) {
        assert_near(radiance_of(shot.pixel(x, y)), red_through(transmission(10.0, -90.0, 0.0, 10.0)), 0.05);
    }
}

#[test]
fn white_fog_cannot_be_seen_under_an_even_sky_and_has_a_halo_round_a_sun() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.set_sky([0.2; 3], [0.2; 3]);
    stage.set_world("fog", json!({"enabled": true, "visibility_m": 30}));
    for pitch in [0.0, 30.0] {
        assert_near(seen(&mut stage, 0.0, pitch), Vec3::splat(0.2), 0.03);
    }
    add_sun(&mut stage, 1.0, 50.0, 10.0);
    let [toward, away] = [50.0, 230.0].map(|yaw| seen(&mut stage, yaw, 0.0).x - 0.2);
    assert!(toward > 5.0 * away && away > 0.01, "{toward} and {away}");
}

#[test]
fn glass_is_fogged_once_by_its_own_distance() {
    let mut stage = foggy(10.0);
    let at = |distance: f64| Transform::at(DVec3::new(0.0, 2.0, -distance - 1.0));
    stage.add_mesh(at(12.0), Mesh::sphere(1.0), glowing([0.5, 0.0, 0.0]));
    let mut glass = Material::glass();
    glass.base_color = [1.0, 1.0, 1.0, 0.5];
    stage.add_mesh(at(4.0), Mesh::sphere(1.0), glass);
    stage.frame.quality = jarvig_render::Quality::Low;
    stage.set_world("fog.enabled", false);
    let let_through = seen(&mut stage, 0.0, 0.0).x / 0.5;
    assert!((0.3..0.6).contains(&let_through), "{let_through}");

    stage.set_world("fog.enabled", true);
    let [before, behind] = [(0.0, 4.0), (4.0, 12.0)].map(|(from, to)| transmission(-8.0, 0.0, from, to));
    let expected = red_through(behind) * let_through * before + Vec3::Z * 0.5 * (1.0 - before);
    assert_near(seen(&mut stage, 0.0, 0.0), expected, 0.06);
}

#[test]
fn it_is_lit_in_front_of_a_distant_crevice_as_it_is_beside_it() {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.frame.viewpoint = Viewpoint::orthographic(Pose::new(DVec3::Y * 500.0, downwards()), 6.5, 0.1, 1000.0);
    stage.set_sky([0.2; 3], [0.2; 3]);
    stage.set_world("fog", json!({"enabled": true, "visibility_m": 500, "height_m": 1000}));
    stage.add_floor(glowing([0.0; 3]));
    for wall in -6..=6 {
        let place = Transform::at(DVec3::new(0.7 * f64::from(wall) + 0.35, 3.0, 0.0));
        stage.add_mesh(place.scaled(DVec3::new(0.5, 6.0, 40.0)), Mesh::cube(1.0), glowing([0.0; 3]));
    }
    let shot = stage.settled();
    let darkest = pixels().map(|(x, y)| radiance_of(shot.pixel(x, y)).x).fold(f32::MAX, f32::min);
    assert!(darkest > 0.15, "{darkest}");
}
