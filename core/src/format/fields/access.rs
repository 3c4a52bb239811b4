//! Fields by dotted path, such as `translation.y` or `material.base_color`.

use serde_json::Value;

use super::{Field, FieldMut, FieldRef, Record, RecordReader, Variant, value_text};
use crate::format::json::Cursor;
use crate::format::text::{quoted, suggest};

/// One row of an inspector.
pub struct FieldView<'a> {
    /// For [`get_field`] and [`set_field`].
    pub path: String,
    pub field: Field,
    pub value: FieldRef<'a>,
}

/// The fields that have an effect now, depth first: a nested record or variant is followed by its own fields.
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
        views.extend(
            describe(inner).into_iter().map(|view| FieldView { path: format!("{}.{}", field.key, view.path), ..view }),
        );
    }
    views
}

/// The value for [`set_field`] that turns a variant into the default of one of its alternatives.
pub fn alternative_value(variant: &dyn Variant, index: usize) -> Value {
    to_value(FieldRef::Variant(&*variant.example(index)))
}

pub fn get_field(record: &dyn Record, path: &str) -> Result<Value, String> {
    let (index, rest) = first_step(record, path)?;
    match (record.field(index), rest) {
        (value, None) => Ok(to_value(value)),
        (FieldRef::Record(inner), Some(rest)) => get_field(inner, rest),
        (FieldRef::Variant(variant), Some(rest)) => get_field(variant.record(), rest),
        (FieldRef::F32s(values), Some(rest)) => Ok(to_value(FieldRef::F32(values[element(rest, values.len())?]))),
        (FieldRef::F64s(values), Some(rest)) => Ok(to_value(FieldRef::F64(values[element(rest, values.len())?]))),
        (_, Some(rest)) => Err(no_parts(path, rest)),
    }
}

/// Reads `value` into a field as the file reader would. The caller checks the record afterwards, and discards it on
/// any failure.
pub fn set_field(record: &mut dyn Record, path: &str, value: &Value) -> Result<(), String> {
    let (index, rest) = first_step(record, path)?;
    let target = match (record.field_mut(index), rest) {
        (target, None) => target,
        (FieldMut::Record(inner), Some(rest)) => return set_field(inner, rest, value),
        (FieldMut::Variant(variant), Some(rest)) => return set_field(variant.record_mut(), rest, value),
        (FieldMut::F32s(values), Some(rest)) => FieldMut::F32(&mut values[element(rest, values.len())?]),
        (FieldMut::F64s(values), Some(rest)) => FieldMut::F64(&mut values[element(rest, values.len())?]),
        (_, Some(rest)) => return Err(no_parts(path, rest)),
    };
    let text = value.to_string();
    let mut reader = RecordReader::new(Cursor::new(&text));
    reader.value(target).map_err(|error| error.message)?;
    // Warnings count too: an unknown key in an edit is a typing mistake, not someone's data.
    match reader.findings.locate(&text).into_iter().next() {
        None => Ok(()),
        Some(problem) if problem.is_error() => {
            Err([Some(problem.message), problem.help].into_iter().flatten().collect::<Vec<_>>().join("; "))
        }
        Some(_) => Err("the value has a key that this field does not know".to_owned()),
    }
}

fn to_value(value: FieldRef) -> Value {
    serde_json::from_str(&value_text(value)).unwrap_or(Value::Null)
}

fn first_step<'p>(record: &dyn Record, path: &'p str) -> Result<(usize, Option<&'p str>), String> {
    let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
    let info = record.info();
    let index = info.index_of(key).ok_or_else(|| {
        let keys: Vec<&str> = info.fields.iter().map(|field| field.key).collect();
        format!("{} has no field {}; {}", info.name, quoted(key), suggest(key, &keys))
    })?;
    Ok((index, rest))
}

fn element(name: &str, length: usize) -> Result<usize, String> {
    let lettered = [["x", "r"], ["y", "g"], ["z", "b"], ["w", "a"]].iter().position(|names| names.contains(&name));
    (lettered.or_else(|| name.parse().ok()).filter(|&index| index < length))
        .ok_or_else(|| format!("an array of {length} numbers has no element {}", quoted(name)))
}

fn no_parts(path: &str, rest: &str) -> String {
    format!("{} names a part, {}, of a field that has none", quoted(path), quoted(rest))
}
