//! What the editor, the renderer and the game have said, and the panel that lists it.

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use egui::{Align, Color32, Layout, ScrollArea, Sense, Ui};
use jarvig_core::EntityUuid;
use jarvig_core::internal::text::printable;
use tracing::Level;

use crate::actions::ActionInfo;
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::widgets::{
    count, empty_state, icon_button, list_area, list_row, paint_marked_text, paint_text, panel_toolbar,
};

const MOST_ENTRIES: usize = 5000;
/// Marks the events that [`Log::add`] passes on to the terminal, which are in the log already.
const ECHO: &str = "jarvig_editor::echo";

#[derive(Clone, Debug)]
pub struct Entry {
    pub level: Level,
    pub text: String,
    pub entity: Option<EntityUuid>,
    repeats: usize,
}

impl Entry {
    pub fn new(level: Level, text: impl Into<String>) -> Self {
        Self { level, text: text.into(), entity: None, repeats: 1 }
    }

    pub fn mark(&self) -> (&'static str, Color32) {
        match self.level {
            Level::ERROR => (icon::X_CIRCLE, color::ERROR),
            Level::WARN => (icon::WARNING, color::WARNING),
            _ => (icon::INFO, color::TEXT_FAINT),
        }
    }
}

/// Clones share the entries. As a `tracing` layer it collects from every thread.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<VecDeque<Entry>>>);

impl Log {
    pub fn add(&self, entry: Entry) {
        let text = entry.text.lines().map(printable).collect::<Vec<_>>().join("\n");
        match entry.level {
            Level::ERROR => tracing::error!(target: ECHO, "{text}"),
            Level::WARN => tracing::warn!(target: ECHO, "{text}"),
            _ => tracing::info!(target: ECHO, "{text}"),
        }
        self.keep(entry);
    }

    fn keep(&self, entry: Entry) {
        let mut entries = self.entries();
        match entries.back_mut() {
            Some(last) if last.text == entry.text => last.repeats += 1,
            _ => entries.push_back(entry),
        }
        if entries.len() > MOST_ENTRIES {
            entries.pop_front();
        }
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for Log {
    fn on_event(&self, event: &tracing::Event, _: tracing_subscriber::layer::Context<S>) {
        if event.metadata().target() != ECHO {
            let mut text = String::new();
            event.record(&mut |field: &tracing::field::Field, value: &dyn std::fmt::Debug| {
                match field.name() {
                    "message" => write!(text, "{value:?}").ok(),
                    name => write!(text, " {name}={value:?}").ok(),
                };
            });
            self.keep(Entry::new(*event.metadata().level(), text));
        }
    }
}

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
        // Copied out, since drawing may itself log.
        let shown: Vec<Entry> = log.entries().iter().skip(range.start).take(range.len()).cloned().collect();
        for (entry, index) in shown.into_iter().zip(range) {
            let line = entry.text.lines().next().unwrap_or_default();
            let row = list_row(ui, ui.id().with(index), size::ROW, line, false, Sense::CLICK);
            let rest = paint_marked_text(ui, row.rect, entry.mark(), line, color::TEXT);
            if entry.repeats > 1 {
                paint_text(ui, rest, &format!("×{}", entry.repeats), color::TEXT_FAINT);
            }
            if let (true, Some(entity)) = (row.on_hover_text(&entry.text).clicked(), entry.entity) {
                state.select_if_present(entity);
            }
        }
    });
}
