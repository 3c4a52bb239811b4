//! The controls that all panels share, drawn in the editor's theme.
//!
//! Widgets take plain values and return what the user did. They do not know about the editor's state or its actions: a
//! button shows an [`ActionInfo`], and its caller decides what a click means. State that must last between frames, such
//! as half-typed text, is kept in egui's memory.
//!
//! Every control has an accessibility label, by which screen readers and the tests find it.

mod action_info;
mod arithmetic;
mod buttons;
mod dialog;
mod layout;
mod number;
mod text;
mod text_fields;

pub use action_info::ActionInfo;
pub use buttons::{Emphasis, drop_down, icon_button, labelled, list_row, menu_item, submenu, text_button};
pub use dialog::{dialog, dialog_buttons, progress_bar};
pub use layout::{column_width, drag_badge, empty_state, list_area, panel_toolbar, property_row, section, switch_row};
pub use number::{EnteredNumber, MIXED, NumberField};
pub use text::{one_line, paint_icon, paint_icon_and_text, paint_text, with_icon};
pub use text_fields::{TextFieldState, is_typing, live_text_field, search_field, text_field};
