//! The frame around the picture while Isolate is on, so that nobody thinks that the rest of the level is gone.

use egui::{Align2, Rect, StrokeKind, Ui, vec2};

use super::captions::caption;
use crate::state::EditorState;
use crate::theme::{color, size};

/// The caption goes `below` this many points of the picture's top.
pub fn paint(ui: &Ui, panel: Rect, below: f32, state: &EditorState) {
    if state.is_isolating() {
        ui.painter().rect_stroke(panel, 0, (size::OUTLINE, color::WARNING), StrokeKind::Inside);
        let at = panel.center_top() + vec2(0.0, below + size::GAP);
        caption(ui, at, Align2::CENTER_TOP, "Isolated. Press I to show everything", color::WARNING);
    }
}
