//! The controls for flags, text, choices, numbers, vectors, rotations and colours.
//!
//! A value of the wrong kind shows as a dash, and whatever is entered replaces it.

use std::ops::RangeInclusive;

use egui::Ui;
use glam::{DQuat, DVec3};
use jarvig_core::internal::game_types::{Leaf, ValueType};
use jarvig_core::internal::json::Json;
use jarvig_core::internal::text::printable;

use super::{Row, ValueForm};
use crate::text::title;
use crate::theme::color;
use crate::widgets::{
    COLOR_DECIMALS, EnteredNumber, MIXED, NumberField, Tag, XYZ, check_box, color_field, column_width, degrees_of,
    drop_down, explain, property_row, rotation_of, text_box,
};

impl ValueForm<'_> {
    pub(super) fn leaf(&mut self, ui: &mut Ui, row: &Row, leaf: Leaf) {
        match (leaf, leaf.length()) {
            (Leaf::Flag, _) => self.line(ui, row, |form, ui| form.flag(ui, row)),
            (Leaf::Text, _) => self.line(ui, row, |form, ui| form.text(ui, row, ui.available_width())),
            (Leaf::Choice, _) => self.line(ui, row, |form, ui| form.choice(ui, row)),
            (Leaf::Entity, _) if !self.is_in_level => self.remark(ui, row, "None"),
            (Leaf::Entity, _) => self.line(ui, row, |form, ui| form.link(ui, row)),
            (Leaf::Asset, _) => self.line(ui, row, |form, ui| form.asset(ui, row)),
            (Leaf::Rotation, _) => self.line(ui, row, |form, ui| form.rotation(ui, row)),
            (Leaf::Rgb | Leaf::Rgba, _) => self.line(ui, row, |form, ui| form.color(ui, row, leaf)),
            (_, None) => self.line(ui, row, |form, ui| form.number(ui, row, leaf, None, ui.available_width())),
            (_, Some(4)) => {
                let tags = [XYZ[0], XYZ[1], XYZ[2], ("W", color::TEXT_WEAK)];
                self.line(ui, row, |form, ui| form.numbers(ui, row, leaf, 0, &tags[..2]));
                property_row(ui, "", |ui| self.numbers(ui, row, leaf, 2, &tags[2..]));
            }
            (_, Some(length)) => self.line(ui, row, |form, ui| form.numbers(ui, row, leaf, 0, &XYZ[..length])),
        }
    }

    fn flag(&mut self, ui: &mut Ui, row: &Row) {
        let mixed = self.differs(row, |value| value) || !matches!(row.values[0], Json::Bool(_));
        let is_on = *row.values[0] == Json::Bool(true);
        if row.is_optional() {
            // A second check box beside the option's own could not be told from it.
            let names = ["Off", "On"];
            drop_down(ui, &row.name, if mixed { MIXED } else { names[usize::from(is_on)] }, |ui| {
                for on in [true, false] {
                    if ui.selectable_label(!mixed && on == is_on, names[usize::from(on)]).clicked() {
                        self.set(row, Json::Bool(on));
                    }
                }
            });
        } else if let Some(on) = check_box(ui, &row.name, is_on, mixed) {
            self.set(row, Json::Bool(on));
        }
    }

    /// The text, if all the components have the same one.
    pub(super) fn shared_text<'j>(&self, row: &Row<'j>) -> Option<&'j str> {
        match row.values[0] {
            Json::String(text) if !self.differs(row, |value| value) => Some(text),
            _ => None,
        }
    }

    pub(super) fn text(&mut self, ui: &mut Ui, row: &Row, width: f32) {
        let shared = self.shared_text(row);
        if let Some(text) = text_box(ui, &row.name, shared.unwrap_or_default(), shared.is_none(), width) {
            self.set(row, Json::String(text));
        }
    }

    fn choice(&mut self, ui: &mut Ui, row: &Row) {
        let Some(ValueType { field, .. }) = row.value_type else { return };
        let chosen = self.shared_text(row);
        drop_down(ui, &row.name, &chosen.map_or(MIXED.to_owned(), title), |ui| {
            for choice in &field.choices {
                let label = title(&choice.name);
                let option = ui.selectable_label(chosen == Some(&choice.name), printable(&label));
                if option.on_hover_ui(|ui| explain(ui, &label, &choice.doc, &choice.name)).clicked() {
                    self.set(row, Json::String(choice.name.clone()));
                }
            }
        });
    }

    fn numbers(&mut self, ui: &mut Ui, row: &Row, leaf: Leaf, first: usize, tags: &[Tag]) {
        let width = column_width(ui, tags.len());
        for (column, &tag) in tags.iter().enumerate() {
            self.number(ui, row, leaf, Some((first + column, tag)), width);
        }
    }

    /// The row's one number, or one element of its array.
    fn number(&mut self, ui: &mut Ui, row: &Row, leaf: Leaf, element: Option<(usize, Tag)>, width: f32) {
        let index = element.map(|(index, _)| index);
        let label = element.map_or(row.name.clone(), |(_, (tag, _))| format!("{} {tag}", row.name));
        let mut range = range_of(row);
        if leaf == Leaf::Rgba {
            range = 0_f64.clamp(*range.start(), *range.end())..=1_f64.clamp(*range.start(), *range.end());
        }
        let part = part_of(row.values[0], leaf, index);
        let shown = NumberField {
            digits: part.and_then(|part| if let Json::Number(digits) = part { Some(digits.as_str()) } else { None }),
            mixed: part.and_then(finite).is_none() || self.differs(row, |value| part_of(value, leaf, index)),
            unit: row.value_type.map_or("", |it| &it.field.unit),
            range,
            is_integer: leaf.integer_bounds().is_some(),
            tag: element.map(|(_, tag)| tag),
            ..NumberField::new(&label, part.and_then(finite).unwrap_or_default())
        };
        let Some(entered) = shown.clone().show(ui, width) else { return };
        self.change(row, entered.dragged, &|own| {
            let number = match entered.whole {
                // With no description it may be meant as a whole number, so every digit counts.
                Some(whole) if row.value_type.is_none() => Json::Number(whole.to_string()),
                _ => new_number(&shown, entered, leaf, part_of(own, leaf, index)),
            };
            let Some(index) = index else { return Some(number) };
            let mut numbers = elements(own, row, leaf)?;
            numbers[index] = number;
            Some(Json::Array(numbers))
        });
    }

    fn rotation(&mut self, ui: &mut Ui, row: &Row) {
        // Many sets of angles give one quaternion, so the typed set is shown for as long as the value is unchanged.
        let id = ui.id().with("typed angles");
        let typed = ui.data(|data| data.get_temp::<(Json, DVec3)>(id));
        let degrees = |value: &Json| match &typed {
            Some((made, typed)) if made == value => Some(*typed),
            _ => floats(value).map(DQuat::from_array).map(degrees_of),
        };
        let spelled = |degrees| {
            let trimmed = |part: f64| Json::float(if part.abs() < 1e-14 { 0.0 } else { part });
            Json::Array(rotation_of(degrees).to_array().map(trimmed).into())
        };
        let width = column_width(ui, XYZ.len());
        for (axis, tag) in XYZ.into_iter().enumerate() {
            let label = format!("{} {}", row.name, tag.0);
            let angle = |value: &Json| degrees(value).map(|degrees| degrees[axis]);
            let mixed = angle(row.values[0]).is_none() || self.differs(row, angle);
            let plain = NumberField::new(&label, angle(row.values[0]).unwrap_or_default());
            let shown = NumberField { mixed, unit: "°", tag: Some(tag), ..plain };
            let Some(entered) = shown.clone().show(ui, width) else { continue };
            let turned = |own: &Json| {
                let mut angles = degrees(own).unwrap_or_default();
                angles[axis] = shown.new_value(entered, angles[axis]);
                angles
            };
            let angles = turned(row.values[0]);
            ui.data_mut(|data| data.insert_temp(id, (spelled(angles), angles)));
            self.change(row, entered.dragged, &|own| Some(spelled(turned(own))));
        }
    }

    fn color(&mut self, ui: &mut Ui, row: &Row, leaf: Leaf) {
        let rgb_of = |value: &Json| {
            let [red, green, blue] = [0, 1, 2].map(|index| part_of(value, leaf, Some(index)).and_then(finite));
            Some([red?, green?, blue?].map(|part| part as f32)).filter(|rgb| rgb.iter().all(|part| part.is_finite()))
        };
        let rgb = rgb_of(row.values[0]);
        let mixed = rgb.is_none() || self.differs(row, rgb_of);
        let width = column_width(ui, if leaf == Leaf::Rgba { 2 } else { 1 });
        if let Some(picked) = color_field(ui, &row.name, rgb.unwrap_or_default(), mixed, width) {
            let range = range_of(row);
            self.change(row, ui.input(|input| input.pointer.any_down()), &|own| {
                let mut parts = elements(own, row, leaf)?;
                for (stored, part) in parts.iter_mut().zip(picked) {
                    let rounded = egui::emath::round_to_decimals(part.into(), COLOR_DECIMALS);
                    *stored = Json::float(rounded.clamp(*range.start(), *range.end()) as f32);
                }
                Some(Json::Array(parts))
            });
        }
        if leaf == Leaf::Rgba {
            self.number(ui, row, leaf, Some((3, ("A", color::TEXT_WEAK))), width);
        }
    }
}

