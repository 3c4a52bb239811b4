//! Lights, probes and meshes with numbers that `f32` cannot hold, or can hold but not square.

use jarvig_core::component::{
    Component, DirectionalLight, Light, Mesh, MeshRenderer, PointLight, ReflectionProbe, SpotLight, Transform,
};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{Edit, Entity, Pose};
use jarvig_render::{Quality, ViewMode, Viewpoint};

use super::probes::add_probe;
use crate::stage::*;

/// Below the floor, so that not even a sun's shadow of something there falls on it.
const FAR_PLACES: [DVec3; 6] = [
    dvec3(3e18, -2.0, 0.0),
    dvec3(1e30, -1e30, 1e30),
    dvec3(3e38, -2.0, 0.0),
    dvec3(1e39, -2.0, 0.0),
    dvec3(0.0, -1e300, 1e300),
    dvec3(f64::MAX, f64::MIN, f64::MAX),
];

fn sun(fields: Light) -> (Transform, Component) {
    (Transform::default().rotated(DQuat::from_rotation_z(0.6) * downwards()), DirectionalLight(fields).into())
}

fn lamp(range_m: f32, cast_shadows: bool) -> Light {
    let mut lamp = light(3.0);
    (lamp.range_m, lamp.cast_shadows, lamp.outer_radians, lamp.shadow_resolution) = (range_m, cast_shadows, 0.7, 64);
    lamp
}

fn probe(radius_m: f64, intensity: f32) -> Component {
    let mut probe = ReflectionProbe::default();
    (probe.radius_m, probe.intensity, probe.resolution) = (radius_m, intensity, 32);
    probe.into()
}

/// It has a sky, a sun, a probe and enough lamps for a grid of light clusters.
fn lit_yard(quality: Quality) -> Stage {
    let mut stage = Stage::new(ViewMode::Lit);
    stage.frame.quality = quality;
    stage.frame.viewpoint = Viewpoint::perspective(Pose::new(DVec3::Y * 6.0, downwards()), 60.0, 0.1);
    stage.set_sky([0.2; 3], [0.1; 3]);
    stage.add_floor(matte());
    stage.add_mesh(Transform::at(DVec3::Y * 0.5), Mesh::cube(1.0), matte());
    let (transform, component) = sun(lamp(0.0, true));
    stage.add(transform, component);
    for index in 0..10 {
        let transform = Transform::at(dvec3(f64::from(index) * 0.5 - 2.5, 2.0, 2.0)).rotated(downwards());
        stage.add(transform, SpotLight(lamp(8.0, index == 0)));
    }
    add_probe(&mut stage, dvec3(2.0, 1.0, -2.0), 6.0);
    stage
}

#[test]
fn what_is_absurdly_far_away_changes_nothing() {
    let lamps = [(8.0, false), (8.0, true), (0.0, true), (1e-30, true), (1e11, false), (f32::MAX, true)];
    let lamps = lamps.map(|(range_m, cast_shadows)| lamp(range_m, cast_shadows));
    let mut components = vec![probe(8.0, 1.0), MeshRenderer::new(Mesh::cube(1.0)).into()];
    components.push(MeshRenderer::new(Mesh::sphere(1e10)).into());
    components.extend(lamps.iter().flat_map(|it| [PointLight(it.clone()).into(), SpotLight(it.clone()).into()]));
    for quality in [Quality::Low, Quality::High] {
        let before = lit_yard(quality).settled();
        let mut stage = lit_yard(quality);
        for place in FAR_PLACES {
            for component in &components {
                stage.add(Transform::at(place), component.clone());
            }
        }
        // Its position overflows even an `f64`.
        let parent = Entity::new("Parent").with(Transform::at(FAR_PLACES[5]));
        let children = components.iter().map(|component| {
            let mut child = Entity::new("Child").with(Transform::at(FAR_PLACES[5])).with(component.clone());
            child.parent = Some(parent.uuid);
            Edit::Create(child)
        });
        let edits: Vec<_> = [Edit::Create(parent.clone())].into_iter().chain(children).collect();
        stage.world.apply("Create", edits).unwrap();
        assert_alike(&stage.settled(), &before, quality);
    }
}

#[test]
fn what_is_absurdly_small_or_thin_changes_nothing() {
    for quality in [Quality::Low, Quality::High] {
        let before = lit_yard(quality).settled();
        let mut stage = lit_yard(quality);
        stage.add(Transform::at(DVec3::Y * 1.5), PointLight(lamp(f32::MIN_POSITIVE, true)));
        stage.add(Transform::default(), probe(1e-300, f32::MAX));
        for scale in [DVec3::ZERO, DVec3::splat(1e-300), DVec3::splat(1e-20), dvec3(1e39, 0.0, 0.0)] {
            stage.add_mesh(Transform::at(DVec3::Y * 2.0).scaled(scale), Mesh::cube(1.0), glowing([1.0; 3]));
        }
        for scale in [1e20, 1e39, 1e300] {
            let transform = Transform::at(DVec3::Y * -scale).scaled(DVec3::splat(scale / 1e6));
            stage.add_mesh(transform, Mesh::cube(1.0), matte());
        }
        assert_alike(&stage.settled(), &before, quality);
    }
}

#[test]
fn what_is_absurdly_strong_darkens_nothing() {
    let mut strong = lamp(f32::MAX, true);
    (strong.intensity, strong.color, strong.shadow_distance_m) = (f32::MAX, [f32::MAX; 3], f32::MAX);
    (strong.depth_bias_m, strong.slope_bias_m, strong.normal_bias_m) = (f32::MAX, f32::MAX, f32::MAX);
    let above = || Transform::at(DVec3::Y * 3.0);
    for quality in [Quality::Low, Quality::High] {
        let before = lit_yard(quality).next_frame();
        for (transform, component) in
            [sun(strong.clone()), (above(), PointLight(strong.clone()).into()), (above(), probe(1e300, f32::MAX))]
        {
            let mut stage = lit_yard(quality);
            stage.add(transform, component.clone());
            let shot = stage.next_frame();
            let darker = pixels().filter(|&(x, y)| shot.pixel(x, y).x < before.pixel(x, y).x - 30.0).count();
            assert_eq!(darker, 0, "{component:?} at {quality:?}");
        }
    }
}

/// Paths are chosen at random among the lamps, so more lamps give the same picture with other noise.
#[track_caller]
fn assert_alike(found: &Shot, expected: &Shot, quality: Quality) {
    let (mean, largest) = found.difference(&expected.0.rgba);
    let is_alike = if quality == Quality::Low { largest <= 1 } else { mean < 1.0 };
    assert!(is_alike, "at {quality:?} the pictures differ by {mean} codes, and {largest} at most");
}
