//! The right-click menu. egui's own context menu is not used, because it would also open after flying with the keys
//! while the pointer stayed still.

use egui::menu::MenuRoot;
use egui::{Pos2, Response, Ui};

use super::Viewport;
use crate::action::{Action, ViewportAction};
use crate::commands::{arrange, menus, prefab};
use crate::state::EditorState;
use crate::theme::icon;
use crate::widgets::submenu;

pub struct ContextMenu {
    /// Where the menu was opened. New entities are placed there.
    pub at: Pos2,
    root: Option<MenuRoot>,
    /// A closed menu is kept until the next frame, because the chosen action is performed later in this one and needs
    /// `at`.
    is_closed: bool,
}

impl Viewport {
    /// Selects what was clicked, unless that is selected already.
    pub(super) fn open_context_menu(&mut self, at: Pos2, state: &mut EditorState) {
        let entity = self.click_target(at, false, state);
        if !entity.is_some_and(|entity| state.selection.contains(entity)) {
            state.selection.set(entity);
        }
        self.menu = Some(ContextMenu { at, root: None, is_closed: false });
    }

    pub(super) fn context_menu(&mut self, response: &Response, state: &mut EditorState) {
        let Some(mut menu) = self.menu.take().filter(|menu| !menu.is_closed) else { return };
        let pressed_at =
            response.ctx.input(|input| input.pointer.interact_pos().filter(|_| input.pointer.any_pressed()));
        if menu.root.as_ref().zip(pressed_at).is_some_and(|(root, at)| !root.menu_state.read().area_contains(at)) {
            return;
        }
        let root = menu.root.get_or_insert_with(|| MenuRoot::new(menu.at, response.id));
        menu.is_closed = root.show(response, |ui| self.context_items(ui, state)).0.is_close();
        self.menu = Some(menu);
    }

    fn context_items(&mut self, ui: &mut Ui, state: &mut EditorState) {
        use ViewportAction::*;
        if state.selection.is_empty() {
            return menus::create(ui, state, Action::Create);
        }
        submenu(ui, icon::PLUS, "Create Here", |ui| menus::create(ui, state, Action::Create));
        ui.separator();
        if self.allows(ToggleCutter, state) {
            self.items(ui, &[Hollow, ToggleCutter], state);
            ui.separator();
        }
        self.items(ui, &[FrameSelection, DropToFloor, AlignWithView], state);
        submenu(ui, icon::ALIGN_LEFT, "Arrange", |ui| arrange::menu(ui, state));
        ui.separator();
        menus::groups(ui, state, &[&[Action::Duplicate, Action::Group, Action::Hide, Action::Delete]]);
        prefab::context_items(ui, state);
    }
}
