//! Sculpting: how one time step of a brush changes the heights under it.

use std::ops::RangeInclusive;

use glam::{DVec2, UVec2};

use super::grid::{Grid, SampleRect};
use crate::level::component::Terrain;

/// At full strength the ground under the centre rises by this many radii a second, so that a stroke makes the same
/// shape at any size.
const RADII_PER_SECOND: f64 = 0.5;
/// At full strength, smoothing and flattening approach their target exponentially, at this rate per second.
const BLEND_RATE: f64 = 12.0;
/// Smoothing averages samples that are this fraction of the radius away, so that a wide brush removes wide bumps.
const SMOOTHING_OFFSET: f64 = 0.15;

/// What a brush does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BrushKind {
    /// Lifts the ground, up to the terrain's `height_max`.
    Raise,
    /// Lowers the ground, down to `height_min`.
    Lower,
    /// Evens out bumps.
    Smooth,
    /// Moves the ground towards this height.
    Flatten(f32),
}

/// A round brush that is strongest at its centre and fades to nothing at its rim.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Brush {
    /// The operation that the brush applies.
    pub kind: BrushKind,
    /// The radius in the entity's local space, before its scale. [`Brush::apply`] clamps it to [`Brush::radius_range`].
    pub radius_m: f64,
    /// How fast the brush works, from 0 to 1.
    pub strength: f64,
}

impl Brush {
    /// A brush of half strength.
    pub fn new(kind: BrushKind, radius_m: f64) -> Self {
        Self { kind, radius_m, strength: 0.5 }
    }

    /// The radii allowed on this terrain, in metres: from one cell, so that the brush always covers a sample, to 96
    /// cells, so that applying it is always quick.
    pub fn radius_range(terrain: &Terrain) -> RangeInclusive<f64> {
        f64::from(terrain.spacing_m)..=96.0 * f64::from(terrain.spacing_m)
    }

    /// Applies the brush for `seconds` at `center`, a point (X, Z) in the entity's local space.
    pub fn apply(&self, terrain: &mut Terrain, center: DVec2, seconds: f64) {
        let limits = Self::radius_range(terrain);
        let radius_m = self.radius_m.max(*limits.start()).min(*limits.end());
        let effort = self.strength.clamp(0.0, 1.0) * seconds.max(0.0);
        let grid = Grid::of(terrain);
        let center_in_cells = grid.to_grid(center);
        let radius_in_cells = radius_m / grid.spacing;
        let footprint = SampleRect {
            min: (center_in_cells - radius_in_cells).ceil().as_uvec2(),
            max: (center_in_cells + radius_in_cells).as_uvec2().min(grid.cells),
        };
        let smoothing_offset = ((radius_in_cells * SMOOTHING_OFFSET) as u32).max(1);
        let rise = effort * RADII_PER_SECOND * radius_m;
        let blend = 1.0 - (-effort * BLEND_RATE).exp();

        // Writing into a copy keeps smoothing from reading its own results.
        let mut heights = terrain.heights.clone();
        for sample in footprint.iter() {
            let distance_squared = sample.as_dvec2().distance_squared(center_in_cells);
            let falloff = 1.0 - distance_squared / (radius_in_cells * radius_in_cells);
            let Some(old) = terrain.heights.get(grid.index(sample)).filter(|_| falloff > 0.0) else { continue };
            let change = match self.kind {
                BrushKind::Raise => rise,
                BrushKind::Lower => -rise,
                BrushKind::Smooth => blend * (mean_around(&grid, sample, smoothing_offset) - f64::from(old)),
                BrushKind::Flatten(height) => blend * (f64::from(height) - f64::from(old)),
            };
            let new = (f64::from(old) + change * falloff * falloff) as f32;
            if !new.is_nan() {
                // A file may hold samples outside the limits. They are not pushed further, nor snapped back.
                let lowest = terrain.height_min.min(old);
                let highest = terrain.height_max.max(old);
                heights.set(grid.index(sample), new.max(lowest).min(highest));
            }
        }
        terrain.heights = heights;
    }
}

/// The weighted mean of a sample and its neighbours along X and Z, both one cell and `offset` cells away.
///
/// Without the adjacent neighbours, bumps that repeat every `offset` cells would never be smoothed.
fn mean_around(grid: &Grid, sample: UVec2, offset: u32) -> f64 {
    let neighbours = |offset: u32| {
        // The offset is the same in both directions, so that an even slope is unchanged right up to the edge.
        let offset = UVec2::splat(offset).min(sample).min(grid.cells - sample);
        let along_x = offset.with_y(0);
        let along_z = offset.with_x(0);
        [sample - along_x, sample + along_x, sample - along_z, sample + along_z].map(|at| f64::from(grid.height(at)))
    };
    let neighbour_sum = neighbours(1).iter().chain(&neighbours(offset)).sum::<f64>();
    (neighbour_sum + 2.0 * f64::from(grid.height(sample))) / 10.0
}
