//! Random blocks in a closed room, and random input. Geometry of the tests' own judges where the pawn ends up.

use jarvig_core::component::{ParametricBlock, Transform};
use jarvig_core::glam::{DQuat, DVec2, DVec3, EulerRot, dvec3};
use jarvig_core::{Entity, Input, PawnKind, Pose};
use proptest::prelude::*;

use super::absurd_values::assert_finite;
use super::kit::*;
use crate::generate;

/// The room reaches this far from the origin along X and Z, and this high.
const ROOM: f64 = 4.0;
const WALL: f64 = 0.05;
const TOLERANCE: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
struct Solid {
    pose: Pose,
    size: DVec3,
}

impl Solid {
    fn entity(self) -> Entity {
        let shape = if self.size.min_element() < ParametricBlock::MIN_SIZE_M { slab } else { block };
        placed(shape("Solid", DVec3::ZERO, self.size), self.pose)
    }

    fn distance_to_point(self, point: DVec3) -> f64 {
        let local = self.pose.rotation.conjugate() * (point - self.pose.position);
        (local.abs() - self.size / 2.0).max(DVec3::ZERO).length()
    }

    /// The distance to a box is convex along a segment, so a ternary search finds the least.
    fn distance_to_segment(self, [mut from, mut to]: [DVec3; 2]) -> f64 {
        for _ in 0..30 {
            let [near, far] = [from.lerp(to, 1.0 / 3.0), from.lerp(to, 2.0 / 3.0)];
            if self.distance_to_point(near) < self.distance_to_point(far) { to = far } else { from = near }
        }
        self.distance_to_point(from)
    }

    /// How deep a capsule of the pawn's radius is in it, up to that radius.
    fn depth_of(self, axis: [DVec3; 2]) -> f64 {
        let is_near = self.distance_to_point(axis[0].midpoint(axis[1])) < HEIGHT;
        if is_near { RADIUS - self.distance_to_segment(axis) } else { -RADIUS }
    }
}

fn walker_axis(feet: DVec3) -> [DVec3; 2] {
    [RADIUS, HEIGHT - RADIUS].map(|height| feet + DVec3::Y * height)
}

fn room() -> impl Iterator<Item = Solid> {
    let half = dvec3(ROOM, ROOM / 2.0, ROOM);
    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(move |outward| Solid {
        pose: at(DVec3::Y * half.y + outward * (half + WALL / 2.0)),
        size: outward.abs() * WALL + (1.0 - outward.abs()) * (half + WALL) * 2.0,
    })
}

fn solid() -> impl Strategy<Value = Solid> {
    let side = || prop_oneof![1 => Just(0.02), 2 => 0.05..0.6, 4 => 0.6..3.5];
    let angle = || -3.2..3.2;
    let rotation = prop_oneof![
        Just(DQuat::IDENTITY),
        angle().prop_map(DQuat::from_rotation_y),
        (angle(), -0.9..0.9).prop_map(|(yaw, tilt)| DQuat::from_euler(EulerRot::YXZ, yaw, tilt, 0.0)),
        (angle(), angle(), angle()).prop_map(|(y, x, z)| DQuat::from_euler(EulerRot::YXZ, y, x, z)),
    ];
    let centre = (-ROOM..ROOM, prop_oneof![-0.3..0.5, 0.0..3.0], -ROOM..ROOM).prop_map(DVec3::from);
    // Designers snap to a grid, which makes faces flush and gaps exact.
    (centre, rotation, [side(), side(), side()], any::<bool>()).prop_map(|(centre, rotation, size, snaps)| {
        let snapped = |it: DVec3| if snaps { (it * 4.0).ceil() / 4.0 } else { it };
        Solid { pose: Pose::new(snapped(centre), rotation), size: snapped(size.into()) }
    })
}

/// An input, and for how many steps it is held.
fn gesture() -> impl Strategy<Value = (Input, usize)> {
    let push = (0.0..360.0, prop_oneof![5 => Just(1.0), 1 => 0.0..1.0, 1 => Just(0.0)]);
    let turn = prop_oneof![Just(0.0), -0.1..0.1];
    (push, turn, any::<[bool; 2]>(), -1.0..1.0, 1..50_usize).prop_map(|(push, turn, [sprint, jump], up, steps)| {
        let input = heading(push.0, push.1).with("Look", DVec2::new(turn, 0.0)).with("MoveUp", up);
        (input.with("Sprint", sprint).with("Jump", jump), steps)
    })
}

