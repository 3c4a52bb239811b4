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
/// appends. After an error, `target` may be partly changed.
pub fn set_json_at(mut target: &mut Json, path: &str, value: Json) -> Result<(), String> {
    if path.split('.').any(str::is_empty) || path.split('.').count() > limits::JSON_DEPTH as usize {
        return Err(format!("{} is not a path such as `speed` or `loot.0.count`", quoted(path)));
    }
    for step in path.split('.') {
        if *target == Json::Null {
            *target = Json::Object(Vec::new());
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

fn no_part(path: &str, step: &str) -> String {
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

    /// Sets one part of a struct, if the new part is valid. Other parts may be invalid, so that they can be mended one
    /// at a time.
    ///
    /// No other key is added or renamed, so that a merge sees one change.
    pub fn set(self, target: &mut Json, path: &str, value: Json) -> Result<(), String> {
        let part_type = self.at(path)?;
        let has_unknown_key = part_type.check(&value).unused_keys.into_iter().next();
        let mut whole = self.completed(target);
        self.fill_options(&mut whole, path);
        let errors_before = self.check(&whole).errors;
        let held_before = json_at(&whole, path).and_then(|old| part_type.check(old).unused_keys.into_iter().next());
        if let Some(key) = has_unknown_key.filter(|_| held_before.is_none()) {
            return Err(format!("the value has a key, {}, that this field does not know", quoted(&key.path)));
        }
        set_json_at(&mut whole, path, value)?;
        if let Some(error) = self.check(&whole).errors.into_iter().find(|error| !errors_before.contains(error)) {
            return Err(error.to_string());
        }
        self.copy_part(target, &whole, Some(path));
        Ok(())
    }

    /// The type without an option around it.
    fn present(self) -> Self {
        if let Shape::Option(inner) = self.shape() { inner } else { self }
    }

    /// Gives a blank value to each empty option that the path leads through.
    fn fill_options(self, whole: &mut Json, path: &str) {
        for (end, _) in path.match_indices('.') {
            let outer = &path[..end];
            if let (Some(Json::Null), Ok(found)) = (json_at(whole, outer), self.at(outer)) {
                // The part exists, so this cannot fail.
                set_json_at(whole, outer, found.present().blank()).ok();
            }
        }
    }

    /// Copies from `whole` the part at `path`, or the list or vector that it is in.
    fn copy_part(self, target: &mut Json, whole: &Json, path: Option<&str>) {
        let (Shape::Struct(fields), Json::Object(members), Some(path)) = (self.present().shape(), &mut *target, path)
        else {
            return target.clone_from(whole);
        };
        let (step, rest) = path.split_once('.').map_or((path, None), |(step, rest)| (step, Some(rest)));
        let (Ok(field), Some(part)) = (field_named(fields, step), whole.get(step)) else { return };
        let held = field.keys().find_map(|known| members.iter().position(|(key, _)| key == known));
        let index = held.unwrap_or_else(|| {
            members.push((String::new(), Json::Object(Vec::new())));
            members.len() - 1
        });
        members[index].0.clone_from(&field.key);
        field.value_type().copy_part(&mut members[index].1, part, rest);
    }
}

fn field_named<'f>(fields: &'f [FieldSpec], key: &str) -> Result<&'f FieldSpec, String> {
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
