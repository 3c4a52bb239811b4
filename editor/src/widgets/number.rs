//! A number that is dragged, or clicked and typed.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, CursorIcon, FontId, Rect, Response, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::typing::has_draft;
use super::{Typed, arithmetic, text_field};
use crate::theme::{color, size};

/// What stands for values that differ.
pub const MIXED: &str = "—";

/// A value that the user gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entered {
    pub value: f64,
    /// It is one of the many that a drag passes through.
    pub dragged: bool,
}

/// It never changes a value by itself, however the value is rounded for display or lies outside the range.
#[derive(Clone)]
pub struct Number<'a> {
    /// For tests and screen readers, and unique among the fields of its `Ui`.
    pub label: &'a str,
    pub value: f64,
    /// The selected entities disagree, and `value` is only one of theirs.
    pub mixed: bool,
    pub unit: &'a str,
    /// What is entered is held to this. If both ends are finite and near, the field is also a slider.
    pub range: RangeInclusive<f64>,
    pub whole: bool,
    /// A letter before the number, such as its axis.
    pub tag: Option<(&'a str, Color32)>,
}

impl<'a> Number<'a> {
    pub fn new(label: &'a str, value: f64) -> Self {
        Self { label, value, mixed: false, unit: "", range: f64::MIN..=f64::MAX, whole: false, tag: None }
    }

    pub fn show(self, ui: &mut Ui, width: f32) -> Option<Entered> {
        let id = ui.id().with(self.label);
        let (_, rect) = ui.allocate_space(vec2(width, size::ROW));
        let focused = ui.memory_mut(|memory| {
            memory.interested_in_focus(id, ui.layer_id());
            memory.has_focus(id)
        });
        if focused || has_draft(ui, id) {
            let text = if self.mixed { String::new() } else { decimal(self.value, 6) };
            let Typed::Changed(text) = text_field(ui, id, rect, self.label, &text, "") else { return None };
            return arithmetic::evaluate(&text, self.unit).map(|value| self.entered(value, false));
        }

        let response = ui.interact(rect, id, Sense::click_and_drag()).on_hover_cursor(CursorIcon::ResizeHorizontal);
        response.widget_info(|| WidgetInfo {
            current_text_value: Some(self.text(3)),
            ..WidgetInfo::labeled(WidgetType::DragValue, ui.is_enabled(), self.label)
        });
        self.paint(ui, rect, response.hovered() || response.dragged());
        if response.clicked() {
            response.request_focus();
            // From this moment keys are text, and no shortcuts.
            egui::text_edit::TextEditState::default().store(ui.ctx(), id);
            ui.ctx().request_repaint();
        }
        self.drag(ui, &response)
    }

    fn entered(&self, value: f64, dragged: bool) -> Entered {
        let value = value.clamp(*self.range.start(), *self.range.end());
        Entered { value: if self.whole { value.round() } else { value }, dragged }
    }

    fn slider_span(&self) -> Option<f64> {
        Some(self.range.end() - self.range.start()).filter(|span| !self.whole && *span > 0.0 && *span <= 180.0)
    }

    fn drag(&self, ui: &Ui, response: &Response) -> Option<Entered> {
        if response.drag_started() {
            ui.data_mut(|data| data.insert_temp(response.id, self.value));
        }
        if !response.dragged_by(egui::PointerButton::Primary) {
            return None;
        }
        ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
        let exact = ui.data(|data| data.get_temp::<f64>(response.id))?;
        let per_point = match self.slider_span() {
            Some(span) => span / f64::from(response.rect.width().max(size::SEARCH_WIDTH / 2.0)),
            None if self.whole => 0.1_f64.max(exact.abs() * 0.005),
            None if self.unit == "°" => 0.5,
            // A quantity with a floor, such as an intensity, is best changed in proportion.
            None if *self.range.start() >= 0.0 => (exact.abs() * 0.01).max(0.001),
            None => 0.02,
        };
        let per_point = if ui.input(|input| input.modifiers.shift) { per_point / 10.0 } else { per_point };
        let moved = f64::from(response.drag_delta().x) * per_point;
        let exact = (exact + moved).clamp(*self.range.start(), *self.range.end());
        ui.data_mut(|data| data.insert_temp(response.id, exact));
        let decimals = (-per_point.log10()).ceil().max(0.0) as usize;
        (moved != 0.0).then(|| self.entered(egui::emath::round_to_decimals(exact, decimals), true))
    }

    fn text(&self, decimals: usize) -> String {
        if self.mixed { MIXED.to_owned() } else { decimal(self.value, decimals) }
    }

    fn paint(&self, ui: &Ui, rect: Rect, lit: bool) {
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, size::RADIUS, if lit { color::CONTROL } else { color::FIELD });
        if let Some(span) = self.slider_span().filter(|_| !self.mixed) {
            let share = ((self.value - self.range.start()) / span).clamp(0.0, 1.0) as f32;
            let filled = ui.painter_at(rect.with_max_x(rect.left() + rect.width() * share));
            filled.rect_filled(rect, size::RADIUS, color::ACCENT_WASH);
        }
        let (body, small) = (FontId::proportional(size::TEXT), FontId::proportional(size::TEXT_SMALL));
        let mut room = rect.shrink2(vec2(if self.tag.is_some() { size::GAP_SMALL } else { size::GAP - 2.0 }, 0.0));
        if let Some((tag, ink)) = self.tag {
            room.min.x = painter.text(room.left_center(), Align2::LEFT_CENTER, tag, small.clone(), ink).right() + 3.0;
        }
        // A narrow field loses its unit, then all decimals but one, then the size of its type: 0.5 is never shown as 0.
        let set = |decimals| painter.layout_no_wrap(self.text(decimals), body.clone(), color::TEXT);
        let number = (1..=3)
            .rev()
            .map(set)
            .find(|number| number.size().x <= room.width())
            .unwrap_or_else(|| painter.layout_no_wrap(self.text(1), small.clone(), color::TEXT));
        let unit = painter.layout_no_wrap(self.unit.to_owned(), small, color::TEXT_FAINT);
        if number.size().x + unit.size().x + 1.0 <= room.width() {
            painter.galley(room.right_center() - unit.size() * vec2(1.0, 0.5), unit, color::TEXT_FAINT);
        }
        painter.galley(room.left_center() - vec2(0.0, number.size().y / 2.0), number, color::TEXT);
    }
}

/// With no trailing zeros and no negative zero.
fn decimal(value: f64, decimals: usize) -> String {
    if value.abs() >= 1e12 {
        return format!("{value:.decimals$e}");
    }
    (egui::emath::round_to_decimals(value, decimals) + 0.0).to_string()
}
