//! Levels in which a real git merge has left conflict markers.

use std::process::Command;

use egui::{Key, vec2};
use glam::DVec3;
use jarvig_core::component::{ComponentKind, DirectionalLight};
use jarvig_core::{Edit, Entity, Scene, SceneWorld};

use crate::harness::{CTRL, Driver, NONE, Workspace};
use crate::nothing_lost::set;

const REFUSAL: &str = "until its conflicts are settled";
const SUN: &str = "Sun, Directional Light > Intensity";

/// Returns whether git succeeded. The user's own configuration is left out.
fn git(workspace: &Workspace, arguments: &[&str]) -> bool {
    let mut command = Command::new("git");
    command.current_dir(workspace.project()).env("GIT_CONFIG_GLOBAL", workspace.path().join("no-config"));
    command.env("GIT_CONFIG_NOSYSTEM", "1").args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
    command.args(arguments).output().expect("these tests need git").status.success()
}

fn commit(workspace: &Workspace, edits: impl FnOnce(&SceneWorld) -> Vec<Edit>) {
    workspace.change_on_disk(edits);
    assert!(git(workspace, &["add", "."]) && git(workspace, &["commit", "-m", "Change"]));
}

/// The branches `main`, which is checked out, and `other`.
fn branches(ours: impl FnOnce(&SceneWorld) -> Vec<Edit>, theirs: impl FnOnce(&SceneWorld) -> Vec<Edit>) -> Workspace {
    let workspace = Workspace::lit();
    assert!(git(&workspace, &["init", "-b", "main"]));
    commit(&workspace, |_| Vec::new());
    assert!(git(&workspace, &["switch", "-c", "other"]));
    commit(&workspace, theirs);
    assert!(git(&workspace, &["switch", "main"]));
    commit(&workspace, ours);
    workspace
}

/// They conflict about the sun, the ground, and the probe, which `main` has deleted.
fn diverged() -> Workspace {
    let changes = |world: &SceneWorld, intensity, height| {
        vec![
            set(world, "Sun", ComponentKind::DirectionalLight, "intensity", intensity),
            set(world, "Ground", ComponentKind::Transform, "translation.y", height),
        ]
    };
    branches(
        |world| {
            let probe = world.named("Reflection Probe").next().unwrap().uuid();
            [changes(world, 5.0, 1.0), vec![Edit::Delete(probe)]].concat()
        },
        |world| {
            let probe = set(world, "Reflection Probe", ComponentKind::Transform, "translation.x", 300.0);
            [changes(world, 8.0, 2.0), vec![probe, Edit::Create(Entity::new("Pulled"))]].concat()
        },
    )
}

fn merge(workspace: &Workspace) {
    assert!(!git(workspace, &["merge", "other"]) && has_markers(workspace));
}

fn conflicted() -> Workspace {
    let workspace = diverged();
    merge(&workspace);
    workspace
}

fn has_markers(workspace: &Workspace) -> bool {
    String::from_utf8(workspace.bytes()).unwrap().contains("\n<<<<<<<")
}

fn intensity(scene: &Scene) -> f32 {
    scene.named("Sun").next().unwrap().get::<DirectionalLight>().unwrap().intensity
}

/// An editor with an unsaved block, whose level has since been merged.
fn pulled_under_unsaved_work(workspace: &Workspace) -> Driver {
    let mut editor = workspace.open();
    editor.choose(&["Create", "Block"]);
    merge(workspace);
    editor.wait_to_show("A merge has left conflicts");
    editor
}

/// Clicks the start of a conflict's row, where no value or button is.
fn select(editor: &mut Driver, row: &str) {
    editor.click_at(editor.rect(row).left_center() + vec2(20.0, 0.0), egui::PointerButton::Primary, 1);
}

