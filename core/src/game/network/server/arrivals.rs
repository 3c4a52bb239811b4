//! Turns what arrives, and the time that passes, into events for a connection's table.

use std::time::Duration;

use super::effects::{Details, Farewell};
use super::{Connection, Host, NetServer};
use crate::format::binary::{Malformed, from_bytes, read};
use crate::format::text::quoted;
use crate::game::network::connection::{ConnectionRefusal, ServerCause, ServerState};
use crate::game::network::protocol::{Commands, GameIdentity, Hello, PROTOCOL_VERSION, Request, Schema};
use crate::game::network::transport::{Access, Channel, CloseCause, ConnectionId, ServerEvent};
use crate::limits;
use crate::world::host::Message;
use crate::world::players::Join;

const TIME_TO_GREET: Duration = Duration::from_secs(10);
const TIME_TO_LOAD: Duration = Duration::from_secs(120);
const TIME_TO_CLOSE: Duration = Duration::from_secs(2);

impl NetServer {
    pub(super) fn arrive(&mut self, host: &mut impl Host, event: ServerEvent) {
        match event {
            ServerEvent::Connected(id, pass) => {
                // However many tickets a client has saved up, it waits at the door with only one.
                for waiting in self.ids_where(|other| pass.is_some() && other.pass == pass && !other.is_admitted()) {
                    self.transport.close(waiting, self.now);
                    self.fire(host, waiting, ServerCause::Lost, Details::default()).ok();
                }
                self.connections.insert(id, Connection::new(pass, self.now));
            }
            ServerEvent::Message(id, channel, bytes) => {
                if self.take_message(host, id, channel, &bytes).is_err() {
                    self.dismiss(host, id, Farewell::new("bad_message", "your client has broken the protocol"));
                }
            }
            ServerEvent::Closed(id, cause) => {
                let farewell = match cause {
                    CloseCause::Left => Farewell::new("left", "it left"),
                    CloseCause::TimedOut => Farewell::TIMED_OUT,
                    CloseCause::Broke(reason) => Farewell::new("bad_packets", reason),
                };
                self.fire(host, id, ServerCause::Lost, Details::from(farewell)).ok();
            }
        }
    }

    fn take_message(
        &mut self,
        host: &mut impl Host,
        id: ConnectionId,
        channel: Channel,
        bytes: &[u8],
    ) -> Result<(), Malformed> {
        let (cause, details) = if channel == Channel::Latest {
            let commands: Commands = from_bytes(bytes)?;
            let cause = self.unless_stale(commands.epoch, ServerCause::Input);
            (cause, Details { commands: Some(commands), ..Details::default() })
        } else if let Some(version) = other_protocol(bytes) {
            let reason = format!("the server has version {PROTOCOL_VERSION} of the protocol, and you have {version}");
            (ServerCause::HelloUnfit, Farewell::new("protocol", reason).into())
        } else {
            self.read_request(host, id, from_bytes(bytes)?)?
        };
        match self.fire(host, id, cause, details) {
            Err(ConnectionRefusal::OutOfTurn) => Err(Malformed),
            _ => Ok(()),
        }
    }

    fn read_request(
        &mut self,
        host: &mut impl Host,
        id: ConnectionId,
        request: Request,
    ) -> Result<(ServerCause, Details<'static>), Malformed> {
        Ok(match request {
            Request::Hello(hello) => self.read_hello(host, id, &hello),
            Request::Ready { epoch, fingerprint } => {
                let level = self.served.as_ref().map(|served| &served.level);
                let fits = level.is_some_and(|level| Some(level.fingerprint) == fingerprint);
                let name = quoted(level.map_or("", |level| &level.name));
                let cause = if fits { ServerCause::Ready } else { ServerCause::ReadyUnfit };
                let unfit = Farewell::new("level", format!("you do not have the server's level, {name}"));
                (self.unless_stale(epoch, cause), unfit.into())
            }
            Request::Message { epoch, type_index, data } => {
                let message =
                    Message::received(type_index, data).filter(|_| data.len() <= limits::PLAYER_MESSAGE_BYTES);
                let details = Details { message: Some(message.ok_or(Malformed)?), ..Details::default() };
                (self.unless_stale(epoch, ServerCause::Message), details)
            }
        })
    }

    fn unless_stale(&self, epoch: u32, cause: ServerCause) -> ServerCause {
        if self.served.as_ref().is_some_and(|served| served.level.epoch == epoch) { cause } else { ServerCause::Stale }
    }

