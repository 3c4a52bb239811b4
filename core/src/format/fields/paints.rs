//! Finding the paints in a record, however deep they lie.

use std::fmt::Write;

use super::{FieldMut, FieldRef, Record};
use crate::format::paint::Paint;

/// Visits each paint with its dotted path, which starts with `path`. An item of a list is named by its `id` if it has
/// one, so that its path survives a change of order.
pub fn for_each_paint(record: &mut dyn Record, path: &mut String, visit: &mut dyn FnMut(&str, &mut Paint)) {
    for (index, field) in record.info().fields.iter().enumerate() {
        visit_value(record.field_mut(index), path, &field.key, visit);
    }
}

fn visit_value(
    value: FieldMut,
    path: &mut String,
    key: &dyn std::fmt::Display,
    visit: &mut dyn FnMut(&str, &mut Paint),
) {
    if !matches!(value, FieldMut::Paint(_) | FieldMut::Record(_) | FieldMut::Variant(_) | FieldMut::List(_)) {
        return;
    }
    let length = path.len();
    let _infallible = write!(path, ".{key}");
    match value {
        FieldMut::Paint(paint) => visit(path, paint),
        FieldMut::Record(record) => for_each_paint(record, path, visit),
        FieldMut::Variant(variant) => for_each_paint(variant.record_mut(), path, visit),
        FieldMut::List(list) => {
            for index in 0..list.count() {
                let id = FieldRef::id(list.item(index));
                match (list.item_mut(index), id) {
                    (Some(item), Some(id)) => visit_value(item, path, &id, visit),
                    (Some(item), None) => visit_value(item, path, &index, visit),
                    (None, _) => {}
                }
            }
        }
        _ => {}
    }
    path.truncate(length);
}
