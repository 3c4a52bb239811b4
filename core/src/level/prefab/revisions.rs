//! A level's `prefabs`: the revisions that its instances were made of.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::Template;
use crate::format::fields::{FieldMut, FieldRef, FieldType};
use crate::format::json::Json;
use crate::level::component::PrefabInstance;
use crate::level::scene::Scene;

/// A JSON object of prefabs, keyed by revision. It is kept as it was read, and parsed only when a template is needed,
/// so that loading and playing a level never pay for that.
#[derive(Clone, Debug)]
pub struct Revisions(Arc<Stored>);

#[derive(Clone, Debug)]
struct Stored {
    json: Json,
    templates: OnceLock<HashMap<String, Arc<Template>>>,
}

impl Revisions {
    /// Sorted by key, so that the order in which they were added leaves no trace.
    fn from_members<'a>(members: impl Iterator<Item = &'a (String, Json)>) -> Self {
        let sorted: BTreeMap<&String, &Json> = members.map(|(revision, stored)| (revision, stored)).collect();
        let json = Json::Object(sorted.into_iter().map(|(key, stored)| (key.clone(), stored.clone())).collect());
        Self(Arc::new(Stored { json, templates: OnceLock::new() }))
    }

    pub(crate) fn single(revision: &str, stored: Json) -> Self {
        Self::from_members([(revision.to_owned(), stored)].iter())
    }

    fn members(&self) -> &[(String, Json)] {
        self.0.json.members()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members().is_empty()
    }

    pub(crate) fn is_object(&self) -> bool {
        matches!(self.0.json, Json::Object(_))
    }

    /// How deeply its JSON nests.
    pub(crate) fn depth(&self) -> u32 {
        self.0.json.depth()
    }

    /// `None` if the revision is missing, or is not a valid prefab.
    pub(crate) fn get(&self, revision: &str) -> Option<&Arc<Template>> {
        self.templates().get(revision)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Template> {
        self.templates().values().map(Arc::as_ref)
    }

    fn templates(&self) -> &HashMap<String, Arc<Template>> {
        let parse = |(key, stored): &(String, Json)| Some((key.clone(), Arc::new(Template::from_stored(key, stored)?)));
        self.0.templates.get_or_init(|| self.members().iter().filter_map(parse).collect())
    }

    /// Both sets. Where both have a revision, `other`'s replaces one that is damaged.
    pub(crate) fn union(&self, other: &Self) -> Self {
        let mut added = other.members().iter().filter(|(revision, _)| self.get(revision).is_none()).peekable();
        if added.peek().is_none() { self.clone() } else { Self::from_members(self.members().iter().chain(added)) }
    }

    /// Only those that the instances in `scenes` need.
    pub(crate) fn used_in(&self, scenes: &[&Scene]) -> Self {
        let instances = scenes.iter().flat_map(|scene| scene.column::<PrefabInstance>());
        self.only(instances.map(|(_, instance)| instance.revision.as_str()))
    }

    /// Only these, and the revisions nested in them.
    pub(crate) fn only<'a>(&'a self, revisions: impl Iterator<Item = &'a str>) -> Self {
        let mut needed = HashSet::default();
        let is_all_needed =
            |needed: &HashSet<&str>| self.members().iter().all(|(key, _)| needed.contains(key.as_str()));
        // Usually the first few instances need them all.
        for revision in revisions {
            if needed.insert(revision) && is_all_needed(&needed) {
                return self.clone();
            }
        }
        let mut pending: Vec<&str> = needed.iter().copied().collect();
        while let Some(revision) = pending.pop() {
            let nested = self.get(revision).into_iter().flat_map(|template| template.nested_revisions());
            pending.extend(nested.filter(|&nested| needed.insert(nested)));
        }
        if is_all_needed(&needed) {
            return self.clone();
        }
        Self::from_members(self.members().iter().filter(|(key, _)| needed.contains(key.as_str())))
    }
}

impl Default for Revisions {
    fn default() -> Self {
        Self::from_members([].iter())
    }
}

impl PartialEq for Revisions {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.json == other.0.json
    }
}

impl FieldType for Revisions {
    fn view(&self) -> FieldRef<'_> {
        FieldRef::Json(&self.0.json)
    }

    fn view_mut(&mut self) -> FieldMut<'_> {
        let stored = Arc::make_mut(&mut self.0);
        stored.templates = OnceLock::new();
        FieldMut::Json(&mut stored.json)
    }
}
