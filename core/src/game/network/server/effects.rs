//! Fires events at a connection's table, and carries out the effects that its rows name.

use std::borrow::Cow;
use std::time::Duration;

use uuid::Uuid;

use super::outbox::Outbox;
use super::stream::Stream;
use super::{Host, NetServer};
use crate::format::binary::to_bytes;
use crate::format::text::{printable, truncated};
use crate::game::action::Action;
use crate::game::input::InputFeed;
use crate::game::network::connection::{ConnectionRefusal, ServerCause, ServerEffect, ServerState};
use crate::game::network::protocol::{Commands, Notice, TICKETS};
use crate::game::network::transport::{Channel, ConnectionId};
use crate::world::host::Message;

/// Long, since a client checks it by its own clock. A ticket is good only while its pass is.
const TICKET_LIFETIME: Duration = Duration::from_hours(48);
const TICKET_RENEWAL: Duration = Duration::from_hours(6);
/// For how long a client that has timed out may come back, and one that was sent away may not.
const PASS_MEMORY: Duration = Duration::from_secs(120);
const LONGEST_REASON_CHARACTERS: usize = 400;

/// Why a connection ends.
pub struct Farewell {
    /// One of a fixed set, for the counters.
    cause: &'static str,
    reason: Cow<'static, str>,
}

impl Farewell {
    pub const TIMED_OUT: Self = Self { cause: "timed_out", reason: Cow::Borrowed("it timed out") };

    pub fn new(cause: &'static str, reason: impl Into<Cow<'static, str>>) -> Self {
        Self { cause, reason: reason.into() }
    }
}

/// What an event's effects need.
#[derive(Default)]
pub struct Details<'a> {
    pub farewell: Option<Farewell>,
    pub commands: Option<Commands<'a>>,
    pub message: Option<Message>,
    /// Of the player that is taken over.
    pub feed: Option<InputFeed>,
}

impl From<Farewell> for Details<'_> {
    fn from(farewell: Farewell) -> Self {
        Self { farewell: Some(farewell), ..Self::default() }
    }
}

impl NetServer {
    pub(super) fn dismiss(&mut self, host: &mut impl Host, id: ConnectionId, farewell: Farewell) {
        self.fire(host, id, ServerCause::Dismiss, farewell.into()).ok();
    }

    pub(super) fn fire(
        &mut self,
        host: &mut impl Host,
        id: ConnectionId,
        cause: ServerCause,
        mut details: Details,
    ) -> Result<(), ConnectionRefusal> {
        let connection = self.connections.get_mut(&id).ok_or(ConnectionRefusal::Over)?;
        let (before, was_admitted) = (connection.machine.state(), connection.is_admitted());
        let effects = connection.machine.fire(cause)?;
        let after = connection.machine.state();
        if after != before {
            connection.since = self.now;
        }
        let is_ending = |state| matches!(state, ServerState::Closing | ServerState::Closed);
        if let Some(farewell) = details.farewell.as_ref().filter(|_| is_ending(after) && !is_ending(before)) {
            self.note_end(id, farewell, was_admitted);
        }
        let result = effects.iter().try_for_each(|&effect| self.carry_out(host, id, effect, &mut details));
        if after == ServerState::Closed {
            self.connections.remove(&id);
        }
        if let Err(farewell) = result {
            self.dismiss(host, id, farewell);
        }
        Ok(())
    }

