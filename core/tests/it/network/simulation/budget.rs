//! When more changes than a client can be sent, the nearest goes first, and nothing is left out for good.

use jarvig_core::component::Transform;
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::internal::replay::Action;
use jarvig_core::{Edit, Entity, EntityUuid, RuntimeWorld};

use super::levels::yard;
use super::rig::Simulation;
use crate::physics::kit::*;

/// In a row that leads away from the first start. The farthest is first, so that file order is no help.
fn motes(count: u32) -> impl Iterator<Item = Entity> {
    (0..count).rev().map(|it| empty("Mote", dvec3(0.0, 0.0, 2.0 + f64::from(it) * 0.25)))
}

fn nearest_first(world: &RuntimeWorld) -> Vec<EntityUuid> {
    let mut motes: Vec<_> = world.named("Mote").collect();
    motes.sort_by(|a, b| a.pose().position.z.total_cmp(&b.pose().position.z));
    motes.into_iter().map(|it| it.uuid()).collect()
}

/// Each mote rises at 1 m/s, so its height on a client says how old it is there.
fn raise_motes(simulation: &mut Simulation) {
    let motes = nearest_first(simulation.world());
    simulation.each_step(move |world| {
        for &mote in &motes {
            world.update(mote, |it: &mut Transform| it.translation.y += STEP_SECONDS).unwrap();
        }
    });
}

/// The most that the server sends in any one of so many seconds.
fn busiest_second(simulation: &mut Simulation, seconds: usize) -> u64 {
    let second = |_| {
        let before = simulation.server.counters().traffic.bytes_out;
        simulation.run(1.0);
        simulation.server.counters().traffic.bytes_out - before
    };
    (0..seconds).map(second).max().unwrap()
}

#[test]
fn thousands_of_movers_stay_within_the_budget_and_the_nearest_are_freshest() {
    let mut simulation = Simulation::new(yard(motes(2000)), 1);
    let seat = simulation.join();
    raise_motes(&mut simulation);
    let bytes = busiest_second(&mut simulation, 4);
    assert!((20_000..64_000).contains(&bytes), "{bytes} bytes in a second");
    let age = |&mote: &EntityUuid| {
        let height = |world: &RuntimeWorld| world.entity(mote).unwrap().pose().position.y;
        height(simulation.world()) - height(simulation.seats[seat].world())
    };
    let ages: Vec<f64> = nearest_first(simulation.world()).iter().map(age).collect();
    let [near, far] = [&ages[..20], &ages[1980..]].map(|ages| ages.iter().sum::<f64>() / 20.0);
    assert!(near < 0.4 && near < far, "the nearest are {near} s old, and the farthest {far} s");
    assert!(ages.iter().all(|&age| age < 3.9), "some have never been sent");
    simulation.each_step(|_| {});
    assert!(busiest_second(&mut simulation, 2) < 64_000);
    simulation.converge([seat]);
}

#[test]
fn a_smaller_budget_is_kept_too() {
    let mut simulation = Simulation::stopped(yard(motes(300)), 2, |it| it.bytes_per_second = 12_000);
    simulation.perform(Action::Start);
    let seat = simulation.join();
    raise_motes(&mut simulation);
    let before = simulation.server.counters().traffic.bytes_out;
    simulation.run(5.0);
    let bytes = simulation.server.counters().traffic.bytes_out - before;
    // The budget of two snapshots, 800 bytes, can have been saved up before.
    assert!((30_000..=60_800).contains(&bytes), "{bytes} bytes in five seconds");
    simulation.each_step(|_| {});
    simulation.converge([seat]);
}

#[test]
fn a_late_joiner_gets_the_nearest_spawns_first_within_the_budget() {
    let mut simulation = Simulation::new(yard([]), 3);
    simulation.world_mut().apply(motes(2000).map(Edit::Create)).unwrap();
    let motes = nearest_first(simulation.world());
    let seat = simulation.join();
    let has = |simulation: &Simulation, motes: &[EntityUuid]| {
        motes.iter().filter(|&&it| simulation.seats[seat].world().entity(it).is_some()).count()
    };
    simulation.run_until("the nearest are there", |it| has(it, &motes[..50]) == 50);
    assert_eq!(has(&simulation, &motes[1500..]), 0);
    assert!(busiest_second(&mut simulation, 2) < 64_000);
    simulation.converge([seat]);
}

#[test]
fn a_world_at_rest_costs_little_however_large() {
    let mut simulation = Simulation::new(yard(motes(2000).chain([crate_at("Crate", DVec3::splat(3.0))])), 4);
    let seat = simulation.join();
    simulation.converge([seat]);
    assert!(simulation.seats[seat].wire.line().bytes_down < 40_000);
    let bytes = busiest_second(&mut simulation, 2);
    assert!(bytes < 8_000, "{bytes} bytes in a second");
}
