//! Sweeps and overlaps.

use jarvig_core::component::Collider;
use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{Filter, Pose, Volume};

use super::kit::*;

const BALL: Volume = Volume::Sphere { radius: 0.25 };

/// Along +X from the origin: a trigger at 2, a block on layer 2 at 4, a crate at 6, and a block at 8.
fn row(origin: DVec3) -> Yard {
    let entities = [
        trigger("Trigger", DVec3::X * 2.0, DVec3::ONE),
        block("Glass", DVec3::X * 4.0, DVec3::ONE).with(made(|it: &mut Collider| it.layer = 2)),
        crate_at("Crate", DVec3::X * 6.0),
        block("Block", DVec3::X * 8.0, DVec3::ONE),
    ];
    Yard::new(origin, entities)
}

fn first_hit(yard: &mut Yard, by: DVec3, filter: Filter) -> Option<String> {
    let from = at(yard.origin);
    let hit = yard.world_mut().sweep(BALL, from, by, filter)?;
    Some(yard.world().entity(hit.handle).unwrap().name().to_owned())
}

fn overlapped(yard: &mut Yard, volume: Volume, centre: DVec3, filter: Filter) -> Vec<String> {
    let place = at(yard.origin + centre);
    let found = yard.world_mut().overlap(volume, place, filter);
    let mut names: Vec<_> = found.into_iter().map(|it| yard.world().entity(it).unwrap().name().to_owned()).collect();
    names.sort();
    names
}

#[test]
fn a_sweep_gives_the_distance_point_and_normal_for_each_volume() {
    let lying = DQuat::from_rotation_z(90_f64.to_radians());
    let capsule = Volume::Capsule { radius: 0.3, height: 1.8 };
    let cases = [
        (BALL, DQuat::IDENTITY, 0.25),
        (capsule, DQuat::IDENTITY, 0.9),
        (capsule, lying, 0.3),
        (Volume::Box { size: dvec3(1.0, 2.0, 3.0) }, DQuat::IDENTITY, 1.0),
        (Volume::Box { size: dvec3(1.0, 2.0, 3.0) }, lying, 0.5),
    ];
    for origin in ORIGINS {
        let mut yard = Yard::new(origin, [floor()]);
        for (volume, rotation, half_height) in cases {
            let from = Pose::new(origin + dvec3(3.0, 5.0, 0.0), rotation);
            let hit = yard.world_mut().sweep(volume, from, DVec3::NEG_Y * 20.0, Filter::default()).unwrap();
            assert_eq!(hit.uuid, yard.id("Floor"));
            assert_near!(hit.distance, 5.0 - half_height, 1e-3, "for {volume:?}");
            assert_near!(hit.normal, DVec3::Y, 1e-3, "for {volume:?}");
            assert_near!(hit.point.y - origin.y, 0.0, 1e-3, "for {volume:?}");
            assert_near!(hit.point - origin, DVec3::X * 3.0, 1.9, "for {volume:?}");
        }
    }
}

#[test]
fn a_sweep_finds_the_nearest_thing_that_its_filter_and_length_allow() {
    for mut yard in ORIGINS.map(row) {
        let body = yard.world().entity(yard.id("Crate")).unwrap().handle();
        let cases = [
            (9.0, Filter::default(), Some("Glass")),
            (9.0, Filter::default().with_triggers(), Some("Trigger")),
            (9.0, Filter::default().mask(1), Some("Crate")),
            (9.0, Filter::default().mask(1).except(body), Some("Block")),
            (9.0, Filter::default().mask(4), None),
            (3.24, Filter::default(), None),
            (3.26, Filter::default(), Some("Glass")),
            (-9.0, Filter::default(), None),
        ];
        for (length, filter, expected) in cases {
            assert_eq!(first_hit(&mut yard, DVec3::X * length, filter).as_deref(), expected, "within {length} m");
        }
    }
}

#[test]
fn an_overlap_lists_each_thing_that_it_touches_once() {
    for mut yard in ORIGINS.map(row) {
        let bar = Volume::Box { size: dvec3(20.0, 0.1, 0.1) };
        assert_eq!(overlapped(&mut yard, bar, DVec3::ZERO, Filter::default()), ["Block", "Crate", "Glass"]);
        let filter = Filter::default().mask(1).with_triggers();
        assert_eq!(overlapped(&mut yard, bar, DVec3::ZERO, filter), ["Block", "Crate", "Trigger"]);
        assert_eq!(overlapped(&mut yard, BALL, DVec3::X * 8.0, Filter::default()), ["Block"]);
        // Their bounding boxes overlap here, but they do not.
        assert!(overlapped(&mut yard, BALL, dvec3(8.7, 0.7, 0.0), Filter::default()).is_empty());
    }
}

#[test]
fn queries_see_what_the_game_did_in_the_same_step() {
    for mut yard in ORIGINS.map(row) {
        let ahead = |yard: &mut Yard| first_hit(yard, DVec3::X * 9.0, Filter::default());
        yard.run(1);
        yard.shift("Glass", DVec3::Y * 5.0);
        assert_eq!(ahead(&mut yard).as_deref(), Some("Crate"));
        yard.shift("Crate", DVec3::Y * 5.0);
        assert_eq!(ahead(&mut yard).as_deref(), Some("Block"));
        assert_eq!(overlapped(&mut yard, BALL, dvec3(6.0, 5.0, 0.0), Filter::default()), ["Crate"]);
        yard.destroy("Block");
        assert_eq!(ahead(&mut yard), None);
        yard.spawn(block("Door", DVec3::X * 3.0, DVec3::ONE).with(kinematic()));
        assert_eq!(ahead(&mut yard).as_deref(), Some("Door"));
        yard.run(1);
        yard.shift("Door", DVec3::Y * 9.0);
        assert_eq!(ahead(&mut yard), None);
    }
}

#[test]
fn queries_find_bodies_and_pawns_where_the_last_step_left_them() {
    for origin in ORIGINS {
        let shot = ball_at("Shot", dvec3(0.0, 50.0, 9.0)).with(undamped(|it| it.velocity = DVec3::X * 90.0));
        let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), shot]);
        for _ in 0..30 {
            yard.hold(sprinting(forward()), 1);
            let (nose, centre) = (yard.feet() + dvec3(0.0, 1.0, -0.53), yard.position("Shot"));
            assert_eq!(overlapped(&mut yard, BALL, nose, Filter::default()).len(), 1);
            assert_eq!(overlapped(&mut yard, BALL, centre, Filter::default()), ["Shot"]);
        }
    }
}

#[test]
fn a_sweep_hits_every_box_of_a_large_level() {
    for origin in ORIGINS {
        let centres = || (0..3000).map(|number| dvec3(f64::from(number % 60), 0.0, f64::from(number / 60)) * 4.0);
        let mut yard = Yard::walking(origin, DVec3::Y * 0.5, centres().map(|it| slab("Box", it, DVec3::ONE)));
        for centre in centres() {
            let hit = yard.world_mut().sweep(BALL, at(origin + centre - DVec3::Y), DVec3::Y, Filter::default());
            assert_eq!(yard.world().entity(hit.unwrap().handle).unwrap().pose().position - origin, centre);
        }
    }
}
