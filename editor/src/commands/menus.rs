//! Actions as menu items and buttons, and the menus that appear in more than one place.

use egui::{Response, Ui};
use jarvig_core::internal::blockout::has_volume;

use crate::action::{Action, Creatable, ViewportAction};
use crate::state::EditorState;
use crate::theme::{icon, size};
use crate::widgets::{icon_button, menu_item, submenu};

pub fn item(ui: &mut Ui, state: &EditorState, action: Action) {
    choice(ui, state, action, false);
}

/// A menu item that shows a tick while it is `on`.
pub fn choice(ui: &mut Ui, state: &EditorState, action: Action, on: bool) {
    close_over_game(ui, state);
    let info = action.info(state);
    control(ui, state, action, |ui| menu_item(ui, &info, on));
}

/// A menu that is open when the game takes the pointer would cover the game, and could not be closed.
pub fn close_over_game(ui: &mut Ui, state: &EditorState) {
    if state.game_has_pointer() {
        ui.close_menu();
    }
}

pub fn button(ui: &mut Ui, state: &EditorState, action: Action, on: bool) {
    let info = action.info(state);
    control(ui, state, action, |ui| icon_button(ui, &info, on));
}

fn control(ui: &mut Ui, state: &EditorState, action: Action, widget: impl FnOnce(&mut Ui) -> Response) {
    let response = ui.add_enabled(action.is_allowed(state), widget);
    if let Some(refusal) = action.refusal(state) {
        response.on_disabled_hover_text(refusal);
    } else if response.clicked() {
        state.request(action);
    }
}

/// Menu items in groups, with a separator between groups.
pub fn groups(ui: &mut Ui, state: &EditorState, groups: &[&[Action]]) {
    ui.set_min_width(size::MENU_WIDTH);
    separated(ui, state, groups);
}

fn separated(ui: &mut Ui, state: &EditorState, groups: &[&[Action]]) {
    for (index, group) in groups.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for action in *group {
            item(ui, state, action.clone());
        }
    }
}

/// The items of the Create menu. `action` is [`Action::Create`] or [`Action::CreateChild`].
pub fn create(ui: &mut Ui, state: &EditorState, action: fn(Creatable) -> Action) {
    let actions: Vec<Vec<Action>> =
        Creatable::GROUPS.iter().map(|it| it.iter().copied().map(action).collect()).collect();
    let actions: Vec<&[Action]> = actions.iter().map(Vec::as_slice).collect();
    // One column would be taller than a small screen.
    let (geometry, others) = actions.split_at(Creatable::GEOMETRY_GROUPS);
    ui.set_width(size::CREATE_MENU_WIDTH);
    ui.columns(2, |columns| {
        separated(&mut columns[0], state, geometry);
        separated(&mut columns[1], state, others);
    });
}

/// The context menu of the selected entities.
pub fn entity(ui: &mut Ui, state: &EditorState) {
    use Action::*;
    submenu(ui, icon::PLUS, "Create Child", |ui| create(ui, state, CreateChild));
    submenu(ui, icon::ALIGN_LEFT, "Arrange", |ui| super::arrange::menu(ui, state));
    super::folders::move_submenu(ui, state);
    ui.separator();
    if state.selected().next_back().is_some_and(has_volume) {
        groups(ui, state, &[&[Viewport(ViewportAction::Hollow), Viewport(ViewportAction::ToggleCutter)]]);
        ui.separator();
    }
    let view = [Viewport(ViewportAction::FrameSelection), Hide];
    groups(ui, state, &[&[Cut, Copy, Paste, Duplicate, Rename, Delete], &[Group, Unparent, SelectChildren], &view]);
    super::prefab::context_items(ui, state);
}
