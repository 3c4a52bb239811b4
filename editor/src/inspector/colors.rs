//! Colour rows.

use egui::Ui;
use jarvig_core::Edit;
use jarvig_core::component::ComponentKind;
use jarvig_core::internal::fields::Hint;

use super::form::{FieldRow, Form};
use super::numbers::numbers;
use crate::theme::color;
use crate::widgets::{COLOR_DECIMALS, NumberField, color_field, column_width, strength_of};

impl Form<'_> {
    pub fn color(&mut self, ui: &mut Ui, row: &FieldRow) {
        let stored = numbers(row.values[0]);
        let rgb = [stored[0], stored[1], stored[2]].map(|part| part as f32);
        let strength = strength_of(rgb);
        let mixed = row.differs(|_, value| numbers(value)[..3].to_vec());
        let is_radiance = row.field.hint == Hint::Radiance;
        // The ground is never seen through.
        let has_alpha = stored.len() == 4 && self.kind != ComponentKind::Terrain;

        self.line(ui, row, |form, ui| {
            let width = column_width(ui, if is_radiance || has_alpha { 2 } else { 1 });
            if let Some(picked) = color_field(ui, &row.label, rgb, mixed, width) {
                form.set_rgb(row, |_| picked, ui.input(|input| input.pointer.any_down()));
            }
            if is_radiance {
                let label = format!("{} Strength", row.label);
                let plain = NumberField::new(&label, strength.into());
                let number = NumberField { mixed, range: 0.0..=1e9, tag: Some(("×", color::TEXT_WEAK)), ..plain };
                if let Some(entered) = number.show(ui, width) {
                    let hue = |own: [f32; 3]| match strength_of(own) {
                        0.0 => [1.0; 3],
                        strength => own.map(|part| part / strength),
                    };
                    form.set_rgb(row, |own| hue(own).map(|part| part * entered.value as f32), entered.dragged);
                }
            } else if has_alpha {
                form.number(ui, row, Some((3, ("A", color::TEXT_WEAK))), width);
            }
        });
    }

    /// Sets each entity's colour to what `change` returns for its current one.
    fn set_rgb(&mut self, row: &FieldRow, change: impl Fn([f32; 3]) -> [f32; 3], dragged: bool) {
        let edits = self.entities().filter_map(|entity| {
            let mut value = self.value_of(entity, row.path)?;
            let own = [0, 1, 2].map(|index| value[index].as_f64().unwrap_or_default() as f32);
            for (stored, part) in value.as_array_mut()?.iter_mut().zip(change(own)) {
                *stored = egui::emath::round_to_decimals(part.into(), COLOR_DECIMALS).into();
            }
            Some(Edit::set_field(entity.uuid(), self.kind, row.path, value))
        });
        self.request(row, dragged, edits.collect());
    }
}
