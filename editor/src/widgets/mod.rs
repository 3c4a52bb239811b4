//! The controls that all panels share.

mod buttons;

pub use buttons::{icon_button, menu_item};
