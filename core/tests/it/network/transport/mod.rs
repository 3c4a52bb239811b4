//! The transport alone: who gets in, what arrives, and what bad peers can and cannot do.

mod admission;
mod bad_peers;
mod delivery;

use std::net::SocketAddr;
use std::time::Duration;

use jarvig_core::internal::network::{
    Access, Channel, ClientEvent, ClientTransport, Conditions, ConnectionId, Key, MemoryNetwork, ServerEvent,
    ServerTransport, Socket, Token, impaired,
};

const START: Duration = Duration::from_secs(1_800_000_000);
const FRAME: Duration = Duration::from_micros(16_667);
const PATIENCE: Duration = Duration::from_secs(5);
const MINUTE: Duration = Duration::from_secs(60);

struct Peer {
    transport: ClientTransport,
    address: SocketAddr,
    events: Vec<ClientEvent>,
    is_stalled: bool,
}

impl Peer {
    fn is_connected(&self) -> bool {
        self.events.first() == Some(&ClientEvent::Connected) && self.reason().is_none()
    }

    fn reason(&self) -> Option<&str> {
        self.events
            .last()
            .and_then(|event| if let ClientEvent::Closed(reason) = event { Some(&**reason) } else { None })
    }

    fn messages(&self, on: Channel) -> Vec<Vec<u8>> {
        let message = |event: &ClientEvent| match event {
            ClientEvent::Message(channel, bytes) if *channel == on => Some(bytes.clone()),
            _ => None,
        };
        self.events.iter().filter_map(message).collect()
    }
}

/// A server and its clients, in memory and in simulated time.
struct Rig {
    network: MemoryNetwork,
    conditions: Conditions,
    now: Duration,
    server: ServerTransport,
    address: SocketAddr,
    is_server_stalled: bool,
    events: Vec<ServerEvent>,
    peers: Vec<Peer>,
}

impl Rig {
    fn new(access: Access, max_connections: usize) -> Self {
        let network = MemoryNetwork::default();
        let (socket, address) = network.socket();
        let server = ServerTransport::new(socket, access, address, max_connections, START);
        let (conditions, events, peers) = Default::default();
        Self { network, conditions, now: START, server, address, is_server_stalled: false, events, peers }
    }

    fn keyed() -> (Self, Key) {
        let key = Key::random();
        (Self::new(Access::Key(key.clone()), 64), key)
    }

    /// An open server with one client.
    fn pair() -> (Self, ConnectionId) {
        let mut rig = Self::new(Access::Open, 64);
        assert!(rig.admits(None));
        let id = rig.connected()[0];
        (rig, id)
    }

    fn token(&self, key: &Key) -> Token {
        Token::issue(key, self.address, self.now, MINUTE)
    }

    fn dial(&mut self, token: Option<Token>) -> usize {
        let (socket, address) = self.network.socket();
        self.dial_through(socket, address, token)
    }

    fn dial_through(&mut self, socket: Box<dyn Socket>, address: SocketAddr, token: Option<Token>) -> usize {
        let socket = impaired(socket, self.conditions, self.peers.len() as u64);
        let transport = ClientTransport::new(socket, self.address, token, PATIENCE, self.now).unwrap();
        self.peers.push(Peer { transport, address, events: Vec::new(), is_stalled: false });
        self.peers.len() - 1
    }

    fn admits(&mut self, token: Option<Token>) -> bool {
        let index = self.dial(token);
        self.until(|rig| !rig.peers[index].events.is_empty());
        self.peers[index].is_connected()
    }

    fn frame(&mut self) {
        self.now += FRAME;
        for peer in self.peers.iter_mut().filter(|peer| !peer.is_stalled) {
            peer.events.extend(peer.transport.receive(self.now));
            peer.transport.flush(self.now);
        }
        if !self.is_server_stalled {
            self.events.extend(self.server.receive(self.now));
            for id in self.connected() {
                self.server.flush(id, self.now);
            }
        }
    }

    fn run(&mut self, seconds: u32) {
        (0..60 * seconds).for_each(|_| self.frame());
    }

    /// Returns how long it took.
    #[track_caller]
    fn until(&mut self, condition: impl Fn(&Self) -> bool) -> Duration {
        let start = self.now;
        while !condition(self) {
            assert!(self.now - start < MINUTE, "not within a minute: {:?}", self.events.last());
            self.frame();
        }
        self.now - start
    }

    /// Those that ever connected.
    fn connected(&self) -> Vec<ConnectionId> {
        let id = |event: &ServerEvent| if let ServerEvent::Connected(id, _) = event { Some(*id) } else { None };
        self.events.iter().filter_map(id).collect()
    }

    fn closings(&self) -> Vec<&ServerEvent> {
        self.events.iter().filter(|event| matches!(event, ServerEvent::Closed(..))).collect()
    }

    fn messages(&self, on: Channel) -> Vec<Vec<u8>> {
        let message = |event: &ServerEvent| match event {
            ServerEvent::Message(_, channel, bytes) if *channel == on => Some(bytes.clone()),
            _ => None,
        };
        self.events.iter().filter_map(message).collect()
    }

    fn causes(&self) -> Vec<&'static str> {
        self.server.traffic().refused.keys().copied().collect()
    }

    /// The first client and the server still hear each other.
    #[track_caller]
    fn assert_first_is_served(&mut self) {
        let before = (self.messages(Channel::Control).len(), self.peers[0].messages(Channel::Control).len());
        self.peers[0].transport.send(Channel::Control, b"up".to_vec());
        self.server.send(self.connected()[0], Channel::Control, b"down".to_vec());
        self.run(1);
        assert_eq!(self.messages(Channel::Control)[before.0..], [b"up"]);
        assert_eq!(self.peers[0].messages(Channel::Control)[before.1..], [b"down"]);
    }
}
