//! What changed between two versions of a level, in entities and fields.

use std::fmt;

use uuid::Uuid;

use super::conflict::Subject;
use super::level::LEVEL;
use super::terrain::{RawSamples, SampleGrid};
use super::tree::{COMPONENTS, Form, Members, axis_name, entity_tree, header_tree, member_path, shown};
use crate::format::json::Json;
use crate::format::text::{printable, quoted};
use crate::level::scene::{EntityRef, Scene};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    Added,
    Removed,
    Changed,
    /// The same things stand in another order.
    Reordered,
}

impl DifferenceKind {
    /// As `--json` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Reordered => "reordered",
        }
    }
}

/// One difference. It displays as one printable line: `Floor: translation.y -1.15 -> -1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub kind: DifferenceKind,
    /// The entity or asset. The level's own fields have none.
    pub uuid: Option<Uuid>,
    /// Its name, as the user wrote it.
    pub name: String,
    /// The field's path, or nothing if the whole entity is concerned.
    pub field: String,
    /// The old value. A terrain's samples are only summarised.
    pub before: Option<Json>,
    pub after: Option<Json>,
    /// The change in words, printable.
    pub summary: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let space = if self.field.is_empty() { "" } else { " " };
        write!(out, "{}: {}{space}{}", printable(&self.name), printable(&self.field), self.summary)
    }
}

/// The level's own fields, then the entities of `after` in order, then those that were removed.
///
/// A level that is not there has no entities, so a new file lists all of its own as added.
pub fn diff_levels(before: Option<&Scene>, after: Option<&Scene>) -> Vec<Difference> {
    let mut changes = Vec::new();
    let levels = [before, after];
    if let (Some(before), Some(after)) = (before, after) {
        let [old, new] = [before, after].map(|level| header_tree(level, level.format_version()));
        let mut diff = Diff { changes: &mut changes, subject: LEVEL, levels };
        diff.value("", Form::Record(after.header()), Some(&old), Some(&new));
        let [old, new] = [before, after].map(|level| level.entities().map(EntityRef::uuid).collect::<Vec<_>>());
        diff.order("entities", [&old, &new], |&uuid| before.entity(uuid).and(after.entity(uuid)).is_some());
    }
    for new in after.into_iter().flat_map(Scene::entities) {
        let mut diff = Diff { changes: &mut changes, subject: subject(new), levels };
        match before.and_then(|level| level.entity(new.uuid())) {
            None => diff.note(DifferenceKind::Added, "", format!("added{}", outline(new))),
            Some(old) if same_entity(old, new) => {}
            Some(old) => {
                let new = new.to_entity();
                diff.value("", Form::Record(&new), Some(&entity_tree(&old.to_entity())), Some(&entity_tree(&new)));
            }
        }
    }
    for old in before.into_iter().flat_map(Scene::entities) {
        if after.is_none_or(|level| level.entity(old.uuid()).is_none()) {
            let mut diff = Diff { changes: &mut changes, subject: subject(old), levels };
            diff.note(DifferenceKind::Removed, "", format!("removed{}", outline(old)));
        }
    }
    changes
}

