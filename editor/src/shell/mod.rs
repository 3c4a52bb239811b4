//! What surrounds the panels: the menu bar, the status bar, the dock, the start screen, alerts and the help pages.
//!
//! The shell arranges the panels but does not own them. The editor lends them to the [`Dock`] for each frame, as
//! [`Panels`]. The dock's arrangement is saved for each project, in the form that `layout` defines.
//!
//! The bars and the start screen keep no state. They queue actions, and do not perform them.

mod alert;
mod dock;
mod help;
mod indicators;
mod layout;
pub mod menu_bar;
pub mod start_screen;
pub mod status_bar;

pub use alert::Alert;
pub use dock::{Dock, Panels};
pub use help::HelpPage;