    fn read_hello(&mut self, host: &mut impl Host, id: ConnectionId, hello: &Hello) -> (ServerCause, Details<'static>) {
        // The table refuses any hello but the first, which must then have changed nothing.
        let Some(connection) = self.connections.get_mut(&id).filter(|it| it.machine.allows(ServerCause::Hello).is_ok())
        else {
            return (ServerCause::Hello, Details::default());
        };
        connection.name = Join::default().name(&hello.name).name;
        let pass = connection.pass;
        let earlier = self.ids_where(|other| other.is_admitted() && other.pass == pass).pop();
        let may_come = match pass.map(|pass| self.former_passes.get(&pass)) {
            Some(Some(&(may_return, _))) => may_return,
            // A server that has been started again knows no pass, and an open one lets anybody in.
            Some(None) => earlier.is_some() || matches!(self.settings.access, Access::Open),
            None => true,
        };
        let is_full = earlier.is_none() && self.ids_where(Connection::is_admitted).len() >= self.settings.max_players;
        if let Some(farewell) = self.misfit(hello) {
            return (ServerCause::HelloUnfit, farewell.into());
        } else if !may_come {
            return (ServerCause::HelloUnfit, Farewell::new("ticket", "your place on the server has ended").into());
        } else if is_full {
            let reason = format!("the server is full: it has room for {}", self.settings.max_players);
            return (ServerCause::HelloUnfit, Farewell::new("full", reason).into());
        }
        self.former_passes.retain(|former, _| Some(*former) != pass);
        let feed = earlier.and_then(|earlier| self.connections.get(&earlier)?.feed.clone());
        if let Some(earlier) = earlier {
            self.fire(host, earlier, ServerCause::Superseded, Details::default()).ok();
        }
        let cause = match (&self.served, &feed) {
            (None, _) => ServerCause::HelloWithoutWorld,
            (_, Some(_)) => ServerCause::HelloResuming,
            (_, None) => ServerCause::Hello,
        };
        (cause, Details { feed, ..Details::default() })
    }

    /// Why the client's program cannot play with this one.
    fn misfit(&self, hello: &Hello) -> Option<Farewell> {
        let ours = GameIdentity::new(&self.settings.game_id);
        let theirs = hello.game.unwrap_or(ours);
        if hello.engine != Schema::get().engine_hash {
            let version = env!("CARGO_PKG_VERSION");
            Some(Farewell::new("protocol", format!("the server has another build of the engine, of version {version}")))
        } else if theirs.id != ours.id {
            let id = if self.settings.game_id.is_empty() { "none".to_owned() } else { quoted(&self.settings.game_id) };
            Some(Farewell::new("game", format!("the server runs another game, or another version: its id is {id}")))
        } else if theirs.types != ours.types {
            let names = Schema::get().game_type_names().collect::<Vec<_>>().join(", ");
            let reason = "the server runs another game, or another version: its replicated components and messages";
            let names = if names.is_empty() { "none" } else { &names };
            Some(Farewell::new("game", format!("{reason} differ from yours (it has {names})")))
        } else {
            None
        }
    }

    pub(super) fn check_deadlines(&mut self, host: &mut impl Host) {
        let now = self.now;
        let is_overdue = |&(&id, connection): &(&ConnectionId, &Connection)| {
            let waited = now.saturating_sub(connection.since);
            match connection.machine.state() {
                ServerState::Greeting => waited > TIME_TO_GREET,
                ServerState::Loading | ServerState::Changing => waited > TIME_TO_LOAD,
                ServerState::Closing => {
                    waited > TIME_TO_CLOSE || self.transport.unacknowledged_bytes(id, Channel::Control) == 0
                }
                _ => false,
            }
        };
        let overdue: Vec<ConnectionId> = self.connections.iter().filter(is_overdue).map(|(&id, _)| id).collect();
        for id in overdue {
            let farewell = Farewell::new("overdue", "your client took too long to join");
            self.fire(host, id, ServerCause::Overdue, farewell.into()).ok();
        }
        self.renew_tickets();
        self.former_passes.retain(|_, &mut (_, until)| until > now);
    }
}

/// The version in a hello of another protocol, of which no more can be read.
fn other_protocol(mut bytes: &[u8]) -> Option<u32> {
    let (variant, version): (u32, u32) = read(&mut bytes).ok()?;
    (variant == 0 && version != PROTOCOL_VERSION).then_some(version)
}
