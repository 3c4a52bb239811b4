//! The server's end of every connection.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::time::Duration;

use renetcode::{NetcodeServer, ServerResult};

use super::allowance::Allowance;
use super::channels::Channels;
use super::clock::Uptime;
use super::datagram::{BUFFER_BYTES, Datagram, TokenId, classify};
use super::door::{Admitted, Door};
use super::traffic::{CountedSocket, Refusal};
use super::{Access, Channel, Pass, Socket, Token, Traffic, packet};
use crate::limits;

const SILENCE: Duration = Duration::from_secs(limits::SILENCE_SECONDS);
/// One call reads this many datagrams, and two more for each connection. The rest wait in the socket.
const DATAGRAMS_PER_CALL: usize = 2048;
/// How often a client that has not yet been heard is told again that it is connected.
const BETWEEN_WELCOMES: Duration = Duration::from_millis(100);
/// For this long after a connection has closed, what was still on its way is not counted as garbage.
const AFTERMATH: Duration = Duration::from_secs(2);

/// Names a connection. They count up, and none is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConnectionId(pub u64);

/// Why a connection ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CloseCause {
    /// The client said that it was leaving.
    Left,
    /// The client was silent for too long.
    TimedOut,
    /// The client sent bad packets, or passed a limit of rate or backlog.
    Broke(String),
}

/// What happened on a server's connections.
#[derive(Clone, PartialEq, Eq)]
pub enum ServerEvent {
    /// A client has connected. The pass is there if its token was a [`ticket`](ServerTransport::ticket).
    Connected(ConnectionId, Option<Pass>),
    /// A client sent a message.
    Message(ConnectionId, Channel, Vec<u8>),
    /// A connection has ended.
    Closed(ConnectionId, CloseCause),
}

/// Shows no pass.
impl std::fmt::Debug for ServerEvent {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Connected(id, pass) => write!(formatter, "Connected({id:?}, {:?})", pass.map(|_| ..)),
            Self::Message(id, channel, bytes) => write!(formatter, "Message({id:?}, {channel:?}, {bytes:?})"),
            Self::Closed(id, cause) => write!(formatter, "Closed({id:?}, {cause:?})"),
        }
    }
}

struct Connection {
    address: SocketAddr,
    netcode: Box<NetcodeServer>,
    client_id: u64,
    token: TokenId,
    /// Until the client is heard: the datagram that tells it that it is connected, and when that is next due.
    welcome: Option<(Vec<u8>, Duration)>,
    channels: Channels,
    allowance: Allowance,
    /// In uptime.
    last_heard: Duration,
    highest_sequence: u64,
    /// Set by the datagram that ends it.
    ending: Option<CloseCause>,
}

/// A server's socket and its connections.
pub struct ServerTransport {
    socket: CountedSocket,
    door: Door,
    max_connections: usize,
    connections: BTreeMap<ConnectionId, Connection>,
    by_address: HashMap<SocketAddr, ConnectionId>,
    /// When each closed, in uptime. The rate of handshakes bounds their number.
    lately_closed: HashMap<SocketAddr, Duration>,
    last_id: ConnectionId,
    uptime: Uptime,
}

impl ServerTransport {
    /// Tokens must name `public_address`. `max_connections` is at most [`limits::PLAYERS`].
    pub fn new(
        socket: Box<dyn Socket>,
        access: Access,
        public_address: SocketAddr,
        max_connections: usize,
        now: Duration,
    ) -> Self {
        Self {
            socket: CountedSocket::new(socket),
            door: Door::new(access, public_address),
            max_connections: max_connections.min(limits::PLAYERS),
            connections: BTreeMap::new(),
            by_address: HashMap::new(),
            lately_closed: HashMap::new(),
            last_id: ConnectionId(0),
            uptime: Uptime::new(now),
        }
    }

    /// Reads what has arrived, up to a bound, and ends the connections that are silent or broken.
    ///
    /// Of a gap between two calls, at most a second counts as a client's silence.
    pub fn receive(&mut self, now: Duration) -> Vec<ServerEvent> {
        let gap = self.uptime.advance(now);
        let uptime = self.uptime.get();
        self.door.begin_call(now, uptime);
        self.lately_closed.retain(|_, closed| uptime - *closed < AFTERMATH);
        for connection in self.connections.values_mut() {
            connection.allowance.refill_for_backlog(gap);
        }
        let mut events = Vec::new();
        let mut buffer = [0; BUFFER_BYTES];
        for _ in 0..DATAGRAMS_PER_CALL + 2 * self.connections.len() {
            let Some((length, from)) = self.socket.receive(now, &mut buffer) else { break };
            if let Err(refusal) = self.take(from, &mut buffer[..length], now, &mut events) {
                self.socket.count(refusal);
            }
        }
        let mut ended = Vec::new();
        for (&id, connection) in &mut self.connections {
            match connection.failure(uptime) {
                Some(cause) => ended.push((id, cause)),
                None => connection.keep_alive(&mut self.socket, now),
            }
        }
        for (id, cause) in ended {
            self.end(id, cause, now, &mut events);
        }
        events
    }

