//! Edits keep a level valid, and undo brings back its very bytes.

use jarvig_core::component::{Camera, ComponentKind, MeshRenderer, ParametricBlock, Transform};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::internal::compose::{self, TransformDrag};
use jarvig_core::internal::snapshot::{MeshSource, SnapshotCursor};
use jarvig_core::{Edit, Entity, EntityRef, EntityUuid, LevelDocument, Pose, Scene, SceneWorld};
use proptest::prelude::*;

use crate::generate;

fn bytes(world: &SceneWorld) -> Vec<u8> {
    world.to_document().to_bytes()
}

fn find<'a>(scene: &'a Scene, name: &'a str) -> EntityRef<'a> {
    scene.named(name).next().unwrap()
}

fn assert_near(a: Pose, b: Pose) {
    assert!(a.position.distance(b.position) < 1e-9 && a.rotation.dot(b.rotation).abs() > 1.0 - 1e-12, "{a:?} {b:?}");
}

/// A turned group with a block and a turned cube in it.
fn grouped() -> (SceneWorld, EntityUuid) {
    let turn = DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2);
    let group = Entity::new("Group").with(Transform::at(dvec3(10.0, 0.0, 0.0)).rotated(turn));
    let uuid = group.uuid;
    let block = Entity::new("Block").with(Transform::at(DVec3::X)).with(ParametricBlock::default()).child_of(uuid);
    let cube =
        Entity::new("Cube").with(Transform::at(DVec3::Y).rotated(turn)).with(MeshRenderer::default()).child_of(uuid);
    let mut world = SceneWorld::from_document(&LevelDocument::lit("Yard"));
    world.apply("Create", [group, block, cube].map(Edit::Create)).unwrap();
    (world, uuid)
}

proptest! {
    #![proptest_config(generate::config(100))]

    #[test]
    fn any_edits_all_undone_give_the_original_bytes(
        level in generate::level(),
        steps in prop::collection::vec((generate::wishes(5), 0..4), 0..12),
    ) {
        let mut world = SceneWorld::from_document(&level);
        let mut versions = vec![bytes(&world)];
        for (wishes, manner) in steps {
            let (point, before) = (world.history_point(), bytes(&world));
            if manner < 2 {
                let edits: Vec<Edit> = wishes.iter().map(|wish| wish.edit(&world)).collect();
                let _may_be_refused = world.apply("Together", edits);
            } else {
                world.begin("Drag");
                for wish in &wishes {
                    let _may_be_refused = world.apply("", [wish.edit(&world)]);
                }
                if manner == 2 { world.commit() } else { world.cancel() }
            }
            if world.history_point() == point {
                prop_assert!(bytes(&world) == before, "a refused or cancelled step changed the level");
            } else {
                versions.push(bytes(&world));
            }
        }
        for version in versions.iter().rev().skip(1) {
            prop_assert!(world.undo() && bytes(&world) == *version);
        }
        prop_assert!(!world.undo());
        for version in &versions[1..] {
            prop_assert!(world.redo() && bytes(&world) == *version);
        }
    }

    /// What is kept up to date piece by piece must equal what a fresh load works out.
    #[test]
    fn poses_and_snapshot_changes_follow_every_edit(wishes in prop::collection::vec((generate::wish(), 0..6), 0..60)) {
        let mut world = SceneWorld::from_document(&LevelDocument::lit("Yard"));
        let (mut cursor, mut drawn) = (SnapshotCursor::default(), std::collections::BTreeMap::new());
        for (wish, then) in wishes {
            let _may_be_refused = world.apply("", [wish.edit(&world)]);
            match then {
                0 => drop(world.undo()),
                1 => drop(world.extract()),
                _ => {
                    let snapshot = world.extract();
                    let look = |slot| snapshot.instances(slot).map(|it| it.map(|it| (it.mesh, it.pose, it.scale, it.material.clone())));
                    drawn.extend(snapshot.changes(&mut cursor).all().into_iter().map(|slot| (slot, look(slot))));
                    for slot in snapshot.slots() {
                        prop_assert_eq!(&drawn[&slot], &look(slot));
                    }
                    let used: std::collections::HashSet<_> = world.entities().flat_map(MeshSource::of_entity).flatten().collect();
                    // A cutter has no mesh, and may give others theirs.
                    let has_cutter = world.entities().any(|entity| entity.has(ComponentKind::Cutter));
                    let in_fresh_world = || SceneWorld::from_document(&world.to_document()).extract().meshes().count();
                    prop_assert_eq!(snapshot.meshes().count(), if has_cutter { in_fresh_world() } else { used.len() });
                }
            }
        }
        let fresh = LevelDocument::parse(&bytes(&world)).unwrap();
        for (ours, theirs) in world.entities().zip(fresh.entities()) {
            prop_assert_eq!(ours.pose(), theirs.pose());
            prop_assert!(ours.children().map(EntityRef::uuid).eq(theirs.children().map(EntityRef::uuid)));
        }
    }
}

