//! `jarvig import`.

use jarvig_core::serde_json::json;

use super::{LEVEL, Sandbox, set_height};
use crate::files::contents;
use crate::gltf_file::GltfFile;

/// An upright square of this side, whose lower edge is `lift` above its origin.
fn model(side: f64, lift: f64) -> Vec<u8> {
    let mut file = GltfFile::square();
    file.json["nodes"][0] = json!({"mesh": 0, "scale": [side, side, 1], "translation": [0, lift, 0]});
    file.glb()
}

#[test]
fn it_reports_the_model_and_a_failure_adds_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("door.glb", model(2.0, 0.0));
    let report = sandbox.jarvig(&["import", ".", "door.glb", "--place", "--json"]).exits(0).json();
    assert_eq!((&report["triangles"], &report["bounds_max"]), (&json!(2), &json!([2.0, 2.0, 0.0])));
    assert_eq!(report["entity"], sandbox.level().named("door").next().unwrap().uuid().to_string());
    let level = String::from_utf8(sandbox.read(LEVEL)).unwrap();
    assert!(level.contains(report["id"].as_str().unwrap()) && level.contains("jarvig.mesh"));
    sandbox.jarvig(&["validate", "."]).exits(0);

    let catalog = sandbox.root.join("Content/Assets/catalog.jarvigassets");
    std::fs::remove_file(catalog).unwrap();
    for command in ["validate", "info"] {
        sandbox.jarvig(&[command, "."]).exits(1).says("catalog");
    }

    sandbox.write(LEVEL, "{");
    sandbox.write("gate.glb", model(3.0, 0.0));
    let before = contents(&sandbox.root);
    for arguments in [["import", ".", "gate.glb", "--place"], ["import", ".", "absent.glb", "--json"]] {
        sandbox.jarvig(&arguments).exits(1);
        assert_eq!(contents(&sandbox.root), before);
    }
}

#[test]
fn a_placed_model_stands_on_what_is_there() {
    let sandbox = Sandbox::new();
    let starter = sandbox.read(LEVEL);
    let placed_at = |side, lift| {
        sandbox.write("sign.glb", model(side, lift));
        sandbox.jarvig(&["import", ".", "sign.glb", "--place"]).exits(0);
        let height = sandbox.height_of("sign");
        sandbox.write(LEVEL, &starter);
        height
    };
    // The starter level's platform is 0.3 m thick, so it could hide the small model whole.
    assert_eq!([placed_at(0.5, -0.25), placed_at(0.125, 0.0), placed_at(0.5, 10.0)], [0.55, 0.3, -9.7]);
    sandbox.edit(&[set_height("Platform", 40.0)]);
    assert_eq!(placed_at(0.5, -0.25), 40.4);
    sandbox.write(LEVEL, jarvig_core::LevelDocument::new("Empty").to_bytes());
    assert_eq!(placed_at(0.5, -0.25), 0.25);
}

#[test]
fn the_options_are_reported_and_kept_and_the_prefab_is_placed() {
    let sandbox = Sandbox::new();
    sandbox.write("sign.glb", model(200.0, 50.0));
    sandbox.write(LEVEL, jarvig_core::LevelDocument::new("Empty").to_bytes());
    for bad in [["--scale", "0"], ["--scale", "-1"], ["--scale", "0,01"], ["--pivot", "top"]] {
        sandbox.jarvig(&[&["import", ".", "sign.glb"][..], &bad].concat()).exits(2).says(bad[0]);
    }
    let first = ["import", ".", "sign.glb", "--scale", "0.01", "--pivot", "centre", "--nodes"];
    sandbox.jarvig(&first).exits(0).says("2 x 2 x 0 m").says("now needs format version 101");
    let report = sandbox.jarvig(&["import", ".", "sign.glb", "--place", "--json"]).exits(0).json();
    let kept = ["scale", "pivot", "prefab"].map(|key| report[key].clone());
    assert_eq!(kept, [json!(0.01), json!("center"), json!("Content/Prefabs/sign.jarvigprefab")]);
    assert!((sandbox.height_of("sign") - 1.0).abs() < 1e-6);
    assert_eq!(sandbox.level().named("sign").next().unwrap().children().count(), 1);
    sandbox.jarvig(&["validate", "."]).exits(0).says("0 warnings");
    assert!(sandbox.jarvig(&["import", ".", "sign.glb", "--no-nodes", "--json"]).exits(0).json()["prefab"].is_null());
}

/// Two people who keep their clones at the same place in their home folders each have a Downloads folder of their own.
#[cfg(unix)]
#[test]
fn a_colleagues_download_of_the_same_name_is_another_model() {
    let sandbox = Sandbox::new();
    let home = sandbox.root.parent().unwrap();
    let import = |side| {
        crate::files::write(home, "Downloads/scene.glb", &model(side, 0.0));
        let arguments = ["import", ".", "../Downloads/scene.glb", "--json"];
        sandbox.jarvig_after("export HOME=\"$(dirname \"$PWD\")\"", &arguments, "").exits(0).json()["id"].clone()
    };
    let first = import(1.0);
    assert_eq!(import(2.0), first);
    std::fs::remove_dir_all(sandbox.root.join("Saved")).unwrap();
    assert_ne!(import(3.0), first);
}
