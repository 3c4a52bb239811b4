//! What a game and its host say to each other through a [`RuntimeWorld`](super::RuntimeWorld).
//!
//! The game makes [`requests`], shows [`status`] keys, and takes console [`commands`]. All three belong to one world,
//! and a new world starts without any. A world only holds them: the game layer acts on a request, and a host shows the
//! status and sends the commands. So a unit test needs no host. [`saves`] reach the folder that the host gave.
//! [`mail`] holds each [`message`] between the game and its players.

mod commands;
mod mail;
mod message;
mod requests;
mod saves;
mod status;

pub use commands::{CommandError, GameCommand};
pub use message::{GameMessage, Message, MessageError, MessageType, RegisteredMessage};
pub use requests::HostRequest;
pub(crate) use saves::Places;
pub use status::status_text;

use serde_json::{Map, Value};

/// A world's side of the exchange.
#[derive(Default)]
pub(super) struct HostLink {
    pub places: Places,
    request: Option<HostRequest>,
    status: Map<String, Value>,
    console: commands::Console,
    mail: mail::Mail,
    warnings: u32,
}

impl HostLink {
    /// A game tends to repeat a mistake in every step, which must not flood the log.
    const MAX_WARNINGS: u32 = 8;

    fn warn(&mut self, message: std::fmt::Arguments) {
        if self.warnings < Self::MAX_WARNINGS {
            self.warnings += 1;
            tracing::warn!("{message}");
        }
    }
}

/// The text, cut to [`GAME_TEXT_BYTES`](crate::limits::GAME_TEXT_BYTES).
pub(crate) fn bounded_text(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(crate::limits::GAME_TEXT_BYTES));
    text
}
