//! A refused call changes nothing that a program can see, then or later.

use std::collections::BTreeMap;

use jarvig_core::component::{Component, ComponentKind, ComponentType, Mesh, MeshRenderer, PointLight, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::scene::Slot;
use jarvig_core::internal::snapshot::ChangeCursor;
use jarvig_core::{
    Edit, EditError, Entity, EntityHandle, EntityRef, EntityUuid, FIXED_STEP, GameApplication, LevelDocument, NoGame,
    Ray, RenderSceneSnapshot, RuntimeWorld, Scene, SceneWorld,
};
use proptest::prelude::*;

use crate::generate;
use crate::wish::Wish;

/// What the two kinds of world have in common.
trait World: std::ops::Deref<Target = Scene> {
    fn apply_all(&mut self, edits: Vec<Edit>) -> Result<Vec<EntityUuid>, EditError>;
    fn snapshot(&mut self) -> RenderSceneSnapshot;
    fn undo_if_possible(&mut self) {}
}

impl World for RuntimeWorld {
    fn apply_all(&mut self, edits: Vec<Edit>) -> Result<Vec<EntityUuid>, EditError> {
        self.apply(edits)
    }

    fn snapshot(&mut self) -> RenderSceneSnapshot {
        self.extract()
    }
}

impl World for SceneWorld {
    fn apply_all(&mut self, edits: Vec<Edit>) -> Result<Vec<EntityUuid>, EditError> {
        self.apply("Edit", edits)
    }

    fn snapshot(&mut self) -> RenderSceneSnapshot {
        self.extract()
    }

    fn undo_if_possible(&mut self) {
        self.undo();
    }
}

fn cube(name: &str, size_m: f64) -> Entity {
    Entity::new(name).with(MeshRenderer::new(Mesh::cube(size_m)))
}

fn column_order<T: ComponentType>(scene: &Scene) -> Vec<Slot> {
    scene.with::<T>().map(|(entity, _)| entity.slot()).collect()
}

/// A component as text, with a slot in place of each UUID that it refers to.
fn with_slots(scene: &Scene, component: Component) -> String {
    let with_slot = |piece: &str| match piece.parse::<EntityUuid>() {
        Ok(uuid) => format!("{:?}", scene.entity(uuid).map(EntityRef::slot)),
        Err(_) => piece.to_owned(),
    };
    format!("{component:?}").split('"').map(with_slot).collect()
}

/// All that can be read from a scene, by slot, because twins give their new entities different UUIDs.
fn observe(scene: &Scene, handles: &[EntityHandle]) -> impl PartialEq + std::fmt::Debug + use<> {
    let describe = |entity: EntityRef| {
        let children: Vec<Slot> = entity.children().map(EntityRef::slot).collect();
        let by_uuid = scene.entity(entity.uuid()).map(EntityRef::slot);
        let components: Vec<_> = entity.to_entity().components.into_iter().map(|it| with_slots(scene, it)).collect();
        (entity.slot(), by_uuid, entity.name().to_owned(), components, entity.pose(), children)
    };
    let entities: Vec<_> = scene.entities().map(describe).collect();
    let orders =
        [column_order::<Transform>, column_order::<MeshRenderer>, column_order::<PointLight>].map(|of| of(scene));
    let owners = |name| scene.with_type(name).map(|(entity, _)| entity.slot()).collect::<Vec<_>>();
    let game_orders: BTreeMap<_, _> = scene.game_types().map(|name| (name.to_owned(), owners(name))).collect();
    let resolved: Vec<_> = handles.iter().map(|&handle| scene.entity(handle).map(EntityRef::slot)).collect();
    let camera = scene.settings().startup_camera.map(|camera| scene.entity(camera).map(EntityRef::slot));
    (entities, orders, game_orders, resolved, camera, scene.name().to_owned(), scene.slot_count(), scene.entity_count())
}

fn mesh_ids(snapshot: &RenderSceneSnapshot) -> impl PartialEq + std::fmt::Debug + use<> {
    let drawn: Vec<_> = snapshot.slots().map(|slot| snapshot.instances(slot).map(|it| it.map(|it| it.mesh))).collect();
    let stored: Vec<_> = snapshot.meshes().map(|(id, source)| (id, source.clone())).collect();
    (drawn, stored)
}

/// The wish's edit, or one of those that take and free slots and rows, which wishes seldom give.
fn edit_for(wish: &Wish, scene: &Scene) -> Edit {
    let picked = scene.entities().nth(usize::from(wish.picks[0].0) % scene.entity_count()).unwrap().uuid();
    let lamp = cube("Lamp", f64::from(wish.kind % 7 + 1)).with(PointLight::default());
    match wish.picks[3].0 % 6 {
        0 => Edit::Delete(picked),
        1 => Edit::Create(lamp),
        2 => Edit::Create(lamp.child_of(picked)),
        _ => wish.edit(scene),
    }
}

/// Has the world refuse ever longer batches, each at its last edit or at the one before.
fn suffer(world: &mut impl World, wishes: &[Wish]) {
    let ids = |scene: &Scene| {
        let of =
            |it: EntityRef| (it.handle(), it.object_id(), it.light_id(), it.probe_id(), it.camera_id(), it.frame_id());
        (scene.entities().map(of).collect::<Vec<_>>(), scene.hierarchy_stamp())
    };
    let before = ids(world);
    let mut cursor = ChangeCursor::default();
    world.changes(&mut cursor);
    let mut batch = Vec::new();
    for wish in wishes {
        let edit = match batch.last() {
            Some(Edit::Create(entity)) if wish.kind % 3 == 0 => Edit::Delete(entity.uuid),
            _ => edit_for(wish, world),
        };
        batch.push(edit);
        let doomed = batch.iter().cloned().chain([Edit::Delete(EntityUuid::random())]).collect();
        batch.truncate(world.apply_all(doomed).unwrap_err().index());
        assert_eq!(ids(world), before);
        assert_eq!(world.changes(&mut cursor), []);
    }
}

fn assert_twins_stay_alike<W: World>(mut twins: [W; 2], rounds: &[(Vec<Wish>, Vec<Wish>, u8)]) {
    let mut handles = [Vec::new(), Vec::new()];
    for (refused, wishes, then) in rounds {
        for (world, handles) in twins.iter().zip(&mut handles) {
            handles.extend(world.entities().map(EntityRef::handle));
        }
        suffer(&mut twins[0], refused);
        assert_eq!(observe(&twins[0], &handles[0]), observe(&twins[1], &handles[1]));
        for wish in wishes {
            let [ours, theirs] = twins.each_mut().map(|world| world.apply_all(vec![edit_for(wish, world)]).is_ok());
            assert_eq!(ours, theirs);
        }
        match then {
            0 => twins.iter_mut().for_each(World::undo_if_possible),
            1 => assert_eq!(mesh_ids(&twins[0].snapshot()), mesh_ids(&twins[1].snapshot())),
            _ => {}
        }
        assert_eq!(observe(&twins[0], &handles[0]), observe(&twins[1], &handles[1]));
    }
}

proptest! {
    #![proptest_config(generate::config(60))]

    #[test]
    fn a_world_that_refused_batches_equals_its_twin_that_never_saw_them(
        level in generate::level(),
        rounds in prop::collection::vec((generate::wishes(10), generate::wishes(8), 0..3_u8), 1..8),
    ) {
        assert_twins_stay_alike([level.instantiate(), level.instantiate()], &rounds);
        assert_twins_stay_alike([SceneWorld::from_document(&level), SceneWorld::from_document(&level)], &rounds);
    }

    /// Slots are reused, so their order is not the order of creation.
    #[test]
    fn a_running_worlds_children_stay_in_order_of_creation(
        level in generate::level(),
        rounds in prop::collection::vec((generate::wishes(6), generate::wishes(12)), 1..6),
    ) {
        let mut world = level.instantiate();
        let mut oldest_first: Vec<EntityUuid> = level.entities().map(EntityRef::uuid).collect();
        for (refused, wishes) in rounds {
            for wish in &wishes {
                let created = world.apply([edit_for(wish, &world)]).unwrap_or_default();
                let subtrees = created.iter().flat_map(|&root| world.entity(root).unwrap().subtree());
                oldest_first.extend(subtrees.map(EntityRef::uuid));
            }
            suffer(&mut world, &refused);
            for parent in world.entities() {
                let is_child = |uuid: &&EntityUuid| {
                    world.entity(**uuid).and_then(EntityRef::parent).is_some_and(|it| it.uuid() == parent.uuid())
                };
                let expected: Vec<EntityUuid> = oldest_first.iter().filter(is_child).copied().collect();
                prop_assert_eq!(parent.children().map(EntityRef::uuid).collect::<Vec<_>>(), expected);
            }
        }
    }
}

#[test]
fn a_play_that_does_not_start_gives_out_no_mesh_ids() {
    let level = LevelDocument::lit("Yard");
    let [ours, theirs] = [true, false].map(|tries_to_play| {
        let mut world = SceneWorld::from_document(&level);
        world.apply("Create", [Edit::Create(cube("Passing", 3.0))]).unwrap();
        if tries_to_play {
            GameApplication::new(NoGame).start_play(&mut world).unwrap_err();
        }
        world.undo();
        world.apply("Create", [Edit::Create(cube("Staying", 2.0))]).unwrap();
        mesh_ids(&world.extract())
    });
    assert_eq!(ours, theirs);
}

fn down_at(x: f64) -> Ray {
    Ray::new(DVec3::new(x, 5.0, 0.0), DVec3::NEG_Y)
}

#[test]
fn a_child_follows_the_removal_of_its_parents_transform() {
    let mut world = LevelDocument::new("Yard").instantiate();
    let parent = Entity::new("Parent").with(Transform::at(DVec3::X * 9.0));
    let child = cube("Child", 1.0).child_of(parent.uuid);
    let parent = world.spawn(parent).unwrap();
    let child = world.spawn(child).unwrap();
    world.extract();
    assert!(world.raycast(down_at(9.0)).is_some());

    world.remove(parent, ComponentKind::Transform).unwrap();
    for _before_and_after_the_cache_is_updated in 0..2 {
        assert_eq!(world.entity(child).unwrap().pose().position, DVec3::ZERO);
        assert!(world.raycast(down_at(0.0)).is_some() && world.raycast(down_at(9.0)).is_none());
        world.extract();
    }
}

#[test]
fn a_ray_sees_a_move_after_a_step_whose_only_moves_were_of_destroyed_entities() {
    let mut app = GameApplication::new(NoGame);
    app.load(LevelDocument::new("Yard")).unwrap();
    app.start().unwrap();
    let target = app.world_mut().unwrap().spawn(cube("Target", 1.0)).unwrap();
    app.tick(FIXED_STEP);

    let world = app.world_mut().unwrap();
    let shot = world.spawn(Entity::new("Shot")).unwrap();
    world.destroy(shot).unwrap();
    assert!(world.raycast(down_at(0.0)).is_some());
    app.tick(FIXED_STEP);

    let world = app.world_mut().unwrap();
    world.update(target, |it: &mut Transform| it.translation.x = 9.0).unwrap();
    assert_eq!(world.raycast(down_at(9.0)).map(|hit| hit.handle), Some(target));
}
