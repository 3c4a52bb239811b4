//! The messages that a world holds for one step: from its players, and for them.

use super::{GameMessage, Message, MessageError};
use crate::limits::{GAME_MESSAGE_BYTES, PLAYER_MESSAGE_BYTES, WAITING_MESSAGES};
use crate::world::RuntimeWorld;
use crate::world::players::PlayerId;

#[derive(Default)]
pub(super) struct Mail {
    incoming: Tray<PlayerId>,
    /// With `None` for every player.
    outgoing: Tray<Option<PlayerId>>,
}

/// The messages of one tick. Those of an earlier one are stale, so nothing builds up where nobody takes them.
struct Tray<Address> {
    tick: u64,
    messages: Vec<(Address, Message)>,
}

impl<Address> Default for Tray<Address> {
    fn default() -> Self {
        Self { tick: 0, messages: Vec::new() }
    }
}

impl<Address> Tray<Address> {
    fn add(&mut self, tick: u64, address: Address, message: Message) -> Result<(), MessageError> {
        if self.tick != tick {
            self.tick = tick;
            self.messages.clear();
        }
        if self.messages.len() >= WAITING_MESSAGES {
            return Err(MessageError::TooMany);
        }
        self.messages.push((address, message));
        Ok(())
    }
}

impl RuntimeWorld {
    /// The messages of this type that players have sent for this step, oldest first. A sender may have left since.
    pub fn messages<T: GameMessage>(&self) -> impl Iterator<Item = (PlayerId, T)> + use<T> {
        let tray = &self.host.mail.incoming;
        let current = tray.messages.iter().filter(|_| tray.tick == self.tick());
        // Collected, so that the game can change the world while it reads them.
        let typed: Vec<_> = current.filter_map(|(player, message)| Some((*player, message.get()?))).collect();
        typed.into_iter()
    }

    /// Sends a message to one player's machine.
    pub fn send(&mut self, player: PlayerId, message: &impl GameMessage) -> Result<(), MessageError> {
        self.player(player).ok_or(MessageError::NotJoined)?;
        self.post(Some(player), Message::of(message)?)
    }

    /// Sends a message to the machine of every player who has joined.
    pub fn broadcast(&mut self, message: &impl GameMessage) -> Result<(), MessageError> {
        self.post(None, Message::of(message)?)
    }

    /// Gives the game a message from a player, for its next step. Hosts and tests call this between steps.
    pub fn receive(&mut self, player: PlayerId, message: &impl GameMessage) -> Result<(), MessageError> {
        self.deliver(player, Message::of(message)?)
    }

    /// Takes what the game has sent in its last step. A host calls this after each one.
    #[doc(hidden)]
    pub fn take_outgoing(&mut self) -> Vec<(Option<PlayerId>, Message)> {
        std::mem::take(&mut self.host.mail.outgoing.messages)
    }

    pub(crate) fn deliver(&mut self, player: PlayerId, message: Message) -> Result<(), MessageError> {
        self.player(player).ok_or(MessageError::NotJoined)?;
        message.check_length(PLAYER_MESSAGE_BYTES)?;
        self.host.mail.incoming.add(self.tick, player, message)
    }

    fn post(&mut self, to: Option<PlayerId>, message: Message) -> Result<(), MessageError> {
        message.check_length(GAME_MESSAGE_BYTES)?;
        self.host.mail.outgoing.add(self.tick, to, message)
    }
}