#[derive(Clone, Debug)]
struct Case {
    origin: DVec3,
    solids: Vec<Solid>,
    gestures: Vec<(Input, usize)>,
}

fn case() -> impl Strategy<Value = Case> {
    let origin = prop::sample::select(ORIGINS.to_vec());
    (origin, prop::collection::vec(solid(), 0..30), prop::collection::vec(gesture(), 1..40))
        .prop_map(|(origin, solids, gestures)| Case { origin, solids, gestures })
}

fn play(case: Case, kind: PawnKind, crates: &[DVec3]) -> Result<(), TestCaseError> {
    let clear_of_start = case.solids.into_iter().filter(|it| it.depth_of(walker_axis(DVec3::ZERO)) < -0.2);
    let solids: Vec<Solid> = clear_of_start.chain(room()).collect();
    let is_free = |centre: &&DVec3| solids.iter().all(|it| it.distance_to_point(**centre) > 0.45);
    let crates = crates
        .iter()
        .filter(is_free)
        .map(|&centre| crate_at("Crate", centre).with(Transform::at(centre).scaled(DVec3::splat(0.5))));
    let entities = solids.iter().map(|it| it.entity()).chain(crates).chain([start_at(DVec3::ZERO)]);
    let mut yard = Yard::new(case.origin, entities);
    yard.join(kind);
    let axis_of =
        |yard: &Yard| if kind == PawnKind::Fly { [yard.view().position; 2] } else { walker_axis(yard.feet()) };

    let mut before = axis_of(&yard)[0];
    for input in case.gestures.into_iter().flat_map(|(input, steps)| std::iter::repeat_n(input, steps)) {
        yard.hold(input, 1);
        assert_finite(&yard);
        let (axis, tick) = (axis_of(&yard), yard.world().tick());
        let [low, high] = axis;
        let is_in_room = low.x.abs() < ROOM && low.z.abs() < ROOM && low.y > 0.0 && high.y < ROOM;
        prop_assert!(is_in_room, "at tick {tick} it left the room, from {before} to {low}");
        // No step, fall or flight in this room is longer, so nothing can have been jumped over.
        prop_assert!(low.distance(before) < 0.55, "at tick {tick} it leapt from {before} to {low}");
        for solid in &solids {
            let depth = solid.depth_of(axis);
            prop_assert!(depth < TOLERANCE, "at tick {tick}, from {before} to {low}, it is {depth} m in {solid:?}");
        }
        before = low;
    }
    Ok(())
}

#[test]
fn the_judge_measures_depth() {
    let diamond = Solid { pose: Pose::new(dvec3(0.9, 1.0, 0.0), yaw(45.0)), size: dvec3(1.0, 0.02, 1.0) };
    assert_near!(diamond.depth_of(walker_axis(DVec3::ZERO)), RADIUS - (0.9 - 0.5_f64.sqrt()), 1e-6);
    let deepest = |feet| room().map(|it| it.depth_of(walker_axis(feet))).fold(f64::MIN, f64::max);
    assert_near!(deepest(DVec3::NEG_Y * 0.002), 0.002, 1e-4);
    assert_near!(deepest(dvec3(3.8, 1.0, 0.0)), 0.1, 1e-6);
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 300, ..generate::config(48) })]

    #[test]
    fn a_walker_never_ends_in_a_solid_or_beyond_a_wall(case in case()) {
        play(case, PawnKind::Walk, &[])?;
    }

    #[test]
    fn a_flyer_never_ends_in_a_solid_or_beyond_a_wall(case in case()) {
        play(case, PawnKind::Fly, &[])?;
    }

    #[test]
    fn crates_never_press_a_walker_into_a_solid(
        case in case(),
        crates in prop::collection::vec((-3.5..3.5, 2.1..3.5, -3.5..3.5).prop_map(DVec3::from), 12),
    ) {
        play(case, PawnKind::Walk, &crates)?;
    }
}
