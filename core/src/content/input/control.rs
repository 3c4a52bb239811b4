//! The keys, buttons and sticks that can be bound, and their names in files.

use std::sync::LazyLock;

use crate::format::fields::Choice;
use crate::format::fields::declare::field_type;

/// Declares an enum whose names in files are those of its variants, after a prefix.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident, $prefix:literal: $($variant:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[allow(missing_docs, reason = "the variants are only names")]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in files.
            pub fn name(self) -> &'static str {
                [$(concat!($prefix, stringify!($variant))),*][self as usize]
            }
        }
    };
}

named! {
    /// A physical position on a keyboard, by its W3C code. `KeyW` is the key that types Z on a French keyboard.
    Key, "":
    KeyA KeyB KeyC KeyD KeyE KeyF KeyG KeyH KeyI KeyJ KeyK KeyL KeyM
    KeyN KeyO KeyP KeyQ KeyR KeyS KeyT KeyU KeyV KeyW KeyX KeyY KeyZ
    Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
    Space Enter Escape Tab Backspace CapsLock ContextMenu
    ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight MetaLeft MetaRight
    ArrowUp ArrowDown ArrowLeft ArrowRight Insert Delete Home End PageUp PageDown
    Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash
    IntlBackslash IntlRo IntlYen
    F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 PrintScreen ScrollLock Pause
    Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9
    NumLock NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal NumpadEnter
}

named! {
    /// A button of the mouse.
    MouseButton, "Mouse": Left Right Middle Back Forward
}

named! {
    /// A gamepad's button or trigger, by position. `South` is A on an Xbox pad, and the cross on a PlayStation's.
    /// `LeftThumb` and `RightThumb` are the sticks, pressed in.
    PadButton, "Pad":
    South East West North LeftBumper RightBumper LeftTrigger RightTrigger LeftThumb RightThumb
    Select Start Guide Up Down Left Right
}

named! {
    /// One of a gamepad's sticks.
    Stick, "Pad": LeftStick RightStick
}

impl Key {
    /// The key with this W3C code, as winit's `KeyCode` prints it.
    pub fn from_code(code: &str) -> Option<Self> {
        match code {
            // These are winit's only departures from the standard.
            "SuperLeft" => Some(Self::MetaLeft),
            "SuperRight" => Some(Self::MetaRight),
            _ => Self::ALL.iter().copied().find(|key| key.name() == code),
        }
    }
}

/// Anything that can be bound to an action. A gamepad's controls stand for those of every connected pad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Control {
    /// A key of the keyboard.
    Key(Key),
    /// A button of the mouse.
    Mouse(MouseButton),
    /// The mouse's movement in pixels: x to the right, y down.
    MouseMove,
    /// The wheel's notches, positive away from the user.
    Wheel,
    /// A gamepad's button or trigger, from 0 to 1.
    Pad(PadButton),
    /// A stick's deflection, up to length 1: x to the right, y up.
    Stick(Stick),
}

impl Control {
    /// Every control: the keyboard's, the mouse's, and then a gamepad's.
    pub fn all() -> impl Iterator<Item = Self> {
        let keys = Key::ALL.iter().copied().map(Self::Key);
        let mouse = MouseButton::ALL.iter().copied().map(Self::Mouse).chain([Self::MouseMove, Self::Wheel]);
        let pad = PadButton::ALL.iter().copied().map(Self::Pad).chain(Stick::ALL.iter().copied().map(Self::Stick));
        keys.chain(mouse).chain(pad)
    }

    /// Its name in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Key(key) => key.name(),
            Self::Mouse(button) => button.name(),
            Self::MouseMove => "MouseMove",
            Self::Wheel => "MouseWheel",
            Self::Pad(button) => button.name(),
            Self::Stick(stick) => stick.name(),
        }
    }

    /// The control of this name, in any letter case. A letter or a digit alone is its key.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = match name.as_bytes() {
            [letter] if letter.is_ascii_alphabetic() => format!("Key{name}"),
            [digit] if digit.is_ascii_digit() => format!("Digit{name}"),
            _ => name.to_owned(),
        };
        Self::all().find(|control| control.name().eq_ignore_ascii_case(&name))
    }

    /// Whether it reports how far it has moved, and has no position.
    pub fn is_relative(self) -> bool {
        matches!(self, Self::MouseMove | Self::Wheel)
    }

    /// Whether it gives an x and a y.
    pub fn has_two_axes(self) -> bool {
        matches!(self, Self::MouseMove | Self::Stick(_))
    }

    /// Whether it can rest a little off zero, and so needs a dead zone.
    pub fn is_analog(self) -> bool {
        matches!(self, Self::Stick(_) | Self::Pad(PadButton::LeftTrigger | PadButton::RightTrigger))
    }
}

impl Choice for Control {
    fn names(&self) -> &'static [&'static str] {
        static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| Control::all().map(Control::name).collect());
        &NAMES
    }

    fn chosen(&self) -> Option<&'static str> {
        Some(self.name())
    }

    fn choose(&mut self, name: &str) -> bool {
        Self::from_name(name).map(|control| *self = control).is_some()
    }
}

field_type!(Control as Choice);
