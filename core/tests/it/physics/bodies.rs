//! Dynamic and kinematic bodies: falling, resting, forces, and changes during play.

use jarvig_core::component::{BodyKind, Collider, ComponentKind, ParametricBlock, RigidBody, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Edit, Entity, limits};

use super::kit::*;

fn weightless(name: &str, centre: DVec3, change: impl FnOnce(&mut RigidBody)) -> Entity {
    let mut body = undamped(change);
    body.gravity_scale = 0.0;
    crate_at(name, centre).with(body)
}

/// A crate that has lain on the floor for long enough to fall asleep.
fn at_rest(origin: DVec3) -> Yard {
    let mut yard = Yard::new(origin, [floor(), crate_at("Crate", DVec3::Y * 0.5)]);
    yard.run(300);
    yard
}

#[test]
fn the_defaults_are_those_of_the_design() {
    let (body, collider) = (RigidBody::default(), Collider::default());
    assert_eq!((body.kind, body.mass_kg), (BodyKind::Dynamic, 1.0));
    assert_eq!((collider.friction, collider.restitution, collider.trigger), (0.5, 0.0, false));
}

#[test]
fn a_body_falls_as_gravity_says_and_comes_to_rest() {
    for origin in ORIGINS {
        let feather = crate_at("Feather", dvec3(5.0, 10.0, 0.0)).with(undamped(|it| it.gravity_scale = 0.5));
        let mut yard = Yard::new(origin, [floor(), crate_at("Crate", DVec3::Y * 10.0), feather]);
        yard.run(60);
        assert_near!(yard.position("Crate").y, 10.0 - GRAVITY / 2.0, 0.1);
        assert_near!(yard.body("Crate").velocity, DVec3::NEG_Y * GRAVITY, 1e-3);
        assert_near!(yard.body("Feather").velocity, DVec3::NEG_Y * GRAVITY / 2.0, 1e-3);
        yard.run(240);
        assert_near!(yard.position("Crate"), DVec3::Y * 0.5, GAP);
        assert_near!(yard.body("Crate").velocity, DVec3::ZERO, 1e-3);
    }
}

#[test]
fn a_column_of_crates_stands() {
    for origin in ORIGINS {
        let column = (1..=10).map(|floor| crate_at(&floor.to_string(), DVec3::Y * 1.1 * f64::from(floor)));
        let mut yard = Yard::new(origin, column.chain([floor()]));
        yard.run(600);
        assert_near!(yard.position("10"), DVec3::Y * 9.5, 0.2);
    }
}

#[test]
fn a_fast_body_does_not_pass_through_a_thin_wall() {
    for origin in ORIGINS {
        let shot = block("Shot", DVec3::Y, DVec3::splat(0.1)).with(undamped(|it| it.velocity = DVec3::X * 150.0));
        let mut yard = Yard::new(origin, [floor(), slab("Wall", DVec3::X * 9.0, dvec3(0.02, 90.0, 90.0)), shot]);
        yard.run(30);
        assert!(yard.position("Shot").x < 9.0, "it is at {}", yard.position("Shot"));
    }
}

#[test]
fn a_collision_keeps_the_momentum_of_both_masses() {
    for origin in ORIGINS {
        let heavy = weightless("Heavy", DVec3::ZERO, |it| (it.mass_kg, it.velocity) = (3.0, DVec3::X * 4.0));
        let mut yard = Yard::new(origin, [heavy, weightless("Light", DVec3::X * 2.0, |_| {})]);
        yard.run(60);
        let [heavy, light] = ["Heavy", "Light"].map(|name| yard.body(name).velocity);
        assert_near!(heavy * 3.0 + light, DVec3::X * 12.0, 1e-3);
        assert_near!(light, DVec3::X * 3.0, 0.3);
    }
}

#[test]
fn a_force_acts_for_one_step_and_an_impulse_at_once() {
    for origin in ORIGINS {
        let mut yard = Yard::new(origin, [weightless("Crate", DVec3::ZERO, |it| it.mass_kg = 6.0)]);
        let body = yard.id("Crate");
        yard.world_mut().apply_force(body, DVec3::X * 120.0).unwrap();
        yard.world_mut().apply_force(body, DVec3::X * 240.0).unwrap();
        yard.run(10);
        assert_near!(yard.body("Crate").velocity, DVec3::X, 1e-4);
        yard.world_mut().apply_impulse(body, dvec3(-6.0, 12.0, 0.0)).unwrap();
        yard.run(10);
        assert_near!(yard.body("Crate").velocity, DVec3::Y * 2.0, 1e-4);

        // A cube of 6 kg and 1 m has an inertia of 1 about any axis.
        let rim = origin + yard.position("Crate") + DVec3::X * 0.5;
        yard.world_mut().apply_impulse_at(body, DVec3::Y * 6.0, rim).unwrap();
        yard.run(10);
        assert_near!(yard.body("Crate").velocity, DVec3::Y * 3.0, 1e-4);
        assert_near!(yard.body("Crate").angular_velocity, DVec3::Z * 3.0, 1e-3);
        yard.world_mut().apply_torque(body, DVec3::Z * -60.0).unwrap();
        yard.run(10);
        assert_near!(yard.body("Crate").angular_velocity, DVec3::Z * 2.0, 1e-3);
    }
}

