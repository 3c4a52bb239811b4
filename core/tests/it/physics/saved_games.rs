//! Saved games and the state's hash cover players, input and velocities, and runs repeat.

use std::fs;
use std::path::Path;

use jarvig_core::component::{RigidBody, Walker};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{
    Entity, Filter, Input, LevelDocument, PawnKind, PlayerId, RuntimeWorld, SaveFolder, SavedGame, Volume,
};
use tempfile::TempDir;

use super::kit::*;

fn restored(yard: &Yard) -> RuntimeWorld {
    let saved = SavedGame::parse(&yard.world().to_saved_game().to_bytes()).unwrap();
    saved.restore(&yard.app.level().unwrap().document).unwrap()
}

/// Runs in a wide circle, and sprints and jumps now and then.
fn script(tick: u64) -> Input {
    let input = looking(0.02, 0.001).with("Move", jarvig_core::glam::DVec2::Y);
    input.with("Sprint", tick % 200 > 120).with("Jump", tick % 90 > 70)
}

fn obstacles() -> Vec<Entity> {
    let rising = made(|it: &mut RigidBody| (*it, it.velocity) = (kinematic(), dvec3(0.05, 0.02, 0.0)));
    vec![
        floor(),
        between("Step", [1.0, 0.0, -6.0], [4.0, 0.3, -1.0]),
        between("Lift", [4.0, 0.0, -3.0], [9.0, 0.1, 3.0]).with(rising),
        placed(ramp(20.0), at(dvec3(0.0, 0.0, -4.0))),
        trigger("Zone", DVec3::Y, DVec3::splat(5.0)),
    ]
}

#[test]
fn a_restored_walker_goes_on_exactly_as_the_original() {
    for origin in ORIGINS {
        let mut yard = Yard::walking(origin, DVec3::ZERO, obstacles());
        // Saves are taken on the ground and in the air, on the step and on the lift, and with Jump held.
        for _ in 0..12 {
            let mut copy = restored(&yard);
            for step in 0..37 {
                assert_eq!(copy.state_hash(), yard.world().state_hash(), "at tick {}", copy.tick());
                for world in [&mut copy, yard.world_mut()] {
                    // The input that was saved holds for the first steps.
                    if step > 2 {
                        world.set_input(PLAYER, script(world.tick())).unwrap();
                    }
                    world.finish_step();
                }
                assert_eq!(copy.trigger_events(), yard.world().trigger_events(), "at tick {}", copy.tick());
            }
        }
    }
}

#[test]
fn a_restored_body_keeps_its_velocity_and_a_restored_stack_stands() {
    for origin in ORIGINS {
        let thrown = undamped(|it| (it.velocity, it.angular_velocity) = (dvec3(3.0, 20.0, 0.0), DVec3::Z));
        let stack = [crate_at("Lower", DVec3::Y * 0.5), crate_at("Upper", DVec3::Y * 1.5)];
        let mut yard =
            Yard::new(origin, [floor(), ball_at("Ball", DVec3::splat(5.0)).with(thrown)].into_iter().chain(stack));
        yard.run(60);
        let mut copy = restored(&yard);
        assert_eq!(copy.state_hash(), yard.world().state_hash());
        yard.run(60);
        (0..60).for_each(|_| copy.finish_step());
        for (name, tolerance) in [("Ball", 1e-5), ("Upper", 0.01)] {
            let pose = copy.named(name).next().unwrap().pose();
            assert_near!(pose.position - origin, yard.position(name), tolerance, "for the {name}");
            assert_near!(pose.forward(), yard.pose(name).forward(), tolerance, "for the {name}");
        }
    }
}

#[test]
fn a_saved_game_holds_each_players_pawn_state_and_input() {
    let mut yard = Yard::walking(DVec3::ZERO, DVec3::ZERO, [floor()]);
    let [gone, ejected, _] = [PawnKind::Walk, PawnKind::Fly, PawnKind::None].map(|kind| yard.join(kind));
    yard.world_mut().leave(gone).unwrap();
    yard.world_mut().eject(ejected).unwrap();
    yard.hold(forward().with("Use", true), 1);
    let mut copy = restored(&yard);
    let describe = |world: &RuntimeWorld| -> Vec<_> {
        let players = world.players().iter();
        players.map(|it| (it.id(), it.pawn(), it.is_ejected(), it.input().clone(), world.view(it.id()))).collect()
    };
    assert_eq!(describe(&copy), describe(yard.world()));
    copy.finish_step();
    assert!(!copy.player(PLAYER).unwrap().pressed("Use"), "a press is seen twice");
    assert_eq!(copy.join(Default::default()).unwrap(), PlayerId(5));
    let pawn = yard.pawn();
    copy.leave(PLAYER).unwrap();
    assert!(copy.entity(pawn).is_none(), "the pawn is no longer the player's own");
}

