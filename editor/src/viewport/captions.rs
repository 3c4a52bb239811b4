//! Text that floats over the picture.

use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::snapping::snap;
use crate::theme::{color, size};

/// Shows text on a dark rounded box. The box has its `anchor` at `at`, and is clamped to stay inside the picture.
pub fn caption(ui: &Ui, at: Pos2, anchor: Align2, text: &str, tint: Color32) {
    let padding = vec2(size::GAP, size::GAP_SMALL);
    let room = ui.clip_rect().shrink(size::GAP_SMALL);
    let galley =
        ui.painter().layout(text.to_owned(), FontId::proportional(size::TEXT), tint, room.width() - 2.0 * padding.x);
    let wanted = anchor.anchor_size(at, galley.size() + 2.0 * padding);
    let pill = Rect::from_min_size(wanted.min.min(room.max - wanted.size()).max(room.min), wanted.size());
    ui.painter().rect_filled(pill, size::RADIUS, color::OVERLAY);
    ui.painter().galley(pill.min + padding, galley, tint);
    let response = ui.interact(pill, ui.id().with(text), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, text));
}

/// A caption beside the pointer.
pub fn tip(ui: &Ui, text: &str) {
    if let Some(pointer) = ui.ctx().pointer_latest_pos() {
        caption(ui, pointer + vec2(size::GAP_LARGE, -size::GAP), Align2::LEFT_BOTTOM, text, color::TEXT_STRONG);
    }
}

/// A length to the millimetre, without its unit.
pub fn metres(length_m: f64) -> String {
    snap(length_m, 0.001).to_string()
}
