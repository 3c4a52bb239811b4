//! What stops a walker, and what must not: seams, rails, corners, doors and overlaps.

use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{Entity, PawnKind};

use super::kit::*;

/// A walker in a level that is turned about the vertical, start and all.
fn turned(origin: DVec3, degrees: f64, entities: impl IntoIterator<Item = Entity>) -> Yard {
    let entities = entities.into_iter().chain([start_at(DVec3::ZERO)]);
    let mut yard = Yard::new(origin, entities.map(|entity| swung(entity, yaw(degrees))));
    yard.join(PawnKind::Walk);
    yard.run(30);
    yard
}

/// Blocks of 1 m, flush with one another, with their tops at y = 0.
fn tiles() -> impl Iterator<Item = Entity> {
    let tile = |x, z| block("Tile", dvec3(f64::from(x) + 0.5, -0.5, f64::from(z) + 0.5), DVec3::ONE);
    (-2..12).flat_map(move |x| (-14..2).map(move |z| tile(x, z)))
}

#[test]
fn a_floor_of_flush_blocks_never_slows_or_lifts_it() {
    for origin in ORIGINS {
        for degrees in [0.0, 37.0] {
            // The first runs along a seam, and the second through the corners.
            for (input, speed) in [(sprinting(forward()), 7.0), (heading(45.0, 1.0), 4.0), (heading(13.0, 0.3), 1.2)] {
                let case = format!("turned {degrees} degrees, with {input:?}");
                let path = turned(origin, degrees, tiles()).hold(input, 100);
                assert_grounded(&path, &case);
                for velocity in velocities(&path[12..]) {
                    assert_near!(velocity.length(), speed, 0.01, "{case}");
                    assert_near!(velocity.y, 0.0, 0.01, "{case}");
                }
            }
        }
    }
}

#[test]
fn a_slope_of_flush_blocks_never_slows_it() {
    for origin in ORIGINS {
        let tilt = DQuat::from_rotation_x(0.5) * yaw(-20.0);
        let mut yard = Yard::walking(origin, DVec3::Y * 0.1, tiles().map(|tile| swung(tile, tilt)));
        let path = yard.hold(heading(35.0, 1.0), 100);
        assert_grounded(&path, "on tiles");
        let first = velocities(&path[12..]).next().unwrap();
        assert!(first.length() > 3.0, "{first}");
        velocities(&path[12..]).for_each(|velocity| assert_near!(velocity, first, 0.02));
    }
}

#[test]
fn it_slides_along_a_wall_of_flush_blocks_as_along_one_block() {
    let brick = |y, z| block("Brick", dvec3(0.6, 0.3 * f64::from(y) + 0.15, -0.5 * f64::from(z)), dvec3(0.4, 0.3, 0.5));
    for origin in ORIGINS {
        for degrees in [0.0, 37.0] {
            for direction in [10.0_f64, 45.0, 80.0] {
                let case = format!("turned {degrees} degrees, heading {direction}");
                let bricks = (0..7).flat_map(|y| (-2..30).map(move |z| brick(y, z)));
                let path = turned(origin, degrees, bricks.chain(tiles())).hold(sprinting(heading(direction, 1.0)), 110);
                assert_grounded(&path, &case);
                let along = yaw(degrees) * DVec3::NEG_Z * 7.0 * direction.to_radians().cos();
                velocities(&path[30..]).for_each(|velocity| assert_near!(velocity, along, 0.02, "{case}"));
            }
        }
    }
}

#[test]
fn it_jumps_along_a_wall_of_flush_blocks_and_finds_no_foothold() {
    for origin in ORIGINS {
        let courses = (0..12).map(f64::from).map(|y| between("Course", [-9., y / 4., -1.], [9., (y + 1.) / 4., -0.5]));
        let mut yard = Yard::walking(origin, DVec3::ZERO, courses.chain([floor()]));
        yard.hold(forward(), 20);
        let path = [yard.hold(forward().with("Jump", true), 1), yard.hold(forward(), 60)].concat();
        assert_near!(highest(&path), 1.0, 0.03);
        assert!(path.iter().all(|it| !it.grounded || it.feet.y < GAP));
        assert_near!(yard.feet().y, 0.0, GAP);
    }
}

#[test]
fn a_thin_rail_at_waist_height_stops_a_sprint() {
    for origin in ORIGINS {
        for height in [0.6, 0.9, 1.0, 1.1] {
            for (direction, run_up) in [(0.0, 3.0), (0.0, 3.04), (0.0, 3.08), (35.0, 3.0), (70.0, 1.0)] {
                let case = format!("at a rail {height} m high, heading {direction}");
                let rail = slab("Rail", dvec3(0.0, height, -run_up), dvec3(90.0, 0.02, 0.02));
                let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), rail]);
                let path = yard.hold(sprinting(heading(direction, 1.0)), 90);
                assert_near!(yard.feet().z, 0.01 + RADIUS - run_up, GAP, "{case}");
                assert_near!(highest(&path), 0.0, GAP, "{case}");
            }
        }
    }
}

