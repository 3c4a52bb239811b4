//! The JSON Schema of game components: of any one, and of those that a project describes.

use serde_json::{Map, Value, json};

use super::{UUID_PATTERN, merged, number};
use crate::format::fields::Range;
use crate::format::values::{ChoiceSpec, FieldSpec, Leaf, Shape, ValueType};
use crate::level::game_data::TypeSpec;
use crate::limits;

/// The tags that make a component a game's.
pub fn any_game_component() -> Value {
    let name = json!({ "type": "string", "pattern": r"^[^.]+(\.[^.]+)+$", "maxLength": limits::TYPE_NAME_BYTES });
    json!({
        "description": "A component that a game or a designer defines.",
        "properties": { "type": name, "version": { "const": 1 } },
        "required": ["type", "version"],
    })
}

/// The tags that select this type, and the schema of a component that has them.
pub fn described(spec: &TypeSpec) -> (Value, Value) {
    let tags = json!({ "type": { "const": spec.name() }, "version": { "const": 1 } });
    let schema = merged(value(spec.value_type()), json!({ "description": spec.root.doc }));
    (json!({ "properties": tags, "required": ["type", "version"] }), schema)
}

fn value(value_type: ValueType) -> Value {
    match value_type.shape() {
        Shape::List(item) => json!({ "type": "array", "items": value(item) }),
        Shape::Option(inner) => json!({ "if": { "type": "null" }, "else": value(inner) }),
        Shape::Struct(fields) => object(fields),
        Shape::Leaf(leaf) => leaf_value(leaf, value_type.field),
    }
}

/// No field is required, and unknown keys are allowed, as they are in a level.
fn object(fields: &[FieldSpec]) -> Value {
    let mut properties = Map::new();
    for field in fields {
        let description = match field.unit.as_str() {
            "" => field.doc.clone(),
            unit => format!("{} In {unit}.", field.doc).trim_start().to_owned(),
        };
        // The default as it is declared: filled in, it could be far larger than the types file.
        let default = match field.value_type().shape() {
            Shape::Leaf(_) => field.default_value(),
            _ => field.default.clone(),
        };
        let mut schema = merged(value(field.value_type()), json!({ "description": description }));
        if field.value_type().first_error(&default).is_none() {
            schema["default"] = default.to_value();
        }
        properties.insert(field.key.clone(), schema);
        for alias in &field.aliases {
            let description = format!("An earlier name of `{}`.", field.key);
            properties.insert(alias.clone(), json!({ "description": description, "deprecated": true }));
        }
    }
    json!({ "type": "object", "properties": properties })
}

fn leaf_value(leaf: Leaf, field: &FieldSpec) -> Value {
    match (leaf, leaf.length()) {
        (Leaf::Flag, _) => json!({ "type": "boolean" }),
        (Leaf::Text | Leaf::Asset, _) => json!({ "type": "string" }),
        (Leaf::Choice, _) => json!({ "enum": field.choices.iter().flat_map(ChoiceSpec::names).collect::<Vec<_>>() }),
        (Leaf::Entity, _) => json!({
            "type": ["object", "null"],
            "properties": { "$entity": { "type": "string", "pattern": UUID_PATTERN } },
            "required": ["$entity"],
            "additionalProperties": false,
        }),
        (_, Some(length)) => {
            json!({ "type": "array", "items": one_number(field), "minItems": length, "maxItems": length })
        }
        (_, None) => one_number(field),
    }
}

fn one_number(field: &FieldSpec) -> Value {
    if let Some((least, most)) = field.leaf.integer_bounds() {
        let least = least.max(field.min.ceil() as i128).min(most);
        let most = most.min(field.max.floor() as i128).max(least);
        return json!({ "type": "integer", "minimum": least, "maximum": most });
    }
    let min = if field.min == f64::MIN { f64::NEG_INFINITY } else { field.min };
    let max = if field.max == f64::MAX { f64::INFINITY } else { field.max };
    number("number", Range { min, max, exclusive: false })
}
