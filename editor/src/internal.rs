//! Items that only the editor's own tests and benchmarks use. They may change in any release.

pub use crate::action::{Action, ArrangeAction, Creatable, PrefabAction, Tab, Tool, ViewportAction};
pub use crate::clients::{ClientProgram, MultiplayerOptions};
pub use crate::editor::{Editor, WindowRequest};
pub use crate::log::Log;
pub use crate::state::EditorState;
