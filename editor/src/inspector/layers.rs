//! A set of collision layers, as a row of toggles.

use egui::{Align2, FontId, Sense, Ui, WidgetInfo, WidgetType, vec2};
use jarvig_core::Edit;

use super::form::{FieldRow, Form};
use super::numbers::numbers;
use crate::theme::{color, icon, size};
use crate::widgets::{property_row, row_button};

/// Few levels use more layers than this, so the other rows are folded away.
const PER_ROW: u32 = 8;

impl Form<'_> {
    pub fn layers(&mut self, ui: &mut Ui, row: &FieldRow) {
        let id = ui.id().with("unfolded");
        let mut is_unfolded = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| {
            // Layers that differ from each other must not be out of sight.
            let folded_bits = bits_of(row) >> PER_ROW;
            folded_bits != 0 && folded_bits != u32::MAX >> PER_ROW
        });
        self.line(ui, row, |form, ui| {
            form.toggles(ui, row, 0);
            let (caret, verb) = if is_unfolded { (icon::CARET_DOWN, "Fold") } else { (icon::CARET_RIGHT, "Unfold") };
            if row_button(ui, caret, &format!("{verb} {}", row.label), true).clicked() {
                is_unfolded ^= true;
                ui.data_mut(|data| data.insert_temp(id, is_unfolded));
            }
        });
        if !is_unfolded {
            return;
        }
        for first in (PER_ROW..u32::BITS).step_by(PER_ROW as usize) {
            property_row(ui, "", |ui| self.toggles(ui, row, first));
        }
        property_row(ui, "", |ui| {
            for (name, bits) in [("All", u32::MAX), ("None", 0)] {
                if ui.button(name).clicked() {
                    self.set(row, bits);
                }
            }
        });
    }

    fn toggles(&mut self, ui: &mut Ui, row: &FieldRow, first_bit: u32) {
        ui.spacing_mut().item_spacing.x = 2.0;
        let width = (ui.available_width() - size::ROW_BUTTON) / PER_ROW as f32 - ui.spacing().item_spacing.x;
        for bit in first_bit..first_bit + PER_ROW {
            let flag = 1 << bit;
            let is_mixed = row.differs(|_, value| numbers(value)[0] as u32 & flag);
            let is_on = !is_mixed && bits_of(row) & flag != 0;
            let number = (bit + 1).to_string();
            let (rect, response) = ui.allocate_exact_size(vec2(width.max(1.0), size::ROW), Sense::click());
            let label = format!("{} {number}", row.label);
            response.widget_info(|| WidgetInfo::selected(WidgetType::Checkbox, ui.is_enabled(), is_on, &label));
            let (fill, tint) = match (is_on, is_mixed, response.hovered() || response.has_focus()) {
                (true, ..) => (color::ACCENT_FILL, color::TEXT_STRONG),
                (_, true, _) => (color::ACCENT_WASH, color::TEXT),
                (.., true) => (color::CONTROL_HOVERED, color::TEXT_STRONG),
                _ => (color::FIELD, color::TEXT_WEAK),
            };
            ui.painter().rect_filled(rect, size::RADIUS, fill);
            ui.painter().text(
                rect.center(),
                Align2::CENTER_CENTER,
                number,
                FontId::proportional(size::TEXT_SMALL),
                tint,
            );
            if response.clicked() {
                self.set_layer(row, flag, !is_on);
            }
        }
    }

    /// Each entity keeps its other layers.
    fn set_layer(&mut self, row: &FieldRow, flag: u32, on: bool) {
        let edits = self.entities().filter_map(|entity| {
            let bits = self.value_of(entity, row.path)?.as_u64()? as u32;
            Some(Edit::set_field(entity.uuid(), self.kind, row.path, if on { bits | flag } else { bits & !flag }))
        });
        let edits = edits.collect();
        self.request(row, false, edits);
    }
}

fn bits_of(row: &FieldRow) -> u32 {
    numbers(row.values[0])[0] as u32
}
