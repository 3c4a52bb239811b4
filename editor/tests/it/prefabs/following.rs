//! Instances that follow their prefab's file.

use std::time::Duration;

use egui::vec2;

use super::{lamp_file, set_intensity_on_disk, two_lamps};
use crate::harness::Driver;

/// Has the editor look at the prefabs' files, as it does each second.
fn look_at_files(editor: &mut Driver, hours: u64) {
    editor.poll_after(Duration::from_secs(hours * 3600));
    editor.settle();
}

#[test]
fn a_level_is_updated_as_it_opens_and_undoing_that_lasts() {
    let workspace = two_lamps();
    set_intensity_on_disk(&workspace, 250.0);
    let mut editor = workspace.open();
    editor.assert_shows("Updated 2 instances");
    assert_eq!(editor.intensities(), [250.0, 250.0]);

    editor.click("Undo Sync Prefabs");
    look_at_files(&mut editor, 1);
    assert!(editor.intensities() == [10.0, 10.0] && !editor.is_dirty());
    editor.choose(&["Prefab", "Sync Prefabs"]);
    assert_eq!(editor.intensities(), [250.0, 250.0]);
    editor.choose(&["Prefab", "Sync Prefabs"]);
    editor.assert_shows("Every instance is up to date");
}

#[test]
fn a_change_on_disk_waits_for_play_and_for_a_drag_and_keeps_overrides() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.select_bulb_of("Lamp 2");
    editor.enter("Intensity", "7");
    editor.click("Play");
    set_intensity_on_disk(&workspace, 250.0);
    look_at_files(&mut editor, 1);
    assert_eq!(super::intensities(editor.state().authored()), [10.0, 7.0]);
    editor.click("Stop");
    look_at_files(&mut editor, 2);
    assert_eq!(editor.intensities(), [250.0, 7.0]);

    let from = editor.rect("Position X").center();
    editor.drag_without_release(from, from + vec2(50.0, 0.0));
    set_intensity_on_disk(&workspace, 3000.0);
    look_at_files(&mut editor, 3);
    assert!(editor.state().in_drag() && editor.intensities() == [250.0, 7.0]);
    editor.release(from + vec2(50.0, 0.0));
    look_at_files(&mut editor, 4);
    assert_eq!(editor.intensities(), [3000.0, 7.0]);
}

#[test]
fn a_missing_prefab_is_said_so_loses_nothing_and_is_followed_once_it_is_back() {
    let workspace = two_lamps();
    set_intensity_on_disk(&workspace, 250.0);
    let elsewhere = workspace.path().join("elsewhere");
    std::fs::rename(lamp_file(&workspace), &elsewhere).unwrap();
    let mut editor = workspace.open();
    assert!(!editor.is_dirty());
    editor.click("Problems Tab");
    assert!(!editor.shows("No problems"));

    editor.select_bulb_of("Lamp");
    assert!(editor.shows("Its prefab does not open") && !editor.is_enabled("Open Prefab"));
    editor.enter("Intensity", "7");
    editor.assert_shows("Intensity Is Overridden");

    std::fs::rename(elsewhere, lamp_file(&workspace)).unwrap();
    look_at_files(&mut editor, 1);
    assert_eq!(editor.intensities(), [7.0, 250.0]);
    assert!(editor.shows("No problems") && !editor.shows("Its prefab does not open"));
}
