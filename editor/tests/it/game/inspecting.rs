//! Adding game components, and editing their values.

use egui::{Event, Key, PointerButton, vec2};
use jarvig_core::glam::DQuat;
use jarvig_core::serde_json::from_value;

use super::{castle, data, thing};
use crate::harness::{CTRL, NONE};

const DOOR: &str = "castle.Door";

#[test]
fn add_component_lists_and_searches_the_types_and_saving_names_the_new_version() {
    let workspace = castle([]);
    let mut editor = workspace.open();
    editor.choose(&["Ground", "Add Component"]);
    for label in ["CASTLE", "Chest", "DESIGN", "Secret", "BUILT IN", "Point Light", "New Type…"] {
        editor.assert_shows(label);
    }
    editor.assert_tooltip("Door", "Swings open");
    editor.type_text("swi");
    assert!(!editor.shows("Chest"));
    editor.key(NONE, Key::Enter);
    assert_eq!(editor.fields("Ground", "castle.Switch"), r#"{"door":null,"delay":0}"#);

    editor.choose(&["Add Component", "Secret"]);
    assert_eq!(editor.fields("Ground", "design.Secret"), "{}");
    editor.key(CTRL, Key::S);
    editor.assert_shows("to 101");
    assert_eq!(editor.state().authored().format_version(), 101);

    editor.choose(&["Secret Options", "Remove Secret"]);
    assert!(editor.entity("Ground").game_data("design.Secret").is_none());
    editor.click("Add Component");
    editor.key(NONE, Key::Escape);
    assert!(!editor.shows("New Type…") && editor.selected() == ["Ground"]);
}

#[test]
fn each_kind_of_value_is_edited_and_only_its_own_key_is_written() {
    let workspace = castle([thing("Gate", DOOR, "{}")]);
    let mut editor = workspace.open();
    editor.choose(&["Gate", "Speed"]);
    (0..14).for_each(|_| editor.key(NONE, Key::Tab));
    editor.key(NONE, Key::Escape);
    assert_eq!(editor.state().authored().undo_label(), None);

    editor.click("Gate");
    assert_eq!(editor.value("Speed"), "2");
    editor.assert_tooltip("About speed", "How fast it opens.");
    editor.enter("Speed", "1 / 3 m/s");
    assert_eq!(editor.fields("Gate", DOOR), r#"{"speed":0.33333334}"#);
    editor.enter("Speed", "99");
    editor.enter("Sign", "Keep out");
    editor.choose(&["Locked", "Kind"]);
    editor.assert_tooltip("Sliding", "It runs on a rail.");
    editor.click("Sliding");
    editor.enter("Offset Y", "0.1");
    editor.enter("Glow A", "0.5");
    editor.click("Glow");
    editor.enter("Hex", "#ff0000");
    editor.key(NONE, Key::Escape);
    let expected =
        r#"{"speed":10,"sign":"Keep out","locked":true,"kind":"sliding","offset":[0,0.1,0],"glow":[1,0,0,0.5]}"#;
    assert_eq!(editor.fields("Gate", DOOR), expected);

    editor.enter("Turn X", "135");
    let turn = from_value(editor.entity("Gate").game_data(DOOR).unwrap().field("turn").unwrap()).unwrap();
    assert!(DQuat::from_array(turn).abs_diff_eq(DQuat::from_rotation_x(135_f64.to_radians()), 1e-12));
    assert_eq!(editor.value("Turn X"), "135");
}

#[test]
fn a_whole_number_of_64_bits_keeps_every_digit() {
    let workspace = castle([thing("Gate", DOOR, r#"{"seed": 9007199254740993}"#)]);
    let mut editor = workspace.open();
    editor.click("Gate");
    assert_eq!(editor.value("Seed"), "9007199254740993");
    for (typed, stored) in [("18446744073709551614", u64::MAX - 1), ("1e30", u64::MAX), ("-4", 0), ("2.6", 3)] {
        editor.enter("Seed", typed);
        assert_eq!(editor.fields("Gate", DOOR), format!(r#"{{"seed":{stored}}}"#));
    }
}

#[test]
fn several_entities_show_mixed_values_and_a_drag_is_one_step() {
    let workspace = castle([thing("Gate", DOOR, r#"{"pace": 1}"#), thing("Hatch", DOOR, r#"{"speed": 4}"#)]);
    let mut editor = workspace.open();
    editor.click("Gate");
    editor.click_holding(CTRL, "Hatch");
    assert_eq!((editor.value("Speed"), editor.value("Seed")), ("—".to_owned(), "0".to_owned()));

    editor.drag_by("Speed", vec2(40.0, 0.0));
    let speed = |name| editor.entity(name).game_data(DOOR).unwrap().field("speed").unwrap().as_f64().unwrap();
    assert!(speed("Gate") > 1.5 && (speed("Hatch") - speed("Gate") - 3.0).abs() < 1e-5);
    editor.key(CTRL, Key::Z);
    assert_eq!((editor.fields("Gate", DOOR).as_str(), editor.is_dirty()), (r#"{"pace":1}"#, false));

    editor.enter("Speed", "7");
    assert_eq!(["Gate", "Hatch"].map(|name| editor.fields(name, DOOR)), [r#"{"speed":7}"#; 2]);
}

#[test]
fn text_that_is_being_typed_survives_a_tap_on_another_field() {
    let workspace = castle([thing("Gate", DOOR, "{}")]);
    let mut editor = workspace.open();
    editor.click("Gate");
    editor.fill("Sign", "Shut");
    let pos = editor.rect("Locked").center();
    editor.move_to(pos);
    editor.send([true, false].map(|pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: NONE,
    }));
    editor.settle();
    let door = editor.entity("Gate").game_data(DOOR).unwrap();
    assert_eq!((door.field("sign"), door.field("locked")), (Some("Shut".into()), Some(true.into())));
}

#[test]
fn an_edit_during_play_ends_with_it() {
    let workspace = castle([thing("Gate", DOOR, "{}")]);
    let mut editor = workspace.open();
    editor.choose(&["Gate", "Play"]);
    editor.enter("Speed", "5");
    let from = editor.rect("Speed").center();
    editor.drag_without_release(from, from + vec2(40.0, 0.0));
    editor.key(NONE, Key::Escape);
    editor.release(from);
    assert_eq!(editor.fields("Gate", DOOR), r#"{"speed":5}"#);
    editor.click("Stop");
    assert_eq!((editor.fields("Gate", DOOR).as_str(), editor.value("Speed").as_str()), ("{}", "2"));
}

#[test]
fn broken_values_are_shown_here_and_in_problems_until_they_are_mended() {
    let workspace = castle([thing("Gate", DOOR, r#"{"speed": 50, "kind": "rolling", "offset": "up"}"#)]);
    let mut editor = workspace.open();
    editor.click("Gate");
    editor.assert_shows("Speed must be from 0 to 10, not 50");
    editor.assert_shows("`castle.Door.kind` cannot be");

    editor.choose(&["Mend Speed by Resetting It", "Kind", "Sliding"]);
    editor.enter("Offset Z", "3");
    assert_eq!(editor.fields("Gate", DOOR), r#"{"speed":2,"kind":"sliding","offset":[0,0,3]}"#);
    assert!(editor.shows("No problems") && !editor.shows("must be"));
    editor.key(CTRL, Key::Z);
    editor.assert_shows("`castle.Door.offset` must be");
}

#[test]
fn unknown_keys_can_be_edited_and_outlast_a_reset() {
    let workspace = castle([thing("Gate", DOOR, r#"{"speed": 5, "old.size": 1, "spare": true}"#)]);
    let mut editor = workspace.open();
    editor.click("Gate");
    editor.enter("Old.size", "18446744073709551617");
    editor.right_click("About speed");
    editor.click("Reset to Default");
    editor.right_click("About spare");
    editor.click("Remove Key");
    assert_eq!(editor.fields("Gate", DOOR), r#"{"speed":2,"old.size":18446744073709551617}"#);

    editor.choose(&["Locked", "Door Options", "Reset Door"]);
    let fields = editor.fields("Gate", DOOR);
    assert!(
        fields.contains(r#""locked":false"#) && fields.ends_with(r#""old.size":18446744073709551617}"#),
        "{fields}"
    );
}

#[test]
fn a_type_with_no_description_is_edited_as_far_as_its_json_allows() {
    let fields = r#"{"on": false, "path": [1, 2], "deep": {"name": "a", "next": null}}"#;
    let workspace = castle([thing("Orb", "mod.Door", fields).with(data(DOOR, "{}"))]);
    let mut editor = workspace.open();
    editor.click("Orb");
    assert!(editor.shows("mod.Door Options") && editor.shows("castle.Door Options"));
    editor.assert_shows("Its values are kept, and not checked");
    editor.choose(&["On", "Add to Path", "Remove Path 0"]);
    editor.enter("Path 1", "0.25");
    editor.enter("Deep Name", "b");
    editor.choose(&["Pick Deep Next by a Click", "Sun"]);
    let sun = editor.entity("Sun").uuid();
    let expected = format!(r#"{{"on":true,"path":[2,0.25],"deep":{{"name":"b","next":{{"$entity":"{sun}"}}}}}}"#);
    assert_eq!(editor.fields("Orb", "mod.Door"), expected);
}

#[test]
fn a_file_is_chosen_by_its_extension_or_typed() {
    let workspace = castle([thing("Gate", DOOR, "{}")]);
    let sounds = workspace.project().join("Content/Sounds");
    std::fs::create_dir(&sounds).unwrap();
    for name in ["Hinge.WAV", "notes.txt"] {
        std::fs::write(sounds.join(name), "").unwrap();
    }
    let mut editor = workspace.open();
    editor.choose(&["Gate", "Choose Creak"]);
    assert!(!editor.shows("notes.txt"));
    editor.click("Hinge.WAV");
    assert_eq!(editor.fields("Gate", DOOR), r#"{"creak":"Content/Sounds/Hinge.WAV"}"#);

    editor.enter("Creak", "../outside.wav");
    editor.assert_shows("Door is unchanged: `creak` must stay inside");
    editor.enter("Creak", "Content/later.wav");
    editor.click("Problems Tab");
    editor.assert_shows("which is not in the project");
}

#[test]
fn the_outliner_finds_a_games_types() {
    let workspace = castle([thing("Gate", DOOR, "{}"), thing("Nook", "design.Secret", "{}").with(data(DOOR, "{}"))]);
    let mut editor = workspace.open();
    editor.enter("Search Entities", "t:door");
    assert_eq!(editor.selected(), ["Gate", "Nook"]);
    editor.enter("Search Entities", "t:castle. t:Secret");
    assert_eq!(editor.selected(), ["Nook"]);
}
