//! The chosen action's bindings: one row for each, and the buttons under them.

use egui::{Align, Button, Id, Layout, Ui, WidgetType, vec2};
use jarvig_core::internal::input::{ActionKind, Binding, Control};
use jarvig_core::internal::text::printable;
use jarvig_core::limits;

use super::InputEditor;
use super::draft::{is_default, is_rebound};
use super::listening::{Listening, Pressed, bind};
use super::words::{control_icon, control_title, mode_title};
use crate::search::{has_words, words_of};
use crate::theme::{color, icon, size};
use crate::widgets::{
    NumberField, Picker, PickerRow, XYZ, column_width, drop_down, heading, labelled, note, row_button, with_icon,
};

/// The widths of the columns: the control, the scale, the mode and the dead zone.
const COLUMNS: [(&str, f32); 4] = [("Control", 0.35), ("Scale", 0.3), ("Mode", 0.21), ("Dead Zone", 0.14)];

impl InputEditor {
    pub(super) fn binding_rows(&mut self, ui: &mut Ui) {
        heading(ui, "Bindings");
        let count = self.draft.map.actions[self.chosen].bindings.len();
        let room = ui.available_width() - size::ROW_BUTTON - (COLUMNS.len() + 2) as f32 * size::GAP_SMALL;
        let widths = COLUMNS.map(|(_, share)| (room * share).floor().max(size::ROW));
        if count == 0 {
            note(ui, "Nothing is bound to this action.", color::TEXT_WEAK);
        } else {
            ui.horizontal(|ui| {
                for ((title, _), width) in COLUMNS.into_iter().zip(widths) {
                    cell(ui, width, |ui| note(ui, title, color::TEXT_WEAK));
                }
            });
        }
        let mut removed = None;
        for index in 0..count {
            if ui.push_id(index, |ui| ui.horizontal(|ui| self.binding_row(ui, index, widths)).inner).inner {
                removed = Some(index);
            }
            self.other_uses(ui, index);
        }
        if let Some(index) = removed {
            self.draft.map.actions[self.chosen].bindings.remove(index);
        }
        ui.add_space(size::GAP_SMALL);
        ui.horizontal(|ui| self.binding_buttons(ui));
    }

    /// Returns whether the binding is to be removed.
    fn binding_row(&mut self, ui: &mut Ui, index: usize, widths: [f32; 4]) -> bool {
        let action = &mut self.draft.map.actions[self.chosen];
        let (kind, binding) = (action.kind, &mut action.bindings[index]);
        let name = control_title(binding.control);
        cell(ui, widths[0], |ui| {
            let text = with_icon(control_icon(binding.control), color::TEXT_WEAK, &name);
            let filled_from_left = Layout::top_down_justified(Align::LEFT);
            let button = Button::new(text).truncate().min_size(vec2(0.0, size::ROW));
            let button = ui.with_layout(filled_from_left, |ui| ui.add(button)).inner;
            let button = labelled(button, WidgetType::Button, &format!("Rebind {name}"));
            if button.on_hover_text("Click, and then press the control that takes its place").clicked() {
                self.listening = Some(Listening::replacing(index));
            }
        });
        cell(ui, widths[1], |ui| scale_fields(ui, &name, binding, kind));
        cell(ui, widths[2], |ui| mode_field(ui, &name, binding, kind));
        cell(ui, widths[3], |ui| {
            let label = format!("{name} Dead Zone");
            let field = NumberField { range: Binding::DEAD_ZONES, ..NumberField::new(&label, binding.dead_zone) };
            if let Some(entered) = binding.control.is_analog().then(|| field.show(ui, widths[3])).flatten() {
                binding.dead_zone = entered.value;
            }
        });
        row_button(ui, icon::TRASH, &format!("Remove {name}"), true).clicked()
    }

    /// Says where else a binding's control is bound.
    fn other_uses(&self, ui: &mut Ui, index: usize) {
        let actions = &self.draft.map.actions;
        let control = actions[self.chosen].bindings[index].control;
        let others = self.draft.others_bound_to(control, self.chosen);
        let name =
            |&other: &usize| if other == self.chosen { "this action".into() } else { printable(&actions[other].name) };
        if !others.is_empty() {
            let names: Vec<_> = others.iter().map(name).collect();
            let tint = if self.draft.clashes(control, self.chosen) { color::WARNING } else { color::TEXT_WEAK };
            note(ui, &format!("{} is also bound to {}.", control_title(control), names.join(", ")), tint);
        }
    }

