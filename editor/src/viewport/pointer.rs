//! What the mouse buttons do.
//!
//! Events are handled one by one, so a gesture begins and ends exactly where the button was pressed and released.

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Ui};
use jarvig_core::internal::arrange::BlockDrag;

use super::block_handles::{BlockHandles, HandleDrag, ShapeDrag};
use super::collider_drag::ColliderDrag;
use super::gizmo::{Gizmo, GizmoDrag};
use super::navigation::Navigation;
use super::{Viewport, triad};
use crate::action::Tool;
use crate::state::EditorState;
use crate::terrain::BrushStroke;

/// A press that moves no more than this many points is a click.
const CLICK_TOLERANCE: f32 = 4.0;
/// The dock's dividers reach this far into the picture.
const DIVIDER_REACH: f32 = 3.0;

/// A mouse button that is down, and the gesture that it began.
pub struct Press {
    button: PointerButton,
    pub start: Pos2,
    pub last: Pos2,
    pub has_moved: bool,
    pub gesture: Gesture,
}

pub enum Gesture {
    Navigate(Navigation),
    /// A click, or a selection box.
    Select,
    /// A click with the eyedropper.
    Pick,
    /// A click that gives the pointer back to the game.
    Engage,
    Transform(Box<GizmoDrag>),
    Shape(Box<HandleDrag>),
    Sculpt(Box<BrushStroke>),
    /// The footprint of the viewport's drawing.
    Draw,
    Measure,
    /// Nothing more happens until the button is let go.
    Cancelled,
}

impl Press {
    pub fn navigation(&self) -> Option<Navigation> {
        if let Gesture::Navigate(navigation) = self.gesture { Some(navigation) } else { None }
    }

    /// The selection box, while one is being dragged.
    pub fn selection_box(&self) -> Option<Rect> {
        (matches!(self.gesture, Gesture::Select) && self.has_moved).then(|| Rect::from_two_pos(self.start, self.last))
    }

    /// Whether the gesture edits the world, and so has a drag open in the editor's state.
    fn is_edit(&self) -> bool {
        matches!(self.gesture, Gesture::Transform(_) | Gesture::Shape(_) | Gesture::Sculpt(_))
    }
}

impl Viewport {
    pub(super) fn follow_pointer(&mut self, ui: &Ui, state: &mut EditorState) {
        if (self.drawing.is_some() || self.press.as_ref().is_some_and(Press::is_edit)) && !state.in_drag() {
            self.cancel_gesture(state);
        }
        let events = ui.input(|input| input.events.clone());
        let modifiers = ui.input(|input| input.modifiers);
        let now_s = ui.input(|input| input.time);
        // Only the last of a run of moves is applied. Applying each one would make a slow frame slower.
        let mut moved_to = None;
        for event in events {
            match event {
                Event::PointerMoved(to) => moved_to = Some(to),
                Event::PointerButton { pos, button, pressed: true, modifiers } if self.press.is_none() => {
                    moved_to = None;
                    if self.accepts_press(ui, pos, state) {
                        self.begin_press(pos, button, modifiers, state);
                    } else {
                        self.finish_drawing(state);
                    }
                }
                Event::PointerButton { pos, button, pressed: false, modifiers }
                    if self.press.as_ref().is_some_and(|press| press.button == button) =>
                {
                    self.drag_to(pos, modifiers, now_s, state);
                    self.release(modifiers, state);
                }
                Event::Key { key: Key::Escape, pressed: true, modifiers, .. } if self.press.is_some() => {
                    ui.input_mut(|input| input.consume_key(modifiers, Key::Escape));
                    self.cancel_gesture(state);
                }
                Event::PointerButton { button: PointerButton::Secondary, pressed: true, .. } => {
                    self.cancel_gesture(state)
                }
                _ => {}
            }
        }
        if let Some(pointer) = ui.input(|input| input.pointer.latest_pos()).filter(|_| self.press.is_none()) {
            self.pull_height(pointer, modifiers, state);
        }
        let Some((button, last)) = self.press.as_ref().map(|press| (press.button, press.last)) else { return };
        // This runs even if the pointer has not moved, because Ctrl or Shift may have changed.
        self.drag_to(moved_to.unwrap_or(last), modifiers, now_s, state);
        if !ui.input(|input| input.pointer.button_down(button)) {
            self.release(modifiers, state);
        }
    }

