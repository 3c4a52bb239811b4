//! Where players start, with which pawn and view, and what becomes of them when the world is replaced.

use jarvig_core::component::{Camera, Flyer, Walker};
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{Edit, Entity, Join, Level, LevelDocument, PawnKind, PlayerId, Pose, SceneWorld};
use tempfile::TempDir;

use super::kit::*;
use crate::files::write;

const WALKING: &str = "JARVIG.DefaultWalkingPawn";
const FLYING: &str = "JARVIG.DefaultFreeFlyPawn";

fn camera(name: &str, position: DVec3) -> Entity {
    empty(name, position).with(Camera::default())
}

/// The level, with its entity named Camera as the startup camera.
fn with_startup_camera(level: LevelDocument) -> LevelDocument {
    let mut world = SceneWorld::from_document(&level);
    world.apply("Choose", [Edit::SetStartupCamera(Some(level.named("Camera").next().unwrap().uuid()))]).unwrap();
    world.to_document()
}

#[test]
fn starting_alone_spawns_nothing() {
    let folder = TempDir::new().unwrap();
    let document = level(DVec3::ZERO, [floor(), start_at(DVec3::ZERO)]);
    let mut yard = Yard::of(DVec3::ZERO, Level::new(document.clone(), Some(project(&folder, WALKING, "pawn"))));
    yard.run(3);
    assert_eq!((yard.world().entity_count(), yard.world().players().len()), (document.entity_count(), 0));
}

#[test]
fn each_player_gets_the_start_of_its_number_and_faces_as_it_does() {
    for origin in ORIGINS {
        let group = swung(empty("Group", DVec3::NEG_Z * 9.0), yaw(90.0));
        let starts = [
            swung(start_at(DVec3::X * 5.0), yaw(180.0)),
            start_at(DVec3::X).child_of(group.uuid),
            placed(start_at(DVec3::ZERO), Pose::new(DVec3::Z * 3.0, yaw(-90.0) * DQuat::from_rotation_z(0.4))),
        ];
        let mut yard = Yard::new(origin, [floor(), group].into_iter().chain(starts));
        let expected =
            [(DVec3::X * -5.0, DVec3::Z), (dvec3(-9.0, 0.0, -1.0), DVec3::NEG_X), (DVec3::Z * 3.0, DVec3::X)];
        for (number, (feet, facing)) in (1..).zip(expected) {
            let player = yard.join(PawnKind::Walk);
            assert_eq!(player, PlayerId(number));
            assert_near!(yard.feet_of(player), feet, GAP);
            yard.run(10);
            let view = yard.world().view(player).unwrap().pose;
            assert_near!(view.position - origin, feet + DVec3::Y * 1.62, GAP);
            assert_near!(view.forward(), facing, 1e-6);
            assert_near!(view.rotation * DVec3::Y, DVec3::Y, 1e-6);
        }
    }
}

#[test]
fn further_players_reuse_the_starts_without_overlapping_or_leaving_the_room() {
    for origin in ORIGINS {
        // The first start is in the corner of two thin walls.
        let walls =
            [between("Wall", [-0.45, 0., -9.], [-0.4, 3., 9.]), between("Wall", [-9., 0., -0.45], [9., 3., -0.4])];
        let starts = [DVec3::ZERO, DVec3::X * 30.0];
        let mut yard = Yard::new(origin, [floor()].into_iter().chain(walls).chain(starts.map(start_at)));
        let players: Vec<_> = (0..16).map(|_| yard.join(PawnKind::Walk)).collect();
        for steps in [0, 60] {
            yard.run(steps);
            let feet: Vec<_> = players.iter().map(|&player| yard.feet_of(player)).collect();
            for (index, &here) in feet.iter().enumerate() {
                assert_near!(here, starts[index % 2], 4.0, "for player {index}");
                assert_near!(here.y, 0.0, GAP, "for player {index}");
                assert!(index % 2 == 1 || here.x.min(here.z) > -0.101, "player {index} is beyond a wall, at {here}");
                assert!(feet[..index].iter().all(|other| other.distance(here) > 2.0 * RADIUS - 1e-3), "{feet:.2?}");
            }
        }
    }
}

