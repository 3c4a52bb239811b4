//! Play with several players, in real windows.

use super::Pair;
use super::desktop::Desktop;
use crate::harness::Workspace;
use crate::server::run_server;

/// A title has the round trip once its player is in the game.
const PLAYING: &str = r"^Player [12] - .* ms, ";

fn wait_for_players(desktop: &Desktop, count: usize) {
    desktop.wait_for(&format!("{count} players"), |desktop| desktop.windows_named(PLAYING).len() == count);
}

#[test]
fn one_click_opens_windows_on_the_unsaved_level_which_close_at_stop_and_with_the_editor() {
    let folder = tempfile::tempdir().unwrap();
    let [script, recording] = ["script", "run.jarvigreplay"].map(|name| folder.path().join(name));
    std::fs::write(&script, "{\"tick\": 0, \"Move\": [0, 1]}\n{\"tick\": 30, \"Move\": [0, 0]}").unwrap();
    let [script, recording] = [&script, &recording].map(|path| path.to_str().unwrap());
    let mut pair = Pair::open(Workspace::walking, &["--input", script, "--record", recording]);
    let saved = pair.workspace.bytes();
    // This leaves an empty slot before the Player Start, which the level that is sent does not have.
    pair.choose(&["Reflection Probe"]);
    pair.desktop.xdotool("key Delete");
    pair.wait_until_unsaved_is(true);

    pair.desktop.click(pair.twin.rect("Play with 2 Players").center());
    wait_for_players(&pair.desktop, 2);
    let moves = || std::fs::read_to_string(recording).unwrap().matches(r#""action":"input""#).count();
    pair.desktop.wait_for("both to walk and stop", |_| moves() >= 4);
    pair.desktop.click(pair.twin.rect("Stop").center());
    pair.desktop.wait_for("the windows to close", |desktop| desktop.windows_named("^Player ").is_empty());
    assert!(pair.workspace.bytes() == saved && !pair.desktop.log().contains("ERROR"), "{}", pair.desktop.log());

    pair.desktop.xdotool(&format!("windowfocus --sync {} key ctrl+s", pair.desktop.window));
    pair.wait_until_unsaved_is(false);
    let status = run_server(&[pair.workspace.project().to_str().unwrap(), "--replay", recording, "--unpaced"]);
    let players = status["players"].as_array().unwrap();
    assert_eq!(players.len(), 2);
    assert!(players.iter().all(|it| it["position"][2].as_f64().unwrap() < Workspace::START.z), "{status}");

    pair.desktop.xdotool("key ctrl+F5");
    wait_for_players(&pair.desktop, 2);
    pair.desktop.kill();
    pair.desktop.wait_for("the windows to close", |desktop| desktop.windows_named("^Player ").is_empty());
}