#[test]
fn edits_that_would_break_the_level_are_refused() {
    let (mut world, group) = grouped();
    let (settings, block, before) = (world.settings().entity, find(&world, "Block").uuid(), bytes(&world));
    for (edit, cause) in [
        (Edit::Delete(settings), "World Settings"),
        (Edit::Duplicate(settings), "only one entity"),
        (Edit::Reparent(group, Some(block)), "cycle"),
        (Edit::Rename(group, String::new()), "must not be empty"),
        (Edit::RemoveComponent(block, ComponentKind::Transform), "needs a Transform"),
        (Edit::AddComponent(block, ParametricBlock::default().into()), "already"),
        (Edit::SetComponent(block, Transform::at(DVec3::NAN).into()), "`Transform.translation` must be a finite"),
        (Edit::SetStartupCamera(Some(block)), "no Camera"),
        (Edit::set_field(block, ComponentKind::ParametricBlock, "bevel_m", 0.5), "0.45"),
        (Edit::set_field(block, ComponentKind::Transform, "scael.x", 2), "did you mean `scale`"),
        (Edit::Create(find(&world, "Block").to_entity()), "another entity has its UUID"),
        (Edit::Create(Entity::new("Orphan").child_of(EntityUuid::random())), "does not exist"),
    ] {
        let error = world.apply("", [Edit::RenameLevel("Other".into()), edit]).unwrap_err();
        assert!(error.to_string().contains(cause) && error.index() == 1, "{error}");
        assert!(bytes(&world) == before);
    }
}

#[test]
fn losing_the_startup_camera_clears_the_reference_in_the_same_step() {
    let (mut world, _) = grouped();
    let camera = world.settings().startup_camera.unwrap();
    for edit in [Edit::Delete(camera), Edit::RemoveComponent(camera, ComponentKind::Camera)] {
        world.apply("", [edit]).unwrap();
        assert_eq!(world.settings().startup_camera, None);
        world.undo();
        assert_eq!(world.settings().startup_camera, Some(camera));
        assert!(world.entity(camera).unwrap().get::<Camera>().is_some());
    }
}

#[test]
fn reparenting_grouping_and_pasting_keep_the_world_pose() {
    let (mut world, _) = grouped();
    let (cube, pose) = (find(&world, "Cube").uuid(), find(&world, "Cube").pose());
    let (edits, tops) = compose::paste(&compose::copy(&world, [cube]).unwrap().unwrap()).unwrap();
    world.apply("Paste", edits).unwrap();
    assert_near(world.entity(tops[0]).unwrap().pose(), pose);

    world.apply("", [Edit::Reparent(cube, Some(find(&world, "Sun").uuid()))]).unwrap();
    assert_near(world.entity(cube).unwrap().pose(), pose);
    let made = world.apply("", compose::group(&world, [cube, find(&world, "Ground").uuid()], "New")).unwrap();
    assert_eq!(world.entity(made[0]).unwrap().children().len(), 2);
    assert_near(world.entity(cube).unwrap().pose(), pose);
}

