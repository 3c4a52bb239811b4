//! Binding by pressing: waiting for a key, a button, the wheel or a stick.

use egui::{Event, PointerButton, Sense, Stroke, StrokeKind, Ui, UiBuilder, WidgetType};
use jarvig_core::internal::input::{
    ActionKind, Binding, Control, DeviceEvent, InputAction, Key, MouseButton, PadAxis, Stick,
};
use jarvig_core::internal::text::truncated;

use super::InputEditor;
use crate::theme::{color, icon, size};
use crate::widgets::{empty_state, labelled};

/// How far a stick or a trigger must move. A worn one that drifts does not get there.
const DELIBERATE_TRAVEL: f64 = 0.6;
const PAD_POLL_SECONDS: f32 = 0.05;
const ADVICE: &str = "A key, a gamepad's button or stick, or a mouse button or the wheel over this box.\n\
                      Esc, or a click outside the box, cancels. To bind Esc or the mouse's movement, use Add from List.";

#[derive(Default)]
pub struct Listening {
    /// The index of the binding whose control is replaced. With none, a binding is added.
    replaced: Option<usize>,
    pressed: Option<Pressed>,
}

#[derive(Clone, Copy)]
pub struct Pressed {
    control: Control,
    /// Which way a stick or the wheel went.
    direction: [f64; 2],
}

impl Pressed {
    pub fn plain(control: Control) -> Self {
        Self { control, direction: [1.0, 0.0] }
    }
}

impl Listening {
    pub fn replacing(index: usize) -> Self {
        Self { replaced: Some(index), pressed: None }
    }

    /// Keys and gamepads come this way, because egui has no physical modifier keys and no gamepads.
    pub fn hear(&mut self, event: DeviceEvent) {
        let pressed = match event {
            DeviceEvent::Button { control: Control::Key(key), down: true } if key != Key::Escape => {
                Pressed::plain(Control::Key(key))
            }
            DeviceEvent::PadButton { button, value, .. } if value >= DELIBERATE_TRAVEL => {
                Pressed::plain(Control::Pad(button))
            }
            DeviceEvent::PadAxis { axis, value, .. } if value.abs() >= DELIBERATE_TRAVEL => {
                let (stick, direction) = match axis {
                    PadAxis::LeftX => (Stick::LeftStick, [value.signum(), 0.0]),
                    PadAxis::LeftY => (Stick::LeftStick, [0.0, value.signum()]),
                    PadAxis::RightX => (Stick::RightStick, [value.signum(), 0.0]),
                    PadAxis::RightY => (Stick::RightStick, [0.0, value.signum()]),
                };
                Pressed { control: Control::Stick(stick), direction }
            }
            _ => return,
        };
        self.pressed.get_or_insert(pressed);
    }
}

impl InputEditor {
    /// Shows the box that waits, in place of the form, and binds what has been pressed.
    pub(super) fn listen(&mut self, ui: &mut Ui) {
        let Some(listening) = &self.listening else { return };
        let action = &mut self.draft.map.actions[self.chosen];
        let rect = ui.max_rect();
        ui.painter().rect(rect, size::RADIUS, color::PANEL, Stroke::new(1.0, color::ACCENT), StrokeKind::Inside);
        let title = format!("Press a control for {}", truncated(&action.name, 40));
        empty_state(&mut ui.new_child(UiBuilder::new().max_rect(rect)), icon::HAND_TAP, &title, ADVICE);
        let area =
            labelled(ui.interact(rect, ui.id().with("listening"), Sense::CLICK), WidgetType::Other, "Press Here");

        let mouse_buttons = [
            (PointerButton::Primary, MouseButton::Left),
            (PointerButton::Secondary, MouseButton::Right),
            (PointerButton::Middle, MouseButton::Middle),
            (PointerButton::Extra1, MouseButton::Back),
            (PointerButton::Extra2, MouseButton::Forward),
        ];
        let clicked = mouse_buttons.into_iter().find(|&(button, _)| area.clicked_by(button));
        let clicked = clicked.map(|(_, button)| Pressed::plain(Control::Mouse(button)));
        let scrolled = ui.input(|input| input.events.iter().find_map(wheel_turn)).filter(|_| area.contains_pointer());
        if let Some(pressed) = listening.pressed.or(clicked).or(scrolled) {
            bind(action, listening.replaced, pressed);
        } else if !area.clicked_elsewhere() {
            // Gamepads are read once a frame, and cannot wake an idle editor.
            return ui.ctx().request_repaint_after_secs(PAD_POLL_SECONDS);
        }
        self.listening = None;
        ui.ctx().request_repaint();
    }
}

fn wheel_turn(event: &Event) -> Option<Pressed> {
    let Event::MouseWheel { delta, .. } = event else { return None };
    (delta.y != 0.0).then(|| Pressed { control: Control::Wheel, direction: [delta.y.signum().into(), 0.0] })
}

/// Adds a binding, or replaces one. A control that takes the place of one like it keeps its scale and mode.
pub fn bind(action: &mut InputAction, replaced: Option<usize>, pressed: Pressed) {
    let control = pressed.control;
    let is_alike =
        |other: Control| (other.has_two_axes(), other.is_relative()) == (control.has_two_axes(), control.is_relative());
    // A stick on `Look` is useless without the default's rate, and the mouse without its scale.
    let defaults = action.built_in().into_iter().flat_map(|built_in| &built_in.bindings);
    let like_a_default = defaults.filter(|_| control.has_two_axes()).find(|binding| is_alike(binding.control));
    let has_direction = action.kind != ActionKind::Vector && (control.has_two_axes() || control.is_relative());
    let kept = replaced.map(|index| &action.bindings[index]).filter(|old| is_alike(old.control) && !has_direction);
    let mut binding = match (kept.or(like_a_default), action.kind) {
        (Some(model), _) => model.clone(),
        _ if has_direction => Binding::new(control).scaled(pressed.direction[0], pressed.direction[1]),
        (None, ActionKind::Vector) if !control.has_two_axes() => Binding::new(control).scaled(0.0, 1.0),
        (None, _) => Binding::new(control),
    };
    binding.control = control;
    match replaced {
        Some(index) => action.bindings[index] = binding,
        None => action.bindings.push(binding),
    }
}
