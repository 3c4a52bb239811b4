//! The controls that all panels share, drawn in the editor's theme.
//!
//! Widgets take plain values and return what the user did. They do not know about the editor's state or its actions: a
//! button shows an [`ActionInfo`], and its caller decides what a click means. State that must last between frames, such
//! as half-typed text, is kept in egui's memory.
//!
//! Every control has an accessibility label, by which screen readers and the tests find it.

mod action_info;
mod arithmetic;
mod axes;
mod buttons;
mod color_field;
mod dialog;
mod fields;
mod layout;
mod number;
mod picker;
mod text;
mod text_fields;

pub use action_info::ActionInfo;
pub use arithmetic::evaluate;
pub use axes::{Tag, XYZ, degrees_of, rotation_of};
pub use buttons::{
    Emphasis, drop_down, icon_button, labelled, list_row, menu_item, row_button, small_button, submenu, text_button,
};
pub use color_field::{COLOR_DECIMALS, color_field, strength_of};
pub use dialog::{dialog, dialog_buttons, progress_bar};
pub use fields::{about, check_box, explain, explained, heading, note, text_box};
pub use layout::{
    column_width, drag_badge, empty_state, indented, list_area, panel_toolbar, property_row, section, section_header,
    subsection, switch_row,
};
pub use number::{EnteredNumber, MIXED, NumberField, number_row};
pub use picker::{Picker, PickerRow, picker_box};
pub use text::{one_line, paint_icon, paint_icon_and_text, paint_text, with_icon};
pub use text_fields::{TextFieldState, is_typing, live_text_field, search_field, text_field};
