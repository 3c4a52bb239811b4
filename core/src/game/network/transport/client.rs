//! The client's end of a connection.

use std::net::SocketAddr;
use std::time::Duration;

use renetcode::{ClientAuthentication, DisconnectReason, NetcodeClient};

use super::allowance::Allowance;
use super::channels::Channels;
use super::clock::Uptime;
use super::datagram::{BUFFER_BYTES, Datagram, classify};
use super::traffic::{CountedSocket, Refusal};
use super::{Channel, Socket, Token, Traffic, packet};
use crate::limits;

const DATAGRAMS_PER_CALL: usize = 2048;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(100);
const AFTER_DENIAL: Duration = Duration::from_millis(400);
/// A response that goes unanswered this often is joined by the request, since the server may have forgotten us.
const RESPONSES_PER_REQUEST: u32 = 5;
/// `renetcode` makes its next handshake datagram when its clock has moved this far. Nothing else moves that clock.
const NETCODE_WAIT: Duration = Duration::from_millis(250);
/// Half of what a server takes, so that datagrams which bunch up on the way stay within its limit.
const PACE: usize = limits::UPLOAD_BYTES_PER_SECOND / 2;

/// What happened on a client's connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClientEvent {
    /// The server has let us in.
    Connected,
    /// The server sent a message.
    Message(Channel, Vec<u8>),
    /// The connection has ended, or could not be made, for this reason. No event follows.
    Closed(String),
}

/// A client's socket and its connection.
pub struct ClientTransport {
    socket: CountedSocket,
    server: SocketAddr,
    token: Token,
    has_token: bool,
    netcode: Box<NetcodeClient>,
    /// The datagram that presents the token.
    request: Vec<u8>,
    /// How many handshake datagrams have been made, and how many of those since the last challenge.
    attempts: u32,
    responses: Option<u32>,
    next_attempt: Duration,
    patience: Duration,
    waits_for_room: bool,
    was_denied: bool,
    uptime: Uptime,
    channels: Channels,
    allowance: Allowance,
    last_heard: Duration,
    highest_sequence: u64,
    is_closed: bool,
}

impl ClientTransport {
    /// Starts to connect to `server`, whatever the token names. With no token, only an open server will answer.
    ///
    /// The error is for a person.
    pub fn new(
        socket: Box<dyn Socket>,
        server: SocketAddr,
        token: Option<Token>,
        patience: Duration,
        now: Duration,
    ) -> Result<Self, String> {
        let has_token = token.is_some();
        let token = token.unwrap_or_else(|| Token::knock(server));
        if let Some(ago) = now.checked_sub(token.expiry()) {
            return Err(format!("the token expired {} s ago, by this machine's clock; get a new one", ago.as_secs()));
        }
        let mut netcode = new_netcode(&token, 0);
        let request = netcode.update(Duration::ZERO).map(|(request, _)| request.to_vec()).unwrap_or_default();
        Ok(Self {
            socket: CountedSocket::new(socket),
            server,
            token,
            has_token,
            netcode,
            request,
            attempts: 1,
            responses: None,
            next_attempt: now,
            patience,
            waits_for_room: false,
            was_denied: false,
            uptime: Uptime::new(now),
            channels: Channels::of_client(now),
            allowance: Allowance::new(PACE, PACE / 2),
            last_heard: now,
            highest_sequence: 0,
            is_closed: false,
        })
    }

    /// Has it keep asking a server that is full, for as long as its patience lasts.
    #[must_use]
    pub fn waiting_for_room(self) -> Self {
        Self { waits_for_room: true, ..self }
    }

    /// Reads what has arrived, up to a bound. Once connected, silence is the caller's to judge.
    ///
    /// Of a gap between two calls, at most a second counts against the patience.
    pub fn receive(&mut self, now: Duration) -> Vec<ClientEvent> {
        let mut events = Vec::new();
        if self.is_closed {
            return events;
        }
        self.allowance.refill(self.uptime.advance(now));
        let mut buffer = [0; BUFFER_BYTES];
        for _ in 0..DATAGRAMS_PER_CALL {
            // The sender's address proves nothing, and a server with several may answer from another.
            let Some((length, _)) = self.socket.receive(now, &mut buffer) else { break };
            if let Err(refusal) = self.take(&mut buffer[..length], now, &mut events) {
                self.socket.count(refusal);
            }
        }
        if let Some(reason) = self.ending(now) {
            self.close(now);
            events.push(ClientEvent::Closed(reason));
        } else if self.netcode.is_connecting() {
            self.shake_hands(now);
        }
        events
    }

    fn take(&mut self, datagram: &mut [u8], now: Duration, events: &mut Vec<ClientEvent>) -> Result<(), Refusal> {
        let was_connected = self.netcode.is_connected();
        match classify(datagram)? {
            Datagram::Request(_) | Datagram::Response => return Err(Refusal::Garbage),
            Datagram::Challenge => self.take_challenge(datagram, now),
            Datagram::Denial => self.take_denial(datagram, now),
            Datagram::KeepAlive | Datagram::Disconnect => _ = self.netcode.process_packet(datagram),
            Datagram::Payload { sequence } => match self.netcode.process_packet(datagram) {
                Some(payload) => {
                    self.last_heard = now;
                    self.highest_sequence = self.highest_sequence.max(sequence);
                    let packets = self.channels.split(payload).ok_or(Refusal::Garbage)?;
                    self.channels.receive(&packets, now, |channel, it| events.push(ClientEvent::Message(channel, it)));
                }
                // The network duplicated it.
                None if sequence <= self.highest_sequence => {}
                None => return Err(Refusal::Garbage),
            },
        }
        if self.netcode.is_connected() && !was_connected {
            self.last_heard = now;
            events.push(ClientEvent::Connected);
        }
        Ok(())
    }

