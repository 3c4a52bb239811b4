//! The controls that all panels share.

mod action_info;
mod arithmetic;
mod buttons;
mod dialog;
mod layout;
mod number;
mod text;
mod typing;

pub use action_info::ActionInfo;
pub use buttons::{Emphasis, drop_down, icon_button, labelled, list_row, menu_item, submenu};
pub use dialog::{dialog, dialog_buttons, progress_bar};
pub use layout::{column_width, drag_badge, empty_state, list_area, panel_toolbar, property_row, section, switch_row};
pub use number::{Entered, MIXED, Number};
pub use text::{one_line, paint_icon, paint_marked_text, paint_text, with_icon};
pub use typing::{Typed, is_typing, live_text_field, search_field, text_field};
