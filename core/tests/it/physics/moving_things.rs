//! A walker with lifts, crates and other walkers.

use jarvig_core::Entity;
use jarvig_core::component::{Collider, RigidBody, Transform, Walker};
use jarvig_core::glam::{DVec3, dvec3};

use super::kit::*;

fn lift() -> Entity {
    between("Lift", [-3.0, -0.2, -3.0], [3.0, 0.0, 3.0]).with(kinematic())
}

/// Far enough below that no ride ends in a respawn.
fn cellar() -> Entity {
    placed(floor(), at(DVec3::NEG_Y * 30.0))
}

#[test]
fn it_rides_a_lift_that_is_moved_or_given_a_velocity() {
    let velocities = [DVec3::Y * 2.0, DVec3::NEG_Y * 2.0, DVec3::X * 3.0, DVec3::Y * 8.0, dvec3(-4.0, -6.0, 1.0)];
    for origin in ORIGINS {
        for (velocity, by_hand) in velocities.into_iter().flat_map(|it| [(it, true), (it, false)]) {
            let case = format!("at {velocity} m/s, moved by hand: {by_hand}");
            let mut yard = Yard::walking(origin, DVec3::X, [lift(), cellar()]);
            // It starts, reverses and stops at once, as simple lifts do.
            for velocity in [velocity, -velocity / 2.0, DVec3::ZERO] {
                for _ in 0..60 {
                    match by_hand {
                        true => yard.shift("Lift", velocity * STEP_SECONDS),
                        false => yard.update("Lift", |it: &mut RigidBody| it.velocity = velocity),
                    }
                    assert_grounded(&yard.hold(idle(), 1), &case);
                    assert_near!(yard.feet() - yard.position("Lift"), dvec3(1.0, 0.1, 0.0), GAP, "{case}");
                }
            }
            assert_near!(yard.feet(), DVec3::X + velocity / 2.0, GAP, "{case}");
        }
    }
}

#[test]
fn it_rides_a_part_of_a_lift_and_a_block_with_no_body() {
    for origin in ORIGINS {
        let cabin = empty("Lift", DVec3::ZERO).with(kinematic());
        let deck = between("Deck", [-3.0, -0.2, -3.0], [3.0, 0.0, 3.0]);
        for parts in [
            vec![cabin.clone(), deck.clone().child_of(cabin.uuid)],
            vec![block("Lift", DVec3::NEG_Y, DVec3::splat(2.0))],
        ] {
            let mut yard = Yard::walking(origin, DVec3::ZERO, parts);
            for _ in 0..60 {
                yard.shift("Lift", DVec3::Y * 0.03);
                yard.run(1);
            }
            assert_near!(yard.feet(), DVec3::Y * 1.8, GAP);
        }
    }
}

#[test]
fn a_turntable_carries_it_round() {
    for origin in ORIGINS {
        let mut yard = Yard::walking(origin, DVec3::X * 2.0, [lift()]);
        for degrees in 1..=270 {
            let turn = yaw(f64::from(degrees));
            yard.update("Lift", |it: &mut Transform| it.rotation = turn);
            assert_grounded(&yard.hold(idle(), 1), "on a turntable");
            assert_near!(yard.feet(), turn * DVec3::X * 2.0, 0.05, "after {degrees} degrees");
        }
    }
}

#[test]
fn it_walks_on_a_moving_lift_as_on_the_ground() {
    for origin in ORIGINS {
        let mut yard = Yard::walking(origin, DVec3::Z * 2.0, [lift()]);
        yard.update("Lift", |it: &mut RigidBody| it.velocity = dvec3(2.0, 1.0, 0.0));
        let path = yard.hold(forward(), 60);
        assert_grounded(&path, "on a lift");
        velocities(&path[12..]).for_each(|velocity| assert_near!(velocity, dvec3(2.0, 1.0, -4.0), 0.02));
    }
}

#[test]
fn a_moving_wall_pushes_it_but_not_through_another() {
    for origin in ORIGINS {
        let pusher = between("Pusher", [-1.2, 0.0, -9.0], [-1.0, 3.0, 9.0]).with(kinematic());
        let wall = between("Wall", [3.0, 0.0, -20.0], [3.1, 9.0, 20.0]);
        let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), pusher, wall]);
        yard.update("Pusher", |it: &mut RigidBody| it.velocity = DVec3::X * 2.0);
        yard.run(90);
        assert_near!(yard.feet(), DVec3::X * (2.0 + RADIUS), 0.05);
        for Stance { feet, .. } in yard.hold(idle(), 90) {
            assert!(feet.x < 3.0 && feet.y > -GAP, "it was squeezed to {feet}");
        }
    }
}

#[test]
fn a_lift_that_comes_down_on_it_does_not_press_it_through_the_floor() {
    for origin in ORIGINS {
        let thin_floor = between("Floor", [-20.0, -0.05, -20.0], [20.0, 0.0, 20.0]);
        let mut yard = Yard::walking(origin, DVec3::ZERO, [thin_floor, placed(lift(), at(DVec3::Y * 2.5))]);
        yard.update("Lift", |it: &mut RigidBody| it.velocity = DVec3::NEG_Y);
        for Stance { feet, .. } in yard.hold(idle(), 240) {
            assert!(feet.y > -GAP, "it was pressed to {feet}");
        }
    }
}

fn crate_of(mass_kg: f64) -> Entity {
    crate_at("Crate", dvec3(0.0, 0.5, -2.0)).with(undamped(|it| it.mass_kg = mass_kg))
}

#[test]
fn it_pushes_a_light_crate_and_not_a_very_heavy_one() {
    for origin in ORIGINS {
        for (mass_kg, pushed) in [(1.0, 3.0..12.0), (20.0, 1.5..12.0), (5000.0, -0.01..0.02)] {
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
