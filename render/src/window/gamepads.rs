//! Gamepads, through gilrs. It finds those that are plugged in later by itself.

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};
use jarvig_core::internal::input::{DeviceEvent, PadAxis, PadButton};
use jarvig_core::internal::text::printable;

#[derive(Default)]
pub(super) enum Gamepads {
    #[default]
    NotStarted,
    Started(Box<Gilrs>),
    Unavailable,
}

impl Gamepads {
    /// The events since the last call. The first call starts gilrs.
    pub fn poll(&mut self) -> Vec<DeviceEvent> {
        if let Self::NotStarted = self {
            *self = Self::start();
        }
        let mut events = Vec::new();
        let Self::Started(gilrs) = self else { return events };
        while let Some(event) = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs) {
            gilrs.update(&event);
            if event.event == EventType::Connected {
                tracing::info!(name = &*printable(gilrs.gamepad(event.id).name()), "a gamepad was plugged in");
            }
            events.extend(translate(usize::from(event.id) as u32, event.event));
        }
        events
    }

    fn start() -> Self {
        // The default filters would put a dead zone of their own before that of each binding.
        let builder = GilrsBuilder::new().with_default_filters(false).set_update_state(false);
        match builder.with_force_feedback(false).build() {
            Ok(gilrs) => Self::Started(Box::new(gilrs)),
            Err(error) => {
                tracing::info!("gamepads are not available: {error}");
                Self::Unavailable
            }
        }
    }
}

fn translate(pad: u32, event: EventType) -> Option<DeviceEvent> {
    match event {
        // gilrs sends this after each press and release too.
        EventType::ButtonChanged(button, value, _) => {
            Some(DeviceEvent::PadButton { pad, button: pad_button(button)?, value: value.into() })
        }
        EventType::AxisChanged(axis, value, _) => {
            Some(DeviceEvent::PadAxis { pad, axis: pad_axis(axis)?, value: value.into() })
        }
        EventType::Disconnected => Some(DeviceEvent::PadRemoved { pad }),
        _ => None,
    }
}

fn pad_button(button: Button) -> Option<PadButton> {
    Some(match button {
        Button::South => PadButton::South,
        Button::East => PadButton::East,
        Button::West => PadButton::West,
        Button::North => PadButton::North,
        Button::LeftTrigger => PadButton::LeftBumper,
        Button::RightTrigger => PadButton::RightBumper,
        Button::LeftTrigger2 => PadButton::LeftTrigger,
        Button::RightTrigger2 => PadButton::RightTrigger,
        Button::LeftThumb => PadButton::LeftThumb,
        Button::RightThumb => PadButton::RightThumb,
        Button::Select => PadButton::Select,
        Button::Start => PadButton::Start,
        Button::Mode => PadButton::Guide,
        Button::DPadUp => PadButton::Up,
        Button::DPadDown => PadButton::Down,
        Button::DPadLeft => PadButton::Left,
        Button::DPadRight => PadButton::Right,
        Button::C | Button::Z | Button::Unknown => return None,
    })
}

fn pad_axis(axis: Axis) -> Option<PadAxis> {
    match axis {
        Axis::LeftStickX => Some(PadAxis::LeftX),
        Axis::LeftStickY => Some(PadAxis::LeftY),
        Axis::RightStickX => Some(PadAxis::RightX),
        Axis::RightStickY => Some(PadAxis::RightY),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triggers_sticks_and_unplugging_are_translated_and_a_press_comes_once() {
        let code = Button::South.to_nec().unwrap();
        let events = [
            EventType::Connected,
            EventType::ButtonPressed(Button::LeftTrigger2, code),
            EventType::ButtonChanged(Button::LeftTrigger2, 0.75, code),
            EventType::ButtonChanged(Button::Unknown, 1.0, code),
            EventType::AxisChanged(Axis::RightStickY, -0.5, code),
            EventType::Disconnected,
        ];
        assert_eq!(
            events.into_iter().filter_map(|event| translate(2, event)).collect::<Vec<_>>(),
            [
                DeviceEvent::PadButton { pad: 2, button: PadButton::LeftTrigger, value: 0.75 },
                DeviceEvent::PadAxis { pad: 2, axis: PadAxis::RightY, value: -0.5 },
                DeviceEvent::PadRemoved { pad: 2 },
            ]
        );
    }
}
