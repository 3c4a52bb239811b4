//! Keys that we do not know, kept so that a save loses nothing.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use crate::format::json::Json;

#[derive(Clone, Debug)]
pub struct UnknownKey {
    /// How many of its object's known keys are written before it.
    pub position: usize,
    pub key: String,
    pub value: Json,
}

/// The position is left out: it shifts, with no change to the text, when the key before it is one that is omitted.
impl PartialEq for UnknownKey {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.value == other.value
    }
}

/// The unknown keys of one entity or one file header, by the dotted path of the object that holds them.
///
/// They live beside the records so that components stay plain data. A component is named in a path by its type, not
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

    pub(super) fn insert(&mut self, path: String, mut keys: Vec<UnknownKey>) {
        keys.sort_by_key(|key| key.position);
        Arc::make_mut(self.0.get_or_insert_default()).insert(path, keys);
    }

    /// Forgets those of the object at `path` and of all objects inside it.
    pub(crate) fn remove_under(&mut self, path: &str) {
        let Some(objects) = &mut self.0 else { return };
        Arc::make_mut(objects)
            .retain(|held, _| !held.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')));
        if objects.is_empty() {
            self.0 = None;
        }
    }
}

/// One step of a path. The reader and the writer keep a stack of them, and spell it out only when needed.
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

/// How a list's item is named in a path. An entity has each component at most once, so its type serves.
pub(super) fn item_step(index: usize, tags: &[super::Tag]) -> PathStep {
    match tags.first() {
        Some(&super::Tag::Text("type", name)) => PathStep::Key(name),
        _ => PathStep::Index(index),
    }
}
