//! How much detail each chunk gets. It depends on the terrain and the viewer alone, never on what was drawn before,
//! so a view always settles on the same picture.

use glam::DVec3;
use jarvig_core::Pose;
use jarvig_core::component::Terrain;
use jarvig_core::internal::terrain::Grid;

use super::layout::{ChunkKey, ChunkLayout, Measure};
use super::relief::Relief;

/// The ground may stray from its samples by this much on screen.
const GROUND_ERROR_PX: f64 = 1.0;
/// Quads smaller than this on screen are not divided, whatever is lost. This bounds the work for any settings.
const SMALLEST_GROUND_QUAD_PX: f64 = 3.0;
const SMALLEST_RELIEF_QUAD_PX: f64 = 6.0;
/// Vertices closer than this share of the terrain's side would be moved by f32 rounding.
const FINEST_PITCH: f64 = 1.0 / (1 << 18) as f64;
/// Distance does not thin out an orthographic view's chunks, so there the relief ends this far to the side.
const ORTHOGRAPHIC_REACH_PX: f64 = 2048.0;
/// The relief fades out over this share of its distance, in steps.
const FADE_SHARE: f64 = 0.5;
const FADE_STEPS: std::ops::RangeInclusive<f64> = 2.0..=16.0;
/// The steps are sized for a 60° view 1,080 pixels high, so that resizing a window rebuilds nothing.
const USUAL_FOCAL_PX: f64 = 935.0;

/// How large things look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Magnification {
    /// The pixels that a metre covers at a distance of one metre.
    Perspective(f64),
    /// The pixels that a metre covers at any distance.
    Orthographic(f64),
}

/// Who is looking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    /// In the world.
    pub position: DVec3,
    /// How large things look to it.
    pub magnification: Magnification,
    /// Whether distant ground may be drawn with fewer triangles.
    pub lod: bool,
}

/// What one viewer needs of a chunk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Need {
    /// Whether its children are to be drawn in its place.
    pub split: bool,
    /// How much of the relief it is to carry, from 0 to 1.
    pub relief: f32,
    /// How large its quads look. The larger, the more urgent it is.
    pub quad_px: f64,
}

/// The rules of detail for one terrain and one viewer.
pub struct Detail<'a> {
    terrain: &'a Terrain,
    grid: Grid<'a>,
    layout: ChunkLayout,
    relief: Option<Relief>,
    viewer: Viewer,
    /// The viewer in the entity's frame, in the world's metres.
    eye: DVec3,
    scale: DVec3,
}

impl<'a> Detail<'a> {
    /// For a terrain whose entity has this pose and scale.
    pub fn new(terrain: &'a Terrain, pose: Pose, scale: DVec3, viewer: Viewer) -> Self {
        let eye = pose.rotation.conjugate() * (viewer.position - pose.position);
        Self {
            terrain,
            grid: Grid::of(terrain),
            layout: ChunkLayout::of(terrain),
            relief: Relief::of(terrain),
            viewer,
            eye,
            scale,
        }
    }

    /// What the viewer needs of this chunk.
    pub fn need(&self, key: ChunkKey, measure: Measure) -> Need {
        let [low, high] = self.layout.corners(key);
        let [low, high] = [(low, measure.range.x), (high, measure.range.y)]
            .map(|(place, height)| self.grid.point_at(place, height.into()) * self.scale);
        let gap = self.eye.max(low.min(high)).min(low.max(high)) - self.eye;
        let distance = gap.length();
        let (px_per_m, in_reach) = match self.viewer.magnification {
            Magnification::Perspective(focal) => (focal / distance.max(1e-9), true),
            Magnification::Orthographic(px_per_m) => {
                (px_per_m, gap.with_y(0.0).length() * px_per_m < ORTHOGRAPHIC_REACH_PX)
            }
        };
        let pitch_m = key.pitch() * self.grid.spacing;
        let quad_px = pitch_m * self.scale.x.abs().max(self.scale.z.abs()) * px_per_m;
        let rise_px = self.scale.y.abs() * px_per_m;

        let full_ground = !(self.viewer.lod && self.terrain.lod);
        let ground_strays = f64::from(measure.error) * rise_px > GROUND_ERROR_PX && quad_px > SMALLEST_GROUND_QUAD_PX;
        let mut need = Need { split: key.level > 0 && (full_ground || ground_strays), relief: 0.0, quad_px };
        if let Some(relief) = &self.relief {
            let share = self.relief_share(distance);
            let divisible = quad_px > SMALLEST_RELIEF_QUAD_PX
                && key.pitch() > FINEST_PITCH * f64::from(self.grid.cells.max_element());
            let lost_px = relief.height_lost(pitch_m) * share * rise_px;
            need.split |= divisible && lost_px > f64::from(self.terrain.einstein_error_px.max(0.0)) && in_reach;
            need.relief = if relief.shows_at(pitch_m) { share as f32 } else { 0.0 };
        }
        need
    }

    /// All of it nearby and none at its distance, in steps that each stay within its error in pixels.
    fn relief_share(&self, distance: f64) -> f64 {
        let reach = f64::from(self.terrain.einstein_distance_m);
        let height_px = f64::from(self.terrain.einstein_displacement_m) * USUAL_FOCAL_PX / (reach * (1.0 - FADE_SHARE));
        let steps = (height_px / f64::from(self.terrain.einstein_error_px))
            .ceil()
            .max(*FADE_STEPS.start())
            .min(*FADE_STEPS.end());
        (((reach - distance) / (reach * FADE_SHARE)).clamp(0.0, 1.0) * steps).ceil() / steps
    }
}
