//! Opening a prefab from a level, and going back.

use egui::Key;
use jarvig_core::glam::DVec3;
use jarvig_editor::internal::Action;

use super::{intensities, lamp_file, saved_lamp, two_lamps};
use crate::harness::{CTRL, Driver, NONE};

fn set_intensity(editor: &mut Driver, intensity: &str) {
    editor.click("Bulb");
    editor.enter("Intensity", intensity);
}

#[test]
fn the_level_keeps_its_edits_history_view_and_selection_while_a_prefab_is_changed() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Sphere", "Lamp 2"]);
    editor.key(NONE, Key::F);
    let seen = |editor: &Driver| editor.editor().viewport.screen_position(DVec3::X * 4.0, editor.state());
    let view = seen(&editor);

    editor.click("Open Prefab");
    assert!(editor.shows("You are editing a prefab") && editor.shows("Main*") && !editor.has("Ground"));
    set_intensity(&mut editor, "25");
    editor.click("Save and Go Back");

    assert_eq!(intensities(&saved_lamp(&workspace)), [25.0]);
    assert_eq!(editor.intensities(), [25.0, 25.0]);
    assert_eq!((editor.selected(), seen(&editor)), (vec!["Lamp 2"], view));
    assert!(editor.has("Sphere") && !editor.shows("You are editing a prefab"));
    editor.choose(&["Undo Sync Prefabs", "Undo Create Sphere"]);
    assert!(!editor.is_dirty());
}

#[test]
fn what_is_added_to_a_prefab_goes_under_its_root_in_the_same_step() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    let root = editor.entity("Lamp 2").uuid();
    editor.double_click("Prefab Lamp");
    editor.choose(&["Create", "Sphere", "Undo Create Sphere"]);
    assert!(!editor.is_dirty());
    editor.click("Redo Create Sphere");
    assert_eq!(editor.entity("Sphere").parent().map(|parent| parent.name()), Some("Lamp"));
    editor.click("Save and Go Back");
    let lamp = editor.entity("Lamp 2");
    assert_eq!((lamp.uuid(), lamp.children().len()), (root, 2));
}

#[test]
fn going_back_asks_about_the_prefabs_unsaved_changes() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.double_click("Prefab Lamp");
    set_intensity(&mut editor, "25");
    editor.choose(&["Back to Main", "Cancel"]);
    assert_eq!(editor.intensities(), [25.0]);
    editor.double_click("Level Main");
    editor.click("Discard Changes");
    assert_eq!(editor.intensities(), [10.0, 10.0]);
    assert!(!editor.is_dirty());
}

#[test]
fn a_prefab_that_cannot_be_saved_stays_open() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.double_click("Prefab Lamp");
    set_intensity(&mut editor, "25");
    std::fs::remove_file(lamp_file(&workspace)).unwrap();
    editor.click("Save and Go Back");
    editor.assert_shows("was not saved");
    assert_eq!(editor.intensities(), [25.0]);
}

#[test]
fn quitting_from_a_prefab_asks_about_the_level_too() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Sphere"]);
    editor.double_click("Prefab Lamp");
    set_intensity(&mut editor, "25");
    editor.key(CTRL, Key::Q);
    editor.assert_shows("\"Lamp\" has changes");
    editor.click("Save Changes");
    assert!(editor.shows("\"Main\" has changes") && !editor.has_exited);
    editor.click("Save Changes");
    assert!(editor.has_exited && workspace.saved().named("Sphere").next().is_some());
    assert_eq!(intensities(&saved_lamp(&workspace)), [25.0]);
}

#[test]
fn a_crash_in_a_prefab_loses_the_work_of_neither() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Sphere"]);
    editor.double_click("Prefab Lamp");
    set_intensity(&mut editor, "25");
    drop(editor);

    let mut editor = workspace.open();
    while !editor.shows("your work on \"Main\"") {
        editor.click("Decide Later");
    }
    editor.click("Restore");
    assert!(editor.has("Sphere"));
    editor.click("Save");
    editor.double_click("Prefab Lamp");
    editor.click("Restore");
    assert!(editor.state().is_in_prefab());
    assert_eq!(editor.intensities(), [25.0]);
}

#[test]
fn a_change_to_the_levels_file_is_merged_while_it_is_set_aside() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Sphere"]);
    editor.double_click("Prefab Lamp");
    workspace.change_on_disk(|_| vec![jarvig_core::Edit::Create(jarvig_core::Entity::new("Pulled"))]);
    editor.wait_for("the merge", |editor| editor.state().set_aside()[0].session().world().named("Pulled").count() == 1);
    assert!(!editor.shows("Merged the changes"));
    editor.click("Back to Main");
    assert!(editor.has("Sphere") && editor.has("Pulled") && editor.shows("Merged the changes"));
}

#[test]
fn nested_prefabs_are_opened_in_turn_and_make_no_loop() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Block", "Prefab", "Make Prefab…"]);
    editor.enter("Prefab Name", "Street");
    editor.key(CTRL, Key::E);
    editor.right_click("Prefab Lamp");
    editor.click("Place in Level");
    editor.key(CTRL, Key::E);

    // The street holds the lamp only in work that is not saved.
    editor.right_click("Prefab Street");
    editor.click("Place in Level");
    assert!(editor.shows("would then contain itself") && !editor.is_dirty());

    set_intensity(&mut editor, "25");
    editor.click("Save and Go Back");
    assert_eq!((editor.state().level_title().as_str(), editor.intensities()), ("Street", vec![25.0]));
    editor.click("Save and Go Back");
    assert_eq!(editor.intensities(), [25.0; 3]);
}

#[test]
fn a_prefab_opens_on_its_own_without_what_belongs_to_a_level() {
    let workspace = two_lamps();
    let mut editor = workspace.start_screen();
    editor.state().request(Action::OpenPath(lamp_file(&workspace)));
    editor.settle();
    assert!(editor.shows("Bulb") && editor.shows("2 entities") && !editor.shows("World Settings"));
    assert!(!editor.is_enabled("Play") && editor.editor().title().contains("(Prefab)"));
    editor.key(NONE, Key::F5);
    assert!(editor.shows("cannot be played on its own") && !editor.state().is_playing());
    editor.click("Open the Startup Level");
    assert!(editor.has("Ground") && editor.shows("World Settings"));
}

#[test]
fn a_damaged_prefab_says_why_and_leaves_the_level_open() {
    let workspace = two_lamps();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Sphere"]);
    std::fs::write(lamp_file(&workspace), "{").unwrap();
    editor.double_click("Prefab Lamp");
    editor.assert_shows("Lamp.jarvigprefab does not open");
    editor.click("Close");
    assert!(editor.has("Sphere") && editor.state().set_aside().is_empty());
}
