//! The innermost types that a game component's field can have.

use crate::format::fields::declare::choice;

choice! {
    /// The type of a field, inside any lists and options.
    pub enum Leaf {
        /// On or off.
        Flag = "flag" | "bool",
        /// A whole number of 8 bits.
        I8 = "i8",
        /// A whole number of 16 bits.
        I16 = "i16",
        /// A whole number of 32 bits.
        I32 = "i32",
        /// A whole number of 64 bits.
        I64 = "i64",
        /// A whole number of 8 bits, not negative.
        U8 = "u8",
        /// A whole number of 16 bits, not negative.
        U16 = "u16",
        /// A whole number of 32 bits, not negative.
        U32 = "u32",
        /// A whole number of 64 bits, not negative.
        U64 = "u64",
        /// A number in single precision.
        F32 = "f32",
        /// A number in double precision.
        F64 = "f64",
        /// Text.
        Text = "text" | "string",
        /// Two numbers in single precision.
        Vec2 = "vec2",
        /// Three numbers in single precision.
        Vec3 = "vec3",
        /// Four numbers in single precision.
        Vec4 = "vec4",
        /// Two numbers in double precision.
        DVec2 = "dvec2",
        /// Three numbers in double precision.
        DVec3 = "dvec3",
        /// Four numbers in double precision.
        DVec4 = "dvec4",
        /// A quaternion: x, y, z, w.
        Rotation = "rotation",
        /// A colour in linear RGB.
        Rgb = "rgb",
        /// A colour in linear RGB, with alpha.
        Rgba = "rgba",
        /// One of the field's `choices`.
        Choice = "choice",
        /// A reference to an entity.
        Entity = "entity",
        /// The path of a file in the project.
        Asset = "asset",
        /// An object with the field's `fields`.
        Struct = "struct",
    }
}

impl Leaf {
    /// The least and greatest value of a whole number.
    pub const fn integer_bounds(self) -> Option<(i128, i128)> {
        let (bits, signed) = match self {
            Self::I8 => (8, true),
            Self::I16 => (16, true),
            Self::I32 => (32, true),
            Self::I64 => (64, true),
            Self::U8 => (8, false),
            Self::U16 => (16, false),
            Self::U32 => (32, false),
            Self::U64 => (64, false),
            _ => return None,
        };
        Some(if signed { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) })
    }

    /// How many numbers a vector, a rotation or a colour has.
    pub const fn length(self) -> Option<usize> {
        match self {
            Self::Vec2 | Self::DVec2 => Some(2),
            Self::Vec3 | Self::DVec3 | Self::Rgb => Some(3),
            Self::Vec4 | Self::DVec4 | Self::Rgba | Self::Rotation => Some(4),
            _ => None,
        }
    }

    /// Whether its numbers are `f64`. A rotation may be either, so it has to fit an `f32`.
    pub const fn is_double(self) -> bool {
        matches!(self, Self::F64 | Self::DVec2 | Self::DVec3 | Self::DVec4)
    }

    /// Whether a unit and a range mean anything for it.
    pub const fn takes_range(self) -> bool {
        let is_number = self.integer_bounds().is_some() || matches!(self, Self::F32 | Self::F64);
        is_number || (self.length().is_some() && !matches!(self, Self::Rotation))
    }

    /// Whether it is made of floating-point numbers.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64) || self.length().is_some()
    }

    /// The colour that has the same numbers.
    pub const fn as_color(self) -> Option<Self> {
        match self {
            Self::Vec3 => Some(Self::Rgb),
            Self::Vec4 => Some(Self::Rgba),
            _ => None,
        }
    }
}
