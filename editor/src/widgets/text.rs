//! Laying out and painting single lines of text.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align, Align2, Color32, FontId, Galley, Pos2, Rect, TextFormat, Ui, pos2};
use jarvig_core::internal::text::printable;

use crate::theme::size;

/// Text is cut to this many characters, which is wider than any panel. A name can be megabytes long, and layout takes
/// time for each character.
const MAX_CHARACTERS: usize = 400;

/// One line that ends in an ellipsis if it is wider than `width`.
pub fn one_line(ui: &Ui, text: &str, font: FontId, tint: Color32, width: f32) -> Arc<Galley> {
    let start = start_of(text, MAX_CHARACTERS);
    let mut job = LayoutJob::simple_singleline(printable(start).into_owned(), font, tint);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0));
    ui.fonts(|fonts| fonts.layout_job(job))
}

/// Prose from a doc comment or a message, without its backticks, and no longer than a tooltip can show.
pub(super) fn readable(text: &str) -> String {
    let lines: Vec<_> = start_of(text, 5 * MAX_CHARACTERS).lines().map(printable).collect();
    lines.join("\n").replace('`', "")
}

fn start_of(text: &str, characters: usize) -> &str {
    &text[..text.char_indices().nth(characters).map_or(text.len(), |(end, _)| end)]
}

/// Paints one line at the left of `rect`, and returns what is left of `rect`.
pub fn paint_text(ui: &Ui, rect: Rect, text: &str, tint: Color32) -> Rect {
    let galley = one_line(ui, text, FontId::proportional(size::TEXT), tint, rect.width());
    let rest = rect.with_min_x(rect.left() + galley.size().x + size::GAP);
    if rect.width() > size::GAP {
        ui.painter().galley(pos2(rect.left(), rect.center().y - galley.size().y / 2.0), galley, tint);
    }
    rest
}

/// As [`paint_text`], after an icon.
pub fn paint_icon_and_text(ui: &Ui, rect: Rect, (icon, icon_tint): (&str, Color32), text: &str, tint: Color32) -> Rect {
    paint_icon(ui, pos2(rect.left() + size::BUTTON / 2.0, rect.center().y), icon, icon_tint);
    paint_text(ui, rect.with_min_x(rect.left() + size::BUTTON + 2.0), text, tint)
}

pub fn paint_icon(ui: &Ui, centre: Pos2, icon: &str, tint: Color32) {
    ui.painter().text(centre, Align2::CENTER_CENTER, icon, FontId::proportional(size::ICON), tint);
}

/// An icon and a label, for a button. The label takes the button's colour.
pub fn with_icon(icon: &str, icon_tint: Color32, label: &str) -> LayoutJob {
    let format =
        |points, color| TextFormat { valign: Align::Center, ..TextFormat::simple(FontId::proportional(points), color) };
    let mut job = LayoutJob::default();
    job.append(icon, 0.0, format(size::ICON, icon_tint));
    job.append(&printable(label), size::GAP - 1.0, format(size::TEXT, Color32::PLACEHOLDER));
    job
}
