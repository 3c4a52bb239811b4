//! The commands on levels with game components.

use jarvig_core::EntityUuid;
use jarvig_core::internal::merge::Side;
use jarvig_core::serde_json::{self, Value, json};

use super::git_markers::by_hand;
use super::{JARVIG, LEVEL, Ran, Sandbox, set_height};
use crate::files::contents;
use crate::game_data::{TYPES_FILE, types_text};
use crate::wish::link;

fn with_types() -> Sandbox {
    let sandbox = Sandbox::new();
    let loot = json!([{"key": "count", "type": "u8", "default": 1}, {"key": "owner", "type": "entity"}]);
    let fields = json!([
        {"key": "speed", "doc": "How fast.", "aliases": ["rate"], "type": "f32", "unit": "m/s", "max": 9, "default": 2},
        {"key": "label", "type": "text"},
        {"key": "offset", "type": "vec3"},
        {"key": "switch", "type": "entity"},
        {"key": "loot", "containers": ["list"], "type": "struct", "fields": loot},
    ]);
    sandbox.write(TYPES_FILE, types_text(json!([{"name": "coins.Door", "fields": fields}, {"name": "design.Secret"}])));
    sandbox
}

fn add(entity: &str, component: Value) -> String {
    json!({"op": "add_component", "entity": entity, "component": component}).to_string()
}

fn set(entity: &str, field: &str, value: Value) -> String {
    json!({"op": "set_field", "entity": entity, "component": "coins.Door", "field": field, "value": value}).to_string()
}

impl Sandbox {
    fn link_to(&self, name: &str) -> Value {
        link(self.level().named(name).next().unwrap().uuid())
    }

    fn door_on(&self, name: &str) -> Value {
        self.level().named(name).next().unwrap().game_data("coins.Door").unwrap().json().to_value()
    }
}

fn warnings(ran: &Ran) -> usize {
    ran.err.matches("warning").count()
}

#[test]
fn edit_fills_in_defaults_and_finds_entities_by_name() {
    let sandbox = with_types().at_version_6();
    let [ball, wall] = ["Ball", "Wall"].map(|name| sandbox.link_to(name));
    let door =
        json!({"type": "coins.Door", "label": "Ball", "switch": "Ball", "loot": [{"owner": {"$entity": "Wall"}}]});
    let ran = sandbox.edit(&[
        json!({"op": "create", "name": "Gate", "components": ["design.Secret", door]}).to_string(),
        set("Gate", "offset.y", json!(1.5)),
        set("Gate", "loot.1", json!({"count": 3, "owner": "Ball"})),
        set("Gate", "loot.2.owner", wall["$entity"].clone()),
        json!({"op": "remove_component", "entity": "Gate", "component": "design.Secret"}).to_string(),
    ]);
    assert_eq!(warnings(&ran.says("now needs format version 101")), 0);
    let loot = json!([{"count": 1, "owner": wall}, {"count": 3, "owner": ball}, {"count": 1, "owner": wall}]);
    let expected = json!({"speed": 2, "label": "Ball", "offset": [0, 1.5, 0], "switch": ball, "loot": loot});
    assert_eq!(sandbox.door_on("Gate").to_string(), expected.to_string());
    sandbox.jarvig(&["validate", "."]).exits(0).says("0 errors, 0 warnings");
    sandbox.jarvig(&["fmt", ".", "--check"]).exits(0);

    sandbox.jarvig(&["info", ".", "--list"]).exits(0).says("coins.Door        1").says("Gate (Transform, coins.Door)");
    let info = sandbox.jarvig(&["info", ".", "--list", "--json"]).json();
    assert_eq!((&info["components"]["coins.Door"], info["components"].get("design.Secret")), (&json!(1), None));
    assert_eq!(info["list"].as_array().unwrap().last().unwrap()["components"], json!(["Transform", "coins.Door"]));
}

#[test]
fn edit_refuses_what_breaks_a_type() {
    let sandbox = with_types();
    sandbox.edit(&[add("Wall", json!("coins.Door"))]);
    let before = contents(&sandbox.root);
    for (line, cause) in [
        (add("Ball", json!({"type": "coins.Door", "sped": 1})), "did you mean `speed`"),
        (add("Ball", json!({"type": "coins.Door", "loot": [{"count": 300}]})), "`loot.0.count` must be a whole"),
        (add("Ball", json!({"type": "coins.Door", "switch": "Bal"})), "did you mean \"Ball\""),
        (add("Ball", json!({"type": "a.B", "version": 2})), "`version` is not a field"),
        (add("Ball", json!("coins.")), "words joined by dots"),
        (add("Ball", json!("Door")), "a game's type has a dot"),
        (add("Wall", json!("coins.Door")), "already"),
        (set("Wall", "speed", json!(10)), "must be at most 9"),
        (set("Wall", "rate", json!(1)), "now called `speed`"),
        (set("Wall", "loot.1.count", json!(1)), "no element \"1\""),
        (set("Wall", "switch", json!(5)), "must be null or"),
        (set("Ball", "speed", json!(1)), "\"Ball\" has no component of the type \"coins.Door\""),
        (set("Wall", "speed", json!(1)).replace("Door", "Dor"), "did you mean `coins.Door`"),
    ] {
        sandbox.run(JARVIG, &["edit", LEVEL], &line).exits(1).says(cause).says("<stdin>:1");
    }
    assert_eq!(contents(&sandbox.root), before);
}