#[test]
fn scaling_a_group_changes_its_descendants_offsets_and_sizes() {
    let (mut world, group) = grouped();
    let grip = TransformDrag::new(&world, [group, find(&world, "Cube").uuid()]);
    world.apply("", grip.scale(find(&world, "Group").pose(), dvec3(2.0, 3.0, 1.0))).unwrap();
    let local = |name| find(&world, name).get::<Transform>().unwrap();
    assert_eq!(local("Group").scale, DVec3::ONE);
    assert!(local("Block").translation.abs_diff_eq(dvec3(2.0, 0.0, 0.0), 1e-9));
    assert!(find(&world, "Block").get::<ParametricBlock>().unwrap().size_m.abs_diff_eq(dvec3(2.0, 3.0, 1.0), 1e-9));
    assert!(local("Cube").translation.abs_diff_eq(dvec3(0.0, 3.0, 0.0), 1e-9));
    assert!(local("Cube").scale.abs_diff_eq(dvec3(1.0, 3.0, 2.0), 1e-9));
}

#[test]
fn a_drag_that_comes_back_to_its_start_leaves_no_step() {
    let (mut world, _) = grouped();
    let (grip, point) = (TransformDrag::new(&world, [find(&world, "Cube").uuid()]), world.history_point());
    world.begin("Move");
    for edits in [
        grip.translate(dvec3(0.1, 0.2, 0.3)),
        grip.rotate(DVec3::X, DQuat::from_rotation_z(0.3)),
        grip.translate(DVec3::ZERO),
    ] {
        world.apply("", edits).unwrap();
        assert_ne!(world.history_point(), point);
    }
    world.commit();
    assert_eq!((world.history_point(), world.undo_label()), (point, Some("Create")));
}

#[test]
fn a_deep_chain_needs_no_stack() {
    const LINKS: usize = 30_000;
    let walk = || {
        let (frame, mut parent) = (LevelDocument::new("Chain"), None);
        let mut links: Vec<Entity> = (0..LINKS).map(|_| Entity::new("Link").with(Transform::at(DVec3::X))).collect();
        for link in links.iter_mut().rev() {
            link.parent = parent.replace(link.uuid);
        }
        let (tip, root) = (links[0].uuid, links[LINKS - 1].uuid);
        links.extend(frame.entities().map(EntityRef::to_entity));
        let text = LevelDocument::assemble(frame.header_as_saved(), links).unwrap().to_bytes();
        let mut world = SceneWorld::from_document(&LevelDocument::parse(&text).unwrap());
        world.apply("", [Edit::Delete(root)]).unwrap();
        world.undo();
        world.entity(tip).unwrap().pose().position.x
    };
    assert_eq!(std::thread::Builder::new().stack_size(256 << 10).spawn(walk).unwrap().join().unwrap(), LINKS as f64);
}

#[test]
fn a_running_world_reuses_slots_and_never_handles() {
    let mut world = LevelDocument::lit("Yard").instantiate();
    let (first, slots) = (world.spawn(Entity::new("Shot")).unwrap(), world.slot_count());
    world.destroy(first).unwrap();
    let second = world.spawn(Entity::new("Shot").child_of(find(&world, "Sun").uuid())).unwrap();
    assert_eq!(world.slot_count(), slots);
    assert!(world.entity(first).is_none() && world.destroy(first).is_err());

    let sun = find(&world, "Sun").handle();
    world.set_pose(sun, Pose::new(DVec3::Y, DQuat::IDENTITY)).unwrap();
    assert_eq!(world.entity(second).unwrap().pose().position, DVec3::Y, "right within the same step");
    assert!(world.update(sun, |it: &mut Transform| it.scale.x = f64::INFINITY).is_err());
    assert_eq!(world.entity(sun).unwrap().scale(), DVec3::ONE);
}
