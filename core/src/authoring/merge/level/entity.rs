//! Merging three versions of one entity, into one that is valid by itself.

use crate::authoring::merge::conflict::{ConflictKind, ConflictResolver, Side};
use crate::authoring::merge::diff::subject;
use crate::authoring::merge::fields::{FieldMerge, Versions};
use crate::authoring::merge::tree::{Form, Members, entity_from, entity_tree, member_mut, member_path, shown};
use crate::format::json::Json;
use crate::format::text::quoted;
use crate::level::component::Transform;
use crate::level::entity::Entity;
use crate::level::scene::EntityRef;

/// Says where an entity hangs.
pub fn describe_parent(entity: EntityRef) -> String {
    entity.parent().map_or("at the top level".to_owned(), |parent| format!("under {}", quoted(parent.name())))
}

/// Gives `entity` the parent of `model`, with the position and rotation that are relative to that parent.
pub fn place_like(entity: &mut Entity, model: EntityRef) {
    entity.parent = model.parent().map(EntityRef::uuid);
    if let Some((transform, model)) = entity.get_mut::<Transform>().zip(model.get::<Transform>()) {
        (transform.translation, transform.rotation) = (model.translation, model.rotation);
    }
}

/// Merges an entity that both sides have and both changed.
pub fn merge_entity(
    resolver: &mut ConflictResolver,
    base: Option<EntityRef>,
    ours: EntityRef,
    theirs: EntityRef,
) -> Entity {
    let mut sides = [ours.to_entity(), theirs.to_entity()];
    if let Some(side) = settle_placement(resolver, base, ours, theirs) {
        sides.iter_mut().for_each(|entity| place_like(entity, side.pick(ours, theirs)));
    }
    let base_tree = base.map(|base| entity_tree(&base.to_entity()));
    let [our_tree, their_tree] = sides.each_ref().map(entity_tree);
    let trees = Versions { base: base_tree.as_ref(), ours: Some(&our_tree), theirs: Some(&their_tree) };

    let mut merge = FieldMerge { resolver, subject: subject(ours) };
    let merged = merge.value("", Form::Record(&sides[0]), trees).expect("both sides have the entity");
    entity_from(merged.clone()).unwrap_or_else(|| reconcile(merge, &merged, [our_tree, their_tree]))
}

/// Under two different parents, the two sides' positions are in different frames, and cannot be mixed.
fn settle_placement(
    resolver: &mut ConflictResolver,
    base: Option<EntityRef>,
    ours: EntityRef,
    theirs: EntityRef,
) -> Option<Side> {
    let versions = Versions { base, ours: Some(ours), theirs: Some(theirs) };
    let parents = versions.map(|entity| entity.map(|entity| entity.parent().map(EntityRef::uuid)));
    if parents.ours == parents.theirs {
        return None;
    }
    let transforms = versions.map(|entity| entity?.get::<Transform>());
    let (translations, rotations) =
        (transforms.map(|it| Some(it?.translation)), transforms.map(|it| Some(it?.rotation)));
    // A new parent that is turned changes what each axis means, even if the translation's numbers stay.
    let reparenter = if parents.ours == parents.base { Side::Theirs } else { Side::Ours };
    let moved_along_old_axes =
        rotations.side(reparenter) != rotations.base && translations.side(reparenter.other()) != translations.base;
    let field = if parents.agreed().is_none() {
        "parent"
    } else if translations.agreed().is_none() || moved_along_old_axes {
        "translation"
    } else if rotations.agreed().is_none() {
        "rotation"
    } else {
        return None;
    };
    Some(resolver.settle(ConflictKind::Field, subject(ours), field, |side| {
        let entity = side.pick(ours, theirs);
        let tree = entity_tree(&entity.to_entity());
        match member_at(&tree, &["components", "Transform", field]) {
            Some(value) => format!("{} {}", shown(Some(value)), describe_parent(entity)),
            None => describe_parent(entity),
        }
    }))
}

/// The fields merged, but break a rule between them: a bevel too large for the other side's smaller block.
/// The side that wins keeps its values, with every other change that is valid beside them.
fn reconcile(merge: FieldMerge, merged: &Json, sides: [Json; 2]) -> Entity {
    let [ours, theirs] = sides.map(|side| absorb(side, merged));
    let contested = |side: Side| &side.pick(&ours, &theirs).1;
    let side = merge.resolver.settle(ConflictKind::Incompatible, merge.subject, "", |side| {
        let kept = contested(side).iter().map(|path| {
            let value = member_at(&side.pick(&ours, &theirs).0, path);
            let field = path.iter().fold(String::new(), |path, key| member_path(&path, key));
            match value {
                Some(Json::Object(_)) => format!("keep {}", quoted(&field)),
                value => format!("keep {} as {}", quoted(&field), shown(value)),
            }
        });
        kept.collect::<Vec<_>>().join(", ")
    });
    entity_from(side.pick(ours, theirs).0).expect("each step was checked")
}

/// Moves a valid tree towards `merged` one field at a time, and lists the fields that it could not take.
fn absorb(mut tree: Json, merged: &Json) -> (Json, Vec<Vec<String>>) {
    let mut pending = Vec::new();
    differing_paths(&tree, merged, &mut Vec::new(), &mut pending);
    // A change may be valid only after another: a larger bevel after a larger size.
    loop {
        let count = pending.len();
        pending.retain(|path| {
            let mut attempt = tree.clone();
            set_member(&mut attempt, path, member_at(merged, path));
            let is_valid = entity_from(attempt.clone()).is_some();
            if is_valid {
                tree = attempt;
            }
            !is_valid
        });
        if pending.len() == count {
            return (tree, pending);
        }
    }
}

/// Goes as deep as a component's own fields.
fn differing_paths(from: &Json, to: &Json, path: &mut Vec<String>, found: &mut Vec<Vec<String>>) {
    let (old, new) = (Members::of(Some(from)), Members::of(Some(to)));
    for key in new.keys_with(&old) {
        path.push(key.to_owned());
        match (old.get(key), new.get(key)) {
            (old, new) if old == new => {}
            (Some(old @ Json::Object(_)), Some(new @ Json::Object(_))) if path.len() < 3 => {
                differing_paths(old, new, path, found);
            }
            _ => found.push(path.clone()),
        }
        path.pop();
    }
}

fn member_at<'t>(tree: &'t Json, path: &[impl AsRef<str>]) -> Option<&'t Json> {
    path.iter().try_fold(tree, |tree, key| tree.get(key.as_ref()))
}

fn set_member(tree: &mut Json, path: &[String], value: Option<&Json>) {
    let Some((key, parents)) = path.split_last() else { return };
    let Some(Json::Object(members)) = parents.iter().try_fold(tree, |tree, key| member_mut(tree, key)) else { return };
    match (members.iter().position(|(name, _)| name == key), value) {
        (Some(index), Some(value)) => members[index].1 = value.clone(),
        (Some(index), None) => drop(members.remove(index)),
        (None, value) => members.extend(value.map(|value| (key.clone(), value.clone()))),
    }
}
