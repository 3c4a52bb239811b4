//! A level's `prefabs`: the revisions that its instances were made of.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::Template;
use crate::format::fields::{FieldMut, FieldRef, FieldType};
use crate::format::json::Json;
use crate::level::component::{PrefabInstance, Scatter};
use crate::level::document::LevelDocument;
use crate::level::scene::Scene;

/// Prefabs by revision. Each is kept as it was read, and parsed only when its template is needed, so that loading and
/// playing a level never pay for that.
#[derive(Clone, Debug)]
pub struct Revisions(Arc<Forms>);

/// The same content twice. One is given, and the other is made from it when it is needed.
#[derive(Clone, Debug)]
struct Forms {
    /// As a file has it.
    json: OnceLock<Json>,
    /// Sorted, so that the order in which they were added leaves no trace. Sets share their entries.
    entries: OnceLock<Entries>,
}

type Entries = BTreeMap<String, Arc<Entry>>;

#[derive(Debug)]
struct Entry {
    stored: Json,
    /// `None` if `stored` is not a valid prefab.
    template: OnceLock<Option<Template>>,
}

impl Revisions {
    fn new(entries: Entries) -> Self {
        Self(Arc::new(Forms { json: OnceLock::new(), entries: entries.into() }))
    }

    /// The revision of a prefab's document, and a set of it and of those nested in it.
    pub(crate) fn of(prefab: &Scene) -> (String, Self) {
        let (template, stored) = Template::of(prefab);
        let revision = template.revision().to_owned();
        let entry = Entry { stored, template: Some(template).into() };
        let own = Self::new([(revision.clone(), Arc::new(entry))].into());
        (revision, own.union(&prefab.header().prefabs))
    }

    fn entries(&self) -> &Entries {
        self.0.entries.get_or_init(|| {
            let entry = |stored: &Json| Arc::new(Entry { stored: stored.clone(), template: OnceLock::new() });
            self.json().members().iter().map(|(revision, stored)| (revision.clone(), entry(stored))).collect()
        })
    }

    fn json(&self) -> &Json {
        self.0.json.get_or_init(|| {
            Json::Object(self.entries().iter().map(|(key, entry)| (key.clone(), entry.stored.clone())).collect())
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.json.get().map_or_else(|| self.entries().is_empty(), |json| json.members().is_empty())
    }

    pub(crate) fn is_object(&self) -> bool {
        self.0.json.get().is_none_or(|json| matches!(json, Json::Object(_)))
    }

    /// How deeply its JSON nests.
    pub(crate) fn depth(&self) -> u32 {
        self.json().depth()
    }

    /// `None` if the revision is missing, or is not a valid prefab.
    pub(crate) fn get(&self, revision: &str) -> Option<&Template> {
        let entry = self.entries().get(revision)?;
        let parse = || Some(Template::new(revision.to_owned(), &*Template::document_from(&entry.stored)?));
        entry.template.get_or_init(parse).as_ref()
    }

    /// A revision as a prefab's document, without the revisions that are nested in it.
    pub(crate) fn document(&self, revision: &str) -> Option<LevelDocument> {
        Template::document_from(&self.entries().get(revision)?.stored)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Template> {
        self.entries().keys().filter_map(|revision| self.get(revision))
    }

    /// Both sets. Where both have a revision, `other`'s replaces one that is damaged.
    pub(crate) fn union(&self, other: &Self) -> Self {
        let is_wanted = |&(revision, entry): &(&String, &Arc<Entry>)| match self.entries().get(revision) {
            Some(own) => own != entry && self.get(revision).is_none(),
            None => true,
        };
        let mut added = other.entries().iter().filter(is_wanted).peekable();
        if added.peek().is_none() { self.clone() } else { Self::from_entries(self.entries().iter().chain(added)) }
    }

    fn from_entries<'a>(entries: impl Iterator<Item = (&'a String, &'a Arc<Entry>)>) -> Self {
        Self::new(entries.map(|(revision, entry)| (revision.clone(), entry.clone())).collect())
    }

    /// Only those that the instances and scatters in `scenes` need.
    pub(crate) fn used_in(&self, scenes: &[&Scene]) -> Self {
        let instances = scenes.iter().flat_map(|scene| scene.column::<PrefabInstance>());
        let scatters = scenes.iter().flat_map(|scene| scene.column::<Scatter>());
        let of_instances = instances.flat_map(|(_, instance)| needed_by(Some(instance), None));
        self.only(of_instances.chain(scatters.flat_map(|(_, scatter)| needed_by(None, Some(scatter)))))
    }

    /// Only these, and the revisions nested in them.
    pub(crate) fn only<'a>(&'a self, revisions: impl Iterator<Item = &'a str>) -> Self {
        let mut needed = HashSet::default();
        let mut pending = Vec::new();
        for revision in revisions {
            pending.push(revision);
            while let Some(revision) = pending.pop() {
                if self.entries().contains_key(revision) && needed.insert(revision) {
                    pending.extend(self.get(revision).into_iter().flat_map(Template::nested_revisions));
                }
            }
            // Usually the first few instances need them all.
            if needed.len() == self.entries().len() {
                return self.clone();
            }
        }
        Self::from_entries(self.entries().iter().filter(|(revision, _)| needed.contains(revision.as_str())))
    }
}

/// The revisions that an entity with these components needs.
pub(crate) fn needed_by<'a>(
    instance: Option<&'a PrefabInstance>,
    scatter: Option<&'a Scatter>,
) -> impl Iterator<Item = &'a str> {
    let of_instance = instance.map(|instance| instance.revision.as_str());
    of_instance.into_iter().chain(scatter.filter(|it| it.has_prefab()).map(|scatter| scatter.revision.as_str()))
}

impl Default for Revisions {
    fn default() -> Self {
        Self::new(Entries::new())
    }
}

impl PartialEq for Revisions {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.is_empty() == other.is_empty() && self.entries() == other.entries())
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.stored == other.stored
    }
}

impl FieldType for Revisions {
    fn view(&self) -> FieldRef<'_> {
        FieldRef::Json(self.json())
    }

    fn view_mut(&mut self) -> FieldMut<'_> {
        self.0 = Arc::new(Forms { json: self.json().clone().into(), entries: OnceLock::new() });
        FieldMut::Json(Arc::make_mut(&mut self.0).json.get_mut().expect("it has just been set"))
    }
}
