//! The box around all instances, kept up to date at a cost that follows what changed.

use glam::DVec3;
use jarvig_core::internal::task::{map_parts, part_length};

/// Farther out, an `f64` cannot tell metres apart. What lies there is no part of the extent.
const FARTHEST_M: f64 = 1e15;

/// A box in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub low: DVec3,
    pub high: DVec3,
}

impl Extent {
    /// `None` for a box that is absurdly large or far away.
    #[inline]
    pub fn around(center: DVec3, half_size: DVec3) -> Option<Self> {
        let is_sane = (center.abs() + half_size).cmplt(DVec3::splat(FARTHEST_M)).all();
        is_sane.then(|| Self { low: center - half_size, high: center + half_size })
    }

    pub fn center(self) -> DVec3 {
        (self.low + self.high) / 2.0
    }

    pub fn half_size(self) -> DVec3 {
        (self.high - self.low) / 2.0
    }

    /// The distances from a point to the nearest and the farthest point of the box.
    pub fn distances_from(self, point: DVec3) -> [f64; 2] {
        let offset = (point - self.center()).abs();
        [(offset - self.half_size()).max(DVec3::ZERO).length(), (offset + self.half_size()).length()]
    }

    /// How far out each of the six faces lies.
    #[inline]
    fn faces(self) -> [f64; 6] {
        [-self.low.x, -self.low.y, -self.low.z, self.high.x, self.high.y, self.high.z]
    }
}

/// The union of a changing set of boxes, grown to whole metres so that small moves seldom change it. It depends only
/// on the set, and not on how that came about.
pub(super) struct ExtentTracker {
    /// How far out each face of the union lies, and how many boxes come within a metre of it.
    faces: [(f64, u32); 6],
}

/// Boxes that have come and gone, counted apart from the tracker so that each thread can have its own.
#[derive(Clone, Copy)]
pub(super) struct ExtentChange {
    /// The tracker's faces when the change began, and how many boxes have left each.
    left: [(f64, u32); 6],
    /// The faces as the new boxes push them out, and how many of those are at each.
    reached: [(f64, u32); 6],
}

impl ExtentChange {
    #[inline]
    pub fn replace(&mut self, old: Option<Extent>, new: Option<Extent>) {
        if let Some(old) = old {
            for ((outermost, count), face) in self.left.iter_mut().zip(old.faces()) {
                *count += u32::from(face > *outermost - 1.0);
            }
        }
        if let Some(new) = new {
            for ((outermost, count), face) in self.reached.iter_mut().zip(new.faces()) {
                if face > *outermost {
                    (*outermost, *count) = (face.ceil(), 0);
                }
                *count += u32::from(face > *outermost - 1.0);
            }
        }
    }
}

impl Default for ExtentTracker {
    fn default() -> Self {
        Self { faces: [(f64::NEG_INFINITY, 0); 6] }
    }
}

impl ExtentTracker {
    pub fn begin_change(&self) -> ExtentChange {
        let faces = self.faces.map(|(outermost, _)| (outermost, 0));
        ExtentChange { left: faces, reached: faces }
    }

    /// Changes that began together may be applied in any order.
    pub fn apply(&mut self, change: ExtentChange) {
        for (((outermost, count), left), reached) in self.faces.iter_mut().zip(change.left).zip(change.reached) {
            if reached.0 > *outermost {
                (*outermost, *count) = (reached.0, 0);
            }
            let at_the_face = |(face, count): (f64, u32)| if face == *outermost { count } else { 0 };
            *count = *count + at_the_face(reached) - at_the_face(left);
        }
    }

    pub fn replace(&mut self, old: Option<Extent>, new: Option<Extent>) {
        let mut change = self.begin_change();
        change.replace(old, new);
        self.apply(change);
    }

    /// Goes through all `count` boxes only if the last one that was at a face has left it.
    pub fn shrink_to_fit(&mut self, count: usize, extent_of: impl Fn(usize) -> Option<Extent> + Sync) {
        if !self.faces.iter().any(|&(outermost, count)| count == 0 && outermost.is_finite()) {
            return;
        }
        *self = Self::default();
        let (empty, length) = (self.begin_change(), part_length(count));
        let changes = map_parts((0..count).step_by(length), |first| {
            let mut change = empty;
            (first..count.min(first + length)).for_each(|index| change.replace(None, extent_of(index)));
            change
        });
        changes.into_iter().for_each(|change| self.apply(change));
    }

    pub fn union(&self) -> Option<Extent> {
        let faces = self.faces.map(|(outermost, _)| outermost);
        faces[0].is_finite().then(|| Extent { low: -DVec3::from_slice(&faces), high: DVec3::from_slice(&faces[3..]) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_union_is_that_of_the_boxes_that_remain() {
        let nth = |n: u32| {
            let center = (DVec3::new(0.82, 0.67, 0.55) * f64::from(n)).fract() * 9.0;
            Extent::around(center, DVec3::splat(0.5)).unwrap()
        };
        let mut tracker = ExtentTracker::default();
        let mut boxes = Vec::new();
        for step in 0..400 {
            if step % 3 != 2 && step < 200 {
                boxes.push(nth(step));
                tracker.replace(None, Some(nth(step)));
            } else if !boxes.is_empty() {
                tracker.replace(Some(boxes.swap_remove(step as usize * 7 % boxes.len())), None);
            }
            // The first four move, each in a change of its own.
            let mut changes = [tracker.begin_change(); 4];
            for ((change, old), n) in changes.iter_mut().zip(&mut boxes).zip(step * 4..) {
                change.replace(Some(std::mem::replace(old, nth(n))), Some(nth(n)));
            }
            changes.into_iter().for_each(|change| tracker.apply(change));
            tracker.shrink_to_fit(boxes.len(), |index| Some(boxes[index]));
            let in_whole_metres = |it: &Extent| Extent { low: it.low.floor(), high: it.high.ceil() };
            let union = |a: Extent, b: Extent| Extent { low: a.low.min(b.low), high: a.high.max(b.high) };
            assert_eq!(tracker.union(), boxes.iter().map(in_whole_metres).reduce(union));
        }
        assert_eq!(tracker.union(), None);
    }
}
