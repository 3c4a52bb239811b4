//! Random solids for a room, and random input.

use jarvig_core::component::Terrain;
use jarvig_core::glam::{DQuat, DVec2, DVec3, EulerRot};
use jarvig_core::{Input, Pose};
use proptest::prelude::*;

use super::judge::{Form, ROOM, Solid};
use crate::physics::kit::*;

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
    let form =
        prop_oneof![9 => Just(Form::Box), 1 => Just(Form::Bevelled), 1 => Just(Form::Ball), 1 => Just(Form::Egg)];
    (centre, rotation, [side(), side(), side()], form, any::<bool>()).prop_map(
        |(centre, rotation, size, form, snaps)| {
            // Designers snap to a grid, which makes faces flush and gaps exact.
            let snapped = |it: DVec3| if snaps { (it * 4.0).ceil() / 4.0 } else { it };
            let size = if form == Form::Ball { DVec3::splat(size[0]) } else { size.into() };
            Solid { pose: Pose::new(snapped(centre), rotation), size: snapped(size), form }
        },
    )
}

/// Rough ground across the room, with a level patch at the start.
fn terrain() -> impl Strategy<Value = Terrain> {
    (prop::collection::vec(0.0..1.0_f32, 121), 0.2..1.8_f32).prop_map(|(heights, roughness)| {
        let is_at_start = |index: usize| (4..7).contains(&(index % 11)) && (4..7).contains(&(index / 11));
        let height = |index: usize| if is_at_start(index) { 0.0 } else { heights[index] * roughness };
        made(|it: &mut Terrain| {
            *it = Terrain::flat([10, 10], 0.8);
            it.heights = (0..121).map(height).collect();
        })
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
pub struct Case {
    pub origin: DVec3,
    pub solids: Vec<Solid>,
    pub terrain: Option<Terrain>,
    pub gestures: Vec<(Input, usize)>,
}

pub fn case() -> impl Strategy<Value = Case> {
    let origin = prop::sample::select(ORIGINS.to_vec());
    let solids = prop::collection::vec(solid(), 0..30);
    (origin, solids, prop::option::weighted(0.25, terrain()), prop::collection::vec(gesture(), 1..40))
        .prop_map(|(origin, solids, terrain, gestures)| Case { origin, solids, terrain, gestures })
}
