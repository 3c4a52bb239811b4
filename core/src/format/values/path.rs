//! Getting and setting one part of a game's value by dotted path, such as `loot.2.count` or `offset.y`.

use super::{EntityLink, FieldSpec, Shape, ValueType};
use crate::format::fields::element_index;
use crate::format::json::Json;
use crate::format::text::{quoted, suggest, truncated};
use crate::limits;

/// The part at a dotted path.
pub fn json_at<'j>(value: &'j Json, path: &str) -> Option<&'j Json> {
    path.split('.').try_fold(value, |value, step| match value {
        Json::Array(items) => items.get(element_index(step, items.len()).ok()?),
        _ => value.get(step),
    })
}

/// Sets the part at a dotted path, with no description. Missing keys are added, and an index one past an array's end
/// appends. Index 0 of something missing starts an array. After an error, `target` may be partly changed.
pub fn set_json_at(mut target: &mut Json, path: &str, value: Json) -> Result<(), String> {
    check_path(path)?;
    for step in path.split('.') {
        if *target == Json::Null {
            *target = if step == "0" { Json::Array(Vec::new()) } else { Json::Object(Vec::new()) };
        }
        target = match (EntityLink::is_spelled_by(target), target) {
            (false, Json::Object(members)) => {
                let index = members.iter().position(|(key, _)| key == step).unwrap_or(members.len());
                if index == members.len() {
                    members.push((step.to_owned(), Json::Null));
                }
                &mut members[index].1
            }
            (_, Json::Array(items)) => {
                if step.parse() == Ok(items.len()) {
                    items.push(Json::Null);
                }
                let index = element_index(step, items.len())?;
                &mut items[index]
            }
            _ => return Err(no_part(path, step)),
        };
    }
    *target = value;
    Ok(())
}

pub(super) fn check_path(path: &str) -> Result<(), String> {
    if path.split('.').any(str::is_empty) || path.split('.').count() > limits::JSON_DEPTH as usize {
        return Err(format!("{} is not a path such as `speed` or `loot.0.count`", quoted(path)));
    }
    Ok(())
}

pub(super) fn no_part(path: &str, step: &str) -> String {
    format!("{} names a part, {}, of a field that has none", quoted(path), quoted(step))
}

impl<'a> ValueType<'a> {
    /// The type of the part at a dotted path. For one number of a vector, it is the vector's.
    pub fn at(self, path: &str) -> Result<Self, String> {
        let mut found = self;
        let mut in_vector = false;
        for step in path.split('.') {
            found = match found.present().shape() {
                Shape::Struct(fields) => field_named(fields, step)?.value_type(),
                Shape::List(item) => item,
                Shape::Leaf(leaf) if leaf.length().is_some() && !std::mem::replace(&mut in_vector, true) => found,
                _ => return Err(no_part(path, step)),
            };
        }
        Ok(found)
    }

    /// The type without an option around it.
    pub(super) fn present(self) -> Self {
        if let Shape::Option(inner) = self.shape() { inner } else { self }
    }
}

pub(super) fn field_named<'f>(fields: &'f [FieldSpec], key: &str) -> Result<&'f FieldSpec, String> {
    fields.iter().find(|field| field.key == key).ok_or_else(|| {
        let keys: Vec<&str> = fields.iter().map(|field| field.key.as_str()).collect();
        let help = match fields.iter().find(|field| field.aliases.iter().any(|alias| alias == key)) {
            Some(field) => format!("it is now called `{}`", field.key),
            None if keys.is_empty() => "this type has none".to_owned(),
            None => truncated(&suggest(key, &keys), 400),
        };
        format!("there is no field {}; {help}", quoted(key))
    })
}
