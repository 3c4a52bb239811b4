//! Components as scripts spell them: by type alone, or with only the fields that matter.

use serde_json::{Map, Value};

use crate::format::fields::{FieldRef, Record, Tag, Variant, alternative_value, get_field, set_field};
use crate::format::text::{quoted, suggest};
use crate::level::component::{Component, ComponentKind};

pub fn kind_from(name: &str) -> Result<ComponentKind, String> {
    let names: Vec<&str> = ComponentKind::ALL.iter().map(|kind| kind.name()).collect();
    ComponentKind::from_name(name)
        .ok_or_else(|| format!("unknown component type {}; {}", quoted(name), suggest(name, &names)))
}

/// A type's name, or an object as in a level file in which any field may be left to its default.
pub fn component_from(value: &Value) -> Result<Component, String> {
    let name = value.as_str().or_else(|| value.get("type")?.as_str()).ok_or("a component needs a `type`")?;
    let mut component = Component::new(kind_from(name)?);
    for (key, value) in value.as_object().into_iter().flatten() {
        if key != "type" && (key != "version" || value.as_f64() != Some(1.0)) {
            let value = completed(component.record(), key, value);
            set_field(component.record_mut(), key, &value)
                .map_err(|cause| format!("{name} {}: {cause}", quoted(key)))?;
        }
    }
    Ok(component)
}

/// Fills in what a mesh or a material leaves out: from the present one or, for a mesh of another kind, its defaults.
pub fn completed(record: &dyn Record, key: &str, given: &Value) -> Value {
    let (Some(index), Some(members)) = (record.info().index_of(key), given.as_object()) else { return given.clone() };
    let start = match record.field(index) {
        FieldRef::Variant(variant) => match alternative_named(variant, members) {
            Some(named) if named != variant.selected() => Ok(alternative_value(variant, named)),
            _ => get_field(record, key),
        },
        _ => get_field(record, key),
    };
    let Ok(Value::Object(mut whole)) = start else { return given.clone() };
    whole.extend(members.clone());
    whole.into()
}

/// The alternative whose tags agree with those that are given: the present one, if it does.
fn alternative_named(variant: &dyn Variant, given: &Map<String, Value>) -> Option<usize> {
    let alternatives = variant.alternatives();
    let agrees = |tag: &Tag| match (tag, given.get(tag.key())) {
        (Tag::Text(_, text), Some(value)) => value == text,
        _ => true,
    };
    [variant.selected()]
        .into_iter()
        .chain(0..alternatives.len())
        .find(|&index| alternatives[index].tags.iter().all(agrees))
}
