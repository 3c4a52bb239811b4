//! Buttons. Each has a label for tests and screen readers, even if it shows only an icon.

use egui::{Align2, Button, FontId, Response, Sense, Ui, Vec2, WidgetInfo, WidgetType};

use crate::actions::ActionInfo;
use crate::theme::{color, size};

/// A square button that shows the action's icon, with its name and shortcut as the tooltip.
pub fn icon_button(ui: &mut Ui, info: &ActionInfo, on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(size::BUTTON), Sense::click());
    response.widget_info(|| WidgetInfo::selected(WidgetType::Button, ui.is_enabled(), on, &info.label));
    let (fill, ink) = match (on, response.hovered() || response.has_focus()) {
        (true, _) => (Some(color::ACCENT_FILL), color::TEXT_STRONG),
        (false, true) => (Some(color::CONTROL_HOVERED), color::TEXT_STRONG),
        (false, false) => (None, color::TEXT),
    };
    if let Some(fill) = fill {
        ui.painter().rect_filled(rect, size::RADIUS, fill);
    }
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, info.icon, FontId::proportional(size::ICON), ink);
    let tip = format!("{}   {}", info.label, info.shortcut_text(ui.ctx()));
    response.on_hover_text(tip.trim_end()).on_disabled_hover_text(tip.trim_end())
}

/// A line of a menu: icon, name and shortcut. A click closes the menu.
pub fn menu_item(ui: &mut Ui, info: &ActionInfo, on: bool) -> Response {
    let button = Button::new(format!("{}  {}", info.icon, info.label)).shortcut_text(info.shortcut_text(ui.ctx()));
    let response = ui.add(button.selected(on));
    response.widget_info(|| WidgetInfo::selected(WidgetType::Button, ui.is_enabled(), on, &info.label));
    if response.clicked() {
        ui.close_menu();
    }
    response
}
