//! Selects each chunk's LOD. The result depends only on the terrain and the viewer, never on what was drawn before, so
//! a view always settles on the same picture.

use glam::DVec3;
use jarvig_core::Pose;
use jarvig_core::component::Terrain;
use jarvig_core::internal::terrain::Grid;

use super::layout::{ChunkKey, ChunkLayout, ChunkMetrics};
use super::relief::Relief;

/// The screen-space error that the heightfield may have.
const GROUND_ERROR_PX: f64 = 1.0;
/// Quads that are smaller than this on screen are not split, whatever their error. This bounds the work for any
/// settings.
const SMALLEST_GROUND_QUAD_PX: f64 = 3.0;
const SMALLEST_RELIEF_QUAD_PX: f64 = 6.0;
/// Vertices closer than this share of the terrain's side would be moved by f32 rounding.
const FINEST_PITCH: f64 = 1.0 / (1 << 18) as f64;
/// An orthographic view's LOD does not fall with distance, so its relief ends this far to the side.
const ORTHOGRAPHIC_REACH_PX: f64 = 2048.0;
/// The relief fades out over this share of its distance, in steps.
const FADE_SHARE: f64 = 0.5;
const FADE_STEPS: std::ops::RangeInclusive<f64> = 2.0..=16.0;
/// The steps are sized for a 60° view 1,080 pixels high, so that resizing a window rebuilds nothing.
const USUAL_FOCAL_PX: f64 = 935.0;

/// How many pixels a metre covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Magnification {
    /// The pixels that a metre covers at a distance of one metre.
    Perspective(f64),
    /// The pixels that a metre covers at any distance.
    Orthographic(f64),
}

/// The camera, as LOD selection sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    /// The position, in world space.
    pub position: DVec3,
    /// The scale of its projection.
    pub magnification: Magnification,
    /// Whether distant ground may be drawn with fewer triangles.
    pub lod: bool,
}

/// The LOD that one viewer needs of a chunk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LodChoice {
    /// Whether its children are to be drawn in its place.
    pub split: bool,
    /// How much of the relief it is to carry, from 0 to 1.
    pub relief: f32,
    /// The size of its quads on screen. Larger quads have a higher priority.
    pub quad_px: f64,
}

/// Selects LODs for one terrain and one viewer.
pub struct LodSelector<'a> {
    terrain: &'a Terrain,
    grid: Grid<'a>,
    layout: ChunkLayout,
    relief: Option<Relief>,
    viewer: Viewer,
    /// The viewer's position along the entity's axes, without the entity's scale.
    eye: DVec3,
    scale: DVec3,
}

impl<'a> LodSelector<'a> {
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

    /// Selects the LOD of one chunk.
    pub fn select(&self, key: ChunkKey, metrics: ChunkMetrics) -> LodChoice {
        let [low, high] = self.layout.corners(key);
        let [low, high] = [(low, metrics.range.x), (high, metrics.range.y)]
            .map(|(place, height)| self.grid.to_local(place, height.into()) * self.scale);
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
        let error_is_visible =
            f64::from(metrics.error) * rise_px > GROUND_ERROR_PX && quad_px > SMALLEST_GROUND_QUAD_PX;
        let mut choice = LodChoice { split: key.level > 0 && (full_ground || error_is_visible), relief: 0.0, quad_px };
        if let Some(relief) = &self.relief {
            let share = self.relief_share(distance);
            let divisible = quad_px > SMALLEST_RELIEF_QUAD_PX
                && key.pitch() > FINEST_PITCH * f64::from(self.grid.cells.max_element());
            let lost_px = relief.height_lost(pitch_m) * share * rise_px;
            choice.split |= divisible && lost_px > f64::from(self.terrain.einstein_error_px.max(0.0)) && in_reach;
            choice.relief = if relief.shows_at(pitch_m) { share as f32 } else { 0.0 };
        }
        choice
    }

    /// The fraction of the relief at this distance: 1 nearby, and 0 at the terrain's draw distance for relief. It falls
    /// in steps, each of which stays within the allowed error in pixels.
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
