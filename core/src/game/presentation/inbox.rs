//! What has happened to a player since its last frame. A frame may follow several steps, or none.

use std::collections::BTreeSet;

use crate::world::host::Message;
use crate::world::input::Input;

#[derive(Default)]
pub(crate) struct Inbox {
    /// That of the latest step.
    pub(super) input: Input,
    pub(super) pressed: BTreeSet<String>,
    pub(super) released: BTreeSet<String>,
    pub messages: Vec<Message>,
}

impl Inbox {
    /// Call it with the input of each step.
    pub fn note_input(&mut self, input: &Input) {
        if *input == self.input {
            return;
        }
        self.pressed.extend(held_only_in(input, &self.input));
        self.released.extend(held_only_in(&self.input, input));
        self.input = input.clone();
    }

    /// Forgets all that a frame has seen. What is held stays held.
    pub(super) fn clear(&mut self) {
        self.pressed.clear();
        self.released.clear();
        self.messages.clear();
    }
}

fn held_only_in(input: &Input, other: &Input) -> impl Iterator<Item = String> {
    input.iter().filter(|(action, _)| !other.held(action)).map(|(action, _)| action.to_owned())
}
