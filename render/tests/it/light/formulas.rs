//! Lights, sky and views against their formulas.

use std::f32::consts::PI;

use jarvig_core::component::{
    ComponentKind, DirectionalLight, Light, Material, Mesh, PointLight, SpotLight, Transform,
};
use jarvig_core::glam::{DQuat, DVec3, Vec3, dvec3};
use jarvig_core::{Edit, Entity, Pose};
use jarvig_render::{Quality, ViewMode, Viewpoint};

use crate::stage::*;

/// What a floor sends straight up for each lux from `to_light`, written as the textbooks have it.
fn reflectance(surface: &Material, to_light: Vec3) -> Vec3 {
    let color = Vec3::from_slice(&surface.base_color);
    let (halfway, alpha) = ((to_light + Vec3::Y).normalize(), surface.roughness.powi(2));
    let distribution = alpha.powi(2) / (PI * (halfway.y.powi(2) * (alpha.powi(2) - 1.0) + 1.0).powi(2));
    let shadowing = 2.0 / (1.0 + (1.0 + alpha.powi(2) * (to_light.y.powi(-2) - 1.0)).sqrt());
    let f0 = Vec3::splat(0.04).lerp(color, surface.metallic);
    let fresnel = f0 + (1.0 - f0) * (1.0 - halfway.y).powi(5);
    (color * (1.0 - surface.metallic) / PI + distribution * shadowing * fresnel / (4.0 * to_light.y)) * to_light.y
}

/// The radiance of a matte floor at `x`, `z` under a lamp of one candela.
fn under_lamp(lamp: DVec3, x: f64, z: f64) -> Vec3 {
    let offset = (lamp - dvec3(x, 0.0, z)).as_vec3();
    reflectance(&matte(), offset.normalize()) / offset.length_squared()
}

#[test]
fn a_point_light_falls_with_the_square_of_distance_and_fades_at_its_range() {
    let mut stage = Stage::new(ViewMode::Direct);
    stage.add_floor(matte());
    let lamp = stage.add(Transform::default(), PointLight(light(4.0)));
    for height in [1.0, 2.0, 4.0] {
        stage.move_to(lamp, height * DVec3::Y);
        let shot = stage.next_frame();
        for x in [0.0, 1.0, 3.0] {
            shot.assert_radiance(x, 0.5, 4.0 * under_lamp(height * DVec3::Y, x, 0.5));
        }
    }
    stage.move_to(lamp, DVec3::Y);
    stage.set(lamp, ComponentKind::PointLight, "range_m", 2.5);
    let shot = stage.next_frame();
    for x in [0.0_f64, 1.5, 2.0, 2.4] {
        let fade = (1.0 - (x.hypot(1.0) / 2.5).powi(4)).max(0.0).powi(2) as f32;
        shot.assert_radiance(x, 0.0, 4.0 * fade * under_lamp(DVec3::Y, x, 0.0));
    }
    stage.set(lamp, ComponentKind::PointLight, "enabled", false);
    stage.next_frame().assert_radiance(0.0, 0.0, Vec3::ZERO);
}

#[test]
fn a_spot_fades_smoothly_between_its_cones() {
    let mut stage = Stage::new(ViewMode::Direct);
    stage.add_floor(matte());
    let (position, mut spot) = (3.0 * DVec3::Y, light(30.0));
    (spot.inner_radians, spot.outer_radians) = (0.25, 0.7);
    let spot = stage.add(Transform::at(position).rotated(downwards()), SpotLight(spot));
    let shot = stage.next_frame();
    for x in [0.0, 0.7, 1.2, 1.7, 2.1, 2.7] {
        let t = ((3.0 / f64::hypot(x, 3.0) - 0.7_f64.cos()) / (0.25_f64.cos() - 0.7_f64.cos())).clamp(0.0, 1.0) as f32;
        shot.assert_radiance(x, 0.0, 30.0 * t * t * (3.0 - 2.0 * t) * under_lamp(position, x, 0.0));
    }
    stage.set(spot, ComponentKind::SpotLight, "inner_radians", 0.7);
    let hard = stage.next_frame();
    hard.assert_radiance(2.3, 0.0, 30.0 * under_lamp(position, 2.3, 0.0));
    hard.assert_radiance(2.8, 0.0, Vec3::ZERO);
}

