//! It always stops: whatever it is loading, and whatever its game does.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use jarvig_core::serde_json::json;
use nix::sys::stat::Mode;

use super::{Sandbox, until};

const ENDLESS: &str = "endless.jarviglevel";

/// With a level that is a pipe, so that loading it takes for ever.
fn with_endless_level() -> Sandbox {
    let sandbox = Sandbox::new();
    nix::unistd::mkfifo(&sandbox.root.join(ENDLESS), Mode::S_IRWXU).unwrap();
    sandbox
}

/// Waits until the server is reading that level. The load lasts as long as the file does.
fn hold_load(sandbox: &Sandbox) -> File {
    use std::os::unix::fs::OpenOptionsExt;
    let open = || File::options().write(true).custom_flags(nix::libc::O_NONBLOCK).open(sandbox.root.join(ENDLESS));
    until("the load to begin", || open().ok())
}

#[test]
fn a_signal_ends_the_first_load() {
    let sandbox = with_endless_level();
    let mut server = sandbox.served("", &[ENDLESS]);
    let _load = hold_load(&sandbox);
    server.terminate();
    let status = server.exits(0);
    assert_eq!((&status["phase"], &status["ticks"], &status["players"]), (&json!("Loading"), &json!(0), &json!([])));
}

#[test]
fn a_signal_or_quit_ends_a_load_from_the_console_and_every_line_has_its_answer() {
    let sandbox = with_endless_level();
    for by_signal in [true, false] {
        let mut server = sandbox.served("", &["."]);
        server.tell(&format!("stop\nload {ENDLESS}"));
        let _load = hold_load(&sandbox);
        if by_signal {
            server.terminate();
        } else {
            // A `quit` that comes with the line before it waits its turn.
            std::thread::sleep(Duration::from_millis(300));
            server.tell("quit");
        }
        assert_eq!(server.exits(0)["phase"], "Loading");
        let answers = server.answers();
        assert_eq!((answers.len(), &answers[0]["phase"]), (3, &json!("Stopped")));
        assert!(answers[1]["refused"].as_str().unwrap().contains("told to stop"));
    }
}

#[test]
fn a_signal_ends_a_start_and_a_change_of_level() {
    let sandbox = Sandbox::new();
    for (game, phase) in [("unruly hangs in start", "Starting"), ("unruly hangs in restart", "Loading")] {
        let mut server = sandbox.served(game, &["."]);
        server.tell("again");
        server.wait_for_hang();
        server.terminate();
        let status = server.exits(0);
        assert_eq!((&status["phase"], status.get("ending")), (&json!(phase), None));
    }
}

#[test]
fn a_drop_that_never_ends_costs_neither_the_last_status_nor_the_games_exit_status() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.served("unruly hangs in drop", &[".", "--stall-seconds", "0.1"]);
    server.ask("pause");
    server.tell("quit");
    assert!(server.exits(124)["state_hash"].is_string());
    assert_eq!(server.answers().len(), 2);

    let mut server = sandbox.served("unruly hangs in drop", &["."]);
    server.tell("crash");
    server.wait_for_hang();
    server.terminate();
    assert_eq!(server.exits(101)["ending"]["kind"], "panicked");
}

#[test]
fn a_drop_takes_its_time_when_nobody_has_told_the_server_to_stop() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.served("unruly hangs in drop", &[".", "--ticks", "1"]);
    server.wait_for_hang();
    std::thread::sleep(Duration::from_secs(1));
    assert!(server.child.try_wait().unwrap().is_none());
    server.wake();
    server.exits(0);
}

#[test]
fn quit_leaves_a_slow_drop_its_time() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.served("unruly hangs in drop", &["."]);
    server.ask("pause");
    server.tell("quit");
    server.wait_for_hang();
    std::thread::sleep(Duration::from_millis(300));
    server.tell("quit");
    std::thread::sleep(Duration::from_secs(1));
    assert!(server.child.try_wait().unwrap().is_none());
    server.wake();
    server.exits(0);
}

#[test]
fn a_script_that_ends_behind_a_hung_load_is_status_124() {
    let sandbox = with_endless_level();
    let mut server = sandbox.served("", &[ENDLESS, "--stall-seconds", "0.1"]);
    server.tell("status\nquit");
    let _load = hold_load(&sandbox);
    assert_eq!(server.exits(124)["ending"], json!({"kind": "hung", "message": "loading a level did not end"}));
}

#[test]
fn two_servers_in_one_process_each_take_one_quit() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.served("twice", &["."]);
    server.tell("status\nquit\nquit");
    server.exits(0);
    assert_eq!(server.answers().len(), 3);

    // On a busy machine the step may not end within the grace that this `quit` leaves it, and the process exits.
    until("a second server that runs on", || {
        let mut server = sandbox.served("twice", &["."]);
        server.tell("hang");
        server.wait_for_hang();
        std::thread::sleep(Duration::from_millis(300));
        server.tell("quit");
        std::thread::sleep(Duration::from_millis(100));
        server.wake();
        server.child.stdin.as_ref()?.write_all(b"pause\n").ok()?;
        until("an answer or an exit", || {
            let is_paused = server.answers().iter().any(|answer| answer["phase"] == "Paused");
            let ended = server.child.try_wait().unwrap();
            assert!(ended.is_none_or(|status| !status.success()), "one quit has ended both");
            (is_paused || ended.is_some()).then_some(is_paused.then_some(()))
        })
    });
}

#[test]
fn a_step_that_hangs_is_reported_and_a_signal_still_ends_it() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.served("unruly", &[".", "--stall-seconds", "0.2"]);
    server.ask("pause");
    let ticks = server.ask("step")["ticks"].clone();
    server.tell("hang\nstep");
    server.wait_for_hang();
    assert_eq!(server.logs("hung while running a step")["level"], "ERROR");
    server.terminate();
    let status = server.exits(124);
    assert_eq!((&status["ending"]["kind"], &status["ticks"]), (&json!("hung"), &ticks));
    assert!(status["level"].is_string() && status["state_hash"].is_null(), "{status}");
}

#[test]
fn a_scripts_quit_waits_for_a_slow_step_but_not_for_ever() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.served("unruly", &[".", "--stall-seconds", "1000"]);
    server.tell("hang\nstatus\nquit");
    server.wait_for_hang();
    std::thread::sleep(Duration::from_secs(1));
    server.wake();
    server.exits(0);
    assert_eq!(server.answers().iter().filter(|answer| answer["phase"] == "Running").count(), 3);

    let mut server = sandbox.served("unruly", &[".", "--stall-seconds", "0.5"]);
    server.tell("hang\nstatus\nquit");
    assert_eq!(server.exits(124)["ending"]["kind"], "hung");
}

#[test]
fn a_panic_anywhere_in_the_game_is_status_101_with_a_last_status() {
    let sandbox = Sandbox::new();
    let ending = json!({"kind": "panicked", "message": "no luck"});
    for (game, typed) in [("start", ""), ("restart", "again\n"), ("restart", "stop\nstart\n")] {
        let game = format!("unruly panics in {game}");
        assert_eq!(sandbox.serve(&game, &[".", "--json"], typed).exits(101).json()["ending"], ending);
        let ran = sandbox.serve(&game, &["."], typed).exits(101);
        assert!(ran.out.ends_with("the game panicked: no luck\n"), "{}", ran.out);
    }
    let ran = sandbox.serve("unruly panics in drop", &[".", "--json", "--ticks", "1"], "").exits(101);
    assert_eq!(ran.says("panicked: no luck").json()["ticks"], 1);
}
