//! The types file changing under the editor.

use std::time::Duration;

use egui::Key;

use super::{TYPES, castle, thing};
use crate::harness::{CTRL, Workspace};

#[test]
fn a_change_on_disk_is_picked_up_and_a_damaged_file_is_a_problem_until_it_is_mended() {
    let workspace = castle([thing("Gate", "castle.Door", r#"{"speed": 5}"#)]);
    workspace.write_types(&format!("<<<<<<< ours\n{TYPES}"));
    let mut editor = workspace.open();
    editor.click("Gate");
    assert!(editor.shows("Its values are kept") && editor.shows("conflict"));

    workspace.write_types(&TYPES.replace(r#""key": "sign""#, r#""key": "motto""#));
    editor.poll_after(Duration::from_secs(5));
    editor.wait_to_show("About motto");
    assert!(editor.shows("No problems") && editor.value("Speed") == "5" && !editor.is_dirty());

    workspace.write_types("{");
    editor.poll_after(Duration::from_secs(10));
    editor.wait_to_show("cannot be read. See Problems");
    assert!(!editor.shows("No problems") && !editor.shows("About motto"));
}

#[test]
fn the_stock_editor_makes_no_types_file_unasked() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Cube", "Edit", "Component Types…", "Close"]);
    editor.key(CTRL, Key::S);
    assert!(!editor.is_dirty() && !workspace.types_path().exists());
}