    /// The gizmo that the tool shows on the selection.
    pub(super) fn gizmo(&self, state: &EditorState) -> Option<Gizmo> {
        let is_locked = state.selected().next_back().is_some_and(|entity| state.is_locked(entity));
        let mut pivot = self.cache.pivot.value.filter(|_| self.shows_handles(state) && !is_locked)?;
        // Scaling always uses local axes, because scaling along any others would shear the entity.
        if !self.local_axes && state.tool != Tool::Scale {
            pivot.rotation = glam::DQuat::IDENTITY;
        }
        Gizmo::new(state.tool, pivot, &self.view(state), self.pixels_per_point)
    }

    pub(super) fn block_handles(&self, state: &EditorState) -> Option<BlockHandles> {
        if state.tool != Tool::Shape || !self.shows_handles(state) {
            return None;
        }
        let entity = state.scene().entity(state.selection.primary()?).filter(|&entity| !state.is_locked(entity))?;
        let collider = || ColliderDrag::new(entity, state.project()).map(Box::new).map(ShapeDrag::Collider);
        let block = || BlockDrag::new(entity).map(Box::new).map(ShapeDrag::Block);
        let drag = if self.display.all_colliders { collider().or_else(block) } else { block().or_else(collider) };
        Some(BlockHandles::new(entity, drag?, &self.view(state)))
    }

    /// Whether the selected block has a collider with handles, which give way to the block's own.
    pub(super) fn collider_is_behind_block(&self, state: &EditorState) -> bool {
        let has_both =
            |entity| BlockDrag::new(entity).is_some() && ColliderDrag::new(entity, state.project()).is_some();
        !self.display.all_colliders && self.shows_handles(state) && state.selected().next_back().is_some_and(has_both)
    }

    pub(super) fn shows_handles(&self, state: &EditorState) -> bool {
        let is_played = state.game_has_pointer() || state.click_gives_pointer();
        self.display.overlays && !is_played && !state.is_previewing() && state.eyedropper().is_none()
    }

    /// Whether a press here is for the viewport. It is not under a menu, a dialog or the triad, or if it closes a menu.
    fn accepts_press(&self, ui: &Ui, at: Pos2, state: &EditorState) -> bool {
        let is_menu = |layer: &egui::LayerId| layer.order == egui::Order::Foreground && *layer != ui.layer_id();
        let menu_is_open = ui.memory(|memory| memory.areas().visible_layer_ids().iter().any(is_menu));
        let is_covered = ui
            .ctx()
            .layer_id_at(at)
            .is_some_and(|layer| layer != ui.layer_id() && layer.order != egui::Order::Background);
        let is_on_triad = self.shows_editor_overlays(state) && triad::rect_in(self.panel).contains(at);
        self.panel.shrink(DIVIDER_REACH).contains(at) && !(menu_is_open || is_covered || is_on_triad)
    }

    fn begin_press(&mut self, at: Pos2, button: PointerButton, modifiers: Modifiers, state: &mut EditorState) {
        self.sync(state);
        if button == PointerButton::Primary && state.click_gives_pointer() && state.eyedropper().is_none() {
            self.press = Some(Press { button, start: at, last: at, has_moved: false, gesture: Gesture::Engage });
            return;
        }
        let gesture = if self.drawing.is_some() && button == PointerButton::Secondary {
            self.cancel_gesture(state);
            Gesture::Cancelled
        } else if let Some(navigation) = Navigation::of(button, modifiers) {
            Gesture::Navigate(navigation)
        } else if button != PointerButton::Primary {
            return;
        } else if state.eyedropper().is_some() {
            Gesture::Pick
        } else if self.drawing.is_some() {
            self.pull_height(at, modifiers, state);
            self.finish_drawing(state);
            Gesture::Cancelled
        } else if self.is_draw_tool_active(state) && self.begin_drawing(at, modifiers, state) {
            Gesture::Draw
        } else if self.is_ruler_active(state) {
            self.press_ruler(at, modifiers, state);
            Gesture::Measure
        } else if let Some(drag) = self.gizmo(state).and_then(|gizmo| gizmo.grab(at, modifiers.shift, state)) {
            Gesture::Transform(Box::new(drag))
        } else if let Some(drag) = self.block_handles(state).and_then(|handles| handles.grab(at, state)) {
            Gesture::Shape(Box::new(drag))
        } else if let Some(stroke) = self.begin_stroke(at, modifiers, state) {
            Gesture::Sculpt(Box::new(stroke))
        } else {
            Gesture::Select
        };
        self.press = Some(Press { button, start: at, last: at, has_moved: false, gesture });
    }

