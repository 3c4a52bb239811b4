//! Directional, point and spot lights. All three wrap the same record of fields.

use std::f64::consts::FRAC_PI_2;

use crate::format::fields::declare::{field_type, record};
use crate::format::fields::{Field, FieldMut, FieldRef, Hint, Record, RecordInfo, Rules, Unit};

record! {
    /// A light, shining along its local -Z.
    pub struct Light {
        /// Whether it shines.
        enabled: bool = true;
        /// Its linear colour.
        color: [f32; 3] = [1.0; 3], hint(Hint::Color);
        /// Lux for a directional light, otherwise candela.
        intensity: f32 = 10.0, unit(Unit::Candela), usually_not_negative();
        /// Where the light has faded to nothing; 0 is unlimited.
        range_m: f32 = 0.0, unit(Unit::Metres), zero_means("Unlimited"), usually_not_negative();
        /// The half-angle of a spot's fully lit cone.
        inner_radians: f32 = 0.0, unit(Unit::Radians), usually(0.0, FRAC_PI_2);
        /// The half-angle at which a spot has faded to nothing.
        outer_radians: f32 = 0.0, unit(Unit::Radians), usually(0.0, FRAC_PI_2);
        /// Whether it casts shadows.
        cast_shadows: bool = true, optional();
        /// The side of its shadow map; 0 is automatic.
        shadow_resolution: u32 = 0, unit(Unit::Texels), zero_means("Automatic"),
            within(0.0, u32::MAX as f64 - 1.0), usually(0.0, 4096.0), optional();
        /// Shifts shadows away from the light.
        depth_bias_m: f32 = 0.002, unit(Unit::Metres), not_negative(), optional();
        /// Adds to that shift on surfaces that the light grazes.
        slope_bias_m: f32 = 0.01, unit(Unit::Metres), not_negative(), optional();
        /// Shifts grazed surfaces along their normal.
        normal_bias_m: f32 = 0.004, unit(Unit::Metres), not_negative(), optional();
        /// The softness of shadow edges.
        filter_radius: f32 = 2.0, unit(Unit::Texels), not_negative(), usually(0.0, 4.0), optional();
        /// How far shadows reach; 0 is as far as one can see.
        shadow_distance_m: f32 = 0.0, unit(Unit::Metres), zero_means("Automatic"), not_negative(), optional();
        /// How many shadow maps share that distance, or the nearest 40 m of an automatic one; 0 is four.
        cascade_count: u32 = 0, zero_means("Automatic"), within(0.0, 4.0), optional();
        /// Cascades split evenly at 0 and logarithmically at 1.
        cascade_distribution: f32 = 0.5, within(0.0, 1.0), optional();
    }
}

impl Rules for Light {}

/// Declares a newtype of [`Light`], with the unit of its intensity and the keys that the inspector hides for it.
macro_rules! light {
    ($(#[$doc:meta])* $name:ident, in $unit:ident, ignoring $ignored:pat, default $default:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name(pub Light);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }

        impl std::ops::Deref for $name {
            type Target = Light;

            fn deref(&self) -> &Light {
                &self.0
            }
        }

        impl std::ops::DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Light {
                &mut self.0
            }
        }

        impl Record for $name {
            fn info(&self) -> &'static RecordInfo {
                self.0.info()
            }

            fn field(&self, index: usize) -> FieldRef<'_> {
                self.0.field(index)
            }

            fn field_mut(&mut self, index: usize) -> FieldMut<'_> {
                self.0.field_mut(index)
            }

            fn holds_default(&self, index: usize) -> bool {
                self.0.holds_default(index)
            }

            fn reset(&mut self, index: usize) {
                self.0.reset(index);
            }

            fn read_plainly(&mut self, reader: &mut crate::format::fields::PlainReader) -> Option<()> {
                self.0.read_plainly(reader)
            }

            fn write_plainly(&self, writer: &mut crate::format::fields::RecordWriter) {
                self.0.write_plainly(writer);
            }
        }

        field_type!($name as Record {
            fn needs_own_version(&self) -> bool {
                crate::format::fields::FieldType::needs_own_version(&self.0)
            }
        });

        impl Rules for $name {
            fn for_inspector(&self, field: &Field) -> Option<Field> {
                match field.key {
                    $ignored => None,
                    "intensity" => Some(field.unit(Unit::$unit)),
                    _ => Some(*field),
                }
            }
        }
    };
}

light! {
    /// A sun: parallel light from infinitely far away.
    DirectionalLight, in Lux, ignoring "range_m" | "inner_radians" | "outer_radians",
    default Light { color: [1.0, 0.96, 0.9], intensity: 2.0, ..Light::default() }
}

light! {
    /// A lamp that shines equally in all directions.
    PointLight, in Candela, ignoring "inner_radians" | "outer_radians" | "cascade_count" | "cascade_distribution",
    default Light { range_m: 15.0, ..Light::default() }
}

light! {
    /// A lamp that shines in a cone.
    SpotLight, in Candela, ignoring "cascade_count" | "cascade_distribution",
    default Light { intensity: 30.0, range_m: 20.0, inner_radians: 0.35, outer_radians: 0.6, ..Light::default() }
}
