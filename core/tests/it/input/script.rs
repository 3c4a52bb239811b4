//! Input scripts.

use jarvig_core::Input;
use jarvig_core::glam::DVec2;
use jarvig_core::internal::input::{InputMap, InputScript};

use super::map_of;

const SCRIPT: &str = r#"{"tick": 1, "Move": [0, 1], "Jump": true}
{"Jump": false, "tick": 2, "MoveUp": 0.5}
{"tick": 2, "MoveUp": -1}
"#;

fn steps(bytes: &[u8]) -> Vec<Input> {
    let mut script = InputScript::parse(bytes, &InputMap::default()).unwrap();
    (0..5).map(|_| script.latch()).collect()
}

#[test]
fn a_value_holds_from_its_tick_until_a_later_line_changes_it() {
    let walks = Input::default().with("Move", DVec2::Y);
    let sinks = walks.clone().with("MoveUp", -1.0);
    let expected = [Input::default(), walks.with("Jump", true), sinks.clone(), sinks.clone(), sinks];
    assert_eq!(steps(SCRIPT.as_bytes()), expected);
    assert_eq!(steps(b""), vec![Input::default(); 5]);
}

#[test]
fn a_script_reads_as_people_type_and_save_it() {
    let utf16: Vec<u8> = format!("\u{feff}{SCRIPT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(steps(&utf16), steps(SCRIPT.as_bytes()));
    for text in [
        format!("\u{feff}{}", SCRIPT.replace('\n', " \r\n\r\n\t")),
        SCRIPT.replace('\n', "\r"),
        SCRIPT.replace('\n', "\n\u{feff}"),
        SCRIPT.trim_end().replace(": 2", ": 2.0"),
    ] {
        assert_eq!(steps(text.as_bytes()), steps(SCRIPT.as_bytes()), "{text:?}");
    }
}

#[test]
fn each_mistake_is_refused_with_its_line_and_cause() {
    for (line, cause) in [
        (r#"{"tick": 9, "jump": true}"#, "did you mean `Jump`?"),
        (r#"{"tick": 9, "Fire": true}"#, r#"there is no action "Fire""#),
        (r#"{"tick": 9, "Jump": 1}"#, "`Jump` is a button, so it takes true or false, not 1"),
        (r#"{"tick": 9, "MoveUp": "1"}"#, "`MoveUp` is an axis"),
        (r#"{"tick": 9, "MoveUp": 1e999}"#, "`MoveUp` is an axis"),
        (r#"{"tick": 9, "Move": [0, 1, 0]}"#, "`Move` is a vector"),
        (r#"{"tick": 1, "Jump": true}"#, "tick 1 comes after tick 2"),
        (r#"{"tick": -1}"#, "must be a whole number, 0 or more, not -1"),
        (r#"{"tick": 2.5}"#, "must be a whole number"),
        (r#"{"Jump": true}"#, "has no `tick`"),
        (r#"{"tick": 9, "Use": true, "Use": false}"#, "duplicate key"),
        (r#"{"tick": 9, "Use": true"#, "this line ends before its object does"),
        (r#"[{"tick": 9}]"#, "this line is an array"),
        (r#"{"tick": 9} {"tick": 10}"#, "each line is one JSON object"),
    ] {
        let problems = InputScript::parse(format!("{SCRIPT}\n{line}\n").as_bytes(), &InputMap::default()).unwrap_err();
        assert!(problems.to_string().contains(cause), "no {cause:?} in {problems}");
        assert_eq!((problems.len(), problems[0].place.as_ref().unwrap().line()), (1, 5), "{problems}");
    }
}

#[test]
fn a_projects_own_actions_can_be_scripted() {
    let map = map_of(&[r#"{"name": "Fire", "kind": "button"}"#]);
    assert!(InputScript::parse(br#"{"tick": 0, "Fire": true}"#, &map).unwrap().latch().held("Fire"));
}

#[test]
fn another_kind_of_file_does_not_flood_the_log() {
    let level = jarvig_core::LevelDocument::lit("Yard").to_bytes();
    assert_eq!(InputScript::parse(&level, &InputMap::default()).unwrap_err().len(), 20);
}
