//! Sharing the window's devices between the game and egui. While the game has the pointer, egui gets only the
//! Play keys.

use jarvig_render::internal::window::{Devices, PointerCapture};
use winit::dpi::PhysicalPosition;
use winit::event::{DeviceEvent, WindowEvent};
use winit::keyboard::{Key, NamedKey, PhysicalKey};
use winit::window::Window;

use super::screen::Screen;
use crate::commands::shortcuts::PLAY_KEYS;
use crate::editor::Editor;

#[derive(Default)]
pub struct Capture {
    devices: Devices,
    pointer: PointerCapture,
    game_had_pointer: bool,
    was_polling_pads: bool,
    /// The keys that went down for the game. Their repeats must not become shortcuts once the pointer is free.
    games_keys: Vec<PhysicalKey>,
    /// The last movement that egui did not get.
    unseen_move: Option<WindowEvent>,
}

impl Capture {
    pub fn window_event(&mut self, event: &WindowEvent, editor: &mut Editor, screen: &mut Screen) {
        let is_for_egui = self.is_for_egui(event, editor.state.game_has_pointer());
        if let Some(event) = self.devices.window_event(event) {
            editor.device_event(event);
        }
        if is_for_egui {
            screen.take_event(event);
        }
    }

    pub fn device_event(&mut self, event: &DeviceEvent, editor: &mut Editor) {
        if let Some(event) = self.devices.device_event(event, &self.pointer) {
            editor.device_event(event);
        }
    }

    /// Call it before each frame.
    pub fn poll_pads(&mut self, editor: &mut Editor) {
        let was_polling = std::mem::replace(&mut self.was_polling_pads, editor.wants_devices());
        if !self.was_polling_pads {
            return;
        }
        let events = self.devices.pad_events();
        // The first poll gives all that has piled up while nobody listened.
        if was_polling {
            events.into_iter().for_each(|event| editor.device_event(event));
        }
    }

    /// Captures or frees the window's pointer, as the editor wants it.
    pub fn follow(&mut self, window: &Window, editor: &mut Editor, screen: &mut Screen) {
        if !self.devices.has_focus() {
            editor.state.free_pointer();
        }
        let game_has_pointer = editor.state.game_has_pointer();
        let game_had_pointer = std::mem::replace(&mut self.game_had_pointer, game_has_pointer);
        if game_has_pointer && !game_had_pointer {
            screen.forget_pointer();
        }
        if game_had_pointer && !game_has_pointer {
            if let Some(moved) = self.unseen_move.take() {
                screen.take_event(&moved);
            }
            // The hidden pointer has wandered, perhaps onto a button. Not every system can move it.
            if self.devices.has_focus() && self.pointer.is_captured() {
                let middle = editor.viewport.middle_in_pixels();
                window.set_cursor_position(PhysicalPosition::new(middle.x, middle.y)).ok();
            }
        }
        self.pointer.set(window, game_has_pointer);
    }

    fn is_for_egui(&mut self, event: &WindowEvent, game_has_pointer: bool) -> bool {
        match event {
            WindowEvent::KeyboardInput { event, .. } if !event.state.is_pressed() => {
                self.games_keys.retain(|&key| key != event.physical_key);
                true
            }
            WindowEvent::KeyboardInput { event, .. } if self.games_keys.contains(&event.physical_key) => false,
            WindowEvent::KeyboardInput { event, .. } if game_has_pointer && !is_play_key(&event.logical_key) => {
                self.games_keys.push(event.physical_key);
                false
            }
            WindowEvent::Focused(_) => {
                self.games_keys.clear();
                true
            }
            WindowEvent::CursorMoved { .. } => {
                self.unseen_move = game_has_pointer.then(|| event.clone());
                !game_has_pointer
            }
            // A button that egui saw going down must come up for it too.
            WindowEvent::MouseInput { state, .. } => !(game_has_pointer && state.is_pressed()),
            WindowEvent::MouseWheel { .. } | WindowEvent::PinchGesture { .. } | WindowEvent::Ime(_) => {
                !game_has_pointer
            }
            _ => true,
        }
    }
}

fn is_play_key(key: &Key) -> bool {
    let named = |name: &NamedKey| egui::Key::from_name(&format!("{name:?}"));
    matches!(key, Key::Named(name) if named(name).is_some_and(|key| PLAY_KEYS.contains(&key)))
}
