//! The differences between two versions of a level, by entity and field.

use std::fmt;

use uuid::Uuid;

use super::conflict::Subject;
use super::faces::{BlockFaces, FACE_MATERIALS, MATERIALS, describe_paint, face_name};
use super::folder_diff::FolderVersions;
use super::items::item_name;
use super::level::LEVEL;
use super::paint::{self, diff_paint, ground_size};
use super::shaping::describe_change;
use super::terrain::{RawSamples, SampleGrid};
use super::tree::{
    COMPONENTS, Granularity, Members, axis_name, entity_tree, header_tree, member_path, value_with_names,
};
use super::versions::ThreeWay;
use crate::format::entity_uuid::EntityUuid;
use crate::format::json::Json;
use crate::format::text::{printable, quoted, shortened};
use crate::level::component::Material;
use crate::level::scene::{EntityRef, Organization, Scene};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferenceKind {
    Added,
    Removed,
    Changed,
    /// The same items are in another order.
    Reordered,
}

impl DifferenceKind {
    /// The name in `--json` output.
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
    /// The name of the entity or asset, as the user wrote it. A very long one is cut short.
    pub name: String,
    /// The field's path. It is empty if the difference is about the whole entity.
    pub field: String,
    /// The old value. A terrain's samples are only summarised.
    pub before: Option<Json>,
    /// The new value.
    pub after: Option<Json>,
    /// The difference in words, printable.
    pub summary: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let space = if self.field.is_empty() { "" } else { " " };
        write!(out, "{}: {}{space}{}", printable(&self.name), printable(&self.field), self.summary)
    }
}

/// Lists the differences: the level's own fields, then the entities of `new_level` in order, then the removed ones.
///
/// A missing level counts as having no entities, so all the entities of a new file are listed as added.
pub fn diff_levels(old_level: Option<&Scene>, new_level: Option<&Scene>) -> Vec<Difference> {
    let mut differences = Vec::new();
    let folders = old_level.zip(new_level).map(|(old, new)| [old, new].map(|level| &level.header().organization));
    let folders = folders.map(FolderVersions::new);
    if let (Some(before), Some(after), Some(folders)) = (old_level, new_level, &folders) {
        let [old, new] = [before, after].map(|level| {
            // Folders are listed one by one, and a lock or a membership with its entity.
            let mut header = level.header_as_saved();
            header.organization = Organization::default();
            header_tree(&header)
        });
        let mut diff = Differ { differences: &mut differences, subject: LEVEL, old_level, new_level };
        diff.value("", Granularity::Record(after.header()), Some(&old), Some(&new));
        folders.diff_folders(&mut diff);
        let [old, new] = [before, after].map(|level| level.entities().map(EntityRef::uuid).collect::<Vec<_>>());
        diff.order("entities", [&old, &new], |&uuid| before.entity(uuid).and(after.entity(uuid)).is_some());
    }
    for new in new_level.into_iter().flat_map(Scene::saved_entities) {
        let mut diff = Differ { differences: &mut differences, subject: subject(new), old_level, new_level };
        let old = old_level.and_then(|level| level.entity(new.uuid()));
        if let Some((old, folders)) = old.zip(folders.as_ref()) {
            folders.diff_member(&mut diff, [old, new]);
            let [was_locked, is_locked] = [old, new].map(|entity| Json::Bool(entity.has_own_lock()));
            diff.value("locked", Granularity::Atomic, Some(&was_locked), Some(&is_locked));
        }
        match old {
            None => diff.push(DifferenceKind::Added, "", format!("added{}", parent_and_kinds(new))),
            Some(old) if same_entity(old, new) => {}
            Some(old) => {
                let old_tree = entity_tree(&old.to_entity());
                let new = new.to_entity();
                diff.value("", Granularity::Record(&new), Some(&old_tree), Some(&entity_tree(&new)));
            }
        }
    }
    for old in old_level.into_iter().flat_map(Scene::saved_entities) {
        if new_level.is_none_or(|level| level.entity(old.uuid()).is_none()) {
            let mut diff = Differ { differences: &mut differences, subject: subject(old), old_level, new_level };
            diff.push(DifferenceKind::Removed, "", format!("removed{}", parent_and_kinds(old)));
        }
    }
    differences
}

