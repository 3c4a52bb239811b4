//! What an editor asks to have drawn over the level. The `overlay` module draws it.

use glam::DVec3;

/// What an editor draws over the level. By default, only the outline of any selection.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlays {
    /// Lines on the plane y = 0, hidden by what stands in front.
    pub ground_grid: bool,
    /// The distance between its finest lines. It is clamped to between a millimetre and a kilometre.
    pub grid_step_m: f64,
    /// For an orthographic view: darkens what lies further from the near plane, and draws a line at each step in depth.
    /// That makes a plan readable without light.
    pub depth_cues: bool,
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
        Self {
            ground_grid: false,
            grid_step_m: 1.0,
            depth_cues: false,
            terrain_grid: false,
            brush: None,
            selection_color: [255, 160, 40],
            line_width_px: 2,
        }
    }
}

impl Overlays {
    /// The spacing of the ground grid's finest lines, and of its stronger ones. Those are a metre apart if that is a
    /// whole number of steps. Still stronger ones are 10 and 100 times as far apart.
    pub(crate) fn grid_spacings_m(&self) -> [f64; 2] {
        let step_m = if self.grid_step_m.is_nan() { 1.0 } else { self.grid_step_m.clamp(1e-3, 1e3) };
        let divides_a_metre = (step_m.recip().round() * step_m - 1.0).abs() < 1e-9;
        [step_m, if divides_a_metre { 1.0 } else { step_m }]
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
