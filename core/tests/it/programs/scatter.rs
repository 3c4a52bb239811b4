//! Scattering a prefab with `jarvig edit`, and keeping up with it.

use jarvig_core::component::Scatter;
use jarvig_core::glam::{DQuat, DVec3};
use jarvig_core::internal::merge::{Choices, merge_levels};
use jarvig_core::serde_json::json;
use jarvig_core::{Edit, Filter, LevelDocument, Pose, Ray, SceneWorld, Volume};

use super::{JARVIG, LEVEL, Sandbox};
use crate::scatter::plants;

const TREE: &str = "Content/Prefabs/Tree.jarvigprefab";

impl Sandbox {
    /// Plants scatters a prefab with a solid trunk, 2 m high, under a crown that is not solid, with its top at 5 m.
    fn with_forest() -> Self {
        let sandbox = Self::new();
        let part = |name: &str, y: f64, collider: &str| {
            let transform = json!({ "type": "Transform", "translation": [0, y, 0] });
            let block = json!({ "type": "ParametricBlock", "size_m": [1, 2, 1] });
            let components = json!([transform, block, { "type": "Collider", "shape": collider }, "PointLight"]);
            json!({ "op": "create", "name": name, "parent": "Tree", "components": components }).to_string()
        };
        let tree = json!({ "op": "create", "name": "Tree" }).to_string();
        sandbox.edit(&[tree, part("Trunk", 1.0, "auto"), part("Crown", 4.0, "none")]);
        sandbox.jarvig(&["prefab", "create", LEVEL, "Tree", "-o", TREE]).exits(0);
        let far = json!({ "type": "Transform", "translation": [500, 0, 0], "scale": [40, 1, 40] });
        let scatter = json!({
            "type": "Scatter", "prefab": TREE, "scale": [1, 1], "tilt_deg": 0, "sink_m": 0, "solid": true, "spacing_m": 8,
        });
        sandbox.edit(&[
            json!({ "op": "delete", "entity": "Tree" }).to_string(),
            json!({ "op": "create", "name": "Hill", "components": [far, "Terrain"] }).to_string(),
            json!({ "op": "create", "name": "Plants", "parent": "Hill", "components": [scatter] }).to_string(),
        ]);
        sandbox
    }

    fn move_crown(&self, y: f64) {
        let line = json!({ "op": "set_field", "entity": "Crown", "component": "Transform", "field": "translation.y", "value": y });
        self.run(JARVIG, &["edit", TREE], &line.to_string()).exits(0);
    }
}

/// The height of what is drawn, and of what is solid, over a plant. The level is in no project, so it needs no file.
fn tops(level: &LevelDocument) -> [f64; 2] {
    let above = plants(level)[0].pose.position + DVec3::Y * 20.0;
    let mut world = level.instantiate();
    let drawn = world.raycast(Ray::new(above, DVec3::NEG_Y)).unwrap().position.y;
    let down = DVec3::NEG_Y * 30.0;
    let solid = world.sweep(Volume::Sphere { radius: 0.1 }, Pose::new(above, DQuat::IDENTITY), down, Filter::default());
    [drawn, solid.unwrap().point.y].map(|height| (height * 100.0).round() / 100.0)
}

#[test]
fn a_scatter_takes_a_prefabs_meshes_and_colliders_and_follows_it() {
    let sandbox = Sandbox::with_forest();
    assert_eq!(tops(&sandbox.level()), [5.0, 2.0]);
    assert!(sandbox.level().named("Trunk").next().is_none());
    sandbox.jarvig(&["validate", "."]).exits(0).says("0 warnings");

    sandbox.move_crown(6.0);
    sandbox.jarvig(&["prefab", "sync", ".", "--check"]).exits(1);
    sandbox.jarvig(&["prefab", "sync", "."]).exits(0);
    assert_eq!(tops(&sandbox.level()), [7.0, 2.0]);

    std::fs::rename(sandbox.root.join(TREE), sandbox.root.join("Content/Prefabs/Pine.jarvigprefab")).unwrap();
    sandbox.jarvig(&["prefab", "sync", "."]).exits(0);
    assert!(sandbox.level().with::<Scatter>().all(|(_, it)| it.prefab.ends_with("Pine.jarvigprefab")));

    std::fs::remove_file(sandbox.root.join("Content/Prefabs/Pine.jarvigprefab")).unwrap();
    sandbox.jarvig(&["validate", "."]).exits(0).says("Pine.jarvigprefab");
    assert_eq!(tops(&sandbox.level()), [7.0, 2.0]);
}

#[test]
fn the_stored_prefab_goes_with_a_copy_and_ends_with_the_last_scatter() {
    let level = Sandbox::with_forest().level();
    let hill = level.named("Hill").next().unwrap().uuid();
    let text = jarvig_core::internal::compose::copy(&level, [hill]).unwrap().unwrap();
    let mut other = SceneWorld::new_session();
    other.apply("Paste", jarvig_core::internal::compose::paste(&text).unwrap().0).unwrap();
    assert_eq!(tops(&other.to_document()), [5.0, 2.0]);

    let mut world = SceneWorld::from_document(&level);
    let holds_trunk = |world: &SceneWorld| String::from_utf8(world.to_document().to_bytes()).unwrap().contains("Trunk");
    assert!(holds_trunk(&world));
    world.apply("Delete", [Edit::Delete(hill)]).unwrap();
    assert!(!holds_trunk(&world));
}

#[test]
fn branches_that_each_synced_a_scatter_merge() {
    let sandbox = Sandbox::with_forest();
    let base = sandbox.level();
    let [ours, theirs] = [6.0, 8.0].map(|y| {
        sandbox.move_crown(y);
        sandbox.jarvig(&["prefab", "sync", "."]).exits(0);
        sandbox.level()
    });
    let merged = merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
    assert!(merged.conflicts.is_empty(), "{:#?}", merged.conflicts);
    assert_eq!(tops(&merged.result), [7.0, 2.0]);
}

#[test]
fn a_prefab_that_cannot_be_read_refuses_the_edit() {
    let sandbox = Sandbox::with_forest();
    let before = sandbox.level();
    let oak = "Content/Prefabs/Oak.jarvigprefab";
    let line =
        json!({ "op": "set_field", "entity": "Plants", "component": "Scatter", "field": "prefab", "value": oak });
    sandbox.run(JARVIG, &["edit", LEVEL], &line.to_string()).exits(1).says("cannot scatter").says("Oak.jarvigprefab");
    assert_eq!(sandbox.level(), before);
}

#[test]
fn a_scatter_keeps_a_layer_that_a_script_named_when_it_is_renamed() {
    let sandbox = Sandbox::with_forest();
    let set = |entity: &str, component: &str, field: &str, value: &str| {
        json!({ "op": "set_field", "entity": entity, "component": component, "field": field, "value": value })
            .to_string()
    };
    sandbox.edit(&[
        json!({ "op": "add_layer", "entity": "Hill", "name": "Grass" }).to_string(),
        set("Plants", "Scatter", "layer", "Grass"),
        set("Hill", "Terrain", "material_layers.0.name", "Moss"),
    ]);
    assert!(!plants(&sandbox.level()).is_empty());
}
