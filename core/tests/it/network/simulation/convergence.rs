//! Once things rest, every client has exactly the server's world.

use jarvig_core::component::{Terrain, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::internal::network::{ClientState, Conditions};

use super::levels::{restless, yard, yard_at};
use super::rig::{POOR, Simulation};
use crate::physics::kit::*;

#[test]
fn clients_that_walk_among_falling_crates_converge() {
    for (seed, origin) in (1..).zip(ORIGINS) {
        let crates =
            (0..12).map(|it| crate_at("Crate", dvec3(f64::from(it % 3) * 0.7, f64::from(it) * 1.2 + 1.0, -4.0)));
        let mut simulation = Simulation::new(yard_at(origin, crates), seed);
        for user in 0..3 {
            let seat = simulation.join();
            simulation.seats[seat].play(restless(seed * 10 + user));
        }
        simulation.seats[0].hold(forward());
        simulation.run(3.0);
        simulation.seats.iter_mut().for_each(|seat| seat.hold(idle()));
        simulation.converge(0..3);
        assert!(simulation.feet(0).distance(origin) > 3.0);
        let late = simulation.join();
        simulation.converge([late]);
    }
}

#[test]
fn a_client_converges_when_a_third_of_all_packets_are_lost() {
    let mut simulation = Simulation::new(yard([crate_at("Crate", dvec3(0.0, 3.0, -2.0))]), 3);
    simulation.conditions = Conditions { loss: 0.33, duplication: 0.2, jitter: POOR.latency, ..POOR };
    let seat = simulation.join();
    simulation.seats[seat].hold(forward());
    simulation.run(3.0);
    simulation.seats[seat].hold(idle());
    simulation.converge([seat]);
    assert!(simulation.feet(seat).z < -3.0);
}

/// Only what differs from the level is sent, so a return to the level's value must not pass for no change.
#[test]
fn what_goes_back_to_how_the_level_has_it_does_so_everywhere() {
    let mut simulation = Simulation::new(yard([block("Door", DVec3::Z * 5.0, DVec3::ONE)]), 4);
    let seat = simulation.join();
    let door = simulation.id("Door");
    let authored = simulation.world().entity(door).unwrap().to_entity();
    for ticks in [1, 2, 3, 7, 40] {
        simulation.world_mut().update(door, |it: &mut Transform| it.translation.x += 1.0).unwrap();
        (0..ticks).for_each(|_| simulation.tick());
        simulation.world_mut().update(door, |it: &mut Transform| it.translation.x -= 1.0).unwrap();
        simulation.run(0.6);
        simulation.converge([seat]);
        simulation.world_mut().destroy(door).unwrap();
        (0..ticks).for_each(|_| simulation.tick());
        simulation.world_mut().spawn(authored.clone()).unwrap();
        simulation.run(0.6);
        simulation.converge([seat]);
    }
}

#[test]
fn a_change_made_while_a_client_is_cut_off_reaches_it() {
    let mut simulation = Simulation::new(yard([block("Door", DVec3::Z * 5.0, DVec3::ONE)]), 5);
    let seat = simulation.join();
    let door = simulation.id("Door");
    for seconds in [0.5, 2.0, 6.0] {
        simulation.seats[seat].cut(true);
        simulation.world_mut().update(door, |it: &mut Transform| it.translation.x += 0.123_456_789).unwrap();
        simulation.world_mut().spawn(empty("Note", DVec3::splat(seconds))).unwrap();
        simulation.run(seconds);
        simulation.seats[seat].cut(false);
        simulation.converge([seat]);
    }
}

#[test]
fn an_entity_far_larger_than_a_message_arrives() {
    let mut simulation = Simulation::new(yard([]), 6);
    let seat = simulation.join();
    let mut terrain = Terrain::flat([160, 160], 1.0);
    let mut rng = jarvig_core::Rng::new(6);
    (0..terrain.heights.len()).for_each(|at| terrain.heights.set(at, rng.f64() as f32));
    simulation.world_mut().spawn(empty("Hills", DVec3::NEG_Y * 50.0).with(terrain)).unwrap();
    simulation.converge([seat]);
    assert_eq!(simulation.seats[seat].client.state(), ClientState::Playing);
    assert_eq!(simulation.seats[seat].client.statistics().reconnections, 0);
}
