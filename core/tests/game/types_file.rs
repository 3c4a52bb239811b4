//! Writing a game's types for the stock tools.

use std::fs;

use jarvig_core::serde_json::{self, Value, json};
use jarvig_core::{Level, Project};

fn read(project: &Project) -> Value {
    serde_json::from_slice(&fs::read(project.component_types_path()).unwrap()).unwrap()
}

fn type_named<'a>(file: &'a Value, name: &str) -> Option<&'a Value> {
    file["types"].as_array().unwrap().iter().find(|it| it["name"] == name)
}

#[test]
fn the_file_has_what_the_source_says() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path()).unwrap();
    assert!(project.stale_component_types().is_some());
    let project = project.write_component_types().unwrap();
    assert_eq!(project.stale_component_types(), None);
    assert_eq!(Level::open(project.path()).unwrap().problems.len(), 0);

    let file = read(&project);
    let value = json!({
        "key": "value", "doc": "What it adds to the score.", "aliases": ["worth"], "type": "u32",
        "min": 1, "max": 100, "default": 5,
    });
    let spin = json!({ "key": "spin", "type": "f32", "unit": "turns/s", "min": -0.1, "max": 0.1, "default": 0.1 });
    let coin = json!({ "name": "test.Coin", "package": "jarvig_core", "doc": "Something to pick up.", "fields": [value, spin] });
    assert_eq!(type_named(&file, "test.Coin"), Some(&coin));
    let chest = &type_named(&file, "test.Chest").unwrap()["fields"];
    assert_eq!(chest[8]["type"], "rgba");
    assert_eq!(chest[11]["containers"], json!(["list", "list"]));
    assert_eq!(chest[11]["fields"][0]["choices"][2], json!({ "name": "Gold", "doc": "The best." }));
}

#[test]
fn a_stale_file_is_reported_and_writing_it_again_keeps_other_peoples_types() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path()).unwrap();
    let designers = json!({ "name": "design.Hazard", "note": 1, "fields": [{ "key": "damage", "type": "u8" }] });
    let plugins = json!({ "name": "plugin.Rope", "package": "plugin" });
    let old = ["test.Coin", "test.Removed"].map(|name| json!({ "name": name, "package": "jarvig_core" }));
    let file = json!({ "schema": "jarvig.types", "format_version": 1, "types": [old[0], old[1], designers, plugins] });
    // The file changes after the project was opened, as when a designer adds a type meanwhile.
    fs::write(project.component_types_path(), file.to_string()).unwrap();
    let stale = Project::open(project.path()).unwrap().stale_component_types().unwrap();
    assert!(stale.message.contains("test.Coin") && stale.message.contains("test.Removed"), "{stale}");
    assert!(!stale.message.contains("design.Hazard") && !stale.message.contains("plugin.Rope"), "{stale}");

    assert_eq!(project.write_component_types().unwrap().stale_component_types(), None);
    let file = read(&project);
    assert_eq!(type_named(&file, "design.Hazard"), Some(&designers));
    assert_eq!(type_named(&file, "plugin.Rope"), Some(&plugins));
    assert_eq!(type_named(&file, "test.Removed"), None);
}

#[test]
fn a_damaged_file_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path()).unwrap();
    let damaged = r#"{"schema": "jarvig.types", "format_version": 1, "types": [{"name": "design.Haz"#;
    fs::write(project.component_types_path(), damaged).unwrap();
    let problems = project.write_component_types().unwrap_err();
    assert_eq!(problems[0].file, Some(project.component_types_path()));
    assert_eq!(fs::read_to_string(project.component_types_path()).unwrap(), damaged);
}
