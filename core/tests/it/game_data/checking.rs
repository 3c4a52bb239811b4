//! What opening a level says about its game components.

use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Edit, Entity, EntityUuid, Level, LevelDocument, Problem, Project};

use super::{TYPES_FILE, after, data, link, types_text};
use crate::files::write;
use crate::round_trip::text_of;

fn door_types() -> String {
    let loot = json!([{"key": "count", "type": "u8"}]);
    types_text(json!([{"name": "coins.Door", "fields": [
        {"key": "speed", "type": "f32", "min": 0},
        {"key": "to", "type": "entity"},
        {"key": "sound", "type": "asset", "extensions": ["wav"]},
        {"key": "loot", "containers": ["list"], "type": "struct", "fields": loot},
    ]}]))
}

/// The problems of a level in which `count` entities have this component, each with the text of its line.
fn problems(types: &str, type_name: &str, fields: Value, count: usize) -> Vec<(Problem, String)> {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path().join("demo")).unwrap();
    let doors = (0..count).map(|_| Edit::Create(Entity::new("Door").with(data(type_name, &fields))));
    let text = text_of(&after(&LevelDocument::new("Yard"), doors));
    std::fs::write(project.startup_level(), &text).unwrap();
    write(project.folder(), TYPES_FILE, types.as_bytes());
    let with_line = |problem: Problem| {
        let line = text.lines().nth(problem.place.as_ref().unwrap().line() - 1).unwrap_or_default();
        (problem, line.trim().to_owned())
    };
    Level::open(project.path()).unwrap().problems.into_iter().map(with_line).collect()
}

#[test]
fn each_fault_is_one_problem_on_its_own_line() {
    for (fields, is_error, cause, line) in [
        (json!({"speed": -1}), true, "`coins.Door.speed` must be at least 0, not -1", r#""speed": -1"#),
        (json!({"speed": 1e39}), true, "finite", r#""speed": 1000"#),
        (json!({"loot": [{}, {"count": 1.5}]}), true, "`coins.Door.loot.1.count` must be a whole", r#""count": 1.5"#),
        (json!({"to": "Sun"}), true, "must be null or", r#""to": "Sun""#),
        (json!({"to": {"$entity": "Sun"}}), true, "must be null or", r#""to": {"#),
        (json!({"sound": "../a.wav"}), true, "inside the project", r#""sound""#),
        (json!({"sound": "a.mp3"}), true, "must name a .wav file", r#""sound""#),
        (json!({"sound": "a.WAV"}), false, "not in the project", r#""sound""#),
        (json!({"to": link(EntityUuid::random())}), false, "not in the level", r#""to": {"#),
        (json!({"sped": 1}), false, "did you mean `speed`", r#""sped": 1"#),
    ] {
        let found = problems(&door_types(), "coins.Door", fields, 1);
        let [(problem, found_line)] = &found[..] else { panic!("{cause}: {found:#?}") };
        assert!(problem.is_error() == is_error && problem.to_string().contains(cause), "{problem}");
        assert!(found_line.starts_with(line), "{problem}");
    }
}

#[test]
fn an_unknown_type_or_key_is_one_warning_however_often_it_comes() {
    let fields = json!({"loot": vec![json!({"cuont": 1}); 30]});
    for (type_name, help) in [("coins.Door", "did you mean `count`?"), ("coins.Dor", "did you mean \"coins.Door\"?")] {
        let found = problems(&door_types(), type_name, fields.clone(), 3);
        assert_eq!(found.iter().map(|(it, _)| it.help.as_deref()).collect::<Vec<_>>(), [Some(help)]);
    }
}

#[test]
fn a_broken_types_file_is_the_only_problem() {
    let found = problems(&door_types().replace("f32", "f33"), "coins.Door", json!({}), 3);
    let [(problem, _)] = &found[..] else { panic!("{found:#?}") };
    assert!(problem.is_error() && problem.file.as_ref().unwrap().ends_with(TYPES_FILE), "{problem}");
}

#[test]
fn a_component_that_no_level_can_hold_is_refused() {
    let door = Entity::new("Door").with(data("coins.Door", &json!({"a": 1, "b": 2})));
    let text = text_of(&after(&LevelDocument::new("Yard"), [Edit::Create(door)]));
    let second = r#"}, {"type": "coins.Door", "version": 1, "b""#;
    for (old, new, cause) in [
        ("\"format_version\": 101", "\"format_version\": 6", "coins.Door needs format version 101"),
        ("coins.Door", "coins..Door", "words joined by dots"),
        ("coins.Door", "coins.\\u001b[2J", "words joined by dots"),
        ("1,\n          \"a\"", "2, \"a\"", "must be 1"),
        ("\"version\": 1,\n          \"a\"", "\"a\"", "is missing"),
        ("\"b\"", "\"a\"", "duplicate key"),
        (",\n          \"b\"", second, "more than one coins.Door"),
    ] {
        let problems = LevelDocument::parse(text.replace(old, new).as_bytes()).unwrap_err();
        assert!(problems.len() == 1 && problems[0].place.is_some(), "{problems}");
        assert!(problems.to_string().contains(cause) && !problems.to_string().contains('\u{1b}'), "{problems}");
    }
}
