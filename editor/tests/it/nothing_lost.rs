//! Crashes, failed saves, and files that change under the editor.

use std::path::PathBuf;

use egui::Key;
use jarvig_core::component::{ComponentKind, DirectionalLight};
use jarvig_core::internal::session::AUTOSAVE_INTERVAL;
use jarvig_core::{Edit, Entity, LevelDocument, SceneWorld};

use crate::content::wedge;
use crate::files::name_the_file;
use crate::harness::{CTRL, Workspace};

pub fn set(world: &SceneWorld, name: &str, kind: ComponentKind, field: &str, value: f64) -> Edit {
    Edit::set_field(world.named(name).next().unwrap().uuid(), kind, field, value)
}

#[test]
fn work_is_offered_after_a_crash_until_it_is_restored_or_discarded() {
    let workspace = Workspace::lit();
    workspace.open().choose(&["Create", "Block"]);
    workspace.open().click("Decide Later");

    let mut editor = workspace.start_screen();
    editor.click("Restore");
    assert!(editor.has("Block") && editor.is_dirty() && editor.state().session.path().is_some());
    drop(editor);

    workspace.open().click("Discard It");
    let editor = workspace.open();
    assert!(!editor.shows("Restore") && !editor.has("Block"));
}

#[test]
fn a_level_with_no_file_and_no_project_survives_a_crash_too() {
    let workspace = Workspace::lit();
    workspace.start_screen().choose(&["Scratch Level", "Create", "Sphere"]);
    let mut editor = workspace.start_screen();
    editor.click("Restore");
    assert!(editor.has("Sphere"));
}

#[test]
fn unsaved_work_is_autosaved_beside_the_level() {
    let workspace = Workspace::lit();
    let (mut editor, before) = (workspace.open(), workspace.bytes());
    editor.choose(&["Create", "Block"]);
    editor.poll_after(AUTOSAVE_INTERVAL);
    editor.wait_for("the autosave", |editor| editor.shows("Autosaved"));
    let copy = std::fs::read_dir(workspace.project().join("Saved/Autosaves")).unwrap().next().unwrap().unwrap();
    assert!(LevelDocument::open(copy.path()).unwrap().named("Block").next().is_some());
    assert!(workspace.bytes() == before && editor.is_dirty());
}

#[test]
fn a_change_on_disk_is_reloaded_into_a_clean_level_and_merged_into_an_edited_one() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    workspace.change_on_disk(|_| vec![Edit::Create(Entity::new("Pulled"))]);
    editor.wait_for("the reload", |editor| editor.shows("Pulled"));
    assert!(!editor.is_dirty());

    editor.choose(&["Create", "Block"]);
    workspace.change_on_disk(|_| vec![Edit::Create(Entity::new("Pulled Later"))]);
    editor.wait_for("the merge", |editor| editor.shows("Pulled Later"));
    editor.key(CTRL, Key::S);
    assert_eq!(["Pulled", "Pulled Later", "Block"].map(|name| workspace.saved().named(name).count()), [1; 3]);
}

#[test]
fn each_conflict_gets_the_side_that_is_chosen() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.click("Sun");
    editor.enter("Intensity", "5");
    editor.enter("Position Y", "10");
    workspace.change_on_disk(|world| {
        let height = set(world, "Sun", ComponentKind::Transform, "translation.y", 20.0);
        vec![height, set(world, "Sun", ComponentKind::DirectionalLight, "intensity", 8.0)]
    });
    editor.wait_for("the conflicts", |editor| editor.shows("2 changes clash"));
    editor.settle();
    editor.choose(&["On disk: 8", "Merge as Chosen"]);
    let intensity = editor.component::<DirectionalLight>("Sun").intensity;
    assert_eq!((intensity, editor.entity("Sun").pose().position.y), (8.0, 10.0));
}

#[test]
fn a_file_that_is_damaged_on_disk_changes_nothing_in_the_editor() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Block"]);
    workspace.write(b"{\n<<<<<<< HEAD\n");
    editor.wait_for("the complaint", |editor| editor.shows("git conflict markers"));
    editor.settle();
    editor.click("Overwrite the File");
    assert!(workspace.saved().named("Block").next().is_some() && !editor.is_dirty());
}

#[test]
fn a_failed_save_says_why_keeps_the_work_and_does_not_quit() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    let mut permissions = std::fs::metadata(workspace.level()).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(workspace.level(), permissions).unwrap();

    editor.choose(&["Create", "Block", "File", "Quit", "Save Changes"]);
    editor.assert_shows("is read-only");
    editor.click("Save Elsewhere…");
    name_the_file(&mut editor, "Elsewhere");
    let elsewhere = LevelDocument::open(workspace.level().with_file_name("Elsewhere.jarviglevel")).unwrap();
    assert!(elsewhere.named("Block").next().is_some() && !editor.has_exited);
}

