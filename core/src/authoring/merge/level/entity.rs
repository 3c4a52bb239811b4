//! Three-way merge of one entity. The result is a valid entity, though its parent may be missing from the level.

use foldhash::HashMap;

use crate::authoring::merge::conflict::{ConflictKind, ConflictResolver, Side};
use crate::authoring::merge::diff::subject;
use crate::authoring::merge::fields::FieldMerger;
use crate::authoring::merge::tree::{
    Granularity, Members, entity_from_tree, entity_tree, member_mut, member_path, value_for_message,
};
use crate::authoring::merge::versions::{Sides, ThreeWay};
use crate::format::json::Json;
use crate::format::text::quoted;
use crate::level::component::Transform;
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};

/// The keys that lead from the root of an entity's tree to one of its values.
type KeyPath = Vec<String>;

/// The length of the path to a component's field: `components`, the component's type, and the field.
const COMPONENT_FIELD_DEPTH: usize = 3;

/// An entity's place in the hierarchy, for a message.
pub fn describe_parent(entity: EntityRef) -> String {
    entity.parent().map_or("at the top level".to_owned(), |parent| format!("under {}", quoted(parent.name())))
}

/// Gives `entity` the parent of `source`, with the translation and rotation that are relative to that parent.
pub fn copy_placement(entity: &mut Entity, source: EntityRef) {
    entity.parent = source.parent().map(EntityRef::uuid);
    if let Some(transform) = entity.get_mut::<Transform>()
        && let Some(source) = source.get::<Transform>()
    {
        transform.translation = source.translation;
        transform.rotation = source.rotation;
    }
}

/// Merges an entity that both sides have and both changed.
pub fn merge_entity(
    resolver: &mut ConflictResolver,
    levels: Sides<Option<&Scene>>,
    bases: &[EntityRef],
    ours: EntityRef,
    theirs: EntityRef,
) -> Entity {
    let mut our_entity = ours.to_entity();
    let mut their_entity = theirs.to_entity();
    if let Some(side) = resolve_placement(resolver, bases, ours, theirs) {
        let winner = side.pick(ours, theirs);
        copy_placement(&mut our_entity, winner);
        copy_placement(&mut their_entity, winner);
    }
    let base_trees: Vec<Json> = bases.iter().map(|base| entity_tree(&base.to_entity())).collect();
    merge_trees(FieldMerger { resolver, subject: subject(ours), levels }, &base_trees, &our_entity, &their_entity)
}

/// Merges an entity's values one by one, its parent and its Transform too.
pub fn merge_trees(mut merge: FieldMerger, base_trees: &[Json], ours: &Entity, theirs: &Entity) -> Entity {
    let side_trees = Sides { ours: entity_tree(ours), theirs: entity_tree(theirs) };
    let trees = ThreeWay::new(base_trees, &side_trees.ours, &side_trees.theirs);
    let merged = merge.value("", Granularity::Record(ours), trees).expect("both sides have the entity");
    entity_from_tree(merged.clone()).unwrap_or_else(|| resolve_incompatible(merge, ours, &merged, side_trees))
}

/// Returns the side whose parent, translation and rotation are all taken, or `None` if they can be merged one by one.
///
/// Under different parents the two sides' transforms are in different spaces, so conflicting ones cannot be mixed.
fn resolve_placement(
    resolver: &mut ConflictResolver,
    bases: &[EntityRef],
    ours: EntityRef,
    theirs: EntityRef,
) -> Option<Side> {
    let versions = ThreeWay::new(bases.iter().copied(), ours, theirs);
    let parents = versions.map(|entity| entity.map(|entity| entity.parent().map(EntityRef::uuid)));
    if parents.ours == parents.theirs {
        return None;
    }
    let transforms = versions.map(|&entity| entity?.get::<Transform>());
    let translations = transforms.map(|&it| Some(it?.translation));
    let rotations = transforms.map(|&it| Some(it?.rotation));
    // A rotated new parent changes what each axis means, even if the translation's numbers stay the same.
    let reparenter = if parents.changed_on(Side::Ours) { Side::Ours } else { Side::Theirs };
    let moved_along_old_axes = rotations.changed_on(reparenter) && translations.changed_on(reparenter.other());
    let field = if parents.merged().is_none() {
        "parent"
    } else if translations.merged().is_none() || moved_along_old_axes {
        "translation"
    } else if rotations.merged().is_none() {
        "rotation"
    } else {
        return None;
    };
    Some(resolver.resolve(ConflictKind::Field, subject(ours), field, |side| {
        let entity = side.pick(ours, theirs);
        let tree = entity_tree(&entity.to_entity());
        match member_at(&tree, &["components", "Transform", field]) {
            Some(value) => format!("{} {}", value_for_message(Some(value)), describe_parent(entity)),
            None => describe_parent(entity),
        }
    }))
}

