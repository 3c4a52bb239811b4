//! Tests that the cost of edits and tools follows the work. They count the entities that are visited, and time nothing.

use glam::{DQuat, DVec3};
use uuid::Uuid;

use super::arrange::{Alignment, LevelBounds, align, apply_material, bounds_around, check_locks};
use super::merge::instance::{Instance, Update, Updates};
use super::prefab::{overrides, overrides_of_each, revert, unpack};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{Material, ParametricBlock, PrefabInstance, TextureMapping, Transform};
use crate::level::document::LevelDocument;
use crate::level::edit::compose::{self, topmost};
use crate::level::edit::{Edit, edited};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::prefab::{Revisions, mark_instance, unmarked};
use crate::level::scene::{ChangeCursor, EntityRef, Scene, visits};
use crate::world::SceneWorld;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Flat,
    /// Each is the child of the one before.
    Deep,
    /// The first half is a chain, and the others are the children of its last.
    Broom,
}

/// Blocks named `E0`, `E1` and so on.
pub fn level(shape: Shape, count: usize) -> (LevelDocument, Vec<EntityUuid>) {
    let uuids: Vec<EntityUuid> = std::iter::repeat_with(EntityUuid::random).take(count).collect();
    let create = |index: usize| {
        let parent = match shape {
            Shape::Flat => None,
            Shape::Deep => index.checked_sub(1),
            Shape::Broom => index.min(count / 2).checked_sub(1),
        };
        let transform = Transform::default().posed(Pose::new(DVec3::X * index as f64, DQuat::from_rotation_y(0.1)));
        let entity = Entity::with_uuid(uuids[index], format!("E{index}")).with(transform);
        Edit::Create(Entity { parent: parent.map(|parent| uuids[parent]), ..entity.with(ParametricBlock::default()) })
    };
    (LevelDocument::of(&edited(&LevelDocument::new("Yard"), (0..count).map(create)).unwrap()), uuids)
}

/// The visits that `work` makes in a level, and in one eight times as large.
fn visits_of(shape: Shape, work: impl Fn(&LevelDocument, &[EntityUuid])) -> [u64; 2] {
    [100, 800].map(|count| {
        let (level, entities) = level(shape, count);
        visits::during(|| work(&level, &entities))
    })
}

/// A cost that grew as the square would be 64 times as large. The margin is for binary searches.
#[track_caller]
pub fn assert_linear(shape: Shape, work: impl Fn(&LevelDocument, &[EntityUuid])) {
    let [small, large] = visits_of(shape, work);
    assert!(large <= 14 * small, "{shape:?}: {small} visits, and then {large}");
}

fn second_half(entities: &[EntityUuid]) -> impl DoubleEndedIterator<Item = EntityUuid> + Clone {
    entities[entities.len() / 2..].iter().copied()
}

fn apply_and_undo(level: &LevelDocument, edits: impl IntoIterator<Item = Edit>) {
    let mut world = SceneWorld::from_document(level);
    world.apply("", edits).unwrap();
    assert!(world.undo() && world.redo());
}

#[test]
fn tools_pass_each_ancestor_of_a_selection_once() {
    assert_linear(Shape::Broom, |level, all| assert_eq!(topmost(level, second_half(all)).len(), all.len() / 2));
    assert_linear(Shape::Broom, |level, all| apply_and_undo(level, compose::unparent(level, second_half(all))));
    assert_linear(Shape::Broom, |level, all| apply_and_undo(level, compose::group(level, second_half(all), "Group")));
    assert_linear(Shape::Broom, |level, all| {
        apply_and_undo(level, align(level, None, second_half(all), 0, Alignment::Min))
    });
    assert_linear(Shape::Deep, |level, _| assert_eq!(compose::shared_folder(&Vec::from_iter(level.entities())), 0));
    let material = Material { mapping: TextureMapping::World, ..Material::grid() };
    assert_linear(Shape::Deep, |level, all| assert_eq!(apply_material(level, all, &material).len(), all.len()));
}

#[test]
fn a_batch_that_rebuilds_a_chain_passes_each_link_a_few_times() {
    let link = |pair: &[EntityUuid]| Edit::Reparent(pair[1], Some(pair[0]));
    assert_linear(Shape::Flat, |level, all| apply_and_undo(level, all.windows(2).map(link)));
    assert_linear(Shape::Flat, |level, all| apply_and_undo(level, all.windows(2).rev().map(link)));
    let place = |&uuid: &EntityUuid| Edit::SetPose(uuid, Pose::IDENTITY);
    assert_linear(Shape::Deep, |level, all| apply_and_undo(level, all.iter().map(place)));
    assert_linear(Shape::Deep, |level, all| apply_and_undo(level, all.iter().rev().map(place)));
}

#[test]
fn a_batch_on_a_deep_chain_gives_the_poses_that_single_edits_do() {
    let (level, all) = level(Shape::Deep, 40);
    let edits = (0..200).map(|step: usize| match (all[step * 7 % 40], all[step * 7 % 40 * 9 / 10]) {
        (entity, above) if step.is_multiple_of(3) && entity != above => Edit::Reparent(entity, Some(above)),
        (entity, _) => Edit::SetPose(entity, Pose::new(DVec3::Y * step as f64, DQuat::from_rotation_x(step as f64))),
    });
    let singly = edits.clone().fold(level.share(level.world), |scene, edit| edited(&scene, [edit]).unwrap());
    assert_eq!(LevelDocument::of(&edited(&level, edits).unwrap()), LevelDocument::of(&singly));
}

