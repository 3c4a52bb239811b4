//! Buttons. Each has a label for tests and screen readers, even if it shows only an icon.

use egui::{
    Button, Color32, ComboBox, Id, Rect, Response, RichText, Sense, Ui, UiBuilder, Vec2, WidgetInfo, WidgetType, vec2,
};
use jarvig_core::internal::text::printable;

use super::{ActionInfo, paint_icon, with_icon};
use crate::theme::{color, icon, size};

/// Sets the accessibility label of a control that does not show its name.
pub fn labelled(response: Response, kind: WidgetType, label: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(kind, response.enabled(), label));
    response
}

/// A square button that shows the action's icon, with its name and shortcut as the tooltip.
pub fn icon_button(ui: &mut Ui, info: &ActionInfo, on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(size::BUTTON), Sense::click());
    response.widget_info(|| WidgetInfo::selected(WidgetType::Button, ui.is_enabled(), on, &info.label));
    let (fill, tint) = match (on, response.hovered() || response.has_focus()) {
        (true, _) => (color::ACCENT_FILL, color::TEXT_STRONG),
        (false, true) => (color::CONTROL_HOVERED, color::TEXT_STRONG),
        (false, false) => (Color32::TRANSPARENT, color::TEXT),
    };
    ui.painter().rect_filled(rect, size::RADIUS, fill);
    paint_icon(ui, rect.center(), info.icon, tint);
    let tip = |ui: &mut Ui| {
        ui.horizontal(|ui| {
            ui.label(info.label.as_ref());
            if !info.shortcuts.is_empty() {
                ui.label(RichText::new(info.shortcut_text(ui.ctx())).color(color::TEXT_WEAK));
            }
        });
    };
    response.on_hover_ui(tip).on_disabled_hover_ui(tip)
}

/// An icon that can be clicked, with no frame.
pub fn small_button(ui: &Ui, id: Id, rect: Rect, icon: &str, label: &str) -> Response {
    let response = labelled(ui.interact(rect, id, Sense::CLICK), WidgetType::Button, label);
    paint_icon(ui, rect.center(), icon, if response.hovered() { color::TEXT_STRONG } else { color::TEXT_WEAK });
    response
}

/// A [`small_button`] in a row of controls, with its label as the tooltip.
pub fn row_button(ui: &mut Ui, icon: &str, label: &str, enabled: bool) -> Response {
    let (id, rect) = ui.allocate_space(vec2(size::ROW_BUTTON, size::ROW));
    let mut builder = UiBuilder::new().max_rect(rect);
    builder.disabled = !enabled;
    small_button(&ui.new_child(builder), id, rect, icon, label).on_hover_text(printable(label))
}

/// A line of a menu: icon, name and shortcut. A click closes the menu.
pub fn menu_item(ui: &mut Ui, info: &ActionInfo, on: bool) -> Response {
    let (icon, tint) = if on { (icon::CHECK, color::ACCENT) } else { (info.icon, color::TEXT_WEAK) };
    let shortcut = RichText::new(info.shortcut_text(ui.ctx())).color(color::TEXT_WEAK).size(size::TEXT - 1.0);
    let button = Button::new(with_icon(icon, tint, &info.label)).shortcut_text(shortcut);
    let response = ui.add(button.wrap_mode(egui::TextWrapMode::Extend));
    response.widget_info(|| WidgetInfo::selected(WidgetType::Button, ui.is_enabled(), on, &info.label));
    if response.clicked() {
        ui.close_menu();
    }
    response
}

pub fn submenu(ui: &mut Ui, icon: &str, label: &str, contents: impl FnOnce(&mut Ui)) {
    let response = ui.menu_button(with_icon(icon, color::TEXT_WEAK, label), contents).response;
    labelled(response, WidgetType::Button, label);
}

#[derive(Clone, Copy, PartialEq)]
pub enum Emphasis {
    Plain,
    /// What the user most likely wants.
    Primary,
    /// It throws work away.
    Destructive,
    Unavailable,
}

pub fn text_button(ui: &mut Ui, label: &str, emphasis: Emphasis) -> Response {
    let button = match emphasis {
        Emphasis::Plain | Emphasis::Unavailable => Button::new(label),
        Emphasis::Primary => Button::new(RichText::new(label).color(color::TEXT_STRONG)).fill(color::ACCENT_FILL),
        Emphasis::Destructive => Button::new(RichText::new(label).color(color::ERROR)),
    };
    let padding = std::mem::replace(&mut ui.spacing_mut().button_padding.x, size::GAP_LARGE);
    let response = ui.add_enabled(emphasis != Emphasis::Unavailable, button.min_size(vec2(0.0, size::DIALOG_BUTTON)));
    ui.spacing_mut().button_padding.x = padding;
    response
}

/// A box that fills the row, shows `chosen`, and opens a list.
pub fn drop_down(ui: &mut Ui, label: &str, chosen: &str, list: impl FnOnce(&mut Ui)) {
    let caret = |ui: &Ui, rect: Rect, _: &_, _, _| paint_icon(ui, rect.center(), icon::CARET_DOWN, color::TEXT_WEAK);
    let combo = ComboBox::from_id_salt(label).width(ui.available_width()).truncate().icon(caret);
    let response = combo.selected_text(printable(chosen)).show_ui(ui, list).response;
    response.widget_info(|| WidgetInfo {
        current_text_value: Some(chosen.to_owned()),
        ..WidgetInfo::labeled(WidgetType::ComboBox, ui.is_enabled(), label)
    });
}

/// A row of a list, as wide as the list, with its highlight painted. The caller paints what is in it.
pub fn list_row(ui: &mut Ui, id: Id, height: f32, label: &str, selected: bool, sense: Sense) -> Response {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
    let response = ui.interact(rect, id, sense);
    response.widget_info(|| WidgetInfo::selected(WidgetType::SelectableLabel, ui.is_enabled(), selected, label));
    if selected {
        ui.painter().rect_filled(rect, size::RADIUS, color::ACCENT_WASH);
    } else if response.contains_pointer() || response.has_focus() {
        ui.painter().rect_filled(rect, size::RADIUS, color::HOVER);
    }
    response
}
