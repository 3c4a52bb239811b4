//! A game's own editor, which has types compiled in. A derive registers for the whole program, so these tests cannot
//! share one with those of the stock editor.

#[expect(dead_code, reason = "the other tests use the rest")]
#[path = "it/harness.rs"]
mod harness;

use std::time::Duration;

use jarvig_core::internal::game_types::ComponentTypes;
use jarvig_core::{Game, GameComponent, Project, RuntimeWorld};

use crate::harness::Workspace;

/// Counts steps.
#[derive(Clone, Default, PartialEq, GameComponent)]
#[jarvig(name = "clock.Counter")]
struct Counter {
    steps: u32,
    stride: u32,
}

struct Clock;

impl Game for Clock {
    fn step(&mut self, world: &mut RuntimeWorld) {
        let counters: Vec<_> = world.with::<Counter>().map(|(entity, _)| entity.handle()).collect();
        for entity in counters {
            world.update(entity, |counter: &mut Counter| counter.steps += counter.stride).unwrap();
        }
    }
}

const OLD_FILE: &str = r#"{"schema": "jarvig.types", "format_version": 1, "types": [
    {"name": "clock.Gone", "package": "jarvig_editor"},
    {"name": "design.Secret"}
]}"#;

#[test]
fn a_stale_file_is_written_again_on_opening_and_later_only_reported() {
    let workspace = Workspace::lit();
    let path = Project::open(workspace.project()).unwrap().component_types_path();
    std::fs::write(&path, OLD_FILE).unwrap();
    let mut editor = workspace.open();
    let (written, _) = ComponentTypes::parse(&std::fs::read(&path).unwrap()).unwrap();
    assert_eq!(written.iter().map(|spec| spec.name()).collect::<Vec<_>>(), ["clock.Counter", "design.Secret"]);
    assert!(editor.state().log.entries().iter().any(|entry| entry.text.contains("Wrote this game's component types")));

    std::fs::write(&path, OLD_FILE).unwrap();
    editor.click("Problems Tab");
    editor.poll_after(Duration::from_secs(5));
    editor.wait_to_show("the types file is out of date");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), OLD_FILE);
}

#[test]
fn a_file_that_cannot_be_written_is_reported() {
    let workspace = Workspace::lit();
    let config = workspace.project().join("Config");
    std::fs::remove_dir_all(&config).unwrap();
    std::fs::write(&config, "a file is in the way").unwrap();
    workspace.open().assert_shows("is out of date, and cannot be written");
}

#[test]
fn the_inspector_follows_and_edits_a_running_games_values() {
    let workspace = Workspace::lit();
    let mut editor = workspace.open_with(Clock);
    editor.choose(&["Sun", "Add Component", "Counter", "Play", "Pause"]);
    editor.enter("Stride", "5");
    editor.choose(&["Step", "Step"]);
    assert_eq!((editor.value("Steps").as_str(), editor.component::<Counter>("Sun").steps), ("10", 10));
    editor.click("Stop");
    assert_eq!(editor.value("Stride"), "0");
}
