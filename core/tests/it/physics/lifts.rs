//! A walker with things that the game moves.

use jarvig_core::Entity;
use jarvig_core::component::{RigidBody, Transform};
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
            assert_near!(yard.view().forward(), turn * DVec3::NEG_Z, 1e-6);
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
fn a_lift_picks_it_up_from_a_floor_and_sets_it_down_again() {
    for origin in ORIGINS {
        let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), placed(lift(), at(DVec3::NEG_Y * 0.51))]);
        for (speed, ends_at) in [(2.0, 1.49), (-3.0, 0.0)] {
            yard.update("Lift", |it: &mut RigidBody| it.velocity = DVec3::Y * speed);
            assert_grounded(&yard.hold(idle(), 60), "with the lift");
            assert_near!(yard.feet(), DVec3::Y * ends_at, GAP);
        }
    }
}

#[test]
fn it_lands_on_the_lift_that_it_jumped_from() {
    for origin in ORIGINS {
        for velocity in [DVec3::Y * 5.0, DVec3::NEG_Y * 3.0] {
            let mut yard = Yard::walking(origin, DVec3::ZERO, [lift(), cellar()]);
            yard.update("Lift", |it: &mut RigidBody| it.velocity = velocity);
            yard.run(10);
            let path = [yard.hold(idle().with("Jump", true), 1), yard.hold(idle(), 150)].concat();
            assert!(path[..45].iter().all(|it| !it.grounded), "at {velocity} m/s the jump was cut short");
            assert_near!(yard.feet() - yard.position("Lift"), DVec3::Y * 0.1, GAP, "at {velocity} m/s");
        }
    }
}

#[test]
fn a_sideways_lift_does_not_carry_it_through_a_wall() {
    for origin in ORIGINS {
        let wall = slab("Wall", dvec3(1.0, 2.0, 0.0), dvec3(0.02, 3.9, 9.0));
        let mut yard = Yard::walking(origin, DVec3::ZERO, [lift(), wall]);
        yard.update("Lift", |it: &mut RigidBody| it.velocity = DVec3::X * 3.0);
        yard.run(55);
        assert_near!(yard.feet(), DVec3::X * (0.99 - RADIUS), GAP);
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
