//! What probes capture at low quality, how they blend, and when they capture again.

use jarvig_core::component::{ComponentKind, DirectionalLight, Mesh, ReflectionProbe, Transform};
use jarvig_core::glam::{DQuat, DVec3, Vec3, dvec3};
use jarvig_core::{EntityUuid, Pose};
use jarvig_render::{Quality, Viewpoint};

use crate::stage::*;

const PROBE: ComponentKind = ComponentKind::ReflectionProbe;
const AXES: [DVec3; 6] = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z];

pub fn add_probe(stage: &mut Stage, position: DVec3, radius_m: f64) -> EntityUuid {
    let mut probe = ReflectionProbe::default();
    (probe.radius_m, probe.resolution) = (radius_m, 32);
    stage.add(Transform::at(position), probe)
}

/// A mirror floor under a glowing ceiling, which the camera is below. Only a probe can show the ceiling in the floor.
pub fn under_ceiling(radiance: [f32; 3]) -> (Stage, EntityUuid) {
    let mut stage = Stage::lit_at(Quality::Low);
    stage.add_floor(material([1.0; 3], 1.0, 0.0));
    let ceiling = stage.add_mesh(Transform::at(12.0 * DVec3::Y), Mesh::floor(60.0, 60.0), glowing(radiance));
    (stage, ceiling)
}

fn weight(distance: f64, radius: f64) -> f32 {
    let t = (1.0 - distance / radius).max(0.0) as f32;
    t * t * (3.0 - 2.0 * t)
}

#[test]
fn a_mirror_ball_shows_each_thing_in_its_own_direction() {
    let mut stage = Stage::lit_at(Quality::Low);
    stage.add_mesh(Transform::default(), Mesh::sphere(3.0), material([1.0; 3], 1.0, 0.0));
    // Off every axis, so that a face that was turned or mirrored would show.
    let places = [
        dvec3(1.0, 0.5, 0.4),
        dvec3(-1.0, -0.4, 0.5),
        dvec3(-0.5, 1.0, -0.4),
        dvec3(0.4, 0.5, -1.0),
        dvec3(0.5, -0.4, 1.0),
    ];
    let color = |index: usize| Vec3::new(0.1 * index as f32, 0.4 - 0.1 * index as f32, 0.2);
    for (index, place) in places.into_iter().enumerate() {
        stage.add_mesh(Transform::at(place * 100.0), Mesh::cube(40.0), glowing(color(index).into()));
    }
    add_probe(&mut stage, DVec3::ZERO, 1e4);
    let shot = stage.next_frame();
    for (index, place) in places.into_iter().enumerate() {
        let point = (place.normalize() + DVec3::Y).normalize() * 3.0;
        assert_codes(shot.at(point.x, point.z), displayed(color(index)), 6.0);
    }
}

#[test]
fn light_bounces_inside_a_glowing_room_as_a_geometric_series() {
    let mut stage = Stage::lit_at(Quality::Low);
    let mut wall = material([0.4, 0.2, 0.0], 0.0, 1.0);
    wall.emissive = [0.1, 0.1, 0.1, 1.0];
    for axis in AXES {
        let pose = Transform::at(axis * 4.0).rotated(DQuat::from_rotation_arc(DVec3::Y, -axis));
        stage.add_mesh(pose, Mesh::floor(8.0, 8.0), wall.clone());
    }
    add_probe(&mut stage, dvec3(0.5, 1.0, 0.0), 1e4);
    stage.frame.viewpoint = Viewpoint::perspective(Pose::new(DVec3::ZERO, downwards()), 110.0, 0.1);
    let (shot, albedo) = (stage.next_frame(), Vec3::new(0.4, 0.2, 0.0) + 0.013);
    for x in [0.0, 1.5, 3.0] {
        assert_codes(shot.at(x, 0.0), displayed(0.1 / (1.0 - albedo)), 3.0);
    }
}

#[test]
fn probes_blend_by_radius_intensity_and_priority() {
    let (mut stage, _) = under_ceiling([0.3; 3]);
    stage.set_sky([0.0, 0.0, 0.5], [0.0; 3]);
    let first = add_probe(&mut stage, DVec3::Y, 3.0);
    let shot = stage.next_frame();
    for x in [0.0_f64, 1.0, 2.0, 3.0] {
        shot.assert_radiance(x, 0.0, Vec3::new(0.0, 0.0, 0.5).lerp(Vec3::splat(0.3), weight(x.hypot(1.0), 3.0)));
    }

    let second = add_probe(&mut stage, DVec3::Y, 6.0);
    stage.set(second, PROBE, "intensity", 0.25);
    stage.set(second, PROBE, "resolution", 64);
    let (a, b) = (weight(1.0, 3.0), weight(1.0, 6.0));
    let shared = (1.0 - (1.0 - a) * (1.0 - b)) / (a + b);
    for (priority, shares) in [(1, [a, (1.0 - a) * b]), (-1, [(1.0 - b) * a, b]), (0, [a * shared, b * shared])] {
        stage.set(first, PROBE, "priority", priority);
        let red = 0.3 * (shares[0] + 0.25 * shares[1]);
        assert_codes(stage.next_frame().at(0.0, 0.0).with_z(0.0), displayed(Vec3::new(red, red, 0.0)), 2.0);
    }
    stage.set(first, PROBE, "enabled", false);
    stage.set(second, PROBE, "enabled", false);
    stage.next_frame().assert_radiance(0.0, 0.0, Vec3::new(0.0, 0.0, 0.5));
}