pub(super) fn subject(entity: EntityRef<'_>) -> Subject<'_> {
    Subject { uuid: Some(entity.uuid().as_uuid()), name: entity.name() }
}

/// Whether the two are written alike, down to the places of unknown keys.
pub(super) fn same_entity(a: EntityRef, b: EntityRef) -> bool {
    a.same_as(b) && (!a.has_unknown_keys() || entity_tree(&a.to_entity()) == entity_tree(&b.to_entity()))
}

fn outline(entity: EntityRef) -> String {
    let under = entity.parent().map(|parent| format!(" under {}", quoted(parent.name()))).unwrap_or_default();
    let kinds: Vec<&str> = entity.kinds().map(|kind| kind.name()).collect();
    if kinds.is_empty() { under } else { format!("{under} ({})", kinds.join(", ")) }
}

/// Collects the changes to one entity, asset or header.
pub(super) struct Diff<'a> {
    pub changes: &'a mut Vec<Difference>,
    pub subject: Subject<'a>,
    /// Before and after, to show a reference to an entity by its name.
    pub levels: [Option<&'a Scene>; 2],
}

impl Diff<'_> {
    pub fn note(&mut self, kind: DifferenceKind, field: &str, summary: String) {
        let Subject { uuid, name } = self.subject;
        let (name, field) = (name.to_owned(), field.to_owned());
        self.changes.push(Difference { kind, uuid, name, field, before: None, after: None, summary });
    }

    /// Notes it if the items that both lists have stand in another order.
    pub fn order<K: PartialEq>(&mut self, field: &str, [before, after]: [&[K]; 2], in_both: impl Fn(&K) -> bool) {
        if before != after && !before.iter().filter(|it| in_both(it)).eq(after.iter().filter(|it| in_both(it))) {
            self.note(DifferenceKind::Reordered, field, "reordered".to_owned());
        }
    }

    pub fn value(&mut self, path: &str, form: Form, before: Option<&Json>, after: Option<&Json>) {
        match (form, before, after) {
            _ if before == after => {}
            (_, Some(old), Some(new)) if form.has_members(&[old, new]) => self.members(path, form, old, new),
            (Form::Axes, Some(Json::Array(old)), Some(Json::Array(new))) => {
                for (index, pair) in old.iter().zip(new).enumerate() {
                    let path = format!("{path}.{}", axis_name(index, new.len()));
                    self.value(&path, Form::Whole, Some(pair.0), Some(pair.1));
                }
            }
            _ => self.whole(path, before, after),
        }
    }

    fn whole(&mut self, path: &str, before: Option<&Json>, after: Option<&Json>) {
        let [old, new] = [(before, self.levels[0]), (after, self.levels[1])].map(|(value, level)| {
            let is_reference = matches!(path, "parent" | "world_settings.startup_camera");
            let entity = match value {
                Some(Json::String(text)) if is_reference => {
                    level.zip(text.parse::<crate::format::entity_uuid::EntityUuid>().ok())
                }
                _ => None,
            };
            entity.and_then(|(level, uuid)| level.entity(uuid)).map_or_else(|| shown(value), |it| quoted(it.name()))
        });
        let (kind, summary) = match (before, after) {
            (None, _) => (DifferenceKind::Added, format!("added: {new}")),
            (_, None) => (DifferenceKind::Removed, format!("removed, was {old}")),
            _ => (DifferenceKind::Changed, format!("{old} -> {new}")),
        };
        self.note(kind, path, summary);
        if let Some(change) = self.changes.last_mut() {
            (change.before, change.after) = (before.cloned(), after.cloned());
        }
    }

    fn members(&mut self, path: &str, form: Form, before: &Json, after: &Json) {
        let (old, new) = (Members::of(Some(before)), Members::of(Some(after)));
        for key in new.keys_with(&old) {
            let inner = member_path(path, key);
            match (form.member(key), old.get(key), new.get(key)) {
                (_, before, after) if before == after => {}
                (_, None, _) if path == COMPONENTS => self.note(DifferenceKind::Added, &inner, "added".to_owned()),
                (_, _, None) if path == COMPONENTS => self.note(DifferenceKind::Removed, &inner, "removed".to_owned()),
                (Form::Samples(size), Some(before), Some(after)) => {
                    let samples = RawSamples::decode(before, size).zip(RawSamples::decode(after, size));
                    let summary = match SampleGrid::shared(&[&old, &new]).zip(samples) {
                        Some((grid, (before, after))) => grid.summary(&before, &after, &before.differences(&after)),
                        None => "replaced".to_owned(),
                    };
                    self.note(DifferenceKind::Changed, &inner, summary);
                }
                (form, before, after) => self.value(&inner, form, before, after),
            }
        }
        let field = if path == COMPONENTS { path.to_owned() } else { member_path(path, "keys") };
        self.order(&field, [&old.keys, &new.keys], |key| old.get(key).and(new.get(key)).is_some());
    }
}
