//! Where shadows fall, what each field does to them, and when their maps are redrawn.

use jarvig_core::component::{
    Component, ComponentKind, DirectionalLight, Light, Mesh, PointLight, SpotLight, Transform,
};
use jarvig_core::glam::{DQuat, DVec3, Vec3, dvec3};
use jarvig_core::{Edit, EntityUuid, Pose};
use jarvig_render::{ViewMode, Viewpoint};

use crate::stage::*;

const KINDS: [ComponentKind; 3] =
    [ComponentKind::DirectionalLight, ComponentKind::PointLight, ComponentKind::SpotLight];

fn casting(intensity: f32) -> Light {
    let mut light = light(intensity);
    (light.cast_shadows, light.inner_radians, light.outer_radians) = (true, 0.9, 1.0);
    light
}

/// A floor, and a plate 1 m wide and 1 m up that is lit from the left at 45 degrees. Its shadow lies around the origin.
struct Shadowed {
    stage: Stage,
    floor: EntityUuid,
    plate: EntityUuid,
    light: EntityUuid,
}

fn shadowed(kind: ComponentKind) -> Shadowed {
    let mut stage = Stage::new(ViewMode::Direct);
    let floor = stage.add_floor(matte());
    let plate = stage.add_mesh(Transform::at(dvec3(-1.0, 1.0, 0.0)), Mesh::floor(1.0, 1.0), matte());
    let component: Component = match kind {
        ComponentKind::DirectionalLight => DirectionalLight(casting(3.0)).into(),
        ComponentKind::PointLight => PointLight(casting(150.0)).into(),
        _ => SpotLight(casting(150.0)).into(),
    };
    let rotation = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_4) * downwards();
    let light = stage.add(Transform::at(dvec3(-5.0, 5.0, 0.0)).rotated(rotation), component);
    Shadowed { stage, floor, plate, light }
}

fn is_shadow(shot: &Shot, x: f64, z: f64) -> bool {
    shot.at(x, z) == Vec3::ZERO
}

pub fn drew_shadows(stage: &Stage) -> bool {
    stage.renderer.stats().passes.iter().any(|(name, _)| *name == "shadows")
}

#[test]
fn every_kind_of_light_casts_where_geometry_says_and_nowhere_else() {
    for kind in KINDS {
        let Shadowed { mut stage, light, .. } = shadowed(kind);
        let with = stage.next_frame();
        stage.set(light, kind, "cast_shadows", false);
        let without = stage.next_frame();
        let half_width = if kind == ComponentKind::DirectionalLight { 0.5 } else { 0.625 };
        for (x, z) in pixels().map(|(x, y)| (f64::from(x) * PIXEL_M - 3.2, f64::from(y) * PIXEL_M - 3.2)) {
            let outside = x.abs().max(z.abs()) - half_width;
            if outside > 0.22 {
                assert_codes(with.at(x, z), without.at(x, z), 1.0);
            } else if outside < -0.15 {
                assert!(is_shadow(&with, x, z) && !is_shadow(&without, x, z), "{kind:?} at {x}, {z}");
            }
        }
    }
}

#[test]
fn a_point_lights_six_maps_meet_without_seams() {
    let mut stage = Stage::new(ViewMode::Direct);
    stage.add_floor(matte());
    stage.add(Transform::at(DVec3::Y), PointLight(casting(20.0)));
    let open = stage.next_frame();
    let dark = |shot: &Shot| pixels().filter(|&(x, y)| shot.pixel(x, y) == Vec3::ZERO).count() as u32;
    assert_eq!(dark(&open), 0);
    stage.add_mesh(Transform::at(DVec3::Y), Mesh::cube(0.5), matte());
    assert_eq!(dark(&stage.next_frame()), SIDE * SIDE);
}

#[test]
fn a_box_on_the_floor_touches_its_shadow() {
    for kind in KINDS {
        let Shadowed { mut stage, plate, .. } = shadowed(kind);
        stage.edit(Edit::Delete(plate));
        stage.add_mesh(Transform::at(dvec3(-0.5, 0.5, 0.0)), Mesh::cube(1.0), matte());
        // Ten times as close: a pixel is a centimetre.
        stage.frame.viewpoint = Viewpoint::orthographic(Pose::new(3.0 * DVec3::Y, downwards()), 0.65, 0.1, 100.0);
        let shot = stage.next_frame();
        assert!(shot.pixel(30, 32).x > 100.0 && shot.pixel(34, 32) == Vec3::ZERO, "{kind:?}");
    }
}

