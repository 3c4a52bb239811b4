//! A recording of a networked run replays with no network.

use std::fs::File;
use std::io::BufReader;

use jarvig_core::glam::dvec3;
use jarvig_core::internal::input::Recorder;
use jarvig_core::internal::network::ClientState;
use jarvig_core::internal::replay::{Action, Reader, Replay};
use jarvig_core::{GameApplication, Level, NoGame};

use super::levels::{restless, yard};
use super::rig::Simulation;
use crate::physics::kit::*;

#[test]
fn a_run_with_joins_a_reconnection_a_kick_and_a_stop_replays() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jarvigreplay");
    let level = Level::from(yard([crate_at("Crate", dvec3(0.0, 0.5, -2.0))]));
    let mut simulation = Simulation::stopped(level.clone(), 1, |_| {});
    simulation.stage.recorder = Some(Recorder::begin(&path, &mut simulation.stage.app).unwrap());
    simulation.perform(Action::Start);
    for user in 0..4 {
        let seat = simulation.join();
        simulation.seats[seat].play(restless(user));
    }
    simulation.seats[1].leave();
    let player = simulation.player(2);
    simulation.server.kick(&mut simulation.stage, player, "", simulation.now);
    simulation.seats[3].cut(true);
    simulation.wait_for(3, ClientState::Reconnecting);
    simulation.seats[3].cut(false);
    simulation.wait_for(3, ClientState::Playing);
    simulation.perform(Action::Stop);
    simulation.perform(Action::Start);
    simulation.run(2.0);
    simulation.stage.recorder = None;

    let (reader, header) = Reader::new(BufReader::new(File::open(&path).unwrap())).unwrap();
    let mut app = GameApplication::new(NoGame).with_seed(header.seed);
    app.load(level.clone()).unwrap();
    let mut replay = Replay::new(reader, &header, &level).unwrap();
    while let Some(replayed) = replay.advance(&mut app).unwrap() {
        assert!(replayed.difference.is_none(), "{:?}: {:?}", replayed.action, replayed.difference);
    }
    let world = app.world().unwrap();
    assert_eq!(world.state_hash(), simulation.world().state_hash());
    let mut names: Vec<_> = world.players().iter().map(|it| it.name()).collect();
    names.sort_unstable();
    assert_eq!(names, ["Seat 0", "Seat 3"]);
}
