//! Turns what arrives into events for the client's table, and carries out the effects that its rows name.

use std::time::Duration;

use super::levels::Prepared;
use super::visit::Visit;
use super::{Client, ClientEnding};
use crate::format::binary::{Malformed, from_bytes, to_bytes};
use crate::game::network::connection::{ClientCause, ClientEffect, ClientState, ConnectionRefusal};
use crate::game::network::protocol::{
    Chunk, GameIdentity, Hello, Notice, PROTOCOL_VERSION, Request, Schema, ServedLevel, Snapshot, TICKETS,
};
use crate::game::network::replication::ReplicaError;
use crate::game::network::transport::{Channel, ClientEvent, ClientTransport, Token};
use crate::world::players::{Join, PlayerId};

/// Half of the time after which the server gives up, so that the player is still there when the client comes back.
const SILENCE_BEFORE_REDIAL: Duration = Duration::from_secs(5);
const TIME_TO_RECONNECT: Duration = Duration::from_secs(30);

/// What an event's effects need.
pub enum Details<'a> {
    None,
    Ending(ClientEnding),
    Level(ServedLevel),
    Loaded(Box<Prepared>),
    Player(PlayerId),
    Chunk(Chunk<'a>),
    Snapshot(Snapshot<'a>),
}

fn failure(reason: impl Into<String>) -> Details<'static> {
    Details::Ending(ClientEnding { reason: reason.into(), is_failure: true })
}

fn unfit(error: impl Into<ReplicaError>) -> String {
    format!("the server has sent something that cannot be used: {}", error.into())
}

pub fn no_socket(error: std::io::Error) -> String {
    format!("no socket could be opened: {error}")
}

impl Client {
    pub(super) fn receive(&mut self, now: Duration) {
        if self.state() == ClientState::Ended {
            return;
        }
        for event in self.transport.receive(now) {
            match event {
                ClientEvent::Connected => drop(self.fire(ClientCause::Connected, Details::None, now)),
                ClientEvent::Message(channel, bytes) => {
                    if let Err(error) = self.take_message(channel, &bytes, now) {
                        self.fire(ClientCause::Lost, failure(unfit(error)), now);
                    }
                }
                ClientEvent::Closed(reason) => self.lose_server(reason, now),
            }
        }
        if self.is_linked() && self.transport.silence(now) > SILENCE_BEFORE_REDIAL {
            self.lose_server("the server has gone silent".to_owned(), now);
        }
        match self.load.take_if(|load| load.is_finished()).map(|load| load.finish()) {
            Some(Ok(prepared)) => drop(self.fire(ClientCause::Loaded, Details::Loaded(prepared.into()), now)),
            Some(Err(reason)) => drop(self.fire(ClientCause::LoadFailed, failure(reason), now)),
            None => {}
        }
        if let Some(Err(error)) = self.visit.as_mut().map(|visit| visit.advance(now, &mut self.statistics)) {
            self.fire(ClientCause::Lost, failure(unfit(error)), now);
        }
    }

    fn is_linked(&self) -> bool {
        self.machine.allows(ClientCause::Interrupted).is_ok()
    }

    fn lose_server(&mut self, reason: String, now: Duration) {
        let can_return = self.is_linked() && !self.tickets.is_empty();
        let reason = match self.state() {
            ClientState::Reconnecting => "the connection was lost, and the server did not answer again".to_owned(),
            _ => reason,
        };
        self.fire(if can_return { ClientCause::Interrupted } else { ClientCause::Lost }, failure(reason), now);
    }

    fn take_message(&mut self, channel: Channel, bytes: &[u8], now: Duration) -> Result<(), Malformed> {
        let unless_stale = |epoch, cause| if self.epoch == Some(epoch) { cause } else { ClientCause::Stale };
        let (cause, details) = match channel {
            Channel::World => {
                let chunk: Chunk = from_bytes(bytes)?;
                (unless_stale(chunk.epoch, ClientCause::Update), Details::Chunk(chunk))
            }
            Channel::Latest => {
                let snapshot: Snapshot = from_bytes(bytes)?;
                (unless_stale(snapshot.epoch, ClientCause::Update), Details::Snapshot(snapshot))
            }
            Channel::Control => match from_bytes(bytes)? {
                Notice::Goodbye { reason, is_failure } => {
                    (ClientCause::Goodbye, Details::Ending(ClientEnding { reason, is_failure }))
                }
                Notice::Level(level) => (ClientCause::Level, Details::Level(level)),
                Notice::NoWorld => (ClientCause::NoWorld, Details::None),
                Notice::Joined { epoch, player } => (unless_stale(epoch, ClientCause::Joined), Details::Player(player)),
                Notice::Ticket(bytes) => {
                    self.tickets.push_back(Token::from_bytes(bytes).map_err(|_| Malformed)?);
                    self.tickets.drain(..self.tickets.len().saturating_sub(TICKETS));
                    return Ok(());
                }
            },
        };
        if self.fire(cause, details, now) == Some(ConnectionRefusal::OutOfTurn) { Err(Malformed) } else { Ok(()) }
    }