#[test]
fn a_lock_is_looked_for_once_above_all_that_moves() {
    assert_linear(Shape::Deep, |level, all| {
        let level = edited(level, [Edit::SetLocked(vec![level.settings().entity], true)]).unwrap();
        check_locks(&level, &[Edit::SetPose(all[0], Pose::new(DVec3::Y, DQuat::IDENTITY))]).unwrap();
    });
}

#[test]
fn an_edit_of_one_entity_costs_the_same_in_a_larger_level() {
    let edits: [fn(&[EntityUuid]) -> Edit; 4] = [
        |all| Edit::Rename(all[0], "Top".to_owned()),
        |all| Edit::Delete(all[all.len() - 1]),
        |all| Edit::Reparent(all[all.len() - 1], Some(all[all.len() - 3])),
        |all| Edit::SetPose(all[all.len() - 1], Pose::IDENTITY),
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let [small, large] = visits_of(Shape::Deep, |level, all| apply_and_undo(level, [edit(all)]));
        assert_eq!(small, large, "edit {index}");
    }
}

#[test]
fn a_rename_changes_one_entity_and_the_hierarchys_stamp() {
    let (level, all) = level(Shape::Deep, 5);
    let renamed = edited(&level, [Edit::Rename(all[0], "Top".to_owned())]).unwrap();
    assert_eq!(renamed.changes(&mut ChangeCursor::at(&level)).len(), 1);
    assert_ne!(renamed.hierarchy_stamp(), level.hierarchy_stamp());
}

/// Makes an instance of each run of `size` entities, of a prefab that is a copy of the first run.
fn with_instances(level: &Scene, all: &[EntityUuid], size: usize) -> Scene {
    let entity = |&uuid: &EntityUuid| level.entity(uuid).unwrap().to_entity();
    let prefab = LevelDocument::prefab(Uuid::new_v4(), "Part", all[..size].iter().map(entity).collect()).unwrap();
    let (revision, revisions) = Revisions::of(&prefab);
    let link = PrefabInstance { prefab: "Part.jarvigprefab".to_owned(), revision };
    let marked = all.iter().enumerate().map(|(index, uuid)| {
        let mut member = entity(uuid);
        mark_instance(&mut member, all[index % size], all[index / size * size], &link);
        Edit::Overwrite(member)
    });
    edited(level, marked.chain([Edit::KeepRevisions(revisions)])).unwrap()
}

#[test]
fn instances_below_one_another_are_found_in_one_walk() {
    assert_linear(Shape::Deep, |level, all| {
        let level = with_instances(level, all, 2);
        assert_eq!(Instance::all(&level).filter(|instance| instance.members.len() == 2).count(), all.len() / 2);
        let unpacked = all.iter().step_by(2).flat_map(|&root| unpack(level.entity(root).unwrap()));
        assert_eq!(unpacked.count(), all.len());
    });
}

#[test]
fn instances_below_one_another_lose_a_member_in_one_walk() {
    assert_linear(Shape::Deep, |level, all| {
        let level = with_instances(level, all, 2);
        let root = unmarked(level.entity(all[0]).unwrap().to_entity());
        let (revision, revisions) = Revisions::of(&LevelDocument::prefab(Uuid::new_v4(), "Part", vec![root]).unwrap());
        let mut updates = Updates::default();
        Instance::all(&level).for_each(|it| Update::run(&it, revisions.get(&revision).unwrap(), "Part", &mut updates));
        assert!(updates.kept.len() >= all.len() / 2 - 1, "each but the last holds the next instance");
    });
}

#[test]
fn a_deep_instance_is_walked_a_few_times() {
    assert_linear(Shape::Deep, |level, all| {
        let level = with_instances(level, all, all.len());
        assert_eq!(level.entities().filter_map(EntityRef::prefab_roots()).count(), all.len());
        assert_eq!(overrides_of_each(level.entities()).len(), all.len());

        let renamed =
            all.iter().map(|&uuid| Entity { name: "New".to_owned(), ..level.entity(uuid).unwrap().to_entity() });
        let prefab = LevelDocument::prefab(Uuid::new_v4(), "Part", renamed.map(unmarked).collect());
        let (revision, revisions) = Revisions::of(&prefab.unwrap());
        let mut updates = Updates::default();
        Update::run(&Instance::all(&level).next().unwrap(), revisions.get(&revision).unwrap(), "Part", &mut updates);
        assert_eq!(updates.edits.len(), all.len());

        let added = edited(&level, all.iter().map(|&uuid| Edit::Create(Entity::new("Added").child_of(uuid)))).unwrap();
        let root = added.entity(all[0]).unwrap();
        assert_eq!(revert(root, &overrides(root)).unwrap().len(), all.len());
    });
}

#[test]
fn a_levels_bounds_are_measured_again_only_near_a_change() {
    let (level, all) = level(Shape::Flat, 3000);
    let mut world = SceneWorld::from_document(&level);
    let mut bounds = LevelBounds::default();
    let mut measured_in = |scene: &Scene| {
        let measured = std::cell::Cell::new(0);
        let counts = |_: EntityRef| {
            measured.set(measured.get() + 1);
            true
        };
        assert_eq!(bounds.measure(scene, None, counts), bounds_around(scene.entities(), None));
        measured.get()
    };
    assert_eq!([measured_in(&world), measured_in(&world)], [3001, 0]);
    world.apply("", [Edit::SetPose(all[0], Pose::new(DVec3::splat(-50.0), DQuat::IDENTITY))]).unwrap();
    assert_eq!(measured_in(&world), 256);
    world.apply("", [Edit::Delete(all[0]), Edit::Delete(all[2999])]).unwrap();
    assert!(measured_in(&world) <= 512);
}
