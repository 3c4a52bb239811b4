//! Validating values against their fields' metadata and their record's rules.

use super::{Field, FieldRef, List, Range, Record};
use crate::format::entity_uuid::{self, InvalidUuid};
use crate::format::text::printable;

/// A field that breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldError {
    /// The field's key. In the results of [`check_record`] it is the whole dotted path.
    pub path: String,
    /// The rest of a sentence that starts with the path, such as "must be at least 0, not -1".
    pub message: String,
    pub help: Option<String>,
}

impl std::fmt::Display for FieldError {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "`{}` {}", printable(&self.path), self.message)?;
        if let Some(help) = &self.help {
            write!(out, "; {help}")?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct FieldErrors(pub Vec<FieldError>);

impl FieldErrors {
    pub fn add(&mut self, key: &str, message: impl Into<String>) -> &mut FieldError {
        self.0.push_mut(FieldError { path: key.to_owned(), message: message.into(), help: None })
    }
}

/// Validates a record and the records nested in it. The reader makes the same checks as it reads, so this is for
/// records that were built or changed in code.
pub fn check_record(record: &dyn Record) -> Vec<FieldError> {
    let mut errors = FieldErrors::default();
    for (index, field) in record.info().fields.iter().enumerate() {
        let value = record.field(index);
        if let Err(message) = check_value(field, value) {
            errors.add(field.key, message);
        }
        errors.0.extend(prefix_paths(field.key, check_nested(value)));
    }
    if errors.0.is_empty() {
        record.check(&mut errors);
    }
    errors.0
}

/// Validates the records inside a value.
pub fn check_nested(value: FieldRef) -> Vec<FieldError> {
    match value {
        FieldRef::Record(record) => check_record(record),
        FieldRef::Variant(variant) => check_record(variant.record()),
        FieldRef::Foreign(foreign) => foreign.first_error().into_iter().collect(),
        FieldRef::List(list) => {
            (0..list.count()).flat_map(|index| prefix_paths(index, check_nested(list.item(index)))).collect()
        }
        _ => Vec::new(),
    }
}

/// Puts `parent` and a dot before the path of each error.
pub(crate) fn prefix_paths(
    parent: impl std::fmt::Display,
    errors: Vec<FieldError>,
) -> impl Iterator<Item = FieldError> {
    errors.into_iter().map(move |error| FieldError { path: format!("{parent}.{}", error.path), ..error })
}

/// Checks one value, and not the records inside it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn check_value(field: &Field, value: FieldRef) -> Result<(), String> {
    match value {
        FieldRef::Integer(value) if !field.one_of.is_empty() && !field.one_of.contains(&value) => {
            Err(none_of(field.one_of, value))
        }
        FieldRef::Integer(value) => check_number(&field.range, value as f64),
        FieldRef::F32(value) => check_number(&field.range, value),
        FieldRef::F64(value) => check_number(&field.range, value),
        FieldRef::F32s(values) => values.iter().try_for_each(|&value| check_number(&field.range, value)),
        FieldRef::F64s(values) => values.iter().try_for_each(|&value| check_number(&field.range, value)),
        FieldRef::Text("") if !field.may_be_empty => Err("must not be empty".to_owned()),
        FieldRef::Uuid(uuid) if !entity_uuid::is_valid(uuid) => Err(format!("is not valid: {InvalidUuid}")),
        FieldRef::FloatSamples(samples) => match samples.first_non_finite() {
            Some(index) => Err(format!("must hold only finite numbers, and sample {index} is not one")),
            None => Ok(()),
        },
        FieldRef::List(list) => field.max_items_by_id.map_or(Ok(()), |max_items| check_items(list, max_items)),
        _ => Ok(()),
    }
}

#[cold]
fn none_of(allowed: &[i64], value: i64) -> String {
    let allowed: Vec<String> = allowed.iter().map(i64::to_string).collect();
    format!("must be one of {}, not {value}", allowed.join(", "))
}

fn check_items(list: &dyn List, max_items: usize) -> Result<(), String> {
    if list.count() > max_items {
        return Err(format!("may hold at most {max_items} items, not {}", list.count()));
    }
    let id_of = |index: usize| list.item(index).id();
    match (0..list.count()).find(|&index| (0..index).any(|earlier| id_of(earlier) == id_of(index))).and_then(id_of) {
        Some(id) => Err(format!("has more than one item with the id {id}")),
        None => Ok(()),
    }
}

#[inline(always)]
fn check_number<Number: Copy + Into<f64> + std::fmt::Display>(range: &Range, value: Number) -> Result<(), String> {
    let wide: f64 = value.into();
    if wide.is_finite() && range.contains(wide) { Ok(()) } else { Err(out_of_range(range, wide, &value)) }
}

#[cold]
fn out_of_range(range: &Range, wide: f64, value: &dyn std::fmt::Display) -> String {
    let Range { min, max, exclusive } = *range;
    match (max.is_finite(), exclusive) {
        _ if !wide.is_finite() => "must be a finite number that its type can hold".to_owned(),
        (true, true) => format!("must lie strictly between {min} and {max}, not {value}"),
        (true, false) => format!("must be from {min} to {max}, not {value}"),
        (false, true) => format!("must be greater than {min}, not {value}"),
        (false, false) => format!("must be at least {min}, not {value}"),
    }
}
