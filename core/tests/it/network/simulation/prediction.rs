//! A client's own pawn answers at once, is right when nothing else touches it, and is corrected smoothly otherwise.

use std::time::Duration;

use jarvig_core::component::{RigidBody, Transform, Walker};
use jarvig_core::glam::{DVec3, dvec2, dvec3};
use jarvig_core::internal::replay::Action;
use jarvig_core::{Entity, Input, Join, PawnKind};

use super::levels::{restless, yard, yard_at};
use super::rig::{Seat, Simulation};
use crate::physics::kit::*;

/// Six steps up from z = -3, and a landing.
fn stairs() -> impl Iterator<Item = Entity> {
    (0..6).map(f64::from).map(|it| between("Step", [-9.0, 0.2 * it, -3.0 - 0.3 * it], [9.0, 0.2 * (it + 1.0), -12.0]))
}

/// Joins, and lets the pawn land and the client find its pace.
fn settled(simulation: &mut Simulation, change: impl FnOnce(&mut Seat)) -> usize {
    let seat = simulation.connect(|_| {});
    change(&mut simulation.seats[seat]);
    simulation.run_until("it plays", |it| it.seats[seat].client.takes_input());
    simulation.run(1.5);
    let pawn = simulation.pawn(seat);
    simulation.seats[seat].watch([pawn]);
    seat
}

#[track_caller]
fn assert_never_corrected(seat: &Seat) {
    let statistics = seat.client.statistics();
    assert_eq!(statistics.corrections, 0, "the largest was {} m", statistics.largest_correction_m);
}

/// Climbs the stairs, and then walks, turns, sprints and jumps.
fn assert_an_outing_needs_no_correction(origin: DVec3, seed: u64, seconds: f64, change: impl FnOnce(&mut Seat)) {
    let mut simulation = Simulation::new(yard_at(origin, stairs()), seed);
    let seat = settled(&mut simulation, change);
    simulation.seats[seat].hold(forward());
    simulation.run(2.0);
    assert_near!(simulation.feet(seat).y - origin.y, 1.2, GAP);
    simulation.seats[seat].play(restless(seed));
    let path = simulation.sample(seconds, |it| it.feet(seat));
    assert!(path.windows(2).map(|it| it[0].distance(it[1])).sum::<f64>() > 2.0 * seconds);
    simulation.seats[seat].hold(idle());
    simulation.converge([seat]);
    assert_never_corrected(&simulation.seats[seat]);
}

#[test]
fn an_untouched_pawn_needs_no_correction() {
    for seed in 1..=4 {
        assert_an_outing_needs_no_correction(ORIGINS[seed as usize % 2], seed, 10.0, |_| {});
    }
}

#[test]
fn nor_does_it_at_5_frames_a_second() {
    assert_an_outing_needs_no_correction(DVec3::ZERO, 5, 15.0, |it| it.frames_per_second = 5.0);
}

#[test]
fn nor_does_it_at_144_frames_a_second() {
    assert_an_outing_needs_no_correction(DVec3::ZERO, 6, 10.0, |it| it.frames_per_second = 144.0);
}

#[test]
fn nor_does_it_with_a_clock_that_runs_fast() {
    assert_an_outing_needs_no_correction(DVec3::ZERO, 7, 40.0, |it| it.clock_rate = 1.01);
}

#[test]
fn nor_does_it_with_a_clock_that_runs_slow() {
    assert_an_outing_needs_no_correction(DVec3::ZERO, 8, 40.0, |it| it.clock_rate = 0.99);
}

#[test]
fn nor_does_one_that_runs_from_its_first_step() {
    for seed in 1..=6 {
        let mut simulation = Simulation::new(yard([]), seed);
        let seat = simulation.connect(|_| {});
        simulation.seats[seat].play(restless(seed));
        simulation.run(4.0);
        assert!(simulation.feet(seat).length() > 0.1);
        assert_never_corrected(&simulation.seats[seat]);
    }
}

#[test]
fn nor_does_one_that_flies() {
    let mut simulation = Simulation::stopped(yard(stairs()), 9, |it| it.join = Join::default().pawn(PawnKind::Fly));
    simulation.perform(Action::Start);
    let seat = settled(&mut simulation, |_| {});
    let start = simulation.feet(seat);
    simulation.seats[seat].play(restless(9));
    simulation.run(6.0);
    simulation.seats[seat].hold(idle());
    simulation.converge([seat]);
    assert!(simulation.feet(seat).distance(start) > 1.0);
    assert_never_corrected(&simulation.seats[seat]);
}

