//! What the mouse buttons do.
//!
//! Events are followed one by one, so a gesture begins and ends exactly where the user pressed and let go.

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Ui};

use super::block_handles::{BlockHandles, HandleDrag};
use super::gizmo::{Gizmo, GizmoDrag};
use super::navigation::Navigation;
use super::{Viewport, triad};
use crate::action::Tool;
use crate::state::EditorState;
use crate::terrain::Stroke;

/// A press that strays no further than this is a click.
const CLICK_SLACK: f32 = 4.0;
/// The dock's dividers reach this far into the picture.
const DIVIDER_REACH: f32 = 3.0;

/// A button that is down.
pub struct Held {
    button: PointerButton,
    pub start: Pos2,
    pub last: Pos2,
    pub has_moved: bool,
    pub gesture: Gesture,
}

pub enum Gesture {
    Navigate(Navigation),
    /// A click or a box.
    Select,
    Transform(Box<GizmoDrag>),
    Shape(Box<HandleDrag>),
    Sculpt(Box<Stroke>),
    /// Nothing more happens until the button is let go.
    Cancelled,
}

impl Held {
    pub fn navigation(&self) -> Option<Navigation> {
        if let Gesture::Navigate(navigation) = self.gesture { Some(navigation) } else { None }
    }

    /// The box that is being drawn around things.
    pub fn swept(&self) -> Option<Rect> {
        (matches!(self.gesture, Gesture::Select) && self.has_moved).then(|| Rect::from_two_pos(self.start, self.last))
    }

    fn edits(&self) -> bool {
        matches!(self.gesture, Gesture::Transform(_) | Gesture::Shape(_) | Gesture::Sculpt(_))
    }
}

impl Viewport {
    pub(super) fn follow_pointer(&mut self, ui: &Ui, state: &mut EditorState) {
        if self.held.as_ref().is_some_and(Held::edits) && !state.in_drag() {
            self.cancel_gesture(state);
        }
        let (events, modifiers, now_s) = ui.input(|input| (input.events.clone(), input.modifiers, input.time));
        // Only the last place of a run of motions matters, and applying each would make a slow frame slower.
        let mut moved_to = None;
        for event in events {
            match event {
                Event::PointerMoved(to) => moved_to = Some(to),
                Event::PointerButton { pos, button, pressed: true, modifiers } if self.held.is_none() => {
                    moved_to = None;
                    if self.is_open_to_press(ui, pos, state) {
                        self.press(pos, button, modifiers, state);
                    }
                }
                Event::PointerButton { pos, button, pressed: false, modifiers }
                    if self.held.as_ref().is_some_and(|held| held.button == button) =>
                {
                    self.drag_to(pos, modifiers, now_s, state);
                    self.release(modifiers, state);
                }
                Event::Key { key: Key::Escape, pressed: true, modifiers, .. } if self.held.is_some() => {
                    ui.input_mut(|input| input.consume_key(modifiers, Key::Escape));
                    self.cancel_gesture(state);
                }
                Event::PointerButton { button: PointerButton::Secondary, pressed: true, .. } => {
                    self.cancel_gesture(state)
                }
                _ => {}
            }
        }
        let Some((button, last)) = self.held.as_ref().map(|held| (held.button, held.last)) else { return };
        // With no motion too: Ctrl or Shift may have changed.
        self.drag_to(moved_to.unwrap_or(last), modifiers, now_s, state);
        if !ui.input(|input| input.pointer.button_down(button)) {
            self.release(modifiers, state);
        }
    }

    /// The gizmo that the tool shows on the selection.
    pub(super) fn gizmo(&self, state: &EditorState) -> Option<Gizmo> {
        let mut pivot = self.derived.pivot.value.filter(|_| self.display.overlays)?;
        // A stretch along other axes than an entity's own would have to shear it.
        if !self.local_axes && state.tool != Tool::Scale {
            pivot.rotation = glam::DQuat::IDENTITY;
        }
        Gizmo::new(state.tool, pivot, &self.sight(state), self.pixels_per_point)
    }

