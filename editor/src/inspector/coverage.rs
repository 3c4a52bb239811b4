//! The rows of a `Coverage`: the rule that says where a layer or a scatter lies, and its paint.

use egui::{Button, Label, RichText, Ui};
use jarvig_core::Edit;
use jarvig_core::component::{Coverage, Terrain};
use jarvig_core::internal::fields::{FieldRef, Unit};

use super::form::{FieldRow, Fields, Form};
use super::numbers::{bounds, numbers};
use crate::theme::{color, size};
use crate::widgets::{NumberField, check_box};

/// A snow line is dragged by tens of metres, where a prop's position is dragged by centimetres.
const METRES_PER_POINT: f64 = 0.25;
const BETWEEN: &str = "to";
const BETWEEN_WIDTH: f32 = 14.0;

impl Form<'_> {
    /// `path` is the coverage's among `fields`. `ground` is the terrain that it lies on.
    pub fn coverage(&mut self, ui: &mut Ui, fields: &Fields, path: &str, ground: Option<&Terrain>) {
        let row = |key: &str, label: &str| fields.row(&format!("{path}.{key}"), label);
        self.row_if_any(ui, row("by_rule", "By Rule"));
        if let Some(heights) = row("height_m", "From Height") {
            let is_limited = !matches!(heights.values[0], FieldRef::F32s(it) if *it == Coverage::ANY_HEIGHT_M);
            ui.push_id(heights.path, |ui| self.heights(ui, &heights, is_limited, ground));
            self.row_if_any(ui, row("height_blend_m", "Height Fade").filter(|_| is_limited));
        }
        if let Some(slopes) = row("slope_deg", "On Slopes From") {
            let is_limited = !matches!(slopes.values[0], FieldRef::F32s(it) if *it == Coverage::ANY_SLOPE_DEG);
            ui.push_id(slopes.path, |ui| self.line(ui, &slopes, |form, ui| form.range(ui, &slopes, "°")));
            self.row_if_any(ui, row("slope_blend_deg", "Slope Fade").filter(|_| is_limited));
        }
        for (key, label) in [("patchiness", "Patchiness"), ("patch_size_m", "Patch Size"), ("seed", "Pattern")] {
            self.row_if_any(ui, row(key, label));
        }
        if let Some(paint) = row("paint", "By Brush") {
            ui.push_id(paint.path, |ui| self.paint(ui, &paint));
        }
    }

    fn heights(&mut self, ui: &mut Ui, row: &FieldRow, is_limited: bool, ground: Option<&Terrain>) {
        self.line(ui, row, |form, ui| {
            match check_box(ui, "Limit the Height", is_limited, false) {
                Some(true) => form.set(row, ground.map_or([0.0, 100.0], upper_half).to_vec()),
                Some(false) => form.set(row, Coverage::ANY_HEIGHT_M.to_vec()),
                None => {}
            }
            if is_limited {
                form.range(ui, row, "m");
            } else {
                ui.add(Label::new(RichText::new("Any height").color(color::TEXT_WEAK)).truncate());
            }
        });
    }

    /// Two numbers with "to" between them. One that is moved past the other takes it along.
    pub fn range(&mut self, ui: &mut Ui, row: &FieldRow, unit: &str) {
        let drag_step = (row.field.unit == Unit::Metres).then_some(METRES_PER_POINT);
        let width = ((ui.available_width() - BETWEEN_WIDTH) / 2.0 - ui.spacing().item_spacing.x).max(1.0);
        for (end, label) in [row.label.clone(), format!("{} To", row.label)].iter().enumerate() {
            if end == 1 {
                ui.add_sized([BETWEEN_WIDTH, size::ROW], Label::new(RichText::new(BETWEEN).color(color::TEXT_WEAK)));
            }
            let mixed = row.differs(|_, value| numbers(value)[end]);
            let plain = NumberField::new(label, numbers(row.values[0])[end]);
            let shown = NumberField { mixed, unit, range: bounds(&row.field), drag_step, ..plain };
            let Some(entered) = shown.clone().show(ui, width) else { continue };
            let edits = self.entities().filter_map(|entity| {
                let own = self.value_of(entity, row.path)?;
                let value = shown.new_value(entered, own[end].as_f64()?);
                let other = own[1 - end].as_f64()?;
                let ends = if end == 0 { [value, other.max(value)] } else { [other.min(value), value] };
                Some(Edit::set_field(entity.uuid(), self.kind, row.path, ends.to_vec()))
            });
            self.request(row, entered.dragged, edits.collect());
        }
    }

    fn paint(&mut self, ui: &mut Ui, row: &FieldRow) {
        let is_painted = row.values.iter().any(|value| matches!(value, FieldRef::Paint(paint) if !paint.is_empty()));
        self.line(ui, row, |form, ui| {
            if !is_painted {
                ui.add(Label::new(RichText::new("Nothing yet").color(color::TEXT_WEAK)).truncate());
            } else if ui
                .add_sized([ui.available_width(), size::ROW], Button::new("Clear All Strokes").truncate())
                .clicked()
            {
                let edits = form.entities().map(|entity| Edit::set_field(entity.uuid(), form.kind, row.path, ""));
                form.request_checked("Clear All Strokes".to_owned(), false, Ok(edits.collect()));
            }
        });
    }
}

/// From halfway up the ground as it is, to as high as it can be sculpted. So a new limit shows at once.
fn upper_half(terrain: &Terrain) -> [f32; 2] {
    let widen = |(lowest, highest): (f32, f32), height: f32| (lowest.min(height), highest.max(height));
    let (lowest, highest) = terrain.heights.iter().fold((f32::MAX, f32::MIN), widen);
    [lowest.midpoint(highest).floor(), highest.max(terrain.height_max).ceil()]
}
