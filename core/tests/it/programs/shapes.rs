//! Shapes and cutters from the command line.

use jarvig_core::component::{Mesh, MeshRenderer, ParametricBlock};
use jarvig_core::glam::dvec3;
use jarvig_core::serde_json::{Value, json};

use super::{LEVEL, SERVER, Sandbox};

fn create(name: &str, parent: Option<&str>, components: Value) -> String {
    json!({"op": "create", "name": name, "parent": parent, "components": components}).to_string()
}

#[test]
fn edit_makes_every_shape() {
    let sandbox = Sandbox::new();
    let names = ["ramp", "cylinder", "cone", "stairs", "arch"];
    let renderer = |name| json!([{"type": "MeshRenderer", "mesh": {"name": name, "size_m": [1, 2, 3]}}]);
    let mut lines = names.map(|name| create(name, None, renderer(name))).to_vec();
    lines.push(create("plane", None, json!(["Plane"])));
    sandbox.edit(&lines).json();

    let level = sandbox.level();
    let entity = |name| level.named(name).next().unwrap();
    for (name, make) in names.into_iter().zip([Mesh::ramp, Mesh::cylinder, Mesh::cone, Mesh::stairs, Mesh::arch]) {
        assert_eq!(entity(name).get::<MeshRenderer>().unwrap().mesh, make(dvec3(1.0, 2.0, 3.0)));
    }
    assert_eq!(entity("plane").get::<ParametricBlock>().unwrap().size_m, dvec3(2.0, 0.05, 2.0));
    assert_eq!(level.format_version(), 101);
}

#[test]
fn validate_and_the_log_warn_of_cutters_that_cut_nothing_and_of_cuts_that_fail() {
    let sandbox = Sandbox::new();
    let away = json!([{"type": "Transform", "translation": [9, 0, 0]}, "ParametricBlock", "Cutter"]);
    let fine = json!({"type": "MeshRenderer", "mesh": {"name": "sphere", "segments": 512, "rings": 512}});
    let lines = [
        create("Slab", None, json!(["Plane", "RigidBody"])),
        create("Hole", Some("Slab"), json!(["ParametricBlock", "Cutter"])),
        create("Orphan", None, json!(["ParametricBlock", "Cutter"])),
        create("Stray", Some("Slab"), away.clone()),
        create("Stray 2", Some("Slab"), away),
        create("Rock", None, json!(["ParametricBlock"])),
        create("Dimple", Some("Rock"), json!([fine, "Cutter"])),
    ];
    sandbox.edit(&lines).json();

    let report = sandbox.jarvig(&["validate", "--json", LEVEL]).json();
    let problems = report["problems"].as_array().unwrap();
    let expected = [
        ("Orphan", "this cutter has nothing to cut: it has no parent"),
        ("Rock", "it is left uncut: the cut needs more than 50000 triangles"),
        ("Stray", "this cutter cuts nothing"),
        ("Stray 2", "this cutter cuts nothing"),
    ];
    assert_eq!((&report["valid"], problems.len()), (&json!(true), expected.len()), "{report}");
    for (problem, (name, message)) in problems.iter().zip(expected) {
        assert!(problem.to_string().contains(name) && problem.to_string().contains(message), "{problem}");
    }

    let played = sandbox.run(SERVER, &[".", "--ticks", "1"], "").exits(0);
    played.says("it has no parent").says("is left uncut: the cut needs more than 50000 triangles");
}
