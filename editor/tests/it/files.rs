//! The start screen, and opening, saving and leaving levels.

use egui::{Key, vec2};
use jarvig_core::{LevelDocument, Project};

use crate::harness::{CTRL, Driver, NONE, Workspace};

/// Answers the file dialog of Save As.
pub fn name_the_file(editor: &mut Driver, name: &str) {
    editor.key(CTRL, Key::A);
    editor.type_text(name);
    editor.click("Save Level");
}

#[test]
fn the_start_screen_makes_a_project_and_lists_it_next_time() {
    let workspace = Workspace::lit();
    let mut editor = workspace.start_screen();
    editor.assert_shows("Lighting Lab");
    editor.click("New Project…");
    editor.type_text("Yard");
    editor.fill("Project Location", workspace.path().to_str().unwrap());
    assert!(editor.shows("is there already") && !editor.is_enabled("Create Project"));
    editor.fill("Project Name", "../Harbour");
    assert!(!editor.is_enabled("Create Project"));
    editor.enter("Project Name", "Harbour");
    assert!(editor.shows("Ground") && Project::open(workspace.path().join("Harbour")).is_ok());

    let mut next_time = workspace.start_screen();
    next_time.click("Harbour");
    assert_eq!(next_time.state().project().map(Project::name), Some("Harbour"));
}

#[test]
fn a_new_level_is_saved_under_a_name_and_opened_again() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["File", "New Level", "Empty"]);
    assert_eq!(editor.state().scene().entity_count(), 1);
    editor.choose(&["Create", "Block", "Save"]);
    name_the_file(&mut editor, "Cellar v1.2");
    let cellar = LevelDocument::open(workspace.level().with_file_name("Cellar v1.2.jarviglevel")).unwrap();
    assert_eq!((cellar.name(), cellar.entity_count(), editor.is_dirty()), ("Cellar v1.2", 2, false));

    editor.choose(&["File", "New Level", "Lit"]);
    assert!(editor.has("Sun") && !editor.has("Block"));
    editor.choose(&["File", "Open…"]);
    let entry = format!("{} Cellar v1.2.jarviglevel", egui_phosphor::regular::MAP_TRIFOLD);
    editor.wait_for("the folder to be listed", |editor| editor.shows(&entry));
    editor.choose(&[&entry, "Choose"]);
    assert!(editor.has("Block"));
}

#[test]
fn save_as_asks_before_it_replaces_another_level() {
    let workspace = Workspace::lit();
    let (mut editor, before) = (workspace.open(), workspace.bytes());
    let name = editor.state().level_title();
    editor.choose(&["File", "New Level", "Empty", "File", "Save As…"]);
    name_the_file(&mut editor, &name);
    assert_eq!(workspace.bytes(), before);
    editor.click("Replace");
    assert_eq!(workspace.saved().entity_count(), 1);
}

#[test]
fn trying_a_failed_save_as_again_leaves_the_first_file_alone() {
    let workspace = Workspace::lit();
    let (mut editor, before) = (workspace.open(), workspace.bytes());
    let variant = workspace.level().with_file_name("Variant.jarviglevel");
    std::fs::create_dir(&variant).unwrap();
    editor.choose(&["Create", "Block", "File", "Save As…"]);
    name_the_file(&mut editor, "Variant");
    editor.click("Replace");
    std::fs::remove_dir(&variant).unwrap();
    editor.click("Try Again");
    assert!(workspace.bytes() == before && variant.is_file() && !editor.is_dirty());
}

#[test]
fn unsaved_work_is_not_left_without_asking() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Block", "File", "Quit", "Cancel"]);
    editor.key(CTRL, Key::N);
    editor.key(NONE, Key::Escape);
    assert!(editor.has("Block") && !editor.has_exited && workspace.saved().named("Block").next().is_none());

    editor.choose(&["File", "New Level", "Empty", "Save Changes"]);
    assert!(!editor.has("Block") && workspace.saved().named("Block").next().is_some());

    // A level with no file needs a name first, and giving none leaves nothing.
    editor.choose(&["Create", "Cube", "File", "Quit", "Save Changes", "Cancel"]);
    assert!(editor.has("Cube") && !editor.has_exited);
    editor.choose(&["File", "Quit", "Discard Changes"]);
    assert!(editor.has_exited);
    assert!(!workspace.open().shows("Restore"), "work that was discarded is not offered again");
}

#[test]
fn revert_goes_back_to_the_file_and_can_be_undone() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Block", "File", "Revert"]);
    assert!(!editor.has("Block") && !editor.is_dirty());
    editor.click("Undo Revert");
    assert!(editor.has("Block") && editor.is_dirty());
}

#[test]
fn a_level_that_will_not_open_says_why_and_offers_its_backup() {
    let workspace = Workspace::lit();
    workspace.open().choose(&["Create", "Block", "Save", "Create", "Cube", "Save"]);
    let damaged = workspace.bytes()[..900].to_vec();
    workspace.write(&damaged);

    let mut editor = workspace.open();
    editor.assert_shows("the file is cut off");
    editor.click("Open Newest Good Backup");
    assert!(editor.has("Block") && workspace.bytes() == damaged);
    editor.choose(&["Save", "Save Level", "Replace"]);
    assert!(workspace.saved().named("Block").next().is_some());
}

#[test]
fn a_file_that_does_not_open_leaves_the_open_level_and_its_work() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Block"]);
    editor.drop_file(&workspace.path().join("missing.jarviglevel"));
    editor.click("Discard Changes");
    editor.assert_shows("missing.jarviglevel does not open");
    editor.click("Close");
    assert!(editor.has("Block") && editor.is_dirty());
}

#[test]
fn the_layout_is_kept_in_saved_and_never_in_the_level() {
    let workspace = Workspace::lit();
    let (mut editor, before) = (workspace.open(), workspace.bytes());
    let first = editor.rect("Inspector Tab");
    let divider = first.left_center() + vec2(-2.0, 200.0);
    editor.drag(divider, divider - vec2(150.0, 0.0));
    let moved = editor.rect("Inspector Tab");
    assert!(moved.left() < first.left() - 100.0);
    editor.choose(&["Save", "File", "Quit"]);
    assert!(workspace.project().join("Saved/Editor/layout.json").is_file() && workspace.bytes() == before);

    let mut editor = workspace.open();
    assert_eq!(editor.rect("Inspector Tab"), moved);
    editor.choose(&["Window", "Reset Layout"]);
    assert_eq!(editor.rect("Inspector Tab"), first);
}
