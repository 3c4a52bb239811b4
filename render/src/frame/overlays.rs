//! What an editor asks to have drawn over the level. The `overlay` module draws it.

use glam::DVec3;

/// What an editor draws over the level. By default, only the outline of any selection.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlays {
    /// Lines every 1, 10 and 100 m on the plane y = 0, hidden by what stands in front.
    pub ground_grid: bool,
    /// Lines every 1 and 10 m over terrain.
    pub terrain_grid: bool,
    /// A ring on terrain.
    pub brush: Option<BrushRing>,
    /// The colour of the outline and the ring, in sRGB.
    pub selection_color: [u8; 3],
    /// The width of the outline and the ring, from 1 to 8 pixels.
    pub line_width_px: u32,
}

impl Default for Overlays {
    fn default() -> Self {
        Self { ground_grid: false, terrain_grid: false, brush: None, selection_color: [255, 160, 40], line_width_px: 2 }
    }
}

/// Where a terrain brush would act.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BrushRing {
    /// The centre, in world space.
    pub center: DVec3,
    /// The radius, measured horizontally.
    pub radius_m: f32,
}

impl BrushRing {
    /// A ring of `radius_m` around `center`.
    pub fn new(center: DVec3, radius_m: f32) -> Self {
        Self { center, radius_m }
    }
}
