//! A number that is dragged, or clicked and typed.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, CursorIcon, FontId, Rect, Response, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::text_fields::has_draft;
use super::{TextFieldState, arithmetic, property_row, text_field};
use crate::theme::{color, size};

/// Shown in place of a value when the selected entities differ.
pub const MIXED: &str = "—";
/// Enough for any 64-bit number that is not tiny or huge. A file may hold millions.
const MAX_DIGITS: usize = 32;

/// A labelled row with one number. Returns the field's value, changed or not.
pub fn number_row(ui: &mut Ui, field: NumberField) -> f64 {
    let mut value = field.value;
    property_row(ui, field.label, |ui| {
        value = field.show(ui, ui.available_width()).map_or(value, |entered| entered.value);
    });
    value
}

/// A value that the user gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EnteredNumber {
    pub value: f64,
    /// Whether the value comes from a drag that is still under way.
    pub dragged: bool,
    /// The value with every digit, if a whole number was typed. It is not clamped.
    pub whole: Option<i128>,
}

/// A number field. It returns a value only when the user enters one, even if `value` is out of range or is rounded for
/// display.
#[derive(Clone)]
pub struct NumberField<'a> {
    /// For tests and screen readers, and unique among the fields of its `Ui`.
    pub label: &'a str,
    pub value: f64,
    /// The value as its file spells it. It is shown where there is room, in place of a rounded one.
    pub digits: Option<&'a str>,
    /// The selected entities disagree, and `value` is only one of theirs.
    pub mixed: bool,
    pub unit: &'a str,
    /// Shown in place of 0 and its unit, unless it is empty: "Automatic".
    pub zero_means: &'a str,
    /// Entered values are clamped to this. If the range is narrow, the field is also a slider.
    pub range: RangeInclusive<f64>,
    pub is_integer: bool,
    /// How much a drag of one point changes the value, where the usual amount does not suit.
    pub drag_step: Option<f64>,
    /// A letter before the number, such as its axis.
    pub tag: Option<(&'a str, Color32)>,
}

impl<'a> NumberField<'a> {
    pub fn new(label: &'a str, value: f64) -> Self {
        let range = f64::MIN..=f64::MAX;
        Self {
            label,
            value,
            digits: None,
            mixed: false,
            unit: "",
            zero_means: "",
            range,
            is_integer: false,
            drag_step: None,
            tag: None,
        }
    }

    /// The new value for an entity whose current value is `own`. Dragging mixed values moves each by the same amount.
    pub fn new_value(&self, entered: EnteredNumber, own: f64) -> f64 {
        if entered.dragged && self.mixed {
            (own + entered.value - self.value).clamp(*self.range.start(), *self.range.end())
        } else {
            entered.value
        }
    }

    pub fn show(self, ui: &mut Ui, width: f32) -> Option<EnteredNumber> {
        let id = ui.id().with(self.label);
        let (_, rect) = ui.allocate_space(vec2(width, size::ROW));
        let focused = ui.memory_mut(|memory| {
            memory.interested_in_focus(id, ui.layer_id());
            memory.has_focus(id)
        });
        if focused || has_draft(ui, id) {
            let text = if self.mixed { String::new() } else { self.full_text(6) };
            let TextFieldState::Changed(text) = text_field(ui, id, rect, self.label, &text, "") else { return None };
            if !self.zero_means.is_empty() && text.trim().eq_ignore_ascii_case(self.zero_means) {
                return Some(self.entered(0.0, false));
            }
            let whole = text.trim().trim_end_matches(self.unit).trim().parse().ok();
            let value = arithmetic::evaluate(&text, self.unit)?;
            return Some(EnteredNumber { whole, ..self.entered(value, false) });
        }

        let response = ui.interact(rect, id, Sense::click_and_drag()).on_hover_cursor(CursorIcon::ResizeHorizontal);
        response.widget_info(|| WidgetInfo {
            current_text_value: Some(self.word().map_or_else(|| self.full_text(3), str::to_owned)),
            ..WidgetInfo::labeled(WidgetType::DragValue, ui.is_enabled(), self.label)
        });
        self.paint(ui, rect, response.hovered() || response.dragged());
        if response.clicked() {
            response.request_focus();
            // Storing a text state makes `is_typing` true at once, so that the next keys are not taken for shortcuts.
            egui::text_edit::TextEditState::default().store(ui.ctx(), id);
            ui.ctx().request_repaint();
        }
        self.drag(ui, &response)
    }

