//! Play with several players, and the game's hook. A shell script takes the place of each player's window here, and
//! `window/multiplayer.rs` has the real ones.

use egui::Key;
use jarvig_core::component::{Mesh, MeshRenderer};
use jarvig_core::internal::presentation::Presenter;
use jarvig_core::{Entity, Phase};
use jarvig_editor::internal::{ClientProgram, MultiplayerOptions};

use crate::harness::{CTRL, Driver, Workspace};

fn use_script_as_client(editor: &mut Driver, script: &str) {
    let program = ClientProgram { path: "sh".into(), arguments: vec!["-c".into(), script.into()] };
    editor.harness.state_mut().state.play_options.client_program = Some(program);
}

fn logged(editor: &Driver, text: &str) -> usize {
    editor.state().log.entries().iter().filter(|entry| entry.text.contains(text)).count()
}

#[test]
fn the_settings_are_remembered_and_kept_in_range() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    editor.choose(&["Game", "Multiplayer Settings…"]);
    for (field, text) in [("Players", "3"), ("Latency", "100"), ("Packet Loss", "500")] {
        editor.enter(field, text);
    }
    assert!(!editor.state().is_playing());
    editor.click("Close");
    drop(editor);
    let editor = workspace.open();
    assert_eq!(editor.state().multiplayer, MultiplayerOptions { players: 3, latency_ms: 100, loss_percent: 50 });
    assert!(editor.is_enabled("Play with 3 Players"));
    drop(editor);

    std::fs::write(workspace.path().join("preferences/editor.json"), r#"{"multiplayer": {"players": 9000}}"#).unwrap();
    assert_eq!(workspace.open().state().multiplayer.players, 8);
}

#[test]
#[cfg(unix)]
fn each_window_is_sent_the_unsaved_level_and_its_input_closes_at_stop() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    editor.choose(&["Create", "Cube"]);
    let (authored, saved) = (editor.state().authored().to_document(), workspace.bytes());
    use_script_as_client(&mut editor, r#"echo "INFO saw $(grep -c '"name": "Cube"') Cube" >&2"#);
    editor.key(CTRL, Key::F5);
    editor.wait_for("steps", |editor| editor.state().runtime().unwrap().tick() > 3);
    editor.assert_shows("0 of 2 players");

    editor.click("Pause");
    let tick = editor.state().runtime().unwrap().tick();
    editor.click("Step");
    assert_eq!((editor.state().phase(), editor.state().runtime().unwrap().tick()), (Phase::Paused, tick + 1));
    assert_eq!(logged(&editor, "saw"), 0);

    editor.click("Stop");
    editor.wait_for("both to end", |it| logged(it, "Player 1: saw 1 Cube") + logged(it, "Player 2: saw 1 Cube") == 2);
    assert!(editor.state().authored().to_document() == authored && workspace.bytes() == saved);
}

#[test]
#[cfg(unix)]
fn the_server_runs_without_frames() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    use_script_as_client(&mut editor, "cat > /dev/null");
    editor.click("Play with 2 Players");
    let editor = editor.harness.state_mut();
    assert!(editor.next_poll() < jarvig_core::FIXED_STEP);
    let (start, goal) = (std::time::Instant::now(), editor.state.runtime().unwrap().tick() + 10);
    while editor.state.runtime().unwrap().tick() < goal {
        assert!(start.elapsed() < crate::harness::PATIENCE);
        std::thread::sleep(editor.next_poll());
        editor.poll(std::time::Instant::now());
    }
}

#[test]
#[cfg(unix)]
fn a_window_that_fails_is_reported_and_the_last_one_stops_play() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    use_script_as_client(&mut editor, "echo 'error: no paint' >&2; exit 1");
    editor.click("Play with 2 Players");
    editor.wait_to_show("'s window failed: no paint");
    editor.wait_for("the stop", |editor| !editor.state().is_playing());

    let absent = ClientProgram { path: workspace.path().join("absent"), arguments: Vec::new() };
    editor.harness.state_mut().state.play_options.client_program = Some(absent);
    editor.click("Play with 2 Players");
    editor.wait_to_show("A player's window could not be opened");
    assert!(!editor.state().is_playing());
}

#[test]
fn play_draws_what_the_hook_shows_and_stops_when_it_panics() {
    let workspace = Workspace::walking();
    let mut editor = workspace.open();
    editor.harness.state_mut().state.set_presenter(Presenter::new(|frame| {
        assert!(frame.world().tick() < 120, "no paint");
        frame.show("ball", Entity::new("Ball").with(MeshRenderer::new(Mesh::sphere(1.0))))?;
        Ok(())
    }));
    let drawn = |editor: &mut Driver| {
        let snapshot = editor.harness.state_mut().state.extract();
        snapshot.slots().flat_map(|slot| snapshot.instances(slot)).flatten().count()
    };
    let authored = drawn(&mut editor);
    editor.click("Play");
    editor.send([]);
    assert!(drawn(&mut editor) == authored + 1 && !editor.has("Ball"));

    editor.wait_to_show("The game panicked, and was stopped: no paint");
    assert!(!editor.state().is_playing() && drawn(&mut editor) == authored);
}
