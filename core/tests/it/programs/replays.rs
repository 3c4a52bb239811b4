//! `--seed`, `--record` and `--replay`, on servers that run as processes.

use std::path::Path;

use jarvig_core::serde_json::{self, Value, json};
use jarvig_core::{Edit, Entity, Level, LevelDocument, SceneWorld, limits};

use super::{LEVEL, Ran, SERVER, Sandbox};

const CELLAR: &str = "Content/Levels/Cellar.jarviglevel";

impl Sandbox {
    fn record(&self, game: &str, ticks: &str) -> Ran {
        self.serve(game, &[".", "--ticks", ticks, "--unpaced", "--json", "--seed", "5", "--record", "run"], "")
    }

    fn replay(&self, game: &str) -> Ran {
        self.serve(game, &[".", "--unpaced", "--json", "--replay", "run"], "")
    }
}

fn outcome(status: &Value) -> [&Value; 5] {
    ["ticks", "level", "state_hash", "game", "ending"].map(|key| &status[key])
}

#[test]
fn the_same_seed_gives_the_same_run_and_another_seed_another() {
    let sandbox = Sandbox::new();
    let hash = |seed: &[&str]| {
        let arguments = [&[".", "--ticks", "100", "--unpaced", "--json"], seed].concat();
        sandbox.serve("hail", &arguments, "").exits(0).json()["state_hash"].as_str().unwrap().to_owned()
    };
    let first = hash(&[]);
    assert!(first.len() == 16 && first.chars().all(|digit| digit.is_ascii_hexdigit()), "{first}");
    assert_eq!(first, hash(&["--seed", "0"]));
    assert_ne!(first, hash(&["--seed", "18446744073709551615"]));
}

