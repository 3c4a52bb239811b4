//! The row of a folder.

use egui::{DragAndDrop, Id, PointerButton, Rect, Response, Sense, Ui, vec2};

use super::folder_tree::{FolderNode, FolderTree};
use super::row::{DraggedEntities, RowEvent, RowStyle, offer_drop, paint_aside, rename_field};
use super::rows::Node;
use crate::commands::folders;
use crate::state::EditorState;
use crate::theme::{color, icon, size};
use crate::widgets::{list_row, paint_icon, paint_text, small_button};

/// The payload while a folder is being dragged.
pub struct DraggedFolder(pub u32);

pub fn show(ui: &mut Ui, state: &EditorState, tree: &FolderTree, folder: u32, style: &RowStyle) -> Option<RowEvent> {
    let node = tree.get(folder)?;
    let name = &node.name;
    let id = Id::new(("outliner folder", folder));
    let selected = state.selected_folder() == Some(folder);
    let response = list_row(ui, id, size::ROW, name, selected, Sense::CLICK | Sense::DRAG);
    let rect = response.rect;
    let mut event = pointer_event(ui, state, tree, folder, &response);
    response.context_menu(|ui| folders::folder_menu(ui, state));

    let cell = |left: f32, width| Rect::from_min_size(rect.min + vec2(left, 0.0), vec2(width, size::ROW));
    let caret = cell(style.indent as f32 * size::INDENT, size::GAP_LARGE + 2.0);
    if let Some(unfolded) = style.unfolded {
        let (icon, verb) = if unfolded { (icon::CARET_DOWN, "Fold") } else { (icon::CARET_RIGHT, "Unfold") };
        if small_button(ui, id.with("fold"), caret, icon, &format!("{verb} {name}")).clicked() {
            event = Some(RowEvent::Fold);
        }
    }
    let eye = cell(rect.width() - size::ROW - size::GAP_SMALL, size::ROW);
    let has_buttons = !state.is_playing() && node.counts.all > 0;
    let (text_end, clicked) = if has_buttons { buttons(ui, node, &response, eye) } else { (eye.right(), None) };

    let dimmed = has_buttons && node.counts.hidden == node.counts.all;
    let badge = cell(caret.right() - rect.left(), size::GAP_LARGE);
    let glyph = if style.unfolded == Some(true) { icon::FOLDER_OPEN } else { icon::FOLDER };
    paint_icon(ui, badge.center(), glyph, if dimmed { color::TEXT_FAINT } else { color::FOLDER });
    if style.renaming {
        return rename_field(ui, Node::Folder(folder), rect, badge, name);
    }
    let tint = match (dimmed, selected) {
        (true, _) => color::TEXT_FAINT,
        (false, true) => color::TEXT_STRONG,
        (false, false) => color::TEXT,
    };
    let rest = paint_text(ui, rect.with_min_x(badge.right() + size::GAP - 2.0).with_max_x(text_end), name, tint);
    let aside = match tree.way_up(node.parent).next().and_then(|parent| tree.get(parent)) {
        Some(parent) if style.shows_parent => Some(format!("in {}", parent.name)),
        _ => (style.unfolded != Some(true)).then(|| node.counts.all.to_string()),
    };
    paint_aside(ui, state, rest, style, selected, aside);
    clicked.or(event)
}

/// The eye and the lock, which act on all that the folder holds. Returns where they begin, and what was clicked.
fn buttons(ui: &Ui, node: &FolderNode, row: &Response, eye: Rect) -> (f32, Option<RowEvent>) {
    let FolderNode { name, counts, .. } = node;
    let mut left = eye.right();
    let mut event = None;
    let is_hidden = counts.hidden == counts.all;
    if is_hidden || row.contains_pointer() {
        let (icon, verb) = if is_hidden { (icon::EYE_CLOSED, "Show") } else { (icon::EYE, "Hide") };
        if small_button(ui, row.id.with("eye"), eye, icon, &format!("{verb} {name}")).clicked() {
            event = Some(RowEvent::ToggleHidden);
        }
        left = eye.left();
    }
    let lock = eye.translate(vec2(-size::ROW_BUTTON, 0.0)).with_max_x(eye.left() + 2.0);
    let is_locked = counts.locked == counts.all;
    if is_locked || row.contains_pointer() {
        let (icon, verb) = if is_locked { (icon::LOCK, "Unlock") } else { (icon::LOCK_SIMPLE_OPEN, "Lock") };
        if small_button(ui, row.id.with("lock"), lock, icon, &format!("{verb} {name}")).clicked() {
            event = Some(RowEvent::ToggleLock);
        }
        if is_locked {
            paint_icon(ui, lock.center(), icon, color::WARNING);
        }
        left = lock.left();
    }
    (left, event)
}

fn pointer_event(ui: &Ui, state: &EditorState, tree: &FolderTree, folder: u32, row: &Response) -> Option<RowEvent> {
    if row.dnd_hover_payload::<DraggedEntities>().is_some() {
        return offer_drop(ui, row, !state.is_playing()).then_some(RowEvent::DropEntities);
    }
    if let Some(dragged) = row.dnd_hover_payload::<DraggedFolder>() {
        let can_drop = tree.way_up(folder).all(|above| above != dragged.0);
        return offer_drop(ui, row, can_drop).then_some(RowEvent::DropFolder(dragged.0));
    }
    if row.drag_started_by(PointerButton::Primary) && !state.is_playing() {
        DragAndDrop::set_payload(ui.ctx(), DraggedFolder(folder));
        Some(RowEvent::Grab)
    } else if row.secondary_clicked() {
        Some(RowEvent::Grab)
    } else if row.double_clicked() && state.selected_folder() == Some(folder) {
        Some(RowEvent::DoubleClick)
    } else {
        row.clicked().then_some(RowEvent::Click)
    }
}
