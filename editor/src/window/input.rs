//! A queue that spreads input events over frames.
//!
//! When frames are slow, one frame can receive a click, the text typed after it, and a whole drag. egui would see only
//! the final state. So a frame gets events only up to the first one that changes the meaning of those after it.

use egui::{Event, Key, Modifiers, RawInput};

/// The input that the editor can take in the next frame.
#[derive(Clone, Copy, PartialEq)]
pub enum AcceptedInput {
    /// An action has just opened something, which is not on the screen yet.
    Nothing,
    /// Any key may be a shortcut that opens a field, which the following keys are meant for.
    Shortcuts,
    Text,
}

#[derive(Default)]
pub struct InputQueue {
    events: Vec<Event>,
    /// The modifiers that are down now. They are set aside while a frame is given those of its own, earlier events.
    actual_modifiers: Option<Modifiers>,
}

impl InputQueue {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// Leaves in `input` the events for this frame, and queues the rest.
    pub fn fill_frame(&mut self, input: &mut RawInput, accepted: AcceptedInput) {
        self.events.append(&mut input.events);
        input.events = self.events.drain(..events_for_one_frame(&self.events, accepted)).collect();
        let modifiers_at_event = input.events.iter().rev().find_map(|event| match event {
            Event::PointerButton { modifiers, .. } | Event::Key { modifiers, pressed: true, .. } => Some(*modifiers),
            Event::MouseWheel { modifiers, .. } => Some(*modifiers),
            _ => None,
        });
        self.actual_modifiers = None;
        if let Some(modifiers) = modifiers_at_event {
            self.actual_modifiers = Some(input.modifiers);
            input.modifiers = modifiers;
        }
    }

    /// Puts the actual modifiers back. Call it once the frame has taken its input.
    pub fn restore_modifiers(&mut self, input: &mut RawInput) {
        if let Some(modifiers) = self.actual_modifiers.take() {
            input.modifiers = modifiers;
        }
    }
}

/// How many of these events may go into one frame.
fn events_for_one_frame(events: &[Event], accepted: AcceptedInput) -> usize {
    if accepted == AcceptedInput::Nothing {
        return 0;
    }
    let ends_frame = |pair: &[Event]| match pair {
        // A click or a double click stays together, so that a slow frame does not stretch it.
        [Event::PointerButton { .. }, Event::PointerButton { .. }] => false,
        [Event::PointerButton { .. }, _] | [_, Event::PointerButton { .. }] => true,
        // egui moves the focus before any field has read what was typed earlier in the frame.
        [_, Event::Key { key: Key::Tab | Key::Escape, pressed: true, .. }] => true,
        [Event::Key { pressed: true, .. }, next] => !matches!(next, Event::Text(_)),
        [Event::Text(_), _] => accepted == AcceptedInput::Shortcuts,
        [Event::Cut | Event::Copy | Event::Paste(_), _] => true,
        _ => false,
    };
    events.windows(2).position(ends_frame).map_or(events.len(), |last| last + 1)
}

#[cfg(test)]
mod tests {
    use egui::{PointerButton, Pos2};

    use super::*;

    fn frames(events: Vec<Event>) -> Vec<(usize, Modifiers)> {
        let (mut input_queue, mut input) = (InputQueue::default(), RawInput { events, ..RawInput::default() });
        let next = || {
            input_queue.fill_frame(&mut input, AcceptedInput::Text);
            let frame = input.take();
            input_queue.restore_modifiers(&mut input);
            assert_eq!(input.modifiers, Modifiers::NONE);
            (!frame.events.is_empty()).then_some((frame.events.len(), frame.modifiers))
        };
        std::iter::from_fn(next).collect()
    }

    fn button(pressed: bool, modifiers: Modifiers) -> Event {
        Event::PointerButton { pos: Pos2::ZERO, button: PointerButton::Primary, pressed, modifiers }
    }

    #[test]
    fn a_letter_that_may_be_a_shortcut_has_its_frame_alone() {
        let key =
            |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::SHIFT };
        let events = [key(Key::A), Event::Text("A".into()), key(Key::B), Event::Text("B".into())];
        assert_eq!(
            [AcceptedInput::Nothing, AcceptedInput::Shortcuts, AcceptedInput::Text]
                .map(|it| events_for_one_frame(&events, it)),
            [0, 2, 4]
        );
    }

    #[test]
    fn a_whole_drag_is_spread_over_frames() {
        let (moved, none) = (Event::PointerMoved(Pos2::ZERO), Modifiers::NONE);
        let drag = vec![moved.clone(), button(true, none), moved.clone(), moved, button(false, none)];
        assert_eq!(frames(drag), [(1, none), (1, none), (2, none), (1, none)]);
    }

    #[test]
    fn text_reaches_its_field_before_tab_leaves_it() {
        let tab =
            Event::Key { key: Key::Tab, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE };
        assert_eq!(frames(vec![Event::Text("1".into()), tab, Event::Text("2".into())]).len(), 2);
    }

    #[test]
    fn a_click_keeps_its_modifiers_and_comes_before_the_typing() {
        let key =
            |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE };
        let click = [button(true, Modifiers::CTRL), button(false, Modifiers::CTRL)];
        let typing = [key(Key::A), Event::Text("a".into()), key(Key::Enter), key(Key::Delete)];
        assert_eq!(
            frames([&click[..], &typing].concat()),
            [(2, Modifiers::CTRL), (3, Modifiers::NONE), (1, Modifiers::NONE)]
        );
    }
}
