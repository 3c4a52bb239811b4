//! JSON Schemas of our files, made from the field descriptions, for text editors and other tools.
//!
//! A schema cannot say what lies between fields or entities, so a file that passes may still fail `jarvig validate`.

use serde_json::{Map, Value, json};

use crate::format::fields::{Field, FieldRef, Range, Record, Tag, Unit, Variant, value_text};
use crate::level::entity::Entity;

const UUID_PATTERN: &str = "^[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8][0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12}$";

/// The schema of a whole file. `defaults` is its top record, as new.
pub fn file_schema(title: &str, tags: &[Tag], defaults: &dyn Record) -> Value {
    let head = json!({ "$schema": "https://json-schema.org/draft/2020-12/schema", "title": title });
    with(head, object(tags, defaults))
}

fn with(mut schema: Value, more: Value) -> Value {
    if let (Some(schema), Value::Object(more)) = (schema.as_object_mut(), more) {
        schema.extend(more);
    }
    schema
}

fn constants(tags: &[Tag]) -> Map<String, Value> {
    let value = |tag| match tag {
        Tag::Text(_, text) => json!(text),
        Tag::Number(_, number) => json!(number),
    };
    tags.iter().map(|&tag| (tag.key().to_owned(), json!({ "const": value(tag) }))).collect()
}

/// Further keys are allowed, since they are kept.
fn object(tags: &[Tag], defaults: &dyn Record) -> Value {
    let info = defaults.info();
    let mut properties = constants(tags);
    for (index, field) in info.fields.iter().enumerate() {
        properties.insert(field.key.to_owned(), property(field, defaults.field(index)));
    }
    let required = info.fields.iter().filter(|field| !field.optional).map(|field| field.key);
    let required: Vec<&str> = tags.iter().map(|tag| tag.key()).chain(required).collect();
    json!({ "description": info.doc, "type": "object", "properties": properties, "required": required })
}

fn property(field: &Field, default: FieldRef) -> Value {
    let description = match field.unit {
        Unit::None => field.doc.to_owned(),
        unit => format!("{} In {}.", field.doc, format!("{unit:?}").to_lowercase()),
    };
    let mut schema = with(value(field, default), json!({ "description": description }));
    if field.optional {
        schema["default"] = serde_json::from_str(&value_text(default)).unwrap_or_default();
    }
    schema
}

fn value(field: &Field, default: FieldRef) -> Value {
    let numbers = |count: usize| json!({ "type": "array", "items": number("number", field.range), "minItems": count, "maxItems": count });
    match default {
        FieldRef::Bool(_) => json!({ "type": "boolean" }),
        FieldRef::Integer(_) if !field.one_of.is_empty() => json!({ "enum": field.one_of }),
        FieldRef::Integer(_) => number("integer", field.range),
        FieldRef::F32(_) | FieldRef::F64(_) => number("number", field.range),
        FieldRef::F32s(values) => numbers(values.len()),
        FieldRef::F64s(values) => numbers(values.len()),
        FieldRef::Text(_) => json!({ "type": "string", "minLength": u8::from(!field.may_be_empty) }),
        FieldRef::Uuid(_) => json!({ "type": "string", "pattern": UUID_PATTERN }),
        FieldRef::OptionalEntity(_) => json!({ "type": ["string", "null"], "pattern": UUID_PATTERN }),
        FieldRef::Choice(choice) => {
            let absent = choice.chosen().is_none().then_some(Value::Null);
            json!({ "enum": choice.names().iter().map(|name| json!(name)).chain(absent).collect::<Vec<_>>() })
        }
        FieldRef::Record(record) => object(&[], record),
        FieldRef::Variant(variant) => alternatives(variant),
        FieldRef::List(list) => json!({ "type": "array", "items": value(field, list.example().view()) }),
        FieldRef::FloatSamples(_) | FieldRef::ByteSamples(_) => {
            json!({ "type": "string", "contentEncoding": "base64" })
        }
        FieldRef::Stream => json!({ "type": "array", "items": object(&[], &Entity::default()) }),
    }
}

fn number(kind: &str, range: Range) -> Value {
    let keys = if range.exclusive { ["exclusiveMinimum", "exclusiveMaximum"] } else { ["minimum", "maximum"] };
    let mut schema = json!({ "type": kind });
    for (key, bound) in keys.into_iter().zip([range.min, range.max]).filter(|(_, bound)| bound.is_finite()) {
        schema[key] = if bound.fract() == 0.0 { json!(bound as i64) } else { json!(bound) };
    }
    schema
}

/// With `if` and `then`, a validator names the wrong field. With `oneOf` it could only say that nothing matched.
fn alternatives(variant: &dyn Variant) -> Value {
    let (mut known, mut rules) = (Vec::new(), Vec::new());
    for (index, alternative) in variant.alternatives().iter().enumerate() {
        let keys: Vec<&str> = alternative.tags.iter().map(|tag| tag.key()).collect();
        let is_this = json!({ "properties": constants(alternative.tags), "required": keys });
        rules.push(json!({ "if": is_this, "then": object(&[], variant.example(index).record()) }));
        known.push(is_this);
    }
    json!({ "type": "object", "anyOf": known, "allOf": rules })
}
