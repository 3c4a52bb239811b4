//! The Arrange menu: its actions' names and keys, and when each is enabled.

use egui::{Key, Modifiers, Ui};
use jarvig_core::internal::arrange::Alignment;

use super::menus;
use crate::action::{Action, ArrangeAction};
use crate::state::EditorState;
use crate::theme::{icon, size};
use crate::widgets::{ActionInfo, XYZ, submenu};

impl ArrangeAction {
    pub fn info(self, state: &EditorState) -> ActionInfo {
        let name = |axis: usize| XYZ[axis].0;
        let flip = |axis: usize| if axis == 1 { icon::FLIP_VERTICAL } else { icon::FLIP_HORIZONTAL };
        match self {
            Self::Repeat => ActionInfo::new(icon::REPEAT, "Repeat Duplicate").key(Modifiers::COMMAND, Key::R),
            Self::Array => {
                ActionInfo::new(icon::DOTS_NINE, "Array…").key(Modifiers::COMMAND | Modifiers::SHIFT, Key::D)
            }
            Self::Align(axis, alignment) => {
                let (across, upright, what) = match alignment {
                    Alignment::Min => (icon::ALIGN_LEFT, icon::ALIGN_BOTTOM, "Align Min"),
                    Alignment::Center => (icon::ALIGN_CENTER_HORIZONTAL, icon::ALIGN_CENTER_VERTICAL, "Align Centre"),
                    Alignment::Max => (icon::ALIGN_RIGHT, icon::ALIGN_TOP, "Align Max"),
                    Alignment::Distribute => (icon::COLUMNS, icon::ROWS, "Distribute"),
                };
                ActionInfo::new(if axis == 1 { upright } else { across }, format!("{what} {}", name(axis)))
            }
            Self::Mirror(axis) => ActionInfo::new(flip(axis), format!("Mirror {}", name(axis))),
            Self::MirrorCopy(axis) => ActionInfo::new(flip(axis), format!("Mirror a Copy {}", name(axis))),
            Self::Lock => ActionInfo::new(icon::LOCK_SIMPLE, "Lock or Unlock").key(Modifiers::NONE, Key::L),
            Self::UnlockAll => ActionInfo::new(icon::LOCK_SIMPLE_OPEN, "Unlock All").key(Modifiers::ALT, Key::L),
            Self::Isolate => {
                let label = if state.is_isolating() { "End Isolate" } else { "Isolate" };
                ActionInfo::new(icon::SCAN, label).key(Modifiers::NONE, Key::I)
            }
        }
    }

    pub fn is_allowed(self, state: &EditorState) -> bool {
        let editing = !state.is_playing();
        let selected = !state.selection.is_empty();
        match self {
            Self::Repeat => state.can_repeat(),
            Self::Align(..) | Self::Mirror(_) | Self::MirrorCopy(_) => selected,
            Self::Array | Self::Lock => editing && selected,
            Self::UnlockAll => editing && state.has_locks(),
            Self::Isolate => editing && (selected || state.is_isolating()),
        }
    }
}

pub fn menu(ui: &mut Ui, state: &EditorState) {
    use ArrangeAction::*;
    ui.set_min_width(size::MENU_WIDTH);
    items(ui, state, &[[Repeat, Array]]);
    submenu(ui, icon::ALIGN_LEFT, "Align", |ui| items(ui, state, &ArrangeAction::alignments()));
    submenu(ui, icon::FLIP_HORIZONTAL, "Mirror", |ui| items(ui, state, &ArrangeAction::mirrors()));
    ui.separator();
    items(ui, state, &[[Lock, UnlockAll, Isolate]]);
    ui.separator();
    menus::item(ui, state, Action::NewFolder);
}

fn items<const N: usize>(ui: &mut Ui, state: &EditorState, groups: &[[ArrangeAction; N]]) {
    let actions: Vec<[Action; N]> = groups.iter().map(|group| group.map(Action::Arrange)).collect();
    menus::groups(ui, state, &actions.iter().map(|group| &group[..]).collect::<Vec<_>>());
}
