//! Stairs, ledges and slopes.

use jarvig_core::glam::{DQuat, DVec3, dvec3};
use jarvig_core::{Entity, Input};

use super::kit::*;

const STEPS: u32 = 6;
/// Each is a riser and a tread, in metres.
const FLIGHTS: [(f64, f64); 6] = [(0.17, 0.28), (0.2, 0.2), (0.3, 0.3), (0.35, 0.5), (0.25, 1.0), (0.05, 0.4)];

/// Stairs that rise towards -Z from z = 0, up to a wide landing.
fn flight(riser: f64, tread: f64) -> impl Iterator<Item = Entity> {
    let step = move |number: u32| {
        let number = f64::from(number);
        between("Step", [-60.0, riser * number, -tread * number], [60.0, riser * (number + 1.0), -60.0])
    };
    (0..STEPS).map(step).chain([floor()])
}

/// Ways to go forward, or backward if `sign` is -1, each with its speed along Z.
fn gaits(sign: f64) -> [(Input, f64); 6] {
    let gait =
        |degrees: f64, strength: f64| (heading(degrees, sign * strength), 4.0 * strength * degrees.to_radians().cos());
    let sprint = |(input, speed)| (sprinting(input), speed * 1.75);
    [
        gait(0.0, 1.0),
        sprint(gait(0.0, 1.0)),
        gait(0.0, 0.15),
        gait(45.0, 1.0),
        sprint(gait(-30.0, 1.0)),
        gait(75.0, 1.0),
    ]
}

/// Walks the whole flight, in a third more time than level ground would take.
fn take_stairs(sign: f64) {
    for origin in ORIGINS {
        for (riser, tread) in FLIGHTS {
            let (rise, run) = (riser * f64::from(STEPS), tread * f64::from(STEPS));
            let [bottom, top] = [dvec3(0.0, 0.0, 0.7), dvec3(0.0, rise, -run - 0.7)];
            let (from, to) = if sign > 0.0 { (bottom, top) } else { (top, bottom) };
            for (input, speed) in gaits(sign) {
                let case = format!("on steps of {riser} by {tread} m with {input:?}");
                let mut yard = Yard::walking(origin, from, flight(riser, tread));
                let path = yard.hold(input, 12 + (80.0 * (run + 1.4) / speed) as usize);
                assert_grounded(&path, &case);
                assert!(sign * (to.z - yard.feet().z) > 0.0, "{case}: it only came to {}", yard.feet());
                assert_near!(yard.feet().y, to.y, GAP, "{case}");
                for (velocity, stance) in velocities(&path).zip(&path) {
                    assert!(sign * velocity.y * STEP_SECONDS > -1e-3, "{case}: a bounce at {}", stance.feet);
                    assert!(velocity.z.abs() < speed * 1.05, "{case}: a lurch of {velocity} at {}", stance.feet);
                }
            }
        }
    }
}

#[test]
fn it_goes_up_stairs_without_bouncing() {
    take_stairs(1.0);
}

#[test]
fn it_goes_down_stairs_without_bouncing() {
    take_stairs(-1.0);
}

#[test]
fn it_can_stop_anywhere_on_stairs_and_jump_from_there() {
    for origin in ORIGINS {
        for steps in 12..24 {
            let mut yard = Yard::walking(origin, DVec3::Z * 0.7, flight(0.3, 0.4));
            yard.hold(forward(), steps);
            let path = yard.hold(idle(), 60);
            assert_grounded(&path, "stopping");
            assert_still(&path[15..], "stopped");
            let stood = yard.feet().y;
            let path = [yard.hold(idle().with("Jump", true), 1), yard.hold(idle(), 40)].concat();
            assert_near!(highest(&path) - stood, 1.0, 0.02);
        }
    }
}

#[test]
fn it_steps_up_35_centimetres_and_not_40() {
    for origin in ORIGINS {
        for (height, ends_at) in [(0.35, 0.35), (0.4, 0.0), (0.6, 0.0)] {
            for (input, speed) in gaits(1.0) {
                let case = format!("at a ledge of {height} m with {input:?}");
                let ledge = between("Ledge", [-60.0, 0.0, -60.0], [60.0, height, -0.5]);
                let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), ledge]);
                let path = yard.hold(input, 40 + (90.0 / speed) as usize);
                assert_grounded(&path, &case);
                assert_near!(yard.feet().y, ends_at, GAP, "{case}");
                assert_near!(highest(&path), ends_at, GAP, "{case}");
            }
        }
    }
}

#[test]
fn it_steps_up_under_a_ceiling_only_if_it_fits() {
    for origin in ORIGINS {
        for (ceiling, fits) in [(2.05, true), (1.95, false)] {
            let step = between("Step", [-9.0, 0.0, -9.0], [9.0, 0.2, -1.0]);
            let lid = between("Ceiling", [-9.0, ceiling, -9.0], [9.0, 3.0, 9.0]);
            let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), step, lid]);
            let path = yard.hold(forward(), 60);
            assert!(highest(&path) + HEIGHT < ceiling + 1e-3, "its head is in a ceiling at {ceiling}");
            assert_eq!(yard.feet().z < -2.0, fits, "under {ceiling} m it came to {}", yard.feet());
        }
    }
}

