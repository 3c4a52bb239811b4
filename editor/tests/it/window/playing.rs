//! Walking in a real window.

use egui::vec2;
use serde_json::Value;

use super::{Pair, difference};
use crate::harness::Workspace;
use crate::server::run_server;

#[test]
fn real_keys_walk_the_mouse_turns_escape_frees_and_stop_leaves_all_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let recording = folder.path().join("run.jarvigreplay");
    let mut pair = Pair::open(Workspace::walking, &["--record", recording.to_str().unwrap()]);
    // The recording says what the game has been given so far.
    let recorded = |text: &str| std::fs::read_to_string(&recording).unwrap_or_default().matches(text).count();
    let wait_for = |pair: &Pair, text: &str, times| pair.desktop.wait_for(text, |_| recorded(text) >= times);
    let (bytes, view) = (pair.workspace.bytes(), pair.view());
    // Not a mesh: its outline follows the last frame's sub-pixel jitter, and so differs from one rest to the next.
    pair.choose(&["Player Start"]);
    pair.desktop.wait_for_rest();
    let before = pair.desktop.picture(view);

    pair.desktop.xdotool("key F5 keydown w");
    wait_for(&pair, r#""Move""#, 1);
    // None of these may reach the editor: the start is selected, and the click is on Stop.
    pair.desktop.xdotool("key Delete key e keyup w mousemove_relative 40 0");
    wait_for(&pair, r#""Look""#, 1);
    pair.desktop.click(pair.twin.rect("Stop").center());
    pair.desktop.xdotool("key space");
    wait_for(&pair, r#""Jump""#, 1);

    // Now the buttons work, and S is not the game's.
    pair.desktop.xdotool("key Escape");
    wait_for(&pair, r#""Pause""#, 1);
    let moves = recorded(r#""Move""#);
    pair.desktop.xdotool("key s");
    pair.desktop.click(pair.twin.rect("Eject").center());
    wait_for(&pair, r#""eject""#, 1);
    assert_eq!(recorded(r#""Move""#), moves);
    pair.desktop.xdotool("key F9");
    wait_for(&pair, r#""return""#, 1);
    pair.desktop.xdotool("key Escape");
    wait_for(&pair, r#""Pause""#, 2);
    pair.desktop.click(view.center() + vec2(30.0, 30.0));
    wait_for(&pair, r#""Engage""#, 2);
    pair.desktop.xdotool("key space");
    wait_for(&pair, r#""Jump""#, 2);

    pair.desktop.xdotool("key F8");
    pair.desktop.wait_for_log("Stopped. The level is as it was");
    // The frame that stops ends by putting the pointer in the middle of the view, where it can light up a handle.
    pair.desktop.wait_for_rest();
    pair.desktop.xdotool("mousemove 0 0");
    pair.desktop.wait_for("the same picture", |desktop| difference(&desktop.picture(view), &before) < 0.002);
    pair.desktop.xdotool("key ctrl+s");
    pair.desktop.wait_for_log("Saved ");
    assert!(pair.workspace.bytes() == bytes);
    pair.quit();

    let status = run_server(&[pair.workspace.project().to_str().unwrap(), "--replay", recording.to_str().unwrap()]);
    let feet: &Value = &status["players"][0]["position"];
    assert!(feet[2].as_f64().unwrap() < Workspace::START.z, "{feet}");
}

#[test]
fn losing_the_focus_releases_the_keys_and_the_pointer() {
    let folder = tempfile::tempdir().unwrap();
    let recording = folder.path().join("run.jarvigreplay");
    let mut pair = Pair::open(Workspace::lit, &["--pawn", "walk", "--record", recording.to_str().unwrap()]);
    let last_input = || {
        let text = std::fs::read_to_string(&recording).unwrap_or_default();
        text.lines().rfind(|line| line.contains(r#""input""#)).unwrap_or_default().to_owned()
    };
    // A key that is down by the time the editor notices its focus counts as another window's.
    pair.desktop.wait_for_rest();
    pair.desktop.xdotool("key F5 keydown w");
    pair.desktop.wait_for("the pawn to walk", |_| last_input().contains("Move"));
    let window = pair.desktop.window.clone();
    pair.desktop.xdotool(&format!("windowunmap --sync {window} windowmap --sync {window} windowfocus --sync {window}"));
    pair.desktop.wait_for("the pawn to stop", |_| !last_input().contains("Move"));
    pair.desktop.xdotool("keyup w");
    pair.desktop.click(pair.twin.rect("Stop").center());
    pair.desktop.wait_for_log("Stopped. The level is as it was");
    pair.quit();
}
