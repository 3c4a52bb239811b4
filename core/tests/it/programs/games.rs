//! Games for the server's tests, each of which runs in a process of its own.
//!
//! `cargo test --test it` builds no examples, so their binaries could be stale or missing. This test binary holds the
//! example's code instead, and starts itself again to be a server.

#[path = "../../../examples/server.rs"]
#[allow(dead_code, reason = "the example's `main` would read the test runner's arguments")]
mod hail;

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, ExitCode};
use std::rc::Rc;
use std::time::Duration;

use jarvig_core::component::Transform;
use jarvig_core::serde_json::{self, Value};
use jarvig_core::server::Server;
use jarvig_core::{Entity, Game, GameError, RuntimeWorld};

use super::{Ran, Sandbox, piped};

/// Holds the game's name and the server's arguments, as a JSON array.
const ARGUMENTS: &str = "JARVIG_TEST_SERVER";

/// Ends in the way that its name says, in its fourth step.
struct Doomed(String);

impl Game for Doomed {
    fn start(&mut self, _: &mut RuntimeWorld) -> Result<(), GameError> {
        assert!(self.0 != "panics-in-start", "no luck");
        Ok(())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        world.set_status("score", world.tick());
        for taken in ["ticks", "refused", "players", "game", "listen", "public_address", "metrics", "dropped_log_lines"]
        {
            world.set_status(taken, "mine");
        }
        match (world.tick(), self.0.as_str()) {
            (3, "quits") => world.request_quit(42),
            (3, "fails") => world.fail("out of \u{1b}[31mluck"),
            (3, "panics") => panic!("no luck"),
            _ => {}
        }
    }
}

/// Moves every Walker in each step. In its seventh, it strays as it is told: by moving the Walker of that UUID further.
struct Crowd(String);

impl Game for Crowd {
    fn step(&mut self, world: &mut RuntimeWorld) {
        let stray = if world.tick() == 6 { self.0.as_str() } else { "" };
        let walkers: Vec<_> = world.named("Walker").map(|walker| walker.uuid()).collect();
        for walker in walkers {
            let stride = if walker.to_string() == stray { 1.001 } else { 1.0 };
            world.update(walker, |it: &mut Transform| it.translation.x += stride).unwrap();
        }
        match stray {
            "draws" => _ = world.rng().u64(),
            "spawns" => _ = world.spawn(Entity::new("Stray")).unwrap(),
            _ => {}
        }
    }
}

pub const UNRULY_ID: &str = "unruly 1";

/// Misbehaves as its console commands and its vice say. The `Rc` shows that a game need not be `Send`.
struct Unruly {
    vice: Rc<str>,
    is_chatty: bool,
    starts: u32,
}

impl Unruly {
    fn new(vice: &str) -> Self {
        Self { vice: vice.into(), is_chatty: false, starts: 0 }
    }

    /// Makes the file `hanging`, and holds the thread until there is a file `wake`.
    fn hang() {
        std::fs::write("hanging", "").unwrap();
        while !Path::new("wake").exists() {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn indulge(&self, place: &str) {
        match self.vice.strip_suffix(place) {
            Some("hangs in ") => Self::hang(),
            Some("panics in ") => panic!("no luck"),
            _ => {}
        }
    }
}

impl Game for Unruly {
    fn start(&mut self, world: &mut RuntimeWorld) -> Result<(), GameError> {
        self.starts += 1;
        self.indulge(if self.starts == 1 { "start" } else { "restart" });
        for command in ["hang", "crash", "again", "bolt", "chat"] {
            world.add_command(command, "");
        }
        Ok(())
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        for command in world.take_commands() {
            match command.name.as_str() {
                "hang" => Self::hang(),
                "crash" => panic!("no luck"),
                "again" => world.request_restart(),
                "bolt" => {
                    tracing::info!("last words");
                    std::process::exit(7);
                }
                _ => self.is_chatty = !self.is_chatty,
            }
        }
        if self.is_chatty {
            let words = "chat".repeat(2500);
            (0..10).for_each(|_| tracing::info!(words));
        }
    }
}

impl Drop for Unruly {
    fn drop(&mut self) {
        self.indulge("drop");
    }
}

#[test]
#[ignore = "other tests run this as a process"]
fn serve() {
    let Ok(arguments) = std::env::var(ARGUMENTS) else { return };
    let arguments: Vec<String> = serde_json::from_str(&arguments).unwrap();
    let status = match arguments[0].as_str() {
        "hail" => hail::server().arguments(&arguments).run(),
        "twice" => {
            let serve = || Server::new(Unruly::new("")).arguments(&arguments).run();
            assert_eq!(serve(), ExitCode::SUCCESS);
            serve()
        }
        name if name.starts_with("unruly") => {
            Server::new(Unruly::new(name[6..].trim())).game_id(UNRULY_ID).arguments(&arguments).run()
        }
        name if name.starts_with("crowd") => {
            Server::new(Crowd(name[5..].trim().to_owned())).arguments(&arguments).run()
        }
        name => Server::new(Doomed(name.to_owned())).arguments(&arguments).run(),
    };
    std::process::exit((0..=u8::MAX).find(|&code| ExitCode::from(code) == status).unwrap().into());
}

impl Sandbox {
    pub fn game_command(&self, game: &str, arguments: &[&str]) -> Command {
        let runner = ["programs::games::serve", "--exact", "--ignored", "--nocapture", "--format=terse"];
        let mut command = self.command(std::env::current_exe().unwrap(), &runner);
        command.env(ARGUMENTS, serde_json::to_string(&[&[game], arguments].concat()).unwrap());
        command
    }

    /// Runs a game's server to its end, with `input` typed on its console.
    pub fn serve(&self, game: &str, arguments: &[&str], input: &str) -> Ran {
        let mut child = piped(&mut self.game_command(game, arguments));
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        Ran::of(child)
    }

    /// Starts a game's server, to talk to it in JSON.
    pub fn console(&self, game: &str, arguments: &[&str]) -> Console {
        let mut child = piped(&mut self.game_command(game, &[arguments, &["--json"]].concat()));
        Console { answers: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }
}

pub struct Console {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Console {
    pub fn ask(&mut self, line: &str) -> Value {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        // The test runner prints a few lines of its own first.
        let answer = self.answers.by_ref().map(Result::unwrap).find(|line| line.starts_with('{'));
        serde_json::from_str(&answer.expect("the server has ended")).unwrap()
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
