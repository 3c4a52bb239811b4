//! Cuts follow edits, and only what an edit affects is cut again.

use std::sync::Arc;

use jarvig_core::component::ComponentKind;
use jarvig_core::glam::DQuat;
use jarvig_core::internal::snapshot::SnapshotCursor;
use jarvig_core::{GameApplication, LevelDocument, NoGame, Pose, Ray, Scene};
use proptest::prelude::*;

use super::*;
use crate::generate;

fn move_to(entity: EntityUuid, position: DVec3) -> Edit {
    Edit::SetComponent(entity, Transform::at(position).into())
}

fn window(center: DVec3) -> Entity {
    block("Window", center, DVec3::ONE)
}

fn is_same_cut(first: &MeshSource, second: &MeshSource) -> bool {
    matches!((first, second), (MeshSource::Cut(first), MeshSource::Cut(second)) if Arc::ptr_eq(first, second))
}

#[test]
fn in_a_large_group_a_cutter_changes_only_the_walls_that_it_meets() {
    let mut world = SceneWorld::new_session();
    let group = add(&mut world, Entity::new("Street"));
    let place = |index: usize| dvec3((index % 40) as f64 * 4.0, 0.0, (index / 40) as f64 * 3.0);
    let walls = (0..1000).map(|index| Edit::Create(block("Wall", place(index), WALL).child_of(group)));
    let walls = world.apply("Build", walls).unwrap();
    let windows = (0..200).map(|index| Edit::Create(cutting(window(place(5 * index)), group)));
    let windows = world.apply("Cut", windows).unwrap();

    let mut cursor = SnapshotCursor::default();
    let before = world.extract();
    before.changes(&mut cursor);
    let mut triangles: Vec<usize> = before.meshes().map(|(_, it)| build(it).unwrap().triangle_count()).collect();
    triangles.sort();
    assert_eq!(triangles, [12, 32], "plain walls share one mesh, and cut walls another");

    world.apply("Drag", [move_to(windows[0], place(1) + 0.25)]).unwrap();
    let dragged = world.extract();
    let changed: Vec<_> =
        dragged.changes(&mut cursor).all().into_iter().filter_map(|slot| dragged.uuid(slot)).collect();
    assert_eq!(changed, [walls[0], walls[1], windows[0]]);

    let far_and_turned = Pose::new(dvec3(1e9, 0.1, -1e9), DQuat::from_rotation_y(0.3));
    world.apply("Move", [Edit::SetPose(group, far_and_turned)]).unwrap();
    let moved = world.extract();
    assert_eq!(moved.meshes_stamp(), dragged.meshes_stamp());
    assert!(is_same_cut(&source_in(&moved, walls[1]).unwrap(), &source_in(&dragged, walls[1]).unwrap()));
}

#[test]
fn play_borrows_the_cuts_and_leaves_them_as_they_were() {
    let mut world = SceneWorld::new_session();
    let wall = add(&mut world, block("Wall", DVec3::ZERO, WALL));
    let window = add(&mut world, cutting(window(DVec3::ZERO), wall));
    let authored = world.extract();
    let mut app = GameApplication::new(NoGame);
    app.load(world.to_document()).unwrap();
    app.start_play(&mut world).unwrap();
    assert_eq!(app.extract().unwrap().meshes_stamp(), authored.meshes_stamp());

    let playing = app.world_mut().unwrap();
    let is_open = |world: &jarvig_core::RuntimeWorld| world.raycast(Ray::new(DVec3::Z, DVec3::NEG_Z)).is_none();
    assert!(is_open(playing));
    playing.update(window, |it: &mut Transform| it.translation.x = 1.0).unwrap();
    assert!(!is_open(playing), "a ray sees a move within the step");
    playing.destroy(window).unwrap();
    assert!(matches!(source_in(&playing.extract(), wall), Some(MeshSource::Block { .. })));
    app.stop().unwrap();
    assert_eq!(world.extract().meshes_stamp(), authored.meshes_stamp());
}

#[test]
fn a_drag_keeps_only_the_last_mesh() {
    let mut world = SceneWorld::new_session();
    let wall = add(&mut world, block("Wall", DVec3::ZERO, WALL));
    let window = add(&mut world, cutting(window(DVec3::ZERO), wall));
    let mut meshes = Vec::new();
    for step in 0..300 {
        world.apply("Drag", [move_to(window, DVec3::X * f64::from(step) * 0.001)]).unwrap();
        assert!(world.raycast(Ray::new(DVec3::Z, DVec3::NEG_Z)).is_none());
        let snapshot = world.extract();
        assert_eq!(snapshot.meshes().count(), 1);
        let Some(MeshSource::Cut(cut)) = source_in(&snapshot, wall) else { panic!("the wall is not cut") };
        meshes.push(Arc::downgrade(&cut));
    }
    // The cache of rays is swept now and then.
    assert!(meshes.iter().filter(|mesh| mesh.strong_count() > 0).count() < 70);
}

