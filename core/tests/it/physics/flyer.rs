//! The free-fly pawn.

use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{Entity, PawnKind};

use super::kit::*;

fn flying(origin: DVec3, entities: impl IntoIterator<Item = Entity>) -> Yard {
    let mut yard = Yard::new(origin, entities.into_iter().chain([start_at(DVec3::Y)]));
    yard.join(PawnKind::Fly);
    yard
}

#[test]
fn it_flies_at_5_or_20_metres_a_second_with_no_acceleration_and_no_gravity() {
    let cases = [
        (forward(), DVec3::NEG_Z * 5.0),
        (idle(), DVec3::ZERO),
        (sprinting(moving(1.0, 0.0)), DVec3::X * 20.0),
        (moving(0.0, -0.5), DVec3::Z * 2.5),
        (idle().with("MoveUp", -1.0), DVec3::NEG_Y * 5.0),
        (moving(1.0, 1.0).with("MoveUp", 1.0), dvec3(1.0, 1.0, -1.0).normalize() * 5.0),
    ];
    for origin in ORIGINS {
        let mut yard = flying(origin, []);
        for (input, velocity) in cases.clone() {
            let from = yard.view().position;
            yard.hold(input.clone(), 60);
            assert_near!(yard.view().position - from, velocity, 1e-3, "with {input:?}");
        }
    }
}

#[test]
fn it_flies_where_it_looks_but_rises_straight_up() {
    let mut yard = flying(DVec3::ZERO, []);
    let eye = yard.view().position;
    yard.hold(looking(std::f64::consts::FRAC_PI_2, -0.5), 1);
    assert_near!(yard.view().position, eye, 1e-9);
    yard.hold(forward(), 60);
    yard.hold(idle().with("MoveUp", 1.0), 60);
    assert_near!(yard.view().position - eye, dvec3(0.5_f64.cos(), 0.5_f64.sin() + 1.0, 0.0) * 5.0, 1e-3);
    yard.hold(looking(0.0, -3.0), 1);
    assert_near!(yard.view().forward().y.asin().to_degrees(), 89.0, 1e-3);
}

#[test]
fn a_thin_wall_stops_it_at_a_sprint_and_it_slides_along() {
    for origin in ORIGINS {
        let mut yard = flying(origin, [floor(), slab("Wall", DVec3::NEG_Z * 5.0, dvec3(90.0, 90.0, 0.02))]);
        yard.hold(sprinting(heading(30.0, 1.0)), 60);
        let eye = yard.view().position;
        assert_near!(eye.z, -4.99 + RADIUS, GAP);
        assert_near!(eye.x, 10.0, 0.1);
        yard.hold(sprinting(idle().with("MoveUp", -1.0)), 60);
        assert_near!(yard.view().position.y, RADIUS, GAP);
    }
}

#[test]
fn it_is_pushed_out_of_a_block_while_it_stands_still() {
    for origin in ORIGINS {
        let mut yard = flying(origin, []);
        yard.spawn(between("Block", [-0.5, -9.0, -9.0], [9.0, 9.0, 9.0]));
        yard.run(30);
        assert_near!(yard.view().position.x, -0.5 - RADIUS, GAP);
    }
}

#[test]
fn it_never_falls_out_of_the_world() {
    let mut yard = flying(DVec3::ZERO, [block("Far", DVec3::X * 9.0, DVec3::ONE)]);
    let eye = yard.view().position;
    yard.hold(sprinting(idle().with("MoveUp", -1.0)), 1200);
    assert_near!(yard.view().position - eye, DVec3::NEG_Y * 400.0, 1e-3);
}

#[test]
fn nothing_collides_with_it() {
    let mut yard = flying(DVec3::ZERO, [floor(), crate_at("Crate", DVec3::Y * 30.0)]);
    yard.run(300);
    assert_near!(yard.position("Crate"), DVec3::Y * 0.5, GAP);
}