#[test]
fn the_pawn_answers_before_the_server_has_heard_and_moves_evenly() {
    let mut simulation = Simulation::new(yard([]), 10);
    let seat = settled(&mut simulation, |it| it.frames_per_second = 144.0);
    let start = simulation.feet(seat);
    simulation.seats[seat].hold(forward());
    simulation.run(5.0 / 60.0);
    assert_eq!(simulation.feet(seat), start);
    assert!(simulation.seats[seat].frames.last().unwrap().positions[0].z < start.z - 0.05);
    simulation.run(0.5);
    simulation.seats[seat].frames.clear();
    simulation.run(4.0);
    for velocity in simulation.seats[seat].velocities(0) {
        assert_near!(velocity, DVec3::NEG_Z * 4.0, 0.4);
    }
}

#[test]
fn every_press_reaches_the_game_once() {
    let mut simulation = Simulation::new(yard([]), 11);
    let seat = settled(&mut simulation, |_| {});
    simulation.seats[seat].play(|step| Input::default().with("Use", step < 600 && step % 3 == 0));
    let pressed = simulation.sample(12.0, |it| it.world().players()[0].pressed("Use"));
    assert_eq!(pressed.into_iter().filter(|&it| it).count(), 200);
}

#[test]
fn a_shoved_pawn_is_corrected_smoothly() {
    let mut simulation = Simulation::new(yard([]), 12);
    let seat = settled(&mut simulation, |_| {});
    let pawn = simulation.pawn(seat);
    simulation.seats[seat].hold(forward());
    simulation.run(1.0);
    simulation.world_mut().update(pawn, |it: &mut Transform| it.translation.x += 0.5).unwrap();
    simulation.run(1.5);
    let seen = &simulation.seats[seat];
    assert_near!(seen.frames.last().unwrap().positions[0].x, 0.5, 1e-3);
    assert_near!(seen.client.statistics().largest_correction_m, 0.5, 0.01);
    // No frame shows over a quarter of the shove, and none takes any of it back.
    for velocity in seen.velocities(0) {
        assert!((-1e-6..0.125 * 59.0).contains(&velocity.x), "it is drawn moving at {velocity}");
    }
}

#[test]
fn a_pawn_that_the_game_throws_or_sends_far_away_ends_where_the_server_has_it() {
    let mut simulation = Simulation::new(yard([]), 13);
    let seat = settled(&mut simulation, |_| {});
    let pawn = simulation.pawn(seat);
    simulation.world_mut().update(pawn, |it: &mut Walker| it.velocity.y = 8.0).unwrap();
    simulation.run(2.5);
    assert!(simulation.seats[seat].frames.iter().any(|it| it.positions[0].y > 3.0));
    simulation.world_mut().update(pawn, |it: &mut Transform| it.translation.x = 60.0).unwrap();
    simulation.converge([seat]);
    // A teleport is not a flight through all that lies between.
    assert!(simulation.seats[seat].frames.iter().all(|it| !(1.0..59.0).contains(&it.positions[0].x)));
}

/// A client that stands on a moving lift, and watches its pawn and the lift.
fn riding(velocity: DVec3) -> (Simulation, usize) {
    let lift = between("Lift", [-3.0, -0.2, -3.0], [3.0, 0.0, 3.0]).with(kinematic());
    let cellar = placed(floor(), at(DVec3::NEG_Y * 30.0));
    let mut simulation = Simulation::new(level(DVec3::ZERO, [lift, cellar, start_at(DVec3::ZERO)]), 14);
    let seat = settled(&mut simulation, |_| {});
    let (pawn, lift) = (simulation.pawn(seat), simulation.id("Lift"));
    simulation.world_mut().update(lift, |it: &mut RigidBody| it.velocity = velocity).unwrap();
    simulation.run(1.5);
    simulation.seats[seat].watch([pawn, lift]);
    (simulation, seat)
}