/// A kind of edit, two entities by their index, and a place on a coarse grid.
type Wish = (u8, usize, usize, [i8; 3]);

fn edit_for(scene: &Scene, (kind, first, second, place): Wish) -> Option<Edit> {
    let all: Vec<_> = scene.entities().filter(|entity| entity.get::<Transform>().is_some()).collect();
    let entity = all.get(first % all.len().max(1))?.uuid();
    let other = all[second % all.len()].uuid();
    let place = DVec3::from(place.map(f64::from)) * 0.5;
    Some(match kind {
        0 => Edit::Create(block("Block", place, DVec3::splat(2.0)).child_of(entity)),
        1 | 2 => Edit::Create(cutting(window(place), entity)),
        3 => Edit::Create(Entity::new("Group").child_of(entity)),
        4 | 5 => move_to(entity, place),
        6 => Edit::Reparent(entity, Some(other)),
        7 => Edit::Delete(entity),
        8 => Edit::SetComponent(entity, Cutter::default().into()),
        9 => Edit::RemoveComponent(entity, ComponentKind::Cutter),
        10 => Edit::RemoveComponent(entity, ComponentKind::ParametricBlock),
        11 => Edit::SetComponent(entity, ParametricBlock::default().into()),
        12 => Edit::SetComponent(entity, Transform::default().scaled(place + 0.25).into()),
        13 => Edit::Duplicate(entity),
        14 => Edit::Reorder { entities: vec![entity], before: (second % 2 == 0).then_some(other) },
        _ => return None,
    })
}

fn room() -> LevelDocument {
    let mut world = SceneWorld::new_session();
    let group = add(&mut world, Entity::new("Room"));
    add(&mut world, block("Wall", DVec3::ZERO, WALL).child_of(group));
    add(&mut world, cutting(window(DVec3::ZERO), group));
    world.to_document()
}

/// What is drawn for each entity, by a world that has followed the edits and by one that has seen none.
fn both_pictures(snapshot: &RenderSceneSnapshot, scene: &Scene) -> [Vec<Option<MeshSource>>; 2] {
    let mut fresh = SceneWorld::new_session();
    let entities = scene.roots().filter(|root| root.get::<Transform>().is_some()).flat_map(|root| root.subtree());
    let uuids = fresh.apply("Copy", entities.map(|entity| Edit::Create(entity.to_entity()))).unwrap();
    [snapshot, &fresh.extract()].map(|snapshot| uuids.iter().map(|&uuid| source_in(snapshot, uuid)).collect())
}

fn wishes() -> impl Strategy<Value = Vec<(Wish, bool)>> {
    let wish = (0..18u8, 0..64usize, 0..64usize, prop::array::uniform3(-2..3i8));
    prop::collection::vec((wish, any::<bool>()), 0..30)
}

proptest! {
    #![proptest_config(generate::config(200))]

    #[test]
    fn after_any_edits_and_undos_the_cuts_are_those_of_a_fresh_world(wishes in wishes()) {
        let mut world = SceneWorld::from_document(&room());
        for (wish, looks) in wishes {
            match edit_for(&world, wish) {
                Some(edit) => drop(world.apply("Edit", [edit])),
                None if wish.0 == 15 => drop(world.redo()),
                None => drop(world.undo()),
            }
            if looks {
                let [followed, fresh] = both_pictures(&world.extract(), &world);
                prop_assert!(followed == fresh);
                prop_assert_eq!(world.bounds(), SceneWorld::from_document(&world.to_document()).bounds());
            }
        }
    }

    /// A runtime world reuses slots, and a ray may look while moves are pending.
    #[test]
    fn after_any_changes_in_a_game_the_cuts_are_those_of_a_fresh_world(wishes in wishes()) {
        let mut world = room().instantiate();
        for (wish, looks) in wishes {
            match edit_for(&world, wish) {
                Some(edit) => drop(world.apply([edit])),
                None => drop(world.bounds()),
            }
            if looks {
                let [followed, fresh] = both_pictures(&world.extract(), &world);
                prop_assert!(followed == fresh);
            }
        }
    }
}
