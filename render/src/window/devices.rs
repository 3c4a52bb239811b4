//! Turns what the window, the mouse and the gamepads report into core's events.

use glam::DVec2;
use jarvig_core::internal::input::{Control, DeviceEvent, Key, MouseButton};
use winit::event::{MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::gamepads::Gamepads;
use super::pointer::PointerCapture;

/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;

/// The input devices of one window. Give it all the window's events for as long as it is open, since it follows the
/// focus.
#[derive(Default)]
pub struct Devices {
    focus: Focus,
    /// The keys that were pressed in another window, and are still down. Their repeats are not marked as such.
    pressed_elsewhere: Vec<KeyCode>,
    /// The last movement of the mouse, if the system is about to send it again.
    awaited_copy: Option<DVec2>,
    gamepads: Gamepads,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Focus {
    /// X11 reports no focus unless a window manager gives it, but the mouse works even so.
    #[default]
    Unknown,
    Gained,
    Lost,
}

/// What matters of winit's key event, which cannot be made outside winit.
#[derive(Clone, Copy)]
enum KeyChange {
    Press,
    Repeat,
    /// The key was already down when the window gained the focus.
    FoundDown,
    Release,
}

impl Devices {
    /// No gamepad is opened until [`pad_events`](Self::pad_events) is first called.
    pub fn new() -> Self {
        Self::default()
    }

    /// False from when the window loses the focus until it gains it again.
    pub fn has_focus(&self) -> bool {
        self.focus != Focus::Lost
    }

    /// Translates keys, mouse buttons, the wheel and the loss of focus. A key is its physical position.
    pub fn window_event(&mut self, event: &WindowEvent) -> Option<DeviceEvent> {
        match *event {
            WindowEvent::Focused(has_focus) => self.focus_changed(has_focus),
            WindowEvent::KeyboardInput { ref event, is_synthetic, .. } => {
                let PhysicalKey::Code(code) = event.physical_key else { return None };
                let change = match event.state.is_pressed() {
                    false => KeyChange::Release,
                    true if is_synthetic => KeyChange::FoundDown,
                    true if event.repeat => KeyChange::Repeat,
                    true => KeyChange::Press,
                };
                self.key_changed(code, change)
            }
            WindowEvent::MouseInput { state, button, .. } => {
                Some(DeviceEvent::Button { control: Control::Mouse(mouse_button(button)?), down: state.is_pressed() })
            }
            WindowEvent::MouseWheel { delta, .. } if self.has_focus() => Some(DeviceEvent::Wheel(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
            })),
            _ => None,
        }
    }

    /// Translates the mouse's own movement while the pointer is captured. It has no acceleration, and does not stop at
    /// the window's edge.
    pub fn device_event(&mut self, event: &winit::event::DeviceEvent, pointer: &PointerCapture) -> Option<DeviceEvent> {
        let winit::event::DeviceEvent::MouseMotion { delta } = *event else { return None };
        let movement = DVec2::from(delta);
        let is_second_copy = self.awaited_copy.take() == Some(movement);
        if is_second_copy || !pointer.captured || !self.has_focus() {
            return None;
        }
        self.awaited_copy = pointer.doubles_movements.then_some(movement);
        Some(DeviceEvent::MouseMoved(movement))
    }

    /// What the gamepads did since the last call. Without the focus there is nothing: they are another window's then.
    pub fn pad_events(&mut self) -> Vec<DeviceEvent> {
        let events = self.gamepads.poll();
        if self.has_focus() { events } else { Vec::new() }
    }

    fn focus_changed(&mut self, has_focus: bool) -> Option<DeviceEvent> {
        // On Wayland and macOS a new window reports that it has no focus, which is no loss.
        let was_lost = self.focus == Focus::Gained && !has_focus;
        self.focus = if has_focus { Focus::Gained } else { Focus::Lost };
        if !has_focus {
            self.pressed_elsewhere.clear();
        }
        was_lost.then_some(DeviceEvent::FocusLost)
    }

    fn key_changed(&mut self, code: KeyCode, change: KeyChange) -> Option<DeviceEvent> {
        let down = match change {
            KeyChange::Press if !self.pressed_elsewhere.contains(&code) => true,
            KeyChange::Press | KeyChange::Repeat => return None,
            KeyChange::FoundDown => {
                self.pressed_elsewhere.push(code);
                return None;
            }
            KeyChange::Release => {
                self.pressed_elsewhere.retain(|&other| other != code);
                false
            }
        };
        Some(DeviceEvent::Button { control: Control::Key(Key::from_code(&format!("{code:?}"))?), down })
    }
}

fn mouse_button(button: winit::event::MouseButton) -> Option<MouseButton> {
    use winit::event::MouseButton::*;
    match button {
        Left => Some(MouseButton::Left),
        Right => Some(MouseButton::Right),
        Middle => Some(MouseButton::Middle),
        Back => Some(MouseButton::Back),
        Forward => Some(MouseButton::Forward),
        Other(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use winit::event::DeviceEvent::MouseMotion;

    use super::KeyChange::*;
    use super::*;

    fn w_key(down: bool) -> Option<DeviceEvent> {
        Some(DeviceEvent::Button { control: Control::Key(Key::KeyW), down })
    }

    #[test]
    fn a_held_key_is_pressed_once() {
        let mut devices = Devices::new();
        let events = [Press, Repeat, Release].map(|change| devices.key_changed(KeyCode::KeyW, change));
        assert_eq!(events, [w_key(true), None, w_key(false)]);
    }

    #[test]
    fn a_key_that_was_pressed_in_another_window_counts_only_after_its_release() {
        let mut devices = Devices::new();
        let events = [FoundDown, Press, Release, Press].map(|change| devices.key_changed(KeyCode::KeyW, change));
        assert_eq!(events, [None, None, w_key(false), w_key(true)]);
    }

    #[test]
    fn only_a_window_that_had_the_focus_loses_it() {
        let mut devices = Devices::new();
        let events = [false, true, false, false].map(|focus| devices.window_event(&WindowEvent::Focused(focus)));
        assert_eq!(events, [None, None, Some(DeviceEvent::FocusLost), None]);
    }

    /// How far these movements to the right are reported to go in all.
    fn moved(devices: &mut Devices, pointer: &PointerCapture, movements: &[f64]) -> f64 {
        let translate = |&x| match devices.device_event(&MouseMotion { delta: (x, 0.0) }, pointer) {
            Some(DeviceEvent::MouseMoved(movement)) => movement.x,
            _ => 0.0,
        };
        movements.iter().map(translate).sum()
    }

    #[test]
    fn the_mouse_moves_only_for_a_window_that_has_the_pointer_and_the_focus() {
        let mut devices = Devices::new();
        let captured = PointerCapture { captured: true, doubles_movements: false };
        assert_eq!(moved(&mut devices, &captured, &[3.0, 3.0]), 6.0);
        assert_eq!(moved(&mut devices, &PointerCapture::default(), &[3.0]), 0.0);
        devices.window_event(&WindowEvent::Focused(false));
        assert_eq!(moved(&mut devices, &captured, &[3.0]), 0.0);
    }

    #[test]
    fn on_x11_each_movement_counts_once() {
        let pointer = PointerCapture { captured: true, doubles_movements: true };
        // The first was made just before the capture, and so came only once.
        assert_eq!(moved(&mut Devices::new(), &pointer, &[100.0, 1.0, 1.0, 1.0, 1.0, 10.0, 10.0]), 112.0);
    }
}
