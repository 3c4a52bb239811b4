//! Sizes, in points.

pub const TEXT_SMALL: f32 = 11.0;
pub const TEXT: f32 = 13.0;
pub const TEXT_HEADING: f32 = 17.0;
pub const TEXT_TITLE: f32 = 30.0;
pub const ICON: f32 = 15.0;
pub const ICON_LARGE: f32 = 32.0;

pub const GAP_SMALL: f32 = 4.0;
pub const GAP: f32 = 8.0;
pub const GAP_LARGE: f32 = 16.0;

/// The height of a field or of a row in a list.
pub const ROW: f32 = 22.0;
/// The side of an icon button.
pub const BUTTON: f32 = 24.0;
pub const RADIUS: u8 = 4;
pub const RADIUS_LARGE: u8 = 8;
