//! How `jarvig-player` finds its project, and what it says when it cannot play.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use jarvig_core::Project;

use super::desktop::{Desktop, stock_player};

/// Runs the player with no display, and returns what it said.
fn fails(mut player: Command, status: i32) -> String {
    let output = player.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{messages}");
    messages
}

/// Every path under the folder, with the bytes of each file.
fn contents(folder: &Path) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut all: Vec<_> =
        paths.flat_map(|path| contents(&path).into_iter().chain([(path.clone(), fs::read(&path).ok())])).collect();
    all.sort();
    all
}

#[test]
fn with_no_path_it_plays_the_one_project_beside_it_and_writes_nothing_there() {
    // A link needs the same file system. A copy could not be run while another thread's child still held it open.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = folder.path().join(".game");
    fs::hard_link(env!("CARGO_BIN_EXE_jarvig-player"), &program).unwrap();
    assert!(fails(Command::new(&program), 1).contains("there is no project beside this program"));

    let project = Project::create(folder.path()).unwrap();
    let before = contents(folder.path());
    let mut desktop = Desktop::new();
    let mut player = Command::new(&program);
    player.args(["--frames", "3"]);
    desktop.start(player);
    desktop.expect_exit(0);
    assert!(contents(folder.path()) == before);

    fs::copy(project.path(), folder.path().join("Other.jarvigproject")).unwrap();
    assert!(fails(Command::new(&program), 1).contains("more than one project"));
}

#[test]
fn what_goes_wrong_is_named() {
    let mut desktop = Desktop::new();
    let project = desktop.project.folder().to_owned();
    assert!(fails(stock_player(&project.join("Absent.jarviglevel"), ""), 1).contains("Absent.jarviglevel"));
    assert!(fails(stock_player(&project, "--input absent.jsonl"), 1).contains("absent.jsonl"));
    assert!(fails(stock_player(&project, ""), 1).contains("no window can be opened"));
    for flags in
        ["--frames 0", "--size 0x9", "--size 70000x9", "--size large", "--pawn swim", "--seed -1", "--quality 2"]
    {
        fails(stock_player(&project, flags), 2);
    }

    for flags in
        ["--pawn walk", "--seed 1", "--record run", "--saves here", "--loss 101", "--loss NaN", "--latency 9999"]
    {
        fails(stock_player(&project, &format!("--connect 127.0.0.1:9 {flags}")), 2);
    }
    for flags in ["--token token", "--name Ada", "--latency 100", "--loss 5", "--connect 127.0.0.1"] {
        assert!(fails(stock_player(&project, flags), 2).contains("--connect"));
    }
    assert!(fails(stock_player(&project, "--connect 127.0.0.1:9 --token absent.token"), 1).contains("absent.token"));

    desktop.start(stock_player(&project, "--device no-such-card"));
    assert!(desktop.expect_exit(1).contains("The devices are: 0: "));
    assert!(!desktop.path("run.jarvigreplay").exists());

    fs::write(desktop.path("run.jarvigreplay"), "my notes").unwrap();
    desktop.start(stock_player(&project, ""));
    assert!(desktop.expect_exit(1).contains("is not a recording"));
}
