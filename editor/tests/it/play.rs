//! Play, Pause, Step and Stop.

use egui::{Key, vec2};
use jarvig_core::component::Transform;
use jarvig_core::{Game, GameError, RuntimeWorld};

use crate::harness::{CTRL, Driver, NONE, Workspace};

/// Raises the Sun a metre in each step. It wants one, and cannot do without the Ground.
struct Sunrise;

impl Game for Sunrise {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        world.named("Sun").next().map(drop).ok_or("it is night".into())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        assert!(world.named("Ground").next().is_some(), "the ground is gone");
        let sun = world.named("Sun").next().unwrap().uuid();
        world.update(sun, |transform: &mut Transform| transform.translation.y += 1.0).unwrap();
    }
}

fn height(editor: &Driver) -> f64 {
    editor.entity("Sun").pose().position.y
}

#[test]
fn the_buttons_follow_the_lifecycle_and_run_the_game() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_with(Sunrise);
    let enabled = |editor: &Driver, pause| ["Play", pause, "Step", "Stop"].map(|label| editor.is_enabled(label));
    let start = height(&editor);
    assert_eq!(enabled(&editor, "Pause"), [true, false, false, false]);

    editor.click("Play");
    assert_eq!(enabled(&editor, "Pause"), [false, true, false, true]);
    assert!(editor.shows("Stop discards") && height(&editor) > start && !editor.shows("No game camera"));

    editor.click("Pause");
    assert_eq!(enabled(&editor, "Resume"), [false, true, true, true]);
    let paused_at = height(&editor);
    editor.click("Step");
    assert_eq!(height(&editor), paused_at + 1.0);
    editor.click("Resume");
    assert!(height(&editor) > paused_at + 1.0);

    editor.click("Stop");
    assert_eq!((enabled(&editor, "Pause"), height(&editor)), ([true, false, false, false], start));
    assert!(!editor.shows("Stop discards") && !editor.is_dirty());
}

#[test]
fn stop_throws_away_what_was_done_in_play_and_saving_saves_the_authored_level() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Cube"]);
    let authored = editor.state().authored().to_document();

    editor.click("Play");
    editor.enter("Position X", "9");
    let from = editor.rect("Position X").center();
    editor.drag_without_release(from, from + vec2(80.0, 0.0));
    assert!(editor.entity("Cube").pose().position.x > 9.0);
    editor.key(NONE, Key::Escape);
    editor.release(from);
    assert_eq!(editor.entity("Cube").pose().position.x, 9.0);

    editor.choose(&["Create", "Sphere", "Ground"]);
    editor.key(NONE, Key::Delete);
    editor.key(CTRL, Key::Z);
    assert!(editor.has("Sphere") && editor.has("Cube") && !editor.has("Ground"));
    editor.key(CTRL, Key::S);
    assert_eq!(workspace.saved(), authored);

    editor.click("Stop");
    assert_eq!(editor.state().authored().to_document(), authored);
    assert!(editor.shows("Ground") && !editor.has("Sphere") && !editor.is_dirty());
}

#[test]
fn play_says_why_there_is_no_camera() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Main Camera", "Play", "Enabled"]);
    editor.assert_shows("the startup camera is disabled");
    editor.key(NONE, Key::Delete);
    editor.assert_shows("the startup camera's entity was destroyed");
    editor.choose(&["Stop", "Main Camera", "Edit", "Delete", "Play"]);
    editor.assert_shows("the level names no startup camera");
}

#[test]
fn a_game_that_fails_or_panics_does_not_take_the_editor_with_it() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_with(Sunrise);
    editor.choose(&["Play", "Ground", "Edit", "Delete"]);
    editor.assert_shows("The game panicked, and was stopped: the ground is gone");
    assert!(!editor.state().is_playing() && editor.has("Ground"));

    editor.choose(&["Sun", "Edit", "Delete", "Play"]);
    editor.assert_shows("The game could not start: it is night");
    editor.choose(&["Undo Delete", "Play"]);
    assert!(editor.state().is_playing());
}

#[test]
fn what_is_being_typed_when_play_ends_never_reaches_the_level() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open();
    editor.choose(&["Play", "Ground"]);
    editor.fill("Position X", "7");
    editor.state().request(jarvig_editor::internal::Action::Stop);
    editor.settle();
    editor.key(NONE, Key::Enter);
    assert!(!editor.state().is_playing() && !editor.is_dirty());
}
