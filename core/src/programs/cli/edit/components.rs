//! Parses the built-in components in a script, where any field may be omitted.

use std::cmp::Reverse;

use serde_json::{Map, Value};

use crate::format::fields::{FieldRef, Record, Tag, Variant, alternative_value, get_field, set_field};
use crate::format::text::{quoted, suggest};
use crate::level::component::{Component, ComponentKind, ParametricBlock};

pub fn parse_kind(name: &str) -> Result<ComponentKind, String> {
    let names: Vec<&str> = ComponentKind::ALL.iter().map(|kind| kind.name()).collect();
    ComponentKind::from_name(name).ok_or_else(|| {
        let help = suggest(name, &names);
        format!("unknown component type {}; {help} (a game's type has a dot, such as `coins.Door`)", quoted(name))
    })
}

/// Whether this member of a component's object is not one of its fields.
pub fn is_tag(key: &str, value: &Value) -> bool {
    key == "type" || (key == "version" && value.as_f64() == Some(1.0))
}

/// `value` is the type's name, or an object as in a level file. Omitted fields take their defaults.
pub fn parse_built_in(name: &str, value: &Value) -> Result<Component, String> {
    let mut component = match name {
        // A level has no type for a plane: it is a thin block.
        "Plane" => ParametricBlock::plane().into(),
        _ => Component::new(parse_kind(name)?),
    };
    let Some(members) = value.as_object() else { return Ok(component) };
    for (key, value) in members.iter().filter(|(key, value)| !is_tag(key, value)) {
        let value = fill_omitted_fields(component.record(), key, value);
        set_field(component.record_mut(), key, &value).map_err(|cause| format!("{name} {}: {cause}", quoted(key)))?;
    }
    Ok(component)
}

/// Completes an object that is given for the field at the path `key`, such as a mesh or a material. Omitted members
/// come from the field's current value or, for a mesh of another kind, from that kind's defaults.
pub fn fill_omitted_fields(record: &dyn Record, key: &str, given: &Value) -> Value {
    let Some(members) = given.as_object() else { return given.clone() };
    let fallback = match record.info().index_of(key).map(|index| record.field(index)) {
        Some(FieldRef::Variant(variant)) => match alternative_named(variant, members) {
            Some(named) if named != variant.selected() => Ok(alternative_value(variant, named)),
            _ => get_field(record, key),
        },
        _ => get_field(record, key),
    };
    let Ok(Value::Object(mut whole)) = fallback else { return given.clone() };
    whole.extend(members.clone());
    whole.into()
}

/// The current alternative if its tags agree with those that are given, or else the first that agrees with the most.
/// A model's `name` is no tag, so it agrees with the name of any builtin shape.
fn alternative_named(variant: &dyn Variant, given: &Map<String, Value>) -> Option<usize> {
    let alternatives = variant.alternatives();
    let agrees = |tag: &Tag| match (tag, given.get(tag.key())) {
        (Tag::Text(_, text), Some(value)) => value == text,
        _ => true,
    };
    let fits = |&index: &usize| alternatives[index].tags.iter().all(agrees);
    let tags_given = |index: usize| alternatives[index].tags.iter().filter(|tag| given.contains_key(tag.key())).count();
    let best = (0..alternatives.len()).filter(fits).min_by_key(|&index| Reverse(tags_given(index)));
    Some(variant.selected()).filter(fits).or(best)
}
