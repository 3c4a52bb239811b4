//! One action between two steps: what its controls hold now, and what they have done that no step has seen yet.

use glam::DVec2;

use crate::content::input::{ActionKind, Binding, BindingMode, Control, InputAction};
use crate::game::application::STEPS_PER_SECOND;
use crate::limits;
use crate::world::input::ActionValue;

/// A trigger or a stick presses at the first of these and releases below the second, so that jitter is not presses.
const PRESS_AT: f64 = 0.5;
const RELEASE_BELOW: f64 = 0.35;

pub(super) struct ActionState {
    pub action: InputAction,
    /// One for each of the action's bindings.
    bindings: Vec<BindingState>,
    /// A button's presses that no step has seen.
    waiting_presses: u32,
    /// Whether the last step saw the button held.
    was_held: bool,
    /// What the bindings in delta mode have added since the last step. For a button, x is the part of a wheel's notch.
    delta: DVec2,
}

#[derive(Clone, Copy, Default)]
struct BindingState {
    position: DVec2,
    is_down: bool,
    /// Whether it has gone down since the last step.
    went_down: bool,
}

impl ActionState {
    pub fn new(action: InputAction) -> Self {
        let bindings = vec![BindingState::default(); action.bindings.len()];
        Self { action, bindings, waiting_presses: 0, was_held: false, delta: DVec2::ZERO }
    }

    /// The controls that are down.
    pub fn held_controls(&self) -> impl Iterator<Item = Control> {
        self.action.bindings.iter().zip(&self.bindings).filter(|(_, state)| state.is_down).map(|(it, _)| it.control)
    }

    /// Takes each binding's new position. Returns whether that pressed the action: no control was down, and one is.
    pub fn update(&mut self, position_of: impl Fn(&Binding) -> DVec2) -> bool {
        let was_down = self.is_down();
        let kind = self.action.kind;
        for (binding, state) in self.action.bindings.iter().zip(&mut self.bindings) {
            state.position = position_of(binding);
            let strength = match binding.control {
                Control::Stick(_) => state.position.dot(binding.scale.into()),
                _ => state.position.x,
            };
            let is_down = strength >= if state.is_down { RELEASE_BELOW } else { PRESS_AT };
            if is_down && !state.is_down {
                state.went_down = true;
                if binding.effective_mode() == BindingMode::Delta {
                    self.delta += scaled(binding, kind, DVec2::X);
                }
            }
            state.is_down = is_down;
        }
        let is_pressed = self.is_down() && !was_down;
        self.queue_presses(is_pressed.into());
        is_pressed
    }

    /// Takes a movement of the mouse, or of its wheel in x.
    pub fn add_movement(&mut self, control: Control, movement: DVec2) {
        let bound = self.action.bindings.iter().filter(|binding| binding.control == control);
        let amounts = bound.map(|binding| scaled(binding, self.action.kind, movement));
        if self.action.kind != ActionKind::Button {
            self.delta += amounts.sum::<DVec2>();
            return;
        }
        // Each whole notch in the direction of a binding's scale is a press.
        let notches = self.delta.x + amounts.map(|amount| amount.x.max(0.0)).sum::<f64>();
        self.delta.x = if notches.is_finite() { notches.fract() } else { 0.0 };
        self.queue_presses(notches as u32);
    }

    /// Forgets all that no step has seen. What is held stays held.
    pub fn forget_unseen(&mut self) {
        self.waiting_presses = 0;
        self.delta = DVec2::ZERO;
        self.bindings.iter_mut().for_each(|state| state.went_down = false);
    }

    /// The value for the next step, which has then seen it.
    pub fn latch(&mut self) -> ActionValue {
        if self.action.kind == ActionKind::Button {
            return self.latch_button().into();
        }
        let value = self.value_after(1.0);
        self.forget_unseen();
        if self.action.kind == ActionKind::Axis { value.x.into() } else { value.into() }
    }

    /// An axis's or a vector's value for this fraction of the next step. All the deltas so far are part of it.
    pub fn value_after(&self, fraction: f64) -> DVec2 {
        let mut value = self.delta;
        for (binding, state) in self.action.bindings.iter().zip(&self.bindings) {
            let was_tapped = state.went_down && !state.is_down && !binding.control.has_two_axes();
            let amount =
                scaled(binding, self.action.kind, if was_tapped { DVec2::X } else { state.position }) * fraction;
            match binding.effective_mode() {
                BindingMode::Held => value += amount,
                BindingMode::Rate => value += amount / f64::from(STEPS_PER_SECOND),
                BindingMode::Delta => {}
            }
        }
        value
    }

    /// A step sees a press as a change from released to held, so a waiting press needs a released step before it.
    fn latch_button(&mut self) -> bool {
        if self.waiting_presses == 0 {
            self.was_held = self.is_down();
        } else if self.was_held {
            self.was_held = false;
        } else {
            self.waiting_presses -= 1;
            self.was_held = true;
        }
        self.was_held
    }

    fn queue_presses(&mut self, count: u32) {
        self.waiting_presses = self.waiting_presses.saturating_add(count).min(limits::WAITING_PRESSES);
    }

    fn is_down(&self) -> bool {
        self.bindings.iter().any(|state| state.is_down)
    }
}

/// What a control at this position adds to an action. For any action but a vector, that is in x.
fn scaled(binding: &Binding, kind: ActionKind, position: DVec2) -> DVec2 {
    let scale = DVec2::from(binding.scale);
    match kind {
        ActionKind::Vector if binding.control.has_two_axes() => position * scale,
        ActionKind::Vector => position.x * scale,
        _ => DVec2::new(position.dot(scale), 0.0),
    }
}
