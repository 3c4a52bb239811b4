//! A reflection probe, which captures reflections and bounced light.

use crate::format::fields::declare::record;
use crate::format::fields::{Rules, Unit};

record! {
    /// Captures its surroundings, for reflections and bounced light nearby. Captures are never saved.
    pub struct ReflectionProbe {
        /// Whether it is used.
        enabled: bool = true;
        /// How far its influence reaches.
        radius_m: f64 = 10.0, unit(Unit::Metres), usually_not_negative();
        /// Multiplies the indirect light around it.
        intensity: f32 = 1.0, usually_not_negative();
        /// Where probes overlap, a higher priority wins.
        priority: i32 = 0;
        /// The side of each captured face. Only low quality captures.
        resolution: u32 = 64, unit(Unit::Texels), one_of(&[32, 64, 128, 256]);
    }
}

impl Rules for ReflectionProbe {}
