//! What a client does not steer moves smoothly, and never backwards.

use jarvig_core::Edit;
use jarvig_core::component::Transform;
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::internal::network::Conditions;

use super::levels::{yard, yard_at};
use super::rig::{Frame, POOR, Seat, Simulation};
use crate::physics::kit::*;

const SPEED: f64 = 3.0;

/// A game that moves a cart along X, with a lamp on it.
fn with_cart(origin: DVec3, seed: u64) -> Simulation {
    let cart = block("Cart", dvec3(0.0, 1.0, 6.0), DVec3::ONE);
    let lamp = empty("Lamp", DVec3::Y).child_of(cart.uuid);
    let mut simulation = Simulation::new(yard_at(origin, [cart, lamp]), seed);
    let cart = simulation.id("Cart");
    simulation.each_step(move |world| {
        world.update(cart, |it: &mut Transform| it.translation.x += SPEED * STEP_SECONDS).unwrap();
    });
    simulation
}

/// For each frame, whether three snapshots in a row have just been lost. A mover then waits, and catches up.
fn starved_frames(seat: &Seat) -> Vec<bool> {
    let (mut silence, mut since_starved, mut snapshots) = (0.0, 1.0, 0);
    let is_starved = |frame: &Frame| {
        silence = if frame.snapshots > snapshots { 0.0 } else { silence + frame.seconds };
        since_starved = if silence > 0.11 { 0.0 } else { since_starved + frame.seconds };
        snapshots = frame.snapshots;
        since_starved < 0.3
    };
    seat.frames.iter().map(is_starved).collect()
}

#[test]
fn a_steady_mover_is_drawn_at_a_steady_speed() {
    for (seed, origin) in (1..).zip(ORIGINS) {
        let mut simulation = with_cart(origin, seed);
        let watched = ["Cart", "Lamp"].map(|name| simulation.id(name));
        for (frames_per_second, clock_rate) in [(59.0, 1.0), (144.0, 1.01), (30.0, 0.99)] {
            let seat = simulation.join();
            simulation.seats[seat].frames_per_second = frames_per_second;
            simulation.seats[seat].clock_rate = clock_rate;
        }
        simulation.run(2.0);
        simulation.seats.iter_mut().for_each(|seat| seat.watch(watched));
        simulation.run(8.0);
        let cart = simulation.world().entity(watched[0]).unwrap().pose().position;
        for seat in &simulation.seats {
            let starved = starved_frames(seat);
            assert!(starved.iter().filter(|&&it| it).count() < starved.len() / 10);
            for (velocity, &is_starved) in (0..2).flat_map(|it| seat.velocities(it).into_iter().zip(&starved[1..])) {
                let tolerance = if is_starved { SPEED } else { 0.25 * SPEED };
                assert_near!(velocity, DVec3::X * SPEED, tolerance, "at {} frames a second", seat.frames_per_second);
            }
            let delay = (cart.x - seat.frames.last().unwrap().positions[0].x) / SPEED;
            assert!((0.0..0.4).contains(&delay), "it is drawn {delay} s late");
        }
    }
}

#[test]
fn a_mover_never_goes_backwards_across_an_outage_or_past_where_it_stops() {
    let mut simulation = with_cart(DVec3::ZERO, 3);
    let seat = simulation.join();
    let cart = simulation.id("Cart");
    simulation.seats[seat].watch([cart]);
    for outage in [0.1, 0.3, 1.0] {
        simulation.run(1.0);
        simulation.seats[seat].cut(true);
        simulation.run(outage);
        simulation.seats[seat].cut(false);
    }
    simulation.run(1.0);
    simulation.each_step(|_| {});
    simulation.converge([seat]);
    // A resting value is sent whole, and may differ from the last rounded one by less than a millimetre.
    for velocity in simulation.seats[seat].velocities(0) {
        assert!(velocity.x > -1e-3 * 59.0, "it is drawn moving at {velocity}");
    }
}

