//! Setting one part of a component changes that part, and nothing else.

use jarvig_core::component::GameData;
use jarvig_core::internal::game_types::TypeSpec;
use jarvig_core::serde_json::{Value, json};
use proptest::prelude::*;

use super::random::{Dice, dice, fields_of};
use super::{data, thing, tree};
use crate::generate;

fn set(spec: &TypeSpec, fields: &Value, path: &str, value: Value) -> Result<Value, String> {
    spec.with_field(&data(spec.name(), fields), path, tree(&value)).map(|data| data.json().to_value())
}

fn chest() -> TypeSpec {
    let item = json!([
        {"key": "count", "aliases": ["amount"], "type": "u8", "default": 1},
        {"key": "label", "type": "text"},
    ]);
    thing(json!([
        {"key": "loot", "containers": ["list"], "type": "struct", "fields": item},
        {"key": "prize", "containers": ["option"], "type": "struct", "fields": item},
        {"key": "lid", "type": "struct", "fields": item, "default": {"count": 7}},
        {"key": "path", "containers": ["list"], "type": "vec2", "max": 9},
        {"key": "grid", "containers": ["list", "list"], "type": "u8"},
    ]))
}

/// A path to a part that `whole` has, and a new value for it.
fn part_of(dice: &mut Dice, holder: &Value, whole: &Value) -> (Vec<String>, Value) {
    let field = dice.pick(fields_of(holder));
    let key = field["key"].as_str().unwrap();
    let mut path = vec![key.to_owned()];
    let mut part = &whole[key];
    let containers = field["containers"].as_array().map_or(&[][..], Vec::as_slice);
    for (entered, container) in containers.iter().enumerate() {
        if part.is_null() || part == &json!([]) || dice.one_in(4) {
            return (path, dice.value_inside(field, entered));
        } else if container == "list" {
            let index = dice.below(part.as_array().unwrap().len());
            path.push(index.to_string());
            part = &part[index];
        }
    }
    if field["type"] != "struct" {
        return (path, dice.value_inside(field, containers.len()));
    }
    let (rest, value) = part_of(dice, field, part);
    ([path, rest].concat(), value)
}

proptest! {
    #![proptest_config(generate::config(150))]

    #[test]
    fn a_game_sees_the_new_part_and_the_same_rest(mut dice in dice()) {
        let described = dice.type_named("test.Thing");
        prop_assume!(!fields_of(&described).is_empty());
        let spec = thing(described["fields"].clone());
        let seen = |fields: &Value| spec.value_type().completed(&tree(fields)).to_value();
        let mut fields = dice.members(&described);
        for _ in 0..4 {
            let (steps, value) = part_of(&mut dice, &described, &seen(&fields));
            let path = steps.join(".");
            let pointer = format!("/{}", steps.join("/"));
            let changed = set(&spec, &fields, &path, value.clone()).unwrap();
            let report = spec.value_type().check(&tree(&changed));
            prop_assert_eq!((report.errors, report.unused_keys), (vec![], vec![]));

            let mut expected = seen(&fields);
            *expected.pointer_mut(&pointer).unwrap() = value;
            prop_assert_eq!(seen(&changed), seen(&expected), "{}", path);

            let wrong = json!([[[[[true]]]]]);
            prop_assert!(set(&spec, &fields, &path, wrong).unwrap_err().contains(&path));
            fields = changed;
        }
    }
}

#[test]
fn only_the_named_part_is_written() {
    let items = json!([{"x": 0, "amount": 2, "count": 3}, {"amount": 4}]);
    for (before, path, value, expected) in [
        (json!({}), "lid.label", json!("a"), json!({"lid": {"label": "a"}})),
        (json!({}), "lid", json!({"label": "a"}), json!({"lid": {"count": 7, "label": "a"}})),
        (json!({"prize": null}), "prize.label", json!("a"), json!({"prize": {"count": 1, "label": "a"}})),
        (json!({}), "loot.0.count", json!(5), json!({"loot": [{"count": 5, "label": ""}]})),
        (json!({"path": [[1, 2]]}), "path.1.y", json!(5), json!({"path": [[1, 2], [0, 5]]})),
        (json!({}), "grid.0.0", json!(5), json!({"grid": [[5]]})),
        (json!({"loot": items}), "loot.1.count", json!(5), json!({"loot": [items[0], {"count": 5}]})),
    ] {
        assert_eq!(set(&chest(), &before, path, value).unwrap().to_string(), expected.to_string());
    }
}

#[test]
fn a_bad_path_or_value_is_refused_by_name() {
    let before = json!({"path": [[1, 2]], "loot": [{"x": 0}]});
    for (path, value, cause) in [
        ("lid.cuont", json!(1), "did you mean `count`"),
        ("lid.amount", json!(1), "now called `count`"),
        ("lid", json!({"lable": "a"}), "`lid.lable` is not a field of this type; did you mean `label`?"),
        ("loot", json!([{"x": 0, "lable": "a"}]), "`loot.0.lable` is not a field"),
        ("path.0.y", json!(10), "`path.0.1` must be at most 9, not 10"),
        ("path.0.2", json!(1), "no element \"2\""),
        ("path.0.x.x", json!(1), "a field that has none"),
        ("path.2", json!([1, 1]), "no element \"2\""),
        ("loot..count", json!(1), "is not a path"),
    ] {
        let error = set(&chest(), &before, path, value).unwrap_err();
        assert!(error.contains(cause), "{path}: {error}");
    }
}

#[test]
fn many_bad_items_are_mended_one_at_a_time_and_hide_no_new_one() {
    let mut fields = json!({"loot": vec![json!({"count": -1, "x": 0}); 30]});
    assert!(set(&chest(), &fields, "lid.count", json!(300)).is_err());
    assert!(set(&chest(), &fields, "loot.29.label", json!(1)).is_err());
    for index in 0..29 {
        fields = set(&chest(), &fields, &format!("loot.{index}.count"), json!(1)).unwrap();
    }
    let without_first = json!(fields["loot"].as_array().unwrap()[1..]);
    assert_eq!(set(&chest(), &fields, "loot", without_first.clone()).unwrap()["loot"], without_first);
}

#[test]
fn with_no_description_index_zero_starts_a_list() {
    let data = GameData::new("test.Thing").unwrap().with_field("loot.0.count", 2).unwrap();
    assert_eq!(data.with_field("loot.1", true).unwrap().field("loot"), Some(json!([{"count": 2}, true])));
}