    fn end(&mut self, id: ConnectionId, cause: CloseCause, now: Duration, events: &mut Vec<ServerEvent>) {
        self.close(id, now);
        events.push(ServerEvent::Closed(id, cause));
    }

    fn take(
        &mut self,
        from: SocketAddr,
        datagram: &mut [u8],
        now: Duration,
        events: &mut Vec<ServerEvent>,
    ) -> Result<(), Refusal> {
        let kind = classify(datagram)?;
        let has_room = self.connections.len() < self.max_connections;
        let known = self.by_address.get(&from).and_then(|id| Some((*id, self.connections.get_mut(id)?)));
        match (kind, known) {
            (Datagram::Denial | Datagram::Challenge | Datagram::KeepAlive, _) => Err(Refusal::Garbage),
            // Its handshake was slow, and it asked twice.
            (Datagram::Request(token), Some((_, connection))) if connection.token == token => Ok(()),
            (Datagram::Request(token), _) => {
                let Some(answer) = self.door.request(from, token, datagram, has_room)? else { return Ok(()) };
                self.socket.send(now, from, &answer);
                if has_room { Ok(()) } else { Err(Refusal::Full) }
            }
            (Datagram::Response, _) if self.door.awaits(from) => {
                // With no room, its next request is denied.
                if has_room {
                    let admitted = self.door.respond(from, datagram)?;
                    self.admit(from, admitted, now, events);
                }
                Ok(())
            }
            (Datagram::Response, Some(_)) => Ok(()),
            (_, Some((id, connection))) => {
                let deliver = |channel, message| events.push(ServerEvent::Message(id, channel, message));
                let taken = connection.take(kind, datagram, now, self.uptime.get(), deliver);
                // At once, since the next datagram may ask for its place.
                if let Some(cause) = connection.ending.take() {
                    self.end(id, cause, now, events);
                }
                taken
            }
            (_, None) if self.lately_closed.contains_key(&from) => Ok(()),
            (_, None) => Err(Refusal::Garbage),
        }
    }

    fn admit(&mut self, address: SocketAddr, admitted: Admitted, now: Duration, events: &mut Vec<ServerEvent>) {
        // The address has passed to another client, so the one that had it is gone.
        if let Some(&former) = self.by_address.get(&address) {
            self.end(former, CloseCause::Left, now, events);
        }
        let Admitted { netcode, client_id, token, pass, welcome } = admitted;
        let connection = Connection {
            address,
            netcode,
            client_id,
            token,
            welcome: Some((welcome, now)),
            channels: Channels::of_server(now),
            allowance: Allowance::new(limits::UPLOAD_BYTES_PER_SECOND, 2 * limits::UPLOAD_BYTES_PER_SECOND),
            last_heard: self.uptime.get(),
            highest_sequence: 0,
            ending: None,
        };
        self.last_id.0 += 1;
        self.connections.insert(self.last_id, connection);
        self.by_address.insert(address, self.last_id);
        events.push(ServerEvent::Connected(self.last_id, pass));
    }

    /// Queues a message. If it is too long, or its reliable channel is full, the next `receive` ends the connection.
    pub fn send(&mut self, to: ConnectionId, channel: Channel, message: Vec<u8>) {
        if let Some(connection) = self.connections.get_mut(&to) {
            connection.channels.send(channel, message);
        }
    }

    /// Sends what is due, and returns the datagrams' bytes.
    pub fn flush(&mut self, to: ConnectionId, now: Duration) -> usize {
        self.connections.get_mut(&to).map_or(0, |connection| connection.flush(&mut self.socket, now))
    }

    /// The bytes that are queued, or sent and not yet acknowledged.
    pub fn unacknowledged_bytes(&self, to: ConnectionId, channel: Channel) -> usize {
        self.connections.get(&to).map_or(0, |connection| connection.channels.unacknowledged_bytes(channel))
    }

