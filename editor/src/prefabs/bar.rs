//! The bar that says which prefab is open, and leads back to the level.

use egui::{Align, Button, Context, Frame, Label, Layout, Margin, RichText, TopBottomPanel, Ui, WidgetType};
use jarvig_core::internal::text::truncated;

use crate::action::{Action, PrefabAction};
use crate::state::EditorState;
use crate::theme::{color, fonts, icon, size};
use crate::widgets::{ActionInfo, labelled, with_icon};

/// The most characters of a name that are shown.
const LONGEST: usize = 40;

pub fn show(ctx: &Context, state: &EditorState) {
    if !state.is_in_prefab() && state.set_aside().is_empty() {
        return;
    }
    let frame = Frame::NONE.fill(color::PREFAB_WASH).inner_margin(Margin::symmetric(size::GAP as i8, 0));
    let panel = TopBottomPanel::top("prefab bar").frame(frame).exact_height(size::MENU_BAR);
    panel.show_separator_line(false).show(ctx, |ui| {
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = size::GAP;
            ui.spacing_mut().interact_size.y = size::BUTTON;
            buttons(ui, state);
            ui.add_space(size::GAP);
            trail(ui, state);
            ui.add_space(size::GAP);
            let advice = "You are editing a prefab. Once it is saved, every instance follows.";
            ui.add(Label::new(RichText::new(advice).color(color::TEXT_WEAK)).truncate());
        });
    });
}

fn buttons(ui: &mut Ui, state: &EditorState) {
    if state.set_aside().is_empty() {
        if let Some(project) = state.project() {
            let info = ActionInfo::new(icon::ARROW_LEFT, "Open the Startup Level");
            button(ui, state, &info, Action::OpenPath(project.startup_level()), false);
        }
        return;
    }
    let is_dirty = state.session.is_dirty();
    let back = Action::Prefab(PrefabAction::Back);
    button(ui, state, &back.info(state), back, !is_dirty);
    let save = Action::Prefab(PrefabAction::SaveAndGoBack);
    ui.add_enabled_ui(is_dirty, |ui| button(ui, state, &save.info(state), save, is_dirty));
}

fn button(ui: &mut Ui, state: &EditorState, info: &ActionInfo, action: Action, is_primary: bool) {
    let fill = if is_primary { color::ACCENT_FILL } else { color::CONTROL };
    let button = Button::new(with_icon(info.icon, color::TEXT_STRONG, &truncated(&info.label, LONGEST))).fill(fill);
    let mut response = labelled(ui.add(button), WidgetType::Button, &info.label);
    if !info.shortcuts.is_empty() {
        response = response.on_hover_text(info.shortcut_text(ui.ctx()));
    }
    if response.clicked() {
        state.request(action);
    }
}

/// The way that the user has come: "Main > Street > Lamp".
fn trail(ui: &mut Ui, state: &EditorState) {
    let marked = |title: &str, is_dirty| format!("{}{}", truncated(title, LONGEST), if is_dirty { "*" } else { "" });
    for level in state.set_aside() {
        let label = ui.label(marked(&level.title(), level.session().is_dirty()));
        if level.session().is_dirty() {
            label.on_hover_text("Its unsaved changes are kept until you go back.");
        }
        ui.colored_label(color::TEXT_WEAK, icon::CARET_RIGHT);
    }
    ui.label(RichText::new(icon::LEGO).size(size::ICON).color(color::PREFAB));
    let title = marked(&state.level_title(), state.session.is_dirty());
    ui.label(RichText::new(title).font(fonts::strong(size::TEXT)).color(color::TEXT_STRONG));
}