#[test]
fn a_jump_from_a_rising_lift_lands_on_it_and_looks_higher_only_by_the_lifts_delay() {
    let (mut simulation, seat) = riding(DVec3::Y * 2.0);
    simulation.seats[seat].play(|step| idle().with("Jump", step == 0));
    simulation.run(2.0);
    let frames = &simulation.seats[seat].frames;
    let heights: Vec<_> = frames.iter().map(|it| it.positions[0].y - it.positions[1].y - 0.1).collect();
    // In the air the pawn is drawn ahead of the server, and the lift behind it: together, by under half a second.
    let highest = heights.iter().copied().fold(0.0, f64::max);
    assert!((1.0..1.0 + 2.0 * 0.5).contains(&highest), "{heights:.2?}");
    assert!(heights.iter().all(|&it| it > -0.1), "{heights:.2?}");
    assert_near!(heights[heights.len() - 1], 0.0, 0.05);
}

#[test]
fn late_input_does_not_make_a_jump_from_a_lift_higher() {
    let (mut simulation, seat) = riding(DVec3::Y * 2.0);
    let pawn = simulation.pawn(seat);
    simulation.seats[seat].is_frozen = true;
    simulation.run(0.4);
    simulation.seats[seat].is_frozen = false;
    simulation.seats[seat].play(|step| idle().with("Jump", step == 0));
    let speeds = simulation.sample(1.5, |it| it.world().entity(pawn).unwrap().get::<Walker>().unwrap().velocity.y);
    assert_near!(speeds.into_iter().fold(0.0, f64::max), (2.0 * GRAVITY).sqrt() + 2.0, 0.25);
}

#[test]
fn input_keeps_up_with_many_actions_held_over_a_long_way() {
    let mut simulation = Simulation::new(yard([]), 16);
    simulation.conditions.latency = Duration::from_millis(150);
    let seat = settled(&mut simulation, |_| {});
    let held = (0..8).fold(forward(), |input, number| input.with(format!("SecondaryAbility{number}"), true));
    simulation.seats[seat].play(move |step| held.clone().with("Look", dvec2(0.0, (step as f64).sin() * 0.01)));
    simulation.run(2.0);
    let start = simulation.feet(seat);
    simulation.run(4.0);
    assert!(simulation.world().players()[0].input().held("SecondaryAbility7"));
    assert_near!(simulation.feet(seat).distance(start), 16.0, 0.4);
    assert_never_corrected(&simulation.seats[seat]);
}

#[test]
fn a_rider_stays_on_its_lift() {
    for velocity in [DVec3::Y * 2.0, DVec3::X * 2.0, dvec3(0.0, -1.0, 1.0)] {
        let (mut simulation, seat) = riding(velocity);
        simulation.run(4.0);
        let seen = &simulation.seats[seat];
        for frame in &seen.frames {
            assert_near!(frame.positions[0] - frame.positions[1], DVec3::Y * 0.1, 0.05, "at {velocity} m/s");
        }
        for seen in seen.velocities(0) {
            assert_near!(seen, velocity, 0.25 * velocity.length());
        }
    }
}

#[test]
fn pushing_a_crate_does_not_jitter() {
    for (input, frames_per_second) in [(forward(), 59.0), (forward(), 144.0), (sprinting(forward()), 30.0)] {
        let case = format!("at {frames_per_second} frames a second");
        let heavy = block("Crate", dvec3(0.0, 0.5, -2.0), dvec3(1.5, 1.0, 1.5)).with(undamped(|it| it.mass_kg = 20.0));
        let mut simulation = Simulation::new(yard([heavy]), 15);
        let seat = settled(&mut simulation, |it| it.frames_per_second = frames_per_second);
        let (pawn, pushed) = (simulation.pawn(seat), simulation.id("Crate"));
        simulation.seats[seat].hold(input);
        simulation.run(2.5);
        simulation.seats[seat].watch([pawn, pushed]);
        let start = simulation.feet(seat);
        simulation.run(3.0);
        let speed = (start.z - simulation.feet(seat).z) / 3.0;
        assert!(speed > 1.0, "the server pushes it at {speed} m/s");
        let seen = &simulation.seats[seat];
        for (watched, name) in ["pawn", "crate"].into_iter().enumerate() {
            for velocity in seen.velocities(watched) {
                assert_near!(velocity, DVec3::NEG_Z * speed, 0.25 * speed, "for the {name}, {case}");
            }
        }
        for frame in &seen.frames {
            let gap = frame.positions[0].z - RADIUS - (frame.positions[1].z + 0.75);
            assert_near!(gap, 0.0, 0.1, "between the pawn and the crate, {case}");
        }
        simulation.seats[seat].hold(idle());
        simulation.converge([seat]);
    }
}