#[test]
fn further_players_are_not_put_over_a_drop() {
    let walkway = between("Walkway", [-0.4, -1.0, -9.0], [0.4, 0.0, 9.0]);
    let mut yard = Yard::new(DVec3::ZERO, [walkway, start_at(DVec3::ZERO)]);
    let players: Vec<_> = (0..4).map(|_| yard.join(PawnKind::Walk)).collect();
    yard.run(40);
    players.into_iter().for_each(|player| assert_near!(yard.feet_of(player).y, 0.0, GAP, "for player {player}"));
}

#[test]
fn with_no_start_it_stands_below_the_startup_camera() {
    for origin in ORIGINS {
        let roof = between("Roof", [-9.0, 12.0, -9.0], [9.0, 13.0, 9.0]);
        let stage = between("Stage", [2.0, 0.0, 2.0], [6.0, 1.0, 6.0]);
        let cameras = [camera("Other", DVec3::Y), camera("Camera", dvec3(3.0, 9.0, 4.0))];
        let document = level(origin, [floor(), roof, stage].into_iter().chain(cameras));
        let mut yard = Yard::of(origin, with_startup_camera(document));
        yard.join(PawnKind::Walk);
        assert_near!(yard.feet(), dvec3(3.0, 1.0, 4.0), GAP);
    }
}

#[test]
fn with_no_start_and_no_startup_camera_it_begins_at_the_fixed_place() {
    for kind in [PawnKind::Fly, PawnKind::Walk] {
        let mut yard = Yard::new(DVec3::ZERO, [floor(), camera("Not named", dvec3(3.0, 9.0, 4.0))]);
        yard.join(kind);
        yard.run(60);
        assert_near!(yard.view().position, dvec3(0.0, 1.6, 8.0), 2.0 * GAP, "for {kind}");
        assert_near!(yard.view().forward(), DVec3::NEG_Z, 1e-9);
    }
}

#[test]
fn a_host_can_choose_where_the_eye_starts() {
    let eye = Pose::new(dvec3(4.0, 7.0, -2.0), yaw(70.0) * DQuat::from_rotation_x(-0.4));
    for kind in [PawnKind::Fly, PawnKind::Walk] {
        let mut yard = Yard::new(DVec3::ZERO, [floor(), start_at(DVec3::ZERO)]);
        yard.world_mut().join(Join::default().pawn(kind).eye(eye)).unwrap();
        assert_near!(yard.view().position, eye.position, 1e-6, "for {kind}");
        assert_near!(yard.view().forward(), eye.forward(), 1e-6, "for {kind}");
    }
}

#[test]
fn the_settings_choose_the_pawn_and_the_view_and_nothing_scans_for_a_camera() {
    let unnamed = level(DVec3::ZERO, [floor(), start_at(DVec3::ZERO), camera("Camera", DVec3::splat(9.0))]);
    let named = with_startup_camera(unnamed.clone());
    let cases = [
        (WALKING, "pawn", Join::default(), Some(PawnKind::Walk), true),
        (FLYING, "pawn", Join::default(), Some(PawnKind::Fly), true),
        (WALKING, "authored", Join::default(), Some(PawnKind::Walk), false),
        ("none", "pawn", Join::default(), None, false),
        ("none", "authored", Join::default().pawn(PawnKind::Walk), Some(PawnKind::Walk), true),
        (WALKING, "pawn", Join::default().pawn(PawnKind::None), None, false),
    ];
    for (pawn, view, join, kind, sees_pawn) in cases {
        let folder = TempDir::new().unwrap();
        let project = project(&folder, pawn, view);
        for document in [&named, &unnamed] {
            let mut yard = Yard::of(DVec3::ZERO, Level::new(document.clone(), Some(project.clone())));
            yard.world_mut().join(join.clone()).unwrap();
            let world = yard.world();
            let walks = world.with::<Walker>().map(|_| PawnKind::Walk);
            let spawned: Vec<_> = walks.chain(world.with::<Flyer>().map(|_| PawnKind::Fly)).collect();
            assert_eq!(spawned, Vec::from_iter(kind), "with {pawn} and {view}");
            if sees_pawn {
                assert_near!(yard.view().position, DVec3::Y * 1.6, 2.0 * GAP, "with {pawn} and {view}");
            } else {
                assert_eq!(world.view(PLAYER).map(|it| it.uuid), document.settings().startup_camera);
            }
            assert_eq!(world.active_camera().map(|it| it.uuid), document.settings().startup_camera);
        }
    }
}

