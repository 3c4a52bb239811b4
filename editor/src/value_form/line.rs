//! What every row has: a label with a tooltip and a menu, the check box of an option, and a note on a broken value.

use egui::{Response, Ui};
use jarvig_core::internal::game_types::{Shape, ValueType, json_at};
use jarvig_core::internal::json::Json;

use super::{Request, Row, ValueForm, mark_override, override_items};
use crate::state::Step;
use crate::theme::{color, icon, size};
use crate::widgets::{ActionInfo, about, check_box, menu_item, note, property_row, row_button, switch_row};

/// `default`, with the keys of `own` that the type does not know.
pub fn reset_to(default: &Json, value_type: ValueType, own: &Json) -> Json {
    let mut value = default.clone();
    value_type.keep_unknown_keys(&mut value, own);
    value
}

impl<'a> Row<'a> {
    /// The type without the option around it, if it has one.
    pub(super) fn present_type(&self) -> Option<ValueType<'a>> {
        self.value_type.map(|outer| if let Shape::Option(inner) = outer.shape() { inner } else { outer })
    }

    pub(super) fn is_optional(&self) -> bool {
        self.value_type.is_some_and(|it| matches!(it.shape(), Shape::Option(_)))
    }

    fn is_item(&self) -> bool {
        matches!(self.parent, Some((_, Step::Index(_))))
    }
}

impl ValueForm<'_> {
    pub(super) fn line(&mut self, ui: &mut Ui, row: &Row, controls: impl FnOnce(&mut Self, &mut Ui)) {
        let text = if row.is_item() { format!("{} {}", icon::DOTS_SIX_VERTICAL, row.label) } else { row.label.clone() };
        self.labelled_line(ui, row, &text, controls);
    }

    /// A line with rows under it, which a click on its label folds. Returns whether they are shown.
    pub(super) fn folding_line(
        &mut self,
        ui: &mut Ui,
        row: &Row,
        starts_open: bool,
        controls: impl FnOnce(&mut Self, &mut Ui),
    ) -> bool {
        let id = self.memory_id(row, "open");
        let is_open = ui.data(|data| data.get_temp(id)).unwrap_or(starts_open);
        let text = format!("{} {}", if is_open { icon::CARET_DOWN } else { icon::CARET_RIGHT }, row.label);
        if self.labelled_line(ui, row, &text, controls).clicked() {
            ui.data_mut(|data| data.insert_temp(id, !is_open));
        }
        is_open
    }

    fn labelled_line(
        &mut self,
        ui: &mut Ui,
        row: &Row,
        text: &str,
        controls: impl FnOnce(&mut Self, &mut Ui),
    ) -> Response {
        let controls = |ui: &mut Ui| {
            if row.is_optional() {
                self.presence(ui, row);
            }
            controls(self, ui);
        };
        let is_switch = matches!(row.values[0], Json::Bool(_)) && !row.is_optional();
        let label = if is_switch { switch_row(ui, text, controls) } else { property_row(ui, text, controls) };
        let doc = match row.value_type {
            Some(value_type) => &value_type.field.doc,
            None => "No type describes this value. It is kept, and not checked.",
        };
        let label = about(label, &row.name, doc, &row.place.path());
        let mut overrides = Vec::new();
        if self.is_in_level {
            overrides = self.state.overrides().of_fields(self.type_name, &[&row.place.path()]);
        }
        mark_override(ui, &label, &row.name, &overrides);
        label.context_menu(|ui| {
            override_items(ui, self.state, &overrides);
            self.menu(ui, row);
        });
        if let Some((list, Step::Index(index))) = row.parent {
            self.item_controls(ui, &label, list, index);
        }
        label
    }

    /// The check box that gives an option a value, or takes it away.
    fn presence(&mut self, ui: &mut Ui, row: &Row) {
        let mixed = self.differs(row, |value| *value == Json::Null);
        match check_box(ui, &format!("Has {}", row.name), *row.values[0] != Json::Null, mixed) {
            Some(true) => {
                let default = self.default_of(row).filter(|default| *default != Json::Null);
                let first = default.or_else(|| row.present_type().map(ValueType::blank));
                self.change(row, false, &|own| first.clone().filter(|_| *own == Json::Null));
            }
            Some(false) => self.set(row, Json::Null),
            None => {}
        }
    }

    fn menu(&mut self, ui: &mut Ui, row: &Row) {
        if row.value_type.is_some() {
            if menu_item(ui, &ActionInfo::new(icon::ARROW_COUNTER_CLOCKWISE, "Reset to Default"), false).clicked() {
                self.reset(row, |_| true);
            }
        } else if let Some((owner, Step::Key(key))) = &row.parent
            && menu_item(ui, &ActionInfo::new(icon::TRASH, "Remove Key"), false).clicked()
        {
            let new = |own: &Json| {
                let Json::Object(members) = own else { return None };
                Some(Json::Object(members.iter().filter(|(own, _)| own != key).cloned().collect()))
            };
            let label = format!("Remove {}", row.name);
            (self.send)(Request::Change { label, place: &owner.place, dragged: false, new: &new });
        }
        if let Some((list, Step::Index(index))) = row.parent {
            self.item_menu(ui, list, index);
        }
    }

    /// Says what is wrong with a value that breaks its type, and offers to reset it.
    pub(super) fn error_note(&mut self, ui: &mut Ui, row: &Row) {
        let Some(value_type) = row.value_type else { return };
        let Some(error) = row.values.iter().find_map(|value| value_type.first_error(value)) else { return };
        ui.horizontal_top(|ui| {
            ui.add_space(size::GAP_SMALL);
            if row_button(ui, icon::WRENCH, &format!("Mend {} by Resetting It", row.name), true).clicked() {
                self.reset(row, |own| value_type.first_error(own).is_some());
            }
            ui.vertical(|ui| {
                ui.add_space(size::GAP_SMALL - 1.0);
                note(ui, &format!("{} {}", row.name, error.message), color::ERROR);
            });
        });
    }

    fn reset(&mut self, row: &Row, is_wanted: impl Fn(&Json) -> bool) {
        let (Some(default), Some(value_type)) = (self.default_of(row), row.value_type) else { return };
        let new = |own: &Json| is_wanted(own).then(|| reset_to(&default, value_type, own));
        let label = format!("Reset {}", row.name);
        (self.send)(Request::Change { label, place: &row.place, dragged: false, new: &new });
    }

    /// What a new component has here. Inside a list or an option that it leaves empty, the field's own default.
    fn default_of(&self, row: &Row) -> Option<Json> {
        let value_type = row.value_type?;
        let of_field = || if row.is_item() { value_type.blank() } else { value_type.field.default_value() };
        Some(json_at(&self.spec?.value_type().blank(), &row.place.path()).cloned().unwrap_or_else(of_field))
    }
}