pub(super) fn subject(entity: EntityRef<'_>) -> Subject<'_> {
    Subject { uuid: Some(entity.uuid().as_uuid()), name: entity.name() }
}

/// Whether the two entities would be saved identically, including the positions of unknown keys.
pub(super) fn same_entity(a: EntityRef, b: EntityRef) -> bool {
    a.same_as(b) && (!a.has_unknown_keys() || entity_tree(&a.to_entity()) == entity_tree(&b.to_entity()))
}

/// The entity's parent and component types, to follow "added" or "removed".
fn parent_and_kinds(entity: EntityRef) -> String {
    let under = entity.parent().map(|parent| format!(" under {}", quoted(parent.name()))).unwrap_or_default();
    let kinds: Vec<&str> = entity.type_names().collect();
    if kinds.is_empty() { under } else { format!("{under} ({})", kinds.join(", ")) }
}

/// Collects the differences in one entity, asset or header.
pub(super) struct Differ<'a> {
    pub differences: &'a mut Vec<Difference>,
    pub subject: Subject<'a>,
    /// The two levels are used to show a reference to an entity by its name. A catalog has neither.
    pub old_level: Option<&'a Scene>,
    pub new_level: Option<&'a Scene>,
}

impl Differ<'_> {
    pub fn push(&mut self, kind: DifferenceKind, field: &str, summary: String) {
        let Subject { uuid, name } = self.subject;
        let name = shortened(name);
        let field = field.to_owned();
        self.differences.push(Difference { kind, uuid, name, field, before: None, after: None, summary });
    }

    /// Records a difference if the items that both lists have are in another order.
    pub fn order<K: PartialEq>(&mut self, field: &str, [before, after]: [&[K]; 2], in_both: impl Fn(&K) -> bool) {
        if before != after && !before.iter().filter(|it| in_both(it)).eq(after.iter().filter(|it| in_both(it))) {
            self.push(DifferenceKind::Reordered, field, "reordered".to_owned());
        }
    }

    /// Records the differences between two versions of the value at `path`.
    pub fn value(&mut self, path: &str, granularity: Granularity, before: Option<&Json>, after: Option<&Json>) {
        match (granularity, before, after) {
            _ if before == after => {}
            (_, Some(old), Some(new)) if granularity.has_members(&[old, new]) => {
                self.members(path, granularity, old, new)
            }
            (Granularity::Axes, Some(Json::Array(old)), Some(Json::Array(new))) => {
                for (index, (old_item, new_item)) in old.iter().zip(new).enumerate() {
                    let path = format!("{path}.{}", axis_name(index, new.len()));
                    self.value(&path, Granularity::Atomic, Some(old_item), Some(new_item));
                }
            }
            (Granularity::Game, Some(Json::Array(old)), Some(Json::Array(new)))
                if old.len() == new.len() && !may_be_vector(new) =>
            {
                for (index, (old_item, new_item)) in old.iter().zip(new).enumerate() {
                    self.value(&format!("{path}.{index}"), granularity, Some(old_item), Some(new_item));
                }
            }
            (Granularity::Items(..), Some(_), Some(_)) => self.items(path, granularity, before, after),
            (Granularity::Paint, Some(_), Some(_)) => {
                let size = ground_size(self.new_level, self.subject.uuid);
                let summary = diff_paint(&paint::decode(before), &paint::decode(after), size);
                self.push(DifferenceKind::Changed, path, summary);
            }
            _ => self.atomic(path, before, after),
        }
    }

    /// Compares each item of a list with the one of the same id.
    fn items(&mut self, path: &str, granularity: Granularity, before: Option<&Json>, after: Option<&Json>) {
        let [base, old, new] = [before, before, after].map(Members::of_items);
        let lists = ThreeWay { bases: [base].into(), ours: new, theirs: old };
        let ThreeWay { ours: new, theirs: old, .. } = &lists;
        for id in new.keys_with(old) {
            let inner = format!("{path}.{}", item_name(id, &lists));
            match (old.get(id), new.get(id)) {
                (None, _) => self.push(DifferenceKind::Added, &inner, "added".to_owned()),
                (_, None) => self.push(DifferenceKind::Removed, &inner, "removed".to_owned()),
                (before, after) => self.value(&inner, granularity.member(id), before, after),
            }
        }
        self.order(path, [&old.keys, &new.keys], |id| old.get(id).and(new.get(id)).is_some());
    }

    pub fn atomic(&mut self, path: &str, before: Option<&Json>, after: Option<&Json>) {
        let old = describe_value(path, before, self.old_level);
        let new = describe_value(path, after, self.new_level);
        let (kind, summary) = match (before, after) {
            (None, _) => (DifferenceKind::Added, format!("added: {new}")),
            (_, None) => (DifferenceKind::Removed, format!("removed, was {old}")),
            _ => (DifferenceKind::Changed, format!("{old} -> {new}")),
        };
        self.push(kind, path, summary);
        self.set_values(before, after);
    }

    /// Gives the last difference its old and its new value.
    fn set_values(&mut self, before: Option<&Json>, after: Option<&Json>) {
        if let Some(difference) = self.differences.last_mut() {
            difference.before = before.cloned();
            difference.after = after.cloned();
        }
    }

    /// Records how each face's material differs. Returns whether that accounts for what happened to the block's slots.
    fn faces(&mut self, path: &str, before: &Members, after: &Members) -> bool {
        let Some((before, after)) = BlockFaces::of(before).zip(BlockFaces::of(after)) else { return false };
        let count = self.differences.len();
        for face in BlockFaces::faces_in([&before, &after].into_iter()) {
            let path = format!("{path}.{FACE_MATERIALS}.{}", face_name(face));
            match (before.material(face), after.material(face)) {
                (None, None) => {}
                (old @ Some(_), new @ Some(_)) => {
                    self.value(&path, Granularity::Record(&Material::default()), old, new)
                }
                (old, new) => {
                    let summary = format!("{} -> {}", describe_paint(old, new), describe_paint(new, old));
                    self.push(DifferenceKind::Changed, &path, summary);
                    self.set_values(old, new);
                }
            }
        }
        self.differences.len() > count && before.remainder() == after.remainder()
    }

    fn members(&mut self, path: &str, granularity: Granularity, before: &Json, after: &Json) {
        let old = Members::of(Some(before));
        let new = Members::of(Some(after));
        let is_block = granularity.record_name() == "ParametricBlock";
        let faces_say_all = is_block && self.faces(path, &old, &new);
        for key in new.keys_with(&old) {
            let inner = member_path(path, key);
            match (granularity.member(key), old.get(key), new.get(key)) {
                (_, before, after) if before == after => {}
                _ if faces_say_all && matches!(key, MATERIALS | FACE_MATERIALS) => {}
                (_, before, after) if is_block && let Some(summary) = describe_change(key, before, after) => {
                    self.push(DifferenceKind::Changed, &inner, summary);
                    self.set_values(before, after);
                }
                (_, None, _) if path == COMPONENTS => self.push(DifferenceKind::Added, &inner, "added".to_owned()),
                (_, _, None) if path == COMPONENTS => self.push(DifferenceKind::Removed, &inner, "removed".to_owned()),
                (Granularity::Samples(size), Some(before), Some(after)) => {
                    let samples = RawSamples::decode(before, size).zip(RawSamples::decode(after, size));
                    let summary = match SampleGrid::shared(&[&old, &new]).zip(samples) {
                        Some((grid, (before, after))) => grid.summary(&before, &after, &before.differences(&after)),
                        None => "replaced".to_owned(),
                    };
                    self.push(DifferenceKind::Changed, &inner, summary);
                }
                (granularity, before, after) => self.value(&inner, granularity, before, after),
            }
        }
        let field = if path == COMPONENTS { path.to_owned() } else { member_path(path, "keys") };
        self.order(&field, [&old.keys, &new.keys], |key| old.get(key).and(new.get(key)).is_some());
    }
}

/// A vector, a colour or a rotation reads best as a whole.
fn may_be_vector(items: &[Json]) -> bool {
    items.len() <= 4 && items.iter().all(|item| matches!(item, Json::Number(_)))
}

/// A value for a summary. A reference to an entity of `level` is shown as that entity's name.
fn describe_value(path: &str, value: Option<&Json>, level: Option<&Scene>) -> String {
    let target = match (path, value) {
        ("parent" | "world_settings.startup_camera", Some(Json::String(text))) => text.parse::<EntityUuid>().ok(),
        _ => None,
    };
    target.and_then(|uuid| level?.entity(uuid)).map_or_else(|| value_with_names(value, level), |it| quoted(it.name()))
}
