//! Choosing the control for a value, and the rows of a struct.

use std::mem::discriminant;

use egui::Ui;
use jarvig_core::EntityLink;
use jarvig_core::internal::game_types::{Leaf, Shape};
use jarvig_core::internal::json::Json;

use super::{Row, ValueForm};
use crate::state::Step;
use crate::text::title;
use crate::theme::color;
use crate::widgets::{MIXED, heading, indented, one_line};

/// A struct with more members than this is shown a page at a time.
const MEMBERS_PER_PAGE: usize = 200;

impl ValueForm<'_> {
    pub(super) fn members(&mut self, ui: &mut Ui, row: &Row) {
        let fields = row.value_type.map_or(&[][..], |it| &it.field.fields);
        let members = row.values[0].members();
        for index in self.page(ui, row, members.len(), MEMBERS_PER_PAGE) {
            // A completed struct has its fields first, and in order.
            let (key, _) = &members[index];
            let field = fields.get(index);
            let values = row.values.iter().map(|value| match field {
                Some(_) => value.members().get(index).map(|(_, member)| member),
                None => value.get(key),
            });
            let Some(values) = values.collect() else { continue };
            if row.value_type.is_some() && index == fields.len() {
                heading(ui, "Kept, but not in the type");
            }
            let child = row.child(Step::Key(key.clone()), title(key), field.map(|it| it.value_type()), values);
            ui.push_id(key, |ui| self.row(ui, &child));
        }
    }

    pub(super) fn row(&mut self, ui: &mut Ui, row: &Row) {
        if row.is_optional() && row.values.contains(&&Json::Null) {
            let text = if self.differs(row, |value| *value == Json::Null) { MIXED } else { "None" };
            return self.remark(ui, row, text);
        }
        let all = |is_kind: fn(&Json) -> bool| row.values.iter().all(|value| is_kind(value));
        match row.present_type().map(|it| it.shape()) {
            Some(Shape::List(item)) if all(|it| matches!(it, Json::Array(_))) => self.list(ui, row, Some(item)),
            Some(Shape::Struct(_)) if all(|it| matches!(it, Json::Object(_))) => self.nested(ui, row),
            Some(Shape::Leaf(leaf)) => {
                self.leaf(ui, row, leaf);
                self.error_note(ui, row);
            }
            Some(_) => {
                self.remark(ui, row, MIXED);
                self.error_note(ui, row);
            }
            None if all(|it| EntityLink::from_json(it).is_some()) => self.leaf(ui, row, Leaf::Entity),
            None if !row.values.iter().all(|&it| discriminant(it) == discriminant(row.values[0])) => {
                self.remark(ui, row, MIXED);
            }
            None => match row.values[0] {
                Json::Bool(_) => self.leaf(ui, row, Leaf::Flag),
                Json::Number(_) => self.leaf(ui, row, Leaf::F64),
                Json::String(_) => self.leaf(ui, row, Leaf::Text),
                Json::Array(_) => self.list(ui, row, None),
                Json::Object(_) | Json::Null => self.nested(ui, row),
            },
        }
    }

    fn nested(&mut self, ui: &mut Ui, row: &Row) {
        // The items of a long list start folded, with their first text to tell them apart.
        let siblings = row.parent.as_ref().map_or(0, |(parent, _)| parent.values[0].items().len());
        let summary = row.values[0].members().iter().find_map(|(_, value)| match value {
            Json::String(text) if siblings > 0 && row.values.len() == 1 => Some(text.as_str()),
            _ => None,
        });
        if self.folding_line(ui, row, siblings <= 4, |_, ui| faint(ui, summary.unwrap_or_default())) {
            indented(ui, |ui| self.members(ui, row));
        }
    }

    /// A row with text in place of a control.
    pub(super) fn remark(&mut self, ui: &mut Ui, row: &Row, text: &str) {
        self.line(ui, row, |_, ui| faint(ui, text));
    }
}

pub(super) fn faint(ui: &mut Ui, text: &str) {
    let font = egui::TextStyle::Body.resolve(ui.style());
    let galley = one_line(ui, text, font, color::TEXT_FAINT, ui.available_width());
    ui.label(galley);
}