#[test]
fn conflicts_are_listed_previewed_and_settled_one_by_one() {
    let workspace = conflicted();
    let (mut editor, before) = (workspace.open(), workspace.bytes());
    assert_eq!(editor.editor().title(), "Main - Yard - JARVIG (3 conflicts)");
    for text in ["3 conflicts: read-only", "Ours: your branch", "Theirs: the incoming branch", "Ours: 5", "Pulled"] {
        editor.assert_shows(text);
    }

    editor.click("Theirs: 8");
    assert_eq!((intensity(editor.state().scene()), editor.selected()), (8.0, vec!["Sun"]));
    editor.click("Ours: 5");
    assert_eq!(intensity(editor.state().scene()), 5.0);
    assert!(workspace.bytes() == before && !editor.is_dirty());
    assert!(!workspace.project().join("Saved/Journal").exists());

    editor.click(&format!("Take Theirs: {SUN}"));
    assert!(editor.shows("2 conflicts in Main.jarviglevel") && intensity(editor.state().scene()) == 8.0);
    editor.choose(&["File", "Quit"]);
    assert!(editor.has_exited && has_markers(&workspace));

    let mut editor = workspace.open();
    editor.choose(&["Keep Ours: Ground, Position", "Theirs: edited"]);
    let on_screen = |editor: &Driver| editor.editor().viewport.screen_position(DVec3::X * 300.0, editor.state());
    let offset = |editor: &Driver| on_screen(editor).unwrap() - editor.rect("Level view").center();
    assert!(offset(&editor).length() < 300.0);
    let direction = offset(&editor) / editor.rect("Level view").height();
    editor.click("Take Theirs: Reflection Probe");
    editor.assert_shows("run `git add` on Content/Levels/Main.jarviglevel");
    editor.click("Close");
    assert!((offset(&editor) / editor.rect("Level view").height() - direction).length() < 1e-3, "the camera stays");

    let saved = workspace.saved();
    assert_eq!((intensity(&saved), saved.named("Ground").next().unwrap().pose().position.y), (8.0, 1.0));
    assert!(editor.has("Reflection Probe") && editor.has("Pulled") && !editor.is_enabled("Undo"));
    assert_eq!(editor.editor().title(), "Main - Yard - JARVIG");
    editor.choose(&["Create", "Block", "Save"]);
    assert!(workspace.saved().named("Block").next().is_some());
}

#[test]
fn an_entity_that_our_side_deleted_is_shown_when_its_conflict_is_selected() {
    let workspace = conflicted();
    let mut editor = workspace.open();
    assert!(!editor.has("Reflection Probe"));
    select(&mut editor, "Reflection Probe: Deleted, and also edited");
    assert_eq!(editor.selected(), ["Reflection Probe"]);
    let position = editor.entity("Reflection Probe").pose().position;
    let on_screen = editor.editor().viewport.screen_position(position, editor.state()).unwrap();
    assert!(on_screen.distance(editor.rect("Level view").center()) < 2.0);
    editor.click("Ours: deleted");
    assert!(!editor.has("Reflection Probe") && editor.shows("Preview of ours"));
}

#[test]
fn a_conflicted_level_cannot_be_edited_played_or_saved_and_says_why() {
    let workspace = conflicted();
    let before = workspace.bytes();
    let attempts: [fn(&mut Driver); 6] = [
        |editor| editor.enter("Intensity", "9"),
        |editor| editor.drag_by("Intensity", vec2(40.0, 0.0)),
        |editor| editor.key(NONE, Key::Delete),
        |editor| editor.key(NONE, Key::F5),
        |editor| editor.key(CTRL, Key::S),
        |editor| editor.key(CTRL, Key::Z),
    ];
    for attempt in attempts {
        let mut editor = workspace.open();
        editor.click("Ours: 5");
        assert!(!editor.shows(REFUSAL) && !editor.is_enabled("Save") && !editor.is_enabled("Play"));
        attempt(&mut editor);
        editor.assert_shows(REFUSAL);
        assert_eq!(intensity(editor.state().scene()), 5.0);
        assert!(!editor.is_dirty() && !editor.state().is_playing() && workspace.bytes() == before);
    }
}

#[test]
fn in_a_rebase_the_users_own_work_is_named_as_theirs() {
    let workspace = diverged();
    assert!(!git(&workspace, &["rebase", "other"]));
    let mut editor = workspace.open();
    editor.assert_shows("Theirs: your commit");
    editor.click("Take All Theirs");
    assert_eq!(intensity(&workspace.saved()), 5.0);
}

#[test]
fn markers_that_hold_no_real_conflict_are_merged_with_one_click() {
    let add = |name: &'static str| move |_: &SceneWorld| vec![Edit::Create(Entity::new(name))];
    let workspace = branches(add("Mine"), add("Pulled"));
    merge(&workspace);
    let mut editor = workspace.open();
    assert!(editor.has("Mine") && editor.has("Pulled") && has_markers(&workspace));
    editor.choose(&["Finish the Merge", "Close"]);
    assert_eq!(["Mine", "Pulled"].map(|name| workspace.saved().named(name).count()), [1; 2]);
}

