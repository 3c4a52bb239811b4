//! Gets a pawn out of what it overlaps.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec3, dvec3};
use smallvec::SmallVec;

use super::surroundings::{Capsule, GRAZE_M, Surroundings, Touch};
use crate::level::slot::Slot;
use crate::world::physics::solids::{Role, Solids};

/// A body that leans on a pawn sinks in a little. Giving way to that would let it shove the pawn along.
const BODY_SLACK_M: f64 = 0.03;
/// An overlap that pushing leaves deeper than this needs a search.
const STUCK_M: f64 = 5e-4;
const MAX_PUSHES: u32 = 12;
/// How far a search goes, in the pawn's radii.
const SEARCH_RADII: f64 = 100.0;

/// Up comes first, since a pawn that was put too low should end on top.
const DIRECTIONS: [DVec3; 10] = [
    DVec3::Y,
    DVec3::X,
    DVec3::NEG_X,
    DVec3::Z,
    DVec3::NEG_Z,
    dvec3(FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
    dvec3(FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2),
    dvec3(-FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
    dvec3(-FRAC_1_SQRT_2, 0.0, -FRAC_1_SQRT_2),
    DVec3::NEG_Y,
];

fn depth(touch: &Touch) -> f64 {
    -touch.gap - if touch.role == Role::Dynamic { BODY_SLACK_M } else { 0.0 }
}

fn deepest(around: &Surroundings) -> Option<Touch> {
    around.touches(DVec3::ZERO).filter(|it| depth(it) > GRAZE_M / 2.0).max_by(|a, b| depth(a).total_cmp(&depth(b)))
}

/// Whether the pawn overlaps anything at the origin of its surroundings.
pub fn overlaps(around: &Surroundings) -> bool {
    deepest(around).is_some() || around.embedded_in().next().is_some()
}

fn is_stuck(around: &Surroundings) -> bool {
    // A body that is squeezed against the pawn is rapier's to push out.
    around.touches(DVec3::ZERO).any(|it| it.role != Role::Dynamic && depth(&it) > STUCK_M)
        || around.embedded_in().next().is_some()
}

/// A free position near this one, or the best that there is.
///
/// A pawn that is being crushed never goes through another solid. One that `was_placed` there may, if it must.
pub fn escape(solids: &Solids, capsule: Capsule, start: DVec3, was_placed: bool) -> DVec3 {
    let around = |position| Surroundings::gather(solids, capsule, position, DVec3::splat(capsule.radius));
    let mut here = around(start);
    for _ in 0..MAX_PUSHES {
        let Some(touch) = deepest(&here) else { break };
        here = around(here.origin + here.slide(DVec3::ZERO, touch.normal * depth(&touch), |_| ()));
    }
    if !is_stuck(&here) {
        return here.origin;
    }
    let embedded: SmallVec<[Slot; 4]> = here.embedded_in().map(|(slot, _)| slot).collect();
    let is_open = |by: DVec3| {
        let thread = Capsule { axis: [capsule.center(); 2], radius: 0.01_f64.min(capsule.radius), ..capsule };
        let mut way = Surroundings::gather(solids, thread, here.origin + by / 2.0, by.abs() / 2.0);
        way.ignore(|slot, role| embedded.contains(&slot) || matches!(role, Role::Dynamic | Role::Walker));
        way.sweep(-by / 2.0, by).is_none()
    };
    let is_free = |by: &DVec3| !overlaps(&Surroundings::gather(solids, capsule, here.origin + *by, DVec3::ZERO));
    let distances = std::iter::successors(Some(capsule.radius / 4.0), |distance| Some(distance * 1.25));
    let distances = distances.take_while(|&distance| distance < SEARCH_RADII * capsule.radius);
    // Down has to be much nearer to win, since there is often nothing under a floor.
    let ways =
        distances.flat_map(|distance| DIRECTIONS.map(|it| it * if it.y < 0.0 { distance / 8.0 } else { distance }));
    let mut free = ways.filter(is_free);
    let Some(by) = free.clone().find(|&by| is_open(by)).or_else(|| free.next().filter(|_| was_placed)) else {
        return here.origin;
    };
    // The search overshoots, so the pawn comes back until it touches.
    let back = -by / 4.0;
    let found = Surroundings::gather(solids, capsule, here.origin + by, back.abs());
    found.origin + back * found.sweep(DVec3::ZERO, back).map_or(0.0, |(fraction, _)| fraction)
}