#[test]
fn a_force_is_refused_unless_it_is_finite_and_has_a_body_to_act_on() {
    let mut yard = at_rest(DVec3::ZERO);
    let (body, floor, hash) = (yard.id("Crate"), yard.id("Floor"), yard.world().state_hash());
    let world = yard.world_mut();
    for (entity, amount) in [(floor, DVec3::X), (Entity::new("Gone").uuid, DVec3::X), (body, DVec3::NAN)] {
        assert!(world.apply_force(entity, amount).is_err() && world.apply_torque(entity, amount).is_err());
        assert!(world.apply_impulse(entity, amount).is_err());
        assert!(world.apply_impulse_at(entity, DVec3::X, amount).is_err());
    }
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn damping_slows_a_body() {
    let drifter = weightless("Crate", DVec3::ZERO, |it| {
        (it.velocity, it.angular_velocity, it.linear_damping, it.angular_damping) = (DVec3::X, DVec3::Y, 1.0, 2.0)
    });
    let mut yard = Yard::new(DVec3::ZERO, [drifter]);
    yard.run(60);
    assert_near!(yard.body("Crate").velocity.x, (-1.0_f64).exp(), 0.01);
    assert_near!(yard.body("Crate").angular_velocity.y, (-2.0_f64).exp(), 0.01);
}

#[test]
fn a_kinematic_body_ignores_gravity_and_walls_and_pushes_and_carries() {
    for origin in ORIGINS {
        for by_hand in [true, false] {
            let entities = [
                floor(),
                between("Cart", [-2.0, 0.1, -2.0], [2.0, 1.1, 2.0]).with(kinematic()),
                between("Post", [3.0, 0.0, 1.5], [3.5, 0.5, 1.9]),
                crate_at("Load", DVec3::Y * 1.6),
                crate_at("Obstacle", dvec3(3.0, 0.5, 0.0)),
            ];
            let mut yard = Yard::new(origin, entities);
            yard.run(300);
            for _ in 0..180 {
                match by_hand {
                    true => yard.shift("Cart", DVec3::X * STEP_SECONDS),
                    false => yard.update("Cart", |it: &mut RigidBody| it.velocity = DVec3::X),
                }
                yard.run(1);
            }
            assert_near!(yard.position("Cart"), dvec3(3.0, 0.6, 0.0), 1e-3, "by hand: {by_hand}");
            // The load slips 0.1 m before friction has brought it up to speed.
            assert_near!(yard.position("Load"), dvec3(2.9, 1.6, 0.0), 0.05, "by hand: {by_hand}");
            assert_near!(yard.position("Obstacle").x, 5.5, 0.05, "by hand: {by_hand}");
        }
    }
}

#[test]
fn a_sleeping_body_obeys_a_new_velocity_pose_impulse_or_gravity() {
    let changes: [fn(&mut Yard); 4] = [
        |yard| yard.update("Crate", |it: &mut RigidBody| it.velocity = DVec3::Y * 5.0),
        |yard| yard.shift("Crate", DVec3::Y * 2.5),
        |yard| yard.update("Crate", |it: &mut RigidBody| it.gravity_scale = -1.0),
        |yard| {
            let body = yard.id("Crate");
            yard.world_mut().apply_impulse(body, DVec3::Y * 5.0).unwrap();
        },
    ];
    for origin in ORIGINS {
        for (number, change) in changes.into_iter().enumerate() {
            let mut yard = at_rest(origin);
            change(&mut yard);
            yard.run(30);
            assert_near!(yard.position("Crate"), DVec3::Y * 1.75, 0.1, "after change {number}");
        }
    }
}

#[test]
fn a_sleeping_body_falls_when_its_floor_goes() {
    let changes: [fn(&mut Yard); 5] = [
        |yard| yard.destroy("Floor"),
        |yard| yard.shift("Floor", DVec3::X * 500.0),
        |yard| yard.update("Floor", |it: &mut Transform| it.scale.y = 0.1),
        |yard| yard.update("Floor", |it: &mut ParametricBlock| it.size_m.y = 0.1),
        |yard| {
            let floor = yard.id("Floor");
            yard.world_mut().insert(floor, made(|it: &mut Collider| it.mask = 0)).unwrap();
        },
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let mut yard = at_rest(DVec3::ZERO);
        change(&mut yard);
        yard.run(30);
        assert!(yard.position("Crate").y < 0.1, "after change {number} it is at {}", yard.position("Crate"));
    }
}

#[test]
fn a_block_becomes_a_body_and_a_block_again() {
    let mut yard = Yard::new(DVec3::ZERO, [floor(), block("Block", DVec3::Y * 9.0, DVec3::ONE)]);
    let entity = yard.id("Block");
    yard.run(10);
    yard.world_mut().insert(entity, RigidBody::default()).unwrap();
    yard.run(30);
    yard.world_mut().remove(entity, ComponentKind::RigidBody).unwrap();
    let hanging = yard.position("Block");
    assert_near!(hanging.y, 7.75, 0.1);
    yard.spawn(crate_at("Crate", DVec3::Y * 10.0));
    yard.run(120);
    assert_eq!(yard.position("Block"), hanging);
    assert_near!(yard.position("Crate"), hanging + DVec3::Y, GAP);

    yard.world_mut().insert(entity, kinematic()).unwrap();
    yard.run(30);
    assert_eq!(yard.position("Block"), hanging);
    yard.update("Block", |it: &mut RigidBody| it.kind = BodyKind::Dynamic);
    yard.run(180);
    assert_near!(yard.position("Block").y, 0.5, GAP);
    assert!(yard.position("Crate").y < 1.6);
}

#[test]
fn a_body_under_a_parent_moves_in_the_world_and_its_children_follow() {
    for origin in ORIGINS {
        let group =
            swung(empty("Group", DVec3::X * 4.0), jarvig_core::glam::DQuat::from_rotation_z(90_f64.to_radians()));
        let body = crate_at("Crate", DVec3::X).child_of(group.uuid);
        let tag = empty("Tag", DVec3::X * 2.0).child_of(body.uuid);
        let mut yard = Yard::new(origin, [floor(), group, body, tag]);
        yard.run(180);
        assert_near!(yard.position("Crate"), DVec3::Y * 0.5, GAP);
        assert_near!(yard.position("Tag"), DVec3::Y * 2.5, 2.0 * GAP);
        let body = yard.id("Crate");
        yard.world_mut().apply([Edit::Reparent(body, None)]).unwrap();
        yard.destroy("Group");
        yard.run(30);
        assert_near!(yard.position("Crate"), DVec3::Y * 0.5, GAP);
    }
}

#[test]
fn an_entity_in_a_destroyed_bodys_slot_inherits_nothing() {
    let mut yard = at_rest(DVec3::ZERO);
    for _ in 0..20 {
        yard.update("Crate", |it: &mut RigidBody| it.velocity = DVec3::X * 9.0);
        let body = yard.id("Crate");
        yard.world_mut().apply_force(body, DVec3::Y * 900.0).unwrap();
        yard.destroy("Crate");
        yard.spawn(crate_at("Crate", DVec3::Y * 0.5));
        yard.run(3);
        assert_near!(yard.position("Crate"), DVec3::Y * 0.5, 0.01);
    }
}

#[test]
fn a_body_below_a_body_is_its_own_but_is_teleported_with_it() {
    let balloon = weightless("Balloon", DVec3::Y * 9.0, |it| it.velocity = DVec3::X);
    let load = crate_at("Load", DVec3::NEG_Y * 2.0).child_of(balloon.uuid);
    let mut yard = Yard::new(DVec3::ZERO, [floor(), balloon, load]);
    yard.run(300);
    assert_near!(yard.position("Load"), DVec3::Y * 0.5, GAP);
    yard.shift("Balloon", DVec3::Z * 7.0);
    yard.run(60);
    assert_near!(yard.position("Balloon"), dvec3(6.0, 9.0, 7.0), 1e-3);
    assert_near!(yard.position("Load"), dvec3(0.0, 0.5, 7.0), GAP);
}

#[test]
fn speed_and_reach_have_limits() {
    let beyond = DVec3::X * 2.0 * limits::PHYSICS_REACH_M;
    let bullet = weightless("Bullet", DVec3::ZERO, |it| it.velocity = DVec3::X * 1e6);
    let mut yard = Yard::new(DVec3::ZERO, [bullet, crate_at("Lost", beyond)]);
    yard.run(60);
    assert_near!(yard.position("Bullet"), DVec3::X * limits::SPEED, 1e-3);
    assert_eq!(yard.position("Lost"), beyond);
}
