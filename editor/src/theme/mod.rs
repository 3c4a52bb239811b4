//! The editor's look. Every colour and size has a name here, and no other file spells one out.

pub mod color;
pub mod fonts;
pub mod kinds;
pub mod size;
pub mod style;

pub use egui_phosphor::regular as icon;
