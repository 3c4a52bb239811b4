//! Painting: how one time step of a brush changes the paint under it.

use glam::{DVec2, UVec2};

use super::brush::Brush;
use super::grid::{Grid, SampleRect};
use super::noise::smoothstep;
use crate::level::component::{Coverage, Paint, Terrain};

/// At full strength, the ground under the centre is fully covered after this long.
const SECONDS_TO_COVER: f64 = 0.1;
/// The part of the radius over which the brush fades out.
const SOFT_RIM: f64 = 0.6;

/// What a paint brush does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PaintKind {
    /// Covers the ground, whatever the rule says.
    Paint,
    /// Clears the ground, whatever the rule says.
    Erase,
    /// Takes away what was painted and erased, so that the rule decides again.
    Rule,
}

/// A round brush for a [`Coverage`]. Its rim stays soft however long it is held.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PaintBrush {
    /// The operation that the brush applies.
    pub kind: PaintKind,
    /// The radius in the terrain's local space, before its scale. It is clamped to [`Brush::radius_range`].
    pub radius_m: f64,
    /// How fast the brush works, from 0 to 1.
    pub strength: f64,
}

impl PaintBrush {
    /// A brush of half strength.
    pub fn new(kind: PaintKind, radius_m: f64) -> Self {
        Self { kind, radius_m, strength: 0.5 }
    }

    /// Applies the brush to a coverage of `terrain` for `seconds` at `center`, a point (X, Z) in the terrain's local
    /// space. Paint that is empty, or coarser than the terrain, first gets the terrain's cells.
    pub fn apply(&self, coverage: &mut Coverage, terrain: &Terrain, center: DVec2, seconds: f64) {
        let dab = Dab::new(self, terrain, &coverage.paint, center, seconds);
        let by_rule = coverage.by_rule;
        dab.apply(&mut coverage.paint, |_, old, touch| match self.kind {
            PaintKind::Paint => touch.covering(old),
            PaintKind::Erase if by_rule => -touch.covering(-old),
            PaintKind::Erase if old < 0 => old,
            PaintKind::Erase | PaintKind::Rule => touch.fading(old),
        });
    }

    /// Applies the brush to one of the terrain's `material_layers`. It does nothing if there is no such layer.
    ///
    /// Painting also clears the later layers where they would hide this one, and [`PaintKind::Rule`] takes that back.
    pub fn apply_to_layer(&self, terrain: &mut Terrain, layer: usize, center: DVec2, seconds: f64) {
        let mut layers = std::mem::take(&mut terrain.material_layers);
        if let Some((painted, above)) = layers.get_mut(layer..).and_then(<[_]>::split_first_mut) {
            if layer > 0 {
                self.apply(&mut painted.coverage, terrain, center, seconds);
            }
            for coverage in above.iter_mut().map(|layer| &mut layer.coverage) {
                let dab = Dab::new(self, terrain, &coverage.paint, center, seconds);
                match self.kind {
                    PaintKind::Paint => dab.clear(coverage, &Grid::of(terrain)),
                    PaintKind::Rule => dab.apply(&mut coverage.paint, |_, old, touch| touch.fading(old).max(old)),
                    PaintKind::Erase => {}
                }
            }
        }
        terrain.material_layers = layers;
    }
}

/// One application of a brush, in the cells of the paint that it changes.
struct Dab {
    cells: UVec2,
    center: DVec2,
    radii: DVec2,
    /// The most that it changes a sample.
    step: f64,
}

impl Dab {
    fn new(brush: &PaintBrush, terrain: &Terrain, paint: &Paint, center: DVec2, seconds: f64) -> Self {
        let limits = Brush::radius_range(terrain);
        let radius_m = brush.radius_m.max(*limits.start()).min(*limits.end());
        let grid = Grid::of(terrain);
        let cells = Paint::finest_cells([paint]).max(grid.cells);
        let scale = cells.as_dvec2() / grid.cells.as_dvec2();
        let effort = brush.strength.clamp(0.0, 1.0) * seconds.max(0.0);
        let step = f64::from(Paint::ON) * effort / SECONDS_TO_COVER;
        Self { cells, center: grid.to_grid(center) * scale, radii: radius_m / grid.spacing * scale, step }
    }

    fn footprint(&self) -> SampleRect {
        let min = (self.center - self.radii).ceil().as_uvec2().min(self.cells);
        SampleRect { min, max: (self.center + self.radii).as_uvec2().min(self.cells) }
    }

    /// Gives each sample under the brush the value that `change` makes of its old one. Paint that it leaves as it was
    /// keeps its cells.
    fn apply(&self, paint: &mut Paint, mut change: impl FnMut(UVec2, i8, Touch) -> i8) {
        let mut painted = paint.resampled(self.cells);
        let mut has_changed = false;
        for sample in self.footprint().iter() {
            let distance = ((sample.as_dvec2() - self.center) / self.radii).length();
            let pressure = smoothstep((1.0 - distance) / SOFT_RIM);
            if pressure > 0.0 && self.step > 0.0 {
                let old = painted.get(sample.into());
                let new = change(sample, old, Touch { pressure, step: (self.step * pressure).ceil() });
                painted.set(sample.into(), new);
                has_changed |= new != old;
            }
        }
        if has_changed {
            *paint = painted;
        }
    }

    /// Erases a coverage only where it can show. That keeps its paint small, and out of the way of other people's.
    fn clear(&self, coverage: &mut Coverage, grid: &Grid) {
        if !coverage.by_rule && coverage.paint.is_empty() {
            return;
        }
        let within_paint = |rect: SampleRect| SampleRect { max: rect.max.min(self.cells), ..rect };
        let area = within_paint(self.footprint().expanded(1));
        let scale = grid.cells.as_dvec2() / self.cells.as_dvec2();
        let fits: Vec<bool> = area.iter().map(|sample| grid.fit(coverage, sample.as_dvec2() * scale) > 0.0).collect();
        let fits_at =
            |at: UVec2| fits[((at.y - area.min.y) * (area.max.x - area.min.x + 1) + at.x - area.min.x) as usize];
        self.apply(&mut coverage.paint, |sample, old, touch| {
            // The rule is read between the samples too, so a sample beside one that fits is also cleared.
            if within_paint(SampleRect { min: sample, max: sample }.expanded(1)).iter().any(fits_at) {
                -touch.covering(-old)
            } else {
                touch.fading(old).min(old)
            }
        });
    }
}

/// How a dab touches one sample.
#[derive(Clone, Copy)]
struct Touch {
    /// 1 near the brush's centre and 0 at its rim. It limits how far the sample can be taken.
    pressure: f64,
    step: f64,
}

impl Touch {
    /// The sample, moved towards [`Paint::ON`].
    fn covering(self, old: i8) -> i8 {
        let limit = (f64::from(Paint::ON) * self.pressure).round();
        ((f64::from(old) + self.step).min(limit) as i8).max(old)
    }

    /// The sample, moved towards 0.
    fn fading(self, old: i8) -> i8 {
        let limit = (f64::from(Paint::ON) * (1.0 - self.pressure)).round();
        old.signum() * ((f64::from(old.abs()) - self.step).max(limit) as i8).min(old.abs())
    }
}
