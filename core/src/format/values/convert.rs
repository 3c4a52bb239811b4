//! Converting between a game's Rust value and its JSON.

use std::str::FromStr;

use super::value_type::Members;
use super::{EntityLink, Parts, ValueMut, ValueRef, ValueType};
use crate::format::json::Json;

impl ValueType<'_> {
    /// The JSON of a value of this type. A number that is not finite is spelled so that checking refuses it.
    pub fn to_json(self, value: ValueRef) -> Json {
        match value {
            ValueRef::Flag(flag) => Json::Bool(flag),
            ValueRef::Integer(number) => Json::Number(number.to_string()),
            ValueRef::F32(number) => Json::float(number),
            ValueRef::F64(number) => Json::float(number),
            ValueRef::F32s(numbers) => Json::Array(numbers.iter().copied().map(Json::float).collect()),
            ValueRef::F64s(numbers) => Json::Array(numbers.iter().copied().map(Json::float).collect()),
            ValueRef::Text(text) => Json::String(text.to_owned()),
            ValueRef::Choice(index) => Json::String(self.field.choices[index].name.clone()),
            ValueRef::Entity(link) => link.to_json(),
            ValueRef::Option(item) => self.items_to_json(item).next().unwrap_or(Json::Null),
            ValueRef::List(items) => Json::Array(self.items_to_json(items).collect()),
            ValueRef::Struct(parts) => {
                let fields = self.field.fields.iter().enumerate();
                let members = fields.map(|(index, it)| (it.key.clone(), it.value_type().to_json(parts.part(index))));
                Json::Object(members.collect())
            }
        }
    }

    fn items_to_json(self, items: &dyn Parts) -> impl Iterator<Item = Json> {
        (0..items.count()).map(move |index| self.inner().to_json(items.part(index)))
    }

    /// Reads JSON that has been checked into a value of this type. A field that it omits keeps its value.
    pub fn read(self, json: &Json, target: ValueMut) {
        match (target, json) {
            (ValueMut::Flag(target), &Json::Bool(flag)) => *target = flag,
            (ValueMut::Integer(target), _) => target.set(json.number().unwrap_or_default()),
            (ValueMut::F32(target), _) => *target = json.number().unwrap_or_default(),
            (ValueMut::F64(target), _) => *target = json.number().unwrap_or_default(),
            (ValueMut::F32s(targets), _) => read_numbers(json, targets),
            (ValueMut::F64s(targets), _) => read_numbers(json, targets),
            (ValueMut::Text(target), Json::String(text)) => target.clone_from(text),
            (ValueMut::Choice(target), Json::String(name)) => target.choose(self.field.choice_named(name).unwrap_or(0)),
            (ValueMut::Entity(target), _) => *target = EntityLink::from_json(json).unwrap_or_default(),
            (ValueMut::Option(target), Json::Null) => target.resize(0),
            (ValueMut::Option(target), _) => {
                target.resize(1);
                self.inner().read(json, target.part_mut(0));
            }
            (ValueMut::List(target), Json::Array(items)) => {
                target.resize(0);
                target.resize(items.len());
                for (index, item) in items.iter().enumerate() {
                    self.inner().read(item, target.part_mut(index));
                }
            }
            (ValueMut::Struct(target), _) => {
                let members = Members::of(json);
                for (index, field) in self.field.fields.iter().enumerate() {
                    if let Some((_, value)) = members.find(field) {
                        field.value_type().read(value, target.part_mut(index));
                    }
                }
            }
            _ => debug_assert!(false, "the JSON was not checked"),
        }
    }
}

fn read_numbers<Number: FromStr + Default>(json: &Json, targets: &mut [Number]) {
    for (target, item) in targets.iter_mut().zip(json.items()) {
        *target = item.number().unwrap_or_default();
    }
}
