//! Changing a game's value against its description.

use foldhash::HashSet;

use super::check::without_indices;
use super::path::{check_path, field_named, no_part};
use super::size::{BYTES_PER_VALUE, Sizes};
use super::value_type::Members;
use super::{FieldSpec, Shape, ValueType};
use crate::format::fields::{FieldError, element_index};
use crate::format::json::Json;
use crate::limits;

/// A part of a value, on the way down to the one that is set.
struct Part<'a, 'j> {
    value_type: ValueType<'a>,
    value: &'j mut Json,
    /// What it is where a level leaves it out. A partial struct takes its other fields from this.
    default: Json,
}

impl ValueType<'_> {
    /// A new struct with its defaults filled in. It fails if the value breaks this type, or has a key that it lacks.
    pub(crate) fn accept(self, value: Json) -> Result<Json, String> {
        let mut accepted = Json::Object(Vec::new());
        Part { value_type: self, value: &mut accepted, default: Json::Null }.replace("", value)?;
        Ok(accepted)
    }

    /// Sets one part of a struct, if the new part is valid. Other parts may be invalid, so that they can be mended one
    /// at a time. An index one past the end of a list appends.
    ///
    /// No other key is added, renamed or moved, so that a merge sees one change.
    pub fn set(self, target: &mut Json, path: &str, value: Json) -> Result<(), String> {
        check_path(path)?;
        self.at(path)?;
        let mut changed = target.clone();
        Part { value_type: self, value: &mut changed, default: Json::Null }.set(path, value)?;
        *target = changed;
        Ok(())
    }
}

impl<'a, 'j> Part<'a, 'j> {
    /// The type must have a part at `path`.
    fn set(mut self, path: &str, value: Json) -> Result<(), String> {
        let mut steps = path.split('.').peekable();
        while let Some(step) = steps.next() {
            let present = self.value_type.present();
            if *self.value == Json::Null {
                *self.value = present.blank();
            }
            self = match (present.shape(), self.value) {
                (Shape::Struct(fields), Json::Object(members)) => {
                    Self::member(field_named(fields, step)?, members, &self.default, steps.peek().is_some())
                }
                (Shape::List(item), Json::Array(items)) => {
                    if step.parse() == Ok(items.len()) {
                        items.push(item.blank());
                    }
                    let index = element_index(step, items.len())?;
                    Self { value_type: item, value: &mut items[index], default: Json::Null }
                }
                (Shape::Leaf(_), vector @ Json::Array(_)) => {
                    let mut numbers = vector.items().to_vec();
                    let index = element_index(step, numbers.len())?;
                    numbers[index] = value;
                    let vector_path = path.rsplit_once('.').map_or("", |(outer, _)| outer);
                    return Self { value: vector, ..self }.replace(vector_path, Json::Array(numbers));
                }
                _ => return Err(no_part(path, step)),
            };
        }
        self.replace(path, value)
    }

    /// A struct's field, under its present key. It is added if the struct leaves it out.
    fn member(field: &'a FieldSpec, members: &'j mut Vec<(String, Json)>, defaults: &Json, is_entered: bool) -> Self {
        let value_type = field.value_type();
        let default = Members::of(defaults).find(field).map_or_else(|| field.default_value(), |(_, it)| it.clone());
        let held = field.keys().find_map(|known| members.iter().position(|(key, _)| key == known));
        let index = held.unwrap_or_else(|| {
            let stays_partial = is_entered && matches!(value_type.present().shape(), Shape::Struct(_));
            members.push((String::new(), if stays_partial { Json::Object(Vec::new()) } else { default.clone() }));
            members.len() - 1
        });
        let (key, value) = &mut members[index];
        key.clone_from(&field.key);
        Self { value_type, value, default }
    }

    /// Refuses only the faults that the old value did not have, so that a list with a bad item can still be changed.
    fn replace(self, path: &str, value: Json) -> Result<(), String> {
        let mut held_keys = HashSet::default();
        let old = self.value_type.check_once(self.value, &mut held_keys);
        let new = self.value_type.check_once(&value, &mut held_keys);
        let is_new = |error: &FieldError| {
            let kind = without_indices(&error.path);
            !old.errors.iter().any(|held| held.message == error.message && without_indices(&held.path) == kind)
        };
        let as_error = |key| FieldError { message: "is not a field of this type".to_owned(), ..key };
        if let Some(error) = new.unused_keys.into_iter().map(as_error).chain(new.errors).find(is_new) {
            let steps: Vec<&str> = [path, &error.path].into_iter().filter(|it| !it.is_empty()).collect();
            return Err(FieldError { path: steps.join("."), ..error }.to_string());
        }
        let size = Sizes::of(self.value_type.field).completed(&value);
        if size as u64 > limits::FILE_BYTES / BYTES_PER_VALUE as u64 {
            return Err(format!(
                "with its defaults, the value would pass the limit of {} GiB",
                limits::FILE_BYTES >> 30
            ));
        }
        // Filling in would move the unknown keys to the end.
        *self.value =
            if held_keys.is_empty() { self.value_type.completed_from(&value, Some(&self.default)) } else { value };
        Ok(())
    }
}
