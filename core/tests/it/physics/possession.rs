//! Which pawn and view a player gets, and what becomes of it when the world is replaced.

use jarvig_core::component::{Flyer, Walker};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{
    Entity, FIXED_STEP, Game, GameApplication, Join, Level, NoGame, PawnKind, PlayerError, PlayerId, Project,
    RuntimeWorld, limits,
};
use tempfile::TempDir;

use super::kit::*;
use crate::files::write;

const WALKING: &str = "JARVIG.DefaultWalkingPawn";
const FLYING: &str = "JARVIG.DefaultFreeFlyPawn";

#[test]
fn starting_alone_spawns_nothing() {
    let folder = TempDir::new().unwrap();
    let document = level(DVec3::ZERO, [floor(), start_at(DVec3::ZERO)]);
    let mut yard = Yard::of(DVec3::ZERO, Level::new(document.clone(), Some(project(&folder, WALKING, "pawn"))));
    yard.run(3);
    assert_eq!((yard.world().entity_count(), yard.world().players().len()), (document.entity_count(), 0));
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
        let mut app = GameApplication::new(NoGame);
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

#[test]
fn there_is_no_pawn_without_a_controller_and_a_mapping_context() {
    for name in ["JARVIG.PlayerController", "JARVIG.Default"] {
        let folder = TempDir::new().unwrap();
        let project = project(&folder, WALKING, "pawn");
        let path = project.folder().join("Config/Project.jarvigsettings");
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace(&format!("{name:?}"), r#""none""#))
            .unwrap();
        let level = Level::new(level(DVec3::ZERO, [floor()]), Some(Project::open(project.path()).unwrap()));
        let mut yard = Yard::of(DVec3::ZERO, level);
        yard.world_mut().join(Join::default()).unwrap();
        assert_eq!(yard.world().player(PLAYER).unwrap().pawn(), None, "without {name}");
    }
}

#[test]
fn a_named_pawn_with_a_walker_walks_by_its_own_numbers_and_later_players_get_its_like() {
    let hero = swung(camera("Hero", DVec3::ZERO), yaw(-90.0)).with(made(|it: &mut Walker| it.speed = 2.0));
    let document = level(DVec3::ZERO, [floor(), hero]);
    let hero = document.named("Hero").next().unwrap().uuid();
    let folder = TempDir::new().unwrap();
    let mut yard = Yard::of(DVec3::ZERO, Level::new(document, Some(project(&folder, &hero.to_string(), "pawn"))));
    let [_, second] = [(); 2].map(|()| yard.world_mut().join(Join::default()).unwrap());
    assert_eq!(yard.pawn(), hero);
    let from = yard.feet_of(second);
    assert!((2.0 * RADIUS..2.0).contains(&from.length()), "the second is at {from}");
    yard.world_mut().set_input(second, forward()).unwrap();
    yard.hold(forward(), 60);
    assert_near!(yard.feet(), DVec3::X * 2.0, 0.05);
    assert_near!(yard.feet_of(second) - from, DVec3::X * 2.0, 0.05);
}

#[test]
fn a_game_sees_the_steering_of_this_step_and_can_override_it() {
    struct Mirror;
    impl Game for Mirror {
        fn step(&mut self, world: &mut RuntimeWorld) {
            let pawn = world.players()[0].pawn().unwrap();
            world.update(pawn, |it: &mut Walker| (it.wish_velocity, it.jump) = (-it.wish_velocity, false)).unwrap();
        }
    }
    let mut app = GameApplication::new(Mirror);
    app.load(level(DVec3::ZERO, [floor(), start_at(DVec3::ZERO)])).unwrap();
    app.start().unwrap();
    let world = app.world_mut().unwrap();
    world.join(Join::default().pawn(PawnKind::Walk)).unwrap();
    world.set_input(PLAYER, forward().with("Jump", true)).unwrap();
    (0..30).for_each(|_| _ = app.tick(FIXED_STEP));
    assert_near!(app.world().unwrap().view(PLAYER).unwrap().pose.position, dvec3(0.0, 1.62, 1.9), 0.1);
}

#[test]
fn a_possessed_entity_that_neither_walks_nor_flies_is_left_to_the_game() {
    let mut yard = Yard::walking(DVec3::ZERO, DVec3::ZERO, [floor(), camera("Car", DVec3::splat(5.0))]);
    let car = yard.id("Car");
    yard.world_mut().possess(PLAYER, car).unwrap();
    yard.hold(looking(0.1, 0.1).with("MoveUp", 1.0), 10);
    assert_eq!(yard.view(), at(DVec3::splat(5.0)));
    assert!(yard.world().player(PLAYER).unwrap().input().held("MoveUp"));
}

#[test]
fn a_full_world_refuses_a_player_until_one_leaves() {
    let mut yard = Yard::new(DVec3::ZERO, []);
    (0..limits::PLAYERS).for_each(|_| _ = yard.join(PawnKind::None));
    let world = yard.world_mut();
    assert!(matches!(world.join(Join::default()), Err(PlayerError::Full)));
    world.leave(PLAYER).unwrap();
    assert_eq!(world.join(Join::default()).unwrap(), PlayerId(1025));
}
