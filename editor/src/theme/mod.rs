//! The editor's look. Every colour, and each size that panels share, has its name here.

pub mod color;
pub mod fonts;
pub mod kinds;
pub mod size;
pub mod style;

pub use egui_phosphor::regular as icon;
