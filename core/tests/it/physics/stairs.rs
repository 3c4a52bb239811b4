//! Stairs and ledges.

use std::f64::consts::FRAC_PI_2;

use jarvig_core::component::{ColliderShape, Mesh, MeshRenderer, ParametricBlock, Transform};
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

#[test]
fn it_takes_open_bevelled_and_turned_stairs_while_it_leans_on_a_wall() {
    let treads: [fn(DVec3) -> Entity; 4] = [
        |top| slab("Plank", top - DVec3::Y * 0.01, dvec3(4.0, 0.02, 0.25)),
        |top| block("Column", top - DVec3::Y, dvec3(4.0, 2.0, 0.3)),
        |top| placed(swung(block("Skewed", DVec3::NEG_Y, dvec3(4.0, 2.0, 0.3)), yaw(20.0)), at(top)),
        |top| {
            let stone = made(|it: &mut ParametricBlock| (it.size_m, it.bevel_m) = (dvec3(4.0, 0.6, 0.6), 0.03));
            empty("Stone", top - dvec3(0.0, 0.3, 0.15)).with(stone)
        },
    ];
    for origin in ORIGINS {
        for (tread, lean) in treads.into_iter().flat_map(|it| [(it, 0.0), (it, 25.0)]) {
            let case = format!("on {} stairs, leaning by {lean} degrees", tread(DVec3::ZERO).name);
            let steps = (1..=8).map(|number| tread(dvec3(0.0, 0.2, -0.3) * f64::from(number)));
            let landing = between("Landing", [-2.0, 0.0, -30.0], [2.0, 1.6, -2.5]);
            let wall = between("Wall", [0.35, 0.0, -30.0], [1.0, 9.0, 30.0]);
            let mut yard = Yard::walking(origin, DVec3::Z, steps.chain([floor(), landing, wall]));
            for (direction, sign, ends_at) in [(lean, 1.0, 1.6), (180.0 - lean, -1.0, 0.0)] {
                let path = [yard.hold(heading(direction, 1.0), 90), yard.hold(idle(), 15)].concat();
                assert_grounded(&path, &case);
                assert_near!(yard.feet().y, ends_at, GAP, "{case}");
                assert!(velocities(&path).all(|it| sign * it.y * STEP_SECONDS > -1e-3), "{case}: a bounce");
            }
        }
    }
}

#[test]
fn it_steps_from_a_ramp_onto_a_ledge_and_over_a_log() {
    for origin in ORIGINS {
        let ledge = between("Ledge", [-9.0, 0.0, -30.0], [9.0, 3.0 * 10_f64.to_radians().tan() + 0.25, -3.0]);
        let log = Entity::new("Log").with(collider(ColliderShape::Capsule, dvec3(0.3, 9.0, 0.3)));
        let log = log.with(Transform::at(dvec3(0.0, 0.15, 2.0)).rotated(DQuat::from_rotation_z(FRAC_PI_2)));
        let mut yard = Yard::walking(origin, DVec3::Z * 3.0, [floor(), ramp(10.0), ledge, log]);
        yard.hold(forward(), 150);
        assert!(yard.feet().z < -5.0, "it only came to {}", yard.feet());
    }
}

/// A ledge at z = -1, with a rounded or a chamfered edge. `inset` is how far its top begins behind its front.
fn blunt_ledges(height: f64, inset: f64) -> [Vec<Entity>; 3] {
    let body = between("Ledge", [-30.0, -1.0, -30.0], [30.0, height, -1.0 - inset]);
    let lying = Transform::at(dvec3(0.0, height - inset, -1.0 - inset)).rotated(DQuat::from_rotation_z(FRAC_PI_2));
    let round = Entity::new("Round")
        .with(lying.clone())
        .with(collider(ColliderShape::Capsule, dvec3(2.0 * inset, 60.0, 2.0 * inset)));
    let faceted = Entity::new("Faceted").with(lying).with(MeshRenderer::new(Mesh::capsule(inset, 60.0)));
    let face = swung(
        slab("Chamfered", dvec3(0.0, -0.005, inset), dvec3(60.0, 0.01, 2.0 * inset)),
        DQuat::from_rotation_x(60_f64.to_radians()),
    );
    [round, faceted, placed(face, at(dvec3(0.0, height, -1.0 - inset)))].map(|edge| vec![edge, body.clone(), floor()])
}

#[test]
fn a_rounded_or_chamfered_edge_does_not_change_how_high_it_steps() {
    for origin in ORIGINS {
        for (height, inset, ends_at) in [(0.18, 0.02, 0.18), (0.3, 0.04, 0.3), (0.3, 0.12, 0.3), (0.42, 0.04, 0.0)] {
            for entities in blunt_ledges(height, inset) {
                for (input, speed) in gaits(1.0) {
                    let case = format!("at a {} edge of {inset} m, {height} m high, with {input:?}", entities[0].name);
                    let mut yard = Yard::walking(origin, DVec3::NEG_Z * 0.5, entities.clone());
                    assert_grounded(&yard.hold(input, 20 + (70.0 / speed) as usize), &case);
                    assert_near!(yard.feet().y, ends_at, GAP, "{case}");
                }
            }
        }
    }
}
