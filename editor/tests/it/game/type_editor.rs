//! Defining types with no Rust.

use egui::Key;
use jarvig_core::internal::game_types::{ComponentTypes, TypeSpec};

use super::{TYPES, castle, thing};
use crate::harness::{CTRL, NONE, Workspace};

const HAZARD: &str = r#"{"name": "design.Hazard", "note": "kept", "fields": [
    {"key": "damage", "type": "i32"},
    {"key": "kind", "type": "choice", "choices": [{"name": "Fire"}, {"name": "Ice"}], "default": "Ice"}
]},"#;

impl Workspace {
    fn saved_type(&self, name: &str) -> Option<TypeSpec> {
        ComponentTypes::parse(&std::fs::read(self.types_path()).unwrap()).unwrap().0.get(name).cloned()
    }
}

fn with_hazard() -> String {
    TYPES.replace(r#""types": ["#, &format!(r#""types": [{HAZARD}"#))
}

/// A Pond with a designer's type.
fn pond() -> Workspace {
    let workspace = castle([thing("Pond", "design.Hazard", r#"{"damage": 9, "kind": "Fire"}"#)]);
    workspace.write_types(&with_hazard());
    workspace
}

#[test]
fn a_tag_is_made_from_add_component_and_added() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Ground", "Add Component", "New Type…"]);
    editor.type_text("kill zone");
    editor.click("Create and Add");
    assert_eq!(editor.fields("Ground", "design.KillZone"), "{}");
    assert!(workspace.saved_type("design.KillZone").is_some() && !editor.shows("Type Name"));
}

#[test]
fn a_type_is_defined_with_ranges_defaults_choices_lists_and_groups() {
    let workspace = castle([]);
    let mut editor = workspace.open();
    editor.choose(&["Ground", "Add Component", "New Type…"]);
    editor.type_text("traps.Spikes");
    editor.click("Add Field");
    editor.type_text("Rise Speed");
    for (label, text) in
        [("Field 1 Unit", "m/s"), ("Field 1 Minimum", "0,5"), ("Field 1 Maximum", "9"), ("Default", "2.5")]
    {
        editor.enter(label, text);
    }
    editor.choose(&["Details of Field 1", "Add Field"]);
    editor.type_text("Mood");
    editor.choose(&["Field 2 Type", "Choice"]);
    editor.enter("Field 2 Choice 1 Name", "Calm");
    editor.click("Add Field 2 Choice");
    editor.type_text("Very Angry");
    editor.choose(&["Default", "Very Angry", "Details of Field 2", "Add Field"]);
    editor.type_text("Waves");
    editor.choose(&["Field 3 Type", "Group of Fields", "Field 3 Count", "List", "Add Field 3 Field"]);
    editor.type_text("Target");
    editor.choose(&["Field 3 Field 1 Type", "Entity", "Move Field 3 Up", "Create and Add", "Add to Waves"]);

    let expected = r#"{"rise_speed":2.5,"waves":[{"target":null}],"mood":"very_angry"}"#;
    assert_eq!(editor.fields("Ground", "traps.Spikes"), expected);
    let speed = &workspace.saved_type("traps.Spikes").unwrap().root.fields[0];
    assert_eq!((speed.unit.as_str(), speed.min, speed.max), ("m/s", 0.5, 9.0));
    assert!(workspace.saved_type("castle.Door").is_some());
}

#[test]
fn renaming_keeps_the_values_and_so_does_deleting() {
    let workspace = pond();
    let mut editor = workspace.open();
    editor.choose(&["Pond", "Hazard Options", "Edit Type…", "Details of Field 2"]);
    editor.enter("Field 1 Name", "Harm");
    editor.enter("Field 2 Choice 1 Name", "Lava");
    editor.choose(&["Save Type", "Close"]);
    assert_eq!((editor.value("Harm").as_str(), editor.value("Kind").as_str()), ("9", "Lava"));
    assert_eq!(workspace.saved_type("design.Hazard").unwrap().root.fields[1].choices[1].name, "Ice");
    assert!(std::fs::read_to_string(workspace.types_path()).unwrap().contains(r#""note": "kept""#));

    editor.choose(&["Hazard Options", "Edit Type…", "Delete Type"]);
    editor.assert_shows("Levels keep their components of this type, and their values: 1 entity");
    editor.choose(&["Delete It", "Close"]);
    assert!(workspace.saved_type("design.Hazard").is_none() && !editor.is_dirty());
    assert_eq!(editor.value("Damage"), "9");
}

#[test]
fn a_mistake_is_named_and_loses_nothing_typed() {
    let workspace = pond();
    let mut editor = workspace.open();
    editor.choose(&["Edit", "Component Types…", "New Type", "Create Type"]);
    editor.assert_shows("Give the type a name");
    editor.enter("Type Name", "secret");
    editor.click("Add Field");
    for (label, text, message) in [
        ("Field 1 Minimum", "lots", "has a minimum that is not a number"),
        ("Field 1 Minimum", "5", "Give every field a name"),
        ("Field 1 Maximum", "1", "has no valid number"),
        ("Field 1 Maximum", "6", "Give every field a name"),
        ("Field 1 Name", "a/b", "must be made of letters"),
        ("Field 1 Name", "Type", "which every component has already"),
        ("Field 1 Name", "Worth", "There is a type called"),
    ] {
        editor.enter(label, text);
        editor.click("Create Type");
        editor.assert_shows(message);
    }
    editor.key(NONE, Key::Escape);
    editor.click("Keep Editing");
    assert_eq!((editor.value("Field 1 Name").as_str(), editor.value("Field 1 Minimum").as_str()), ("Worth", "5"));
    editor.choose(&["Cancel", "Discard It"]);
    assert_eq!(std::fs::read_to_string(workspace.types_path()).unwrap(), with_hazard());
}

#[test]
fn someone_elses_change_is_replaced_only_on_a_second_try() {
    let workspace = pond();
    let mut editor = workspace.open();
    editor.choose(&["Edit", "Component Types…"]);
    editor.enter("Type Tooltip", "Mine");
    workspace.write_types(&with_hazard().replace("i32", "i64").replace("Holds loot.", "Theirs"));
    editor.click("Save Type");
    editor.assert_shows("on disk meanwhile");
    editor.click("Save Type");
    let docs = ["design.Hazard", "castle.Chest"].map(|name| workspace.saved_type(name).unwrap().root.doc);
    assert_eq!(docs, ["Mine", "Theirs"]);
}

#[test]
fn a_games_type_is_only_shown() {
    let workspace = castle([thing("Gate", "castle.Door", "{}")]);
    let mut editor = workspace.open();
    editor.choose(&["Gate", "Door Options", "View Type…", "Details of Field 1"]);
    assert_eq!(editor.value("Field 1 Unit"), "m/s");
    assert!(!editor.is_enabled("Field 1 Name") && !editor.is_enabled("Field 1 Unit"));
    assert!(editor.shows("The game's code defines it") && !editor.shows("Save Type") && !editor.shows("Delete Type"));
}

#[test]
fn with_no_project_it_says_why_there_can_be_no_types() {
    let workspace = Workspace::lit();
    let mut editor = workspace.start_screen();
    editor.key(CTRL, Key::N);
    editor.choose(&["Ground", "Add Component", "New Type…"]);
    assert!(editor.shows("Component types are kept in a project") && !editor.shows("Type Name"));
}

#[test]
fn an_earlier_name_is_not_free_until_it_is_forgotten() {
    let workspace = pond();
    let mut editor = workspace.open();
    editor.choose(&["Edit", "Component Types…"]);
    editor.enter("Field 1 Name", "Harm");
    editor.choose(&["Save Type", "Add Field"]);
    editor.type_text("Damage");
    editor.click("Save Type");
    editor.assert_shows(r#""Damage" is an earlier name of "Harm""#);
    editor.click("Details of Field 1");
    editor.enter("Field 1 Earlier Names", " ");
    editor.click("Save Type");
    let fields = workspace.saved_type("design.Hazard").unwrap().root.fields;
    assert_eq!(fields.iter().flat_map(|field| field.keys()).collect::<Vec<_>>(), ["harm", "kind", "damage"]);
}

#[test]
fn a_type_that_a_level_has_already_is_defined_in_the_levels_own_spelling() {
    let workspace = castle([thing("Orb", "mod.orb", r#"{"maxHP": 7}"#)]);
    let mut editor = workspace.open();
    editor.choose(&["Orb", "Orb Options", "Define Type…", "Add Field"]);
    editor.type_text("maxHP");
    editor.choose(&["Create Type", "Close"]);
    assert!(editor.value("Max HP") == "7" && editor.shows("No problems"));
}

#[test]
fn a_number_that_becomes_a_colour_loses_its_range_and_default() {
    let workspace = pond();
    let mut editor = workspace.open();
    editor.choose(&["Edit", "Component Types…", "Details of Field 1"]);
    editor.enter("Field 1 Minimum", "5");
    editor.enter("Default", "8");
    editor.choose(&["Field 1 Type", "Colour", "Save Type"]);
    let field = &workspace.saved_type("design.Hazard").unwrap().root.fields[0];
    assert_eq!(field.default_value().to_text(), "[1,1,1]");
}