#[test]
fn a_uuid_as_the_pawn_flies_that_entity_from_where_it_is_and_leaves_it_behind() {
    let document = level(DVec3::ZERO, [floor(), start_at(DVec3::ZERO), camera("Drone", dvec3(3.0, 4.0, 5.0))]);
    let drone = document.named("Drone").next().unwrap().uuid();
    let folder = TempDir::new().unwrap();
    let mut yard = Yard::of(DVec3::ZERO, Level::new(document, Some(project(&folder, &drone.to_string(), "pawn"))));
    yard.world_mut().join(Join::default()).unwrap();
    assert_eq!((yard.pawn(), yard.world().view(PLAYER).unwrap().uuid), (drone, drone));
    yard.hold(forward(), 60);
    assert_near!(yard.view().position, dvec3(3.0, 4.0, 0.0), 1e-3);
    yard.world_mut().leave(PLAYER).unwrap();
    yard.run(30);
    assert_near!(yard.position("Drone"), dvec3(3.0, 4.0, 0.0), 1e-3);
}

#[test]
fn a_uuid_that_is_missing_or_has_no_camera_is_refused_by_name() {
    let document = level(DVec3::ZERO, [floor()]);
    for uuid in [document.named("Floor").next().unwrap().uuid(), Entity::new("Missing").uuid] {
        let folder = TempDir::new().unwrap();
        let mut app = jarvig_core::GameApplication::new(jarvig_core::NoGame);
        app.load(Level::new(document.clone(), Some(project(&folder, &uuid.to_string(), "pawn")))).unwrap();
        app.start().unwrap();
        let world = app.world_mut().unwrap();
        let error = world.join(Join::default()).unwrap_err().to_string();
        assert!(error.contains(&uuid.to_string()) && error.contains("default_pawn"), "{error}");
        assert!(world.players().is_empty());
    }
}

#[test]
fn players_keep_their_ids_and_pawn_kinds_over_a_restart_and_a_change_of_level_but_not_a_stop() {
    let folder = TempDir::new().unwrap();
    let [first, _] = [("First", 0.0), ("Second", 20.0)].map(|(name, x)| {
        let starts = [0.0, 5.0, 10.0].map(|z| start_at(dvec3(x, 0.0, z)));
        let document = level(DVec3::ZERO, starts.into_iter().chain([floor()]));
        write(folder.path(), &format!("{name}.jarviglevel"), &document.to_bytes())
    });
    let mut yard = Yard::of(DVec3::ZERO, Level::open(first).unwrap());
    let [_, gone, flyer] = [PawnKind::Walk, PawnKind::Walk, PawnKind::Fly].map(|kind| yard.join(kind));
    yard.world_mut().leave(gone).unwrap();
    for (level, x) in [(None, 0.0), (Some("Second.jarviglevel"), 20.0)] {
        yard.hold(forward(), 30);
        match level {
            Some(path) => yard.world_mut().request_level(path),
            None => yard.world_mut().request_restart(),
        }
        yard.run(1);
        let world = yard.world();
        assert_eq!(world.players().iter().map(|it| it.id()).collect::<Vec<_>>(), [PLAYER, flyer]);
        assert_eq!((world.tick(), world.with::<Walker>().count(), world.with::<Flyer>().count()), (0, 1, 1));
        assert_near!(yard.feet(), DVec3::X * x, GAP);
        yard.run(30);
        assert!(yard.feet().z < -1.0, "the key is still held, but it is at {}", yard.feet());
    }
    assert_eq!(yard.join(PawnKind::Walk), PlayerId(4));
    yard.app.stop().unwrap();
    yard.app.start().unwrap();
    assert!(yard.world().players().is_empty());
}
