//! Slopes on both sides of the limit.

use jarvig_core::glam::{DQuat, DVec3, dvec3};

use super::kit::*;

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

#[test]
fn no_seam_wall_or_second_slope_gives_a_foothold_on_a_steep_slope() {
    let courses = |degrees: f64| {
        let course = |z: f64| between("Course", [-9.0, -1.0, -z / 4.0], [9.0, 0.0, -(z + 1.0) / 4.0]);
        (0..16).map(|z| swung(course(f64::from(z)), DQuat::from_rotation_x(degrees.to_radians()))).collect()
    };
    let levels = [
        courses(55.0),
        courses(70.0),
        courses(80.0),
        courses(88.0),
        vec![ramp(55.0), between("Wall", [0.5, 0.0, -30.0], [1.0, 30.0, 30.0])],
        vec![ramp(55.0), swung(between("Wall", [0.5, 0.0, -30.0], [1.0, 30.0, 30.0]), yaw(10.0))],
        vec![swung(ramp(65.0), yaw(40.0)), swung(ramp(65.0), yaw(-40.0))],
    ];
    for origin in ORIGINS {
        for (number, entities) in levels.iter().enumerate() {
            let mut yard = Yard::walking(origin, DVec3::Z * 2.0, entities.iter().cloned().chain([floor()]));
            let input = sprinting(heading(10.0, 1.0));
            let walked = highest(&yard.hold(input.clone(), 90));
            assert!(walked < 0.35 + GAP, "in level {number} it walked up to {walked}");
            let hops: Vec<_> =
                (0..300).flat_map(|step| yard.hold(input.clone().with("Jump", step % 2 == 0), 1)).collect();
            assert!(highest(&hops) < 1.35 + GAP, "in level {number} it came up to {}", highest(&hops));
        }
    }
}

#[test]
fn it_jumps_and_lands_on_a_slope_without_slipping() {
    for origin in ORIGINS {
        let mut yard = Yard::walking(origin, DVec3::Y * 0.2, [ramp(40.0)]);
        let stood = yard.feet();
        let path = [yard.hold(idle().with("Jump", true), 1), yard.hold(idle(), 80)].concat();
        assert_near!(highest(&path) - stood.y, 1.0, 0.01);
        assert_near!(yard.feet(), stood, 1e-3);
        yard.hold(forward(), 30);
        let path = [yard.hold(forward().with("Jump", true), 1), yard.hold(forward(), 80)].concat();
        assert!(path[3..].iter().any(|it| !it.grounded), "it cannot jump while it walks uphill");
        assert_grounded(&path[55..], "after a jump uphill");
    }
}