fn range_of(row: &Row) -> RangeInclusive<f64> {
    row.value_type.map_or(f64::MIN..=f64::MAX, ValueType::range)
}

fn finite(value: &Json) -> Option<f64> {
    value.number().filter(|number: &f64| number.is_finite())
}

fn floats(value: &Json) -> Option<[f64; 4]> {
    value.items().iter().map(finite).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The value itself, or one element of it if it has the right length.
fn part_of(value: &Json, leaf: Leaf, index: Option<usize>) -> Option<&Json> {
    match index {
        Some(index) => value.items().get(index).filter(|_| Some(value.items().len()) == leaf.length()),
        None => Some(value),
    }
}

/// The elements of a vector or a colour, or blank ones if it has the wrong length.
fn elements(value: &Json, row: &Row, leaf: Leaf) -> Option<Vec<Json>> {
    if Some(value.items().len()) == leaf.length() {
        Some(value.items().to_vec())
    } else {
        Some(row.present_type()?.blank().items().to_vec())
    }
}

/// The number that replaces `own`, with the digits that its type holds.
fn new_number(shown: &NumberField, entered: EnteredNumber, leaf: Leaf, own: Option<&Json>) -> Json {
    let Some((least, most)) = leaf.integer_bounds() else {
        let value = shown.new_value(entered, own.and_then(finite).unwrap_or(shown.value));
        return if leaf.is_double() { Json::float(value) } else { Json::float(value as f32) };
    };
    let value = match own.and_then(Json::number::<i128>) {
        Some(own) if entered.dragged && shown.mixed => own.saturating_add((entered.value - shown.value) as i128),
        _ => entered.whole.unwrap_or(entered.value as i128),
    };
    let in_range = value.clamp(*shown.range.start() as i128, *shown.range.end() as i128);
    Json::Number(in_range.clamp(least, most).to_string())
}
