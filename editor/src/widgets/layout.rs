//! The building blocks of panels: property rows, sections, toolbars and lists.

use egui::{
    Align, Color32, FontId, Frame, Id, Layout, Margin, Response, RichText, Sense, Ui, UiBuilder, WidgetType, pos2, vec2,
};

use super::{labelled, one_line, paint_icon};
use crate::theme::{color, fonts, icon, size};

/// The fraction of a property row that its label takes, and the limits of that width.
const LABEL_FRACTION: f32 = 0.33;
const LABEL_WIDTH: std::ops::RangeInclusive<f32> = 102.0..=160.0;
/// The narrowest space in which three numbers can still be read.
const MIN_CONTROLS_WIDTH: f32 = 124.0;

/// A label with controls beside it or, in a narrow panel, under it. Returns the label's response.
pub fn property_row(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui)) -> Response {
    row(ui, label, MIN_CONTROLS_WIDTH, controls)
}

/// A [`property_row`] for a check box, which has room beside its label in any panel.
pub fn switch_row(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui)) -> Response {
    row(ui, label, size::ROW, controls)
}

/// The controls of all rows start in the same column, except in a row whose label would be cut off there.
fn row(ui: &mut Ui, label: &str, min_controls_width: f32, controls: impl FnOnce(&mut Ui)) -> Response {
    let width = ui.available_width();
    let text = one_line(ui, label, FontId::proportional(size::TEXT), color::TEXT_WEAK, width);
    let column = (width * LABEL_FRACTION).clamp(*LABEL_WIDTH.start(), *LABEL_WIDTH.end());
    let column = column.max(text.size().x + size::GAP_SMALL).round();
    let is_stacked = width - column < min_controls_width;
    let above = if is_stacked && !label.is_empty() { text.size().y + 2.0 } else { 0.0 };
    let (id, row) = ui.allocate_space(vec2(width, above + size::ROW));
    let (label_rect, controls_rect) = match is_stacked {
        true => row.split_top_bottom_at_y(row.top() + above),
        false => row.split_left_right_at_x(row.left() + column),
    };
    ui.painter().galley(label_rect.left_center() - vec2(0.0, text.size().y / 2.0), text, color::TEXT_WEAK);
    let controls_rect = controls_rect.with_max_x(controls_rect.right().max(controls_rect.left() + size::ROW));
    controls(&mut ui.new_child(UiBuilder::new().max_rect(controls_rect).layout(Layout::left_to_right(Align::Center))));
    let mut response = ui.interact(label_rect, id, Sense::CLICK);
    // A context menu would otherwise add the label to the Tab order, where it takes the focus and drops it.
    response.sense = Sense::click();
    response
}

/// The width of each of `count` controls that share what is left of a row.
pub fn column_width(ui: &Ui, count: usize) -> f32 {
    debug_assert!(count > 0);
    ((ui.available_width() - ui.spacing().item_spacing.x * (count - 1) as f32) / count as f32).max(1.0)
}

/// Rows that belong to the row above, set in beside a line.
pub fn indented(ui: &mut Ui, rows: impl FnOnce(&mut Ui)) {
    // Deep nesting must leave room for the controls.
    let left = if ui.available_width() > MIN_CONTROLS_WIDTH + size::GAP_LARGE { size::GAP as i8 + 2 } else { 0 };
    let rect = Frame::NONE.inner_margin(Margin { left, ..Margin::ZERO }).show(ui, rows).response.rect;
    ui.painter().vline(rect.left() + 2.5, rect.y_range(), (1.0, color::BORDER));
}

/// A header that folds what is under it. `trailing` adds buttons at its right end. Returns the header's response.
pub fn section(
    ui: &mut Ui,
    mark: (&str, Color32),
    title: &str,
    trailing: impl FnOnce(&mut Ui),
    body: impl FnOnce(&mut Ui),
) -> Response {
    let response = section_header(ui, mark, title, trailing);
    let id = response.id;
    // A response locks the context too, so asking it inside `data_mut` would hang.
    let clicked = response.clicked();
    let folded = ui.data_mut(|data| {
        let folded = data.get_temp_mut_or_default::<bool>(id);
        *folded ^= clicked;
        *folded
    });
    let caret = if folded { icon::CARET_RIGHT } else { icon::CARET_DOWN };
    paint_icon(ui, response.rect.left_center() + vec2(size::INDENT, 0.0), caret, color::TEXT_FAINT);
    if !folded {
        let margin = Margin { left: size::GAP as i8, right: size::GAP as i8, top: 2, bottom: size::GAP_SMALL as i8 };
        ui.push_id(id, |ui| Frame::NONE.inner_margin(margin).show(ui, body));
    }
    response
}

