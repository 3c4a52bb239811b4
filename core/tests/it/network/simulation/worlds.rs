//! Changing level, restarting, stopping and pausing, with everyone still connected.

use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::internal::network::ClientState;
use jarvig_core::internal::replay::Action;
use jarvig_core::{Level, LevelDocument};
use tempfile::TempDir;

use super::levels::{restless, yard};
use super::rig::Simulation;
use crate::files::write;
use crate::physics::kit::*;

const CELLAR: &str = "Content/Levels/Cellar.jarviglevel";

fn cellar() -> LevelDocument {
    yard([crate_at("Barrel", dvec3(3.0, 2.0, 3.0))])
}

/// A level in a project that also has [`CELLAR`].
fn hall(folder: &TempDir) -> Level {
    let project = project(folder, "JARVIG.DefaultWalkingPawn", "pawn");
    write(project.folder(), CELLAR, &cellar().to_bytes());
    let hall = yard([block("Throne", DVec3::Z * 5.0, DVec3::ONE)]);
    Level::open(write(project.folder(), "Content/Levels/Hall.jarviglevel", &hall.to_bytes())).unwrap()
}

/// Everyone has the server's world, is the player that it was, and can walk.
#[track_caller]
fn assert_all_play(simulation: &mut Simulation) {
    let seats = 0..simulation.seats.len();
    simulation.seats.iter_mut().for_each(|seat| seat.hold(idle()));
    simulation.run(1.0);
    simulation.converge(seats.clone());
    assert_eq!(simulation.world().players().len(), seats.len());
    let starts: Vec<_> = seats.clone().map(|seat| simulation.feet(seat)).collect();
    simulation.seats.iter_mut().for_each(|seat| seat.hold(forward()));
    simulation.run(1.5);
    for seat in seats {
        assert!(simulation.feet(seat).distance(starts[seat]) > 2.0, "client {seat} cannot walk");
        assert_eq!(simulation.world().player(simulation.player(seat)).unwrap().name(), format!("Seat {seat}"));
        assert_eq!(simulation.seats[seat].client.statistics().reconnections, 0);
    }
}

#[test]
fn everyone_follows_a_change_of_level_and_a_restart() {
    let folder = TempDir::new().unwrap();
    let mut simulation = Simulation::new(hall(&folder), 1);
    let seats = [(); 2].map(|()| simulation.join());
    let players = seats.map(|seat| simulation.player(seat));
    seats.into_iter().for_each(|seat| simulation.seats[seat].play(restless(seat as u64)));
    simulation.run(1.0);
    simulation.world_mut().request_level(CELLAR);
    assert_all_play(&mut simulation);
    assert_eq!(simulation.seats[0].world().named("Barrel").count(), 1);
    simulation.world_mut().spawn(empty("Litter", DVec3::ZERO)).unwrap();
    simulation.run(0.5);
    simulation.world_mut().request_restart();
    simulation.join();
    assert_all_play(&mut simulation);
    assert_eq!(simulation.seats[0].world().named("Litter").count(), 0);
    assert_eq!(seats.map(|seat| simulation.player(seat)), players);
}

#[test]
fn players_keep_their_ids_through_a_change_of_level_that_outlasts_the_timeout() {
    for (seed, silent_s) in [(7, 12.0), (8, 20.0)] {
        let folder = TempDir::new().unwrap();
        let mut simulation = Simulation::new(hall(&folder), seed);
        let seats = [(); 2].map(|()| simulation.join());
        let players = seats.map(|seat| simulation.player(seat));
        simulation.run(1.0);
        simulation.world_mut().request_level(CELLAR);
        simulation.slow_tick(silent_s);
        assert_eq!(simulation.world().named("Barrel").count(), 1);
        simulation.converge(seats);
        assert_eq!(seats.map(|seat| simulation.player(seat)), players, "after {silent_s} s");
        assert_eq!(simulation.world().players().len(), seats.len());
    }
}

