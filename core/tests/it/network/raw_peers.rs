//! A client and a server made of `renetcode` alone, which seal whatever they are given. `fuzz/` compiles this too.

use std::net::SocketAddr;
use std::time::Duration;

use jarvig_core::internal::network::{
    ClientEvent, ClientTransport, ConnectionId, MemoryNetwork, PROTOCOL_ID, ServerEvent, ServerTransport, Socket,
};
use renetcode::{
    ClientAuthentication, ConnectToken, NetcodeClient, NetcodeServer, ServerAuthentication, ServerConfig, ServerResult,
};

pub struct RawClient {
    pub socket: Box<dyn Socket>,
    pub netcode: NetcodeClient,
    server: SocketAddr,
}

impl RawClient {
    /// With a token of its own making, for an open server.
    pub fn knocking(socket: Box<dyn Socket>, server: SocketAddr, timeout_seconds: i32) -> Self {
        let (made, lifetime) = (Duration::ZERO, u64::MAX);
        let token =
            ConnectToken::generate(made, PROTOCOL_ID, lifetime, 1, timeout_seconds, vec![server], None, &[0; 32]);
        let authentication = ClientAuthentication::Secure { connect_token: token.unwrap() };
        Self { socket, netcode: NetcodeClient::new(Duration::ZERO, authentication).unwrap(), server }
    }

    /// Reads the server's answers, and sends the next datagram of the handshake, which it returns.
    pub fn shake_hands(&mut self, now: Duration) -> Vec<u8> {
        let mut buffer = [0; 2048];
        while let Some((length, _)) = self.socket.receive(now, &mut buffer) {
            self.netcode.process_packet(&mut buffer[..length]);
        }
        let Some((datagram, _)) = self.netcode.update(Duration::ZERO) else { return Vec::new() };
        self.socket.send(now, self.server, datagram);
        datagram.to_vec()
    }

    pub fn connect(&mut self, server: &mut ServerTransport, now: Duration) -> ConnectionId {
        let mut events = Vec::new();
        for _ in 0..3 {
            self.shake_hands(now);
            events.extend(server.receive(now));
        }
        assert!(self.netcode.is_connected());
        let [ServerEvent::Connected(id, None)] = events[..] else { panic!("{events:?}") };
        id
    }

    pub fn send_sealed(&mut self, payload: &[u8], now: Duration) {
        if let Ok((_, datagram)) = self.netcode.generate_payload_packet(payload) {
            self.socket.send(now, self.server, datagram);
        }
    }
}

pub struct RawServer {
    pub socket: Box<dyn Socket>,
    netcode: NetcodeServer,
    pub client: SocketAddr,
}

impl RawServer {
    /// An open server, and a real client that has not yet heard from it.
    pub fn with_client(now: Duration) -> (Self, ClientTransport) {
        let network = MemoryNetwork::default();
        let (socket, address) = network.socket();
        let (client_socket, client) = network.socket();
        let netcode = NetcodeServer::new(ServerConfig {
            current_time: now,
            max_clients: 1,
            protocol_id: PROTOCOL_ID,
            public_addresses: vec![address],
            authentication: ServerAuthentication::Unsecure,
        });
        let transport = ClientTransport::new(client_socket, address, None, Duration::from_secs(10), now);
        (Self { socket, netcode, client }, transport.unwrap())
    }

    pub fn accept(&mut self, client: &mut ClientTransport, now: Duration) {
        let mut buffer = [0; 2048];
        let mut events = Vec::new();
        for _ in 0..3 {
            events.extend(client.receive(now));
            while let Some((length, from)) = self.socket.receive(now, &mut buffer) {
                if let ServerResult::PacketToSend { payload, .. } | ServerResult::ClientConnected { payload, .. } =
                    self.netcode.process_packet(from, &mut buffer[..length])
                {
                    self.socket.send(now, from, payload);
                }
            }
        }
        assert_eq!(events, [ClientEvent::Connected]);
    }

    pub fn send_sealed(&mut self, payload: &[u8], now: Duration) {
        if let Some(&id) = self.netcode.clients_id().first()
            && let Ok((_, datagram)) = self.netcode.generate_payload_packet(id, payload)
        {
            self.socket.send(now, self.client, datagram);
        }
    }
}