    /// `renetcode` keeps to its first challenge, which a server may have forgotten. So a new one starts it afresh.
    fn take_challenge(&mut self, datagram: &mut [u8], now: Duration) {
        if !self.netcode.is_connecting() || self.responses.is_some_and(|count| count < RESPONSES_PER_REQUEST) {
            return;
        }
        let mut fresh = new_netcode(&self.token, self.attempts);
        fresh.process_packet(datagram);
        let is_genuine = fresh.time_since_last_received_packet().is_zero();
        if is_genuine {
            self.netcode = fresh;
            self.responses = Some(0);
            self.was_denied = false;
            self.next_attempt = now;
            self.last_heard = now;
        }
    }

    /// `renetcode` gives up at a denial, so a copy of it checks the datagram.
    fn take_denial(&mut self, datagram: &mut [u8], now: Duration) {
        if !self.netcode.is_connecting() {
            return;
        }
        let mut copy = new_netcode(&self.token, 0);
        copy.process_packet(datagram);
        if copy.is_disconnected() {
            self.was_denied = true;
            self.next_attempt = now + AFTER_DENIAL;
        }
    }

    fn shake_hands(&mut self, now: Duration) {
        if now < self.next_attempt {
            return;
        }
        self.next_attempt = now + BETWEEN_ATTEMPTS;
        if let Some(responses) = &mut self.responses {
            *responses += 1;
            self.attempts += 1;
            if let Some((response, _)) = self.netcode.update(NETCODE_WAIT) {
                self.socket.send(now, self.server, response);
            }
        }
        if self.responses.is_none_or(|count| count.is_multiple_of(RESPONSES_PER_REQUEST)) {
            self.socket.send(now, self.server, &self.request);
        }
    }

    fn ending(&self, now: Duration) -> Option<String> {
        let gives_up = self.uptime.get() >= self.patience || (self.was_denied && !self.waits_for_room);
        match self.netcode.disconnect_reason() {
            Some(DisconnectReason::DisconnectedByServer) => Some("the server closed the connection".to_owned()),
            Some(_) => Some(self.why_not_connected(now)),
            None if self.netcode.is_connecting() && gives_up => Some(self.why_not_connected(now)),
            None => self.channels.fault().map(|fault| format!("the connection broke: {fault}")),
        }
    }

    /// A server says nothing to a token that it refuses, so the causes can only be listed.
    fn why_not_connected(&self, now: Duration) -> String {
        let (server, named) = (self.server, self.token.server());
        if self.was_denied {
            return format!("the server at {server} is full");
        }
        let causes = if self.responses.is_some() {
            "it began to answer, and then stopped".to_owned()
        } else if !self.has_token {
            "it may be down or out of reach, or it may need a token".to_owned()
        } else if now >= self.token.expiry() {
            "it may be down or out of reach, and the token has now expired".to_owned()
        } else {
            let address = if named == server { String::new() } else { format!(" (it names {named})") };
            format!(
                "it may be down or out of reach, or the token may be used already, of another key, or for another \
                 address{address}"
            )
        };
        format!("no answer from the server at {server}: {causes}")
    }

    /// Queues a message of at most [`LATEST_BYTES`](super::LATEST_BYTES), on Control or Latest.
    ///
    /// If it does not fit, the next `receive` ends the connection.
    pub fn send(&mut self, channel: Channel, message: Vec<u8>) {
        self.channels.send(channel, message);
    }

    /// Whether Control has room for a message of this length.
    pub fn can_send(&self, bytes: usize) -> bool {
        self.channels.has_room(Channel::Control, bytes)
    }

    /// Sends what is due, but never faster than a server takes it.
    pub fn flush(&mut self, now: Duration) {
        self.allowance.refill(self.uptime.advance(now));
        if self.netcode.is_connecting() {
            self.shake_hands(now);
        } else if self.netcode.is_connected() && !self.allowance.is_spent() {
            for payload in self.channels.flush(now) {
                self.allowance.spend(packet::cost(&packet::split(&payload).unwrap_or_default()));
                if let Ok((_, datagram)) = self.netcode.generate_payload_packet(&payload) {
                    self.socket.send(now, self.server, datagram);
                }
            }
        }
    }

    /// The time since the server's last genuine datagram was read.
    pub fn silence(&self, now: Duration) -> Duration {
        now.saturating_sub(self.last_heard)
    }

    /// Ends the connection and tells the server, with no event. What has not been flushed is dropped.
    pub fn close(&mut self, now: Duration) {
        let may_be_known = self.responses.is_some() && !self.was_denied && !self.netcode.is_disconnected();
        self.is_closed = true;
        if let Ok((_, farewell)) = self.netcode.disconnect()
            && may_be_known
        {
            self.socket.send_farewell(now, self.server, farewell);
        }
    }

    /// The smoothed time from a flush until it is acknowledged, or zero.
    pub fn round_trip(&self) -> Duration {
        self.channels.round_trip()
    }

    /// The totals of this connection.
    pub fn traffic(&self) -> &Traffic {
        &self.socket.traffic
    }
}

/// A client that never times out by itself. It skips the sequences that are `used`, since each is a nonce.
fn new_netcode(token: &Token, used: u32) -> Box<NetcodeClient> {
    let mut connect_token = (*token.0).clone();
    connect_token.timeout_seconds = -1;
    connect_token.create_timestamp = 0;
    let netcode = NetcodeClient::new(Duration::ZERO, ClientAuthentication::Secure { connect_token });
    let mut netcode = Box::new(netcode.expect("only making a token can fail"));
    for _ in 0..used {
        netcode.update(NETCODE_WAIT);
    }
    netcode
}
