//! A terrain's height field as a triangulated surface: heights and slopes at and between its samples.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, UVec2, uvec2};

use crate::format::samples::Samples;
use crate::level::component::Terrain;

/// A read-only view of a terrain's samples.
///
/// A *grid position* is measured in cells from the corner with the least X and Z. A *sample* is a whole grid position.
#[derive(Clone, Copy)]
pub struct Grid<'a> {
    heights: &'a Samples<f32>,
    /// The number of cells along X and Z. Each axis has one more sample than cells.
    pub cells: UVec2,
    /// The side of a cell, in metres.
    pub spacing: f64,
}

impl<'a> Grid<'a> {
    /// The view of this terrain. A terrain that has not been validated may lack samples, which read as zero.
    pub fn of(terrain: &'a Terrain) -> Self {
        Self { heights: &terrain.heights, cells: terrain.cells().into(), spacing: terrain.spacing_m.into() }
    }

    /// The index of a sample in `Terrain::heights`.
    #[inline]
    pub fn index(&self, sample: UVec2) -> usize {
        sample.y as usize * (self.cells.x as usize + 1) + sample.x as usize
    }

    /// The height of a sample.
    #[inline]
    pub fn height(&self, sample: UVec2) -> f32 {
        self.heights.get(self.index(sample)).unwrap_or(0.0)
    }

    /// The grid position of a point (X, Z) in the entity's local space.
    #[inline]
    pub fn to_grid(&self, point: DVec2) -> DVec2 {
        point / self.spacing + self.cells.as_dvec2() / 2.0
    }

    /// Whether a grid position lies on the terrain.
    #[inline]
    pub fn contains(&self, position: DVec2) -> bool {
        (position.cmpge(DVec2::ZERO) & position.cmple(self.cells.as_dvec2())).all()
    }

    /// The point in the entity's local space at this grid position and height.
    #[inline]
    pub fn to_local(&self, position: DVec2, height: f64) -> DVec3 {
        let flat = (position - self.cells.as_dvec2() / 2.0) * self.spacing;
        DVec3::new(flat.x, height, flat.y)
    }

    /// The rise per metre along X and Z at a sample: central differences, one-sided at the edge.
    #[inline]
    pub fn slope(&self, sample: UVec2) -> DVec2 {
        let low = sample.saturating_sub(UVec2::ONE);
        let high = (sample + 1).min(self.cells);
        let rise = |from, to| f64::from(self.height(to)) - f64::from(self.height(from));
        let rises = DVec2::new(
            rise(low.with_y(sample.y), high.with_y(sample.y)),
            rise(low.with_x(sample.x), high.with_x(sample.x)),
        );
        rises / ((high - low).as_dvec2() * self.spacing)
    }

    /// The height at a grid position, on the mesh that joins every `stride`th sample and the samples at the far edges.
    #[inline]
    pub fn interpolated_height(&self, position: DVec2, stride: u32) -> f64 {
        self.corners(position, stride).iter().map(|&(sample, weight)| weight * f64::from(self.height(sample))).sum()
    }

    /// The slope at a grid position, interpolated between samples as a mesh's normals are.
    #[inline]
    pub fn smooth_slope(&self, position: DVec2) -> DVec2 {
        let corners = self.corners(position, 1).into_iter();
        corners.filter(|&(_, weight)| weight > 0.0).map(|(sample, weight)| weight * self.slope(sample)).sum()
    }

    /// The corners of the triangle that contains a grid position, each with its barycentric weight.
    #[inline]
    fn corners(&self, position: DVec2, stride: u32) -> [(UVec2, f64); 3] {
        let low = position.as_uvec2().min(self.cells - 1) / stride * stride;
        let high = (low + stride).min(self.cells);
        let along = (position - low.as_dvec2()) / (high - low).as_dvec2();
        let side = if along.x >= along.y { uvec2(high.x, low.y) } else { uvec2(low.x, high.y) };
        let more = along.max_element();
        let less = along.min_element();
        [(low, 1.0 - more), (side, more - less), (high, less)]
    }

    /// The two triangles of the cell whose first corner is this sample, in the entity's local space.
    #[inline]
    pub fn triangles(&self, cell: UVec2) -> [[DVec3; 3]; 2] {
        let corners = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| cell + corner);
        let [low, along_x, along_z, high] = corners.map(|it| self.to_local(it.as_dvec2(), self.height(it).into()));
        [[low, high, along_x], [low, along_z, high]]
    }

    /// The rectangle of all samples.
    pub fn all(&self) -> SampleRect {
        SampleRect { min: UVec2::ZERO, max: self.cells }
    }

    /// The smallest rectangle around the samples that differ in `other`, a grid of the same size. `None` if none do.
    pub fn differences(&self, other: &Grid) -> Option<SampleRect> {
        debug_assert_eq!(self.cells, other.cells, "only grids of the same size can be compared");
        let row_length = self.cells.x + 1;
        let sample_at = |index: usize| uvec2(index as u32 % row_length, index as u32 / row_length);
        SampleRect::around(self.heights.differences(other.heights).map(sample_at))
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
    /// The smallest rectangle around these samples. `None` if there are none.
    pub fn around(samples: impl Iterator<Item = UVec2>) -> Option<Self> {
        samples.map(|sample| Self { min: sample, max: sample }).reduce(Self::union)
    }

    /// The smallest rectangle around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The samples, row by row.
    pub fn iter(self) -> impl Iterator<Item = UVec2> {
        self.rows().flat_map(move |row| (self.min.x..self.max.x + 1).map(move |column| uvec2(column, row)))
    }

    fn rows(self) -> RangeInclusive<u32> {
        self.min.y..=self.max.y
    }

    /// The rectangle with `by` more samples on each side. It stops at zero, but may pass the grid's far edges.
    pub fn expanded(self, by: u32) -> Self {
        Self { min: self.min.saturating_sub(UVec2::splat(by)), max: self.max + by }
    }

    /// Whether the two rectangles share a sample.
    pub fn intersects(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

impl Terrain {
    /// The ground's height at a point (X, Z) in the entity's local space, before its scale. `None` outside the terrain.
    pub fn height_at(&self, point: DVec2) -> Option<f64> {
        let grid = Grid::of(self);
        let position = grid.to_grid(point);
        grid.contains(position).then(|| grid.interpolated_height(position, 1))
    }
}