/// Resolves a merged entity that breaks a rule between its fields, such as a bevel too large for the other side's
/// smaller block. The side that wins keeps its values, and takes every other change that is valid with them.
fn resolve_incompatible(merge: FieldMerger, ours: &Entity, merged: &Json, side_trees: Sides<Json>) -> Entity {
    let candidates = side_trees.map(|tree| apply_valid_changes(tree, merged, ours));
    let side = merge.resolver.resolve(ConflictKind::Incompatible, merge.subject, "", |side| {
        let PartialMerge { tree, rejected } = &candidates[side];
        let kept = rejected.iter().map(|path| {
            let field = path.iter().fold(String::new(), |path, key| member_path(&path, key));
            match member_at(tree, path) {
                Some(Json::Object(_)) => format!("keep {}", quoted(&field)),
                value => format!("keep {} as {}", quoted(&field), value_for_message(value)),
            }
        });
        kept.collect::<Vec<_>>().join(", ")
    });
    let winner = side.pick(candidates.ours, candidates.theirs);
    entity_from_tree(winner.tree).expect("each step was checked")
}

/// One side's entity, with as many of the merged changes as leave it valid.
struct PartialMerge {
    tree: Json,
    /// The fields whose merged value would make the entity invalid.
    rejected: Vec<KeyPath>,
}

/// Moves a valid tree towards `merged` one field at a time, and skips each change that would make it invalid.
/// `entity` is any version of it.
fn apply_valid_changes(mut tree: Json, merged: &Json, entity: &Entity) -> PartialMerge {
    let mut pending = Vec::new();
    differing_paths(&tree, merged, &mut Vec::new(), &mut pending);
    // A change may be valid only after another: a larger bevel after a larger size.
    loop {
        let mut rejected = Vec::new();
        // Each attempt costs the whole entity, so keys of which it can have any number are tried together.
        for paths in pending.chunk_by(|one, next| is_undescribed(entity, one) && is_undescribed(entity, next)) {
            attempt(&mut tree, merged, paths, &mut rejected);
        }
        if rejected.len() == pending.len() {
            return PartialMerge { tree, rejected };
        }
        pending = rejected;
    }
}

/// Whether the path leads to an unknown key, or to a game's component or one of its fields.
fn is_undescribed(entity: &Entity, path: &[String]) -> bool {
    let granularity = || path.iter().fold(Granularity::Record(entity), |outer, key| outer.member(key));
    path.get(1).is_some_and(|type_name| type_name.contains('.')) || matches!(granularity(), Granularity::Unknown)
}

/// Makes these changes if the tree stays valid, and otherwise tries each half of them.
fn attempt(tree: &mut Json, merged: &Json, paths: &[KeyPath], rejected: &mut Vec<KeyPath>) {
    let mut changed = tree.clone();
    copy_members(&mut changed, merged, paths);
    if entity_from_tree(changed.clone()).is_some() {
        *tree = changed;
    } else if let [path] = paths {
        rejected.push(path.clone());
    } else {
        let (first, second) = paths.split_at(paths.len() / 2);
        attempt(tree, merged, first, rejected);
        attempt(tree, merged, second, rejected);
    }
}

/// Adds to `found` the paths at which two trees differ. It descends no deeper than a component's own fields.
fn differing_paths(from: &Json, to: &Json, path: &mut KeyPath, found: &mut Vec<KeyPath>) {
    let old = Members::of(Some(from));
    let new = Members::of(Some(to));
    for key in new.keys_with(&old) {
        path.push(key.to_owned());
        match (old.get(key), new.get(key)) {
            (old, new) if old == new => {}
            (Some(old @ Json::Object(_)), Some(new @ Json::Object(_))) if path.len() < COMPONENT_FIELD_DEPTH => {
                differing_paths(old, new, path, found);
            }
            _ => found.push(path.clone()),
        }
        path.pop();
    }
}

pub fn member_at<'t>(tree: &'t Json, path: &[impl AsRef<str>]) -> Option<&'t Json> {
    path.iter().try_fold(tree, |tree, key| tree.get(key.as_ref()))
}

/// Sets the member at `path`, or removes it if `value` is `None`.
pub fn set_member(tree: &mut Json, path: &[String], value: Option<&Json>) {
    let Some((key, parents)) = path.split_last() else { return };
    let Some(Json::Object(members)) = parents.iter().try_fold(tree, |tree, key| member_mut(tree, key)) else { return };
    match (members.iter().position(|(name, _)| name == key), value) {
        (Some(index), Some(value)) => members[index].1 = value.clone(),
        (Some(index), None) => drop(members.remove(index)),
        (None, Some(value)) => members.push((key.clone(), value.clone())),
        (None, None) => {}
    }
}

/// Like [`set_member`] with what `source` has at each path. Neighbouring paths into one object cost one pass over it.
pub fn copy_members(tree: &mut Json, source: &Json, paths: &[KeyPath]) {
    fn parents_of(path: &[String]) -> &[String] {
        path.split_last().map_or(&[], |(_, parents)| parents)
    }
    for paths in paths.chunk_by(|one, next| parents_of(one) == parents_of(next)) {
        let parents = parents_of(&paths[0]);
        let object = parents.iter().try_fold(&mut *tree, |tree, key| member_mut(tree, key));
        let Some(Json::Object(members)) = object else { continue };
        let source = Members::of(member_at(source, parents));
        let keys = || paths.iter().filter_map(|path| path.last());
        let mut pending: HashMap<&str, Option<&Json>> = keys().map(|key| (key.as_str(), source.get(key))).collect();
        members.retain_mut(|(key, value)| match pending.remove(key.as_str()) {
            Some(new) => new.map(|new| value.clone_from(new)).is_some(),
            None => true,
        });
        members.extend(keys().filter_map(|key| Some((key.clone(), pending.remove(key.as_str())??.clone()))));
    }
}
