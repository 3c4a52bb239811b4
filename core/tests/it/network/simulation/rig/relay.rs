//! Stands in for a client of another build: it passes on all that a real client says, with its requests rewritten.

use std::time::Duration;

use jarvig_core::internal::network::{
    Access, Channel, ClientEvent, ClientTransport, ConnectionId, ServerEvent, ServerTransport,
};

use super::Simulation;

/// Turns one control message into those that the server gets.
type Rewrite = Box<dyn FnMut(Vec<u8>) -> Vec<Vec<u8>>>;

pub struct Relay {
    towards_client: ServerTransport,
    towards_server: ClientTransport,
    client: Option<ConnectionId>,
    rewrite: Rewrite,
}

impl Simulation {
    /// Like [`connect`](Self::connect), but the server gets what `rewrite` makes of each control message.
    pub fn connect_rewriting(&mut self, rewrite: impl FnMut(Vec<u8>) -> Vec<Vec<u8>> + 'static) -> usize {
        let (socket, address) = self.network.socket();
        let patience = Duration::from_secs(10);
        self.relays.push(Relay {
            towards_client: ServerTransport::new(socket, Access::Open, address, 1, self.now),
            towards_server: ClientTransport::new(self.network.socket().0, self.address, None, patience, self.now)
                .unwrap(),
            client: None,
            rewrite: Box::new(rewrite),
        });
        self.connect(|settings| settings.server = address)
    }
}

impl Relay {
    pub(super) fn pass_on(&mut self, now: Duration) {
        for event in self.towards_client.receive(now) {
            match event {
                ServerEvent::Connected(client, _) => self.client = Some(client),
                ServerEvent::Message(_, Channel::Control, bytes) => {
                    (self.rewrite)(bytes).into_iter().for_each(|it| self.towards_server.send(Channel::Control, it));
                }
                ServerEvent::Message(_, channel, bytes) => self.towards_server.send(channel, bytes),
                ServerEvent::Closed(..) => {}
            }
        }
        for event in self.towards_server.receive(now) {
            if let (Some(client), ClientEvent::Message(channel, bytes)) = (self.client, event) {
                self.towards_client.send(client, channel, bytes);
            }
        }
        self.towards_server.flush(now);
        if let Some(client) = self.client {
            self.towards_client.flush(client, now);
        }
    }
}