    /// Ends a connection and tells the client, with no event. What has not been flushed is dropped.
    pub fn close(&mut self, connection: ConnectionId, now: Duration) {
        let Some(mut connection) = self.connections.remove(&connection) else { return };
        self.by_address.remove(&connection.address);
        self.lately_closed.insert(connection.address, self.uptime.get());
        if let ServerResult::ClientDisconnected { payload: Some(farewell), .. } =
            connection.netcode.disconnect(connection.client_id)
        {
            self.socket.send_farewell(now, connection.address, farewell);
        }
    }

    /// Ends a connection whose last message tells the client so. No packet says it too, since that could overtake the
    /// message. Nobody will be there to resend, so all that is unacknowledged is sent three times.
    pub fn flush_and_forget(&mut self, connection: ConnectionId, now: Duration) {
        let Some(mut connection) = self.connections.remove(&connection) else { return };
        self.by_address.remove(&connection.address);
        self.lately_closed.insert(connection.address, self.uptime.get());
        for seconds in 0..3 {
            connection.flush(&mut self.socket, now + Duration::from_secs(seconds));
        }
    }

    /// A token for this server, open or keyed. Its bearer connects with `pass`.
    pub fn ticket(&self, pass: Pass, now: Duration, lifetime: Duration) -> Token {
        self.door.ticket(pass, now, lifetime)
    }

    /// The client's address.
    pub fn address(&self, of: ConnectionId) -> Option<SocketAddr> {
        self.connections.get(&of).map(|connection| connection.address)
    }

    /// The smoothed time from a flush until it is acknowledged, or zero.
    pub fn round_trip(&self, of: ConnectionId) -> Duration {
        self.connections.get(&of).map_or(Duration::ZERO, |connection| connection.channels.round_trip())
    }

    /// The totals of all connections, and of strangers.
    pub fn traffic(&self) -> &Traffic {
        &self.socket.traffic
    }
}

impl Connection {
    /// Only a genuine datagram changes anything: anyone can send one from the client's address.
    fn take(
        &mut self,
        kind: Datagram,
        datagram: &mut [u8],
        now: Duration,
        uptime: Duration,
        deliver: impl FnMut(Channel, Vec<u8>),
    ) -> Result<(), Refusal> {
        let payload = match (self.netcode.process_packet(self.address, datagram), kind) {
            (ServerResult::Payload { payload, .. }, Datagram::Payload { sequence }) => {
                self.highest_sequence = self.highest_sequence.max(sequence);
                payload
            }
            (ServerResult::ClientDisconnected { .. }, _) => {
                self.ending = Some(CloseCause::Left);
                return Ok(());
            }
            // The network duplicated it.
            (_, Datagram::Payload { sequence }) if sequence <= self.highest_sequence => return Ok(()),
            _ => return Err(Refusal::Garbage),
        };
        self.welcome = None;
        self.last_heard = uptime;
        let packets = self.channels.split(payload).ok_or(Refusal::Garbage)?;
        self.allowance.spend(packet::cost(&packets));
        if self.allowance.is_overdrawn() {
            self.ending = Some(CloseCause::Broke("the client sent too much, too fast".to_owned()));
        }
        if self.allowance.is_spent() {
            return Err(Refusal::Rate);
        }
        self.channels.receive(&packets, now, deliver);
        Ok(())
    }

    fn failure(&self, uptime: Duration) -> Option<CloseCause> {
        let silence = (uptime - self.last_heard >= SILENCE).then_some(CloseCause::TimedOut);
        self.channels.fault().map(CloseCause::Broke).or(silence)
    }

    fn keep_alive(&mut self, socket: &mut CountedSocket, now: Duration) {
        match &mut self.welcome {
            Some((welcome, due)) if *due <= now => {
                *due = now + BETWEEN_WELCOMES;
                socket.send(now, self.address, welcome);
            }
            Some(_) => {}
            // Only a flush sends messages, or sends them again, so that the caller's budget counts them all.
            None => {
                if let Some(heartbeat) = self.channels.heartbeat(now) {
                    self.send_sealed(socket, &heartbeat, now);
                }
            }
        }
    }

    fn flush(&mut self, socket: &mut CountedSocket, now: Duration) -> usize {
        // A client drops payloads until it has had its welcome.
        if self.welcome.is_some() {
            return 0;
        }
        self.channels.flush(now).iter().map(|payload| self.send_sealed(socket, payload, now)).sum()
    }

    fn send_sealed(&mut self, socket: &mut CountedSocket, payload: &[u8], now: Duration) -> usize {
        let Ok((_, datagram)) = self.netcode.generate_payload_packet(self.client_id, payload) else { return 0 };
        socket.send(now, self.address, datagram);
        datagram.len()
    }
}
