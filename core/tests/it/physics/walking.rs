//! The walking pawn's numbers, on open ground.

use jarvig_core::component::{Transform, Walker};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::{PawnKind, PlayerEvent};

use super::kit::*;

fn on_a_floor(origin: DVec3) -> Yard {
    Yard::walking(origin, DVec3::ZERO, [floor()])
}

fn jumping() -> jarvig_core::Input {
    idle().with("Jump", true)
}

#[test]
fn it_stands_with_its_feet_on_the_floor_and_its_eye_above_them() {
    let it = Walker::default();
    assert_eq!((it.radius_m, it.height_m, it.step_height_m, it.max_slope_deg), (RADIUS, HEIGHT, 0.35, 45.0));
    for mut yard in ORIGINS.map(on_a_floor) {
        let path = yard.hold(idle(), 120);
        assert_grounded(&path, "standing");
        assert_still(&path, "standing");
        assert_near!(yard.feet(), DVec3::ZERO, GAP);
        assert_near!(yard.view().position - yard.feet(), DVec3::Y * 1.62, 1e-6);
    }
}

#[test]
fn it_reaches_its_speed_and_stops_within_a_fifth_of_a_second() {
    let diagonal = dvec3(1.0, 0.0, -1.0).normalize();
    let cases = [
        (forward(), DVec3::NEG_Z * 4.0),
        (sprinting(forward()), DVec3::NEG_Z * 7.0),
        (moving(-1.0, 0.0), DVec3::NEG_X * 4.0),
        (moving(0.0, -0.5), DVec3::Z * 2.0),
        (moving(1.0, 1.0), diagonal * 4.0),
        (sprinting(moving(1e300, 1e300)), diagonal * 7.0),
        (forward().with("MoveUp", 1.0), DVec3::NEG_Z * 4.0),
    ];
    for mut yard in ORIGINS.map(on_a_floor) {
        for (input, expected) in cases.clone() {
            let path = yard.hold(input.clone(), 40);
            assert_grounded(&path, "walking");
            velocities(&path[11..]).for_each(|velocity| assert_near!(velocity, expected, 1e-3, "with {input:?}"));
            assert_near!(yard.world().entity(yard.pawn()).unwrap().get::<Walker>().unwrap().velocity, expected, 1e-3);
            assert_still(&yard.hold(idle(), 30)[11..], "stopped");
        }
    }
}

#[test]
fn looking_turns_it_and_pitches_only_its_view() {
    for mut yard in ORIGINS.map(on_a_floor) {
        yard.hold(looking(std::f64::consts::FRAC_PI_2, 0.5), 1);
        assert_near!(yard.view().forward(), dvec3(0.5_f64.cos(), -0.5_f64.sin(), 0.0), 1e-6);
        let path = yard.hold(forward(), 30);
        assert_near!(velocities(&path).last().unwrap(), DVec3::X * 4.0, 1e-3);
        for (down_rad, limit_deg) in [(3.0, -89.0), (-3.0, 89.0)] {
            yard.hold(looking(0.0, down_rad), 3);
            assert_near!(yard.view().forward().y.asin().to_degrees(), limit_deg, 1e-3);
            assert_near!(yard.world().entity(yard.pawn()).unwrap().pose().rotation * DVec3::Y, DVec3::Y, 1e-9);
        }
    }
}

#[test]
fn it_jumps_a_metre_and_only_from_the_ground() {
    for mut yard in ORIGINS.map(on_a_floor) {
        let ground = yard.feet().y;
        let mut path = Vec::new();
        for _ in 0..4 {
            path.extend(yard.hold(jumping(), 1));
            path.extend(yard.hold(idle(), 9));
        }
        path.extend(yard.hold(idle(), 60));
        assert_near!(highest(&path) - ground, 1.0, 0.01);
        let seconds_in_air = path.iter().filter(|it| !it.grounded).count() as f64 * STEP_SECONDS;
        assert_near!(seconds_in_air, 2.0 * (2.0 / GRAVITY).sqrt(), 2.0 * STEP_SECONDS);
        assert_near!(yard.feet().y, ground, 1e-3);
    }
}

#[test]
fn it_jumps_onto_a_box_of_about_a_metre_and_no_higher() {
    for origin in ORIGINS {
        for (height, lands_at) in [(0.9, 0.9), (1.08, 1.08), (1.15, 0.0)] {
            let obstacle = between("Box", [-5.0, 0.0, -20.0], [5.0, height, -1.0]);
            let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), obstacle]);
            yard.hold(forward(), 30);
            yard.hold(forward().with("Jump", true), 1);
            yard.hold(forward(), 90);
            assert_near!(yard.feet().y, lands_at, GAP, "before a box of {height} m");
        }
    }
}

