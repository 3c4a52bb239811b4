//! JARVIG's level editor.

#[doc(hidden)]
pub mod internal;

mod actions;
mod content;
mod state;
mod theme;
mod viewport;
mod widgets;
