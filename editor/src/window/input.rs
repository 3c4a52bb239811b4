//! Sharing input out over frames.
//!
//! When frames are slow, one of them can be handed a click, the text typed after it, and a whole drag. egui would
//! see only how things ended. So a frame gets events only up to the first that changes what the next ones mean.

use egui::{Event, Key, Modifiers, RawInput};

/// What the editor is ready for.
#[derive(Clone, Copy, PartialEq)]
pub enum Appetite {
    /// What an action has just opened is not on the screen yet.
    Nothing,
    /// Any key may be a shortcut that opens something for the next ones.
    Shortcuts,
    Text,
}

#[derive(Default)]
pub struct Backlog {
    events: Vec<Event>,
    /// The modifiers that are really held, while a frame is shown those of an earlier moment.
    held: Option<Modifiers>,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// Leaves in `input` what this frame should see, and keeps the rest.
    pub fn ration(&mut self, input: &mut RawInput, appetite: Appetite) {
        self.events.append(&mut input.events);
        input.events = self.events.drain(..share(&self.events, appetite)).collect();
        let then = input.events.iter().rev().find_map(|event| match event {
            Event::PointerButton { modifiers, .. } | Event::Key { modifiers, pressed: true, .. } => Some(*modifiers),
            Event::MouseWheel { modifiers, .. } => Some(*modifiers),
            _ => None,
        });
        self.held = then.map(|then| std::mem::replace(&mut input.modifiers, then));
    }

    /// Once the frame has taken its input.
    pub fn restore(&mut self, input: &mut RawInput) {
        input.modifiers = self.held.take().unwrap_or(input.modifiers);
    }
}

/// How many of these events may go into one frame.
fn share(events: &[Event], appetite: Appetite) -> usize {
    if appetite == Appetite::Nothing {
        return 0;
    }
    let ends_frame = |pair: &[Event]| match pair {
        // A click or a double click stays together, so that a slow frame does not stretch it.
        [Event::PointerButton { .. }, Event::PointerButton { .. }] => false,
        [Event::PointerButton { .. }, _] | [_, Event::PointerButton { .. }] => true,
        // egui moves the focus before any field has read what was typed earlier in the frame.
        [_, Event::Key { key: Key::Tab | Key::Escape, pressed: true, .. }] => true,
        [Event::Key { pressed: true, .. }, next] => !matches!(next, Event::Text(_)),
        [Event::Text(_), _] => appetite == Appetite::Shortcuts,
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
        let (mut backlog, mut input) = (Backlog::default(), RawInput { events, ..RawInput::default() });
        let next = || {
            backlog.ration(&mut input, Appetite::Text);
            let frame = input.take();
            backlog.restore(&mut input);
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
        assert_eq!([Appetite::Nothing, Appetite::Shortcuts, Appetite::Text].map(|it| share(&events, it)), [0, 2, 4]);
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