    fn binding_buttons(&mut self, ui: &mut Ui) {
        let action = &mut self.draft.map.actions[self.chosen];
        let has_room = action.bindings.len() < limits::BINDINGS_PER_ACTION;
        if icon_and_text(ui, icon::PLUS, "Add Binding", has_room).clicked() {
            self.listening = Some(Listening::default());
        }
        let kind = action.kind;
        let list = icon_and_text(ui, icon::LIST, "Add from List", has_room);
        let find = |query: &str| {
            let words = words_of(query);
            let mut found: Vec<Control> = Control::all().filter(|&it| kind.takes(it)).collect();
            found.retain(|&control| has_words(&control_title(control), &words));
            // What cannot be pressed at a desk with no gamepad comes first.
            found.sort_by_key(|control| matches!(control, Control::Key(_)));
            found
        };
        let describe = |&it: &Control| PickerRow::new((control_icon(it), color::TEXT_WEAK), control_title(it));
        let picker = Picker {
            search: "Search Controls",
            version: Id::new(kind),
            find: &find,
            describe: &describe,
            footer: None,
        };
        // The list hangs from the right edge of the `Ui` that it is given.
        let under_button = egui::UiBuilder::new().max_rect(list.rect.with_max_x(list.rect.left() + size::PICKER));
        if let Some(control) = picker.show(&ui.new_child(under_button), &list) {
            bind(action, None, Pressed::plain(control));
        }
        let is_removed = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if !is_default(self.chosen) {
                return icon_and_text(ui, icon::TRASH, "Remove Action", true).clicked();
            }
            let reset = icon_and_text(ui, icon::ARROW_COUNTER_CLOCKWISE, "Reset to Default", is_rebound(action));
            if let Some(built_in) = action.built_in().filter(|_| reset.clicked()) {
                action.clone_from(built_in);
            }
            false
        });
        if is_removed.inner {
            self.draft.map.actions.remove(self.chosen);
            self.chosen = self.chosen.min(self.draft.map.actions.len() - 1);
        }
    }
}

fn icon_and_text(ui: &mut Ui, icon: &str, text: &str, is_enabled: bool) -> egui::Response {
    labelled(ui.add_enabled(is_enabled, Button::new(with_icon(icon, color::TEXT, text))), WidgetType::Button, text)
}

/// A column of a row, which keeps its width even if it is empty.
fn cell(ui: &mut Ui, width: f32, content: impl FnOnce(&mut Ui)) {
    let (_, rect) = ui.allocate_space(vec2(width, size::ROW));
    content(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center))));
}

/// Only the numbers that have an effect.
fn scale_fields(ui: &mut Ui, name: &str, binding: &mut Binding, kind: ActionKind) {
    let count = match kind {
        _ if binding.control.has_two_axes() => 2,
        ActionKind::Vector => 2,
        ActionKind::Button if !binding.control.is_relative() => return,
        _ => 1,
    };
    let width = column_width(ui, count);
    for (value, (axis, tint)) in binding.scale.iter_mut().zip(XYZ).take(count) {
        let label = if count == 1 { format!("{name} Scale") } else { format!("{name} Scale {axis}") };
        let tag = (count == 2).then_some((axis, tint));
        let field = NumberField { range: Binding::SCALES, tag, ..NumberField::new(&label, *value) };
        if let Some(entered) = field.show(ui, width) {
            *value = entered.value;
        }
    }
}

fn mode_field(ui: &mut Ui, name: &str, binding: &mut Binding, kind: ActionKind) {
    let (possible, current) = (binding.possible_modes(kind), binding.effective_mode());
    if possible.len() == 1 {
        return note(ui, mode_title(current, binding.control), color::TEXT_WEAK);
    }
    drop_down(ui, &format!("{name} Mode"), mode_title(current, binding.control), |ui| {
        for &mode in possible {
            if ui.selectable_label(mode == current, mode_title(mode, binding.control)).clicked() {
                binding.mode = (mode != possible[0]).then_some(mode);
            }
        }
    });
}