#[test]
fn a_capture_has_shadows() {
    let (mut stage, ceiling) = under_ceiling([0.0; 3]);
    stage.set(ceiling, ComponentKind::MeshRenderer, "material.metallic", 0);
    stage.set(ceiling, ComponentKind::MeshRenderer, "material.base_color", vec![0.5, 0.5, 0.5, 1.0]);
    // A sun from below throws the floor's shadow on the ceiling.
    let sun = stage.add(Transform::default().rotated(downwards().inverse()), DirectionalLight::default());
    add_probe(&mut stage, DVec3::Y, 100.0);
    let shadowed = stage.next_frame().at(0.0, 0.0).x;
    stage.set(sun, ComponentKind::DirectionalLight, "cast_shadows", false);
    stage.renderer.recapture_probes();
    assert!(stage.settled().at(0.0, 0.0).x > shadowed + 80.0);
}

#[test]
fn each_policy_captures_again_when_it_should() {
    for (policy, on_move, on_lighting) in [
        ("static", false, false),
        ("on-demand", false, false),
        ("on-transform", true, true),
        ("on-lighting", false, true),
        ("time-sliced", true, true),
    ] {
        let (mut stage, ceiling) = under_ceiling([0.3, 0.0, 0.0]);
        stage.set_world("probe_update_policy", policy);
        let probe = add_probe(&mut stage, DVec3::Y, 1e4);
        let shows = |shot: Shot| shot.at(0.0, 0.0).cmpgt(Vec3::splat(100.0)).bitmask();
        let after_six_faces = |stage: &mut Stage| shows((0..6).map(|_| stage.next_frame()).last().unwrap());
        let (black, red, green) = (0b000, 0b001, 0b010);
        assert_eq!(shows(stage.next_frame()), if policy == "time-sliced" { black } else { red }, "{policy}");
        assert_eq!(after_six_faces(&mut stage), red, "{policy}");

        stage.frame.viewpoint = from_above(DVec3::X);
        stage.next_frame();
        assert!(stage.renderer.stats().passes.iter().all(|(name, _)| *name != "probes"), "{policy}");

        stage.set(ceiling, ComponentKind::MeshRenderer, "material.emissive", vec![0.0, 0.3, 0.0, 1.0]);
        assert_eq!(shows(stage.next_frame()), red, "{policy} must keep the old capture meanwhile");
        assert_eq!(after_six_faces(&mut stage), if on_lighting { green } else { red }, "{policy}");
        stage.renderer.recapture_probes();
        assert_eq!(after_six_faces(&mut stage), green, "{policy}");

        stage.move_to(ceiling, dvec3(500.0, 12.0, 0.0));
        assert_eq!(after_six_faces(&mut stage), if on_move { black } else { green }, "{policy}");
        stage.set(probe, PROBE, "resolution", 64);
        assert_eq!(after_six_faces(&mut stage), black, "{policy}");
    }
}

#[test]
fn a_pick_is_right_while_a_probe_is_being_captured() {
    let (mut stage, _) = under_ceiling([0.3; 3]);
    // One for each face to see, in an order of its own.
    let cubes = [dvec3(2.0, 1.0, 0.0), dvec3(-2.0, 1.0, 0.0), dvec3(0.0, 1.0, 2.0), dvec3(0.0, 1.0, -2.0)]
        .map(|place| (place, stage.add_mesh(Transform::at(place), Mesh::cube(1.0), matte())));
    add_probe(&mut stage, DVec3::Y, 100.0);
    stage.settled();
    stage.renderer.recapture_probes();
    for face in 0..6 {
        stage.next_frame();
        for (place, cube) in cubes {
            let pixel = [place.x, place.z].map(|metres| (metres / PIXEL_M + f64::from(SIDE / 2)) as u32);
            let pick = stage.renderer.pick(&stage.world.extract(), pixel).unwrap();
            assert_eq!(pick.map(|pick| pick.entity), Some(cube), "after face {face}");
        }
    }
}

#[test]
fn the_preview_sun_lights_a_level_and_leaves_nothing_in_its_probes() {
    let picture_after = |previews: &[bool]| {
        let (mut stage, ceiling) = under_ceiling([0.0; 3]);
        stage.edit(jarvig_core::Edit::Delete(ceiling));
        stage.add_mesh(Transform::at(dvec3(-1.5, 1.0, 0.0)), Mesh::cube(2.0), matte());
        add_probe(&mut stage, dvec3(1.0, 1.0, 0.0), 20.0);
        stage.set_world("probe_update_policy", "static");
        let shots = previews.iter().map(|&shines| {
            stage.frame.preview_sun = shines;
            stage.settled()
        });
        shots.reduce(|_, last| last).unwrap()
    };
    let dark = picture_after(&[false]);
    assert!(picture_after(&[true]).at(-1.5, 0.0).min_element() > dark.at(-1.5, 0.0).max_element() + 50.0);
    picture_after(&[true, false]).assert_matches(&dark, 0);
}
