//! What must not grow with the number of keys, the length of a name, or the variety of spheres.

use jarvig_core::component::{Mesh, MeshRenderer, ParametricBlock, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::geometry::bounds;
use jarvig_core::internal::merge::{Choices, ConflictKind, diff_levels, merge_levels};
use jarvig_core::serde_json::{self, Value, json};
use jarvig_core::{Edit, Entity, LevelDocument, Ray, SceneWorld};

/// A function that gives a level with one block, after a change to that entity's JSON.
fn levels_with_block() -> impl Fn(&dyn Fn(&mut Value)) -> Vec<u8> {
    let mut world = SceneWorld::new_session();
    world.apply("", [Edit::Create(Entity::new("Wall").with(ParametricBlock::default()))]).unwrap();
    let level: Value = serde_json::from_slice(&world.to_document().to_bytes()).unwrap();
    move |change| {
        let mut level = level.clone();
        change(&mut level["entities"][1]);
        level.to_string().into_bytes()
    }
}

/// With one check of the whole entity for each key, this takes many minutes.
#[test]
fn an_incompatible_conflict_takes_any_number_of_unknown_keys_at_once() {
    const KEYS: usize = 30_000;
    let level = levels_with_block();
    let version = |side: usize, field: &str, value: Value| {
        let text = level(&|entity| {
            entity["components"][1][field] = value.clone();
            for key in 0..KEYS {
                entity[format!("k{key}")] = json!(u8::from(key % 2 == side));
            }
        });
        LevelDocument::parse(&text).unwrap()
    };
    let base = version(2, "size_m", json!([1, 1, 1]));
    let [ours, theirs] = [version(0, "bevel_m", json!(0.4)), version(1, "size_m", json!([0.2, 1, 1]))];
    let merged = merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
    let conflicts: Vec<_> = merged.conflicts.iter().map(|it| (it.kind, it.ours.matches("keep").count())).collect();
    assert_eq!(conflicts, [(ConflictKind::Incompatible, 1)]);
    let result: Value = serde_json::from_slice(&merged.result.to_bytes()).unwrap();
    assert!((0..KEYS).all(|key| result["entities"][1][format!("k{key}")] == 1));
    assert_eq!(result["entities"][1]["components"][1]["bevel_m"], 0.4);
}

#[test]
fn findings_repeat_only_the_start_of_a_very_long_name() {
    let level = levels_with_block();
    let [(base, warnings), (ours, _), (theirs, _)] = [0, 1, 2].map(|value| {
        let text = level(&|entity| {
            entity["name"] = "é".repeat(100_000).into();
            entity["colour"] = value.into();
        });
        LevelDocument::parse_with_warnings(&text).unwrap()
    });
    let start = "é".repeat(256) + "...";
    assert_eq!(warnings[0].entity_name.as_ref(), Some(&start));
    assert_eq!(diff_levels(Some(&base), Some(&ours))[0].name, start);
    let merged = merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
    assert_eq!(merged.conflicts[0].name, start);
    assert!(merged.result.entities().any(|entity| entity.name().chars().count() == 100_000));
}

#[test]
fn spheres_of_every_radius_share_one_mesh_and_keep_their_sizes() {
    let radii = [0.01, 0.25, 0.5, 0.7, 30.0];
    let balls = radii.map(|radius| {
        let transform = Transform::at(DVec3::X * 1000.0 * radius).scaled(DVec3::new(1.0, 2.0, 1.0));
        Entity::new("Ball").with(transform).with(MeshRenderer::new(Mesh::sphere(radius)))
    });
    let mut world = SceneWorld::new_session();
    world.apply("", balls.clone().map(Edit::Create)).unwrap();
    let snapshot = world.extract();
    assert_eq!(snapshot.meshes().count(), 1);
    for (ball, radius) in balls.iter().zip(radii) {
        let instance = snapshot.instances(snapshot.slot_of(ball.uuid).unwrap())[0].unwrap();
        let half_size = bounds(snapshot.mesh_source(instance.mesh).unwrap()).unwrap().half_size().as_dvec3();
        assert_eq!(half_size * instance.scale, DVec3::new(radius, 2.0 * radius, radius));
        let hit = world.raycast(Ray::new(instance.pose.position + DVec3::Y * 100.0, DVec3::NEG_Y)).unwrap();
        assert!((hit.position.y - 2.0 * radius).abs() < 1e-6 * radius, "{hit:?}");
    }

    let hole = Entity::new("Hole").with(ParametricBlock::default()).child_of(balls[3].uuid);
    let cutter = jarvig_core::component::Component::new(jarvig_core::component::ComponentKind::Cutter);
    world.apply("", [Edit::Create(hole.with(cutter))]).unwrap();
    let snapshot = world.extract();
    let cut = snapshot.instances(snapshot.slot_of(balls[3].uuid).unwrap())[0].unwrap();
    assert_eq!((snapshot.meshes().count(), cut.scale.x), (2, 1.0), "a cut sphere is built at its own size");
}
