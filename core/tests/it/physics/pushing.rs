//! A walker with crates, doors and other walkers.

use jarvig_core::Entity;
use jarvig_core::component::{Collider, ColliderShape, Joint, JointKind, RigidBody, Walker};
use jarvig_core::glam::{DVec3, dvec3};

use super::kit::*;

fn crate_of(mass_kg: f64) -> Entity {
    crate_at("Crate", dvec3(0.0, 0.5, -2.0)).with(undamped(|it| it.mass_kg = mass_kg))
}

#[test]
fn it_pushes_a_light_crate_and_not_a_very_heavy_one() {
    for origin in ORIGINS {
        for (mass_kg, pushed) in
            [(1.0, 3.0..12.0), (20.0, 1.5..12.0), (85.0, 0.5..12.0), (120.0, -0.01..0.05), (5000.0, -0.01..0.02)]
        {
            let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), crate_of(mass_kg)]);
            for _ in 0..150 {
                yard.hold(forward(), 1);
                let speed = yard.body("Crate").velocity.length();
                assert!(speed < 6.0, "a crate of {mass_kg} kg was thrown at {speed} m/s");
                assert!(yard.feet().distance(yard.position("Crate").with_y(0.0)) > 0.5 + RADIUS - 0.05);
            }
            let distance = -2.0 - yard.position("Crate").z;
            assert!(pushed.contains(&distance), "a crate of {mass_kg} kg went {distance} m");
            assert_near!(yard.feet().y, 0.0, GAP);
        }
    }
}

#[test]
fn it_cannot_push_a_crate_through_a_wall() {
    for origin in ORIGINS {
        for mass_kg in [0.1, 1.0, 20.0] {
            let wall = between("Wall", [-9.0, 0.0, -4.05], [9.0, 3.0, -4.0]);
            let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), crate_of(mass_kg), wall]);
            yard.hold(sprinting(forward()), 300);
            let (centre, feet) = (yard.position("Crate"), yard.feet());
            assert_near!(centre.z, -3.5, 0.05, "for {mass_kg} kg");
            assert_near!(centre.y, 0.5, 0.05, "for {mass_kg} kg");
            assert_near!(feet.z, -3.0 + RADIUS, 0.08, "for {mass_kg} kg");
        }
    }
}

#[test]
fn it_stands_still_on_a_crate() {
    for origin in ORIGINS {
        let mut yard = Yard::walking(origin, dvec3(0.2, 1.1, -2.0), [floor(), crate_of(1.0)]);
        yard.run(60);
        let path = yard.hold(idle(), 180);
        assert_grounded(&path, "on a crate");
        assert_still(&path, "on a crate");
        assert_near!(yard.feet(), dvec3(0.2, 1.0, -2.0), 2.0 * GAP);
    }
}

#[test]
fn a_ball_bounces_off_it_and_a_falling_crate_does_not_press_it_into_the_floor() {
    for origin in ORIGINS {
        let ball = ball_at("Ball", dvec3(-3.0, 0.5, 0.0)).with(undamped(|it| it.velocity = DVec3::X * 4.0));
        let weight = crate_at("Crate", dvec3(0.0, 12.0, 0.0)).with(undamped(|it| it.mass_kg = 200.0));
        let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), ball, weight]);
        yard.run(45);
        assert!(yard.position("Ball").x < yard.feet().x - 0.7, "the ball is at {}", yard.position("Ball"));
        assert!(yard.hold(idle(), 120).iter().all(|it| it.feet.y.abs() < GAP));
    }
}

#[test]
fn walkers_stop_one_another_unless_their_layers_say_otherwise() {
    for origin in ORIGINS {
        for (mask, passes) in [(u32::MAX, false), (1, true)] {
            let walker = |name, x: f64, speed: f64| {
                empty(name, DVec3::X * x)
                    .with(made(|it: &mut Walker| it.wish_velocity = DVec3::X * speed))
                    .with(made(|it: &mut Collider| (it.layer, it.mask) = (2, mask)))
            };
            let mut yard = Yard::new(origin, [floor(), walker("Left", -2.0, 4.0), walker("Right", 2.0, -4.0)]);
            let mut nearest = f64::MAX;
            for _ in 0..60 {
                yard.run(1);
                nearest = nearest.min(yard.position("Left").distance(yard.position("Right")));
                assert_near!(yard.position("Left").y, 0.0, GAP);
            }
            assert_eq!(nearest < 2.0 * RADIUS - GAP, passes, "with mask {mask} they came within {nearest} m");
        }
    }
}

#[test]
fn it_pushes_a_hinged_door_open() {
    for origin in ORIGINS {
        let post = dvec3(-0.6, 1.05, -2.0);
        let hinge =
            made(|it: &mut Joint| (it.kind, it.rest_translation, it.hinge_max_rad) = (JointKind::Hinge, post, 1.7));
        let mut leaf = collider(ColliderShape::Box, dvec3(1.1, 2.0, 0.05));
        leaf.center_m = DVec3::X * 0.55;
        let door = empty("Door", post).with(hinge).with(leaf).with(made(|it: &mut RigidBody| it.mass_kg = 20.0));
        let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), door]);
        yard.hold(forward(), 120);
        assert!(yard.feet().z < -5.0 && yard.feet().x.abs() < 0.6, "it came to {}", yard.feet());
        assert_near!(yard.position("Door"), post, 0.01);
    }
}

#[test]
fn it_has_no_weight_to_tip_a_seesaw() {
    let pivot = made(|it: &mut Joint| (it.kind, it.axis) = (JointKind::Hinge, DVec3::Z));
    let plank = block("Plank", DVec3::ZERO, dvec3(6.0, 0.1, 1.0)).with(RigidBody::default()).with(pivot);
    let mut yard = Yard::walking(DVec3::ZERO, dvec3(2.5, 0.3, 0.0), [plank]);
    yard.run(180);
    assert_near!(yard.feet(), dvec3(2.5, 0.05, 0.0), GAP);
}
