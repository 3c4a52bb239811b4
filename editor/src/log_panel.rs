//! The Log panel, which lists the messages of the editor, the renderer and the game.

use egui::{Align, Layout, ScrollArea, Sense, Ui};

use crate::log::LogEntry;
use crate::state::EditorState;
use crate::text::count;
use crate::theme::{color, icon, kinds, size};
use crate::widgets::{
    ActionInfo, empty_state, icon_button, list_area, list_row, paint_icon_and_text, paint_text, panel_toolbar,
};

pub fn ui(ui: &mut Ui, state: &mut EditorState) {
    let log = state.log.clone();
    let total = log.entries().len();
    if total == 0 {
        return empty_state(
            ui,
            icon::LIST_BULLETS,
            "The log is empty",
            "Messages of the editor and the game appear here.",
        );
    }
    panel_toolbar(ui, |ui| {
        ui.colored_label(color::TEXT_WEAK, count(total, "message", "messages"));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if icon_button(ui, &ActionInfo::new(icon::BROOM, "Clear Log"), false).clicked() {
                log.entries().clear();
            }
            if icon_button(ui, &ActionInfo::new(icon::COPY, "Copy Log"), false).clicked() {
                let text = log.entries().iter().map(|entry| format!("{} {}\n", entry.level, entry.text)).collect();
                ui.ctx().copy_text(text);
            }
        });
    });
    list_area(ui, ScrollArea::vertical().stick_to_bottom(true), total, |ui, range| {
        // Copy the entries out of the lock, because drawing may itself log.
        let shown: Vec<LogEntry> = log.entries().iter().skip(range.start).take(range.len()).cloned().collect();
        for (entry, index) in shown.into_iter().zip(range) {
            let line = entry.text.lines().next().unwrap_or_default();
            let row = list_row(ui, ui.id().with(index), size::ROW, line, false, Sense::CLICK);
            let rest = paint_icon_and_text(ui, row.rect, kinds::of_log_level(entry.level), line, color::TEXT);
            if entry.repeats > 1 {
                paint_text(ui, rest, &format!("×{}", entry.repeats), color::TEXT_FAINT);
            }
            if row.on_hover_text(&entry.text).clicked()
                && let Some(entity) = entry.entity
            {
                state.select_if_present(entity);
            }
        }
    });
}
