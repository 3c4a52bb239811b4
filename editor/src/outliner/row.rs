//! One row of the outliner.

use egui::{DragAndDrop, Id, PointerButton, Rect, Response, Sense, Stroke, StrokeKind, Ui, WidgetType, vec2};
use jarvig_core::{EntityRef, EntityUuid};

use crate::commands::menus;
use crate::content::ContentItem;
use crate::state::EditorState;
use crate::text::count;
use crate::theme::{color, icon, kinds, size};
use crate::widgets::{Typed, drag_badge, labelled, list_row, paint_icon, paint_text, text_field};

/// A hidden ancestor further up than this does not dim a row: a chain may be a million deep.
const DIMMING_DEPTH: usize = 64;

/// The payload while the selected entities are being dragged.
pub struct Dragged;

pub struct RowLook {
    pub indent: u32,
    /// `None` if there is nothing to unfold.
    pub unfolded: Option<bool>,
    pub renaming: bool,
    pub names_parent: bool,
}

pub enum Gesture {
    Click,
    DoubleClick,
    /// A drag or a context menu begins, and should be about this row.
    Grab,
    Fold,
    ToggleHidden,
    /// Renaming has ended, with a new name or without.
    Renamed(Option<String>),
    DropEntities,
    DropContent(ContentItem),
}

pub fn rename_id(entity: EntityUuid) -> Id {
    Id::new(("rename", entity))
}

pub fn show(ui: &mut Ui, state: &EditorState, entity: EntityRef, look: &RowLook) -> Option<Gesture> {
    let (uuid, name) = (entity.uuid(), entity.name());
    let id = Id::new(("outliner row", uuid));
    let selected = state.selection.contains(uuid);
    let response = list_row(ui, id, size::ROW, name, selected, Sense::CLICK | Sense::DRAG);
    let rect = response.rect;
    let mut gesture = pointer_gesture(ui, state, entity, &response);
    response.context_menu(|ui| menus::entity(ui, state));

    let cell = |left: f32, width| Rect::from_min_size(rect.min + vec2(left, 0.0), vec2(width, size::ROW));
    let caret = cell(look.indent as f32 * size::INDENT, size::GAP_LARGE + 2.0);
    if let Some(unfolded) = look.unfolded {
        let (icon, verb) = if unfolded { (icon::CARET_DOWN, "Fold") } else { (icon::CARET_RIGHT, "Unfold") };
        if small_button(ui, id.with("fold"), caret, icon, &format!("{verb} {name}")) {
            gesture = Some(Gesture::Fold);
        }
    }

    let hidden = state.hidden.contains(uuid);
    let eye = cell(rect.width() - size::ROW - size::GAP_SMALL, size::ROW);
    let has_eye = !state.is_playing() && (hidden || response.contains_pointer());
    if has_eye {
        let (icon, verb) = if hidden { (icon::EYE_CLOSED, "Show") } else { (icon::EYE, "Hide") };
        if small_button(ui, id.with("eye"), eye, icon, &format!("{verb} {name}")) {
            gesture = Some(Gesture::ToggleHidden);
        }
    }

    let dimmed = !state.is_playing()
        && !state.hidden.is_empty()
        && (hidden || entity.ancestors().take(DIMMING_DEPTH).any(|above| state.hidden.contains(above.uuid())));
    let (kind_icon, kind_ink) = kinds::of_entity(entity);
    let badge = cell(caret.right() - rect.left(), size::GAP_LARGE);
    paint_icon(ui, badge.center(), kind_icon, if dimmed { color::TEXT_FAINT } else { kind_ink });

    let text =
        rect.with_min_x(badge.right() + size::GAP - 2.0).with_max_x(if has_eye { eye.left() } else { eye.right() });
    if look.renaming {
        let field = rect.with_min_x(badge.right().min(rect.right() - size::ROW));
        return match text_field(ui, rename_id(uuid), field, "New Name", name, "") {
            Typed::Open => None,
            Typed::Changed(name) => Some(Gesture::Renamed(Some(name))),
            Typed::Closed => Some(Gesture::Renamed(None)),
        };
    }
    let is_spawned = state.is_playing() && state.authored().entity(uuid).is_none();
    let ink = match () {
        () if dimmed => color::TEXT_FAINT,
        () if is_spawned => color::PLAY,
        () if selected => color::TEXT_STRONG,
        () => color::TEXT,
    };
    let rest = paint_text(ui, text, name, ink);
    let aside = match entity.parent() {
        Some(parent) if look.names_parent => format!("in {}", parent.name()),
        _ if look.unfolded == Some(false) => entity.children().len().to_string(),
        _ if state.scene().settings().startup_camera == Some(uuid) => "startup".to_owned(),
        _ => return gesture,
    };
    paint_text(ui, rest, &aside, if selected { color::TEXT_WEAK } else { color::TEXT_FAINT });
    gesture
}

fn pointer_gesture(ui: &Ui, state: &EditorState, entity: EntityRef, response: &Response) -> Option<Gesture> {
    let carries_entities = response.dnd_hover_payload::<Dragged>().is_some();
    let content = response.dnd_hover_payload::<ContentItem>();
    if carries_entities || content.is_some() {
        let is_carried = |entity: EntityRef| state.selection.contains(entity.uuid());
        let fits = !carries_entities || !(is_carried(entity) || entity.ancestors().any(is_carried));
        if fits {
            ui.painter().rect_stroke(response.rect, size::RADIUS, Stroke::new(1.0, color::ACCENT), StrokeKind::Inside);
        }
        if ui.input(|input| input.pointer.any_released()) {
            DragAndDrop::clear_payload(ui.ctx());
            return fits.then(|| content.map_or(Gesture::DropEntities, |item| Gesture::DropContent((*item).clone())));
        }
    }
    if response.drag_started_by(PointerButton::Primary) {
        response.dnd_set_drag_payload(Dragged);
        Some(Gesture::Grab)
    } else if response.secondary_clicked() {
        Some(Gesture::Grab)
    } else if response.double_clicked() && state.selection.as_slice() == [entity.uuid()] {
        Some(Gesture::DoubleClick)
    } else {
        response.clicked().then_some(Gesture::Click)
    }
}

fn small_button(ui: &Ui, id: Id, rect: Rect, icon: &str, label: &str) -> bool {
    let response = labelled(ui.interact(rect, id, Sense::CLICK), WidgetType::Button, label);
    paint_icon(ui, rect.center(), icon, if response.hovered() { color::TEXT_STRONG } else { color::TEXT_WEAK });
    response.clicked()
}

/// Shows beside the pointer what it carries.
pub fn paint_dragged(ui: &Ui, state: &EditorState) {
    if DragAndDrop::has_payload_of_type::<Dragged>(ui.ctx()) {
        match (state.selected().next(), state.selection.len()) {
            (Some(only), 1) => drag_badge(ui.ctx(), kinds::of_entity(only), only.name()),
            (_, many) => drag_badge(ui.ctx(), (icon::STACK, color::TEXT_WEAK), &count(many, "entity", "entities")),
        }
    }
}
