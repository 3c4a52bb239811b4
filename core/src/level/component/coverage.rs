//! Which parts of a terrain something covers.

use crate::format::fields::declare::record;
use crate::format::fields::{Field, FieldErrors, Rules, Unit};
use crate::format::paint::Paint;

record! {
    /// Which parts of a terrain something covers: a rule that follows the ground, and what was painted over the rule.
    pub struct Coverage {
        /// Whether it covers the ground that fits the heights and slopes. If not, it is only where it was painted.
        by_rule: bool = false, optional();
        /// The lowest and the highest ground that it covers in full, above the terrain's own origin.
        height_m: [f32; 2] = Coverage::ANY_HEIGHT_M, unit(Unit::Metres), optional();
        /// How far below and above those heights it thins out, along a ragged edge.
        height_blend_m: f32 = 4.0, unit(Unit::Metres), not_negative(), optional();
        /// The gentlest and the steepest ground that it covers in full: 0 is level and 90 is a wall.
        slope_deg: [f32; 2] = Coverage::ANY_SLOPE_DEG, unit(Unit::Degrees), within(0.0, 90.0), optional();
        /// How far outside those slopes it thins out, along a ragged edge.
        slope_blend_deg: f32 = 8.0, unit(Unit::Degrees), within(0.0, 90.0), optional();
        /// How much of the ground that fits the rule is left bare, in random patches.
        patchiness: f32 = 0.0, within(0.0, 1.0), optional();
        /// About how wide a patch is. It also sets the size of the bays in a ragged edge.
        patch_size_m: f32 = 20.0, unit(Unit::Metres), within(0.01, 100_000.0), optional();
        /// The same seed gives the same patches and edges.
        seed: u32 = 1, optional();
        /// Where a brush has added to the rule, or taken from it.
        paint: Paint = Paint::default(), optional();
    }
}

impl Coverage {
    /// The `height_m` that sets no limit.
    pub const ANY_HEIGHT_M: [f32; 2] = [-100_000.0, 100_000.0];
    /// The `slope_deg` that sets no limit.
    pub const ANY_SLOPE_DEG: [f32; 2] = [0.0, 90.0];

    /// A rule that covers all the ground. Narrow its heights and slopes from there.
    pub fn everywhere() -> Self {
        Self { by_rule: true, ..Self::default() }
    }
}

impl Rules for Coverage {
    fn check(&self, errors: &mut FieldErrors) {
        for (key, [from, to]) in [("height_m", self.height_m), ("slope_deg", self.slope_deg)] {
            if from > to {
                errors.add(key, format!("must have the lower number first, and runs from {from} to {to}"));
            }
        }
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        (self.by_rule || matches!(field.key, "by_rule" | "paint")).then_some(*field)
    }
}
