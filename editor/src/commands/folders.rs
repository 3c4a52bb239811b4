//! The menus about the outliner's folders.

use egui::{ScrollArea, Ui, WidgetType};
use foldhash::HashMap;
use jarvig_core::internal::scene::{Folder, NO_FOLDER};

use super::menus;
use crate::action::Action;
use crate::state::EditorState;
use crate::text::name_order;
use crate::theme::{icon, size};
use crate::widgets::{ActionInfo, labelled, menu_item, submenu};

/// A folder that is deeper than this is indented no further in a menu.
const MAX_INDENT: usize = 8;

/// The context menu of the selected folder.
pub fn folder_menu(ui: &mut Ui, state: &EditorState) {
    use Action::*;
    menus::groups(ui, state, &[&[SelectChildren], &[NewFolder, Rename, Delete]]);
    move_submenu(ui, state);
}

/// Offers every place for the selected entities, or for the selected folder.
pub fn move_submenu(ui: &mut Ui, state: &EditorState) {
    let to_top = Action::MoveToFolder(NO_FOLDER);
    if !to_top.is_allowed(state) {
        return;
    }
    submenu(ui, icon::FOLDER, "Move to Folder", |ui| {
        ui.set_min_width(size::MENU_WIDTH);
        if state.selected_folder().is_none() {
            menus::item(ui, state, Action::NewFolder);
        }
        menus::item(ui, state, to_top);
        let places = places(state);
        if !places.is_empty() {
            ui.separator();
        }
        ScrollArea::vertical().max_height(size::DIALOG_LIST).show(ui, |ui| {
            for (folder, depth) in places {
                let label = format!("{}{}", "    ".repeat(depth.min(MAX_INDENT)), folder.name);
                let item = menu_item(ui, &ActionInfo::new(icon::FOLDER, label), false);
                if labelled(item, WidgetType::Button, &format!("Move to {}", folder.name)).clicked() {
                    state.request(Action::MoveToFolder(folder.id));
                }
            }
        });
    });
}

/// The folders in the outliner's order, with their depths. The selected one and those inside it are left out.
fn places(state: &EditorState) -> Vec<(&Folder, usize)> {
    let selected = state.selected_folder();
    let mut folders: Vec<&Folder> = state.organization().folders.iter().filter(|it| Some(it.id) != selected).collect();
    folders.sort_by_cached_key(|folder| name_order(&folder.name));
    let mut children: HashMap<u32, Vec<&Folder>> = HashMap::default();
    for folder in folders {
        children.entry(folder.parent).or_default().push(folder);
    }
    let mut inside = |id, depth| children.remove(&id).into_iter().flatten().rev().map(move |folder| (folder, depth));
    let mut places = Vec::new();
    let mut pending: Vec<_> = inside(NO_FOLDER, 0).collect();
    while let Some((folder, depth)) = pending.pop() {
        places.push((folder, depth));
        pending.extend(inside(folder.id, depth + 1));
    }
    places
}
