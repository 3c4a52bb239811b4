//! Diff and merge of game components, which need no description.

use jarvig_core::component::ComponentKind;
use jarvig_core::internal::merge::{Choices, ConflictKind, Side, diff_levels, merge_levels};
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Edit, Entity, EntityUuid, LevelDocument};

use super::{after, data, link};
use crate::round_trip::text_of;

fn uuid(level: &LevelDocument, name: &str) -> EntityUuid {
    level.named(name).next().unwrap().uuid()
}

/// The level as it is after saving, with a `coins.Door` on its ground.
fn with_door(level: &LevelDocument, fields: Value) -> LevelDocument {
    saved(level, Edit::SetComponent(uuid(level, "Ground"), data("coins.Door", &fields).into()))
}

fn saved(level: &LevelDocument, edit: Edit) -> LevelDocument {
    LevelDocument::parse(&after(level, [edit]).to_bytes()).unwrap()
}

fn at_version(level: &LevelDocument, version: u32) -> LevelDocument {
    let [old, new] = [level.format_version(), version].map(|it| format!("\"format_version\": {it},"));
    LevelDocument::parse(text_of(level).replace(&old, &new).as_bytes()).unwrap()
}

#[track_caller]
fn assert_clean(base: &LevelDocument, one: &LevelDocument, other: &LevelDocument, expected: &LevelDocument) {
    for (ours, theirs) in [(one, other), (other, one)] {
        let merged = merge_levels(Some(base), ours, theirs, &Choices::default()).unwrap();
        assert_eq!(merged.conflicts, []);
        assert_eq!(text_of(&merged.result), text_of(expected));
    }
}

#[test]
fn the_version_is_never_a_conflict() {
    let six = at_version(&LevelDocument::lit("Yard"), 6);
    let ground = uuid(&six, "Ground");
    let lower = Edit::set_field(ground, ComponentKind::Transform, "translation.y", -1);
    let remove = Edit::RemoveGameComponent(ground, "coins.Door".into());
    let door = with_door(&six, json!({"speed": 1}));
    let lowered_door = saved(&door, lower.clone());
    assert_eq!(door.format_version(), 101);
    assert_clean(&six, &door, &saved(&six, lower.clone()), &lowered_door);

    // Both sides raise it, to different versions.
    let two = at_version(&six, 2);
    assert_clean(&two, &door, &saved(&six, lower.clone()), &lowered_door);

    let removed = saved(&door, remove.clone());
    assert_eq!(removed.format_version(), 101);
    assert_clean(&door, &removed, &lowered_door, &saved(&removed, lower.clone()));

    // A version that was lowered by hand stays so, unless the other side needs it.
    assert_clean(&door, &six, &lowered_door, &saved(&six, lower));
    let coin = Edit::Create(Entity::new("Coin").with(data("coins.Coin", &json!({}))));
    assert_clean(&door, &six, &saved(&door, coin.clone()), &saved(&removed, coin));
    for (side, expected) in [(Side::Ours, &six), (Side::Theirs, &with_door(&six, json!({"speed": 2})))] {
        let faster = with_door(&door, json!({"speed": 2}));
        let merged = merge_levels(Some(&door), &six, &faster, &Choices::prefer(side)).unwrap();
        assert_eq!(merged.conflicts.iter().map(|it| it.kind).collect::<Vec<_>>(), [ConflictKind::DeleteEdit]);
        assert_eq!(text_of(&merged.result), text_of(expected));
    }
}

#[test]
fn structs_merge_by_field_and_links_and_lists_are_whole() {
    let yard = LevelDocument::lit("Yard");
    let [sun, camera, ground] = ["Sun", "Main Camera", "Ground"].map(|name| link(uuid(&yard, name)));
    let door = |fields| with_door(&yard, fields);
    let lock = |code, key: &Value| door(json!({"lock": {"code": code, "key": key}}));
    assert_clean(&lock(1, &sun), &lock(2, &sun), &lock(1, &camera), &lock(2, &camera));

    let versions = [&sun, &camera, &ground].map(|it| door(json!({"to": it, "all": [sun, it]})));
    let merged = merge_levels(Some(&versions[0]), &versions[1], &versions[2], &Choices::default()).unwrap();
    let expected = [
        r#"Ground: coins.Door.to: changed on both sides (ours: "Main Camera"; theirs: "Ground")"#,
        r#"Ground: coins.Door.all: changed on both sides (ours: ["Sun","Main Camera"]; theirs: ["Sun","Ground"])"#,
    ];
    assert_eq!(merged.conflicts.iter().map(ToString::to_string).collect::<Vec<_>>(), expected);
}

#[test]
fn diff_names_the_entities_and_the_items() {
    let yard = LevelDocument::lit("Yard");
    let [sun, ground] = ["Sun", "Ground"].map(|name| link(uuid(&yard, name)));
    let before = with_door(&yard, json!({"to": sun, "at": [0, 0], "loot": [{"n": 1}, {"n": 2}], "all": [], "old": 1}));
    let after = with_door(&yard, json!({"to": null, "at": [0, 1], "loot": [{"n": 1}, {"n": 3}], "all": [sun, ground]}));
    let lines = |before: &LevelDocument, after: &LevelDocument| -> Vec<String> {
        diff_levels(Some(before), Some(after)).iter().map(ToString::to_string).collect()
    };
    let expected = [
        r#"Ground: coins.Door.to "Sun" -> none"#,
        "Ground: coins.Door.at [0, 0] -> [0, 1]",
        "Ground: coins.Door.loot.1.n 2 -> 3",
        r#"Ground: coins.Door.all [] -> ["Sun","Ground"]"#,
        "Ground: coins.Door.old removed, was 1",
    ];
    assert_eq!(lines(&before, &after), expected);
    assert_eq!(lines(&yard, &before), ["Level: format_version 2 -> 101", "Ground: coins.Door added"]);
}

#[test]
fn a_link_in_capitals_is_the_same_link() {
    let yard = LevelDocument::lit("Yard");
    let sun = uuid(&yard, "Sun");
    let text = text_of(&with_door(&yard, json!({"to": [link(sun)], "odd": {"$entity": "Not A UUID"}})));
    let shouted = text.replace(&sun.to_string(), &sun.to_string().to_uppercase());
    assert_eq!(text_of(&LevelDocument::parse(shouted.as_bytes()).unwrap()), text);
    assert!(text.contains("Not A UUID"));
}
