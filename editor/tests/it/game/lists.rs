//! Lists, options and nested structs.

use egui::Key;

use super::{castle, data, thing};
use crate::harness::CTRL;

const CHEST: &str = "castle.Chest";

#[test]
fn items_are_added_edited_reordered_and_removed() {
    let workspace = castle([thing("Box", CHEST, "{}")]);
    let mut editor = workspace.open();
    editor.choose(&["Box", "Add to Loot", "Add to Loot"]);
    editor.enter("Loot 0 Item", "gold");
    editor.enter("Loot 1 Count", "0");
    editor.enter("Loot 0 Count", "300");
    editor.click("Move Loot 0 Down");
    assert_eq!(editor.fields("Box", CHEST), r#"{"loot":[{"item":"","count":1},{"item":"gold","count":255}]}"#);
    editor.click("Remove Loot 0");
    assert_eq!(editor.fields("Box", CHEST), r#"{"loot":[{"item":"gold","count":255}]}"#);
    assert_eq!(editor.state().authored().undo_label(), Some("Remove Loot 0"));
}

#[test]
fn an_item_is_dragged_by_its_label() {
    let workspace = castle([thing("Box", CHEST, r#"{"code": [1, 2, 3]}"#)]);
    let mut editor = workspace.open();
    editor.click("Box");
    let grip = editor.rect("About code.0").left_center() + egui::vec2(6.0, 0.0);
    editor.drag(grip, editor.rect("Code 2").center());
    assert_eq!(editor.fields("Box", CHEST), r#"{"code":[2,3,1]}"#);
    editor.key(CTRL, Key::Z);
    assert!(!editor.is_dirty());
}

#[test]
fn a_long_list_shows_one_page_and_follows_a_new_item() {
    let code = vec!["7"; 5000].join(",");
    let workspace = castle([thing("Box", CHEST, &format!(r#"{{"code": [{code}]}}"#))]);
    let mut editor = workspace.open();
    editor.click("Box");
    assert!(editor.shows("5,000 items") && editor.shows("About code.19") && !editor.shows("About code.20"));
    editor.click("Next Page of Code");
    assert!(editor.shows("About code.20") && !editor.shows("About code.19"));
    editor.click("Add to Code");
    editor.enter("Code 5000", "9");
    assert!(editor.fields("Box", CHEST).ends_with("7,7,9]}"));
}

#[test]
fn broken_items_do_not_keep_a_list_from_being_mended_or_rearranged() {
    let code: Vec<String> = (300..330).map(|number| number.to_string()).collect();
    let many = thing("Box", CHEST, &format!(r#"{{"code": [{}]}}"#, code.join(",")));
    let workspace = castle([many, thing("Urn", CHEST, r#"{"code": [1, 2, 300]}"#)]);
    let mut editor = workspace.open();
    editor.choose(&["Box", "Mend Code 0 by Resetting It"]);
    assert!(editor.fields("Box", CHEST).starts_with(r#"{"code":[0,301,"#));
    editor.choose(&["Urn", "Remove Code 0", "Move Code 1 Up"]);
    assert_eq!(editor.fields("Urn", CHEST), r#"{"code":[300,2]}"#);
}

#[test]
fn lists_of_several_entities_share_their_first_items() {
    let workspace = castle([thing("Box", CHEST, r#"{"code": [1]}"#), thing("Urn", CHEST, r#"{"code": [2, 3]}"#)]);
    let mut editor = workspace.open();
    editor.click("Box");
    editor.click_holding(CTRL, "Urn");
    assert!(editor.shows("1 item or more") && editor.value("Code 0") == "—" && !editor.shows("About code.1"));
    editor.enter("Code 0", "8");
    editor.click("Add to Code");
    assert_eq!(["Box", "Urn"].map(|name| editor.fields(name, CHEST)), [r#"{"code":[8,0]}"#, r#"{"code":[8,3,0]}"#]);
}

#[test]
fn an_option_is_turned_on_and_off() {
    let workspace = castle([thing("Box", CHEST, "{}")]);
    let mut editor = workspace.open();
    editor.choose(&["Box", "Has Lock", "Has Respawn", "Has Trapped", "Trapped", "On"]);
    editor.enter("Lock Strength", "8");
    editor.enter("Respawn", "30");
    assert_eq!(editor.fields("Box", CHEST), r#"{"lock":{"strength":8,"keyhole":null},"respawn":30,"trapped":true}"#);
    editor.click("Has Lock");
    assert!(editor.fields("Box", CHEST).starts_with(r#"{"lock":null,"#) && !editor.shows("Lock Strength"));
}

#[test]
fn deep_and_odd_values_are_shown_in_a_narrow_panel() {
    let numbers = vec!["1e99999"; 30].join(",");
    let deep = format!(r#"{}{{"": [{numbers}], "$entity": 3}}{}"#, r#"{"a":"#.repeat(50), "}".repeat(50));
    let door = r#"{"turn": [0, 0, 0, 0], "glow": [1e99, "x"], "seed": 1e300, "offset": [1e99999, null, {}]}"#;
    let chest = data(CHEST, r#"{"loot": [3, {"count": []}], "code": {}, "lock": 1}"#);
    let workspace = castle([thing("Odd", "mod.Deep", &deep).with(data("castle.Door", door)).with(chest)]);
    let mut editor = workspace.open();
    editor.harness.set_size(egui::vec2(640.0, 8000.0));
    editor.settle();
    editor.choose(&["Window", "Reset Layout", "Odd", "Mend Loot 0 by Resetting It"]);
    editor.enter("Turn Y", "180");
    editor.assert_shows("Code must be an array");
    assert!(editor.fields("Odd", CHEST).starts_with(r#"{"loot":[{"item":"","count":1},"#));
    assert!(editor.fields("Odd", "castle.Door").starts_with(r#"{"turn":[0,1,0,0]"#));
}
