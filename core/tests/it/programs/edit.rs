//! `jarvig edit`.

use jarvig_core::component::{Mesh, MeshRenderer, PointLight, Transform};
use jarvig_core::serde_json::{self, Value, json};

use super::{JARVIG, LEVEL, Sandbox, create, set_height};
use crate::files::contents;

#[test]
fn edit_speaks_the_whole_vocabulary() {
    let sandbox = Sandbox::new();
    let ball = json!({"type": "MeshRenderer", "mesh": {"name": "sphere", "radius_m": 2}, "material": {"metallic": 1}});
    let lines = [
        json!({"op": "create", "name": "Orb", "parent": "Wall", "components": [ball]}),
        json!({"op": "duplicate", "entity": "Orb", "name": "Twin"}),
        json!({"op": "rename", "entity": "Orb", "name": "Moon"}),
        json!({"op": "reparent", "entity": "Moon", "parent": null}),
        json!({"op": "add_component", "entity": "Twin", "component": {"type": "Camera", "near_m": 0.5}}),
        json!({"op": "add_component", "entity": "Twin", "component": "PointLight"}),
        json!({"op": "remove_component", "entity": "Twin", "component": "MeshRenderer"}),
        json!({"op": "set_field", "entity": "Twin", "component": "PointLight", "field": "intensity", "value": 7}),
        json!({"op": "set_startup_camera", "entity": "Twin"}),
        json!({"op": "delete", "entity": "Main Camera"}),
        json!({"op": "rename_level", "name": "Yard"}),
    ];
    let report = sandbox.edit(&lines.map(|line| line.to_string())).json();

    let level = sandbox.level();
    let [moon, twin] = ["Moon", "Twin"].map(|name| level.named(name).next().unwrap());
    assert_eq!(report["created"], json!([moon.uuid().to_string(), twin.uuid().to_string()]));
    let renderer = moon.get::<MeshRenderer>().unwrap();
    assert_eq!((&renderer.mesh, renderer.material.metallic), (&Mesh::sphere(2.0), 1.0));
    assert!(moon.parent().is_none() && moon.pose() == twin.pose() && twin.get::<MeshRenderer>().is_none());
    assert_eq!(twin.get::<PointLight>().unwrap().intensity, 7.0);
    assert_eq!((level.name(), level.settings().startup_camera), ("Yard", Some(twin.uuid())));
    assert_eq!(level.named("Main Camera").count(), 0);
}

#[test]
fn one_bad_line_makes_no_edit() {
    let sandbox = Sandbox::new();
    let before = contents(&sandbox.root);
    let model = json!({"scheme": "jarvig.asset", "id": "8f14e45f-ceea-467f-a8d5-0d7c1e5b9a11"});
    let unlisted =
        json!({"op": "set_field", "entity": "Ball", "component": "MeshRenderer", "field": "mesh", "value": model});
    for (line, cause) in [
        (r#"{"op": "delete", "entity": "Bal"}"#, "did you mean \"Ball\""),
        (r#"{"op": "delete", "entity": "Box"}"#, "several entities"),
        (r#"{"op": "delete", "entity": "World Settings"}"#, "<stdin>:3"),
        (r#"{"op": "delete", "entity": "Ball", "entity": "Wall"}"#, "duplicate key"),
        (r#"{"op": "reparent", "entity": "Ball"}"#, "missing field `parent`"),
        (r#"{"op": "create", "name": "A", "components": [{"type": "Camera", "near": 1}]}"#, "did you mean `near_m`"),
        (r#"{"op": "create", "name": "A", "components": [{"type": "Camera", "near_m": -1}]}"#, "greater than 0"),
        (r#"{"op": "delete", "#, "<stdin>:3"),
        (&unlisted.to_string(), "not in the project's catalog"),
    ] {
        sandbox
            .run(JARVIG, &["edit", LEVEL], &[&create("Box"), &create("Box"), line].join("\r\n"))
            .exits(1)
            .says(cause);
    }
    let dry = sandbox.run(JARVIG, &["edit", ".", "--dry-run"], &set_height("Ground", -1.0)).exits(0);
    assert_eq!(dry.out, "Ground: translation.y 0 -> -1\n");
    assert_eq!(contents(&sandbox.root), before);
}

#[test]
fn edit_reads_what_jq_prints() {
    let sandbox = Sandbox::new();
    let edit = |name| serde_json::from_str::<Value>(&create(name)).unwrap();
    let input = format!("\u{feff}{:#}\r{:#}", edit("One"), json!([edit("Two"), edit("Three")]));
    assert_eq!(sandbox.edit(&[input]).json()["created"].as_array().unwrap().len(), 3);
}

#[test]
fn a_raised_version_is_told() {
    let sandbox = Sandbox::new();
    sandbox.write(LEVEL, jarvig_core::LevelDocument::new("Old").to_bytes());
    let camera = json!({"op": "create", "name": "Eye", "components": ["Camera"]});
    sandbox.edit(&[camera.to_string()]).says("now needs format version 2; it was 1");
}

#[test]
fn a_line_sees_the_poses_that_earlier_lines_gave() {
    let sandbox = Sandbox::new();
    let link = |name: &str, parent: &str| json!({"op": "create", "name": name, "parent": parent}).to_string();
    let unhook = json!({"op": "reparent", "entity": "Hook", "parent": null}).to_string();
    sandbox.edit(&[
        link("Rope", "Ball"),
        link("Hook", "Rope"),
        set_height("Rope", 2.0),
        set_height("Ball", 5.0),
        unhook,
    ]);
    assert_eq!(sandbox.level().named("Hook").next().unwrap().get::<Transform>().unwrap().translation.y, 7.0);
}
