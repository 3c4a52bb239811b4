//! The small parts of a form: check boxes, text boxes, headings, notes and the tooltip of a label.

use egui::{Checkbox, Color32, Label, Response, RichText, Ui, WidgetInfo, WidgetType, vec2};
use jarvig_core::internal::text::printable;

use super::text::readable;
use super::{MIXED, TextFieldState, labelled, text_field};
use crate::theme::{color, fonts, size};

/// Returns the new value after a click. A mixed one is turned on.
pub fn check_box(ui: &mut Ui, label: &str, was_on: bool, mixed: bool) -> Option<bool> {
    let mut on = was_on;
    // Without this the box is as wide as a button, which crowds out what follows it.
    let width = std::mem::replace(&mut ui.spacing_mut().interact_size.x, size::ROW);
    let response = ui.add(Checkbox::without_text(&mut on).indeterminate(mixed));
    ui.spacing_mut().interact_size.x = width;
    response.widget_info(|| WidgetInfo::selected(WidgetType::Checkbox, ui.is_enabled(), was_on, label));
    response.clicked().then_some(on || mixed)
}

/// Returns the new text once it is entered.
pub fn text_box(ui: &mut Ui, label: &str, text: &str, mixed: bool, width: f32) -> Option<String> {
    let (_, rect) = ui.allocate_space(vec2(width.max(1.0), size::ROW));
    let (text, hint) = if mixed { ("", MIXED) } else { (text, "") };
    match text_field(ui, ui.id().with("text"), rect, label, text, hint) {
        TextFieldState::Changed(text) => Some(text),
        TextFieldState::Open | TextFieldState::Closed => None,
    }
}

/// Gives a label a tooltip with its meaning and its path in the file.
pub fn about(label: Response, title: &str, doc: &str, path: &str) -> Response {
    labelled(label, WidgetType::Other, &format!("About {path}")).on_hover_ui(|ui| explain(ui, title, doc, path))
}

/// As [`about`], for a row that is no field of a file.
pub fn explained(label: Response, title: &str, doc: &str) {
    labelled(label, WidgetType::Other, &format!("About {title}")).on_hover_ui(|ui| explain(ui, title, doc, ""));
}

/// The content of such a tooltip.
pub fn explain(ui: &mut Ui, title: &str, doc: &str, path: &str) {
    ui.label(RichText::new(printable(title)).font(fonts::strong(size::TEXT)));
    if !doc.is_empty() {
        ui.label(readable(doc));
    }
    if !path.is_empty() {
        ui.label(RichText::new(printable(path)).monospace().color(color::TEXT_WEAK));
    }
}

/// A remark in small letters, on as many lines as it takes.
pub fn note(ui: &mut Ui, text: &str, tint: Color32) {
    ui.add(Label::new(RichText::new(readable(text)).size(size::TEXT - 1.0).color(tint)).wrap());
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(2.0);
    ui.horizontal(|ui| {
        ui.label(
            RichText::new(text.to_uppercase()).font(fonts::strong(size::TEXT_SMALL - 1.0)).color(color::TEXT_WEAK),
        );
        ui.add(egui::Separator::default().horizontal());
    });
}
