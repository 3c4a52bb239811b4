//! Binding a real key in a real window, and then playing with it.

use super::{Pair, difference};
use crate::harness::Workspace;

#[test]
fn a_modifier_key_is_bound_by_pressing_it_and_the_next_play_jumps_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let recording = folder.path().join("run.jarvigreplay");
    let mut pair = Pair::open(Workspace::walking, &["--record", recording.to_str().unwrap()]);
    for label in ["Game", "Input Bindings…", "Jump"] {
        pair.choose(&[label]);
        pair.desktop.wait_for_rest();
    }
    let (row, save) = (pair.twin.rect("Rebind Pad South (A)"), pair.twin.rect("Save Bindings"));
    let before = pair.desktop.picture(row);
    pair.choose(&["Rebind Space"]);
    pair.desktop.wait_for("the dialog to listen", |desktop| difference(&desktop.picture(row), &before) > 0.5);
    pair.desktop.xdotool("key Alt_L");
    pair.desktop.wait_for_rest();
    pair.desktop.click(save.center());
    pair.desktop.wait_for_log("Saved the bindings");
    let file = std::fs::read_to_string(pair.workspace.project().join("Config/Input.jarviginput")).unwrap();
    assert!(file.contains("AltLeft") && !file.contains("Space"), "{file}");

    let recorded = |text: &str| std::fs::read_to_string(&recording).unwrap_or_default().contains(text);
    pair.desktop.xdotool("key F5");
    pair.desktop.wait_for("the game", |_| recorded(r#""step""#));
    pair.desktop.xdotool("key space");
    pair.desktop.wait_for("Space's other action", |_| recorded(r#""MoveUp""#));
    assert!(!recorded(r#""Jump""#));
    pair.desktop.xdotool("key Alt_L");
    pair.desktop.wait_for("the jump", |_| recorded(r#""Jump""#));
    pair.desktop.xdotool("key F8");
    pair.desktop.wait_for_log("Stopped. The level is as it was");
    pair.quit();
}