#[test]
fn suns_add_up_through_the_brdf_and_exposure_scales_them() {
    let mut stage = Stage::new(ViewMode::Direct);
    let surfaces =
        [material([0.8, 0.3, 0.1], 0.0, 0.4), material([0.9, 0.6, 0.2], 1.0, 0.6), material([0.3; 3], 0.5, 0.9)];
    for (surface, x) in surfaces.iter().zip([-2.0, 0.0, 2.0]) {
        stage.add_mesh(Transform::at(x * DVec3::X), Mesh::floor(1.0, 1.0), surface.clone());
    }
    let suns = [(0.4, [1.0, 0.8, 0.5]), (-1.2, [0.2, 0.4, 1.0])].map(|(tilt, color)| {
        let (rotation, mut sun) = (DQuat::from_rotation_z(tilt) * downwards(), light(0.7));
        sun.color = color;
        stage.add(Transform::default().rotated(rotation), DirectionalLight(sun));
        ((rotation * DVec3::Z).as_vec3(), 0.7 * Vec3::from(color))
    });
    for exposure in [0.0, -2.0, 1.5] {
        stage.frame.exposure_ev = exposure;
        let shot = stage.next_frame();
        for (surface, x) in surfaces.iter().zip([-2.0, 0.0, 2.0]) {
            let radiance: Vec3 = suns.iter().map(|&(to_light, lux)| lux * reflectance(surface, to_light)).sum();
            shot.assert_radiance(x, 0.0, radiance * exposure.exp2());
        }
    }
}

#[test]
fn each_of_thousands_of_lamps_lights_what_is_in_its_range() {
    let mut stage = Stage::new(ViewMode::Direct);
    stage.add_floor(matte());
    let mut lamp = light(0.03);
    lamp.range_m = 0.6;
    let places: Vec<_> =
        (0..2500).map(|i| dvec3(f64::from(i % 50) * 0.31 - 8.0, 0.3, f64::from(i / 50) * 0.27 - 7.0)).collect();
    let create = |&place| Edit::Create(Entity::new("Lamp").with(Transform::at(place)).with(PointLight(lamp.clone())));
    stage.world.apply("Lamps", places.iter().map(create)).unwrap();
    let shot = stage.next_frame();
    for (x, z) in [(0.0, 0.0), (-2.3, 1.1), (3.0, -2.9), (1.7, 0.4)] {
        let fade = |place: DVec3| (1.0 - (place.distance(dvec3(x, 0.0, z)) / 0.6).powi(4)).max(0.0).powi(2) as f32;
        let radiance: Vec3 = places.iter().map(|&place| 0.03 * fade(place) * under_lamp(place, x, z)).sum();
        assert_codes(shot.at(x, z), displayed(radiance), 3.0);
    }
}

#[test]
fn in_a_white_furnace_a_white_mirror_vanishes_and_no_metal_gains_light() {
    for &quality in Quality::ALL {
        let mut stage = Stage::lit_at(quality);
        stage.set_sky([0.25; 3], [0.25; 3]);
        let ball = stage.add_mesh(Transform::default(), Mesh::sphere(2.5), material([1.0; 3], 1.0, 0.0));
        let points = [0.0, 1.0, 2.0, 2.3, 3.0];
        let shot = stage.next_frame();
        points.into_iter().for_each(|x| shot.assert_radiance(x, 0.0, Vec3::splat(0.25)));

        // Head on, the roughest GGX keeps 1 - ln 2 of the light; a dielectric has 4% of that on top of its diffuse.
        stage.set(ball, ComponentKind::MeshRenderer, "material.roughness", 1);
        let (shot, kept) = (stage.next_frame(), 1.0 - 2.0_f32.ln());
        shot.assert_radiance(0.0, 0.0, Vec3::splat(0.25 * kept));
        assert!(points.into_iter().all(|x| shot.at(x, 0.0).x <= shot.at(3.0, 0.0).x + 1.0));
        stage.set(ball, ComponentKind::MeshRenderer, "material.metallic", 0);
        stage.next_frame().assert_radiance(0.0, 0.0, Vec3::splat(0.25 * (1.0 + 0.04 * kept)));
    }
}

