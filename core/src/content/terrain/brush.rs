//! Sculpting: what one moment of a brush does to the heights under it.

use glam::{DVec2, UVec2};

use super::grid::{Grid, SampleRect};
use crate::level::component::Terrain;

/// At full strength the ground under the centre rises by this many radii a second, so that a stroke makes the same
/// shape at any size.
const RADII_PER_SECOND: f64 = 0.5;
/// At full strength, smoothing and flattening close the gap to their target at this rate a second.
const BLEND_RATE: f64 = 12.0;
/// Smoothing compares with the ground this share of the radius away, so that a wide brush removes wide bumps.
const SMOOTHING_REACH: f64 = 0.15;

/// What a brush does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BrushKind {
    /// Lifts the ground, up to the terrain's `height_max`.
    Raise,
    /// Sinks it, down to `height_min`.
    Lower,
    /// Evens out bumps.
    Smooth,
    /// Brings it to this height.
    Flatten(f32),
}

/// A round brush that is strongest at its centre and fades to nothing at its rim.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Brush {
    /// What it does.
    pub kind: BrushKind,
    /// In the entity's frame, before its scale. It is held to [`Brush::radius_range`].
    pub radius_m: f64,
    /// How fast it works, from 0 to 1.
    pub strength: f64,
}

impl Brush {
    /// A brush of half strength.
    pub fn new(kind: BrushKind, radius_m: f64) -> Self {
        Self { kind, radius_m, strength: 0.5 }
    }

    /// From one cell, so that it always reaches a sample, to 96 cells, so that a step is always quick.
    pub fn radius_range(terrain: &Terrain) -> std::ops::RangeInclusive<f64> {
        f64::from(terrain.spacing_m)..=96.0 * f64::from(terrain.spacing_m)
    }

    /// Works for `seconds` over a point (X, Z) of the entity's frame.
    pub fn apply(&self, terrain: &mut Terrain, center: DVec2, seconds: f64) {
        let limits = Self::radius_range(terrain);
        let radius_m = self.radius_m.max(*limits.start()).min(*limits.end());
        let effort = self.strength.clamp(0.0, 1.0) * seconds.max(0.0);
        let grid = Grid::of(terrain);
        let (center, radius) = (grid.place_of(center), radius_m / grid.spacing);
        let under =
            SampleRect { min: (center - radius).ceil().as_uvec2(), max: (center + radius).as_uvec2().min(grid.cells) };
        let reach = ((radius * SMOOTHING_REACH) as u32).max(1);
        let rise = effort * RADII_PER_SECOND * radius_m;
        let blend = 1.0 - (-effort * BLEND_RATE).exp();

        // Writing into a copy keeps smoothing from reading its own results.
        let mut heights = terrain.heights.clone();
        for sample in under.iter() {
            let inside = 1.0 - sample.as_dvec2().distance_squared(center) / (radius * radius);
            let Some(old) = terrain.heights.get(grid.index(sample)).filter(|_| inside > 0.0) else { continue };
            let change = match self.kind {
                BrushKind::Raise => rise,
                BrushKind::Lower => -rise,
                BrushKind::Smooth => blend * (mean_around(&grid, sample, reach) - f64::from(old)),
                BrushKind::Flatten(height) => blend * (f64::from(height) - f64::from(old)),
            };
            let new = (f64::from(old) + change * inside * inside) as f32;
            if !new.is_nan() {
                // A file may hold samples outside the limits. They are not pushed further, nor snapped back.
                heights.set(grid.index(sample), new.max(terrain.height_min.min(old)).min(terrain.height_max.max(old)));
            }
        }
        terrain.heights = heights;
    }
}

/// The sample's next neighbours count too, or bumps that repeat every `reach` cells would never go.
fn mean_around(grid: &Grid, sample: UVec2, reach: u32) -> f64 {
    let cross = |reach: u32| {
        // Equally far each way, so that an even slope stays as it is up to the rim.
        let reach = UVec2::splat(reach).min(sample).min(grid.cells - sample);
        let (along_x, along_z) = (reach.with_y(0), reach.with_x(0));
        [sample - along_x, sample + along_x, sample - along_z, sample + along_z].map(|at| f64::from(grid.height(at)))
    };
    (cross(1).iter().chain(&cross(reach)).sum::<f64>() + 2.0 * f64::from(grid.height(sample))) / 10.0
}
