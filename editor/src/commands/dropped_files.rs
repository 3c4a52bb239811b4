//! Files that are dragged from elsewhere onto the window.

use egui::{Align2, Context, Id, LayerId, Order, Stroke, StrokeKind};
use jarvig_core::internal::project::{MODEL_EXTENSIONS, has_extension};

use crate::action::Action;
use crate::state::EditorState;
use crate::theme::{color, fonts, size};

pub fn collect(ctx: &Context, state: &EditorState) {
    for path in ctx.input(|input| input.raw.dropped_files.clone()).into_iter().filter_map(|file| file.path) {
        let is_model = MODEL_EXTENSIONS.iter().any(|extension| has_extension(&path, extension));
        state.request(if is_model { Action::ImportPath(path) } else { Action::OpenPath(path) });
    }
}

/// Says what will happen to files that are being dragged over the window.
pub fn hint(ctx: &Context) {
    if ctx.input(|input| !input.raw.hovered_files.is_empty()) {
        let (painter, rect) =
            (ctx.layer_painter(LayerId::new(Order::Tooltip, Id::new("drop hint"))), ctx.screen_rect());
        painter.rect(rect, 0, color::OVERLAY, Stroke::new(2.0, color::ACCENT), StrokeKind::Inside);
        let text = "Drop a glTF model to import it, or a level or project to open it";
        painter.text(rect.center(), Align2::CENTER_CENTER, text, fonts::strong(size::TEXT_HEADING), color::TEXT_STRONG);
    }
}