/// A part of a [`section`] that folds by itself.
pub fn subsection(ui: &mut Ui, glyph: &str, title: &str, starts_open: bool, body: impl FnOnce(&mut Ui)) {
    let id = Id::new(("subsection", title));
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), size::ROW));
    let response = labelled(ui.interact(rect, id, Sense::CLICK), WidgetType::CollapsingHeader, title);
    let clicked = response.clicked();
    let is_open = ui.data_mut(|data| {
        let is_open = data.get_temp_mut_or(id, starts_open);
        *is_open ^= clicked;
        *is_open
    });
    let at = |x: f32| pos2(rect.left() + x, rect.center().y);
    let tint = if response.hovered() { color::TEXT_STRONG } else { color::TEXT };
    let left = size::INDENT - size::GAP;
    paint_icon(ui, at(left), if is_open { icon::CARET_DOWN } else { icon::CARET_RIGHT }, color::TEXT_FAINT);
    paint_icon(ui, at(left + size::ICON + size::GAP_SMALL), glyph, color::TEXT_WEAK);
    let left = left + size::ICON * 2.0 + 2.0;
    let galley = one_line(ui, title, fonts::strong(size::TEXT), tint, rect.width() - left);
    ui.painter().hline(at(left + galley.size().x + size::GAP).x..=rect.right(), rect.center().y, (1.0, color::BORDER));
    ui.painter().galley(at(left) - vec2(0.0, galley.size().y / 2.0), galley, tint);
    if is_open {
        ui.push_id(id, body);
    }
}

/// A [`section`] with nothing under it.
pub fn section_header(
    ui: &mut Ui,
    (icon, tint): (&str, Color32),
    title: &str,
    trailing: impl FnOnce(&mut Ui),
) -> Response {
    let id = Id::new(("section", title));
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), size::TAB_BAR));
    let response = labelled(ui.interact(rect, id, Sense::CLICK), WidgetType::CollapsingHeader, title);
    ui.painter().rect_filled(rect, 0, if response.hovered() { color::CONTROL } else { color::RAISED });
    let at = |x: f32| pos2(rect.left() + x, rect.center().y);
    paint_icon(ui, at(size::INDENT + size::ICON + size::GAP_SMALL), icon, tint);
    let left = size::INDENT + size::ICON * 2.0 + 2.0;
    let galley = one_line(ui, title, fonts::strong(size::TEXT), color::TEXT, rect.width() - left - size::BUTTON);
    ui.painter().galley(at(left) - vec2(0.0, galley.size().y / 2.0), galley, color::TEXT);
    let end = UiBuilder::new().id_salt(id).max_rect(rect.shrink2(vec2(size::GAP_SMALL, 0.0)));
    trailing(&mut ui.new_child(end.layout(Layout::right_to_left(Align::Center))));
    response
}

/// The strip of controls at the top of a panel.
pub fn panel_toolbar(ui: &mut Ui, controls: impl FnOnce(&mut Ui)) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), size::BUTTON + size::GAP));
    let inside = rect.shrink2(vec2(size::GAP - 2.0, 0.0)).translate(vec2(0.0, 2.0));
    let inside = inside.with_max_x(inside.right().max(inside.left()));
    controls(&mut ui.new_child(UiBuilder::new().max_rect(inside).layout(Layout::left_to_right(Align::Center))));
}

/// The placeholder of an empty panel, which says why it is empty and what to do.
pub fn empty_state(ui: &mut Ui, icon: &str, title: &str, advice: &str) {
    const HEIGHT: f32 = 100.0;
    Frame::NONE.inner_margin(Margin::symmetric(size::GAP_LARGE as i8, 0)).show(ui, |ui| {
        ui.vertical_centered(|ui| {
            ui.add_space(((ui.available_height() - HEIGHT) * 0.4).clamp(0.0, HEIGHT * 1.5));
            ui.label(RichText::new(icon).size(size::ICON_LARGE).color(color::TEXT_FAINT));
            ui.label(RichText::new(title).font(fonts::strong(size::TEXT)));
            ui.label(RichText::new(advice).color(color::TEXT_WEAK));
        });
    });
}

/// A label beside the pointer that names what is being dragged.
pub fn drag_badge(ctx: &egui::Context, (icon, tint): (&str, Color32), name: &str) {
    let Some(pointer) = ctx.pointer_latest_pos() else { return };
    let area = egui::Area::new(Id::new("drag badge")).order(egui::Order::Tooltip).interactable(false);
    area.fixed_pos(pointer + vec2(size::GAP_LARGE, size::GAP)).show(ctx, |ui| {
        Frame::popup(ui.style()).show(ui, |ui| ui.add(egui::Label::new(super::with_icon(icon, tint, name)).extend()));
    });
}

/// A scrolling list of `total` rows of equal height. `rows` is called with only the range that is in view.
pub fn list_area(
    ui: &mut Ui,
    area: egui::ScrollArea,
    total: usize,
    rows: impl FnOnce(&mut Ui, std::ops::Range<usize>),
) -> egui::scroll_area::ScrollAreaOutput<()> {
    let list = Frame::NONE.inner_margin(Margin::symmetric(size::GAP_SMALL as i8, 0)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        area.auto_shrink(false).drag_to_scroll(false).show_rows(ui, size::ROW, total, rows)
    });
    list.inner
}
