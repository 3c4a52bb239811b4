//! What a level asks of the picture once it is lit: bloom and exposure.

use crate::format::fields::declare::record;
use crate::format::fields::{Field, Rules};

record! {
    /// The glow round bright things. It moves light and adds none.
    pub struct Bloom {
        /// Whether bright things glow.
        enabled: bool = false, optional();
        /// The share of each pixel's light that is spread out.
        amount: f32 = 0.05, within(0.0, 1.0), optional();
        /// The glow is tight at 0, and at 1 it reaches across the picture.
        spread: f32 = 0.6, within(0.0, 1.0), optional();
    }
}

impl Rules for Bloom {
    fn for_inspector(&self, field: &Field) -> Option<Field> {
        (self.enabled || field.key == "enabled").then_some(*field)
    }
}

record! {
    /// How bright the picture is. Each stop doubles it. A view's own exposure is added on top.
    pub struct Exposure {
        /// Whether it adapts to what is in view, as an eye does.
        automatic: bool = false, optional();
        /// The stops that are added, whether it adapts or not.
        compensation_ev: f32 = 0.0, within(-16.0, 16.0), optional();
        /// The most stops by which it brightens a dark view. This keeps a night dark.
        max_brighten_ev: f32 = 3.0, within(0.0, 16.0), optional();
        /// The most stops by which it darkens a bright view.
        max_darken_ev: f32 = 16.0, within(0.0, 16.0), optional();
        /// The seconds in which it adapts two thirds of the way.
        adaptation_s: f32 = 0.6, zero_means("At Once"), within(0.0, 60.0), optional();
    }
}

impl Rules for Exposure {
    fn for_inspector(&self, field: &Field) -> Option<Field> {
        (self.automatic || matches!(field.key, "automatic" | "compensation_ev")).then_some(*field)
    }
}