#[test]
fn edit_works_with_no_description_and_says_so_once() {
    let sandbox = Sandbox::new();
    let ran = sandbox.edit(&[
        add("Wall", json!({"type": "coins.Door", "label": "Ball", "all": [{"$entity": "Ball"}]})),
        add("Ball", json!("coins.Door")),
        set("Wall", "all.1", json!({"$entity": "Wall"})),
        set("Wall", "lock.code", json!(u64::MAX)),
        json!({"op": "duplicate", "entity": "Wall", "name": "Twin"}).to_string(),
    ]);
    assert_eq!(warnings(&ran.says("the type \"coins.Door\" is not in")), 1);
    for name in ["Wall", "Twin"] {
        let all = ["Ball", name].map(|name| sandbox.link_to(name));
        assert_eq!(sandbox.door_on(name), json!({"label": "Ball", "all": all, "lock": {"code": u64::MAX}}));
    }
}

#[test]
fn edit_warns_of_the_links_that_it_leaves_dangling() {
    let sandbox = with_types();
    let later = EntityUuid::random().to_string();
    let create = json!({"op": "create", "name": "Lever", "uuid": later}).to_string();
    assert_eq!(warnings(&sandbox.edit(&[add("Wall", json!({"type": "coins.Door", "switch": later})), create])), 0);
    let delete = json!({"op": "delete", "entity": "Lever"}).to_string();
    sandbox.edit(&[delete]).says("`coins.Door.switch` refers to \"Lever\", which is not in the level");
    assert_eq!(warnings(&sandbox.edit(&[set_height("Ball", 3.0)])), 0);
}

#[test]
fn a_broken_types_file_is_one_error_and_stops_only_what_needs_it() {
    let sandbox = with_types();
    sandbox.edit(&[add("Wall", json!("coins.Door")), add("Wall", json!("design.Secret"))]);
    sandbox.write("Content/Levels/Second.jarviglevel", sandbox.read(LEVEL));
    sandbox.jarvig(&["validate", TYPES_FILE]).exits(0).says("0 errors, 0 warnings");
    sandbox.write(TYPES_FILE, sandbox.text(TYPES_FILE).replace("vec3", "vec5"));

    for path in [".", TYPES_FILE] {
        sandbox.jarvig(&["validate", path]).exits(1).says("1 error, 0 warnings").says("Components.jarvigtypes:");
    }
    sandbox.jarvig(&["schema", "level", "."]).exits(1).says("vec5");
    sandbox.run(JARVIG, &["edit", LEVEL], &set("Wall", "speed", json!(1))).exits(1).says("vec5").says("<stdin>:1");
    sandbox.edit(&[set_height("Wall", 3.0)]);
    sandbox.jarvig(&["fmt", "--all", ".", "--check"]).exits(0);
}

/// Two branches that edit a door, in a project with no types file.
fn merged_by_git(ours: &[String], theirs: &[String], status: i32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.edit(&[add("Wall", json!({"type": "coins.Door", "speed": 1, "label": "a", "switch": null}))]);
    sandbox.diverge(|| drop(sandbox.edit(ours)), || drop(sandbox.edit(theirs)));
    sandbox.jarvig(&["git-setup"]).exits(0);
    sandbox.git(&["merge", "theirs"]).exits(status);
    sandbox
}

#[test]
fn git_merges_different_fields_of_one_component_with_no_types_file() {
    let sandbox = merged_by_git(&[set("Wall", "speed", json!(2))], &[set("Wall", "label", json!("b"))], 0);
    assert_eq!(sandbox.door_on("Wall"), json!({"speed": 2, "label": "b", "switch": null}));
    sandbox.git(&["diff", "HEAD~", "HEAD"]).exits(0).says("Wall: coins.Door.label \"a\" -> \"b\"");
    assert!(!sandbox.root.join(TYPES_FILE).exists());
}

#[test]
fn a_conflict_about_a_link_is_marked_and_resolved() {
    let to = |name| set("Wall", "switch", json!({"$entity": name}));
    let sandbox = merged_by_git(&[to("Ball")], &[to("Crate"), set("Wall", "speed", json!(2))], 1);
    let marked = sandbox.text(LEVEL);
    assert_eq!(marked.matches("<<<<<<<").count(), 1);
    sandbox
        .jarvig(&["resolve"])
        .exits(1)
        .says(r#"coins.Door.switch: changed on both sides (ours: "Ball"; theirs: "Crate")"#);
    sandbox.jarvig(&["resolve", "--theirs", "Wall"]).exits(0);
    assert_eq!(sandbox.door_on("Wall"), json!({"speed": 2, "label": "a", "switch": sandbox.link_to("Crate")}));
    assert_eq!(sandbox.text(LEVEL), by_hand(&marked, |_| Some(Side::Theirs)));
}

#[test]
fn the_schemas_describe_a_projects_types_and_the_types_file() {
    let sandbox = with_types();
    let schema =
        |arguments: &[&str]| -> Value { serde_json::from_str(&sandbox.jarvig(arguments).exits(0).out).unwrap() };
    let level = schema(&["schema", "level", "."]);
    let rules = level.pointer("/properties/entities/items/properties/components/items/allOf").unwrap();
    let rule = rules.as_array().unwrap().iter().find(|it| it["if"]["properties"]["type"]["const"] == "coins.Door");
    let door = &rule.unwrap()["then"]["properties"];
    assert_eq!(
        door["speed"],
        json!({"type": "number", "maximum": 9, "description": "How fast. In m/s.", "default": 2})
    );
    assert_eq!(door["loot"]["items"]["properties"]["count"]["maximum"], 255);
    assert!(!schema(&["schema", "level"]).to_string().contains("coins.Door\"}"));

    let types = schema(&["schema", "types"]);
    let fields = types.pointer("/properties/types/items/properties/fields/items").unwrap();
    let definition = types.pointer(&fields["$ref"].as_str().unwrap()[1..]).unwrap();
    assert_eq!(&definition["properties"]["fields"]["items"], fields);
    sandbox.jarvig(&["schema", "types", "."]).exits(2);
}
