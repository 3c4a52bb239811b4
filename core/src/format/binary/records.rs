//! The engine's records as bytes. Reading checks only the form: the caller validates the result.

use std::hash::{Hash, Hasher};

use uuid::Uuid;

use super::{Malformed, read, read_count, read_rounded, write, write_number};
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::{Field, FieldMut, FieldRef, MAX_KEYS, Record};
use crate::format::json::Json;
use crate::format::paint::Paint;
use crate::format::samples::Samples;

/// Some of a record's fields, with one bit for each index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FieldSet(u32);

const _: () = assert!(MAX_KEYS <= u32::BITS as usize, "a record can have more fields than a `FieldSet` has bits");

impl FieldSet {
    /// The fields of a record that `is_wanted` accepts.
    pub fn of(record: &dyn Record, is_wanted: impl Fn(usize, &Field) -> bool) -> Self {
        let wanted = record.info().fields.iter().enumerate().filter(|(index, field)| is_wanted(*index, field));
        Self(wanted.map(|(index, _)| 1 << index).sum())
    }

    pub fn contains(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    pub fn indices(self) -> impl Iterator<Item = usize> {
        (0..(u32::BITS - self.0.leading_zeros()) as usize).filter(move |&index| self.contains(index))
    }
}

/// Writes the fields that differ from their defaults.
pub fn write_record(record: &dyn Record, out: &mut Vec<u8>) {
    write_fields(record, FieldSet::of(record, |index, _| !record.holds_default(index)), |_| 0.0, out);
}

/// Reads what [`write_record`] wrote, and gives the other fields their defaults.
pub fn read_record(record: &mut dyn Record, input: &mut &[u8]) -> Result<(), Malformed> {
    (0..record.info().fields.len()).for_each(|index| record.reset(index));
    read_fields(record, |_| 0.0, input).map(drop)
}

/// Writes some fields. `precision` gives the step to which a field's `f64`s are rounded, or 0.
pub fn write_fields(record: &dyn Record, fields: FieldSet, precision: impl Fn(&Field) -> f64, out: &mut Vec<u8>) {
    write(&fields.0, out);
    for index in fields.indices() {
        write_field(record.field(index), precision(&record.info().fields[index]), out);
    }
}

/// Reads what [`write_fields`] wrote, and returns which fields that was.
pub fn read_fields(
    record: &mut dyn Record,
    precision: impl Fn(&Field) -> f64,
    input: &mut &[u8],
) -> Result<FieldSet, Malformed> {
    let fields = FieldSet(read(input)?);
    for index in fields.indices() {
        let field = record.info().fields.get(index).ok_or(Malformed)?;
        read_field(record.field_mut(index), precision(field), input)?;
    }
    Ok(fields)
}

/// Whether two values of one field are equal.
pub fn same_field(ours: FieldRef, theirs: FieldRef) -> bool {
    match (ours, theirs) {
        (FieldRef::Bool(ours), FieldRef::Bool(theirs)) => ours == theirs,
        (FieldRef::F64(ours), FieldRef::F64(theirs)) => ours == theirs,
        (FieldRef::F64s(ours), FieldRef::F64s(theirs)) => ours == theirs,
        (FieldRef::Choice(ours), FieldRef::Choice(theirs)) => ours.chosen() == theirs.chosen(),
        (FieldRef::FloatSamples(ours), FieldRef::FloatSamples(theirs)) => ours == theirs,
        (FieldRef::ByteSamples(ours), FieldRef::ByteSamples(theirs)) => ours == theirs,
        _ => {
            let [ours, theirs] = [ours, theirs].map(|value| {
                let mut bytes = Vec::new();
                write_field(value, 0.0, &mut bytes);
                bytes
            });
            ours == theirs
        }
    }
}

fn write_field(value: FieldRef, precision: f64, out: &mut Vec<u8>) {
    match value {
        FieldRef::Bool(flag) => write(&flag, out),
        FieldRef::Integer(number) => write(&number, out),
        FieldRef::U64(number) => write(&number, out),
        FieldRef::F32(number) => write(&number, out),
        FieldRef::F64(number) => write_number(number, precision, out),
        FieldRef::F32s(numbers) => numbers.iter().for_each(|number| write(number, out)),
        FieldRef::F64s(numbers) => numbers.iter().for_each(|&number| write_number(number, precision, out)),
        FieldRef::Text(text) => write(text, out),
        FieldRef::Uuid(uuid) => write(uuid.as_bytes(), out),
        FieldRef::OptionalEntity(entity) => write(&entity.map(|entity| entity.0.into_bytes()), out),
        FieldRef::Choice(choice) => write(&choice.names().iter().position(|&name| Some(name) == choice.chosen()), out),
        FieldRef::Record(record) => write_record(record, out),
        FieldRef::Variant(variant) => {
            write(&variant.selected(), out);
            write_record(variant.record(), out);
        }
        FieldRef::List(list) => {
            write(&list.count(), out);
            (0..list.count()).for_each(|index| write_field(list.item(index), precision, out));
        }
        FieldRef::FloatSamples(samples) => write(&samples.to_bytes(), out),
        FieldRef::ByteSamples(samples) => write(&samples.to_bytes(), out),
        FieldRef::Paint(paint) => write(paint.text(), out),
        FieldRef::Json(json) => write(&json.to_text(), out),
        FieldRef::Foreign(_) | FieldRef::Stream => unreachable!("no component has such a field"),
    }
}

fn read_field(target: FieldMut, precision: f64, input: &mut &[u8]) -> Result<(), Malformed> {
    let read_f64 = |input: &mut &[u8]| if precision == 0.0 { read(input) } else { read_rounded(precision, input) };
    match target {
        FieldMut::Bool(flag) => *flag = read(input)?,
        FieldMut::U32(number) => *number = read::<i64>(input)?.try_into().map_err(|_| Malformed)?,
        FieldMut::I32(number) => *number = read::<i64>(input)?.try_into().map_err(|_| Malformed)?,
        FieldMut::U64(number) => *number = read(input)?,
        FieldMut::F32(number) => *number = read(input)?,
        FieldMut::F64(number) => *number = read_f64(input)?,
        FieldMut::F32s(numbers) => numbers.iter_mut().try_for_each(|number| read(input).map(|it| *number = it))?,
        FieldMut::F64s(numbers) => numbers.iter_mut().try_for_each(|number| read_f64(input).map(|it| *number = it))?,
        FieldMut::Text(text) => *text = read(input)?,
        FieldMut::Uuid(uuid) => *uuid = Uuid::from_bytes(read(input)?),
        FieldMut::OptionalEntity(entity) => {
            *entity = read::<Option<_>>(input)?.map(|bytes| EntityUuid(Uuid::from_bytes(bytes)));
        }
        FieldMut::Choice(choice) => {
            let is_known = match read::<Option<usize>>(input)? {
                Some(index) => choice.names().get(index).is_some_and(|name| choice.choose(name)),
                None => choice.clear(),
            };
            is_known.then_some(()).ok_or(Malformed)?;
        }
        FieldMut::Record(record) => read_record(record, input)?,
        FieldMut::Variant(variant) => {
            let index = Some(read(input)?).filter(|&index| index < variant.alternatives().len());
            variant.select(index.ok_or(Malformed)?);
            read_record(variant.record_mut(), input)?;
        }
        FieldMut::List(list) => {
            list.truncate(0);
            (0..read_count(input)?).try_for_each(|_| read_field(list.push_default(), precision, input))?;
        }
        FieldMut::FloatSamples(samples) => *samples = Samples::from_bytes(read(input)?).ok_or(Malformed)?,
        FieldMut::ByteSamples(samples) => *samples = Samples::from_bytes(read(input)?).ok_or(Malformed)?,
        FieldMut::Paint(paint) => *paint = Paint::parse(read(input)?).map_err(|_| Malformed)?,
        FieldMut::Json(json) => *json = Json::parse(read(input)?).map_err(|_| Malformed)?,
        FieldMut::Stream => return Err(Malformed),
    }
    Ok(())
}

/// Feeds all that two ends must agree on to read each other's values of this kind. `value` holds its defaults.
pub fn hash_description(value: FieldRef, out: &mut impl Hasher) {
    match value {
        FieldRef::Choice(choice) => choice.names().iter().for_each(|name| name.hash(out)),
        FieldRef::Record(record) => {
            for (index, field) in record.info().fields.iter().enumerate() {
                let mut default = Vec::new();
                write_field(record.field(index), 0.0, &mut default);
                field.key.hash(out);
                out.write(&default);
                hash_description(record.field(index), out);
            }
        }
        FieldRef::Variant(variant) => {
            for (index, alternative) in variant.alternatives().iter().enumerate() {
                alternative.name.hash(out);
                hash_description(FieldRef::Record(variant.default_of(index).record()), out);
            }
        }
        FieldRef::List(list) => hash_description(list.default_item().view(), out),
        _ => {}
    }
}
