//! The bar at the bottom: what just happened, what is under way, and whether the level is saved.

use egui::{Align, Context, Frame, Label, Layout, Margin, RichText, TopBottomPanel, Ui};
use jarvig_core::internal::session::WatchState;
use jarvig_core::internal::text::{printable, printable_path};

use crate::files::{Files, Settling};
use crate::state::EditorState;
use crate::text::count;
use crate::theme::{color, size};
use crate::viewport::Viewport;
use crate::widgets::progress_bar;

pub fn show(ctx: &Context, state: &EditorState, viewport: &Viewport, files: &Files) {
    let frame = Frame::NONE.fill(color::BACKDROP).inner_margin(Margin::symmetric(size::GAP as i8 + 2, 0));
    let panel = TopBottomPanel::bottom("status bar").frame(frame).exact_height(size::STATUS_BAR);
    panel.show_separator_line(false).show(ctx, |ui| {
        ui.style_mut().override_font_id = Some(egui::FontId::proportional(size::TEXT - 1.0));
        ui.visuals_mut().override_text_color = Some(color::TEXT_WEAK);
        ui.spacing_mut().item_spacing.x = size::GAP_LARGE;
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            level_summary(ui, state, viewport, files);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| activity(ui, state, viewport, files));
        });
    });
}

fn level_summary(ui: &mut Ui, state: &EditorState, viewport: &Viewport, files: &Files) {
    if let Some(settling) = &files.settling {
        let mode = if state.is_previewing() { "read-only" } else { "cannot be saved" };
        ui.label(RichText::new(format!("{}: {mode}", settling.summary())).color(color::WARNING));
    }
    let file = state.session.file_state();
    match (state.session.is_dirty(), state.session.path()) {
        _ if state.session.is_unsafe() => ui
            .label(RichText::new("Unsaved, and not protected").color(color::ERROR))
            .on_hover_text("The journal cannot be written, so a crash would lose your edits. The Log says why."),
        _ if file == WatchState::Missing => ui
            .label(RichText::new("File is gone").color(color::ERROR))
            .on_hover_text("The level's file or its folder has been moved, renamed or deleted. Use Save As."),
        (true, _) if state.is_previewing() => ui
            .label("Unsaved work is set aside")
            .on_hover_text("It is in the journal, and comes back once the conflicts are settled."),
        (true, _) => ui.label(RichText::new("Unsaved changes").color(color::WARNING)),
        _ if files.settling.is_some() => ui.response(),
        _ if file == WatchState::Unreadable => ui
            .label(RichText::new("File does not open").color(color::ERROR))
            .on_hover_text("The level's file has changed on disk, and is damaged. Save to see why."),
        (false, None) => ui.label("Not saved yet"),
        (false, Some(_)) => ui.label("Saved"),
    };
    let name = ui.label(RichText::new(printable(&state.level_title())).color(color::TEXT));
    if let Some(path) = state.session.path() {
        name.on_hover_text(printable_path(path));
    }
    ui.label(count(state.entity_count(), "entity", "entities"));
    for (number, what) in [(state.selection.len(), "selected"), (viewport.hidden_count(), "hidden")] {
        if number > 0 {
            ui.label(count(number, what, what));
        }
    }
}

/// Shows the work that is under way or, if there is none, the latest status message.
fn activity(ui: &mut Ui, state: &EditorState, viewport: &Viewport, files: &Files) {
    let work = if let Some(import) = files.imports.progress() {
        Some(import)
    } else if state.session.is_busy() || files.settling.as_ref().is_some_and(Settling::is_writing) {
        Some(("Working on the level's file…".to_owned(), None))
    } else if viewport.is_waiting_to_drop() {
        Some(("Reading the models under the selection…".to_owned(), None))
    } else {
        None
    };
    let text = if let Some((text, fraction)) = work {
        progress_bar(ui, size::SEARCH_WIDTH / 2.0, fraction);
        text
    } else {
        state.status.as_ref().map(|entry| entry.text.clone()).unwrap_or_default()
    };
    ui.add(Label::new(printable(&text)).truncate());
}