    /// An error dismisses the client.
    fn carry_out(
        &mut self,
        host: &mut impl Host,
        id: ConnectionId,
        effect: ServerEffect,
        details: &mut Details,
    ) -> Result<(), Farewell> {
        let Some(connection) = self.connections.get_mut(&id) else { return Ok(()) };
        let player = connection.player();
        let queue = connection.stream.as_mut().map(|stream| &mut stream.queue);
        match (effect, &self.served) {
            (ServerEffect::SendTicket, _) => self.send_tickets(id),
            (ServerEffect::SendLevel, Some(served)) => {
                connection.since = self.now;
                connection.outbox = Outbox::default();
                self.transport.send(id, Channel::Control, to_bytes(&Notice::Level(served.level.clone())));
            }
            (ServerEffect::SendNoWorld, _) => self.transport.send(id, Channel::Control, to_bytes(&Notice::NoWorld)),
            (ServerEffect::JoinPlayer, _) => self.join_player(host, id)?,
            (ServerEffect::TakePlayer, _) => {
                connection.feed = details.feed.take();
                let player = connection.player().map(|player| player.0);
                let address = self.transport.address(id).map(tracing::field::display);
                tracing::info!(id = player, name = connection.name, address, "a player came back");
            }
            (ServerEffect::SendJoined, Some(served)) => {
                let joined = player.map(|player| to_bytes(&Notice::Joined { epoch: served.level.epoch, player }));
                joined.into_iter().for_each(|joined| self.transport.send(id, Channel::Control, joined));
            }
            (ServerEffect::BeginReplication, Some(served)) => {
                connection.stream = player.map(|it| Stream::new(it, &served.mirror, self.settings.bytes_per_second));
            }
            (ServerEffect::SendLevel | ServerEffect::SendJoined | ServerEffect::BeginReplication, None) => {}
            (ServerEffect::EndReplication, _) => connection.stream = None,
            (ServerEffect::QueueInput, _) => {
                let added = queue.zip(details.commands.as_ref()).map(|(queue, commands)| queue.add_commands(commands));
                added.transpose().map_err(|_| Farewell::new("bad_message", "your client's input is malformed"))?;
            }
            (ServerEffect::DeliverMessage, _) => {
                if queue.zip(details.message.take()).is_some_and(|(queue, message)| !queue.add_message(message)) {
                    return Err(Farewell::new("too_many_messages", "your client has sent too many messages"));
                }
            }
            (ServerEffect::RemovePlayer | ServerEffect::ForgetPlayer, _) => {
                connection.feed = None;
                connection.outbox = Outbox::default();
                if let Some(player) = player.filter(|_| effect == ServerEffect::RemovePlayer) {
                    // Refused if the game has removed it already.
                    host.perform(&Action::Leave { player }).ok();
                }
            }
            (ServerEffect::SendGoodbye, _) => {
                self.send_goodbye(id, details.farewell.as_ref().map_or("", |farewell| &farewell.reason), true);
            }
            (ServerEffect::CloseTransport, _) => self.transport.close(id, self.now),
        }
        Ok(())
    }

    fn join_player(&mut self, host: &mut impl Host, id: ConnectionId) -> Result<(), Farewell> {
        let Some((connection, world)) = self.connections.get_mut(&id).zip(host.application().world()) else {
            return Ok(());
        };
        let join = Action::join(world, self.settings.join.clone().name(&connection.name));
        host.perform(&join).map_err(|error| Farewell::new("join_failed", format!("you could not join: {error}")))?;
        connection.feed = host.application().world().and_then(InputFeed::of_newest_player);
        self.counters.joins += 1;
        let player = connection.player().map(|player| player.0);
        let address = self.transport.address(id).map(tracing::field::display);
        tracing::info!(id = player, name = connection.name, address, "a player joined over the network");
        Ok(())
    }

    /// Counts and logs the end of a connection, and settles whether its client may come back.
    fn note_end(&mut self, id: ConnectionId, farewell: &Farewell, was_admitted: bool) {
        let Some(connection) = self.connections.get(&id) else { return };
        let Farewell { cause, reason } = farewell;
        let (player, name, reason) = (connection.player().map(|it| it.0), &connection.name, &*printable(reason));
        let address = self.transport.address(id).map(tracing::field::display);
        let has_gone_by_itself = matches!(*cause, "left" | "timed_out");
        if player.is_some() || (was_admitted && has_gone_by_itself) {
            *self.counters.departures.entry(cause).or_default() += 1;
            tracing::info!(id = player, name, address, cause, reason, "a player left");
        } else if !has_gone_by_itself {
            *self.counters.refusals.entry(cause).or_default() += 1;
            tracing::info!(name, address, cause, reason, "a client was refused");
        }
        if let Some(pass) = connection.pass.filter(|_| was_admitted && *cause != "left") {
            self.former_passes.insert(pass, (has_gone_by_itself, self.now + PASS_MEMORY));
        }
    }

    pub(super) fn send_goodbye(&mut self, id: ConnectionId, reason: &str, is_failure: bool) {
        let reason = truncated(reason, LONGEST_REASON_CHARACTERS);
        self.transport.send(id, Channel::Control, to_bytes(&Notice::Goodbye { reason, is_failure }));
    }

    fn send_tickets(&mut self, id: ConnectionId) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        let pass = *connection.pass.get_or_insert_with(|| Uuid::new_v4().as_u128());
        connection.tickets_sent_at = Some(self.now);
        for _ in 0..TICKETS {
            let ticket = self.transport.ticket(pass, self.now, TICKET_LIFETIME).to_bytes();
            self.transport.send(id, Channel::Control, to_bytes(&Notice::Ticket(&ticket)));
        }
    }

    pub(super) fn renew_tickets(&mut self) {
        let is_due = |sent_at| self.now.saturating_sub(sent_at) > TICKET_RENEWAL;
        for id in self.ids_where(|it| it.is_admitted() && it.tickets_sent_at.is_some_and(is_due)) {
            self.send_tickets(id);
        }
    }
}
