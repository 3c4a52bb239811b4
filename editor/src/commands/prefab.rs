//! How the actions of prefabs are shown, when they are enabled, and their menu.

use egui::{Key, Modifiers, Ui};

use super::menus;
use crate::action::{Action, PathPurpose, PrefabAction};
use crate::state::EditorState;
use crate::theme::icon;
use crate::widgets::{ActionInfo, submenu};

const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

impl PrefabAction {
    pub fn info(&self, state: &EditorState) -> ActionInfo {
        let new = |icon, label: &'static str| ActionInfo::new(icon, label);
        match self {
            Self::Make => new(icon::LEGO, "Make Prefab…").key(Modifiers::ALT, Key::P),
            Self::Place(_) => new(icon::PLUS, "Place in Level"),
            Self::Open => new(icon::PENCIL_SIMPLE, "Open Prefab").key(Modifiers::COMMAND, Key::E),
            Self::Back => {
                let outer = state.set_aside().last().map_or("the Level".to_owned(), |level| level.title());
                ActionInfo::new(icon::ARROW_LEFT, format!("Back to {outer}")).key(CTRL_SHIFT, Key::E)
            }
            Self::SaveAndGoBack => new(icon::FLOPPY_DISK, "Save and Go Back"),
            Self::ApplyAll => new(icon::UPLOAD_SIMPLE, "Apply All Overrides"),
            Self::RevertAll => new(icon::ARROW_U_UP_LEFT, "Revert All Overrides"),
            Self::Apply(_) => new(icon::UPLOAD_SIMPLE, "Apply to Prefab"),
            Self::Revert(_) => new(icon::ARROW_U_UP_LEFT, "Revert to Prefab"),
            Self::Unpack => new(icon::LINK_BREAK, "Unpack"),
            Self::SelectInstances => new(icon::SELECTION_ALL, "Select All Instances"),
            Self::Sync => new(icon::ARROWS_CLOCKWISE, "Sync Prefabs"),
        }
    }

    pub(super) fn is_allowed(&self, state: &EditorState) -> bool {
        let editing = !state.is_playing();
        let has_instance = state.selected_instance().is_some();
        match self {
            Self::Make => editing && !state.selection.is_empty(),
            Self::Place(_) => true,
            Self::Open => has_instance && state.project().is_some(),
            Self::Back | Self::SaveAndGoBack => !state.set_aside().is_empty(),
            Self::ApplyAll => editing && has_instance && state.selection.len() == 1,
            Self::RevertAll | Self::Unpack => editing && has_instance,
            Self::Apply(_) | Self::Revert(_) => editing,
            Self::SelectInstances => has_instance,
            Self::Sync => editing && state.project().is_some(),
        }
    }

    /// Whether it changes or saves the open level.
    pub(super) fn needs_level(&self) -> bool {
        !matches!(self, Self::Open | Self::Back | Self::SelectInstances)
    }
}

impl Action {
    /// Why the action makes no sense now, if that is because a prefab is open.
    pub(super) fn refusal_in_prefab(&self, state: &EditorState) -> Option<&'static str> {
        match self {
            _ if !state.is_in_prefab() => None,
            Self::Play | Self::PlayFromView | Self::PlayTogether => {
                Some("A prefab cannot be played on its own. Play a level that has it")
            }
            Self::WorldSettings | Self::ImportSky(_) | Self::ChoosePath(PathPurpose::ImportSky) => {
                Some("A prefab has no sky and no startup camera. Those belong to a level")
            }
            _ => None,
        }
    }
}

/// The items of the Prefab menu.
pub fn menu(ui: &mut Ui, state: &EditorState) {
    use PrefabAction::*;
    let groups = [&[Make][..], &[Open, Back], &[ApplyAll, RevertAll, Unpack, SelectInstances], &[Sync]];
    let groups = groups.map(|group| group.iter().cloned().map(Action::Prefab).collect::<Vec<_>>());
    menus::groups(ui, state, &groups.each_ref().map(Vec::as_slice));
}

/// What the context menu of the selection has about prefabs.
pub fn context_items(ui: &mut Ui, state: &EditorState) {
    use PrefabAction::*;
    ui.separator();
    menus::item(ui, state, Action::Prefab(Make));
    if state.selected_instance().is_some() {
        menus::item(ui, state, Action::Prefab(Open));
        submenu(ui, icon::LEGO, "Instance", |ui| {
            menus::groups(ui, state, &[&[ApplyAll, RevertAll, Unpack, SelectInstances].map(Action::Prefab)]);
        });
    }
}
