//! Imported models are solid, and the samples can be walked.

use jarvig_core::component::{Collider, ColliderShape, Component, RigidBody, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Entity, Filter, Level, PawnKind, Volume};
use serde_json::json;
use tempfile::TempDir;

use super::kit::*;
use crate::files::write;
use crate::gltf_file::GltfFile;
use crate::samples::sample;

/// A level whose project has one model, 4 m wide: a floor, three steps of 0.2 m from z = -2, and a wall at z = -6.
/// `place` is given an entity that shows it.
fn with_model(folder: &TempDir, origin: DVec3, place: impl FnOnce(Entity) -> Vec<Entity>) -> (Yard, Entity) {
    let profile =
        [[0., 4.], [0., -2.], [0.2, -2.], [0.2, -2.3], [0.4, -2.3], [0.4, -2.6], [0.6, -2.6], [0.6, -6.], [4., -6.]];
    let corners: Vec<[f32; 3]> = profile.iter().flat_map(|&[y, z]| [[-2.0, y, z], [2.0, y, z]]).collect();
    let indices: Vec<u16> = (0..8).flat_map(|strip| [0, 1, 3, 0, 3, 2].map(|corner| 2 * strip + corner)).collect();
    let mut file = GltfFile::square();
    *file.primitive() = json!({"attributes": {"POSITION": file.floats(&corners)}, "indices": file.indices(&indices)});
    let path = write(folder.path(), "stairway.glb", &file.glb());
    let imported = project(folder, "none", "authored").import(path, |_| {}).unwrap();
    let model = imported.entry.to_entity();
    (Yard::of(origin, Level::new(level(origin, place(model.clone())), Some(imported.project))), model)
}

#[test]
fn an_imported_model_is_solid_from_the_first_step_at_any_scale() {
    for origin in ORIGINS {
        for scale in [DVec3::ONE, dvec3(-1.0, 1.5, 2.0)] {
            let folder = TempDir::new().unwrap();
            let (mut yard, _) = with_model(&folder, origin, |model| {
                let model = model.with(Transform::default().scaled(scale));
                vec![model, start_at(DVec3::ZERO), crate_at("Crate", dvec3(1.2, 0.5, 2.0))]
            });
            yard.join(PawnKind::Walk);
            assert_grounded(&yard.hold(forward(), 240), "on a model");
            assert_near!(yard.feet(), dvec3(0.0, 0.6, -6.0) * scale + DVec3::Z * RADIUS, 2.0 * GAP);
            assert_grounded(&yard.hold(moving(0.0, -1.0), (90.0 * scale.z) as usize), "down a model's steps");
            assert_near!(yard.feet().y, 0.0, GAP);
            assert_near!(yard.position("Crate"), dvec3(1.2, 0.5, 2.0), GAP);
        }
    }
}

#[test]
fn a_spawned_model_is_solid_at_once_as_its_triangles_or_its_hull() {
    for (shape, top) in [(ColliderShape::Auto, 0.0), (ColliderShape::Mesh, 0.0), (ColliderShape::Hull, 1.6)] {
        let folder = TempDir::new().unwrap();
        let (mut yard, model) = with_model(&folder, DVec3::ZERO, |_| vec![crate_at("Crate", DVec3::X * 50.0)]);
        yard.run(2);
        yard.spawn(model.with(collider(shape, DVec3::ZERO)));
        let dot = Volume::Sphere { radius: 1e-3 };
        let hit = yard.world_mut().sweep(dot, at(DVec3::Y * 5.0), DVec3::NEG_Y * 9.0, Filter::default());
        assert_near!(5.0 - hit.unwrap().distance, top, GAP, "as {shape:?}");
    }
}

#[test]
fn a_model_is_its_hull_on_a_dynamic_body_or_a_trigger() {
    let ways: [Component; 2] = [RigidBody::default().into(), made(|it: &mut Collider| it.trigger = true).into()];
    for component in ways {
        let folder = TempDir::new().unwrap();
        let (mut yard, _) = with_model(&folder, DVec3::ZERO, |model| vec![model.with(component)]);
        let dot = Volume::Sphere { radius: 1e-3 };
        assert_eq!(yard.world_mut().overlap(dot, at(DVec3::Y), Filter::default().with_triggers()).len(), 1);
    }
}

#[test]
fn each_sample_can_be_walked() {
    for name in ["dusk-shrine", "landscape", "lighting-lab", "startup-camera"] {
        let mut yard = Yard::of(DVec3::ZERO, Level::open(sample(name)).unwrap());
        yard.join(PawnKind::Walk);
        let from = *yard.hold(idle(), 90).last().unwrap();
        assert!(from.grounded, "{name}: it is falling at {}", from.feet);
        let to = *yard.hold(forward(), 30).last().unwrap();
        assert!(to.grounded && to.feet.distance(from.feet) > 1.0, "{name}: from {from:?} it came to {to:?}");
    }
}