#[test]
fn it_falls_as_gravity_says_steers_in_the_air_and_lands_on_a_thin_floor() {
    for origin in ORIGINS {
        let sheet = slab("Sheet", DVec3::Y * -0.005, dvec3(100.0, 0.01, 100.0));
        let mut yard = Yard::new(origin, [sheet, start_at(DVec3::Y * 200.0)]);
        yard.join(PawnKind::Walk);
        let path = yard.hold(moving(1.0, 0.0), 60);
        assert!(path.iter().all(|it| !it.grounded));
        assert_near!(200.0 - yard.feet().y, GRAVITY / 2.0, 0.1);
        assert!(yard.feet().x > 2.0, "{}", yard.feet());
        assert!(yard.hold(idle(), 420).last().unwrap().grounded);
        assert_near!(yard.feet().y, 0.0, GAP);
    }
}

#[test]
fn it_bumps_its_head_and_falls_at_once() {
    for origin in ORIGINS {
        let ceiling = between("Ceiling", [-9.0, 2.1, -9.0], [9.0, 2.15, 9.0]);
        let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), ceiling]);
        let path = [yard.hold(jumping(), 1), yard.hold(idle(), 40)].concat();
        assert!((0.25..0.301).contains(&highest(&path)), "it rose to {}", highest(&path));
        // Five steps up, and fifteen to fall 0.3 m.
        assert_grounded(&path[23..], "after the bump");
    }
}

#[test]
fn it_respawns_when_it_falls_out_of_the_world() {
    for origin in ORIGINS {
        let start = dvec3(0.5, 0.0, 0.5);
        let mut yard = Yard::walking(origin, start, [between("Raft", [-2.0, -1.0, -2.0], [2.0, 0.0, 2.0])]);
        yard.hold(forward(), 60);
        let mut respawns = 0;
        for _ in 0..900 {
            yard.hold(idle(), 1);
            respawns += yard.world().player_events().iter().filter(|&it| *it == PlayerEvent::Respawned(PLAYER)).count();
        }
        assert_eq!(respawns, 1);
        assert_near!(yard.feet(), start, GAP);
    }
}

#[test]
fn a_long_fall_to_lower_ground_is_no_respawn() {
    for origin in ORIGINS {
        let ledge = between("Ledge", [-1.0, 299.0, -1.0], [1.0, 300.0, 1.0]);
        let mut yard = Yard::walking(origin, DVec3::Y * 300.0, [floor(), ledge]);
        yard.hold(forward(), 40);
        yard.hold(idle(), 600);
        assert_near!(yard.feet().y, 0.0, GAP);
    }
}

#[test]
fn the_game_can_throw_it_into_the_air() {
    let mut yard = on_a_floor(DVec3::ZERO);
    yard.update("Player", |it: &mut Walker| it.velocity.y = GRAVITY);
    assert_near!(highest(&yard.hold(idle(), 130)), GRAVITY / 2.0, 0.01);
}

#[test]
fn the_game_can_move_it_through_a_wall() {
    for origin in ORIGINS {
        let mut yard = Yard::walking(origin, DVec3::ZERO, [floor(), between("Wall", [1., 0., -9.], [2., 9., 9.])]);
        let pawn = yard.pawn();
        yard.world_mut().update(pawn, |it: &mut Transform| it.translation.x += 30.0).unwrap();
        yard.run(5);
        assert_near!(yard.feet(), DVec3::X * 30.0, GAP);
    }
}

#[test]
fn a_game_steers_its_own_walkers_by_their_own_numbers() {
    for origin in ORIGINS {
        let giant = made(|it: &mut Walker| {
            (it.radius_m, it.height_m, it.step_height_m, it.jump_height_m, it.gravity) = (0.6, 3.0, 0.8, 2.0, 20.0);
            it.wish_velocity = DVec3::X * 3.0;
        });
        let step = between("Step", [2.0, 0.0, -5.0], [9.0, 0.75, 5.0]);
        let wall = between("Wall", [6.0, 0.0, -5.0], [7.0, 9.0, 5.0]);
        let mut yard = Yard::new(origin, [floor(), step, wall, empty("Giant", DVec3::ZERO).with(giant)]);
        yard.run(180);
        assert_near!(yard.position("Giant"), dvec3(5.4, 0.75, 0.0), 2.0 * GAP);
        yard.update("Giant", |it: &mut Walker| it.jump = true);
        yard.run(27);
        assert_near!(yard.position("Giant").y, 2.75, 0.03);
    }
}
