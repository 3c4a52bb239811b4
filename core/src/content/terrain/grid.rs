//! A terrain's heights as a surface.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, UVec2, uvec2};

use crate::format::samples::Samples;
use crate::level::component::Terrain;

/// A view of a terrain's samples. Places on it are in cells, from its lowest corner in X and Z.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    heights: &'a Samples<f32>,
    /// Along X and Z. There is one more sample than cells each way.
    pub cells: UVec2,
    /// The side of a cell, in metres.
    pub spacing: f64,
}

impl<'a> Grid<'a> {
    /// A terrain that has not been validated may lack samples; they count as zero.
    pub fn of(terrain: &'a Terrain) -> Self {
        Self { heights: &terrain.heights, cells: terrain.cells().into(), spacing: terrain.spacing_m.into() }
    }

    /// Where a sample lies in `Terrain::heights`.
    #[inline]
    pub fn index(&self, sample: UVec2) -> usize {
        sample.y as usize * (self.cells.x as usize + 1) + sample.x as usize
    }

    /// One sample.
    #[inline]
    pub fn height(&self, sample: UVec2) -> f32 {
        self.heights.get(self.index(sample)).unwrap_or(0.0)
    }

    /// The place of a point (X, Z) of the entity's frame.
    #[inline]
    pub fn place_of(&self, point: DVec2) -> DVec2 {
        point / self.spacing + self.cells.as_dvec2() / 2.0
    }

    /// The point of the entity's frame at this place and height.
    #[inline]
    pub fn point_at(&self, place: DVec2, height: f64) -> DVec3 {
        let flat = (place - self.cells.as_dvec2() / 2.0) * self.spacing;
        DVec3::new(flat.x, height, flat.y)
    }

    /// The rise per metre along X and Z at a sample: central differences, one-sided at the rim.
    #[inline]
    pub fn slope(&self, sample: UVec2) -> DVec2 {
        let (low, high) = (sample.saturating_sub(UVec2::ONE), (sample + 1).min(self.cells));
        let rise = |from, to| f64::from(self.height(to)) - f64::from(self.height(from));
        let rises = DVec2::new(
            rise(low.with_y(sample.y), high.with_y(sample.y)),
            rise(low.with_x(sample.x), high.with_x(sample.x)),
        );
        rises / ((high - low).as_dvec2() * self.spacing)
    }

    /// The height at a place, on the triangles that join every `stride`th sample and the rim.
    #[inline]
    pub fn surface(&self, place: DVec2, stride: u32) -> f64 {
        self.corners(place, stride).iter().map(|&(sample, weight)| weight * f64::from(self.height(sample))).sum()
    }

    /// The slope at a place, blended between samples as a mesh's normals are.
    #[inline]
    pub fn smooth_slope(&self, place: DVec2) -> DVec2 {
        let corners = self.corners(place, 1).into_iter();
        corners.filter(|&(_, weight)| weight > 0.0).map(|(sample, weight)| weight * self.slope(sample)).sum()
    }

    /// The corners of the triangle over a place, each with its weight there.
    #[inline]
    fn corners(&self, place: DVec2, stride: u32) -> [(UVec2, f64); 3] {
        let low = place.as_uvec2().min(self.cells - 1) / stride * stride;
        let high = (low + stride).min(self.cells);
        let along = (place - low.as_dvec2()) / (high - low).as_dvec2();
        let side = if along.x >= along.y { uvec2(high.x, low.y) } else { uvec2(low.x, high.y) };
        let (more, less) = (along.max_element(), along.min_element());
        [(low, 1.0 - more), (side, more - less), (high, less)]
    }

    /// Every sample.
    pub fn all(&self) -> SampleRect {
        SampleRect { min: UVec2::ZERO, max: self.cells }
    }

    /// The smallest rectangle that holds each sample that differs in another grid of the same size.
    pub fn differences(&self, other: &Grid) -> Option<SampleRect> {
        let row = self.cells.x + 1;
        let samples =
            self.heights.differences(other.heights).map(|index| uvec2(index as u32 % row, index as u32 / row));
        let single = samples.map(|sample| SampleRect { min: sample, max: sample });
        single.reduce(|all, one| SampleRect { min: all.min.min(one.min), max: all.max.max(one.max) })
    }
}

/// The samples from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleRect {
    /// The first column and row.
    pub min: UVec2,
    /// The last column and row.
    pub max: UVec2,
}

impl SampleRect {
    /// Row by row.
    pub fn iter(self) -> impl Iterator<Item = UVec2> {
        self.rows().flat_map(move |row| (self.min.x..self.max.x + 1).map(move |column| uvec2(column, row)))
    }

    fn rows(self) -> RangeInclusive<u32> {
        self.min.y..=self.max.y
    }

    /// With `by` more samples on each side.
    pub fn grown(self, by: u32) -> Self {
        Self { min: self.min.saturating_sub(UVec2::splat(by)), max: self.max + by }
    }

    /// Whether they have a sample in common.
    pub fn meets(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

impl Terrain {
    /// The ground's height over a point (X, Z) of the entity's frame, before its scale. `None` beyond the rim.
    pub fn height_at(&self, point: DVec2) -> Option<f64> {
        let grid = Grid::of(self);
        let place = grid.place_of(point);
        (place.cmpge(DVec2::ZERO) & place.cmple(grid.cells.as_dvec2())).all().then(|| grid.surface(place, 1))
    }
}
