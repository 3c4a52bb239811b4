//! Game components as levels and types files hold them. No Rust type is derived here: it would register for every
//! test in this binary.

mod checking;
mod limits;
mod merging;
mod random;
mod random_levels;
mod setting;
mod types_file;

use jarvig_core::component::GameData;
use jarvig_core::internal::game_types::{ComponentTypes, TypeSpec};
use jarvig_core::internal::json::Json;
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Edit, LevelDocument, Problems, SceneWorld};

use crate::wish::link;

pub const TYPES_FILE: &str = "Config/Components.jarvigtypes";

/// The text of a types file, laid out as it is written.
pub fn types_text(types: Value) -> String {
    format!("{:#}\n", json!({"schema": "jarvig.types", "format_version": 1, "types": types}))
}

pub fn data(type_name: &str, fields: &Value) -> GameData {
    GameData::from_fields(type_name, tree(fields)).unwrap()
}

fn tree(value: &Value) -> Json {
    Json::from_value(value).unwrap()
}

/// The type `test.Thing`, with these fields.
fn try_thing(fields: Value) -> Result<TypeSpec, Problems> {
    let (types, _) = ComponentTypes::parse(types_text(json!([{"name": "test.Thing", "fields": fields}])).as_bytes())?;
    Ok(types.get("test.Thing").unwrap().clone())
}

fn thing(fields: Value) -> TypeSpec {
    try_thing(fields).unwrap()
}

fn after(level: &LevelDocument, edits: impl IntoIterator<Item = Edit>) -> LevelDocument {
    let mut world = SceneWorld::from_document(level);
    world.apply("Edit", edits).unwrap();
    world.to_document()
}
