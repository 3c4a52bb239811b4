//! The read-only level that is shown while the level's file has git conflicts.
//!
//! It is a world of its own. The session never sees it, so it is not journaled and is not unsaved work.

use jarvig_core::{Edit, Level, LevelDocument, SceneWorld};

use super::EditorState;

/// Why nothing can be changed during a preview.
pub const PREVIEW_REFUSAL: &str = "The level cannot be edited, played or saved until its conflicts are settled";

impl EditorState {
    pub fn is_previewing(&self) -> bool {
        self.preview.is_some()
    }

    /// The preview if there is one, and otherwise the authored world.
    pub fn shown_level(&self) -> &SceneWorld {
        self.preview.as_ref().unwrap_or(self.authored())
    }

    /// Shows `level` in place of the authored world, which keeps its unsaved work.
    pub fn show_preview(&mut self, level: LevelDocument) {
        if let Some(world) = &mut self.preview {
            // The same world goes on, so that the renderer keeps its models. The undo keeps its history at one step.
            world.undo();
            world.apply("Preview", [Edit::Replace(Box::new(level))]).ok();
        } else {
            self.commit_drag();
            self.stop();
            self.preview = Some(SceneWorld::from_level(&Level::new(level, self.project().cloned())));
        }
        self.prune_selection();
    }

    pub fn end_preview(&mut self) {
        self.preview = None;
        self.prune_selection();
    }

    /// During a preview, tells the user why nothing can be changed, and returns true.
    pub fn refuse_for_preview(&mut self) -> bool {
        if self.is_previewing() {
            self.warn(PREVIEW_REFUSAL);
        }
        self.is_previewing()
    }
}