#[test]
fn the_sky_is_drawn_and_lights_a_floor_by_its_cosine_weighted_mean() {
    for &quality in Quality::ALL {
        let (upper, lower) = (Vec3::new(0.1, 0.3, 0.6), Vec3::new(0.4, 0.1, 0.0));
        let mut stage = Stage::lit_at(quality);
        stage.set_sky(upper.into(), lower.into());
        stage.add_mesh(Transform::default(), Mesh::floor(2.0, 2.0), material([1.0; 3], 0.0, 0.0));
        let shot = stage.next_frame();
        shot.assert_radiance(0.0, 0.0, lower.lerp(upper, 5.0 / 6.0) + 0.04 * upper);
        shot.assert_radiance(3.0, 0.0, lower);

        stage.frame.viewpoint = Viewpoint::perspective(Pose::new(DVec3::Y, DQuat::from_rotation_x(0.5)), 60.0, 0.1);
        stage.next_frame().assert_radiance(0.0, 0.0, lower.lerp(upper, (0.5_f32.sin() + 1.0) / 2.0));
        stage.set_world("enabled", false);
        stage.next_frame().assert_radiance(0.0, 0.0, Vec3::ZERO);
    }
}

#[test]
fn a_mirrored_cube_is_lit_like_its_twin() {
    let picture = |scale| {
        let mut stage = Stage::new(ViewMode::Lit);
        stage.set_sky([0.1, 0.15, 0.2], [0.05; 3]);
        stage.add_floor(matte());
        let pose = Transform::at(1.6 * DVec3::Y).rotated(DQuat::from_rotation_x(0.6) * DQuat::from_rotation_z(0.7));
        stage.add_mesh(pose.scaled(scale), Mesh::cube(2.0), material([0.8, 0.3, 0.1], 0.0, 0.5));
        stage.add(Transform::default().rotated(DQuat::from_rotation_z(0.5) * downwards()), DirectionalLight::default());
        stage.next_frame()
    };
    let twin = picture(DVec3::ONE);
    assert!(twin.at(0.0, 0.0).x > 100.0);
    for mirror in [dvec3(-1.0, 1.0, 1.0), dvec3(1.0, -1.0, -1.0), DVec3::NEG_ONE] {
        let (mean, _) = picture(mirror).difference(&twin.0.rgba);
        assert!(mean < 0.1, "scale {mirror} changes the picture by {mean}");
    }
}

#[test]
fn each_view_shows_its_own_quantity() {
    let mut stage = Stage::new(ViewMode::Lit);
    let mut surface = material([0.6, 0.3, 0.1], 0.25, 0.7);
    surface.emissive = [0.1, 0.2, 0.4, 9.0];
    stage.add_floor(surface);
    for (mode, codes) in [
        (ViewMode::Lit, displayed(Vec3::new(0.1, 0.2, 0.4))),
        (ViewMode::Direct, Vec3::ZERO),
        (ViewMode::BaseColor, encoded(Vec3::new(0.6, 0.3, 0.1))),
        (ViewMode::Normal, Vec3::new(127.5, 255.0, 127.5)),
        (ViewMode::Roughness, Vec3::splat(0.7 * 255.0)),
        (ViewMode::Metallic, Vec3::splat(0.25 * 255.0)),
        (ViewMode::Occlusion, Vec3::splat(255.0)),
    ] {
        stage.frame.mode = mode;
        assert_codes(stage.next_frame().at(1.0, 1.0), codes, 1.5);
    }

    stage.frame.mode = ViewMode::LightCount;
    let counts = [0, 1, 60].map(|more| {
        (0..more).for_each(|_| _ = stage.add(Transform::at(DVec3::Y), PointLight(light(1.0))));
        stage.next_frame().at(0.0, 0.0)
    });
    assert_eq!(counts[0].x, counts[0].z);
    assert_eq!([counts[1].max_position(), counts[2].max_position()], [2, 0]);
}

