//! The actions that every project has: the original engine's, with `Jump`, `Use` and bindings for a gamepad.

use std::sync::LazyLock;

use super::action::{ActionKind, Binding, BindingMode, InputAction};
use super::control::{Control, Key, MouseButton, PadButton, Stick};

/// Turns the view, in radians for one step: x to the right, y down.
pub const LOOK: &str = "Look";
/// Frees the pointer.
pub const PAUSE: &str = "Pause";
/// Captures the pointer.
pub const ENGAGE: &str = "Engage";

const MOUSE_RADIANS_PER_PIXEL: f64 = 0.005;
const STICK_RADIANS_PER_SECOND: f64 = 1.5;

pub(super) fn default_actions() -> &'static [InputAction] {
    static ACTIONS: LazyLock<Vec<InputAction>> = LazyLock::new(build);
    &ACTIONS
}

fn build() -> Vec<InputAction> {
    let action = |name, kind, bindings| InputAction { bindings, ..InputAction::new(name, kind) };
    let key = |key| Binding::new(Control::Key(key));
    let pad = |button| Binding::new(Control::Pad(button));
    let stick = |stick| Binding::new(Control::Stick(stick));
    let moves = vec![
        key(Key::KeyW).scaled(0.0, 1.0),
        key(Key::KeyS).scaled(0.0, -1.0),
        key(Key::KeyA).scaled(-1.0, 0.0),
        key(Key::KeyD).scaled(1.0, 0.0),
        stick(Stick::LeftStick),
    ];
    let looks = vec![
        Binding::new(Control::MouseMove).scaled(MOUSE_RADIANS_PER_PIXEL, MOUSE_RADIANS_PER_PIXEL),
        stick(Stick::RightStick).scaled(STICK_RADIANS_PER_SECOND, -STICK_RADIANS_PER_SECOND).in_mode(BindingMode::Rate),
    ];
    let rises = vec![
        key(Key::KeyE),
        key(Key::Space),
        key(Key::KeyQ).scaled(-1.0, 0.0),
        key(Key::ControlLeft).scaled(-1.0, 0.0),
        key(Key::ControlRight).scaled(-1.0, 0.0),
        pad(PadButton::RightBumper),
        pad(PadButton::LeftBumper).scaled(-1.0, 0.0),
    ];
    let click = Binding::new(Control::Mouse(MouseButton::Left));
    vec![
        action("Move", ActionKind::Vector, moves),
        action(LOOK, ActionKind::Vector, looks),
        action("MoveUp", ActionKind::Axis, rises),
        action(
            "Sprint",
            ActionKind::Button,
            vec![key(Key::ShiftLeft), key(Key::ShiftRight), pad(PadButton::LeftThumb)],
        ),
        action("Jump", ActionKind::Button, vec![key(Key::Space), pad(PadButton::South)]),
        action("Use", ActionKind::Button, vec![key(Key::KeyF), pad(PadButton::West)]),
        action(PAUSE, ActionKind::Button, vec![key(Key::Escape), pad(PadButton::Start)]),
        action(ENGAGE, ActionKind::Button, vec![click, pad(PadButton::RightTrigger)]),
    ]
}
