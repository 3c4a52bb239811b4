//! Runs the game's server on its own levels.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use coins::Coins;
use coins::components::Purse;
use jarvig_core::glam::DVec2;
use jarvig_core::serde_json::{self, Value};
use jarvig_core::{FIXED_STEP, GameApplication, Input, Join, SaveFolder};

/// Returns the last status and the log. `home` stands in for the user's folders.
fn serve(home: &Path, arguments: &[&str], console: &str) -> (Value, String) {
    let mut server = Command::new(env!("CARGO_BIN_EXE_coins"))
        .args([env!("CARGO_MANIFEST_DIR"), "--json", "--ticks", "5000"])
        .args(arguments)
        .current_dir(home)
        .env("HOME", home)
        .env("XDG_DATA_HOME", home)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    server.stdin.take().unwrap().write_all(console.as_bytes()).unwrap();
    let output = server.wait_with_output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{log}");
    let status = serde_json::from_str(String::from_utf8(output.stdout).unwrap().lines().last().unwrap()).unwrap();
    (status, log)
}

#[test]
fn the_game_is_won_in_its_second_level_the_same_way_each_time() {
    let home = tempfile::tempdir().unwrap();
    let (first, log) = serve(home.path(), &["--unpaced"], "");
    assert_eq!((&first["ending"]["kind"], &first["level"]), (&"quit".into(), &"Vault".into()), "{log}");
    assert!([36, 56].contains(&first["score"].as_u64().unwrap()), "the lucky coin is worth 20 or 40: {first}");
    assert!(!log.contains("WARN"), "the types file may be out of date: {log}");

    assert_eq!(serve(home.path(), &["--unpaced"], "").0["state_hash"], first["state_hash"]);
    assert_ne!(serve(home.path(), &["--unpaced", "--seed", "1"], "").0["state_hash"], first["state_hash"]);
}

#[test]
fn in_the_arena_a_player_collects_the_coin_that_it_walks_into() {
    let home = tempfile::tempdir().unwrap();
    let arena = Path::new(env!("CARGO_MANIFEST_DIR")).join("Content/Levels/Arena.jarviglevel");
    let mut app = GameApplication::new(Coins::default()).with_save_folder(SaveFolder::at(home.path()));
    app.load_path(arena).unwrap();
    app.start().unwrap();
    let world = app.world_mut().unwrap();
    let [walker, watcher] = [(); 2].map(|()| world.join(Join::default()).unwrap());
    world.set_input(walker, Input::default().with("Move", DVec2::Y)).unwrap();
    (0..45).for_each(|_| _ = app.tick(FIXED_STEP));

    let world = app.world().unwrap();
    let purse = |player| world.entity(world.player(player)?.pawn()?)?.get::<Purse>().map(|purse| purse.score);
    assert_eq!([walker, watcher].map(purse), [Some(1), None]);
    assert_eq!(world.status()["coins_left"], 9);
}

#[test]
fn a_run_that_restores_and_saves_replays_without_the_users_saved_games() {
    let home = tempfile::tempdir().unwrap();
    let (saved, _) = serve(home.path(), &[], "pause\nstep\nsave early\nstep\nquit\n");
    assert_eq!(saved["last_command"], "done");
    let folder = std::fs::read_dir(home.path().join("jarvig/saves")).unwrap().next().unwrap().unwrap().path();

    let console = "pause\nrestore early\nstep\nstep\nsave late\nstep\nquit\n";
    let (recorded, _) = serve(home.path(), &["--record", "run"], console);
    assert_eq!(recorded["world_ticks"], saved["world_ticks"].as_u64().unwrap() + 1);
    for slot in ["early", "late"] {
        std::fs::remove_file(folder.join(format!("slot-{slot}.jarvigsave"))).unwrap();
    }

    let (replayed, _) = serve(home.path(), &["--replay", "run", "--unpaced"], "");
    assert_eq!((&replayed["state_hash"], &replayed["last_command"]), (&recorded["state_hash"], &"done".into()));
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 0);
}

#[test]
fn a_replay_has_no_folder_of_saved_games_where_the_run_had_none() {
    let home = tempfile::tempdir().unwrap();
    let level = Path::new(env!("CARGO_MANIFEST_DIR")).join("Content/Levels/Vault.jarviglevel");
    std::fs::copy(level, home.path().join("Loose.jarviglevel")).unwrap();
    let console = "stop\nload Loose.jarviglevel\nstart\npause\nsave one\nstep\nquit\n";
    for (arguments, console) in [(["--record", "run"], console), (["--replay", "run"], "")] {
        let (status, _) = serve(home.path(), &arguments, console);
        assert!(status["last_command"].as_str().unwrap().contains("no folder"), "{status}");
    }
}

#[test]
fn it_writes_the_types_file_that_is_committed() {
    let folder = tempfile::tempdir().unwrap();
    jarvig_core::Project::create(folder.path()).unwrap();
    let run = |flag| Command::new(env!("CARGO_BIN_EXE_coins")).arg(folder.path()).args(["--json", flag]).output();
    let printed = |flag| String::from_utf8(run(flag).unwrap().stdout).unwrap();
    assert!(String::from_utf8(run("--ticks=0").unwrap().stderr).unwrap().contains("out of date"));
    assert!(printed("--write-types").contains(r#""written":true"#));
    assert!(printed("--write-types").contains(r#""written":false"#));
    let types = |project: &Path| std::fs::read_to_string(project.join("Config/Components.jarvigtypes")).unwrap();
    assert_eq!(types(folder.path()), types(env!("CARGO_MANIFEST_DIR").as_ref()));
    assert_eq!(printed("--version"), "coins 1.0.0\n");
}
