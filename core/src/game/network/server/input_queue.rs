//! What one client has sent for the steps to come. A step takes one command, so sending more moves nobody faster.
//!
//! When a command is late, the pawn is held for that step, and so still moves exactly as its client predicted. The
//! queue is then one longer, which is all the buffering that jitter needs. The client slows down to shorten it again.

use std::collections::VecDeque;

use glam::DVec2;

use crate::content::input::LOOK;
use crate::format::binary::Malformed;
use crate::game::network::protocol::{Commands, Progress, fit_to_send};
use crate::world::host::Message;
use crate::world::input::{ActionValue, Input};

/// The most commands that wait. Any more would only delay the player, so the oldest are merged.
const MOST_COMMANDS: usize = 45;
/// The most steps in a row for which a pawn is held. It then goes on with no input, so nobody hangs in the air.
const MOST_HOLDS: f64 = 45.0;
/// How many holds a step with a command earns back.
const HOLDS_EARNED: f64 = 0.5;
/// The queue's shortest length is taken over the last one to two of these, in steps.
const WINDOW: u32 = 40;
/// A client sends one message a step, so this catches up with any delay.
const MESSAGES_PER_STEP: usize = 4;
const MOST_MESSAGES: usize = 512;

pub struct InputQueue {
    commands: VecDeque<Input>,
    received: u64,
    /// What the last step had, without its `Look`.
    held: Input,
    holds_left: f64,
    /// In this window, and in the one before.
    shortest: [usize; 2],
    steps_in_window: u32,
    messages: VecDeque<Message>,
}

impl Default for InputQueue {
    fn default() -> Self {
        Self {
            commands: VecDeque::new(),
            received: 0,
            held: Input::default(),
            holds_left: MOST_HOLDS,
            shortest: [0; 2],
            steps_in_window: 0,
            messages: VecDeque::new(),
        }
    }
}

impl InputQueue {
    pub fn add_commands(&mut self, packet: &Commands) -> Result<(), Malformed> {
        for command in packet.after(self.received)? {
            self.received += 1;
            self.commands.push_back(command);
        }
        let excess = self.commands.len().saturating_sub(MOST_COMMANDS);
        let dropped: Vec<Input> = self.commands.drain(..excess).collect();
        if let Some(next) = self.commands.front_mut().filter(|_| excess > 0) {
            // The player still faces the way that it has turned, and no press is lost.
            let look: DVec2 = dropped.iter().map(|input| input.vector(LOOK)).sum();
            next.set(LOOK, look + next.vector(LOOK));
            let pressed = dropped.iter().flat_map(Input::iter).filter(|(_, value)| *value == ActionValue::Button(true));
            pressed.for_each(|(name, value)| next.set(name, value));
            *next = fit_to_send(next);
        }
        Ok(())
    }

    /// Returns false if the client has sent more than any honest one can.
    pub fn add_message(&mut self, message: Message) -> bool {
        self.messages.push_back(message);
        self.messages.len() <= MOST_MESSAGES
    }

    /// The input for the next step, and whether the pawn is held in it.
    pub fn next_input(&mut self) -> (Input, bool) {
        let command = self.commands.pop_front();
        self.note_length();
        match command {
            Some(command) => {
                self.holds_left = (self.holds_left + HOLDS_EARNED).min(MOST_HOLDS);
                self.held = command.clone().with(LOOK, DVec2::ZERO);
                (command, false)
            }
            None if self.holds_left >= 1.0 => {
                self.holds_left -= 1.0;
                (self.held.clone(), true)
            }
            None => (Input::default(), false),
        }
    }

    pub fn next_messages(&mut self) -> impl Iterator<Item = Message> {
        self.messages.drain(..self.messages.len().min(MESSAGES_PER_STEP))
    }

    fn note_length(&mut self) {
        self.steps_in_window = (self.steps_in_window + 1) % WINDOW;
        if self.steps_in_window == 0 {
            self.shortest = [usize::MAX, self.shortest[0]];
        }
        self.shortest[0] = self.shortest[0].min(self.commands.len());
    }

    /// With no pawn.
    pub fn progress(&self, world_tick: u64, is_paused: bool) -> Progress {
        let applied = self.received - self.commands.len() as u64;
        let spare = self.shortest[0].min(self.shortest[1]) as u8;
        Progress { world_tick, is_paused, received: self.received, applied, spare, pawn: None }
    }
}
