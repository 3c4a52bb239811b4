//! The settings of the terrain brush.

use crate::action::BrushMode;

/// The brush as the user has set it. It belongs to the editor, and is not saved with the level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BrushSettings {
    pub mode: BrushMode,
    /// In world space.
    pub radius_m: f64,
    pub strength: f64,
}

impl Default for BrushSettings {
    fn default() -> Self {
        Self { mode: BrushMode::Raise, radius_m: 5.0, strength: 0.5 }
    }
}
