//! Setting short pieces of text.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align, Align2, Color32, FontId, Galley, Pos2, Rect, TextFormat, Ui, pos2};
use jarvig_core::internal::text::printable;

use crate::theme::size;

/// Longer than any panel is wide. A name may be megabytes long, and layout costs by the character.
const LONGEST: usize = 400;

/// One line that ends in an ellipsis if it is wider than `width`.
pub fn one_line(ui: &Ui, text: &str, font: FontId, ink: Color32, width: f32) -> Arc<Galley> {
    let start = &text[..text.char_indices().nth(LONGEST).map_or(text.len(), |(end, _)| end)];
    let mut job = LayoutJob::simple_singleline(printable(start).into_owned(), font, ink);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0));
    ui.fonts(|fonts| fonts.layout_job(job))
}

/// Paints one line at the left of `rect`, and returns what is left of `rect`.
pub fn paint_text(ui: &Ui, rect: Rect, text: &str, ink: Color32) -> Rect {
    let galley = one_line(ui, text, FontId::proportional(size::TEXT), ink, rect.width());
    let rest = rect.with_min_x(rect.left() + galley.size().x + size::GAP);
    if rect.width() > size::GAP {
        ui.painter().galley(pos2(rect.left(), rect.center().y - galley.size().y / 2.0), galley, ink);
    }
    rest
}

/// As [`paint_text`], after an icon.
pub fn paint_marked_text(ui: &Ui, rect: Rect, (icon, icon_ink): (&str, Color32), text: &str, ink: Color32) -> Rect {
    paint_icon(ui, pos2(rect.left() + size::BUTTON / 2.0, rect.center().y), icon, icon_ink);
    paint_text(ui, rect.with_min_x(rect.left() + size::BUTTON + 2.0), text, ink)
}

pub fn paint_icon(ui: &Ui, centre: Pos2, icon: &str, ink: Color32) {
    ui.painter().text(centre, Align2::CENTER_CENTER, icon, FontId::proportional(size::ICON), ink);
}

/// An icon and a label, for a button. The label takes the button's colour.
pub fn with_icon(icon: &str, icon_ink: Color32, label: &str) -> LayoutJob {
    let format =
        |points, color| TextFormat { valign: Align::Center, ..TextFormat::simple(FontId::proportional(points), color) };
    let mut job = LayoutJob::default();
    job.append(icon, 0.0, format(size::ICON, icon_ink));
    job.append(&printable(label), size::GAP - 1.0, format(size::TEXT, Color32::PLACEHOLDER));
    job
}