#[test]
fn a_thing_that_has_long_rested_sets_off_without_a_jump() {
    let mut simulation = Simulation::new(yard([block("Cart", dvec3(0.0, 1.0, 6.0), DVec3::ONE)]), 4);
    let seat = simulation.join();
    let cart = simulation.id("Cart");
    simulation.run(2.0);
    simulation.seats[seat].watch([cart]);
    for _ in 0..4 {
        simulation.sample(1.0, |it| {
            it.world_mut().update(cart, |it: &mut Transform| it.translation.x += SPEED * STEP_SECONDS).unwrap();
        });
        simulation.run(1.5);
    }
    assert_near!(simulation.seats[seat].frames.last().unwrap().positions[0].x, 4.0 * SPEED, 1e-9);
    for velocity in simulation.seats[seat].velocities(0) {
        assert!((-1e-3 * 59.0..1.5 * SPEED).contains(&velocity.x), "it is drawn moving at {velocity}");
    }
}

#[test]
fn another_player_is_seen_to_walk_evenly() {
    let mut simulation = Simulation::new(yard([]), 5);
    let [walker, watcher] = [(); 2].map(|()| simulation.join());
    simulation.seats[walker].hold(forward());
    simulation.run(2.5);
    let pawn = simulation.pawn(walker);
    simulation.seats[watcher].watch([pawn]);
    simulation.run(8.0);
    for velocity in simulation.seats[watcher].velocities(0) {
        assert_near!(velocity, DVec3::NEG_Z * 4.0, 1.0);
    }
}

#[test]
fn a_thing_that_is_sent_far_away_is_not_seen_on_its_way() {
    let mut simulation = with_cart(DVec3::ZERO, 6);
    let seat = simulation.join();
    let cart = simulation.id("Cart");
    simulation.seats[seat].watch([cart]);
    simulation.run(1.0);
    simulation.world_mut().update(cart, |it: &mut Transform| it.translation.z = 90.0).unwrap();
    simulation.run(1.0);
    let frames = &simulation.seats[seat].frames;
    assert_near!(frames.last().unwrap().positions[0].z, 90.0, 1e-2);
    assert!(frames.iter().all(|it| !(7.0..89.0).contains(&it.positions[0].z)));
}

#[test]
fn movers_go_on_at_once_after_the_server_has_stalled() {
    let mut simulation = with_cart(DVec3::ZERO, 7);
    let seat = simulation.join();
    let cart = simulation.id("Cart");
    for seconds in [0.3, 2.0] {
        simulation.run(2.0);
        simulation.stall(seconds);
        simulation.run(0.6);
        simulation.seats[seat].watch([cart]);
        simulation.run(1.5);
        for frames in simulation.seats[seat].frames.windows(12) {
            let way = frames[11].positions[0].x - frames[0].positions[0].x;
            assert!(way > 0.25, "it moves {way} m in 11 frames, after a stall of {seconds} s");
        }
    }
}

/// A pose is in its parent's frame. The new parent comes reliably, and so can be later than the poses.
#[test]
fn a_mover_or_a_pawn_that_changes_its_parent_stays_on_its_way() {
    let cart = block("Cart", dvec3(0.0, 1.0, 6.0), DVec3::ONE);
    let mut simulation = Simulation::new(yard([cart, empty("Anchor", DVec3::Z * 30.0)]), 8);
    simulation.conditions = Conditions { loss: 0.2, ..POOR };
    let seat = simulation.join();
    let (cart, anchor, pawn) = (simulation.id("Cart"), simulation.id("Anchor"), simulation.pawn(seat));
    simulation.converge([seat]);
    simulation.each_step(move |world| {
        world.update(cart, |it: &mut Transform| it.translation.x += SPEED * STEP_SECONDS).unwrap();
        let parent = (world.tick() / 40 % 2 == 0).then_some(anchor);
        if world.tick() % 40 == 0 {
            world.apply([cart, pawn].map(|it| Edit::Reparent(it, parent))).unwrap();
        }
    });
    simulation.seats[seat].hold(moving(1.0, 0.0));
    simulation.seats[seat].watch([cart, pawn]);
    simulation.run(12.0);
    let frames = &simulation.seats[seat].frames;
    assert!(frames.last().unwrap().positions.iter().all(|it| it.x > 25.0));
    for frame in frames {
        assert_near!(frame.positions[0].z, 6.0, 0.01);
        assert_near!(frame.positions[1].z, 0.0, 0.01);
    }
}