#[test]
fn a_wall_blocks_half_of_the_sky_at_its_foot_and_none_far_away() {
    let mut stage = Stage::new(ViewMode::Occlusion);
    stage.add_mesh(Transform::default(), Mesh::floor(40.0, 40.0), matte());
    stage.add_mesh(Transform::at(dvec3(0.0, 10.0, -10.0)), Mesh::cube(20.0), matte());
    let pose = Pose::new(dvec3(0.0, 5.0, 5.0), DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_4));
    stage.frame.viewpoint = Viewpoint::perspective(pose, 70.0, 0.1);
    let shot = stage.settled();
    assert_codes(shot.pixel(32, 34), encoded(Vec3::splat(0.58)), 20.0);
    assert_codes(shot.pixel(32, 62), Vec3::splat(255.0), 2.0);
}

#[test]
fn the_picture_is_the_same_a_million_kilometres_out() {
    for &quality in Quality::ALL {
        let picture = |origin: DVec3| {
            let mut stage = Stage::lit_at(quality);
            stage.frame.viewpoint = from_above(origin);
            stage.add_mesh(Transform::at(origin), Mesh::floor(8.0, 8.0), matte());
            stage.add_mesh(Transform::at(origin + 0.5 * DVec3::Y), Mesh::cube(1.0), matte());
            stage.add(Transform::at(origin + dvec3(1.3, 2.0, 0.4)), PointLight::default());
            let mut lamp = light(0.2);
            lamp.range_m = 1.0;
            for step in -6..6 {
                stage.add(Transform::at(origin + dvec3(f64::from(step) * 0.5, 0.3, 2.0)), PointLight(lamp.clone()));
            }
            stage.next_frame()
        };
        picture(dvec3(1e9 + 77.7, 0.0, -1e9)).assert_matches(&picture(DVec3::ZERO), 2);
    }
}

#[test]
fn the_most_extreme_legal_values_spoil_nothing_beyond_their_reach() {
    let mut stage = Stage::new(ViewMode::Direct);
    stage.add_floor(matte());
    stage.add(Transform::default().rotated(downwards()), DirectionalLight(light(1.0)));
    let calm = stage.next_frame().at(3.0, 3.0);
    for value in [f32::MAX, f32::MIN, f32::MIN_POSITIVE, 0.0] {
        let mut wild = material([value; 3], value, value);
        wild.emissive = [value; 4];
        stage.add_mesh(Transform::at(dvec3(-2.0, 0.1, -2.0)), Mesh::floor(1.0, 1.0), wild);
        for position in [dvec3(-2.0, 0.1, -2.0), DVec3::splat(1e300), DVec3::splat(-1e30)] {
            let mut lamp = Light::default();
            (lamp.intensity, lamp.color, lamp.range_m) = (value, [value; 3], 1.0);
            (lamp.inner_radians, lamp.outer_radians, lamp.shadow_resolution) = (value, value, 1);
            (lamp.filter_radius, lamp.depth_bias_m, lamp.shadow_distance_m) = (value.abs(), value.abs(), value.abs());
            stage.add(Transform::at(position), PointLight(lamp.clone()));
            stage.add(Transform::at(position), SpotLight(lamp));
        }
    }
    assert_codes(stage.next_frame().at(3.0, 3.0), calm, 1.0);
}

#[test]
fn many_lamps_of_an_enormous_range_shine_like_lamps_of_no_range() {
    let mut stage = Stage::new(ViewMode::Direct);
    stage.add_floor(matte());
    let mut lamp = light(0.1);
    lamp.range_m = f32::MAX;
    (0..20).for_each(|_| _ = stage.add(Transform::at(DVec3::Y), PointLight(lamp.clone())));
    stage.next_frame().assert_radiance(0.5, 0.0, 2.0 * under_lamp(DVec3::Y, 0.5, 0.0));
}
