//! Getting and setting fields by dotted path, such as `translation.y` or `material.base_color`.
//!
//! A record in a list is named by its index, or by its `name` if it has one: `material_layers.Rock.coverage`.

use serde_json::Value;

use super::{Field, FieldMut, FieldRef, List, Record, RecordReader, Variant, value_text};
use crate::format::json::Cursor;
use crate::format::text::{quoted, suggest};

/// One row of an inspector.
pub struct FieldView<'a> {
    /// The dotted path, for [`get_field`] and [`Edit::SetField`](crate::Edit::SetField).
    pub path: String,
    /// The metadata, as the record adjusts it for the inspector.
    pub field: Field,
    /// The current value.
    pub value: FieldRef<'a>,
}

/// The fields that the inspector shows, depth first: a nested record or variant is followed by its own fields.
pub fn describe(record: &dyn Record) -> Vec<FieldView<'_>> {
    let mut views = Vec::new();
    for (index, field) in record.info().fields.iter().enumerate() {
        let Some(field) = record.for_inspector(field) else { continue };
        let value = record.field(index);
        views.push(FieldView { path: field.key.to_owned(), field, value });
        let inner = match value {
            FieldRef::Record(inner) => inner,
            FieldRef::Variant(variant) => variant.record(),
            _ => continue,
        };
        for view in describe(inner) {
            views.push(FieldView { path: format!("{}.{}", field.key, view.path), ..view });
        }
    }
    views
}

/// The default of one of a variant's alternatives. Setting the variant's field to this value selects that alternative.
pub fn alternative_value(variant: &dyn Variant, index: usize) -> Value {
    to_value(FieldRef::Variant(&*variant.default_of(index)))
}

/// The value at a dotted path, spelled as in the file. The error is a message for the user.
///
/// The record should be valid. If the value holds a NaN or an infinity anywhere, the result is `null`.
pub fn get_field(record: &dyn Record, path: &str) -> Result<Value, String> {
    let (index, rest) = split_path(record, path)?;
    match (record.field(index), rest) {
        (value, None) => Ok(to_value(value)),
        (FieldRef::Record(inner), Some(rest)) => get_field(inner, rest),
        (FieldRef::Variant(variant), Some(rest)) => get_field(variant.record(), rest),
        (FieldRef::List(list), Some(rest)) => {
            let (index, inner) = split_item_path(list, rest)?;
            match (list.item(index), inner) {
                (item, None) => Ok(to_value(item)),
                (FieldRef::Record(item), Some(inner)) => get_field(item, inner),
                (_, Some(inner)) => Err(not_nested_error(path, inner)),
            }
        }
        (FieldRef::F32s(values), Some(rest)) => Ok(to_value(FieldRef::F32(values[element_index(rest, values.len())?]))),
        (FieldRef::F64s(values), Some(rest)) => Ok(to_value(FieldRef::F64(values[element_index(rest, values.len())?]))),
        (_, Some(rest)) => Err(not_nested_error(path, rest)),
    }
}