    pub(super) fn block_handles(&self, state: &EditorState) -> Option<BlockHandles> {
        (state.tool == Tool::Shape && self.display.overlays).then(|| BlockHandles::new(state, &self.sight(state)))?
    }

    /// False under a menu, a dialog or the triad, and for the click that closes a menu.
    fn is_open_to_press(&self, ui: &Ui, at: Pos2, state: &EditorState) -> bool {
        let is_menu = |layer: &egui::LayerId| layer.order == egui::Order::Foreground && *layer != ui.layer_id();
        let menu_is_open = ui.memory(|memory| memory.areas().visible_layer_ids().iter().any(is_menu));
        let is_covered = ui
            .ctx()
            .layer_id_at(at)
            .is_some_and(|layer| layer != ui.layer_id() && layer.order != egui::Order::Background);
        let is_on_triad = self.shows_aids(state) && triad::rect_in(self.panel).contains(at);
        self.panel.shrink(DIVIDER_REACH).contains(at) && !(menu_is_open || is_covered || is_on_triad)
    }

    fn press(&mut self, at: Pos2, button: PointerButton, modifiers: Modifiers, state: &mut EditorState) {
        self.catch_up(state);
        let gesture = if let Some(navigation) = Navigation::of(button, modifiers) {
            Gesture::Navigate(navigation)
        } else if button != PointerButton::Primary {
            return;
        } else if let Some(drag) = self.gizmo(state).and_then(|gizmo| gizmo.grab(at, modifiers.shift, state)) {
            Gesture::Transform(Box::new(drag))
        } else if let Some(drag) = self.block_handles(state).and_then(|handles| handles.grab(at, state)) {
            Gesture::Shape(Box::new(drag))
        } else if let Some(stroke) = self.begin_stroke(at, modifiers, state) {
            Gesture::Sculpt(Box::new(stroke))
        } else {
            Gesture::Select
        };
        self.held = Some(Held { button, start: at, last: at, has_moved: false, gesture });
    }

    fn drag_to(&mut self, to: Pos2, modifiers: Modifiers, now_s: f64, state: &mut EditorState) {
        let ray = self.sight(state).ray(to);
        let Some(held) = &mut self.held else { return };
        held.has_moved |= held.start.distance(to) > CLICK_SLACK || matches!(held.gesture, Gesture::Sculpt(_));
        if !held.has_moved {
            return;
        }
        let motion = to - std::mem::replace(&mut held.last, to);
        match &mut held.gesture {
            &mut Gesture::Navigate(navigation) => self.steer(navigation, motion, state),
            Gesture::Transform(drag) => drag.follow(to, modifiers, self.snapping, state),
            Gesture::Shape(drag) => drag.follow(to, modifiers, self.snapping, state),
            Gesture::Sculpt(stroke) => stroke.follow(ray, modifiers, now_s, state),
            Gesture::Select | Gesture::Cancelled => {}
        }
    }

    fn release(&mut self, modifiers: Modifiers, state: &mut EditorState) {
        let Some(held) = self.held.take() else { return };
        if held.edits() {
            state.commit_drag();
        }
        match (&held.gesture, held.swept()) {
            (_, Some(swept)) => self.select_within(swept, modifiers, state),
            // A gizmo must not shield what is behind it from a plain click.
            (Gesture::Select | Gesture::Transform(_), _) if !held.has_moved => {
                self.select_at(held.start, modifiers, state)
            }
            (Gesture::Navigate(Navigation::Fly), _) if !held.has_moved => self.open_context_menu(held.start, state),
            _ => {}
        }
    }

    fn cancel_gesture(&mut self, state: &mut EditorState) {
        let Some(held) = self.held.as_mut().filter(|held| held.navigation().is_none()) else { return };
        if held.edits() && state.in_drag() {
            state.cancel_drag();
        }
        if let Gesture::Transform(drag) = std::mem::replace(&mut held.gesture, Gesture::Cancelled) {
            drag.restore_selection(state);
        }
    }
}
