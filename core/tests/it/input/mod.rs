//! Bindings, the mapping of devices to actions, input scripts, and the player at a window.

mod bindings_file;
mod frames;
mod local_player;
mod mapper;
mod script;

use jarvig_core::internal::input::{Control, DeviceEvent, InputMap, Key, MouseButton};

fn key(key: Key, down: bool) -> DeviceEvent {
    DeviceEvent::Button { control: Control::Key(key), down }
}

fn mouse(button: MouseButton, down: bool) -> DeviceEvent {
    DeviceEvent::Button { control: Control::Mouse(button), down }
}

fn moved(x: f64, y: f64) -> DeviceEvent {
    DeviceEvent::MouseMoved([x, y].into())
}

/// A bindings file that lists these actions, one on each line from line 2.
fn file_of(actions: &[&str]) -> String {
    format!("{{\"schema\": \"jarvig.input\", \"format_version\": 1, \"actions\": [\n{}]}}", actions.join(",\n"))
}

fn map_of(actions: &[&str]) -> InputMap {
    InputMap::parse(file_of(actions).as_bytes()).unwrap().0
}