#[test]
fn each_field_has_its_effect() {
    for kind in KINDS {
        let Shadowed { mut stage, floor, plate, light } = shadowed(kind);
        for (entity, component, field, value) in [
            (plate, ComponentKind::MeshRenderer, "cast_shadows", false.into()),
            (floor, ComponentKind::MeshRenderer, "receive_shadows", false.into()),
            (light, kind, "depth_bias_m", jarvig_core::serde_json::Value::from(2)),
            (light, kind, "slope_bias_m", 8.into()),
            (light, kind, "normal_bias_m", 5.into()),
            (light, kind, "shadow_distance_m", 2.into()),
        ] {
            assert!(is_shadow(&stage.next_frame(), 0.0, 0.0));
            stage.set(entity, component, field, value);
            assert!(stage.next_frame().at(0.0, 0.0).x > 100.0, "{kind:?} ignores {field}");
            stage.world.undo();
        }

        stage.set(plate, ComponentKind::MeshRenderer, "cast_shadows", false);
        let open = stage.next_frame();
        stage.world.undo();
        let penumbra = |stage: &mut Stage| {
            let shot = stage.next_frame();
            pixels().filter(|&(x, y)| (5.0..open.pixel(x, y).x - 5.0).contains(&shot.pixel(x, y).x)).count()
        };
        let sharp = penumbra(&mut stage);
        stage.set(light, kind, "shadow_resolution", 128);
        stage.set(light, kind, "filter_radius", 1);
        let coarse = penumbra(&mut stage);
        stage.set(light, kind, "filter_radius", 4);
        let soft = penumbra(&mut stage);
        assert!(sharp < coarse && coarse < soft, "{kind:?}: {sharp}, {coarse} and {soft} pixels");
    }
}

#[test]
fn cascades_split_as_their_count_and_distribution_say() {
    let Shadowed { mut stage, light, .. } = shadowed(ComponentKind::DirectionalLight);
    stage.frame.mode = ViewMode::Cascades;
    let mut cascade_at = |height: f64, count: u32, distribution: f64| {
        stage.set(light, ComponentKind::DirectionalLight, "cascade_count", count);
        stage.set(light, ComponentKind::DirectionalLight, "cascade_distribution", distribution);
        stage.frame.viewpoint = Viewpoint::perspective(Pose::new(dvec3(2.0, height, 2.0), downwards()), 30.0, 0.1);
        let color = stage.next_frame().at(0.0, 0.0);
        let tint = color.cmpgt(Vec3::splat(color.max_element() * 0.8)).bitmask();
        [0b001, 0b010, 0b100, 0b011, 0b101].iter().position(|&known| known == tint)
    };
    assert_eq!(
        [9.0, 11.0, 21.0, 31.0, 41.0].map(|at| cascade_at(at, 4, 0.0)),
        [Some(0), Some(1), Some(2), Some(3), Some(4)]
    );
    assert_eq!([19.0, 21.0].map(|at| cascade_at(at, 2, 0.0)), [Some(0), Some(1)]);
    assert_eq!([1.9, 2.1].map(|at| cascade_at(at, 2, 1.0)), [Some(0), Some(1)]);
}

#[test]
fn shadows_do_not_shimmer_as_the_camera_moves() {
    let Shadowed { mut stage, light, .. } = shadowed(ComponentKind::DirectionalLight);
    stage.set(light, ComponentKind::DirectionalLight, "shadow_resolution", 128);
    let edge = |shot: Shot, shift: f64| [0.3, 0.4, 0.5, 0.6, 0.7].map(|z| shot.at(0.2 - shift, z - shift));
    let first = edge(stage.next_frame(), 0.0);
    for shift in [0.1, 0.7, 1.3, 2.6] {
        stage.frame.viewpoint = from_above(dvec3(shift, 0.0, shift));
        first.into_iter().zip(edge(stage.next_frame(), shift)).for_each(|(before, now)| assert_codes(now, before, 2.0));
    }
}

#[test]
fn a_map_is_redrawn_only_when_something_in_it_changed() {
    for kind in KINDS {
        let Shadowed { mut stage, plate, light, .. } = shadowed(kind);
        stage.set(light, kind, "shadow_distance_m", 40);
        let far_away = stage.add_mesh(Transform::at(500.0 * DVec3::Z), Mesh::cube(1.0), matte());
        let look = |yaw| {
            Viewpoint::perspective(Pose::new(6.0 * DVec3::Y, DQuat::from_rotation_y(yaw) * downwards()), 60.0, 0.1)
        };
        stage.frame.viewpoint = look(0.0);
        stage.next_frame();
        assert!(drew_shadows(&stage));

        stage.frame.viewpoint = look(1.0);
        stage.move_to(far_away, 510.0 * DVec3::Z);
        stage.set(light, kind, "color", vec![1.0, 0.5, 0.2]);
        stage.next_frame();
        assert!(!drew_shadows(&stage), "{kind:?}");

        // Only a part of each map is redrawn now; the result must be that of drawing it all.
        stage.move_to(plate, dvec3(-0.6, 1.2, 1.5));
        let patched = stage.next_frame();
        assert!(drew_shadows(&stage));
        patched.assert_matches(&Stage::of(stage.world, stage.frame).next_frame(), 1);
    }
}

#[test]
fn more_lamps_than_the_atlas_holds_at_full_size_all_cast() {
    let mut stage = Stage::new(ViewMode::Direct);
    stage.add_floor(matte());
    let mut lamp = casting(0.3);
    (lamp.range_m, lamp.shadow_resolution) = (0.7, 1024);
    let places = || (0..9).map(|i| (f64::from(i % 3 - 1) * 2.0, f64::from(i / 3 - 1) * 2.0));
    for (x, z) in places() {
        stage.add(Transform::at(dvec3(x, 0.3, z)), PointLight(lamp.clone()));
        stage.add_mesh(Transform::at(dvec3(x + 0.1, 0.2, z)), Mesh::cube(0.1), matte());
    }
    let shot = stage.next_frame();
    assert!(places().all(|(x, z)| is_shadow(&shot, x + 0.3, z) && !is_shadow(&shot, x - 0.3, z)));
}
