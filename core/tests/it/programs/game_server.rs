//! A game's own server, as a process: its name, status keys, commands and endings.

use jarvig_core::LevelDocument;
use jarvig_core::serde_json::{Value, json};

use super::{SERVER, Sandbox};

#[test]
fn help_version_and_usage_errors_carry_the_games_name() {
    let sandbox = Sandbox::new();
    sandbox.serve("hail", &["--version"], "").exits(0).says("hail-server 1.2.0");
    sandbox.serve("hail", &["--help"], "").exits(0).says("Usage: hail-server");
    sandbox.serve("hail", &["--nonsense"], "").exits(2).says("Usage: hail-server");
    sandbox.run(SERVER, &["--version"], "").exits(0).says("jarvig-server ");
}

#[test]
fn each_ending_has_its_exit_status_and_a_last_status_with_the_games_keys() {
    let sandbox = Sandbox::new();
    let endings = [
        ("quits", 42, 4, json!({"kind": "quit", "status": 42}), "the game quit with status 42"),
        (
            "fails",
            1,
            4,
            json!({"kind": "failed", "message": "out of \u{1b}[31mluck"}),
            "the game failed: out of \\u{1b}",
        ),
        ("panics", 101, 3, json!({"kind": "panicked", "message": "no luck"}), "the game panicked: no luck"),
    ];
    for (game, exit, ticks, ending, message) in endings {
        let status = sandbox.serve(game, &[".", "--unpaced", "--json", "--watch", "Ball"], "").exits(exit).json();
        assert_eq!((&status["phase"], &status["ticks"]), (&json!("Stopped"), &json!(ticks)));
        assert_eq!((&status["ending"], &status["score"], &status["game"]["score"]), (&ending, &json!(3), &json!(3)));
        assert_eq!(status["watched"]["Ball"]["position"][1], sandbox.height_of("Ball"));

        let ran = sandbox.serve(game, &[".", "--unpaced"], "").exits(exit);
        let last = ran.out.lines().last().unwrap();
        assert!(last.starts_with("Stopped") && last.contains("score: 3") && last.contains(message), "{last}");
        assert!(ran.err.contains(message) && !ran.err.contains('\u{1b}'), "{}", ran.err);
    }
    let status = sandbox.serve("panics-in-start", &[".", "--json"], "").exits(101).json();
    assert_eq!(status["problems"][0]["message"], "the game could not start: it panicked: no luck");
}

#[test]
fn a_games_key_never_takes_the_place_of_the_engines() {
    let status = Sandbox::new().serve("lives", &[".", "--ticks", "5", "--unpaced", "--json"], "").exits(0).json();
    assert_eq!((&status["ticks"], status.get("refused"), status.get("players")), (&json!(5), None, Some(&json!([]))));
    let mut game = json!({"score": 4, "ticks": "mine", "refused": "mine", "players": "mine", "game": "mine"});
    for occasional in ["listen", "public_address", "metrics", "dropped_log_lines"] {
        assert_eq!(status.get(occasional), None, "{occasional}");
        game[occasional] = "mine".into();
    }
    assert_eq!(status["game"], game);
}

#[test]
fn the_console_lists_and_runs_the_games_commands() {
    let sandbox = Sandbox::new();
    sandbox.write("Content/Levels/Cellar.jarviglevel", LevelDocument::new("Cellar").to_bytes());
    let mut console = sandbox.console("hail", &["."]);
    let help = console.ask("help");
    assert!(help["help"].as_str().unwrap().contains("drop (drop N: drops N more balls)"));
    assert_eq!(help["game_commands"]["again"], "starts this level again");
    assert!(console.ask("dance")["refused"].as_str().unwrap().contains("drop (drop N"));

    // A running game has had its step by the time of the answer.
    let restarted = console.ask("again");
    assert_eq!((&restarted["phase"], &restarted["world_ticks"]), (&json!("Running"), &json!(0)));
    console.ask("pause");
    console.ask("again");
    assert_eq!(console.ask("step")["world_ticks"], 0);
    assert_eq!(console.ask("DROP   4")["falling"], Value::Null);
    assert_eq!(console.ask("step")["falling"], 5);
    assert_eq!(console.ask("step")["falling"], 5);

    console.ask("level Content\\Levels\\Cellar.jarviglevel");
    let changed = console.ask("step");
    assert_eq!((&changed["phase"], &changed["level"]), (&json!("Paused"), &json!("Cellar")));
    console.ask("stop");
    assert!(console.ask("drop 1")["refused"].as_str().unwrap().contains("only while it is started"));
}

#[test]
fn a_command_is_not_overtaken_by_the_next_line() {
    let sandbox = Sandbox::new();
    sandbox.serve("hail", &["."], "finish 9\nquit\n").exits(9);
    sandbox.serve("hail", &["."], "level ../x.jarviglevel\n").exits(1).says("must stay inside the project's folder");
}

#[test]
fn the_status_shows_watched_entities_and_step_times() {
    let sandbox = Sandbox::new();
    let arguments = [".", "--ticks", "3", "--unpaced", "--json", "--watch", "Ball", "--watch", "Nobody"];
    let status = sandbox.run(SERVER, &arguments, "").exits(0).json();
    let pose = sandbox.level().named("Ball").next().unwrap().pose();
    let ball = json!({"position": pose.position.to_array(), "rotation": pose.rotation.to_array()});
    assert_eq!(status["watched"], json!({"Ball": ball, "Nobody": null}));
    let [median, p99] = ["median", "p99"].map(|key| status["step_ms"][key].as_f64().unwrap());
    assert!(median <= p99);
}
