//! The list of actions at the side of the dialog, and the chosen action's name and kind.

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditState;
use egui::{Align, Layout, ScrollArea, Sense, Ui, vec2};
use jarvig_core::internal::input::{ActionKind, InputAction};
use jarvig_core::limits;

use super::InputEditor;
use super::draft::is_default;
use super::words::{kind_icon, kind_title, purpose};
use crate::theme::{color, icon, size};
use crate::widgets::{
    Emphasis, drop_down, list_area, list_row, live_text_field, note, paint_icon, paint_icon_and_text, property_row,
    text_button,
};

impl InputEditor {
    pub(super) fn action_list(&mut self, ui: &mut Ui) {
        let count = self.draft.map.actions.len();
        ui.allocate_ui(ui.available_size() - vec2(0.0, size::DIALOG_BUTTON + size::GAP), |ui| {
            ui.painter().rect_filled(ui.max_rect(), size::RADIUS, color::PANEL);
            ui.add_space(size::GAP_SMALL);
            let area = ScrollArea::vertical();
            let area = if self.wants_name_focus { area.vertical_scroll_offset(count as f32 * size::ROW) } else { area };
            list_area(ui, area, count, |ui, range| range.for_each(|index| self.action_row(ui, index)));
        });
        let emphasis = if count < limits::INPUT_ACTIONS { Emphasis::Plain } else { Emphasis::Unavailable };
        let at_bottom = Layout::bottom_up(Align::Center).with_cross_justify(true);
        if ui.with_layout(at_bottom, |ui| text_button(ui, "New Action", emphasis).clicked()).inner {
            self.chosen = self.draft.add_action();
            self.wants_name_focus = true;
            ui.ctx().request_repaint();
        }
    }

    fn action_row(&mut self, ui: &mut Ui, index: usize) {
        let action = &self.draft.map.actions[index];
        let row = list_row(ui, ui.id().with(index), size::ROW, &action.name, index == self.chosen, Sense::click());
        let tint = if is_default(index) { color::TEXT_WEAK } else { color::GAMEPLAY };
        let (name, end) = row.rect.split_left_right_at_x(row.rect.right() - size::BUTTON);
        paint_icon_and_text(ui, name, (kind_icon(action.kind), tint), &action.name, color::TEXT);
        if self.draft.name_problem(index).is_some() {
            paint_icon(ui, end.center(), icon::X_CIRCLE, color::ERROR);
        } else if action.bindings.iter().any(|binding| self.draft.clashes(binding.control, index)) {
            paint_icon(ui, end.center(), icon::WARNING, color::WARNING);
        }
        if row.clicked() {
            self.chosen = index;
        }
    }

    pub(super) fn action_form(&mut self, ui: &mut Ui) {
        let is_own = !is_default(self.chosen);
        // A quick click has its press in this frame too, and egui takes the focus from a field that a press missed.
        let can_focus = !ui.is_sizing_pass() && !ui.input(|input| input.pointer.any_pressed());
        let wants_focus = can_focus && std::mem::take(&mut self.wants_name_focus);
        let action = &mut self.draft.map.actions[self.chosen];
        ui.add_enabled_ui(is_own, |ui| {
            property_row(ui, "Name", |ui| name_field(ui, &mut action.name, wants_focus));
            property_row(ui, "Kind", |ui| kind_field(ui, action));
        });
        let remark = if is_own { "A game asks for it by this name." } else { purpose(&action.name) };
        match self.draft.name_problem(self.chosen) {
            Some(problem) => note(ui, &problem, color::ERROR),
            None => note(ui, remark, color::TEXT_WEAK),
        }
    }
}

fn name_field(ui: &mut Ui, name: &mut String, wants_focus: bool) {
    let id = ui.id().with("action name");
    if wants_focus {
        let mut state = TextEditState::default();
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(name.chars().count()))));
        state.store(ui.ctx(), id);
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), size::ROW));
    live_text_field(ui, id, rect, "Action Name", name, "Such as Fire");
}

fn kind_field(ui: &mut Ui, action: &mut InputAction) {
    drop_down(ui, "Action Kind", kind_title(action.kind), |ui| {
        for kind in [ActionKind::Button, ActionKind::Axis, ActionKind::Vector] {
            if ui.selectable_label(action.kind == kind, kind_title(kind)).clicked() {
                action.change_kind(kind);
            }
        }
    });
}
