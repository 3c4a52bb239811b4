//! Triggers and contacts.

use jarvig_core::component::{Collider, RigidBody};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{ContactEvent, ContactKind, EntityUuid, PawnKind, TriggerKind};

use super::kit::*;
use TriggerKind::{Enter, Leave};

/// The events of the next steps, as (kind, trigger, visitor).
fn visits(yard: &mut Yard, steps: usize) -> Vec<(TriggerKind, EntityUuid, EntityUuid)> {
    let mut seen = Vec::new();
    for _ in 0..steps {
        yard.run(1);
        seen.extend(yard.world().trigger_events().iter().map(|it| (it.kind, it.trigger, it.visitor)));
    }
    seen
}

fn contacts(yard: &mut Yard, steps: usize) -> Vec<ContactEvent> {
    let mut seen = Vec::new();
    for _ in 0..steps {
        yard.run(1);
        seen.extend_from_slice(yard.world().contact_events());
    }
    seen
}

fn visitors(yard: &mut Yard, trigger: EntityUuid) -> Vec<EntityUuid> {
    yard.world_mut().visitors(trigger)
}

/// A crate that lies in a trigger, and has been seen to enter it. The floor is in the trigger too.
fn visited(origin: DVec3) -> (Yard, EntityUuid, EntityUuid) {
    let entities = [floor(), trigger("Zone", DVec3::ZERO, DVec3::splat(4.0)), crate_at("Crate", DVec3::Y * 0.5)];
    let mut yard = Yard::new(origin, entities);
    let (zone, body) = (yard.id("Zone"), yard.id("Crate"));
    // It falls asleep meanwhile, which is not leaving.
    assert_eq!(visits(&mut yard, 300), [(Enter, zone, body)]);
    assert_eq!(visitors(&mut yard, zone), [body]);
    (yard, zone, body)
}

#[test]
fn a_pawn_enters_once_and_leaves_once_and_is_not_slowed() {
    for origin in ORIGINS {
        for (kind, speed) in [(PawnKind::Walk, 4.0), (PawnKind::Fly, 5.0)] {
            let zone = trigger("Zone", dvec3(0.0, 1.0, -3.0), DVec3::splat(2.0));
            let mut yard = Yard::new(origin, [floor(), zone, start_at(DVec3::ZERO)]);
            yard.join(kind);
            let (zone, pawn) = (yard.id("Zone"), yard.pawn());
            yard.world_mut().set_input(PLAYER, forward()).unwrap();
            assert_eq!(visits(&mut yard, 40), [(Enter, zone, pawn)], "for {kind}");
            assert_eq!(visitors(&mut yard, zone), [pawn]);
            assert_eq!(visits(&mut yard, 80), [(Leave, zone, pawn)], "for {kind}");
            assert_eq!(visitors(&mut yard, zone), []);
            assert_near!(yard.feet().z, -2.0 * speed, 0.4);
        }
    }
}

#[test]
fn a_sprint_through_a_thin_trigger_is_seen() {
    for kind in [PawnKind::Walk, PawnKind::Fly] {
        let line = trigger("Line", dvec3(0.0, 1.0, -5.0), dvec3(9.0, 4.0, 0.01));
        let mut yard = Yard::new(DVec3::ZERO, [floor(), line, start_at(DVec3::ZERO)]);
        yard.join(kind);
        let (line, pawn) = (yard.id("Line"), yard.pawn());
        yard.world_mut().set_input(PLAYER, sprinting(forward())).unwrap();
        assert_eq!(visits(&mut yard, 90), [(Enter, line, pawn), (Leave, line, pawn)], "for {kind}");
    }
}

#[test]
fn a_body_of_several_parts_is_one_visitor_and_falls_freely() {
    for origin in ORIGINS {
        let body = empty("Dumbbell", DVec3::Y * 5.0).with(undamped(|_| {}));
        let ends = [-0.8, 0.8].map(|y| block("End", DVec3::Y * y, DVec3::ONE).child_of(body.uuid));
        let mut yard =
            Yard::new(origin, [trigger("Zone", DVec3::ZERO, DVec3::splat(2.0)), body].into_iter().chain(ends));
        let (zone, body) = (yard.id("Zone"), yard.id("Dumbbell"));
        assert_eq!(visits(&mut yard, 120), [(Enter, zone, body), (Leave, zone, body)]);
        assert_near!(yard.body("Dumbbell").velocity.y, -2.0 * GRAVITY, 1e-3);
    }
}

#[test]
fn a_visit_ends_once_however_it_ends() {
    let endings: [fn(&mut Yard); 6] = [
        |yard| yard.destroy("Crate"),
        |yard| yard.destroy("Zone"),
        |yard| yard.shift("Crate", DVec3::X * 9.0),
        |yard| yard.shift("Zone", DVec3::X * 9.0),
        |yard| yard.update("Zone", |it: &mut Collider| it.mask = 2),
        |yard| {
            yard.destroy("Crate");
            yard.spawn(crate_at("In its slot", dvec3(9.0, 0.5, 0.0)));
        },
    ];
    for origin in ORIGINS {
        for (number, end) in endings.into_iter().enumerate() {
            let (mut yard, zone, body) = visited(origin);
            end(&mut yard);
            assert_eq!(visits(&mut yard, 30), [(Leave, zone, body)], "for ending {number}");
            assert_eq!(visitors(&mut yard, zone), []);
        }
    }
}

