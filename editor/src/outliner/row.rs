//! The row of an entity, and what it shares with that of a folder.

use egui::{DragAndDrop, Id, PointerButton, Rect, Response, Sense, Stroke, StrokeKind, Ui, vec2};
use jarvig_core::internal::scene::NO_FOLDER;
use jarvig_core::internal::text::shortened;
use jarvig_core::{EntityRef, EntityUuid};

use super::folder_row::DraggedFolder;
use super::folder_tree::FolderTree;
use super::gap::Gap;
use super::rows::Node;
use crate::commands::menus;
use crate::content::ContentItem;
use crate::state::EditorState;
use crate::text::{count, type_title};
use crate::theme::{color, icon, kinds, size};
use crate::widgets::{TextFieldState, drag_badge, list_row, paint_icon, paint_text, small_button, text_field};

/// A hidden ancestor further up than this does not dim a row: a chain may be a million deep.
const MAX_DIMMING_DEPTH: usize = 64;

/// The payload while the selected entities are being dragged.
pub struct DraggedEntities;

pub struct RowStyle {
    pub indent: u32,
    /// `None` if there is nothing to unfold.
    pub unfolded: Option<bool>,
    pub renaming: bool,
    pub shows_parent: bool,
    /// A selected entity that has no row, because this one is folded.
    pub holds_selected: Option<EntityUuid>,
}

pub enum RowEvent {
    Click,
    DoubleClick,
    /// A drag or a context menu begins on this row, so the row must be selected.
    Grab,
    Fold,
    ToggleHidden,
    ToggleLock,
    /// Renaming has ended, with a new name or without.
    Renamed(Option<String>),
    DropEntities,
    DropFolder(u32),
    /// Entities were dropped between two rows.
    DropBeside {
        sibling: EntityUuid,
        after: bool,
    },
    DropContent(ContentItem),
}

pub fn rename_id(node: Node) -> Id {
    Id::new(("rename", node))
}

pub fn show(
    ui: &mut Ui,
    state: &EditorState,
    folders: &FolderTree,
    entity: EntityRef,
    style: &RowStyle,
) -> Option<RowEvent> {
    let uuid = entity.uuid();
    let name = &shortened(entity.name());
    let id = Id::new(("outliner row", uuid));
    let selected = state.selection.contains(uuid);
    let response = list_row(ui, id, size::ROW, name, selected, Sense::CLICK | Sense::DRAG);
    let rect = response.rect;
    let mut event = pointer_event(ui, state, folders, entity, style, &response);
    response.context_menu(|ui| menus::entity(ui, state));

    let cell = |left: f32, width| Rect::from_min_size(rect.min + vec2(left, 0.0), vec2(width, size::ROW));
    let caret = cell(style.indent as f32 * size::INDENT, size::GAP_LARGE + 2.0);
    if let Some(unfolded) = style.unfolded {
        let (icon, verb) = if unfolded { (icon::CARET_DOWN, "Fold") } else { (icon::CARET_RIGHT, "Unfold") };
        if small_button(ui, id.with("fold"), caret, icon, &format!("{verb} {name}")).clicked() {
            event = Some(RowEvent::Fold);
        }
    }

    let hidden = state.hidden.contains(uuid);
    let eye = cell(rect.width() - size::ROW - size::GAP_SMALL, size::ROW);
    let has_eye = !state.is_playing() && (hidden || response.contains_pointer());
    if has_eye {
        let (icon, verb) = if hidden { (icon::EYE_CLOSED, "Show") } else { (icon::EYE, "Hide") };
        if small_button(ui, id.with("eye"), eye, icon, &format!("{verb} {name}")).clicked() {
            event = Some(RowEvent::ToggleHidden);
        }
    }

    let lock = eye.translate(vec2(-size::ROW_BUTTON, 0.0)).with_max_x(eye.left() + 2.0);
    let has_own_lock = entity.has_own_lock();
    let is_in_locked = !has_own_lock && entity.ancestors().take(MAX_DIMMING_DEPTH).any(EntityRef::has_own_lock);
    let has_lock = !state.is_playing() && (has_own_lock || is_in_locked || response.contains_pointer());
    if has_lock && is_in_locked {
        paint_icon(ui, lock.center(), icon::LOCK_SIMPLE, color::TEXT_FAINT);
    } else if has_lock {
        let (icon, verb) = if has_own_lock { (icon::LOCK, "Unlock") } else { (icon::LOCK_SIMPLE_OPEN, "Lock") };
        if small_button(ui, id.with("lock"), lock, icon, &format!("{verb} {name}")).clicked() {
            event = Some(RowEvent::ToggleLock);
        }
        if has_own_lock {
            paint_icon(ui, lock.center(), icon, color::WARNING);
        }
    }

    let is_hidden_by_hand = !state.is_playing()
        && !state.hidden.is_empty()
        && (hidden || entity.ancestors().take(MAX_DIMMING_DEPTH).any(|above| state.hidden.contains(above.uuid())));
    let dimmed = is_hidden_by_hand || state.is_hidden_by_isolate(uuid);
    let (kind_icon, kind_tint) = kinds::of_entity(entity);
    let badge = cell(caret.right() - rect.left(), size::GAP_LARGE);
    paint_icon(ui, badge.center(), kind_icon, if dimmed { color::TEXT_FAINT } else { kind_tint });

    let text_end = if has_lock {
        lock.left()
    } else if has_eye {
        eye.left()
    } else {
        eye.right()
    };
    let text = rect.with_min_x(badge.right() + size::GAP - 2.0).with_max_x(text_end);
    if style.renaming {
        return rename_field(ui, Node::Entity(uuid), rect, badge, entity.name());
    }
    let is_spawned = state.is_playing() && state.authored().entity(uuid).is_none();
    let tint = if dimmed {
        color::TEXT_FAINT
    } else if is_spawned {
        color::PLAY
    } else if selected {
        color::TEXT_STRONG
    } else if entity.prefab_root().is_some() {
        color::PREFAB
    } else {
        color::TEXT
    };
    let rest = paint_text(ui, text, name, tint);
    let folder = || folders.get(entity.folder()).filter(|_| entity.folder() != NO_FOLDER).map(|it| it.name.as_str());
    let aside = match style.shows_parent.then(|| entity.parent().map(EntityRef::name).or_else(folder)).flatten() {
        Some(place) => Some(format!("in {}", shortened(place))),
        _ if style.unfolded == Some(false) => Some(entity.children().len().to_string()),
        _ if state.scene().settings().startup_camera == Some(uuid) => Some("startup".to_owned()),
        _ => kinds::game_types_of(entity).next().map(type_title).filter(|title| !name.contains(title)),
    };
    paint_aside(ui, state, rest, style, selected, aside);
    event
}