    fn entered(&self, value: f64, dragged: bool) -> EnteredNumber {
        let value = value.clamp(*self.range.start(), *self.range.end());
        EnteredNumber { value: if self.is_integer { value.round() } else { value }, dragged, whole: None }
    }

    fn slider_span(&self) -> Option<f64> {
        Some(self.range.end() - self.range.start()).filter(|span| !self.is_integer && *span > 0.0 && *span <= 180.0)
    }

    fn drag(&self, ui: &Ui, response: &Response) -> Option<EnteredNumber> {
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
            None if self.is_integer => 0.1_f64.max(exact.abs() * 0.005),
            None if self.unit == "°" => 0.5,
            // A quantity that cannot be negative, such as an intensity, changes in proportion to its size.
            None if *self.range.start() >= 0.0 => (exact.abs() * 0.01).max(0.001),
            None => 0.02,
        };
        let per_point = self.drag_step.unwrap_or(per_point);
        let per_point = if ui.input(|input| input.modifiers.shift) { per_point / 10.0 } else { per_point };
        let moved = f64::from(response.drag_delta().x) * per_point;
        let exact = (exact + moved).clamp(*self.range.start(), *self.range.end());
        ui.data_mut(|data| data.insert_temp(response.id, exact));
        let decimals = (-per_point.log10()).ceil().max(0.0) as usize;
        (moved != 0.0).then(|| self.entered(egui::emath::round_to_decimals(exact, decimals), true))
    }

    /// The word that stands for the value, if it is not a quantity.
    fn word(&self) -> Option<&str> {
        Some(self.zero_means).filter(|word| !word.is_empty() && self.value == 0.0 && !self.mixed)
    }

    fn full_text(&self, decimals: usize) -> String {
        let digits = self.digits.filter(|digits| !self.mixed && digits.len() <= MAX_DIGITS);
        digits.map_or_else(|| self.text(decimals), str::to_owned)
    }

    fn text(&self, decimals: usize) -> String {
        if self.mixed { MIXED.to_owned() } else { decimal(self.value, decimals) }
    }

    fn paint(&self, ui: &Ui, rect: Rect, highlighted: bool) {
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, size::RADIUS, if highlighted { color::CONTROL } else { color::FIELD });
        if let Some(span) = self.slider_span().filter(|_| !self.mixed) {
            let share = ((self.value - self.range.start()) / span).clamp(0.0, 1.0) as f32;
            let filled = ui.painter_at(rect.with_max_x(rect.left() + rect.width() * share));
            filled.rect_filled(rect, size::RADIUS, color::ACCENT_WASH);
        }
        let body = FontId::proportional(size::TEXT);
        let small = FontId::proportional(size::TEXT_SMALL);
        let mut room = rect.shrink2(vec2(if self.tag.is_some() { size::GAP_SMALL } else { size::GAP - 2.0 }, 0.0));
        if let Some((tag, tint)) = self.tag {
            room.min.x = painter.text(room.left_center(), Align2::LEFT_CENTER, tag, small.clone(), tint).right() + 3.0;
        }
        if let Some(word) = self.word() {
            painter.text(room.left_center(), Align2::LEFT_CENTER, word, body, color::TEXT_WEAK);
            return;
        }
        // A narrow field drops its unit, then all decimals but one, and then uses a smaller font. It never shows 0.5 as
        // 0.
        let lay_out = |text| painter.layout_no_wrap(text, body.clone(), color::TEXT);
        let texts = [self.full_text(3)].into_iter().chain((1..=3).rev().map(|decimals| self.text(decimals)));
        let fitting = texts.map(lay_out).find(|number| number.size().x <= room.width());
        let number = fitting.unwrap_or_else(|| painter.layout_no_wrap(self.text(1), small.clone(), color::TEXT));
        let unit = painter.layout_no_wrap(self.unit.to_owned(), small, color::TEXT_FAINT);
        if number.size().x + unit.size().x + 1.0 <= room.width() {
            painter.galley(room.right_center() - unit.size() * vec2(1.0, 0.5), unit, color::TEXT_FAINT);
        }
        painter.galley(room.left_center() - vec2(0.0, number.size().y / 2.0), number, color::TEXT);
    }
}

/// Formats a number without trailing zeros. Negative zero becomes 0.
fn decimal(value: f64, decimals: usize) -> String {
    if value.abs() >= 1e12 {
        return format!("{value:.decimals$e}");
    }
    (egui::emath::round_to_decimals(value, decimals) + 0.0).to_string()
}