#[test]
fn what_other_programs_do_to_a_conflicted_file_is_followed() {
    let workspace = conflicted();
    let (mut editor, marked) = (workspace.open(), workspace.bytes());
    workspace.write(&marked[..marked.len() / 2]);
    editor.wait_to_show("cannot be settled until it is mended");
    assert!(!editor.is_enabled("Keep All Ours"));
    workspace.write(&marked);
    editor.wait_for("the mended file", |editor| editor.is_enabled("Keep All Ours"));

    workspace.open().click(&format!("Take Theirs: {SUN}"));
    editor.wait_to_show("2 conflicts in");
    assert_eq!(intensity(editor.state().scene()), 8.0);

    assert!(git(&workspace, &["reset", "--hard"]));
    editor.wait_to_show("The file has no conflicts any longer");
    editor.click("Close");
    assert!(!editor.has("Pulled") && editor.is_enabled("Play"));
}

#[test]
fn a_choice_that_cannot_be_written_says_why_and_can_be_made_again() {
    let workspace = conflicted();
    let (mut editor, before) = (workspace.open(), workspace.bytes());
    let writable = std::fs::metadata(workspace.level()).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    std::fs::set_permissions(workspace.level(), read_only).unwrap();
    editor.click("Take All Theirs");
    assert!(editor.shows("is read-only") && editor.shows("3 conflicts in") && workspace.bytes() == before);

    std::fs::set_permissions(workspace.level(), writable).unwrap();
    editor.click("Take All Theirs");
    assert_eq!(intensity(&workspace.saved()), 8.0);
}

#[test]
fn a_choice_does_not_make_a_renamed_folder_again() {
    let workspace = conflicted();
    let mut editor = workspace.open();
    std::fs::rename(workspace.project(), workspace.path().join("Moved")).unwrap();
    editor.click("Take All Theirs");
    editor.assert_shows("cannot be settled");
    editor.choose(&["File", "Quit"]);
    assert!(editor.has_exited && !workspace.project().exists());
}

#[test]
fn unsaved_work_comes_back_after_a_pull_is_settled() {
    let workspace = diverged();
    let mut editor = pulled_under_unsaved_work(&workspace);
    assert!(!editor.shows("Overwrite"));
    editor.choose(&["Later", "Create", "Cube", "Save", "Settle the Conflicts"]);
    assert!(editor.has("Pulled") && !editor.has("Block") && editor.shows("Unsaved work is set aside"));
    editor.click("Settle Later");
    assert!(!editor.has("Pulled") && editor.has("Block"));

    editor.choose(&["Settle Now", &format!("Take Theirs: {SUN}"), "Keep All Ours"]);
    editor.assert_shows("The conflicts are settled");
    assert!(workspace.saved().named("Block").next().is_none());
    editor.choose(&["Close", "Save"]);
    let saved = workspace.saved();
    assert_eq!((["Block", "Cube", "Pulled"].map(|name| saved.named(name).count()), intensity(&saved)), ([1; 3], 8.0));
}

#[test]
fn an_aborted_merge_gives_the_unsaved_work_back() {
    let workspace = diverged();
    let mut editor = pulled_under_unsaved_work(&workspace);
    editor.click("Settle the Conflicts");
    assert!(git(&workspace, &["merge", "--abort"]));
    editor.wait_to_show("The file has no conflicts any longer");
    assert!(editor.has("Block") && !editor.has("Pulled") && editor.is_dirty());
}

#[test]
fn unsaved_work_outlasts_quitting_half_way_and_is_restored_over_the_markers() {
    let workspace = diverged();
    let mut editor = pulled_under_unsaved_work(&workspace);
    editor.choose(&["Settle the Conflicts", &format!("Take Theirs: {SUN}"), "File", "Quit", "Keep for Later"]);
    assert!(editor.has_exited);

    let mut editor = workspace.open();
    editor.click("Restore");
    editor.wait_to_show("A merge has left conflicts");
    editor.choose(&["Settle the Conflicts", "Keep All Ours", "Close"]);
    assert!(editor.has("Block") && editor.has("Pulled") && intensity(editor.state().scene()) == 8.0);
}

#[test]
fn a_journal_that_is_put_off_is_offered_again_once_the_level_is_settled() {
    let workspace = diverged();
    workspace.open().choose(&["Create", "Block"]);
    merge(&workspace);
    let mut editor = workspace.open();
    editor.choose(&["Decide Later", "Take All Theirs", "Close", "Restore"]);
    editor.wait_for("the merge", |editor| editor.has("Pulled"));
    assert!(editor.has("Block") && editor.is_dirty() && intensity(editor.state().scene()) == 8.0);
}
