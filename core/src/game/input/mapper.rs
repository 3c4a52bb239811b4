//! Turns device events, which come at any time, into one [`Input`] for each step.

use glam::DVec2;

use super::action_state::ActionState;
use super::devices::{DeviceEvent, DeviceState};
use crate::content::input::{Control, ENGAGE, InputMap, LOOK, PAUSE};
use crate::world::input::Input;

/// Maps one player's devices to actions, and decides whether the pointer is captured.
///
/// Each press reaches exactly one step, and so does each movement of the mouse, however events and steps interleave.
pub struct Mapper {
    devices: DeviceState,
    actions: Vec<ActionState>,
    has_pointer: bool,
    /// The controls that captured the pointer and are still down. Only `Engage` sees them.
    capturing: Vec<Control>,
}

impl Mapper {
    /// Nothing is held, and the pointer is captured.
    pub fn new(map: InputMap) -> Self {
        let actions = map.actions.into_iter().map(ActionState::new).collect();
        Self { devices: DeviceState::default(), actions, has_pointer: true, capturing: Vec::new() }
    }

    /// Takes a device's report.
    pub fn event(&mut self, event: DeviceEvent) {
        match event {
            DeviceEvent::MouseMoved(pixels) => self.add_movement(Control::MouseMove, pixels),
            DeviceEvent::Wheel(notches) => self.add_movement(Control::Wheel, DVec2::new(notches, 0.0)),
            DeviceEvent::Button { control: control @ Control::Mouse(_), down: true }
                if !self.has_pointer && !self.state(ENGAGE).is_some_and(|it| it.action.is_bound_to(control)) => {}
            _ => {
                self.has_pointer &= event != DeviceEvent::FocusLost;
                self.devices.follow(event);
                self.update_actions();
            }
        }
    }

    /// Whether the pointer is captured. Only then does the mouse drive actions other than `Engage`.
    pub fn has_pointer(&self) -> bool {
        self.has_pointer
    }

    /// Captures or frees the pointer. Freeing it releases the mouse's buttons, which may go up over another window.
    pub fn set_pointer(&mut self, is_captured: bool) {
        if std::mem::replace(&mut self.has_pointer, is_captured) && !is_captured {
            self.devices.release_mouse_buttons();
            self.update_actions();
        }
    }

    /// The input of the next step. Call it once for each step.
    pub fn latch(&mut self) -> Input {
        let mut input = Input::default();
        for state in &mut self.actions {
            let value = state.latch();
            input.set(&state.action.name, value);
        }
        input
    }

    /// Forgets the presses and movements that no step has seen. What is held stays held.
    pub fn forget_unseen(&mut self) {
        self.actions.iter_mut().for_each(ActionState::forget_unseen);
    }

    /// The `Look` that has built up once this fraction of the next step has passed.
    pub fn unseen_look(&self, fraction: f64) -> DVec2 {
        self.state(LOOK).map_or(DVec2::ZERO, |look| look.value_after(fraction))
    }

    fn state(&self, name: &str) -> Option<&ActionState> {
        self.actions.iter().find(|state| state.action.name == name)
    }

    fn add_movement(&mut self, control: Control, movement: DVec2) {
        if self.has_pointer && movement.is_finite() {
            self.actions.iter_mut().for_each(|state| state.add_movement(control, movement));
        }
    }

    fn update_actions(&mut self) {
        // `Engage` goes first, so that a press that captures the pointer is hidden from the other actions in time.
        if let Some(engage) = self.actions.iter_mut().find(|state| state.action.name == ENGAGE) {
            let held_before: Vec<Control> = engage.held_controls().collect();
            engage.update(|binding| self.devices.position(binding));
            let held: Vec<Control> = engage.held_controls().collect();
            self.capturing.retain(|control| held.contains(control));
            if let Some(&control) = held.iter().find(|control| !self.has_pointer && !held_before.contains(control)) {
                self.has_pointer = true;
                self.capturing.push(control);
            }
        }
        let mut frees_pointer = false;
        for state in self.actions.iter_mut().filter(|state| state.action.name != ENGAGE) {
            let is_pressed = state.update(|binding| {
                if self.capturing.contains(&binding.control) { DVec2::ZERO } else { self.devices.position(binding) }
            });
            frees_pointer |= is_pressed && state.action.name == PAUSE;
        }
        if frees_pointer {
            self.set_pointer(false);
        }
    }
}
