//! Snapping: the steps in which a drag moves, rotates and scales.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snapping {
    pub on: bool,
    pub metres: f64,
    pub degrees: f64,
    pub factor: f64,
}

impl Default for Snapping {
    fn default() -> Self {
        Self { on: false, metres: 0.25, degrees: 15.0, factor: 0.25 }
    }
}

impl Snapping {
    /// The steps to use now. Holding Ctrl inverts whether snapping is on.
    ///
    /// Without snapping there are still steps, too fine to see, so that a level's numbers stay short.
    pub fn steps(self, modifiers: egui::Modifiers, metres_per_point: f64) -> Self {
        if self.on != modifiers.command {
            return Self { on: true, ..self };
        }
        Self { on: false, metres: 10_f64.powf(metres_per_point.max(1e-6).log10().floor()), degrees: 0.1, factor: 0.01 }
    }
}

/// The nearest multiple of `step`.
pub fn snap(value: f64, step: f64) -> f64 {
    jarvig_core::internal::compose::trim_rounding_error((value / step).round() * step)
}
