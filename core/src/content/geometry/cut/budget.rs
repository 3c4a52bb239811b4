//! Bounds the work of a cut by counting and not by the clock, so that every machine gives up on the same cuts.

use super::CutError;
use super::solid::{Aabb, Solid, around};
use crate::limits::CUT_WORK;

/// How many consecutive triangles share a box, which lets most pairs be passed over together.
const RUN: usize = 32;

/// The work that one cut has done so far.
#[derive(Default)]
pub(super) struct Budget {
    spent: usize,
}

impl Budget {
    /// Pays for one boolean, before it is made: for each triangle, and for each pair whose boxes meet.
    pub fn spend_on(&mut self, target: &Solid, cutter: &Solid) -> Result<(), CutError> {
        let targets = triangle_boxes(target);
        let runs: Vec<(Aabb, &[Aabb])> = targets.chunks(RUN).map(|run| (around(run.as_flattened()), run)).collect();
        self.spent += targets.len();
        for own in triangle_boxes(cutter) {
            let near = runs.iter().filter(|(all, _)| meet(all, &own)).flat_map(|&(_, run)| run);
            self.spent += 1 + near.filter(|other| meet(other, &own)).count();
            if self.spent > CUT_WORK {
                return Err(CutError::TooIntricate);
            }
        }
        Ok(())
    }
}

fn triangle_boxes(solid: &Solid) -> Vec<Aabb> {
    solid.triangles.iter().map(|&triangle| around(&solid.corners(triangle))).collect()
}

fn meet([min, max]: &Aabb, [low, high]: &Aabb) -> bool {
    min.cmple(*high).all() && low.cmple(*max).all()
}
