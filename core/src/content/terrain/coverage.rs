//! How much of the ground a coverage covers, and how a terrain's layers share it.
//!
//! Servers and clients place solid things from these numbers, so they must have the same bits on every machine. Only
//! `+`, `-`, `*`, `/` and `sqrt` are used, which IEEE 754 defines exactly.

use glam::{DVec2, UVec2};

use super::grid::{Grid, SampleRect};
use super::noise::{clouds, smoothstep};
use crate::level::component::{Coverage, Paint, Terrain, TerrainLayer};
use crate::limits::TERRAIN_LAYERS;

/// The part of a blend over which one place fades. Noise moves the fade about in the rest.
const FADE: f64 = 0.45;
/// The bays of a ragged edge are this much of a patch.
const BAY_SIZE: f64 = 0.6;
/// How much of the noise's range the rim of a patch takes.
const PATCH_RIM: f64 = 0.25;

impl Coverage {
    /// How much of the ground it covers, from 0 to 1, at a point (X, Z) in the terrain's local space, before its scale.
    /// It is 0 outside the terrain. The result has the same bits on every machine.
    pub fn at(&self, terrain: &Terrain, point: DVec2) -> f32 {
        let grid = Grid::of(terrain);
        let position = grid.to_grid(point);
        if grid.contains(position) { grid.coverage(self, position) } else { 0.0 }
    }
}

impl Terrain {
    /// How much of each of its `material_layers` shows at a point (X, Z) in the entity's local space, before its scale.
    ///
    /// The weights add up to 1, and with no layers the first is 1. Outside the terrain they are those of its edge.
    pub fn layer_weights(&self, point: DVec2) -> [f32; TERRAIN_LAYERS] {
        let grid = Grid::of(self);
        let nearest = |position: f64, cells: u32| position.max(0.0).min(cells.into());
        let position = grid.to_grid(point);
        let position = DVec2::new(nearest(position.x, grid.cells.x), nearest(position.y, grid.cells.y));
        grid.layer_weights(&self.material_layers, position)
    }
}

