//! What only the editor's own tests and benchmarks use. It may change in any release.

pub use crate::actions::Action;
pub use crate::editor::{Editor, WindowRequest};
pub use crate::log::Log;
pub use crate::state::{EditorState, Tool};
