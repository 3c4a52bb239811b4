//! The types file keeps all that it holds, and refuses descriptions that make no sense.

use jarvig_core::internal::game_types::ComponentTypes;
use jarvig_core::serde_json::{Value, json};
use proptest::prelude::*;

use super::random::dice;
use super::{thing, try_thing, types_text};
use crate::{fuzz_checks, generate};

fn parsed(types: &[Value]) -> ComponentTypes {
    ComponentTypes::parse(types_text(json!(types)).as_bytes()).unwrap().0
}

#[track_caller]
fn assert_written_as(types: &ComponentTypes, mut expected: Vec<Value>) {
    expected.sort_by_key(|it| it["name"].as_str().unwrap().to_owned());
    assert_eq!(String::from_utf8(types.to_bytes().unwrap()).unwrap(), types_text(json!(expected)));
}

proptest! {
    #![proptest_config(generate::config(40))]

    #[test]
    fn any_types_come_back_byte_for_byte_and_in_order(mut dice in dice()) {
        let mut types = dice.types();
        prop_assert!(fuzz_checks::types(types_text(json!(types)).as_bytes()));
        types.reverse();
        assert_written_as(&parsed(&types), types);
    }

    #[test]
    fn unknown_keys_stay_in_their_objects_when_types_come_and_go(mut dice in dice()) {
        let mut expected = dice.types();
        let mut types = parsed(&expected);
        let removed = expected.remove(dice.below(expected.len()));
        types.remove(removed["name"].as_str().unwrap());
        let added = ["a.First", "game.Type01b", "z.Last"].map(|name| dice.type_named(name));
        for spec in parsed(&added).iter() {
            types.insert(spec.clone()).unwrap();
        }
        expected.extend(added);
        assert_written_as(&types, expected);
    }

    #[test]
    fn an_update_replaces_only_the_types_of_its_own_package(mut dice in dice()) {
        let in_file = dice.types();
        let fields = json!([{"key": "on", "type": "flag"}]);
        let derived = ["game.Type00", "coins.New"].map(|name| json!({"name": name, "package": "coins", "fields": fields}));
        let updated = parsed(&in_file).updated_from(&parsed(&derived));
        prop_assert_eq!(updated.differences(&updated.updated_from(&parsed(&derived))).count(), 0);
        let kept = in_file.into_iter().filter(|it| it["package"] != "coins" && it["name"] != "game.Type00");
        assert_written_as(&updated, kept.chain(derived).collect());
    }
}

#[test]
fn each_bad_description_is_one_error_with_a_place() {
    for (field, cause) in [
        (json!({"key": "a.b", "type": "flag"}), "letters, digits"),
        (json!({"key": "$entity", "type": "text"}), "letters, digits"),
        (json!({"key": "version", "type": "u8"}), "every component has already"),
        (json!({"key": "a", "aliases": ["a"], "type": "u8"}), "more than once"),
        (json!({"key": "a", "type": "flaot"}), "flaot"),
        (json!({"key": "a", "type": "f32", "min": 2, "max": 1}), "leaves no number"),
        (json!({"key": "a", "type": "u8", "min": 300}), "leaves no number"),
        (json!({"key": "a", "type": "i32", "min": 0.2, "max": 0.8}), "leaves no number"),
        (json!({"key": "a", "type": "choice"}), "at least one name"),
        (json!({"key": "a", "containers": ["option"], "type": "entity"}), "`null` already"),
        (json!({"key": "a", "containers": ["list"], "type": "u8", "default": [1, 256]}), "from 0 to 255, not 256"),
    ] {
        let problems = try_thing(json!([field])).unwrap_err();
        assert_eq!(problems.len(), 1, "{problems}");
        assert!(problems[0].place.is_some() && problems.to_string().contains(cause), "{problems}");
    }
}

#[test]
fn a_new_component_fits_a_range_at_the_edge_of_its_type() {
    let spec = thing(json!([
        {"key": "high", "type": "i64", "min": i64::MAX},
        {"key": "low", "type": "i64", "max": i64::MIN},
        {"key": "highest", "type": "u64", "min": u64::MAX},
        {"key": "tenth", "type": "vec2", "min": 0.1},
    ]));
    let expected = json!({"high": i64::MAX, "low": i64::MIN, "highest": u64::MAX, "tenth": [0.1, 0.1]});
    assert_eq!(spec.default_component().json().to_value(), expected);
    assert_eq!(spec.value_type().first_error(spec.default_component().json()), None);
}
