//! What the dialog calls controls, kinds and modes.

use jarvig_core::internal::input::{ActionKind, BindingMode, Control, MouseButton, PadButton};

use crate::theme::icon;

pub fn control_title(control: Control) -> String {
    let title = match control {
        Control::Key(key) => return key_title(key.name()),
        Control::Mouse(MouseButton::Left) => "Left Mouse Button",
        Control::Mouse(MouseButton::Right) => "Right Mouse Button",
        Control::Mouse(MouseButton::Middle) => "Middle Mouse Button",
        Control::MouseMove => "Mouse Movement",
        Control::Pad(PadButton::South) => "Pad South (A)",
        Control::Pad(PadButton::East) => "Pad East (B)",
        Control::Pad(PadButton::West) => "Pad West (X)",
        Control::Pad(PadButton::North) => "Pad North (Y)",
        Control::Pad(PadButton::LeftThumb) => "Pad Left Stick Click",
        Control::Pad(PadButton::RightThumb) => "Pad Right Stick Click",
        Control::Mouse(_) | Control::Wheel | Control::Pad(_) | Control::Stick(_) => return spaced(control.name()),
    };
    title.to_owned()
}

/// What the key is called on a US keyboard.
fn key_title(code: &str) -> String {
    if let Some(character) = code.strip_prefix("Key").or(code.strip_prefix("Digit")) {
        return character.to_owned();
    }
    if let Some(rest) = code.strip_prefix("Numpad") {
        return format!("Numpad {rest}");
    }
    let code = code.replace("Control", "Ctrl");
    let side = ["Left", "Right", "Up", "Down"].into_iter().find(|side| code.ends_with(side));
    match side.filter(|_| !code.starts_with("Page")) {
        Some(side) => format!("{side} {}", code.trim_end_matches(side)),
        None => spaced(&code),
    }
}

/// `PadLeftBumper` becomes `Pad Left Bumper`.
fn spaced(name: &str) -> String {
    let mut words = String::new();
    for character in name.chars() {
        if character.is_uppercase() && !words.is_empty() {
            words.push(' ');
        }
        words.push(character);
    }
    words
}

pub fn control_icon(control: Control) -> &'static str {
    match control {
        Control::Key(_) => icon::KEYBOARD,
        Control::Mouse(_) | Control::MouseMove | Control::Wheel => icon::MOUSE,
        Control::Pad(_) | Control::Stick(_) => icon::GAME_CONTROLLER,
    }
}

pub fn kind_title(kind: ActionKind) -> &'static str {
    match kind {
        ActionKind::Axis => "Axis: one number",
        ActionKind::Vector => "Vector: X and Y",
        _ => "Button: held or not",
    }
}

pub fn kind_icon(kind: ActionKind) -> &'static str {
    match kind {
        ActionKind::Axis => icon::ARROWS_HORIZONTAL,
        ActionKind::Vector => icon::ARROWS_OUT_CARDINAL,
        _ => icon::RADIO_BUTTON,
    }
}

pub fn mode_title(mode: BindingMode, control: Control) -> &'static str {
    match (mode, control) {
        (BindingMode::Delta, Control::MouseMove) => "Per pixel",
        (BindingMode::Delta, Control::Wheel) => "Per notch",
        (BindingMode::Delta, _) => "Per press",
        (BindingMode::Rate, _) => "Per second",
        _ => "While held",
    }
}

/// What a default action is for.
pub fn purpose(name: &str) -> &'static str {
    match name {
        "Move" => "Steers the pawn: X to the right, Y forward.",
        "Look" => "Turns the view, in radians: X to the right, Y down.",
        "MoveUp" => "Makes a flying pawn rise or sink.",
        "Sprint" => "Makes the pawn go faster.",
        "Jump" => "Makes a walking pawn jump.",
        "Pause" => "Frees the pointer. It does not pause the game, unless the game does so itself.",
        "Engage" => "Captures the pointer. The press that does so reaches no other action.",
        _ => "The engine does nothing with it: it is there for your game.",
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_control_has_a_title_of_its_own_in_plain_words() {
        let title = |name| control_title(Control::from_name(name).unwrap());
        let titles = ["KeyW", "F10", "ControlLeft", "ArrowUp", "PageUp", "Numpad7", "PadLeftBumper"].map(title);
        assert_eq!(titles, ["W", "F10", "Left Ctrl", "Up Arrow", "Page Up", "Numpad 7", "Pad Left Bumper"]);
        assert_eq!(Control::all().map(control_title).collect::<BTreeSet<_>>().len(), Control::all().count());
    }
}
