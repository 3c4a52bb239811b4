//! Moving many entities at once, and telling a move from any other change.

use jarvig_core::component::{Mesh, MeshRenderer, PointLight, RigidBody, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::internal::snapshot::SnapshotCursor;
use jarvig_core::{Edit, Entity, EntityHandle, EntityRef, LevelDocument, Pose, RuntimeWorld};

/// Enough for several threads.
const COUNT: usize = 6_000;

/// Roots, wide families and chains, mixed through the slots. Every third entity has a light.
fn forest() -> (RuntimeWorld, Vec<EntityHandle>) {
    let mut world = LevelDocument::new("Yard").with_derived_uuids("yard").instantiate();
    let mut uuids = Vec::new();
    let mut edits = Vec::new();
    for index in 0..COUNT {
        let transform = Transform::at(DVec3::X * index as f64).rotated(DQuat::from_rotation_y(index as f64));
        let mut entity = world.new_entity("Thing").with(transform);
        entity.parent = match index % 50 {
            0 => None,
            1..5 => Some(uuids[index - 1]),
            _ => Some(uuids[index / 50 * 50 + index % 3]),
        };
        uuids.push(entity.uuid);
        edits.push(Edit::Create(if index % 3 == 0 { entity.with(PointLight::default()) } else { entity }));
    }
    world.apply(edits).unwrap();
    world.finish_step();
    let handles = uuids.iter().map(|&uuid| world.entity(uuid).unwrap().handle()).collect();
    (world, handles)
}

fn nudge(index: usize, pose: &mut Pose) {
    *pose = Pose::new(pose.position + dvec3(0.1, index as f64, 0.0), DQuat::from_rotation_x(0.1) * pose.rotation);
}

fn from_its_ancestors(entity: EntityRef) -> Pose {
    let local = entity.get::<Transform>().unwrap().pose();
    entity.parent().map_or(local, |parent| from_its_ancestors(parent) * local)
}

#[test]
fn a_list_in_any_order_moves_as_it_would_one_by_one() {
    for (stride, length) in [(1, COUNT), (4_999, COUNT), (7, COUNT / 2), (50, 100), (1, 0)] {
        let [(mut bulk, ours), (mut single, theirs)] = [forest(), forest()];
        let pick = |handles: &[EntityHandle]| (0..length).map(|n| handles[n * stride % COUNT]).collect::<Vec<_>>();
        bulk.move_many(&pick(&ours), |index, _, pose| nudge(index, pose)).unwrap();
        for (index, entity) in pick(&theirs).into_iter().enumerate() {
            let mut pose = single.entity(entity).unwrap().get::<Transform>().unwrap().pose();
            nudge(index, &mut pose);
            single.update(entity, |it: &mut Transform| *it = it.clone().posed(pose)).unwrap();
        }
        bulk.finish_step();
        single.finish_step();
        assert_eq!(bulk.state_hash(), single.state_hash(), "{length} entities, {stride} apart");
        for entity in ours.iter().map(|&handle| bulk.entity(handle).unwrap()) {
            assert_eq!(entity.pose(), from_its_ancestors(entity));
        }
    }
}

#[test]
fn each_move_sees_the_world_as_it_was() {
    let (mut world, handles) = forest();
    let position = |world: &RuntimeWorld, handle| world.entity(handle).unwrap().get::<Transform>().unwrap().translation;
    let before: Vec<DVec3> = handles.iter().map(|&handle| position(&world, handle)).collect();
    let of_parent = |entity: EntityRef| Some(entity.parent()?.get::<Transform>()?.translation);
    let expected: Vec<_> = handles.iter().map(|&handle| of_parent(world.entity(handle).unwrap())).collect();
    world.move_each(|entity, _: &PointLight, pose| pose.position = of_parent(entity).unwrap_or(DVec3::Y)).unwrap();
    for (index, &handle) in handles.iter().enumerate() {
        let wanted = if index % 3 == 0 { expected[index].unwrap_or(DVec3::Y) } else { before[index] };
        assert_eq!(position(&world, handle), wanted);
    }
}

#[test]
fn one_bad_move_refuses_them_all_and_the_first_is_named() {
    let (mut world, handles) = forest();
    let before = world.state_hash();
    let spoil = |index, _: EntityRef, pose: &mut Pose| {
        pose.position.x = if [4_000, 5_900].contains(&index) { f64::NAN } else { 1.0 };
    };
    let error = world.move_many(&handles, spoil).unwrap_err();
    assert_eq!(error.to_string(), "\"Thing\": a pose must be finite");
    assert_eq!((error.index(), error.entity()), (4_000, world.entity(handles[4_000]).map(EntityRef::uuid)));
    let error = world.move_many(&[world.settings().entity], spoil).unwrap_err();
    assert!(error.to_string().contains("Transform"), "{error}");
    assert_eq!(world.state_hash(), before);

    world.destroy(handles[COUNT - 1]).unwrap();
    let before = world.state_hash();
    assert!(world.move_many(&handles, |index, _, pose| nudge(index, pose)).is_err());
    assert_eq!(world.state_hash(), before);
}

#[test]
fn a_renderer_is_told_what_has_only_moved() {
    let mut world = LevelDocument::new("Yard").instantiate();
    let cart = Entity::new("Cart").with(MeshRenderer::new(Mesh::cube(1.0))).with(RigidBody::default());
    let load = Entity::new("Load").with(MeshRenderer::new(Mesh::cube(1.0))).child_of(cart.uuid);
    let [cart, load] = [cart, load].map(|entity| world.spawn(entity).unwrap());
    let [cart_slot, load_slot] = [cart, load].map(|handle| world.entity(handle).unwrap().slot());
    let mut cursor = SnapshotCursor::default();
    let mut look = |world: &mut RuntimeWorld| {
        let changes = world.extract().changes(&mut cursor);
        (changes.changed, changes.moved)
    };
    assert_eq!(look(&mut world).1, []);

    world.move_many(&[cart, load], |_, _, _| {}).unwrap();
    assert_eq!(look(&mut world), (vec![], vec![]));
    world.finish_step();
    assert_eq!(look(&mut world), (vec![], vec![cart_slot, load_slot]), "the body has begun to fall");
    world.update(cart, |it: &mut Transform| it.scale.x = 2.0).unwrap();
    assert_eq!(look(&mut world), (vec![cart_slot], vec![load_slot]));
    world.update(load, |it: &mut MeshRenderer| it.visible = false).unwrap();
    assert_eq!(look(&mut world), (vec![load_slot], vec![]));
}
