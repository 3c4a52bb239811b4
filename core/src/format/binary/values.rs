//! A game's values as bytes. Reading checks only the form: the caller validates the result.

use std::hash::{Hash, Hasher};

use uuid::Uuid;

use super::{Malformed, read, read_count, read_rounded, write, write_number};
use crate::format::entity_uuid::{self, EntityUuid};
use crate::format::fields::Choice;
use crate::format::values::{EntityLink, FieldSpec, Shape, ValueMut, ValueRef, ValueType};

/// `precision` is the step to which its numbers are rounded, or 0.
pub fn write_value(value: ValueRef, precision: f64, out: &mut Vec<u8>) {
    match value {
        ValueRef::Flag(flag) => write(&flag, out),
        ValueRef::Integer(number) => write(&number, out),
        ValueRef::F32(number) => write_number(number, precision, out),
        ValueRef::F64(number) => write_number(number, precision, out),
        ValueRef::F32s(numbers) => numbers.iter().for_each(|&number| write_number(number, precision, out)),
        ValueRef::F64s(numbers) => numbers.iter().for_each(|&number| write_number(number, precision, out)),
        ValueRef::Text(text) => write(text, out),
        ValueRef::Choice(index) => write(&index, out),
        ValueRef::Entity(link) => write(&link.uuid().map(|entity| entity.0.into_bytes()), out),
        ValueRef::Option(parts) | ValueRef::List(parts) | ValueRef::Struct(parts) => {
            write(&parts.count(), out);
            (0..parts.count()).for_each(|index| write_value(parts.part(index), precision, out));
        }
    }
}

/// Reads what [`write_value`] wrote. A number that rounding took out of its range comes back at the bound.
pub fn read_value(target: ValueMut, of: ValueType, precision: f64, input: &mut &[u8]) -> Result<(), Malformed> {
    let rounded =
        |input: &mut &[u8]| Ok(read_rounded(precision, input)?.min(*of.range().end()).max(*of.range().start()));
    let read_f32 = |input: &mut &[u8]| if precision == 0.0 { read(input) } else { rounded(input).map(|it| it as f32) };
    let read_f64 = |input: &mut &[u8]| if precision == 0.0 { read(input) } else { rounded(input) };
    match (target, of.shape()) {
        (ValueMut::Flag(flag), _) => *flag = read(input)?,
        (ValueMut::Integer(target), _) => {
            let number = read(input)?;
            let fits = of.field.leaf.integer_bounds().is_some_and(|(least, most)| (least..=most).contains(&number));
            target.set(fits.then_some(number).ok_or(Malformed)?);
        }
        (ValueMut::F32(number), _) => *number = read_f32(input)?,
        (ValueMut::F64(number), _) => *number = read_f64(input)?,
        (ValueMut::F32s(numbers), _) => numbers.iter_mut().try_for_each(|to| read_f32(input).map(|it| *to = it))?,
        (ValueMut::F64s(numbers), _) => numbers.iter_mut().try_for_each(|to| read_f64(input).map(|it| *to = it))?,
        (ValueMut::Text(text), _) => *text = read(input)?,
        (ValueMut::Choice(choice), _) => {
            choice.choose(Some(read(input)?).filter(|&index| index < of.field.choices.len()).ok_or(Malformed)?);
        }
        (ValueMut::Entity(link), _) => {
            let uuid = read::<Option<_>>(input)?.map(|bytes| EntityUuid(Uuid::from_bytes(bytes)));
            uuid.is_none_or(|uuid| entity_uuid::is_valid(uuid.0)).then_some(()).ok_or(Malformed)?;
            *link = uuid.map_or(EntityLink::NONE, EntityLink::from);
        }
        (ValueMut::Option(items) | ValueMut::List(items), Shape::Option(inner) | Shape::List(inner)) => {
            let count = read_count(input)?;
            if count > 1 && matches!(of.shape(), Shape::Option(_)) {
                return Err(Malformed);
            }
            items.resize(0);
            // One at a time, so that memory follows the bytes that are really there.
            for index in 0..count {
                items.resize(index + 1);
                read_value(items.part_mut(index), inner, precision, input)?;
            }
        }
        (ValueMut::Struct(parts), Shape::Struct(fields)) => {
            if read::<usize>(input)? != fields.len() {
                return Err(Malformed);
            }
            for (index, field) in fields.iter().enumerate() {
                read_value(parts.part_mut(index), field.value_type(), precision, input)?;
            }
        }
        _ => return Err(Malformed),
    }
    Ok(())
}

/// Feeds all that two ends must agree on to read and accept each other's values of this type.
pub fn hash_spec(spec: &FieldSpec, out: &mut impl Hasher) {
    (&spec.key, spec.leaf.chosen()).hash(out);
    [spec.min, spec.max].iter().for_each(|bound| out.write(&bound.to_le_bytes()));
    spec.containers.iter().for_each(|container| container.chosen().hash(out));
    spec.choices.iter().for_each(|choice| choice.name.hash(out));
    spec.fields.iter().for_each(|field| hash_spec(field, out));
}
