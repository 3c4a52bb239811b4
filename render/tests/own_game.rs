//! A game's own `main` in a real window. winit needs the main thread, so this has no test harness: the program starts
//! itself again as the game.

#[path = "player/desktop.rs"]
#[expect(dead_code, reason = "the other window tests use the rest")]
mod desktop;

use std::fs;
use std::process::{Command, ExitCode};

use jarvig_core::{Game, GameError, LevelDocument, PlayerFrame, RuntimeWorld};
use jarvig_render::Quality;
use jarvig_render::player::PlayerWindow;

use self::desktop::Desktop;

/// The variable that makes this program the game. Its value says how the game ends.
const ENDING: &str = "JARVIG_TEST_ENDING";
const CELLAR: &str = "Content/Levels/Cellar.jarviglevel";

struct Brief {
    ending: String,
    worlds: u32,
}

impl Game for Brief {
    fn start(&mut self, _: &mut RuntimeWorld) -> Result<(), GameError> {
        self.worlds += 1;
        match self.ending.as_str() {
            "fail at the start" => Err("no fuel".into()),
            "panic at the start" => panic!("no fuel"),
            _ => Ok(()),
        }
    }

    fn step(&mut self, world: &mut RuntimeWorld) {
        match (self.ending.as_str(), self.worlds) {
            // More steps than one frame runs, so that each world is drawn.
            _ if world.tick() < 10 => {}
            ("travel", 1) => world.request_level(CELLAR),
            ("travel", 2) => world.request_restart(),
            ("travel", _) => world.request_quit(40 + world.players().len() as u8),
            ("fail", _) => world.fail("no fuel"),
            ("panic", _) => panic!("no fuel"),
            _ => {}
        }
    }
}

fn present(ending: &str, frame: &PlayerFrame) -> Result<(), GameError> {
    match ending {
        _ if frame.is_new_world() => Ok(()),
        "fail in the hook" => Err("no paint".into()),
        "panic in the hook" => panic!("no paint"),
        _ => Ok(()),
    }
}

fn game(ending: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(ENDING, ending);
    command
}

fn main() -> ExitCode {
    if let Ok(ending) = std::env::var(ENDING) {
        return PlayerWindow::new(Brief { ending: ending.clone(), worlds: 0 })
            .presentation(move |frame| present(&ending, frame))
            .name("brief")
            .version("1.2.0")
            .quality(Quality::Low)
            .run();
    }
    // A filter names other tests.
    if std::env::args().skip(1).any(|argument| !argument.starts_with('-') || argument == "--list") {
        return ExitCode::SUCCESS;
    }
    assert_eq!(game("").arg("--version").output().unwrap().stdout, b"brief 1.2.0\n");

    let mut desktop = Desktop::new();
    fs::write(desktop.project.folder().join(CELLAR), LevelDocument::lit("Cellar").to_bytes()).unwrap();
    for (ending, status, expected) in [
        ("travel", 41, &["name=\"Cellar\"", "the game restarted", "the game quit with status 41"][..]),
        ("fail", 1, &["the game failed: no fuel"]),
        ("panic", 101, &["the game panicked: no fuel"]),
        ("fail in the hook", 1, &["the game failed: no paint"]),
        ("panic in the hook", 101, &["the game panicked: no paint"]),
        ("fail at the start", 1, &["the game could not start: no fuel"]),
        ("panic at the start", 101, &["the game could not start: it panicked: no fuel"]),
    ] {
        let mut command = game(ending);
        command.arg(desktop.project.folder());
        desktop.start(command);
        let log = desktop.expect_exit(status);
        assert!(expected.iter().all(|part| log.contains(part)), "{log}");
        println!("test a game that ends by {ending:?} ... ok");
    }
    for (flags, quality) in [(&[][..], "low"), (&["--quality", "HIGH"], "high")] {
        let mut command = game("fail at the start");
        command.arg(desktop.project.folder()).args(flags);
        desktop.start(command);
        let log = desktop.expect_exit(1);
        assert!(log.contains(&format!("quality={quality:?}")), "{log}");
    }
    println!("test the game's quality holds unless --quality is given ... ok");
    ExitCode::SUCCESS
}
