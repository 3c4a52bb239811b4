//! Friction and restitution.

use jarvig_core::Entity;
use jarvig_core::component::Collider;
use jarvig_core::glam::{DQuat, DVec3};

use super::kit::*;

fn with_friction(entity: Entity, friction: f64) -> Entity {
    entity.with(made(|it: &mut Collider| it.friction = friction))
}

#[test]
fn friction_sets_how_far_a_crate_slides_and_whether_a_slope_holds_it() {
    for origin in ORIGINS {
        for friction in [0.2, 0.5] {
            let slider = crate_at("Crate", DVec3::Y * 0.5).with(undamped(|it| it.velocity = DVec3::X * 5.0));
            let mut yard = Yard::new(origin, [floor(), slider].map(|it| with_friction(it, friction)));
            yard.run(240);
            let expected = 25.0 / (2.0 * friction * GRAVITY);
            assert_near!(yard.position("Crate").x, expected, 0.05 * expected);
        }
        for (degrees, holds) in [(20.0_f64, true), (33.0, false)] {
            let tilt = DQuat::from_rotation_x(degrees.to_radians());
            let mut yard = Yard::new(origin, [ramp(degrees), swung(crate_at("Crate", DVec3::Y * 0.5), tilt)]);
            yard.run(120);
            let slid = yard.position("Crate").distance(tilt * DVec3::Y * 0.5);
            assert!(if holds { slid < GAP } else { slid > 1.0 }, "on {degrees} degrees it slid {slid} m");
        }
    }
}

#[test]
fn restitution_sets_how_high_a_ball_bounces() {
    for origin in ORIGINS {
        for restitution in [0.0, 0.5, 0.9] {
            let bouncy = |entity: Entity| entity.with(made(|it: &mut Collider| it.restitution = restitution));
            let mut yard = Yard::new(origin, [floor(), ball_at("Ball", DVec3::Y * 5.5)].map(bouncy));
            yard.run(64);
            let mut top = 0.0_f64;
            for _ in 0..90 {
                yard.run(1);
                top = top.max(yard.position("Ball").y - 0.5);
            }
            let expected = 5.0 * restitution * restitution;
            assert_near!(top, expected, GAP + 0.12 * expected, "with restitution {restitution}");
        }
    }
}

#[test]
fn a_contact_has_the_geometric_mean_of_its_frictions_and_the_greater_restitution() {
    for (of_floor, of_crate, combined) in [(0.0, 1.0, 0.0), (0.1, 0.9, 0.3)] {
        let slider = crate_at("Crate", DVec3::Y * 0.5).with(undamped(|it| it.velocity = DVec3::X * 5.0));
        let mut yard = Yard::new(DVec3::ZERO, [with_friction(floor(), of_floor), with_friction(slider, of_crate)]);
        yard.run(60);
        assert_near!(yard.body("Crate").velocity.x, 5.0 - combined * GRAVITY, 0.1);
    }
    let trampoline = floor().with(made(|it: &mut Collider| it.restitution = 0.8));
    let mut yard = Yard::new(DVec3::ZERO, [trampoline, ball_at("Ball", DVec3::Y * 5.5)]);
    yard.run(110);
    assert_near!(yard.position("Ball").y - 0.5, 5.0 * 0.64, 0.3);
}

#[test]
fn ice_and_rubber_do_nothing_to_a_walker() {
    let odd_floor = floor().with(made(|it: &mut Collider| (it.friction, it.restitution) = (0.0, 1.0)));
    let mut yard = Yard::walking(DVec3::ZERO, DVec3::Y, [odd_floor]);
    assert_grounded(&yard.hold(forward(), 30), "on rubber");
    assert_still(&yard.hold(idle(), 30)[11..], "on ice");
}