impl Grid<'_> {
    /// [`Coverage::at`], at a grid position inside the grid.
    #[inline]
    pub fn coverage(&self, coverage: &Coverage, position: DVec2) -> f32 {
        let paint = coverage.paint.interpolated(position, self.cells) / f64::from(Paint::ON);
        let rule = if paint.abs() < 1.0 { self.rule(coverage, position) } else { 0.0 };
        (if paint < 0.0 { rule * (1.0 + paint) } else { rule + (1.0 - rule) * paint }) as f32
    }

    /// [`Terrain::layer_weights`], at a grid position inside the grid.
    #[inline]
    pub fn layer_weights(&self, layers: &[TerrainLayer], position: DVec2) -> [f32; TERRAIN_LAYERS] {
        let mut weights = [0.0; TERRAIN_LAYERS];
        let mut uncovered = 1.0;
        for (weight, layer) in weights.iter_mut().zip(layers).skip(1).rev() {
            if uncovered > 0.0 {
                *weight = uncovered * self.coverage(&layer.coverage, position);
                uncovered -= *weight;
            }
        }
        weights[0] = uncovered;
        weights
    }

    /// A rectangle of this grid's samples, outside which the two paints are the same. `None` if they are equal.
    pub fn paint_differences(&self, one: &Paint, other: &Paint) -> Option<SampleRect> {
        if one == other {
            return None;
        }
        let cells = Paint::finest_cells([one, other]);
        if [one, other].iter().any(|paint| !paint.is_empty() && UVec2::from(paint.cells()) != cells) {
            return Some(self.all());
        }
        let [one, other] = [one, other].map(|paint| paint.resampled(cells));
        let changed = SampleRect::around(one.differences(&other).map(|index| one.sample_of(index)))?;
        // A sample's paint fades out at its neighbours.
        let SampleRect { min, max } = changed.expanded(1);
        let max = (max * self.cells + cells - 1) / cells;
        Some(SampleRect { min: min * self.cells / cells, max: max.min(self.cells) })
    }

    /// As [`Self::paint_differences`], and everything if the rules differ. The heights are taken to be the same.
    pub fn coverage_differences(&self, one: &Coverage, other: &Coverage) -> Option<SampleRect> {
        let has_same_rule = *one == Coverage { paint: one.paint.clone(), ..other.clone() };
        if has_same_rule { self.paint_differences(&one.paint, &other.paint) } else { Some(self.all()) }
    }

    #[inline]
    fn rule(&self, coverage: &Coverage, position: DVec2) -> f64 {
        let fit = self.fit(coverage, position);
        let bare = f64::from(coverage.patchiness);
        if fit == 0.0 || bare <= 0.0 {
            return fit;
        }
        if bare >= 1.0 {
            return 0.0;
        }
        let rim = PATCH_RIM.min(2.0 * bare).min(2.0 * (1.0 - bare));
        fit * smoothstep(0.5 + (self.noise(coverage, position, 1.0, 0) - bare) / rim)
    }

    /// How well the ground fits the rule's heights and slopes, before any patches are taken away.
    #[inline]
    pub(super) fn fit(&self, coverage: &Coverage, position: DVec2) -> f64 {
        if !coverage.by_rule {
            return 0.0;
        }
        let noise = |stream| self.noise(coverage, position, BAY_SIZE, stream);
        let mut fit = 1.0;
        if coverage.height_m != Coverage::ANY_HEIGHT_M {
            fit =
                within(self.interpolated_height(position, 1), coverage.height_m, coverage.height_blend_m, || noise(1));
        }
        if fit > 0.0 && coverage.slope_deg != Coverage::ANY_SLOPE_DEG {
            let slope = self.smooth_slope(position);
            let degrees = degrees_of_rise((slope.x * slope.x + slope.y * slope.y).sqrt());
            fit *= within(degrees, coverage.slope_deg, coverage.slope_blend_deg, || noise(2));
        }
        fit
    }

    /// Noise whose features are `size` patches wide. Each `stream` is unrelated to the others.
    #[inline]
    fn noise(&self, coverage: &Coverage, position: DVec2, size: f64, stream: u32) -> f64 {
        let point = self.to_local(position, 0.0) / (size * f64::from(coverage.patch_size_m));
        clouds(point.x, point.z, coverage.seed ^ stream.wrapping_mul(0x2545_f491))
    }
}

/// 1 from `from` to `to`, and 0 further than `blend` outside them. Between those, `noise` says where it fades.
#[inline]
fn within(value: f64, [from, to]: [f32; 2], blend: f32, noise: impl FnOnce() -> f64) -> f64 {
    let outside = (f64::from(from) - value).max(value - f64::from(to));
    if outside <= 0.0 {
        1.0
    } else if outside < f64::from(blend) {
        1.0 - smoothstep((outside / f64::from(blend) - noise() * (1.0 - FADE)) / FADE)
    } else {
        0.0
    }
}

/// The arctangent of a rise that is not negative, in degrees, to within 0.001.
#[inline]
fn degrees_of_rise(rise: f64) -> f64 {
    let of_half_angle = |tangent: f64| tangent / (1.0 + (1.0 + tangent * tangent).sqrt());
    let tangent = of_half_angle(of_half_angle(rise.min(1e9)));
    let square = tangent * tangent;
    let series = [9.0, 7.0, 5.0, 3.0, 1.0].iter().fold(1.0 / 11.0, |sum, odd| 1.0 / odd - square * sum);
    4.0 * tangent * series * (180.0 / std::f64::consts::PI)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arctangent_matches_the_library_and_never_passes_a_right_angle() {
        for rise in (0..900).map(|tenths| (f64::from(tenths) / 10.0).to_radians().tan()).chain([1e30, f64::INFINITY]) {
            assert!((degrees_of_rise(rise) - rise.atan().to_degrees()).abs() < 0.001, "{rise}");
            assert!(degrees_of_rise(rise) <= 90.0);
        }
    }
}
