//! No client gains by what it sends, and none costs the others anything.

use jarvig_core::component::Transform;
use jarvig_core::glam::{DVec3, dvec3};

use super::levels::{restless, yard};
use super::rig::{Frame, Seat, Simulation};
use crate::physics::kit::*;

#[test]
fn a_client_with_a_fast_clock_moves_no_faster() {
    for clock_rate in [1.2, 2.0, 5.0] {
        let mut simulation = Simulation::new(yard([]), 1);
        let seat = simulation.join();
        let pawn = simulation.pawn(seat);
        simulation.seats[seat].clock_rate = clock_rate;
        simulation.seats[seat].hold(forward());
        let path = simulation.sample(4.0, |it| it.world().entity(pawn).map(|it| it.pose().position));
        let path: Vec<_> = path.into_iter().flatten().collect();
        assert!(path.last().unwrap().z < -1.0);
        assert!(path.windows(2).all(|it| it[0].distance(it[1]) <= 4.0 * STEP_SECONDS + 1e-6), "at {clock_rate}");
    }
}

#[test]
fn nor_does_one_that_saves_up_its_input_or_pushes_its_stick_too_far() {
    let mut simulation = Simulation::new(yard([]), 2);
    let seat = simulation.join();
    simulation.seats[seat].hold(moving(1e6, 1e6));
    let mut path = Vec::new();
    for is_frozen in [false, true, false, true, false] {
        simulation.seats[seat].is_frozen = is_frozen;
        path.extend(simulation.sample(1.0, |it| it.feet(seat)));
    }
    assert!(path.last().unwrap().length() > 4.0);
    assert!(path.windows(2).all(|it| it[0].distance(it[1]) <= 4.0 * STEP_SECONDS + 1e-6));
}

/// All that the first client draws of itself and of a cart, while this befalls the second.
fn frames_beside(trouble: impl FnOnce(&mut Seat)) -> Vec<Frame> {
    let mut simulation = Simulation::new(yard([block("Cart", dvec3(0.0, 5.0, 6.0), DVec3::ONE)]), 3);
    let [seat, other] = [(); 2].map(|()| simulation.join());
    let (pawn, cart) = (simulation.pawn(seat), simulation.id("Cart"));
    simulation.each_step(move |world| {
        world.update(cart, |it: &mut Transform| it.translation.x += 0.05).unwrap();
        if world.tick() % 10 == 0 {
            let litter = world.new_entity("Litter");
            world.spawn(litter).unwrap();
        }
    });
    simulation.run(1.0);
    trouble(&mut simulation.seats[other]);
    simulation.seats[seat].play(restless(3));
    simulation.seats[seat].watch([pawn, cart]);
    simulation.run(5.0);
    std::mem::take(&mut simulation.seats[seat].frames)
}

#[test]
fn a_silent_or_slow_client_changes_nothing_for_another() {
    let undisturbed = frames_beside(|_| {});
    assert!(undisturbed.len() > 250);
    assert!(frames_beside(|it| it.cut(true)) == undisturbed, "beside a silent client");
    assert!(frames_beside(|it| it.is_frozen = true) == undisturbed, "beside a frozen client");
    assert!(frames_beside(|it| it.frames_per_second = 1.0) == undisturbed, "beside a slow client");
}