    fn drag_to(&mut self, to: Pos2, modifiers: Modifiers, now_s: f64, state: &mut EditorState) {
        let ray = self.view(state).ray(to);
        let Some(press) = &mut self.press else { return };
        press.has_moved |= press.start.distance(to) > CLICK_TOLERANCE || matches!(press.gesture, Gesture::Sculpt(_));
        if !press.has_moved {
            return;
        }
        let motion = to - press.last;
        press.last = to;
        // The gesture is taken out while it runs, so that it can ask the viewport what to snap to.
        let mut gesture = std::mem::replace(&mut press.gesture, Gesture::Cancelled);
        match &mut gesture {
            &mut Gesture::Navigate(navigation) => self.steer(navigation, motion, state),
            Gesture::Transform(drag) => drag.follow(to, modifiers, self, state),
            Gesture::Shape(drag) => drag.follow(to, modifiers, self, state),
            Gesture::Sculpt(stroke) => stroke.follow(ray, modifiers, now_s, state),
            Gesture::Draw => self.drag_footprint(to, modifiers, state),
            Gesture::Measure => self.stretch_ruler(to, modifiers, state),
            Gesture::Select | Gesture::Pick | Gesture::Engage | Gesture::Cancelled => {}
        }
        if let Some(press) = &mut self.press {
            press.gesture = gesture;
        }
    }

    fn release(&mut self, modifiers: Modifiers, state: &mut EditorState) {
        let Some(press) = self.press.take() else { return };
        if press.is_edit() {
            state.commit_drag();
        }
        if matches!(press.gesture, Gesture::Draw) {
            self.release_footprint(press.last, state);
        }
        match (&press.gesture, press.selection_box()) {
            (_, Some(selection_box)) => self.select_within(selection_box, modifiers, state),
            // A plain click on a gizmo selects what is behind it.
            (Gesture::Select | Gesture::Transform(_) | Gesture::Draw, _) if !press.has_moved => {
                self.select_at(press.start, modifiers, state)
            }
            (Gesture::Navigate(_), _) if !press.has_moved && press.button == PointerButton::Primary => {
                self.select_at(press.start, modifiers | Modifiers::ALT, state)
            }
            (Gesture::Pick, _) if state.eyedropper().is_some() => {
                if let Some(entity) = self.entity_at(press.start, state) {
                    state.pick_with_eyedropper(entity);
                }
            }
            (Gesture::Measure, _) if press.has_moved => self.close_ruler(),
            (Gesture::Engage, _) => state.give_pointer(),
            (Gesture::Navigate(Navigation::Fly), _) if !press.has_moved => self.open_context_menu(press.start, state),
            _ => {}
        }
    }

    fn cancel_gesture(&mut self, state: &mut EditorState) {
        if self.drawing.take().is_some() && state.in_drag() {
            state.cancel_drag();
        }
        let Some(press) = self.press.as_mut().filter(|press| press.navigation().is_none()) else { return };
        if press.is_edit() && state.in_drag() {
            state.cancel_drag();
        }
        let cancelled = std::mem::replace(&mut press.gesture, Gesture::Cancelled);
        match cancelled {
            Gesture::Transform(drag) => drag.restore_selection(state),
            Gesture::Measure => self.ruler = None,
            _ => {}
        }
    }
}
