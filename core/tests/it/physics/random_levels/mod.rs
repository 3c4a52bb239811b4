//! Pawns with random input, among random solids in a closed room. `PROPTEST_CASES` asks for more cases.

mod cases;
mod judge;

use jarvig_core::component::{Transform, Walker};
use jarvig_core::glam::{DVec3, Vec3Swizzles};
use jarvig_core::{Entity, PawnKind, Rng};
use proptest::prelude::*;

use super::absurd_values::assert_finite;
use super::kit::*;
use crate::generate;
use cases::{Case, case};
use judge::{ROOM, Solid, depth_in_terrain, room, walker_axis};

const TOLERANCE: f64 = 1e-3;

fn config() -> ProptestConfig {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { ProptestConfig::default().cases } else { 32 };
    ProptestConfig { max_shrink_iters: 1000, ..generate::config(cases) }
}

/// The room and the case's solids, but for those at the start.
fn solids_of(case: &Case) -> Vec<Solid> {
    let is_clear = |solid: &Solid| solid.depth_of(walker_axis(DVec3::ZERO)) < -0.2;
    case.solids.iter().copied().filter(is_clear).chain(room()).collect()
}

fn check_clear(solids: &[Solid], axis @ [low, high]: [DVec3; 2]) -> Result<(), TestCaseError> {
    prop_assert!(low.xz().abs().max_element() < ROOM && low.y > 0.0 && high.y < ROOM, "it left the room, to {low}");
    for solid in solids {
        let depth = solid.core().depth_of(axis);
        prop_assert!(depth < TOLERANCE, "at {low} it is {depth} m in {solid:?}");
    }
    Ok(())
}

/// Follows the case's gestures, and judges the pawn after every step.
fn play(case: &Case, kind: PawnKind, extras: impl IntoIterator<Item = Entity>) -> Result<Yard, TestCaseError> {
    let solids = solids_of(case);
    let ground = case.terrain.clone().map(|it| Entity::new("Ground").with(it));
    let entities = solids.iter().map(|it| it.entity()).chain(ground).chain(extras).chain([start_at(DVec3::ZERO)]);
    let mut yard = Yard::new(case.origin, entities);
    yard.join(kind);
    let axis_of =
        |yard: &Yard| if kind == PawnKind::Fly { [yard.view().position; 2] } else { walker_axis(yard.feet()) };

    let mut before = axis_of(&yard)[0];
    for input in case.gestures.iter().flat_map(|(input, steps)| std::iter::repeat_n(input, *steps)) {
        yard.hold(input.clone(), 1);
        assert_finite(&yard);
        let axis @ [low, _] = axis_of(&yard);
        check_clear(&solids, axis)?;
        let depth = case.terrain.as_ref().map_or(0.0, |terrain| depth_in_terrain(terrain, low));
        prop_assert!(depth < TOLERANCE, "at {low} it is {depth} m in the terrain");
        // No step, fall or flight in this room is longer, so nothing can have been jumped over.
        prop_assert!(low.distance(before) < 0.55, "it leapt from {before} to {low}");
        before = low;
    }
    Ok(yard)
}