/// Reads `value` into the field at a dotted path, as the file reader would.
///
/// The caller must validate the record afterwards. After an error the record may be partly changed, so the caller must
/// discard it.
pub fn set_field(record: &mut dyn Record, path: &str, value: &Value) -> Result<(), String> {
    let (index, rest) = split_path(record, path)?;
    let target = match (record.field_mut(index), rest) {
        (target, None) => target,
        (FieldMut::Record(inner), Some(rest)) => return set_field(inner, rest, value),
        (FieldMut::Variant(variant), Some(rest)) => return set_field(variant.record_mut(), rest, value),
        (FieldMut::List(list), Some(rest)) => {
            let (index, inner) = split_item_path(list, rest)?;
            match (list.item_mut(index), inner) {
                (Some(item), None) => item,
                (Some(FieldMut::Record(item)), Some(inner)) => return set_field(item, inner, value),
                _ => return Err(not_nested_error(path, inner.unwrap_or(rest))),
            }
        }
        (FieldMut::F32s(values), Some(rest)) => FieldMut::F32(&mut values[element_index(rest, values.len())?]),
        (FieldMut::F64s(values), Some(rest)) => FieldMut::F64(&mut values[element_index(rest, values.len())?]),
        (_, Some(rest)) => return Err(not_nested_error(path, rest)),
    };
    let text = value.to_string();
    let mut reader = RecordReader::new(Cursor::new(&text));
    reader.value(target).map_err(|error| error.message)?;
    // A warning also fails the edit: an unknown key here is a typing mistake, not data to keep.
    match reader.findings.locate(&text).into_iter().next() {
        None => Ok(()),
        Some(problem) if problem.is_error() => match problem.help {
            Some(help) => Err(format!("{}; {help}", problem.message)),
            None => Err(problem.message),
        },
        Some(_) => Err("the value has a key that this field does not know".to_owned()),
    }
}

/// Converts by way of the writer's text, so that an `f32` of 0.1 gives 0.1 and not its widened `f64`.
///
/// Parsing fails only if the value holds a NaN or an infinity, which JSON cannot spell. The result is then `null`.
/// Validation keeps such numbers out of every scene, and no default has one.
fn to_value(value: FieldRef) -> Value {
    serde_json::from_str(&value_text(value)).unwrap_or(Value::Null)
}

/// The index of the field that the path starts with, and the rest of the path.
fn split_path<'p>(record: &dyn Record, path: &'p str) -> Result<(usize, Option<&'p str>), String> {
    let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
    let info = record.info();
    let index = info.index_of(key).ok_or_else(|| {
        let keys: Vec<&str> = info.fields.iter().map(|field| field.key).collect();
        format!("{} has no field {}; {}", info.name, quoted(key), suggest(key, &keys))
    })?;
    Ok((index, rest))
}

/// The index of the item that the path starts with, and the rest of the path.
fn split_item_path<'p>(list: &dyn List, path: &'p str) -> Result<(usize, Option<&'p str>), String> {
    let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
    Ok((item_index(list, key)?, rest))
}

/// The index of the item of a list that is named by a number, or by its `name`.
pub fn item_index(list: &dyn List, key: &str) -> Result<usize, String> {
    if let Some(index) = key.parse().ok().filter(|&index| index < list.count()) {
        return Ok(index);
    }
    let name_of = |index| if let Some(FieldRef::Text(name)) = list.item(index).member("name") { name } else { "" };
    let names: Vec<&str> = (0..list.count()).map(name_of).collect();
    let mut named = (0..names.len()).filter(|&index| names[index] == key && !key.is_empty());
    match (named.next(), named.next()) {
        (Some(index), None) => Ok(index),
        (Some(_), Some(_)) => Err(format!("several items are named {}; give its number, from 0", quoted(key))),
        _ if names.iter().all(|name| name.is_empty()) => {
            Err(format!("a list of {} items has no item {}", names.len(), quoted(key)))
        }
        _ => Err(format!("a list of {} items has no item {}; {}", names.len(), quoted(key), suggest(key, &names))),
    }
}

/// The index of an array element that is named by a number, by `x`, `y`, `z` or `w`, or by `r`, `g`, `b` or `a`.
pub fn element_index(name: &str, length: usize) -> Result<usize, String> {
    let by_letter = [["x", "r"], ["y", "g"], ["z", "b"], ["w", "a"]].iter().position(|names| names.contains(&name));
    match by_letter.or_else(|| name.parse().ok()) {
        Some(index) if index < length => Ok(index),
        _ => Err(format!("an array of {length} items has no element {}", quoted(name))),
    }
}

fn not_nested_error(path: &str, rest: &str) -> String {
    format!("{} names a part, {}, of a field that has none", quoted(path), quoted(rest))
}