#[test]
fn a_level_whose_file_is_renamed_is_saved_there_again_only_when_asked() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Block"]);
    std::fs::rename(workspace.level(), workspace.level().with_file_name("Renamed.jarviglevel")).unwrap();
    editor.wait_to_show("File is gone");

    editor.choose(&["File", "Quit", "Save Changes"]);
    editor.assert_shows("Main.jarviglevel is gone");
    assert!(!editor.has_exited && !workspace.level().exists());
    editor.click("Save It There Again");
    assert!(workspace.saved().named("Block").next().is_some() && !editor.shows("File is gone"));
}

#[test]
fn nothing_makes_a_renamed_project_folder_again() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Block"]);
    let moved = workspace.path().join("Moved");
    std::fs::rename(workspace.project(), &moved).unwrap();
    editor.choose(&["Create", "Cube"]);
    editor.wait_to_show("Unsaved, and not protected");

    editor.click("Save");
    assert!(editor.shows("Yard is gone") && !editor.shows("Save It There Again"));
    editor.click("Close");
    editor.poll_after(AUTOSAVE_INTERVAL);
    editor.wait_to_show("Autosave failed");
    editor.drop_file(&wedge(&workspace));
    editor.assert_shows("Wedge.gltf was not imported");
    editor.assert_shows("Yard.jarvigproject");
    editor.click("Close");

    // The view and the layout are written on leaving, if they have changed.
    editor.click("View from the top");
    let divider = editor.rect("Inspector Tab").left_center() + egui::vec2(-2.0, 200.0);
    editor.drag(divider, divider - egui::vec2(150.0, 0.0));
    editor.choose(&["File", "Quit", "Discard Changes"]);
    assert!(editor.has_exited && !workspace.project().exists());
}

#[test]
fn work_is_protected_and_saved_again_once_its_folder_is_back() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    let moved = workspace.path().join("Moved");
    std::fs::rename(workspace.project(), &moved).unwrap();
    editor.wait_to_show("File is gone");
    editor.choose(&["Create", "Block", "Save"]);
    assert!(editor.shows("Unsaved, and not protected") && editor.shows("The level was not saved"));

    std::fs::rename(&moved, workspace.project()).unwrap();
    editor.wait_for("the prompt to go", |editor| !editor.shows("The level was not saved"));
    editor.choose(&["Create", "Cube"]);
    editor.wait_to_show("Unsaved changes");
    editor.click("Save");
    assert_eq!(["Block", "Cube"].map(|name| workspace.saved().named(name).count()), [1; 2]);
}

/// Crashes an editor after three steps, and changes the first byte of `word` in its journal.
fn damaged_journal(workspace: &Workspace, word: &str) -> PathBuf {
    workspace.open().choose(&["Create", "Block", "Create", "Sphere", "Create", "Capsule"]);
    let files = std::fs::read_dir(workspace.project().join("Saved/Journal")).unwrap().map(|it| it.unwrap().path());
    let journal = files.into_iter().find(|path| path.extension().is_some_and(|it| it == "journal")).unwrap();
    let text = std::fs::read_to_string(&journal).unwrap();
    assert!(text.contains(word));
    std::fs::write(&journal, text.replacen(word, &format!("#{}", &word[1..]), 1)).unwrap();
    journal
}

#[test]
fn a_journal_with_a_damaged_step_says_so_and_restores_the_rest() {
    let workspace = Workspace::lit();
    let journal = damaged_journal(&workspace, "Sphere");
    let mut editor = workspace.open();
    editor.assert_shows("step 2 of the journal");
    editor.click("Restore");
    assert!(editor.has("Block") && editor.has("Capsule") && !editor.has("Sphere") && editor.is_dirty());
    assert!(journal.with_extension("damaged").is_file());
}

#[test]
fn a_journal_with_a_damaged_first_line_is_kept_until_it_is_discarded() {
    let workspace = Workspace::lit();
    let journal = damaged_journal(&workspace, "{");
    let mut editor = workspace.open();
    editor.assert_shows("Unsaved work cannot be restored");
    editor.click("Decide Later");
    assert!(journal.is_file());
    workspace.open().click("Discard It");
    assert!(!journal.exists());
}

#[test]
fn a_damaged_level_offers_its_unsaved_work_beside_its_backup() {
    let workspace = Workspace::lit();
    workspace.open().choose(&["Create", "Block", "Save", "Create", "Cube"]);
    workspace.write(&workspace.bytes()[..900]);

    let mut editor = workspace.open();
    editor.assert_shows("Open Newest Good Backup");
    editor.click("Restore Unsaved Work");
    editor.wait_to_show("Overwrite the File");
    editor.click("Overwrite the File");
    assert_eq!(["Block", "Cube"].map(|name| workspace.saved().named(name).count()), [1; 2]);
}