/// How often a path turns back on itself, and how often it leaves or finds the ground.
fn unrest(path: &[Stance]) -> (usize, usize) {
    let moves: Vec<DVec3> = velocities(path).map(|it| it * STEP_SECONDS).filter(|it| it.length() > 1e-3).collect();
    let reversals = moves.windows(2).filter(|pair| pair[0].angle_between(pair[1]) > 2.6).count();
    (reversals, path.windows(2).filter(|pair| pair[0].grounded != pair[1].grounded).count())
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_walker_never_ends_in_a_solid_or_beyond_a_wall(case in case()) {
        play(&case, PawnKind::Walk, [])?;
    }

    #[test]
    fn a_flyer_never_ends_in_a_solid_or_beyond_a_wall(case in case()) {
        play(&case, PawnKind::Fly, [])?;
    }

    #[test]
    fn wherever_a_walker_is_left_it_comes_to_stand_and_is_not_stuck(mut case in case()) {
        case.gestures.truncate(10);
        let mut yard = play(&case, PawnKind::Walk, [])?;
        let path = yard.hold(idle(), 240);
        assert_grounded(&path[200..], "left alone");
        assert_still(&path[200..], "left alone");
        let stood = yard.feet();
        let mut tries = (0..8).flat_map(|way| yard.hold(heading(45.0 * f64::from(way), 1.0).with("Jump", way % 2 == 1), 15));
        prop_assert!(tries.any(|it| it.feet.distance(stood) > 0.1), "it is stuck at {stood}");
    }

    #[test]
    fn a_walker_that_pushes_on_does_not_shake(mut case in case(), ways in prop::array::uniform4((0.0..360.0, any::<bool>()))) {
        case.gestures.truncate(4);
        let mut yard = play(&case, PawnKind::Walk, [])?;
        for (direction, sprints) in ways {
            let path = yard.hold(heading(direction, 1.0).with("Sprint", sprints), 150);
            let (reversals, flickers) = unrest(&path[90..]);
            let end = path[144..].iter().map(|it| format!("{:.4} {}", it.feet, it.grounded)).collect::<Vec<_>>();
            prop_assert!(reversals < 6 && flickers < 6, "{reversals} reversals, {flickers} flickers: {end:?}");
        }
    }

    #[test]
    fn crates_never_press_a_walker_into_a_solid(
        case in case(),
        centres in prop::collection::vec((-3.5..3.5, 2.3..3.5, -3.5..3.5).prop_map(DVec3::from), 12),
    ) {
        let solids = solids_of(&case);
        let free = centres.into_iter().filter(|&centre| solids.iter().all(|it| it.distance_to_point(centre) > 0.45));
        let small = |centre| crate_at("Crate", centre).with(Transform::at(centre).scaled(DVec3::splat(0.5)));
        play(&case, PawnKind::Walk, free.map(small))?;
    }

    #[test]
    fn moving_blocks_never_press_a_walker_out_of_the_room(case in case(), seed in any::<u64>()) {
        let mut rng = Rng::new(seed);
        let mut vector = |reach: f64| DVec3::from([(); 3].map(|()| rng.number(-reach..reach)));
        let walls: Vec<Solid> = room().collect();
        let mut yard = Yard::new(case.origin, walls.iter().map(|it| it.entity()).chain([start_at(DVec3::ZERO)]));
        yard.join(PawnKind::Walk);
        for solid in case.solids.iter().take(6) {
            let mut body = kinematic();
            (body.velocity, body.angular_velocity) = (vector(0.5), vector(2.0));
            yard.spawn(solid.entity().with(body));
        }
        for stance in case.gestures.into_iter().flat_map(|(input, steps)| yard.hold(input, steps)) {
            check_clear(&walls, walker_axis(stance.feet))?;
        }
    }

    #[test]
    fn a_crowd_never_presses_a_walker_into_a_solid_or_into_another(mut case in case(), seed in any::<u64>()) {
        case.gestures.clear();
        let solids = solids_of(&case);
        let mut yard = play(&case, PawnKind::Walk, [])?;
        let mut rng = Rng::new(seed);
        for _ in 0..5 {
            yard.join(PawnKind::Walk);
        }
        let pawns: Vec<_> = yard.world().players().iter().map(|it| (it.id(), it.pawn().unwrap())).collect();
        pawns.iter().for_each(|&(player, _)| yard.world_mut().release(player).unwrap());
        let feet_of = |yard: &Yard, pawn| yard.world().entity(pawn).unwrap().pose().position - yard.origin;
        let mut goal = DVec3::ZERO;
        for step in 0..180 {
            if step % 60 == 0 {
                goal = DVec3::from([(); 3].map(|()| rng.number(-ROOM..ROOM)));
            }
            for &(_, pawn) in &pawns {
                let wish = (goal - feet_of(&yard, pawn)).with_y(0.0).normalize() * 7.0;
                let jump = rng.chance(0.02);
                yard.world_mut().update(pawn, |it: &mut Walker| (it.wish_velocity, it.jump) = (wish, jump)).unwrap();
            }
            yard.run(1);
            let feet: Vec<DVec3> = pawns.iter().map(|&(_, pawn)| feet_of(&yard, pawn)).collect();
            for (index, &here) in feet.iter().enumerate() {
                check_clear(&solids, walker_axis(here))?;
                for offset in feet[..index].iter().map(|&other| other - here) {
                    let apart = offset.with_y((offset.y.abs() - (HEIGHT - 2.0 * RADIUS)).max(0.0)).length();
                    prop_assert!(apart > 2.0 * RADIUS - TOLERANCE, "at step {step}, two are {apart} m apart at {here}");
                }
            }
        }
    }
}
