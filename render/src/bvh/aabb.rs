//! Axis-aligned bounding boxes.

use glam::Vec3A;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn around(center: Vec3A, half_size: Vec3A) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    #[inline]
    pub fn point(point: Vec3A) -> Self {
        Self { min: point, max: point }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn center(self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn size(self) -> Vec3A {
        (self.max - self.min).max(Vec3A::ZERO)
    }

    /// Half the surface area, to which the chance that a ray enters it is proportional.
    #[inline]
    pub fn area(self) -> f32 {
        let size = self.size();
        size.x * (size.y + size.z) + size.y * size.z
    }

    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn grown(self, margin: Vec3A) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }
}