#[test]
fn loading_a_saved_game_puts_those_who_play_now_back_where_they_were() {
    let folder = TempDir::new().unwrap();
    let mut yard = Yard::new(DVec3::ZERO, [floor(), start_at(DVec3::ZERO)]);
    yard.app = yard.app.with_save_folder(SaveFolder::at(folder.path()));
    yard.world_mut().request_restart();
    yard.run(1);
    let [_, leaver] = [PawnKind::Walk; 2].map(|kind| yard.join(kind));
    let saved_at = yard.hold(moving(0.0, -1.0), 60)[59].feet;
    yard.world().save_game("slot").unwrap();

    yard.world_mut().leave(leaver).unwrap();
    let newcomer = yard.join(PawnKind::Walk);
    yard.hold(moving(1.0, 0.0), 60);
    yard.world_mut().request_saved_game("slot").unwrap();
    yard.run(1);
    assert_eq!(yard.world().players().iter().map(|it| it.id()).collect::<Vec<_>>(), [PLAYER, newcomer]);
    assert_eq!((yard.feet(), yard.world().with::<Walker>().count()), (saved_at, 2));
    assert_near!(yard.feet_of(newcomer), DVec3::ZERO, 1.5);
}

#[test]
fn the_hash_covers_players_input_and_velocities() {
    let changes: [fn(&mut Yard); 8] = [
        |_| {},
        |yard| _ = yard.join(PawnKind::None),
        |yard| yard.world_mut().eject(PLAYER).unwrap(),
        |yard| yard.world_mut().release(PLAYER).unwrap(),
        |yard| yard.world_mut().set_input(PLAYER, idle().with("Use", true)).unwrap(),
        |yard| yard.world_mut().set_input(PLAYER, idle().with("Throttle", 0.5)).unwrap(),
        |yard| yard.update("Ball", |it: &mut RigidBody| it.velocity.x = 1e-12),
        |yard| yard.update("Ball", |it: &mut RigidBody| it.angular_velocity.x = 1e-12),
    ];
    let hash_after = |change: fn(&mut Yard)| {
        let mut yard = Yard::walking(DVec3::ZERO, DVec3::ZERO, [floor(), ball_at("Ball", DVec3::splat(50.0))]);
        yard.world().state_hash();
        change(&mut yard);
        yard.run(1);
        yard.world().state_hash()
    };
    let hashes = changes.map(hash_after);
    assert_eq!(changes.map(hash_after), hashes);
    assert_eq!(std::collections::HashSet::from(hashes).len(), hashes.len(), "{hashes:x?}");
}

/// The hash at every hundredth step of a player among crates, which are thrown about now and then.
fn long_run(threads: usize, steps: u64, between_steps: fn(&mut RuntimeWorld)) -> Vec<u64> {
    let crates = (0..24).map(|n| crate_at("Crate", dvec3(f64::from(n % 4) * 1.2, f64::from(n / 4) * 1.1 + 1.0, -3.0)));
    let run = || {
        let mut yard = Yard::walking(DVec3::ZERO, DVec3::ZERO, obstacles().into_iter().chain(crates));
        let bodies: Vec<_> = yard.world().named("Crate").map(|it| it.handle()).collect();
        let mut hashes = Vec::new();
        for tick in 0..steps {
            let world = yard.world_mut();
            if tick % 100 == 0 {
                let body = *world.rng().choose(&bodies).unwrap();
                let homeward = -world.entity(body).unwrap().pose().position.with_y(0.0);
                world.apply_impulse(body, homeward + DVec3::Y * 5.0).unwrap();
                hashes.push(world.state_hash());
            }
            between_steps(world);
            yard.hold(script(tick), 1);
        }
        hashes
    };
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run)
}

#[test]
fn ten_thousand_steps_repeat_on_one_thread_or_several() {
    assert_eq!(long_run(1, 10_000, |_| {}), long_run(3, 10_000, |_| {}));
}

#[test]
fn a_host_that_looks_at_the_world_does_not_change_the_run() {
    let look = |world: &mut RuntimeWorld| {
        world.extract();
        world.state_hash();
        world.to_saved_game();
        world.overlap(Volume::Sphere { radius: 3.0 }, at(DVec3::ZERO), Filter::default());
    };
    assert_eq!(long_run(1, 601, |_| {}), long_run(1, 601, look));
}

/// The file is never written again: it stands for the saved games that players have.
#[test]
fn a_frozen_saved_game_with_players_and_a_body_still_loads() {
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen");
    let level = LevelDocument::parse(&fs::read(frozen.join("Content/Levels/Version1.jarviglevel")).unwrap()).unwrap();
    let bytes = fs::read(frozen.join("players.jarvigsave")).unwrap();
    let mut world = SavedGame::parse(&bytes).unwrap().restore(&level).unwrap();
    assert!(world.to_saved_game().to_bytes() == bytes, "it is not written back as it was");
    let players: Vec<_> =
        world.players().iter().map(|it| (it.id().0, it.is_ejected(), it.input().axis("Throttle"))).collect();
    assert_eq!(players, [(1, false, 0.5), (3, true, 0.0)]);

    let position = |world: &RuntimeWorld, name| world.named(name).next().unwrap().pose().position;
    let before = ["Player", "Ball"].map(|name| position(&world, name));
    (0..30).for_each(|_| world.finish_step());
    assert_near!(position(&world, "Player") - before[0], DVec3::NEG_Z * 2.0, 1e-3);
    assert_near!(position(&world, "Ball") - before[1], dvec3(1.5, 10.0 - GRAVITY * 0.375, 0.0), 0.05);
}
