//! What keyboards, mice and gamepads report, and the state that those reports add up to.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;

use crate::content::input::{Binding, Control, PadButton, Stick};

/// One report from a device. A host translates its window's and gamepad library's events into these.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum DeviceEvent {
    /// A [`Control::Key`] or a [`Control::Mouse`] button went down or up. A key's auto-repeat does no harm.
    Button { control: Control, down: bool },
    /// In pixels: x to the right, y down.
    MouseMoved(DVec2),
    /// In notches, positive away from the user.
    Wheel(f64),
    /// `value` is from 0 to 1. `pad` is any number that tells the connected pads apart.
    PadButton { pad: u32, button: PadButton, value: f64 },
    /// `value` is from -1 to 1, positive to the right and up, with no dead zone applied.
    PadAxis { pad: u32, axis: PadAxis, value: f64 },
    /// The pad was unplugged, which releases all that it held.
    PadRemoved { pad: u32 },
    /// The window will not see the next releases, so everything is released now.
    FocusLost,
}

/// One axis of a gamepad's stick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are only names")]
pub enum PadAxis {
    LeftX,
    LeftY,
    RightX,
    RightY,
}

/// Where every control that has a position is now.
#[derive(Default)]
pub(super) struct DeviceState {
    /// Keys and mouse buttons.
    down: BTreeSet<Control>,
    /// For each pad, its buttons' values in x, and its sticks'.
    pads: BTreeMap<u32, BTreeMap<Control, DVec2>>,
}

impl DeviceState {
    pub fn follow(&mut self, event: DeviceEvent) {
        let clamped = |value: f64, min| if value.is_finite() { value.clamp(min, 1.0) } else { 0.0 };
        match event {
            DeviceEvent::Button { control, down: true } => {
                self.down.insert(control);
            }
            DeviceEvent::Button { control, down: false } => {
                self.down.remove(&control);
            }
            DeviceEvent::PadButton { pad, button, value } => {
                self.on_pad(pad, Control::Pad(button)).x = clamped(value, 0.0)
            }
            DeviceEvent::PadAxis { pad, axis, value } => {
                let (stick, component) = match axis {
                    PadAxis::LeftX => (Stick::LeftStick, 0),
                    PadAxis::LeftY => (Stick::LeftStick, 1),
                    PadAxis::RightX => (Stick::RightStick, 0),
                    PadAxis::RightY => (Stick::RightStick, 1),
                };
                self.on_pad(pad, Control::Stick(stick))[component] = clamped(value, -1.0);
            }
            DeviceEvent::PadRemoved { pad } => {
                self.pads.remove(&pad);
            }
            DeviceEvent::FocusLost => *self = Self::default(),
            DeviceEvent::MouseMoved(_) | DeviceEvent::Wheel(_) => {}
        }
    }

    pub fn release_mouse_buttons(&mut self) {
        self.down.retain(|control| !matches!(control, Control::Mouse(_)));
    }

    /// The position of the binding's control, past its dead zone and before its scale. A button's is in x. Of several
    /// pads, the one that is pushed furthest counts.
    pub fn position(&self, binding: &Binding) -> DVec2 {
        match binding.control {
            Control::Key(_) | Control::Mouse(_) if self.down.contains(&binding.control) => DVec2::X,
            Control::Pad(_) | Control::Stick(_) => {
                let on_each_pad = self.pads.values().filter_map(|pad| pad.get(&binding.control));
                let furthest = on_each_pad.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
                past_dead_zone(furthest.copied().unwrap_or_default(), binding.dead_zone)
            }
            _ => DVec2::ZERO,
        }
    }

    fn on_pad(&mut self, pad: u32, control: Control) -> &mut DVec2 {
        self.pads.entry(pad).or_default().entry(control).or_default()
    }
}

/// A radial dead zone. It keeps the direction, and rescales the length to rise from 0 at the zone's edge to 1.
fn past_dead_zone(position: DVec2, dead_zone: f64) -> DVec2 {
    let length = position.length();
    if length <= dead_zone {
        DVec2::ZERO
    } else {
        position / length * ((length.min(1.0) - dead_zone) / (1.0 - dead_zone))
    }
}
