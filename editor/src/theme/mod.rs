//! The editor's look. Every colour, and each size that panels share, has its name here.
//!
//! [`color`], [`size`] and [`icon`] are constants. [`kinds`] picks an icon and a colour for a component or a message.
//! [`style`] turns the constants into the styles of egui and of the dock, and [`fonts`] loads the fonts.
//!
//! There is one theme, which is dark. Nothing here draws, or knows about the editor's state.

pub mod color;
pub mod fonts;
pub mod kinds;
pub mod size;
pub mod style;

pub use egui_phosphor::regular as icon;
