//! A game's requests, status keys and commands during Play.

use egui::{Key, Modifiers, vec2};
use jarvig_core::{Game, GameError, LevelDocument, RuntimeWorld};

use crate::harness::{CTRL, Driver, NONE, Workspace};

/// Does what its commands say.
struct Obedient;

impl Game for Obedient {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        for name in ["go", "again", "finish", "give"] {
            world.add_command(name, "for testing");
        }
        world.set_status("coins", 0);
        Ok(())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        for command in world.take_commands() {
            match (command.name.as_str(), command.arguments.parse()) {
                ("go", _) => world.request_level(format!("Content/Levels/{}.jarviglevel", command.arguments)),
                ("again", _) => world.request_restart(),
                ("finish", Ok(status)) => world.request_quit(status),
                ("finish", Err(_)) => world.fail("no status"),
                _ => world.set_status("coins", command.arguments),
            }
        }
    }
}

fn command(editor: &mut Driver, line: &str) {
    editor.key(CTRL | Modifiers::SHIFT, Key::P);
    editor.type_text(line);
    editor.key(NONE, Key::Enter);
    editor.settle();
}

#[test]
fn the_palette_runs_the_games_commands_and_the_viewport_shows_its_keys() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_with(Obedient);
    editor.click("Play");
    editor.assert_shows("coins: 0");
    command(&mut editor, "give Three  Coins");
    editor.assert_shows("coins: \"Three  Coins\"");

    editor.key(CTRL | Modifiers::SHIFT, Key::P);
    editor.type_text("aga");
    editor.click("Game: again");
    editor.assert_shows("coins: 0");
    editor.click("Stop");
    assert!(!editor.shows("coins: 0"));
}

#[test]
fn a_game_leaves_the_open_level_and_comes_back_to_its_unsaved_edits() {
    let workspace = Workspace::lit();
    let cellar = workspace.level().with_file_name("Cellar.jarviglevel");
    std::fs::write(cellar, LevelDocument::new("Cellar").to_bytes()).unwrap();
    let mut editor = workspace.open_with(Obedient);
    editor.choose(&["Create", "Cube"]);
    let authored = editor.state().authored().to_document();
    let saved = workspace.bytes();

    editor.click("Play");
    command(&mut editor, "go Cellar");
    assert!(editor.state().scene().name() == "Cellar" && !editor.shows("Ground"));
    command(&mut editor, "go Main");
    assert!(editor.has("Cube") && editor.shows("Ground"));
    command(&mut editor, "go Cellar");
    editor.click("Stop");
    assert!(editor.state().authored().to_document() == authored && workspace.bytes() == saved);
    assert!(editor.shows("Ground") && editor.is_dirty());
}

#[test]
fn each_ending_stops_play_and_says_why() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_with(Obedient);
    for (line, message) in [
        ("finish 0", "Stopped: the game quit with status 0"),
        ("finish 3", "The game quit with status 3"),
        ("finish", "The game failed: no status"),
        ("go Nowhere", "Nowhere.jarviglevel: cannot read the file"),
    ] {
        editor.click("Play");
        command(&mut editor, line);
        editor.assert_shows(message);
        assert!(!editor.state().is_playing() && !editor.is_dirty());
    }
}

#[test]
fn a_drag_that_outlasts_the_game_never_reaches_the_level() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_with(Obedient);
    editor.choose(&["Play", "Ground"]);
    let from = editor.rect("Position X").center();
    editor.drag_without_release(from, from + vec2(40.0, 0.0));
    editor.harness.state_mut().state.send_game_command("finish 0");
    editor.settle();
    editor.move_to(from + vec2(80.0, 0.0));
    editor.release(from + vec2(80.0, 0.0));
    assert!(!editor.state().is_playing() && !editor.is_dirty());
}

#[test]
fn the_title_carries_the_games_name() {
    let mut editor = Workspace::lit().start_screen();
    editor.harness.state_mut().name = "coins-editor";
    assert_eq!(editor.editor().title(), "coins-editor");
}