#[test]
fn it_steps_over_a_thin_sill() {
    for origin in ORIGINS {
        for (input, speed) in gaits(1.0) {
            let sill = slab("Sill", dvec3(0.0, 0.1, -1.0), dvec3(60.0, 0.2, 0.02));
            let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), sill]);
            assert_grounded(&yard.hold(input.clone(), 20 + (150.0 / speed) as usize), "crossing");
            assert!(yard.feet().z < -1.5, "with {input:?} it came to {}", yard.feet());
        }
    }
}

#[test]
fn it_falls_from_a_ledge_and_is_not_pulled_down() {
    for origin in ORIGINS {
        let ledge = between("Ledge", [-9.0, 0.0, -1.0], [9.0, 1.0, 9.0]);
        let mut yard = Yard::walking(origin, DVec3::Y, [floor(), ledge]);
        let path = yard.hold(forward(), 90);
        let in_air = path.iter().filter(|it| !it.grounded).count();
        assert!((20..30).contains(&in_air), "a fall of a metre took {in_air} steps");
        assert_near!(yard.feet().y, 0.0, GAP);
    }
}

/// How far a capsule's lowest point is above a slope that it rests on.
fn clearance(degrees: f64) -> f64 {
    RADIUS * (1.0 / degrees.to_radians().cos() - 1.0)
}

#[test]
fn it_stands_still_on_a_slope_and_walks_it_in_every_direction() {
    for origin in ORIGINS {
        for degrees in [5.0_f64, 30.0, 44.0, 45.0] {
            let mut yard = Yard::walking(origin, DVec3::Y * 0.3, [ramp(degrees)]);
            assert_still(&yard.hold(idle(), 120), &format!("on {degrees} degrees"));
            for direction in [0.0, 180.0, 90.0, 315.0, 135.0] {
                let case = format!("on {degrees} degrees, heading {direction}");
                let from = yard.feet();
                let path = [yard.hold(sprinting(heading(direction, 1.0)), 45), yard.hold(idle(), 15)].concat();
                assert_grounded(&path, &case);
                for Stance { feet, .. } in path {
                    assert_near!(feet.y, clearance(degrees) - feet.z * degrees.to_radians().tan(), 1.5 * GAP, "{case}");
                }
                let went = yaw(direction) * (yard.feet() - from);
                assert!(went.x.abs() < 0.05 && (-5.6..-3.0).contains(&went.z), "{case}: it went {went}");
            }
        }
    }
}

#[test]
fn it_keeps_to_the_ground_over_the_foot_and_the_crest_of_a_ramp() {
    for origin in ORIGINS {
        let top = 30.0 * 35_f64.to_radians().sin();
        let crest = -30.0 * 35_f64.to_radians().cos();
        let landing = between("Landing", [-9.0, top - 1.0, crest - 30.0], [9.0, top, crest]);
        let mut yard = Yard::walking(origin, DVec3::Z * 2.0, [floor(), ramp(35.0), landing]);
        assert_grounded(&yard.hold(sprinting(forward()), 330), "up");
        assert_near!(yard.feet().y, top, GAP);
        assert_grounded(&yard.hold(sprinting(moving(0.0, -1.0)), 400), "down");
        assert_near!(yard.feet().y, 0.0, GAP);
    }
}

#[test]
fn it_cannot_climb_a_steep_slope_by_walking_or_jumping() {
    for origin in ORIGINS {
        for degrees in [47.0, 55.0, 70.0, 85.0] {
            for direction in [0.0, 40.0, 80.0] {
                let case = format!("at {degrees} degrees, heading {direction}");
                let wide = between("Ramp", [-90.0, -1.0, -30.0], [90.0, 0.0, 30.0]);
                let slope = swung(wide, DQuat::from_rotation_x(f64::to_radians(degrees)));
                let mut yard = Yard::walking(origin, dvec3(-40.0, 0.0, 1.0), [floor(), slope]);
                let input = sprinting(heading(direction, 1.0));
                let walked = highest(&yard.hold(input.clone(), 120));
                assert!(walked < 0.35 + GAP, "{case}: it walked up to {walked}");
                let hops = (0..300).flat_map(|step| yard.hold(input.clone().with("Jump", step % 2 == 0), 1));
                let jumped = highest(&hops.collect::<Vec<_>>());
                assert!((0.9..1.35 + GAP).contains(&jumped), "{case}: it jumped up to {jumped}");
            }
        }
    }
}

#[test]
fn it_slides_down_a_steep_slope_even_when_it_pushes_against_it() {
    for origin in ORIGINS {
        for input in [idle(), sprinting(forward())] {
            for degrees in [50.0_f64, 70.0] {
                let start = dvec3(0.0, 3.0 + clearance(degrees) + 0.05, -3.0 / degrees.to_radians().tan());
                let mut yard = Yard::new(origin, [floor(), ramp(degrees), start_at(start)]);
                yard.join(jarvig_core::PawnKind::Walk);
                let path = yard.hold(input.clone(), 240);
                assert!(path.iter().all(|it| !it.grounded || it.feet.y < 0.4), "it stood on {degrees} degrees");
                assert_near!(yard.feet().y, 0.0, GAP, "on {degrees} degrees with {input:?}");
            }
        }
    }
}
