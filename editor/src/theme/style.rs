//! The styles of egui and of the dock, made from the theme's colours and sizes.

use egui::epaint::Shadow;
use egui::style::{ScrollStyle, Selection, WidgetVisuals};
use egui::{Color32, Context, CornerRadius, FontId, Margin, Stroke, TextStyle, Theme, vec2};
use egui_dock::TabInteractionStyle;

use super::{color, fonts, size};

pub fn install(ctx: &Context) {
    ctx.set_theme(Theme::Dark);
    ctx.options_mut(|options| {
        options.zoom_with_keyboard = false;
        // A slow frame between press and release must not swallow the click.
        options.input_options.max_click_duration = f64::INFINITY;
    });
    ctx.style_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, FontId::proportional(size::TEXT_SMALL)),
            (TextStyle::Body, FontId::proportional(size::TEXT)),
            (TextStyle::Button, FontId::proportional(size::TEXT)),
            (TextStyle::Heading, fonts::strong(size::TEXT_HEADING)),
            (TextStyle::Monospace, FontId::monospace(size::TEXT - 1.0)),
        ]
        .into();
        // Each frame of an animation would redraw the whole window.
        style.animation_time = 0.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.4;

        let spacing = &mut style.spacing;
        spacing.item_spacing = vec2(size::GAP_SMALL, size::GAP_SMALL);
        spacing.button_padding = vec2(size::GAP, 2.0);
        spacing.interact_size = vec2(size::ROW * 2.0, size::ROW);
        spacing.menu_margin = Margin::same(size::GAP_SMALL as i8 + 2);
        spacing.window_margin = Margin::same(size::GAP as i8);
        spacing.icon_width = size::ICON;
        spacing.combo_height = size::DIALOG_LIST;
        spacing.tooltip_width = size::DIALOG_LIST;
        spacing.scroll = ScrollStyle { dormant_handle_opacity: 0.35, ..ScrollStyle::thin() };
        spacing.scroll.dormant_background_opacity = 0.0;
        spacing.scroll.floating_allocated_width = 0.0;

        let visuals = &mut style.visuals;
        let widget = |fill: Color32, weak_fill, outline, tint| WidgetVisuals {
            bg_fill: fill,
            weak_bg_fill: weak_fill,
            bg_stroke: outline,
            corner_radius: size::RADIUS.into(),
            fg_stroke: Stroke::new(1.5, tint),
            expansion: 0.0,
        };
        let border = Stroke::new(1.0, color::BORDER);
        visuals.widgets.noninteractive = widget(color::PANEL, color::PANEL, border, color::TEXT);
        visuals.widgets.inactive = widget(color::CONTROL, color::CONTROL, Stroke::NONE, color::TEXT);
        visuals.widgets.hovered =
            widget(color::CONTROL_HOVERED, color::CONTROL_HOVERED, Stroke::NONE, color::TEXT_STRONG);
        visuals.widgets.active = widget(color::ACCENT_FILL, color::ACCENT_FILL, Stroke::NONE, color::TEXT_STRONG);
        visuals.widgets.open = visuals.widgets.hovered;
        visuals.selection = Selection { bg_fill: color::ACCENT_FILL, stroke: Stroke::new(1.0, color::TEXT_STRONG) };
        visuals.panel_fill = color::PANEL;
        visuals.window_fill = color::RAISED;
        visuals.window_stroke = border;
        visuals.window_highlight_topmost = false;
        visuals.extreme_bg_color = color::FIELD;
        visuals.faint_bg_color = color::HOVER;
        visuals.code_bg_color = color::FIELD;
        visuals.hyperlink_color = color::ACCENT;
        visuals.warn_fg_color = color::WARNING;
        visuals.error_fg_color = color::ERROR;
        visuals.window_corner_radius = size::RADIUS_LARGE.into();
        visuals.menu_corner_radius = (size::RADIUS + 2).into();
        visuals.popup_shadow = Shadow { offset: [0, 4], blur: 14, spread: 0, color: color::SHADOW };
        visuals.window_shadow = Shadow { offset: [0, 10], blur: 32, spread: 0, color: color::SHADOW };
        visuals.text_cursor.stroke = Stroke::new(1.5, color::ACCENT);
        visuals.text_cursor.blink = false;
    });
}

pub fn dock(ctx: &Context) -> egui_dock::Style {
    let mut style = egui_dock::Style::from_egui(&ctx.style());
    let gap = size::GAP_SMALL as i8;
    style.dock_area_padding = Some(Margin { left: gap, right: gap, top: 0, bottom: 0 });
    style.main_surface_border_stroke = Stroke::NONE;
    style.separator.width = size::GAP_SMALL;
    style.separator.extra = size::TAB_BAR * 3.0;
    style.separator.color_idle = color::BACKDROP;
    style.separator.color_hovered = color::BORDER;
    style.separator.color_dragged = color::ACCENT_FILL;
    style.tab_bar.bg_fill = color::BACKDROP;
    style.tab_bar.hline_color = color::PANEL;
    style.tab_bar.height = size::TAB_BAR;
    style.overlay.selection_color = color::ACCENT.gamma_multiply(0.3);

    let corner_radius = CornerRadius { nw: size::RADIUS, ne: size::RADIUS, sw: 0, se: 0 };
    let look = |bg_fill, text_color| TabInteractionStyle { outline_color: bg_fill, corner_radius, bg_fill, text_color };
    let tab = &mut style.tab;
    tab.inactive = look(color::BACKDROP, color::TEXT_WEAK);
    tab.hovered = look(color::PANEL, color::TEXT_STRONG);
    tab.active = look(color::PANEL, color::TEXT_STRONG);
    tab.focused = tab.active.clone();
    tab.inactive_with_kb_focus = look(color::RAISED, color::TEXT_STRONG);
    tab.active_with_kb_focus = tab.inactive_with_kb_focus.clone();
    tab.focused_with_kb_focus = tab.inactive_with_kb_focus.clone();
    tab.tab_body.inner_margin = Margin::ZERO;
    tab.tab_body.stroke = Stroke::NONE;
    tab.tab_body.bg_fill = color::PANEL;
    style
}
