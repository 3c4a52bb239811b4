//! The field under the file dialog in which a path is typed or pasted.

use std::path::{Path, PathBuf};

use egui::{Area, Context, Frame, Id, Key, Modifiers, Order, Rect, vec2};

use crate::theme::{color, size};
use crate::widgets::{live_text_field, note};

#[derive(Default)]
pub struct PathField {
    text: String,
    /// Why the path that was entered will not do. It is shown until the text changes.
    pub refusal: Option<String>,
}

impl PathField {
    /// Shows the field under `dialog`. Returns the path once it is entered. A relative one starts at `folder`.
    pub fn show(&mut self, ctx: &Context, dialog: Rect, folder: &Path) -> Option<PathBuf> {
        let id = Id::new("typed path");
        let has_focus = ctx.memory(|memory| memory.has_focus(id));
        // The dialog would take this Enter as a choice of what is selected in its list.
        let is_entered = has_focus && ctx.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter));
        let starts_path =
            |event: &egui::Event| matches!(event, egui::Event::Text(text) if text.starts_with(['/', '~']));
        let is_begun =
            ctx.memory(|memory| memory.focused().is_none()) && ctx.input(|it| it.events.iter().any(starts_path));
        if is_begun || ctx.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::L)) {
            ctx.memory_mut(|memory| memory.request_focus(id));
        }

        let area = Area::new(id.with("area")).order(Order::Foreground);
        area.fixed_pos(dialog.left_bottom() + vec2(0.0, size::GAP_SMALL)).show(ctx, |ui| {
            let frame = Frame::window(ui.style());
            frame.show(ui, |ui| {
                ui.set_width((dialog.width() - frame.total_margin().sum().x).max(size::SEARCH_WIDTH));
                ui.horizontal(|ui| {
                    ui.label("Go to");
                    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), size::BUTTON));
                    let before = self.text.clone();
                    live_text_field(ui, id, rect, "Path", &mut self.text, "Type or paste a path, then Enter  (Ctrl+L)");
                    self.refusal.take_if(|_| self.text != before);
                });
                if let Some(refusal) = &self.refusal {
                    note(ui, refusal, color::WARNING);
                }
            });
        });
        // A file manager may copy a path with quotes around it.
        let text = self.text.trim().trim_matches('"');
        (is_entered && !text.is_empty()).then(|| match (Path::new(text).strip_prefix("~"), dirs::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => folder.join(text),
        })
    }
}
