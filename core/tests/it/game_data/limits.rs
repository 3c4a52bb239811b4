//! Each limit lets its last value through, and refuses the next.

use jarvig_core::component::GameData;
use jarvig_core::internal::game_types::ComponentTypes;
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Edit, Entity, LevelDocument, SceneWorld, limits};

use super::{after, data, thing, tree, try_thing, types_text};

#[track_caller]
fn assert_over_limit<T>(outcome: Result<T, impl ToString>) {
    let message = outcome.err().expect("it was accepted").to_string();
    assert!(message.contains("the limit of"), "{message}");
}

fn comes_back(entity: Entity) -> bool {
    let level = after(&LevelDocument::new("Yard"), [Edit::Create(entity)]);
    LevelDocument::parse(&level.to_bytes()).unwrap() == level
}

#[test]
fn components_on_one_entity() {
    let mut entity = Entity::new("Full");
    let tag = |index| data(&format!("tag.T{index}"), &json!({}));
    entity.components.extend((0..limits::GAME_COMPONENTS_PER_ENTITY).map(|index| tag(index).into()));
    assert!(comes_back(entity.clone()));
    entity.set(tag(usize::MAX));
    assert_over_limit(SceneWorld::new_session().apply("Create", [Edit::Create(entity)]));
}

#[test]
fn the_name_of_a_type() {
    let longest = format!("a.{}", "b".repeat(limits::TYPE_NAME_BYTES - 2));
    assert!(comes_back(Entity::new("Long").with(GameData::new(&longest).unwrap())));
    assert_over_limit(GameData::new(&format!("{longest}c")));
}

#[test]
fn the_depth_of_a_value() {
    // The level, its entities, the entity, its components and the component are five.
    let deepest = (5..limits::JSON_DEPTH).fold(json!(1), |inner, _| json!([inner]));
    let empty = GameData::new("test.Thing").unwrap();
    assert!(comes_back(Entity::new("Deep").with(empty.with_field("a", deepest.clone()).unwrap())));
    assert_over_limit(empty.with_field("a.b", deepest));
}

#[test]
fn the_depth_of_a_type() {
    let nested = |depth| {
        let innermost = json!([{"key": "a", "type": "vec3", "default": [1, 2, 3]}]);
        (1..depth).fold(innermost, |fields, _| json!([{"key": "a", "type": "struct", "fields": fields}]))
    };
    assert!(comes_back(Entity::new("Deep").with(thing(nested(limits::TYPE_DEPTH)).default_component())));
    assert_over_limit(try_thing(nested(limits::TYPE_DEPTH + 1)));
}

fn list_of_blanks(key: &str, count: usize, fields: Value) -> Value {
    json!({"key": key, "containers": ["list"], "type": "struct", "fields": fields, "default": vec![json!({}); count]})
}

#[test]
fn the_defaults_of_a_type() {
    let ten_thousand = list_of_blanks("a", 100, json!([list_of_blanks("a", 100, json!([]))]));
    let most = |key| list_of_blanks(key, 60, json!([ten_thousand]));
    thing(json!([most("one")]));
    assert_over_limit(try_thing(json!([most("one"), most("two")])));

    let hidden = json!({"key": "b", "type": "struct", "fields": [most("a")], "default": {"a": vec![json!({}); 200]}});
    assert_over_limit(try_thing(json!([hidden])));
    let long_text = json!([{"key": "a", "type": "text", "default": "x".repeat(100_000)}]);
    assert_over_limit(try_thing(json!([list_of_blanks("a", 1000, long_text)])));

    let spec = thing(json!([list_of_blanks("all", 0, json!([ten_thousand]))]));
    assert_over_limit(spec.with_field(&spec.default_component(), "all", tree(&json!(vec![json!({}); 10_000]))));
}

#[test]
fn the_size_of_a_types_file() {
    let with_doc = |length| types_text(json!([{"name": "a.A", "doc": "x".repeat(length)}]));
    let largest = with_doc(limits::TYPES_FILE_BYTES as usize + 1 - with_doc(1).len());
    let mut types = ComponentTypes::parse(largest.as_bytes()).unwrap().0;
    assert!(types.to_bytes().unwrap() == largest.as_bytes());
    assert_over_limit(ComponentTypes::parse(format!("{largest} ").as_bytes()));
    types.insert(thing(json!([]))).unwrap();
    assert_over_limit(types.to_bytes());
}
