//! Walking down through a field's description, one list, option or struct at a time.

use foldhash::HashMap;

use super::{Container, FieldSpec, Leaf};
use crate::format::json::Json;

/// The type of a field's value, or of a value inside its lists and options.
#[derive(Clone, Copy, Debug)]
pub struct ValueType<'a> {
    /// The field, whose unit, range and choices apply to the innermost values.
    pub field: &'a FieldSpec,
    pub(super) containers: &'a [Container],
}

/// The outermost layer of a [`ValueType`].
#[derive(Clone, Copy, Debug)]
pub enum Shape<'a> {
    /// A list of values of this type.
    List(ValueType<'a>),
    /// `null`, or a value of this type.
    Option(ValueType<'a>),
    /// An object with these fields.
    Struct(&'a [FieldSpec]),
    /// Any other type.
    Leaf(Leaf),
}

impl<'a> ValueType<'a> {
    /// Its outermost layer.
    #[inline]
    pub fn shape(self) -> Shape<'a> {
        match (self.containers.first(), self.field.leaf) {
            (Some(Container::List), _) => Shape::List(self.inner()),
            (Some(Container::Option), _) => Shape::Option(self.inner()),
            (None, Leaf::Struct) => Shape::Struct(&self.field.fields),
            (None, leaf) => Shape::Leaf(leaf),
        }
    }

    /// The valid numbers: those that both the field's range and its type allow.
    #[inline]
    pub fn range(self) -> std::ops::RangeInclusive<f64> {
        let FieldSpec { min, max, leaf, .. } = *self.field;
        match leaf.integer_bounds() {
            Some((least, most)) => min.ceil().max(least as f64)..=max.floor().min(most as f64),
            None if leaf.is_double() => min..=max,
            None => min.max(f32::MIN.into())..=max.min(f32::MAX.into()),
        }
    }

    /// The type inside a list or an option.
    #[inline]
    pub(super) fn inner(self) -> Self {
        Self { containers: &self.containers[1..], ..self }
    }
}

/// An object's members by key, so that a type with many fields costs no more for each.
pub(super) struct Members<'j>(HashMap<&'j str, &'j Json>);

impl<'j> Members<'j> {
    pub fn of(object: &'j Json) -> Self {
        Self(object.members().iter().map(|(key, value)| (key.as_str(), value)).collect())
    }

    /// The member that holds a field, with its key. The field's own key comes before its aliases.
    pub fn find(&self, field: &FieldSpec) -> Option<(&'j str, &'j Json)> {
        field.keys().find_map(|key| self.0.get_key_value(key.as_str())).map(|(&key, &value)| (key, value))
    }
}