#[test]
fn a_killed_run_with_commands_and_changes_of_level_replays_in_a_moved_project() {
    let mut sandbox = Sandbox::new();
    sandbox.write(CELLAR, LevelDocument::new("Cellar").to_bytes());
    let mut console = sandbox.console("hail", &[".", "--seed", "9", "--record", "run"]);
    let lines = ["drop 20", "again", "drop 2", &format!("level {CELLAR}"), "dance", "start", "stop", "load absent"];
    for line in lines.into_iter().chain(["load .", "start", "pause", "drop 3", "step"]) {
        console.ask(line);
    }
    let recorded = console.ask("step");
    drop(console);

    let moved = sandbox.temporary.path().join("moved");
    std::fs::rename(&sandbox.root, &moved).unwrap();
    sandbox.root = moved;
    assert_eq!(outcome(&sandbox.replay("hail").exits(0).json()), outcome(&recorded));

    sandbox.write(CELLAR, LevelDocument::new("Attic").to_bytes());
    sandbox.replay("hail").exits(1).says("diverged at tick").says(r#"another level: "Cellar", not "Attic""#);
}

#[test]
fn a_recorded_ending_is_reproduced_and_another_is_a_divergence() {
    let sandbox = Sandbox::new();
    for (game, exit) in [("quits", 42), ("fails", 1), ("panics", 101), ("panics-in-start", 101)] {
        let recorded = sandbox.record(game, "10").exits(exit).json();
        let replayed = sandbox.replay(game).exits(exit).json();
        assert_eq!((outcome(&replayed), &replayed["problems"]), (outcome(&recorded), &recorded["problems"]));
        sandbox.replay("lives").exits(1).says("the replay diverged at tick");
    }
    sandbox.record("lives", "10").exits(0);
    sandbox.replay("panics").exits(1).says("tick 3: in the recording the game ran on, but now the game panicked");
}

#[test]
fn a_divergence_names_its_tick_and_its_entity_even_in_a_crowd() {
    let sandbox = Sandbox::new();
    let mut world = SceneWorld::from_document(&sandbox.level());
    let mut crowd: Vec<_> = (0..10 * limits::RECORDED_ENTITIES).map(|_| Entity::new("Walker")).collect();
    crowd.sort_by_key(|walker| walker.uuid);
    let (listed, unlisted) = (crowd[0].uuid, crowd[crowd.len() - 1].uuid);
    let with_transform = |walker: Entity| walker.with(jarvig_core::component::Transform::default());
    world.apply("", crowd.into_iter().map(with_transform).map(Edit::Create)).unwrap();
    sandbox.write(LEVEL, world.to_document().to_bytes());

    sandbox.record("crowd", "10").exits(0);
    assert!(sandbox.text("run").lines().all(|line| line.len() < 1000));
    sandbox.replay("crowd").exits(0);
    for uuid in [listed, unlisted] {
        let ran = sandbox.replay(&format!("crowd {uuid}")).exits(1);
        let status = ran.says(&format!(r#"diverged at tick 6: the entity "Walker" ({uuid})"#)).json();
        assert_eq!((&status["problems"][0]["entity"], &status["ticks"]), (&json!(uuid.to_string()), &json!(7)));
    }
    sandbox.replay("crowd draws").exits(1).says("tick 6: the state differs in the random numbers");

    sandbox.record("crowd spawns", "10").exits(0);
    let ran = sandbox.replay("crowd spawns").exits(1);
    ran.says(r#"diverged at tick 6: the entity "Stray""#).says("world.new_entity").says("Entity::new");
}

#[test]
fn a_level_is_the_same_however_it_is_spaced_and_not_once_it_is_edited() {
    let sandbox = Sandbox::new();
    let level = sandbox.text(LEVEL).replacen('{', "{\n  \"notes\": { \"by\": [ 1, 2 ] },", 1);
    sandbox.write(LEVEL, &level);
    sandbox.record("hail", "3").exits(0);
    let compact = serde_json::from_str::<Value>(&level).unwrap().to_string();
    for variant in [format!("\u{feff}{}", level.replace('\n', "\r\n")), compact] {
        sandbox.write(LEVEL, variant);
        sandbox.replay("hail").exits(0);
    }
    sandbox.edit(&[super::set_height("Ball", 9.0)]);
    sandbox.replay("hail").exits(1).says("tick 0: the recording is of another level").says("has changed");
}

#[test]
fn a_recording_reads_as_people_save_it_and_up_to_where_it_was_cut() {
    let sandbox = Sandbox::new();
    sandbox.record("hail", "5").exits(0);
    let whole = sandbox.text("run");
    let ticks_of = |text: &str| {
        sandbox.write("run", text);
        sandbox.replay("hail").exits(0).json()["ticks"].as_u64().unwrap()
    };
    assert_eq!(ticks_of(&format!("\u{feff}{}", whole.replace('\n', "\r\n\r\n"))), 5);
    assert_eq!(ticks_of(whole.trim_end()), 5);
    assert_eq!(ticks_of(&whole[..whole.len() - 9]), 4);
    assert_eq!(ticks_of(whole.lines().next().unwrap()), 0);
}

#[test]
fn a_damaged_recording_is_refused_with_its_file_line_and_cause() {
    let sandbox = Sandbox::new();
    sandbox.replay("hail").exits(1).says("cannot read the file");
    sandbox.record("hail", "5").exits(0);
    let whole = sandbox.text("run");
    let second_step = whole.lines().nth(4).unwrap();
    assert!(second_step.starts_with(r#"{"action":"step","tick":1,"#), "{second_step}");
    let with_line_5 = |new: &str| whole.replace(second_step, new);
    for (text, cause) in [
        (String::new(), "this is not a recording"),
        (sandbox.text(LEVEL), "this is not a recording"),
        (whole.replace("\"format_version\":1", "\"format_version\":2"), "format version 2"),
        (with_line_5(""), "line 6: this is tick 2, but tick 1 is due"),
        (with_line_5(r#"{"action": "step", "tick": 1"#), "line 5: EOF while parsing"),
        (with_line_5(r#"{"action": "fly", "tick": 1}"#), "line 5: unknown variant `fly`"),
        (with_line_5(r#"{"action": "start", "tick": 1}"#), "cannot be done: the game has been started"),
        (with_line_5(&" ".repeat(limits::RECORDING_LINE_BYTES as usize + 1)), "line 5: a recording's line has at most"),
    ] {
        sandbox.write("run", text);
        let problem = &sandbox.replay("hail").exits(1).json()["problems"][0];
        assert!(problem["message"].as_str().unwrap().contains(cause) && problem["file"] == "run", "{problem}");
    }
}

#[test]
fn recording_replaces_only_a_finished_recording() {
    let sandbox = Sandbox::new();
    let level = sandbox.read(LEVEL);
    sandbox.run(SERVER, &[".", "--ticks", "1", "--record", LEVEL], "").exits(1).says("is not a recording");
    sandbox.run(SERVER, &[".", "--ticks", "1", "--record", "Content"], "").exits(1).says("not a plain file");
    assert!(sandbox.read(LEVEL) == level);

    sandbox.record("hail", "9").exits(0);
    let recording = sandbox.read("run");
    sandbox.run(SERVER, &["absent", "--record", "run"], "").exits(1);
    sandbox.run(SERVER, &[".", "--record", "run", "--replay", "run"], "").exits(2);
    sandbox.run(SERVER, &[".", "--seed", "1", "--replay", "run"], "").exits(2);
    assert!(sandbox.read("run") == recording);
    sandbox.record("hail", "2").exits(0);
    assert_eq!(sandbox.replay("hail").exits(0).json()["ticks"], 2);

    let mut console = sandbox.console("hail", &[".", "--record", "run"]);
    console.ask("pause");
    sandbox.record("hail", "2").exits(1).says("another run is recording to it");
}

#[cfg(unix)]
#[test]
fn a_run_outlasts_a_full_disk_and_says_so_and_what_was_written_replays() {
    let sandbox = Sandbox::new();
    let script = r#"trap '' XFSZ; ulimit -f 2; exec "$0" . --ticks 200 --unpaced --json --record run"#;
    let recorded = sandbox.run("sh", &["-c", script, SERVER], "").exits(1).says("cannot write the recording");
    assert_eq!(recorded.json()["ticks"], 200);
    let replayed = sandbox.run(SERVER, &[".", "--unpaced", "--json", "--replay", "run"], "").exits(0);
    assert!((1..200).contains(&replayed.json()["ticks"].as_u64().unwrap()));
}

#[test]
fn a_replay_can_be_paused_and_stepped_but_takes_no_other_input() {
    let sandbox = Sandbox::new();
    sandbox.record("lives", "12000").exits(0);
    let mut console = sandbox.console("lives", &[".", "--replay", "run"]);
    let paused_at = console.ask("pause")["ticks"].as_u64().unwrap();
    assert!(console.ask("stop")["refused"].as_str().unwrap().contains("replay"));
    let stepped = console.ask("step");
    assert_eq!((&stepped["phase"], &stepped["ticks"]), (&json!("Paused"), &json!(paused_at + 1)));
}

/// Its state hashes are those of the build that made it, so it is read and not run.
#[test]
fn the_frozen_recording_comes_back_byte_for_byte_and_knows_its_level() {
    use jarvig_core::internal::replay::{Reader, Replay};

    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen");
    let text = std::fs::read_to_string(frozen.join("version1.jarvigreplay")).unwrap();
    let (mut reader, header) = Reader::new(text.as_bytes()).unwrap();
    let mut written = vec![serde_json::to_string(&header).unwrap()];
    while let Some(line) = reader.next_line().unwrap() {
        written.push(serde_json::to_string(&line).unwrap());
    }
    assert_eq!(written, text.lines().collect::<Vec<_>>());
    assert!(Replay::new(reader, &header, &Level::open(frozen).unwrap()).is_ok());
}

/// The hash is that of the release before materials had a mapping and blocks had faces to paint.
#[test]
fn a_field_that_was_added_later_does_not_change_the_hash_of_an_old_level() {
    let level = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/Content/Levels/Version6.jarviglevel");
    let ran = Sandbox::new().run(SERVER, &[level.to_str().unwrap(), "--ticks", "2", "--unpaced", "--json"], "");
    assert_eq!(ran.exits(0).json()["state_hash"], "c4039bc47d01e255");
}