#[test]
fn it_comes_to_rest_in_a_corner_and_walks_out_again() {
    for origin in ORIGINS {
        for angle in [15.0_f64, 40.0, 90.0, 140.0] {
            for direction in [0.0, 5.0] {
                let case = format!("in a corner of {angle} degrees, heading {direction}");
                // Two walls meet at z = -4, and open towards the pawn.
                let wall = |side: f64| {
                    let wall = swung(between("Wall", [0.0, 0.0, -1.0], [side, 3.0, 9.0]), yaw(side * angle / 2.0));
                    placed(wall, at(DVec3::NEG_Z * 4.0))
                };
                let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), wall(1.0), wall(-1.0)]);
                let path = yard.hold(sprinting(heading(direction, 1.0)), 150);
                assert_grounded(&path, &case);
                assert_still(&path[110..], &case);
                let per_gap = 1.0 / (angle / 2.0).to_radians().sin();
                assert_near!(yard.feet(), DVec3::Z * (RADIUS * per_gap - 4.0), GAP * (per_gap + 1.0), "{case}");
                yard.hold(moving(0.0, -1.0), 75);
                assert!(yard.feet().z > 0.0, "{case}: it is stuck at {}", yard.feet());
            }
        }
    }
}

#[test]
fn a_sloping_ceiling_stops_it_and_does_not_press_it_into_the_floor() {
    for origin in ORIGINS {
        for degrees in [5.0_f64, 30.0, 60.0] {
            let tilt = DQuat::from_rotation_x(-degrees.to_radians());
            let lid = swung(between("Ceiling", [-9.0, 0.0, -30.0], [9.0, 1.0, 30.0]), tilt);
            let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), placed(lid, at(dvec3(0.0, HEIGHT, -3.0)))]);
            let path = yard.hold(sprinting(forward()), 120);
            assert_grounded(&path, "under the ceiling");
            assert_still(&path[80..], "under the ceiling");
            assert!(path.iter().all(|it| it.feet.y > -1e-3 && it.feet.z > -3.0), "under {degrees} degrees");
            yard.hold(moving(0.0, -1.0), 75);
            assert!(yard.feet().z > 0.0, "under {degrees} degrees it is stuck at {}", yard.feet());
        }
    }
}

#[test]
fn it_rests_in_a_gully_of_steep_slopes_and_can_leave_along_it() {
    for origin in ORIGINS {
        let mut yard = Yard::walking(origin, DVec3::Y, [ramp(60.0), ramp(-60.0)]);
        yard.run(60);
        assert_still(&yard.hold(idle(), 600), "in the gully");
        assert_near!(yard.feet().y, RADIUS, 2.0 * GAP);
        // It has not gathered speed while it lay there, or it would shoot down at the gully's end.
        assert!(yard.world().with::<jarvig_core::component::Walker>().all(|(_, it)| it.velocity.length() < 1.0));
        yard.hold(moving(1.0, 0.0), 120);
        assert!(yard.feet().x > 4.0, "it is stuck at {}", yard.feet());
    }
}

#[test]
fn it_passes_a_door_that_is_just_large_enough_and_no_smaller_one() {
    for origin in ORIGINS {
        let doors = [(0.6, 1.8, 0.0, true), (0.64, 2.0, 0.1, true), (0.59, 2.0, 0.0, false), (1.0, 1.78, 0.0, false)];
        for (width, height, off_centre, passes) in doors {
            let jamb = |side: f64| between("Jamb", [side * width / 2.0, 0.0, -2.2], [side * 9.0, 3.0, -2.0]);
            let lintel = between("Lintel", [-9.0, height, -2.2], [9.0, 3.0, -2.0]);
            let mut yard = Yard::walking(origin, DVec3::X * off_centre, [floor(), jamb(1.0), jamb(-1.0), lintel]);
            yard.hold(forward(), 90);
            assert_eq!(yard.feet().z < -2.0, passes, "at a door of {width} by {height} m it came to {}", yard.feet());
            assert!(!passes || yard.feet().z < -4.5, "a door of {width} by {height} m slowed it to {}", yard.feet());
        }
    }
}

#[test]
fn it_gets_out_of_an_overlap_by_the_short_way() {
    let cases = [
        (between("Wall", [0.1, 0.0, -9.0], [5.0, 5.0, 9.0]), dvec3(-0.2, 0.0, 0.0)),
        (between("Wall around its axis", [-0.4, 0.0, -9.0], [5.0, 5.0, 9.0]), dvec3(-0.7, 0.0, 0.0)),
        (between("Block around all of it", [-1.0, 0.0, -9.0], [5.0, 5.0, 9.0]), dvec3(-1.3, 0.0, 0.0)),
        (between("Platform", [-9.0, 0.0, -9.0], [9.0, 0.6, 9.0]), dvec3(0.0, 0.6, 0.0)),
        // The shortest way out of this is down, where the floor is.
        (between("Beam", [-0.5, 1.6, -9.0], [3.0, 5.0, 9.0]), dvec3(-0.8, 0.0, 0.0)),
    ];
    for origin in ORIGINS {
        for (solid, way_out) in cases.clone() {
            let name = solid.name.clone();
            let mut yard = Yard::walking(origin, DVec3::ZERO, [floor()]);
            yard.spawn(solid);
            let path = yard.hold(idle(), 90);
            assert_near!(yard.feet(), way_out, 0.3, "out of: {name}");
            assert!(yard.feet().dot(way_out.normalize()) > way_out.length() - 0.02, "{name}: {}", yard.feet());
            assert_still(&path[60..], &name);
        }
    }
}

#[test]
fn a_start_that_is_sunk_in_the_floor_puts_it_on_top() {
    for origin in ORIGINS {
        for depth in [0.01, 0.3, 0.7] {
            let yard = Yard::walking(origin, DVec3::NEG_Y * depth, [floor()]);
            assert_near!(yard.feet(), DVec3::ZERO, GAP, "from {depth} m deep");
        }
    }
}
