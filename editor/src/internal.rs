//! What only the editor's own tests and benchmarks use. It may change in any release.

pub use crate::actions::{Action, ActionInfo};
pub use crate::content::ContentItem;
pub use crate::state::{EditorState, Selection, Tool};
pub use crate::theme::{color, icon, size};
pub use crate::viewport::{Viewport, ViewportAction};
pub use crate::widgets::{icon_button, menu_item};