    /// Returns the refusal, if the table has one.
    pub(super) fn fire(
        &mut self,
        cause: ClientCause,
        mut details: Details,
        now: Duration,
    ) -> Option<ConnectionRefusal> {
        let effects = match self.machine.fire(cause) {
            Ok(effects) => effects,
            Err(refusal) => return Some(refusal),
        };
        let result = effects.iter().try_for_each(|&effect| self.carry_out(effect, &mut details, now));
        if let Err(reason) = result {
            self.fire(ClientCause::Lost, failure(reason), now);
        }
        None
    }

    /// An error ends the connection.
    fn carry_out(&mut self, effect: ClientEffect, details: &mut Details, now: Duration) -> Result<(), String> {
        match effect {
            ClientEffect::SendHello => {
                let game = (!self.settings.is_bot).then(|| GameIdentity::new(&self.settings.game_id));
                let name = Join::default().name(&self.settings.name).name;
                let engine = Schema::get().engine_hash;
                self.request(&Request::Hello(Hello { protocol: PROTOCOL_VERSION, engine, game, name }));
            }
            ClientEffect::LoadLevel => {
                if let Details::Level(level) = details {
                    self.epoch = Some(level.epoch);
                    self.load = Some(self.levels.load(level, self.spare.take(), self.has_loaded, self.settings.is_bot));
                }
            }
            ClientEffect::DropWorld => (self.epoch, self.load, self.visit) = (None, None, None),
            ClientEffect::ReplaceWorld => {
                if let Details::Loaded(prepared) = std::mem::replace(details, Details::None) {
                    self.visit = self.epoch.map(|epoch| Visit::new(*prepared, epoch, self.settings.is_bot));
                    self.has_loaded = true;
                }
            }
            ClientEffect::SendReady | ClientEffect::SendUnfit => {
                let fingerprint =
                    self.visit.as_ref().filter(|_| effect == ClientEffect::SendReady).map(Visit::fingerprint);
                self.request(&Request::Ready { epoch: self.epoch.unwrap_or_default(), fingerprint });
            }
            ClientEffect::TakePlayer => {
                if let (Some(visit), Details::Player(player)) = (&mut self.visit, details) {
                    visit.player = Some(*player);
                }
            }
            ClientEffect::ApplyUpdate => match (&mut self.visit, std::mem::replace(details, Details::None)) {
                (Some(visit), Details::Chunk(chunk)) => visit.take_chunk(&chunk).map_err(unfit)?,
                (Some(visit), Details::Snapshot(snapshot)) => {
                    self.statistics.snapshots += u64::from(visit.take_snapshot(snapshot).map_err(unfit)?);
                }
                _ => {}
            },
            ClientEffect::Redial => {
                (self.epoch, self.load) = (None, None);
                let socket = (self.dial)().map_err(no_socket)?;
                let ticket = self.tickets.pop_back();
                let transport = ClientTransport::new(socket, self.settings.server, ticket, TIME_TO_RECONNECT, now)?;
                // After an outage everyone comes back at once, through a few spare places.
                let transport = transport.waiting_for_room();
                self.statistics.bytes_down += std::mem::replace(&mut self.transport, transport).traffic().bytes_in;
                self.statistics.reconnections += 1;
            }
            ClientEffect::CloseTransport => {
                self.load = None;
                self.transport.flush(now);
                self.transport.close(now);
                if let Details::Ending(ending) = details {
                    self.ending = Some(ending.clone());
                }
            }
        }
        Ok(())
    }

    fn request(&mut self, request: &Request) {
        self.transport.send(Channel::Control, to_bytes(request));
    }
}
