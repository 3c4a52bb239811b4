//! Comparing, copying and merging the values of one member.

use crate::authoring::merge::conflict::{Choices, ConflictResolver, Side, Subject};
use crate::authoring::merge::fields::{FieldMerger, are_linked};
use crate::authoring::merge::level::{copy_members, member_at, merge_trees, set_member};
use crate::authoring::merge::shaping::linked_keys;
use crate::authoring::merge::tree::{Granularity, Members, entity_from_tree, entity_tree};
use crate::authoring::merge::versions::Sides;
use crate::format::json::Json;
use crate::level::component::Component;
use crate::level::entity::Entity;

/// The keys that lead to a value of an entity, such as `components`, `PointLight` and `intensity`.
pub(crate) type ValuePath = Vec<String>;

/// Where two versions of an entity differ. A vector, a colour or a list is one value.
pub(crate) fn differing_values(one: &Entity, other: &Entity) -> Vec<ValuePath> {
    let mut found = Vec::new();
    if one != other {
        let trees = [one, other].map(entity_tree);
        compare(Granularity::Record(other), trees.each_ref(), &mut Vec::new(), &mut found);
    }
    found
}

fn compare(granularity: Granularity, objects: [&Json; 2], path: &mut ValuePath, found: &mut Vec<ValuePath>) {
    let [one, other] = objects.map(|object| Members::of(Some(object)));
    for key in other.keys_with(&one) {
        path.push(key.to_owned());
        let granularity = granularity.member(key);
        match (one.get(key), other.get(key)) {
            (one, other) if one == other => {}
            (Some(one), Some(other)) if granularity.has_members(&[one, other]) => {
                compare(granularity, [one, other], path, found);
            }
            _ => found.push(path.clone()),
        }
        path.pop();
    }
}

/// `entity` with the values that `source` has at these paths, and the fields that only make sense with them. `None` if
/// that is not a valid entity.
pub(crate) fn with_values_from(entity: &Entity, source: &Entity, paths: &[ValuePath]) -> Option<Entity> {
    let mut tree = entity_tree(entity);
    let source = entity_tree(source);
    for paths in paths.chunk_by(|one, next| one.split_last().map(|it| it.1) == next.split_last().map(|it| it.1)) {
        let (_, parents) = paths[0].split_last()?;
        let shape_keys = shape_keys(&tree, &source, parents);
        let (of_shape, others): (Vec<&str>, Vec<&str>) =
            paths.iter().filter_map(|path| Some(path.last()?.as_str())).partition(|key| shape_keys.contains(key));
        if !of_shape.is_empty() || parents.get(2).is_some_and(|key| shape_keys.contains(&key.as_str())) {
            take_shape(&mut tree, &source, &parents[..2], shape_keys);
        }
        // A game's field may happen to have the name of a linked one.
        let has_linked = !parents.is_empty() && !parents.get(1).is_some_and(|type_name| type_name.contains('.'));
        let siblings = Members::of(member_at(&source, parents));
        let linkable: Vec<&str> =
            siblings.keys.iter().copied().filter(|key| has_linked && are_linked(key, key)).collect();
        let with_linked = |key| linkable.iter().copied().filter(move |sibling| are_linked(key, sibling)).chain([key]);
        let keys = others.into_iter().flat_map(with_linked);
        copy_members(&mut tree, &source, &Vec::from_iter(keys.map(|key| [parents, &[key.to_owned()]].concat())));
    }
    entity_from_tree(tree)
}

/// If `path` leads to a block or into it, the keys that its shape consists of.
fn shape_keys(tree: &Json, source: &Json, path: &[String]) -> &'static [&'static str] {
    match path {
        [_, type_name, ..] if type_name == "ParametricBlock" => {
            linked_keys([tree, source].map(|tree| Members::of(member_at(tree, &path[..2]))).iter())
        }
        _ => &[],
    }
}

/// Gives the block at `path` the `linked` keys that it has in `source`.
fn take_shape(tree: &mut Json, source: &Json, path: &[String], linked: &[&str]) {
    let [own, wanted] = [&*tree, source].map(|tree| Members::of(member_at(tree, path)));
    let member =
        |key: &str| Some((key.to_owned(), if linked.contains(&key) { &wanted } else { &own }.get(key)?.clone()));
    let block = Json::Object(wanted.keys_with(&own).filter_map(member).collect());
    set_member(tree, path, Some(&block));
}

/// Takes each change that the prefab made from `base` to `theirs`, unless `ours` overrides that value.
pub(super) fn merge_member(base: &Entity, ours: Entity, theirs: Entity) -> Entity {
    if ours == *base {
        return theirs;
    }
    let is_like_base = |entity: &Entity| entity.unknown == base.unknown && type_names(entity).eq(type_names(base));
    if !is_like_base(&ours) || !is_like_base(&theirs) {
        return merge_as_json(base, &ours, &theirs);
    }
    // JSON is slow, so only a component that both sides changed goes through it.
    let sides = ours.components.into_iter().zip(theirs.components);
    let components = base.components.iter().zip(sides).map(|(base, (ours, theirs))| {
        if ours == *base || theirs == *base || ours == theirs {
            followed(base, ours, theirs)
        } else {
            merge_component([base.clone(), ours, theirs])
        }
    });
    Entity {
        uuid: ours.uuid,
        name: followed(&base.name, ours.name, theirs.name),
        parent: followed(&base.parent, ours.parent, theirs.parent),
        components: components.collect(),
        unknown: ours.unknown,
    }
}

/// The prefab's value, unless the instance overrides it.
fn followed<T: PartialEq>(base: &T, ours: T, theirs: T) -> T {
    if ours == *base { theirs } else { ours }
}

fn merge_component(versions: [Component; 3]) -> Component {
    let holder = Entity::new("Member");
    let [base, ours, theirs] = versions.map(|component| holder.clone().with(component));
    merge_as_json(&base, &ours, &theirs).components.pop().expect("all three versions end with the component")
}

fn merge_as_json(base: &Entity, ours: &Entity, theirs: &Entity) -> Entity {
    let choices = Choices::prefer(Side::Ours);
    let resolver = &mut ConflictResolver::new(&choices);
    let merger = FieldMerger { resolver, subject: Subject { uuid: None, name: "" }, levels: Sides::default() };
    merge_trees(merger, &[entity_tree(base)], ours, theirs)
}

fn type_names(entity: &Entity) -> impl Iterator<Item = &str> {
    entity.components.iter().map(Component::type_name)
}
