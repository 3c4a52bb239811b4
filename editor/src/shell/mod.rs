//! What surrounds the panels: the bars, the dock, the start screen and what floats over them.

mod alert;
mod dock;
mod help;
mod layout;
mod menu_bar;
mod play_marks;
mod start;
mod status_bar;

pub use alert::Alert;
pub use dock::{Dock, Tab};
pub use help::HelpPage;
