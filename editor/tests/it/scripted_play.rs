//! Play with an input script or a recording, compared with the server.

use egui::Key;
use jarvig_core::component::{Collider, ParametricBlock, RigidBody, Transform};
use jarvig_core::glam::{DVec3, dvec2, dvec3};
use jarvig_core::internal::input::{self, DeviceEvent};
use jarvig_core::{Edit, Entity, FIXED_STEP};

use crate::harness::{CTRL, NONE, Workspace};
use crate::server::run_server;

#[test]
fn a_bad_script_keeps_play_from_starting_and_is_named() {
    let workspace = Workspace::walking();
    let script = workspace.path().join("walk.jsonl");
    std::fs::write(&script, "{\"tick\": 0}\n{\"tick\": 3, \"Mvoe\": [0, 1]}\n").unwrap();
    let mut editor = workspace.open();
    editor.harness.state_mut().state.play_options.input = Some(script);
    editor.key(NONE, Key::F5);
    editor.assert_shows("walk.jsonl:2:");
    assert!(!editor.state().is_playing());
}

#[test]
fn a_recording_replays_on_the_server_and_an_edit_during_it_is_warned_of() {
    let workspace = Workspace::walking();
    let recording = workspace.path().join("run.jarvigreplay");
    let mut editor = workspace.open();
    editor.harness.state_mut().state.play_options.record = Some(recording.clone());
    editor.key(NONE, Key::F5);
    editor.choose(&["Eject", "Ground"]);
    editor.key(NONE, Key::Delete);
    editor.assert_shows("Edits during Play are not recorded");
    editor.key(NONE, Key::F8);

    editor.key(NONE, Key::F5);
    editor.hold(input::Key::KeyW, true);
    editor.device(DeviceEvent::MouseMoved(dvec2(90.0, 10.0)));
    for key in [Key::F9, Key::F9, Key::F6, Key::F7] {
        editor.key(NONE, key);
    }
    let hash = editor.state().runtime().unwrap().state_hash();
    editor.key(NONE, Key::F8);
    let status = run_server(&[workspace.project().to_str().unwrap(), "--replay", recording.to_str().unwrap()]);
    assert_eq!(status["state_hash"], format!("{hash:016x}"));
}

#[test]
fn ten_thousand_steps_of_an_edited_level_end_as_they_do_on_the_server() {
    const STEPS: u64 = 10_000;
    let workspace = Workspace::walking();
    workspace.change_on_disk(|_| {
        let at = |name: String, position| Entity::new(name).with(Transform::at(Workspace::START + position));
        let crates = (0..12).map(|index| {
            let position = dvec3(f64::from(index % 3) * 1.1 - 1.2, 0.6 + f64::from(index / 3) * 1.2, -3.0);
            at(format!("Crate {index}"), position).with(ParametricBlock::default()).with(RigidBody::dynamic(5.0))
        });
        let walls = [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].map(|side| {
            let mut wall = Collider::default();
            wall.size_m = 12.0 - side.abs() * 11.0;
            at("Wall".into(), side * 5.0).with(wall)
        });
        crates.chain(walls).map(Edit::Create).collect()
    });
    let line = |turn: u64| {
        let look = (turn % 7) as f64 * 0.01 - 0.02;
        format!(r#"{{"tick": {}, "Move": [0, 1], "Look": [{look}, 0], "Jump": {}}}"#, turn * 50, turn % 5 == 4) + "\n"
    };
    let script = workspace.path().join("walk.jsonl");
    std::fs::write(&script, (0..STEPS / 50).map(line).collect::<String>()).unwrap();

    // These leave the editor's entities in other slots, and its components in another order, than the file's.
    let mut editor = workspace.open();
    editor.choose(&["Crate 1", "Edit", "Delete", "Crate 4", "Edit", "Delete", "Crate 0", "Edit", "Delete"]);
    editor.key(CTRL, Key::Z);
    editor.key(CTRL, Key::Z);
    editor.choose(&["Sun", "Edit", "Delete", "Create", "Crate", "Create", "Trigger", "Save"]);
    assert!(!editor.is_dirty() && !editor.has("Crate 1") && editor.has("Crate 4") && editor.has("Crate 0"));
    let crate_at_first = editor.entity("Crate 0").pose().position;

    editor.harness.state_mut().state.play_options.input = Some(script.clone());
    editor.key(NONE, Key::F5);
    assert!(!editor.is_captured());
    let state = &mut editor.harness.state_mut().state;
    while let remaining @ 1.. = STEPS - state.runtime().unwrap().tick() {
        state.tick(FIXED_STEP * remaining.min(3) as u32);
    }
    assert!(editor.entity("Crate 0").pose().position.distance(crate_at_first) > 0.5, "the player has pushed it");

    let (project, steps) = (workspace.project(), STEPS.to_string());
    let status = run_server(&[project.to_str().unwrap(), "--input", script.to_str().unwrap(), "--ticks", &steps]);
    assert_eq!(status["state_hash"], format!("{:016x}", editor.state().runtime().unwrap().state_hash()));
}
