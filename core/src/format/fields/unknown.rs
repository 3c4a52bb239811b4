//! Keys that no field describes. They are kept, so that a save loses nothing.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use super::{Field, Tag};
use crate::format::json::Json;

#[derive(Clone, Debug)]
pub struct UnknownKey {
    /// How many of the object's known keys come before this key. Optional keys count even if they are omitted.
    pub position: usize,
    pub key: String,
    pub value: Json,
}

/// Ignores the position. If the known key before this one is omitted on saving, the same text reads back with another
/// position.
impl PartialEq for UnknownKey {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.value == other.value
    }
}

/// A key that no field describes, and that its record [carries](super::Rules::carry) as part of its value.
#[derive(Clone, Debug)]
pub struct CarriedKey {
    /// Its index among the object's carried and unknown keys together.
    pub index: usize,
    pub unknown: UnknownKey,
}

/// An object's unknown and carried keys, in the order that they are written.
pub(super) fn interleaved<'k>(unknown: &'k [UnknownKey], carried: &'k [CarriedKey]) -> Vec<&'k UnknownKey> {
    let mut keys: Vec<&UnknownKey> = unknown.iter().collect();
    if !carried.is_empty() {
        for key in carried {
            keys.insert(key.index.min(keys.len()), &key.unknown);
        }
        keys.sort_by_key(|key| key.position);
    }
    keys
}

/// The unknown keys of one entity or one file header, by the dotted path of the object that holds them.
///
/// They are stored outside the records, so that components stay plain data. A path names a component by its type, not
/// its index: `components.MeshRenderer.material`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnknownKeys(Option<Arc<BTreeMap<String, Vec<UnknownKey>>>>);

impl UnknownKeys {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn at(&self, path: &str) -> &[UnknownKey] {
        self.0.as_ref().and_then(|objects| objects.get(path)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn insert(&mut self, path: String, mut keys: Vec<UnknownKey>) {
        if keys.is_empty() {
            return;
        }
        keys.sort_by_key(|key| key.position);
        Arc::make_mut(self.0.get_or_insert_default()).insert(path, keys);
    }

    /// Renames the keys of the outermost object for which `rename` gives a new name.
    pub(crate) fn with_top_keys_renamed(mut self, rename: impl Fn(&str) -> Option<String>) -> Self {
        let renamed = |unknown: &UnknownKey| UnknownKey {
            key: rename(&unknown.key).unwrap_or_else(|| unknown.key.clone()),
            ..unknown.clone()
        };
        self.insert(String::new(), self.at("").iter().map(renamed).collect());
        self
    }

    /// Whether an object inside the one at `path` has any.
    pub(crate) fn has_any_under(&self, path: &str) -> bool {
        let mut paths = self.0.iter().flat_map(|objects| objects.keys());
        paths.any(|other| other.strip_prefix(path).is_some_and(|rest| rest.starts_with('.')))
    }

    /// Removes the unknown keys of the object at `path`, and of every object inside it.
    pub(crate) fn remove_under(&mut self, path: &str) {
        let Some(objects) = &mut self.0 else { return };
        let is_under =
            |other: &str| other.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        Arc::make_mut(objects).retain(|object_path, _| !is_under(object_path));
        if objects.is_empty() {
            self.0 = None;
        }
    }
}

/// Below version 101, a key with the name of one of our own fields is unknown. In memory it has this suffix, so that it
/// keeps its value, and still has no effect, if the version is raised.
const SET_ASIDE: &str = " (before version 101)";

/// Whether the key is that of one of our own fields, or such a key that has been set aside.
pub(super) fn names_own_field(key: &str, fields: &[Field]) -> bool {
    let bare = key.trim_end_matches(SET_ASIDE);
    fields.iter().any(|field| field.own && field.key == bare)
}

pub(super) fn set_aside(key: &mut String) {
    key.push_str(SET_ASIDE);
}

/// The key as a file below version 101 spells it.
pub(super) fn original_spelling<'k>(key: &'k str, fields: &[Field]) -> &'k str {
    key.strip_suffix(SET_ASIDE).filter(|key| names_own_field(key, fields)).unwrap_or(key)
}

/// One step of a path. The reader and the writer keep a stack of steps, and build the string only when they need it.
#[derive(Clone, Copy)]
pub(super) enum PathStep {
    Key(&'static str),
    Index(usize),
}

pub(super) fn dotted(steps: impl IntoIterator<Item = PathStep>) -> String {
    let mut path = String::new();
    for step in steps {
        let dot = if path.is_empty() { "" } else { "." };
        let _infallible = match step {
            PathStep::Key(key) => write!(path, "{dot}{key}"),
            PathStep::Index(index) => write!(path, "{dot}{index}"),
        };
    }
    path
}

/// The step that names a list item: its `type` tag if it has one, or else its index. A `type` is unambiguous, because
/// an entity has at most one component of each type.
pub(super) fn item_step(index: usize, tags: &[Tag]) -> PathStep {
    match tags.first() {
        Some(&Tag::Text("type", name)) => PathStep::Key(name),
        _ => PathStep::Index(index),
    }
}
