//! The box around all instances, kept up to date at a cost that follows what changed.

use glam::DVec3;

/// Farther out, an `f64` cannot tell metres apart. What lies there is no part of the extent.
const FARTHEST_M: f64 = 1e15;

/// A box in world space whose corners are whole metres, so that small moves seldom change it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub low: DVec3,
    pub high: DVec3,
}

impl Extent {
    /// `None` for a box that is absurdly large or far away.
    pub fn around(center: DVec3, half_size: DVec3) -> Option<Self> {
        let is_sane = (center.abs() + half_size).cmplt(DVec3::splat(FARTHEST_M)).all();
        is_sane.then(|| Self { low: (center - half_size).floor(), high: (center + half_size).ceil() })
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
    fn faces(self) -> [f64; 6] {
        [-self.low.x, -self.low.y, -self.low.z, self.high.x, self.high.y, self.high.z]
    }
}

/// The union of a changing set of boxes. It depends only on the set, and not on how that came about.
pub(super) struct ExtentTracker {
    /// How far out each face of the union lies, and how many boxes touch it.
    faces: [(f64, u32); 6],
}

impl Default for ExtentTracker {
    fn default() -> Self {
        Self { faces: [(f64::NEG_INFINITY, 0); 6] }
    }
}

impl ExtentTracker {
    pub fn add(&mut self, extent: Extent) {
        for ((outermost, touching), face) in self.faces.iter_mut().zip(extent.faces()) {
            if face > *outermost {
                (*outermost, *touching) = (face, 0);
            }
            *touching += u32::from(face == *outermost);
        }
    }

    pub fn remove(&mut self, extent: Extent) {
        for ((outermost, touching), face) in self.faces.iter_mut().zip(extent.faces()) {
            *touching -= u32::from(face == *outermost);
        }
    }

    /// Goes through `all` the boxes only if the last one that touched a face has left it.
    pub fn shrink_to_fit(&mut self, all: impl Iterator<Item = Extent>) {
        if self.faces.iter().any(|&(outermost, touching)| touching == 0 && outermost.is_finite()) {
            *self = Self::default();
            all.for_each(|extent| self.add(extent));
        }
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
                tracker.add(nth(step));
            } else if !boxes.is_empty() {
                tracker.remove(boxes.swap_remove(step as usize * 7 % boxes.len()));
            }
            tracker.shrink_to_fit(boxes.iter().copied());
            let union = |a: Extent, b: Extent| Extent { low: a.low.min(b.low), high: a.high.max(b.high) };
            assert_eq!(tracker.union(), boxes.iter().copied().reduce(union));
        }
        assert_eq!(tracker.union(), None);
    }
}