#[test]
fn input_for_the_old_world_does_not_move_a_pawn_in_the_new() {
    let mut simulation = Simulation::new(yard([]), 2);
    let seat = simulation.join();
    let player = simulation.player(seat);
    simulation.seats[seat].hold(sprinting(forward()));
    simulation.run(1.0);
    simulation.world_mut().request_restart();
    simulation.wait_for(seat, ClientState::Joining);
    simulation.seats[seat].hold(idle());
    simulation.converge([seat]);
    assert_eq!(simulation.player(seat), player);
    assert_near!(simulation.feet(seat), DVec3::ZERO, GAP);
}

#[test]
fn restarts_that_come_faster_than_clients_can_follow_lose_nobody() {
    let mut simulation = Simulation::new(yard([]), 3);
    simulation.join();
    simulation.connect(|_| {});
    for ticks in [1, 1, 3, 7, 12, 13, 14, 20, 26, 1] {
        simulation.world_mut().request_restart();
        (0..ticks).for_each(|_| simulation.tick());
    }
    assert_all_play(&mut simulation);
}

#[test]
fn everyone_waits_through_a_stop_and_plays_after_the_next_start() {
    let mut simulation = Simulation::stopped(yard([]), 4, |_| {});
    let seats = [(); 2].map(|()| simulation.connect(|_| {}));
    simulation.run(2.0);
    for stopped_s in [40.0, 0.1, 0.0] {
        simulation.perform(Action::Start);
        assert_all_play(&mut simulation);
        simulation.perform(Action::Stop);
        simulation.run(stopped_s);
        for client in seats.iter().map(|&seat| &simulation.seats[seat].client).filter(|_| stopped_s > 1.0) {
            assert_eq!((client.state(), client.world().is_none()), (ClientState::Greeting, true));
        }
    }
    simulation.perform(Action::Start);
    assert_all_play(&mut simulation);
}

#[test]
fn a_client_whose_copy_of_the_next_level_differs_is_told_so() {
    let [ours, theirs] = [(); 2].map(|()| TempDir::new().unwrap());
    let mut simulation = Simulation::new(hall(&ours), 5);
    let good = simulation.join();
    let level = hall(&theirs);
    write(level.project.as_ref().unwrap().folder(), CELLAR, &yard([]).to_bytes());
    simulation.levels = jarvig_core::internal::network::Levels::new(level, true);
    let bad = simulation.join();
    simulation.world_mut().request_level(CELLAR);
    let reason = simulation.ending(bad);
    assert!(reason.contains("Cellar"), "{reason}");
    simulation.run_until("its player is gone", |it| it.world().players().len() == 1);
    simulation.converge([good]);
}

#[test]
fn a_pause_holds_everyone_still_and_loses_nobody() {
    let mut simulation = Simulation::new(yard([crate_at("Crate", dvec3(5.0, 60.0, 0.0))]), 6);
    let seat = simulation.join();
    simulation.seats[seat].hold(forward());
    simulation.run(1.5);
    simulation.stage.app.pause().unwrap();
    let late = simulation.join();
    // The first client's own pawn stays ahead by the input that the server has yet to apply.
    simulation.converge([late]);
    let falling = simulation.id("Crate");
    let [ours, theirs] = [simulation.world(), simulation.seats[seat].world()].map(|it| it.entity(falling).unwrap());
    assert_eq!(ours.to_entity(), theirs.to_entity());
    assert!(simulation.seats.iter().all(|it| it.client.is_paused() && !it.client.takes_input()));
    let watched = [simulation.pawn(seat), falling];
    simulation.seats[seat].watch(watched);
    simulation.run(15.0);
    let frames = &simulation.seats[seat].frames;
    for (first, last) in frames[0].positions.iter().zip(&frames.last().unwrap().positions) {
        assert_near!(*first, *last, 1e-3);
    }
    simulation.stage.app.resume().unwrap();
    simulation.run(2.0);
    for velocity in simulation.seats[seat].velocities(0) {
        assert!(velocity.length() < 12.0, "it is drawn moving at {velocity}");
    }
    assert_eq!(simulation.seats[seat].client.statistics().corrections, 0);
    assert_all_play(&mut simulation);
}
