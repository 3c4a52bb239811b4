//! Filling in what a file leaves out of a game's value.

use foldhash::HashSet;

use super::value_type::Members;
use super::{FieldSpec, Leaf, Shape, ValueType};
use crate::format::json::Json;

impl FieldSpec {
    /// The whole value that the field has where a level gives none.
    pub fn default_value(&self) -> Json {
        let value_type = self.value_type();
        if self.default == Json::Null { value_type.blank() } else { value_type.completed(&self.default) }
    }
}

impl ValueType<'_> {
    /// A valid value to start from, as for a new item in a list.
    pub fn blank(self) -> Json {
        let number = |wanted: f64| {
            let range = self.range();
            let number = wanted.max(*range.start()).min(*range.end());
            match self.field.leaf.integer_bounds() {
                // As an `f64`, the greatest `i64` or `u64` rounds up to a number that does not fit.
                Some((least, most)) => Json::Number((number as i128).clamp(least, most).to_string()),
                None if self.field.leaf.is_double() => Json::float(number),
                None => Json::float(number as f32),
            }
        };
        match self.shape() {
            Shape::List(_) => Json::Array(Vec::new()),
            Shape::Option(_) | Shape::Leaf(Leaf::Entity) => Json::Null,
            Shape::Struct(fields) => {
                Json::Object(fields.iter().map(|it| (it.key.clone(), it.default_value())).collect())
            }
            Shape::Leaf(Leaf::Flag) => Json::Bool(false),
            Shape::Leaf(Leaf::Text | Leaf::Asset | Leaf::Choice) => {
                let first_choice = self.field.choices.first().filter(|_| self.field.leaf == Leaf::Choice);
                Json::String(first_choice.map(|choice| choice.name.clone()).unwrap_or_default())
            }
            Shape::Leaf(Leaf::Rotation) => Json::Array([0.0, 0.0, 0.0, 1.0].map(number).into()),
            Shape::Leaf(leaf) => match leaf.length() {
                None => number(0.0),
                Some(length) => Json::Array(vec![number(matches!(leaf, Leaf::Rgb | Leaf::Rgba).into()); length]),
            },
        }
    }

    /// The value as a game would read it: with every field, under its present name. Unknown keys come last, and a part
    /// of the wrong kind is left as it is.
    pub fn completed(self, value: &Json) -> Json {
        self.completed_from(value, None)
    }

    /// `fallback` is the default that an enclosing struct gives this value.
    pub(super) fn completed_from(self, value: &Json, fallback: Option<&Json>) -> Json {
        match (self.shape(), value) {
            (Shape::Option(inner), _) => inner.completed_from(value, fallback),
            (Shape::List(inner), Json::Array(items)) => {
                Json::Array(items.iter().map(|it| inner.completed(it)).collect())
            }
            (Shape::Struct(fields), Json::Object(_)) => {
                let given = Members::of(value);
                let fallbacks = Members::of(fallback.unwrap_or(&Json::Null));
                let member = |field: &FieldSpec| {
                    let default = || fallbacks.find(field).map_or_else(|| field.default_value(), |(_, it)| it.clone());
                    let value_type = field.value_type();
                    let value = match (given.find(field), value_type.present().shape()) {
                        (None, _) => default(),
                        (Some((_, value)), Shape::Struct(_)) => value_type.completed_from(value, Some(&default())),
                        (Some((_, value)), _) => value_type.completed(value),
                    };
                    (field.key.clone(), value)
                };
                Json::Object(fields.iter().map(member).chain(unknown_members(fields, value)).collect())
            }
            (Shape::Leaf(Leaf::Choice), Json::String(name)) => {
                Json::String(self.field.choice_named(name).map_or(name, |it| &self.field.choices[it].name).clone())
            }
            _ => value.clone(),
        }
    }

    /// Adds to `value` the keys of `earlier` that this type does not know. List items are paired by index. `value` must
    /// be [`completed`](Self::completed).
    pub fn keep_unknown_keys(self, value: &mut Json, earlier: &Json) {
        match (self.shape(), value) {
            (Shape::Option(inner), value) => inner.keep_unknown_keys(value, earlier),
            (Shape::List(inner), Json::Array(items)) => {
                for (item, earlier) in items.iter_mut().zip(earlier.items()) {
                    inner.keep_unknown_keys(item, earlier);
                }
            }
            (Shape::Struct(fields), Json::Object(members)) => {
                let earlier_members = Members::of(earlier);
                for (field, (_, member)) in fields.iter().zip(members.iter_mut()) {
                    if let Some((_, earlier)) = earlier_members.find(field) {
                        field.value_type().keep_unknown_keys(member, earlier);
                    }
                }
                // A default may have unknown keys of its own.
                let held: HashSet<String> = members.iter().skip(fields.len()).map(|(key, _)| key.clone()).collect();
                members.extend(unknown_members(fields, earlier).filter(|(key, _)| !held.contains(key)));
            }
            _ => {}
        }
    }
}

fn unknown_members(fields: &[FieldSpec], object: &Json) -> impl Iterator<Item = (String, Json)> {
    let known: HashSet<&String> = fields.iter().flat_map(FieldSpec::keys).collect();
    object.members().iter().filter(move |(key, _)| !known.contains(key)).cloned()
}
