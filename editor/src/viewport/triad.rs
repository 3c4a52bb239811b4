//! The axis triad in the corner. A click on one of its knobs looks along that axis.

use egui::{Align2, FontId, Rect, Sense, Stroke, Ui, Vec2, WidgetInfo, WidgetType, vec2};
use glam::DQuat;

use crate::action::ViewSide;
use crate::theme::{color, size};

/// The triad's rectangle within the picture.
pub fn rect_in(picture: Rect) -> Rect {
    Align2::RIGHT_TOP.align_size_within_rect(Vec2::splat(size::TRIAD), picture.shrink(size::GAP))
}

/// Returns the side that was clicked.
pub fn show(ui: &Ui, rect: Rect, eye: DQuat) -> Option<ViewSide> {
    let painter = ui.painter();
    let knob_radius = size::TRIAD / 9.0;
    let shade = if ui.rect_contains_pointer(rect) { 0.8 } else { 0.35 };
    painter.circle_filled(rect.center(), size::TRIAD / 2.0, color::OVERLAY.gamma_multiply(shade));

    let mut knobs = ViewSide::ALL.map(|side| (side, (eye.conjugate() * side.outward()).as_vec3()));
    knobs.sort_by(|(_, a), (_, b)| a.z.total_cmp(&b.z));
    let mut clicked = None;
    for (index, &(side, axis_in_view)) in knobs.iter().enumerate() {
        let at = rect.center() + vec2(axis_in_view.x, -axis_in_view.y) * (size::TRIAD / 2.0 - knob_radius - 2.0);
        let knob = Rect::from_center_size(at, Vec2::splat(2.0 * knob_radius));
        let label = format!("View from the {}", side.name().to_lowercase());
        let response = ui.interact(knob, ui.id().with(side), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &label));

        let tint = color::AXES[side.axis()];
        let rim = Stroke::new(size::WIRE, if response.hovered() { color::TEXT_STRONG } else { tint });
        if side.is_positive() {
            painter.line_segment([rect.center(), at], Stroke::new(2.0, tint));
            painter.circle(at, knob_radius - size::WIRE, tint, rim);
            let name = ["X", "Y", "Z"][side.axis()];
            let font = FontId::proportional(size::TEXT_SMALL);
            painter.text(at, Align2::CENTER_CENTER, name, font, color::BACKDROP);
        } else {
            painter.circle(at, knob_radius * 0.6, color::OVERLAY, rim);
        }
        if response.on_hover_text(label).clicked() {
            // A knob that points at the eye hides the opposite knob, so a click on it chooses the opposite side.
            let (opposite, _) = knobs[knobs.len() - 1 - index];
            clicked = Some(if axis_in_view.z > 0.9999 { opposite } else { side });
        }
    }
    clicked
}
