//! Rewrites a glTF document into the form that the gltf crate's types take.
//!
//! Those types are stricter than the standard, and exporters are looser. What we never read is removed, so that it
//! cannot make a model unreadable.

use foldhash::HashSet;
use serde_json::{Value, json};

use super::extensions::MESHOPT;

/// Some exporters write -1 for these where they should leave them out.
const REFERENCES: [&str; 11] = [
    "bufferView",
    "camera",
    "indices",
    "material",
    "mesh",
    "sampler",
    "skin",
    "source",
    "NORMAL",
    "POSITION",
    "TANGENT",
];
/// Some exporters write an empty array for these where they should leave them out.
const NEVER_EMPTY: [&str; 8] =
    ["baseColorFactor", "emissiveFactor", "extensions", "matrix", "rotation", "scale", "translation", "weights"];

/// `document` must be an object.
pub(super) fn normalize(document: &mut Value) {
    // Of the animations, only whether there are any is used.
    if let Some(animations) = document.get_mut("animations").and_then(Value::as_array_mut) {
        animations.truncate(1);
        animations.fill(json!({"channels": [], "samplers": []}));
    }
    normalize_values(document);
    for (objects, key) in [("scenes", "nodes"), ("meshes", "primitives")] {
        for object in items_mut(document, objects).filter_map(Value::as_object_mut) {
            object.entry(key).or_insert_with(|| json!([]));
        }
    }
    give_nodes_to_a_library(document);
    empty_fallback_buffers(document);
}

fn items_mut<'a>(document: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    document.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Removes the members that say nothing, and rewrites numbers such as `1.0` and `1e2` as integers.
///
/// The recursion is bounded, because the JSON parser limits the depth of nesting.
fn normalize_values(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(normalize_values),
        Value::Object(members) => {
            members.retain(|key, member| !says_nothing(key, member));
            members.values_mut().for_each(normalize_values);
        }
        _ => {
            let is_count = |number: &f64| number.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(number);
            if let Some(count) = value.as_f64().filter(is_count) {
                *value = (count as u32).into();
            }
        }
    }
}

fn says_nothing(key: &str, value: &Value) -> bool {
    match value {
        _ if key == "extras" => true,
        Value::Null => true,
        Value::Number(_) => *value == -1 && (REFERENCES.contains(&key) || key.contains('_')),
        Value::Array(items) => items.is_empty() && NEVER_EMPTY.contains(&key),
        Value::Object(_) => key.ends_with("Texture") && value["index"] == -1,
        _ => false,
    }
}

/// In a file without nodes, each mesh appears once, at the origin.
fn give_nodes_to_a_library(document: &mut Value) {
    if document.get("nodes").is_some_and(|nodes| !nodes.as_array().is_some_and(Vec::is_empty)) {
        return;
    }
    let meshes = document["meshes"].as_array().map_or(0, Vec::len);
    document["nodes"] = (0..meshes).map(|mesh| json!({"mesh": mesh})).collect();
    document["scenes"] = json!([]);
    document["scene"] = Value::Null;
}

/// A buffer that only compressed views name is for readers that cannot expand them. It often has no data, or is a file
/// that was not passed on, so it is not read.
fn empty_fallback_buffers(document: &mut Value) {
    let mut replaced = HashSet::default();
    let mut needed = HashSet::default();
    for view in document["bufferViews"].as_array().into_iter().flatten() {
        let compression = MESHOPT.into_iter().find_map(|name| view["extensions"].get(name));
        needed.extend(compression.unwrap_or(view)["buffer"].as_u64());
        replaced.extend(compression.and(view["buffer"].as_u64()));
    }
    for (buffer, index) in items_mut(document, "buffers").zip(0..) {
        if replaced.contains(&index) && !needed.contains(&index) {
            *buffer = json!({"byteLength": 0, "extensions": {}});
        }
    }
}