/// The field for a new name, which fills the row after its `badge`.
pub fn rename_field(ui: &mut Ui, node: Node, row: Rect, badge: Rect, name: &str) -> Option<RowEvent> {
    let field = row.with_min_x(badge.right().min(row.right() - size::ROW));
    match text_field(ui, rename_id(node), field, "New Name", name, "") {
        TextFieldState::Open => None,
        TextFieldState::Changed(name) => Some(RowEvent::Renamed(Some(name))),
        TextFieldState::Closed => Some(RowEvent::Renamed(None)),
    }
}

/// Paints what follows a row's name: the selected entity that is folded away in it, or else `aside`.
pub fn paint_aside(ui: &Ui, state: &EditorState, rest: Rect, style: &RowStyle, selected: bool, aside: Option<String>) {
    let inside = style.holds_selected.filter(|_| style.unfolded == Some(false));
    if let Some(inside) = inside.and_then(|uuid| state.scene().entity(uuid)) {
        paint_text(ui, rest, &format!("› {}", shortened(inside.name())), color::ACCENT);
    } else if let Some(aside) = aside {
        paint_text(ui, rest, &aside, if selected { color::TEXT_WEAK } else { color::TEXT_FAINT });
    }
}

/// Outlines a row that can take what is dragged over it. Returns whether that has been dropped there.
pub fn offer_drop(ui: &Ui, row: &Response, can_drop: bool) -> bool {
    if can_drop {
        ui.painter().rect_stroke(row.rect, size::RADIUS, Stroke::new(1.0, color::ACCENT), StrokeKind::Inside);
    }
    let is_released = ui.input(|input| input.pointer.any_released());
    if is_released {
        DragAndDrop::clear_payload(ui.ctx());
    }
    is_released && can_drop
}

fn pointer_event(
    ui: &Ui,
    state: &EditorState,
    folders: &FolderTree,
    entity: EntityRef,
    style: &RowStyle,
    response: &Response,
) -> Option<RowEvent> {
    let drags_entities = response.dnd_hover_payload::<DraggedEntities>().is_some();
    let content = response.dnd_hover_payload::<ContentItem>();
    if drags_entities && let Some(gap) = Gap::under_pointer(ui, state, entity, style, response.rect) {
        return gap.offer(ui, state);
    }
    if drags_entities || content.is_some() {
        let is_dragged = |entity: EntityRef| state.selection.contains(entity.uuid());
        let can_drop = !drags_entities || !(is_dragged(entity) || entity.ancestors().any(is_dragged));
        let event = content.map_or(RowEvent::DropEntities, |item| RowEvent::DropContent((*item).clone()));
        return offer_drop(ui, response, can_drop).then_some(event);
    }
    // A folder cannot be inside an entity, so it goes beside it.
    if let Some(dragged) = response.dnd_hover_payload::<DraggedFolder>() {
        let can_drop = folders.way_up(entity.enclosing_folder()).all(|above| above != dragged.0);
        return offer_drop(ui, response, can_drop).then_some(RowEvent::DropFolder(dragged.0));
    }
    if response.drag_started_by(PointerButton::Primary) {
        response.dnd_set_drag_payload(DraggedEntities);
        Some(RowEvent::Grab)
    } else if response.secondary_clicked() {
        Some(RowEvent::Grab)
    } else if response.double_clicked() && state.selection.as_slice() == [entity.uuid()] {
        Some(RowEvent::DoubleClick)
    } else {
        response.clicked().then_some(RowEvent::Click)
    }
}

/// Names the dragged entities or folder beside the pointer.
pub fn paint_dragged(ui: &Ui, state: &EditorState) {
    if let Some(folder) =
        DragAndDrop::payload::<DraggedFolder>(ui.ctx()).and_then(|it| state.organization().folder(it.0))
    {
        drag_badge(ui.ctx(), (icon::FOLDER, color::FOLDER), &folder.name);
    }
    if DragAndDrop::has_payload_of_type::<DraggedEntities>(ui.ctx()) {
        match (state.selected().next(), state.selection.len()) {
            (Some(only), 1) => drag_badge(ui.ctx(), kinds::of_entity(only), only.name()),
            (_, many) => drag_badge(ui.ctx(), (icon::STACK, color::TEXT_WEAK), &count(many, "entity", "entities")),
        }
    }
}
