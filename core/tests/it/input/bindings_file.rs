//! `Config/Input.jarviginput`.

use jarvig_core::internal::input::{ActionKind, Binding, Control, InputAction, InputMap, Key};
use jarvig_core::{Level, Project, limits};

use super::{file_of, map_of};

const FROZEN: &str = include_str!("../../frozen/Config/Input.jarviginput");

fn controls(map: &InputMap, action: &str) -> Vec<&'static str> {
    map.get(action).unwrap().bindings.iter().map(|binding| binding.control.name()).collect()
}

#[test]
fn the_frozen_file_comes_back_byte_for_byte_and_replaces_only_what_it_lists() {
    let (map, warnings) = InputMap::parse(FROZEN.as_bytes()).unwrap();
    assert!(warnings.is_empty(), "{warnings}");
    assert_eq!(String::from_utf8(map.to_bytes().unwrap()).unwrap(), FROZEN);
    assert_eq!(controls(&map, "Jump"), ["MouseRight", "PadLeftTrigger"]);
    assert_eq!(controls(&map, "Use"), ["KeyF", "PadWest"]);
    let names: Vec<&str> = map.actions.iter().map(|action| action.name.as_str()).collect();
    assert_eq!(names, ["Move", "Look", "MoveUp", "Sprint", "Jump", "Use", "Pause", "Engage", "Zoom", "Aim"]);
}

#[test]
fn a_file_reads_as_people_type_and_save_it() {
    let clean = InputMap::parse(FROZEN.as_bytes()).unwrap().0;
    let utf16: Vec<u8> = format!("\u{feff}{FROZEN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", FROZEN.replace('\n', "\r\n\r\n")).into_bytes();
    for bytes in [utf16, windows, FROZEN.replace("MouseRight", "mouseright").into_bytes()] {
        assert_eq!(InputMap::parse(&bytes).unwrap().0, clean);
    }
    let short = map_of(&[r#"{"name": "Use", "kind": "button", "bindings": [{"control": "e"}, {"control": "7"}]}"#]);
    assert_eq!(controls(&short, "Use"), ["KeyE", "Digit7"]);
}

#[test]
fn every_control_has_a_name_of_its_own() {
    assert!(Control::all().all(|control| Control::from_name(control.name()) == Some(control)));
    assert_eq!([Key::from_code("KeyW"), Key::from_code("SuperLeft")], [Some(Key::KeyW), Some(Key::MetaLeft)]);
    assert_eq!(Key::from_code("MediaStop"), None);
}

#[test]
fn unknown_keys_stay_with_their_action_and_binding_when_others_are_removed() {
    let mut map = map_of(&[
        r#"{"name": "First", "kind": "button", "note": "goes"}"#,
        r#"{"name": "Fire", "by": "Ann", "kind": "button", "bindings": [
            {"control": "KeyA", "note": "goes too"}, {"control": "KeyB", "note": "stays"}]}"#,
    ]);
    map.actions.retain(|action| action.name != "First");
    map.actions.last_mut().unwrap().bindings.remove(0);
    let written: String = String::from_utf8(map.to_bytes().unwrap()).unwrap().split_whitespace().collect();
    let expected = r#"[{"name":"Fire","by":"Ann","kind":"button","bindings":[{"control":"KeyB","note":"stays"}]}]}"#;
    assert!(written.ends_with(expected), "{written}");
}

#[test]
fn each_mistake_is_refused_with_its_line_and_cause() {
    let bound = |kind: &str, binding: &str| format!(r#"{{"name": "Fire", "kind": "{kind}", "bindings": [{binding}]}}"#);
    let named = |name: &str| format!(r#"{{"name": "{name}", "kind": "button"}}"#);
    let too_many = vec![r#"{"control": "KeyA"}"#; limits::BINDINGS_PER_ACTION + 1].join(",");
    for (action, cause) in [
        (bound("button", r#"{"control": "Spaec"}"#), "did you mean `Space`?"),
        (bound("button", r#"{"control": "MouseMove"}"#), "cannot be `MouseMove` on a button action"),
        (bound("button", r#"{"control": "KeyA", "mode": "rate"}"#), "must be `held` for `KeyA`"),
        (bound("vector", r#"{"control": "MouseMove", "mode": "held"}"#), "must be `delta` for `MouseMove`"),
        (bound("vector", r#"{"control": "PadLeftStick", "mode": "delta"}"#), "must be `held` or `rate`"),
        (bound("vector", r#"{"control": "PadLeftStick", "dead_zone": 1}"#), "must be from 0 to 0.95"),
        (bound("axis", r#"{"control": "KeyA", "scale": [1]}"#), "must hold 2 numbers"),
        (bound("axis", r#"{"control": "KeyA", "scale": [1e999, 0]}"#), "finite"),
        (bound("axis", "{}"), "control` is missing"),
        (bound("bool", ""), "expected one of: button, axis, vector"),
        (bound("button", &too_many), "at most 32 bindings"),
        (named("Move"), "must be `vector`, as the default action Move is"),
        (named("tick"), "input scripts use that key"),
        (named(""), "must not be empty"),
        (named("Fire\\u001b[2J"), "only letters, digits"),
        (named(&"x".repeat(65)), "at most 64 bytes"),
    ] {
        let problems = InputMap::parse(file_of(&[&action]).as_bytes()).unwrap_err();
        assert!(problems.to_string().contains(cause), "no {cause:?} in {problems}");
        assert_eq!(problems[0].place.as_ref().unwrap().line(), 2, "{problems}");
    }
    let crowd: Vec<String> = (0..=limits::INPUT_ACTIONS).map(|number| named(&format!("A{number}"))).collect();
    for (text, cause) in [
        (file_of(&[&named("Fire"), &named("Fire")]), r#"lists "Fire" twice"#),
        (file_of(&[&named("jump")]), r#""jump", which differs from "Jump" only in letter case"#),
        (file_of(&crowd.iter().map(String::as_str).collect::<Vec<_>>()), "at most 256 actions"),
        (FROZEN.replace("\"format_version\": 1", "\"format_version\": 2"), "newer format version"),
        (FROZEN.replace("jarvig.input", "jarvig.level"), "not a JARVIG bindings file"),
    ] {
        let problems = InputMap::parse(text.as_bytes()).unwrap_err();
        assert!(problems.to_string().contains(cause), "no {cause:?} in {problems}");
    }
}

#[test]
fn a_change_starts_from_the_file_on_disk_and_never_writes_a_bad_one_or_over_one() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path()).unwrap();
    let path = project.folder().join("Config").join("Input.jarviginput");
    let add = |name: &str| {
        let mut action = InputAction::new(name, ActionKind::Button);
        action.bindings.push(Binding::new(Control::Key(Key::KeyR)));
        InputMap::change(&project, |map| {
            map.insert(action);
            Ok(())
        })
    };
    assert_eq!(InputMap::change(&project, |_| Ok(())).unwrap(), InputMap::default());
    assert!(add("two words").is_err() && !path.exists());

    std::fs::write(&path, FROZEN).unwrap();
    let map = add("Reload").unwrap();
    assert!(map.get("Zoom").is_some() && map.get("Reload").is_some());
    assert_eq!(InputMap::of(Some(&project)).unwrap(), map);

    std::fs::write(&path, &FROZEN[..200]).unwrap();
    assert_eq!(add("Crouch").unwrap_err()[0].file.as_ref(), Some(&path));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), FROZEN[..200]);
    assert!(InputMap::of(Some(&project)).is_err());
    assert!(Level::open(folder.path()).unwrap().problems.has_errors(), "the level opens, and tells of it");
}
