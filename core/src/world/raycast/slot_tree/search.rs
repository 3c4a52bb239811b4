//! Finding the boxes in a region or along a ray.

use smallvec::SmallVec;

use super::{Child, Place, SlotTree};
use crate::level::slot::Slot;
use crate::world::raycast::{Slabs, WorldBounds};

/// A deeper search allocates.
const USUAL_DEPTH: usize = 64;

impl SlotTree {
    /// The boxes that `wanted` accepts. It must accept any box that is around one that it accepts.
    #[inline]
    pub fn boxes_where(&self, wanted: impl Fn(WorldBounds) -> bool) -> impl Iterator<Item = (Slot, WorldBounds)> {
        let mut pending = SmallVec::<[Place; USUAL_DEPTH]>::new();
        if self.len > 0 && wanted(self.bounds()) {
            pending.push(Place::ROOT);
        }
        std::iter::from_fn(move || {
            loop {
                let (child, bounds) = self.at(pending.pop()?);
                let node = match child.get() {
                    Ok(node) => node,
                    Err(slot) => return Some((slot, bounds)),
                };
                for side in [1, 0] {
                    if wanted(self.nodes[node].bounds[side]) {
                        pending.push(Place::new(node, side));
                    }
                }
            }
        })
    }

    /// Calls `visit` for the boxes that a ray enters within `limit`, roughly the nearest first. It returns the limit
    /// for the rest of the search.
    #[inline]
    pub fn cast(&self, ray: &Slabs, mut limit: f64, mut visit: impl FnMut(Slot) -> f64) {
        let mut pending = SmallVec::<[(f64, Child); USUAL_DEPTH]>::new();
        let (root, bounds) = self.at(Place::ROOT);
        pending.extend(ray.enter(&bounds, limit).filter(|_| self.len > 0).map(|enter| (enter, root)));
        while let Some((enter, mut child)) = pending.pop() {
            if !Slabs::is_within(enter, limit) {
                continue;
            }
            loop {
                let node = match child.get() {
                    Ok(node) => &self.nodes[node],
                    Err(slot) => {
                        limit = visit(slot);
                        break;
                    }
                };
                child = match (ray.enter(&node.bounds[0], limit), ray.enter(&node.bounds[1], limit)) {
                    (None, None) => break,
                    (Some(_), None) => node.children[0],
                    (None, Some(_)) => node.children[1],
                    (Some(first), Some(second)) => {
                        let nearer = usize::from(second < first);
                        pending.push((first.max(second), node.children[1 - nearer]));
                        node.children[nearer]
                    }
                };
            }
        }
    }
}