#[test]
fn changing_a_trigger_or_its_visitor_is_no_new_visit() {
    let (mut yard, zone, body) = visited(DVec3::ZERO);
    yard.update("Zone", |it: &mut Collider| it.size_m *= 2.0);
    yard.update("Crate", |it: &mut RigidBody| it.mass_kg = 5.0);
    yard.shift("Crate", DVec3::X);
    assert_eq!(visits(&mut yard, 30), []);
    assert_eq!(visitors(&mut yard, zone), [body]);
}

#[test]
fn a_trigger_that_comes_to_a_sleeping_body_or_a_standing_pawn_finds_it() {
    let mut yard = Yard::walking(DVec3::ZERO, DVec3::ZERO, [floor(), crate_at("Crate", dvec3(9.0, 0.5, 0.0))]);
    yard.run(300);
    yard.spawn(trigger("Zone", DVec3::Y, DVec3::splat(2.0)));
    let (zone, pawn, body) = (yard.id("Zone"), yard.pawn(), yard.id("Crate"));
    assert_eq!(visits(&mut yard, 5), [(Enter, zone, pawn)]);
    yard.shift("Zone", DVec3::X * 9.0);
    let seen = visits(&mut yard, 5);
    assert!(seen.len() == 2 && seen.contains(&(Leave, zone, pawn)) && seen.contains(&(Enter, zone, body)), "{seen:?}");
}

#[test]
fn a_player_who_leaves_the_game_leaves_the_trigger() {
    let mut yard = Yard::walking(DVec3::ZERO, DVec3::ZERO, [floor(), trigger("Zone", DVec3::Y, DVec3::splat(2.0))]);
    let (zone, pawn) = (yard.id("Zone"), yard.pawn());
    yard.world_mut().leave(PLAYER).unwrap();
    assert_eq!(visits(&mut yard, 5), [(Leave, zone, pawn)]);
}

#[test]
fn a_trigger_on_a_body_goes_with_it_and_does_not_see_it() {
    let cart = block("Cart", DVec3::ZERO, DVec3::ONE).with(made(|it: &mut RigidBody| {
        (it.gravity_scale, it.linear_damping, it.velocity) = (0.0, 0.0, DVec3::X * 6.0);
    }));
    let aura = trigger("Aura", DVec3::ZERO, DVec3::splat(4.0)).child_of(cart.uuid);
    let buoy = block("Buoy", dvec3(5.0, 0.0, 1.5), DVec3::ONE).with(kinematic());
    let mut yard = Yard::new(DVec3::ZERO, [cart, aura, buoy]);
    let (aura, buoy) = (yard.id("Aura"), yard.id("Buoy"));
    assert_eq!(visits(&mut yard, 120), [(Enter, aura, buoy), (Leave, aura, buoy)]);
}

#[test]
fn a_contact_begins_with_its_point_normal_and_impulse_and_ends_once() {
    for origin in ORIGINS {
        let ball = ball_at("Ball", dvec3(3.0, 2.5, 4.0)).with(undamped(|it| it.mass_kg = 10.0));
        let mut yard = Yard::new(origin, [floor(), ball]);
        let pair = [yard.id("Ball"), yard.id("Floor")];
        let [landing] = &contacts(&mut yard, 300)[..] else { panic!("the landing is not one event") };
        assert_eq!(landing.kind, ContactKind::Begin);
        assert!(pair.iter().all(|it| landing.entities.contains(it)));
        assert_near!(landing.point - origin, dvec3(3.0, 0.0, 4.0), 0.11);
        assert_near!(landing.normal.abs(), DVec3::Y, 1e-3);
        let momentum = 10.0 * (2.0 * GRAVITY * 2.0).sqrt();
        assert_near!(landing.impulse, momentum, 0.25 * momentum);

        yard.update("Ball", |it: &mut RigidBody| it.velocity = DVec3::Y * 9.0);
        let [parting] = &contacts(&mut yard, 30)[..] else { panic!("the parting is not one event") };
        assert_eq!((parting.kind, parting.entities), (ContactKind::End, landing.entities));
    }
}

#[test]
fn a_contact_ends_when_one_of_the_two_is_destroyed() {
    for name in ["Crate", "Floor"] {
        let (mut yard, _, body) = visited(DVec3::ZERO);
        let pair = [body, yard.id("Floor")];
        yard.destroy(name);
        let seen = contacts(&mut yard, 10);
        assert_eq!(seen.iter().map(|it| it.kind).collect::<Vec<_>>(), [ContactKind::End], "without the {name}");
        assert!(pair.iter().all(|it| seen[0].entities.contains(it)));
    }
}
