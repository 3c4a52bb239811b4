//! `jarvig-server`, and the same server with a game of our own.

use std::io::{BufRead, BufReader, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use jarvig_core::serde_json::{self, Value, json};
use jarvig_core::{Game, GameError, LevelDocument, RuntimeWorld, server};

use super::{LEVEL, Ran, SERVER, Sandbox, piped};

#[test]
fn it_reports_how_things_stood_before_it_stopped() {
    let sandbox = Sandbox::new();
    let level = sandbox.level();
    let status = sandbox.run(SERVER, &[".", "--ticks", "600", "--unpaced", "--json"], "").exits(0).json();
    assert_eq!((&status["phase"], &status["ticks"]), (&json!("Running"), &json!(600)));
    assert_eq!(status["entities"], level.entity_count());
    assert_eq!(status["active_camera"], level.settings().startup_camera.unwrap().to_string());
}

#[test]
fn paced_steps_never_come_early_and_outlast_the_end_of_input() {
    let sandbox = Sandbox::new();
    let start = Instant::now();
    assert_eq!(sandbox.run(SERVER, &[".", "--ticks", "15", "--json"], "").exits(0).json()["ticks"], 15);
    assert!(start.elapsed() >= Duration::from_millis(250));
}

#[test]
fn a_level_that_will_not_open_is_status_1_with_a_structured_log() {
    let sandbox = Sandbox::new();
    sandbox.write(LEVEL, "{\n  \"schema\": oops");
    let ran = sandbox.run(SERVER, &[".", "--json", "--log-json"], "").exits(1);
    let logged: Value = serde_json::from_str(ran.err.lines().last().unwrap()).unwrap();
    assert_eq!((&logged["level"], &logged["line"]), (&json!("ERROR"), &json!(2)));
    assert_eq!((&ran.json()["phase"], &ran.json()["problems"][0]["line"]), (&json!("Created"), &json!(2)));
    sandbox.run(SERVER, &[".", "--ticks", "many"], "").exits(2);
}

#[test]
fn the_console_follows_the_lifecycle() {
    let sandbox = Sandbox::new();
    sandbox.write("Empty Room.jarviglevel", LevelDocument::new("Empty").to_bytes());
    let mut child = piped(&mut sandbox.command(SERVER, &[".", "--json"]));
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |line: &str| -> Value {
        writeln!(child.stdin.as_ref().unwrap(), "{line}").unwrap();
        serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap()
    };

    assert_eq!(ask("resume")["refused"], "the game is not paused");
    assert_eq!(ask("load .")["refused"], "the game has been started; stop it first");
    assert!(ask("dance")["refused"].as_str().unwrap().starts_with("unknown command"));
    let paused_at = ask("pause")["ticks"].as_u64().unwrap();
    std::thread::sleep(Duration::from_millis(60));
    assert_eq!(ask("status")["ticks"], paused_at);
    assert_eq!(ask("step")["ticks"], paused_at + 1);
    assert_eq!(ask("resume")["ticks"], paused_at + 1);

    let stopped = ask("stop");
    assert_eq!((&stopped["phase"], &stopped["entities"]), (&json!("Stopped"), &json!(0)));
    assert!(ask("load absent")["refused"].as_str().unwrap().starts_with("absent: cannot read"));
    assert_eq!(ask("status"), stopped);
    assert_eq!(ask("load Empty Room.jarviglevel")["level"], "Empty");
    let started = ask("start");
    assert_eq!((&started["ticks"], &started["world_ticks"]), (&stopped["ticks"], &json!(0)));
    assert_eq!((&ask("quit")["phase"], &started["active_camera"]), (&json!("Running"), &Value::Null));
    Ran::of(child).exits(0);
}

#[cfg(unix)]
#[test]
fn sigterm_and_ctrl_c_stop_it_cleanly_and_a_hangup_does_not() {
    use nix::sys::signal::{Signal, kill};

    let sandbox = Sandbox::new();
    for (signal, command, phase) in [(Signal::SIGTERM, "status", "Running"), (Signal::SIGINT, "pause", "Paused")] {
        let mut child = piped(&mut sandbox.command(SERVER, &[".", "--json"]));
        let process = nix::unistd::Pid::from_raw(child.id() as i32);
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        writeln!(child.stdin.take().unwrap(), "{command}").unwrap();
        answers.next().unwrap().unwrap();
        kill(process, Signal::SIGHUP).unwrap();
        std::thread::sleep(Duration::from_millis(50));
        assert!(child.try_wait().unwrap().is_none());

        kill(process, signal).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&answers.last().unwrap().unwrap()).unwrap()["phase"], phase);
        Ran::of(child).exits(0).says("signal");
    }
}

/// Notes, in each step, whether its world has ever been extracted.
struct Witness<'a> {
    extracted: &'a mut Vec<bool>,
    extracts_at: u64,
}

impl Game for Witness<'_> {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        world.named("Ball").next().map(drop).ok_or("the level has no Ball".into())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        if world.tick() == self.extracts_at {
            world.extract();
        }
        self.extracted.push(world.was_extracted());
    }
}

#[test]
fn the_server_runs_a_game_and_never_extracts() {
    let sandbox = Sandbox::new();
    let serve = |extracted: &mut Vec<bool>| {
        let arguments = ["server", sandbox.root.to_str().unwrap(), "--ticks", "100", "--unpaced", "--log-level", "off"];
        server::main_with_arguments(Witness { extracted, extracts_at: 99 }, arguments)
    };
    let mut extracted = Vec::new();
    assert_eq!(serve(&mut extracted), ExitCode::SUCCESS);
    // The game itself extracts in the last step, which shows that the witness can see it.
    assert_eq!(extracted, [[false; 99].as_slice(), &[true]].concat());

    sandbox.write(LEVEL, LevelDocument::new("Empty").to_bytes());
    assert_eq!(serve(&mut extracted), ExitCode::FAILURE);
}
