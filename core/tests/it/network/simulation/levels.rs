//! The levels that the simulations play, and what their users do.

use jarvig_core::glam::{DVec3, dvec2, dvec3};
use jarvig_core::{Entity, Input, LevelDocument, Rng};

use crate::physics::kit::{floor, level, moving, start_at};

/// How far apart the starts are, along X, so that players do not meet by chance.
pub const LANE_M: f64 = 20.0;

/// A floor with five starts, and these entities. The first start is at the origin.
pub fn yard(entities: impl IntoIterator<Item = Entity>) -> LevelDocument {
    yard_at(DVec3::ZERO, entities)
}

pub fn yard_at(origin: DVec3, entities: impl IntoIterator<Item = Entity>) -> LevelDocument {
    let starts = (0..5).map(|lane| start_at(dvec3(f64::from(lane) * LANE_M, 0.0, 0.0)));
    level(origin, [floor()].into_iter().chain(starts).chain(entities))
}

/// A user who changes direction three times a second, moves the mouse all the time, sprints and jumps.
pub fn restless(seed: u64) -> impl FnMut(u64) -> Input {
    let mut rng = Rng::new(seed);
    let mut held = Input::default();
    move |step| {
        if step % 20 == 0 {
            held = moving(rng.number(-1.0..1.0), rng.number(-1.0..1.0)).with("Sprint", rng.chance(0.4));
        }
        let look = dvec2(rng.number(-0.05..0.08), rng.number(-0.02..0.02));
        held.clone().with("Look", look).with("Jump", rng.chance(0.02))
    }
}
