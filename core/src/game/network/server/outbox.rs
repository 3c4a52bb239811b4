//! The game's messages that wait for room in one client's budget.

use std::collections::VecDeque;

use crate::limits;
use crate::world::host::Message;

/// What a message takes beside its data. It also bounds how many empty ones can wait.
const OVERHEAD_BYTES: usize = 8;

#[derive(Default)]
pub struct Outbox {
    messages: VecDeque<Message>,
    bytes: usize,
}

impl Outbox {
    /// Adds a message, unless the outbox has overflowed.
    pub fn push(&mut self, message: &Message) {
        if !self.has_overflowed() {
            self.bytes += message.data().len() + OVERHEAD_BYTES;
            self.messages.push_back(message.clone());
        }
    }

    pub fn has_overflowed(&self) -> bool {
        self.bytes > limits::MESSAGE_BACKLOG_BYTES
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Takes the oldest, until they fill this many bytes, as a batch holds them.
    pub fn take(&mut self, budget: usize) -> Vec<(usize, Vec<u8>)> {
        let to_keep = self.bytes.saturating_sub(budget);
        let mut taken = Vec::new();
        while let Some(message) = self.messages.pop_front_if(|_| self.bytes > to_keep) {
            self.bytes -= message.data().len() + OVERHEAD_BYTES;
            taken.push((message.type_index(), message.data().to_vec()));
        }
        taken
    }
}
