//! A level's sky, fog, bloom and exposure, in files, edits, merges and running games.

use std::fs;

use jarvig_core::component::{ComponentKind, Sky, SkyKind};
use jarvig_core::internal::merge::{Choices, merge_levels};
use jarvig_core::internal::project::import_sky_image;
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Edit, Level, LevelDocument, Project, Scene, SceneWorld};

use crate::round_trip::text_of;

fn set(level: &Scene, field: &str, value: impl Into<Value>) -> Edit {
    Edit::set_field(level.settings().entity, ComponentKind::WorldSettings, field, value)
}

fn with(level: &LevelDocument, field: &str, value: impl Into<Value>) -> LevelDocument {
    let mut world = SceneWorld::from_document(level);
    world.apply("", [set(level, field, value)]).unwrap();
    world.to_document()
}

#[test]
fn each_is_written_and_needs_version_101_only_while_it_is_used() {
    let old = LevelDocument::lit("Yard");
    let changes = [
        ("sky.kind", json!("physical"), json!("gradient")),
        ("fog.enabled", json!(true), json!(false)),
        ("bloom.amount", json!(0.5), json!(0.05)),
        ("exposure.compensation_ev", json!(1), json!(0)),
    ];
    for (field, value, default) in changes {
        let key = format!("\"{}\": {{", field.split('.').next().unwrap());
        let changed = with(&old, field, value);
        assert!(changed.format_version() == 101 && text_of(&changed).contains(&key) && !text_of(&old).contains(&key));
        assert_eq!(LevelDocument::parse(&changed.to_bytes()).unwrap(), changed);
        assert!(!text_of(&with(&changed, field, default)).contains(&key));
    }
}

#[test]
fn unknown_keys_are_kept_below_version_101_and_inside_a_record_that_is_otherwise_the_default() {
    let old = LevelDocument::lit("Yard");
    let text = text_of(&old).replace("\"probe_update_policy\"", "\"fog\": 3,\n    \"probe_update_policy\"");
    let (level, warnings) = LevelDocument::parse_with_warnings(text.as_bytes()).unwrap();
    assert!(text_of(&level) == text && warnings.to_string().contains("has no effect"), "{warnings}");
    assert!(text_of(&with(&level, "fog.enabled", true)).contains("\"fog (before version 101)\": 3"));

    let text = text_of(&with(&old, "bloom.enabled", true)).replace("\"amount\"", "\"dirt\": 1,\n      \"amount\"");
    let turned_off = with(&LevelDocument::parse(text.as_bytes()).unwrap(), "bloom.enabled", false);
    assert!(text_of(&turned_off).contains("\"dirt\": 1"));
    assert_eq!(LevelDocument::parse(&turned_off.to_bytes()).unwrap(), turned_off);
}

#[test]
fn two_people_who_each_change_a_field_of_a_fog_that_was_not_there_do_not_conflict() {
    let base = LevelDocument::lit("Yard");
    let [ours, theirs] = [("fog.height_m", 4), ("fog.visibility_m", 80)].map(|(field, to)| with(&base, field, to));
    let merged = merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
    assert!(merged.conflicts.is_empty());
    assert_eq!(text_of(&merged.result), text_of(&with(&ours, "fog.visibility_m", 80)));
}

#[test]
fn an_image_outside_the_project_is_refused_in_an_edit_and_in_a_file() {
    let level = with(&LevelDocument::outdoors("Yard"), "sky.image", "Content/sky.hdr");
    for path in ["../sky.hdr", "/sky.hdr", "C:/sky.hdr", "Content/../../sky.hdr"] {
        let refusal = SceneWorld::from_document(&level).apply("", [set(&level, "sky.image", path)]).unwrap_err();
        assert!(refusal.to_string().contains("the project's folder"), "{refusal}");
        let problems = LevelDocument::parse(text_of(&level).replace("Content/sky.hdr", path).as_bytes()).unwrap_err();
        assert!(problems.to_string().contains("the project's folder"), "{problems}");
    }
}

#[test]
fn a_new_project_has_a_physical_sky_and_a_missing_image_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path().join("Game")).unwrap();
    let level = Level::open(project.startup_level()).unwrap();
    assert!(level.document.settings().sky == Sky::physical() && level.problems.is_empty());

    fs::write(project.resolve("Content/meadow.hdr"), "").unwrap();
    let problems_with = |path: &str| {
        let changed = with(&level.document, "sky", json!({"kind": "image", "image": path}));
        fs::write(project.startup_level(), changed.to_bytes()).unwrap();
        let problems = Level::open(project.startup_level()).unwrap().problems;
        assert!(!problems.has_errors());
        problems.to_string()
    };
    assert_eq!(problems_with("Content/meadow.hdr"), "");
    assert!(problems_with("").contains("names none"));
    let warning = problems_with("Content/medow.hdr");
    assert!(["Content/medow.hdr", "not in the project", "did you mean"].iter().all(|it| warning.contains(it)));
}

#[test]
fn importing_copies_an_image_once_and_replaces_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path().join("Game")).unwrap();
    let download = folder.path().join("dusk.hdr");
    for (content, expected) in [("one", "dusk.hdr"), ("one", "dusk.hdr"), ("two", "dusk_2.hdr"), ("one", "dusk.hdr")] {
        fs::write(&download, content).unwrap();
        let path = import_sky_image(&project, &download).unwrap();
        assert_eq!(path, format!("Content/Skies/{expected}"));
        assert_eq!(fs::read_to_string(project.resolve(&path)).unwrap(), content);
    }
    fs::write(project.resolve("Content/own.exr"), "").unwrap();
    assert_eq!(import_sky_image(&project, &project.resolve("Content/own.exr")).unwrap(), "Content/own.exr");
    assert!(import_sky_image(&project, &project.startup_level()).unwrap_err().contains(".hdr or .exr"));
}

#[test]
fn a_running_game_changes_them_and_that_is_part_of_its_state() {
    let level = LevelDocument::lit("Yard");
    let mut world = level.instantiate();
    let before = world.state_hash();
    world.apply([set(&level, "sky.kind", "physical"), set(&level, "fog.visibility_m", 12)]).unwrap();
    assert_ne!(world.state_hash(), before);
    let snapshot = world.extract();
    assert_eq!((snapshot.settings().sky.kind, snapshot.settings().fog.visibility_m), (SkyKind::Physical, 12.0));
}
