//! What lies between one client and the server. It keeps the true time, and works while the client is busy.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use jarvig_core::internal::network::{Conditions, Dial, MemoryNetwork, Socket, impaired};

/// As a system's socket buffer does, it drops what a client leaves unread for too long.
const UNREAD_DATAGRAMS: usize = 200;

#[derive(Clone)]
pub struct Wire(Arc<Mutex<Line>>);

pub struct Line {
    /// While this is set, nothing passes in either direction.
    pub is_cut: bool,
    /// The bytes that have come from the server.
    pub bytes_down: usize,
    network: MemoryNetwork,
    conditions: Conditions,
    seed: u64,
    now: Duration,
    /// One for each time that the client has dialled.
    ports: Vec<Port>,
}

struct Port {
    socket: Box<dyn Socket>,
    unread: VecDeque<(Vec<u8>, SocketAddr)>,
}

impl Wire {
    pub fn new(network: MemoryNetwork, conditions: Conditions, seed: u64, now: Duration) -> Self {
        let line = Line { is_cut: false, bytes_down: 0, network, conditions, seed, now, ports: Vec::new() };
        Self(Arc::new(Mutex::new(line)))
    }

    pub fn line(&self) -> MutexGuard<'_, Line> {
        self.0.lock().unwrap()
    }

    pub fn dial(&self) -> Dial {
        let wire = self.clone();
        Box::new(move || {
            let mut line = wire.line();
            let port = line.ports.len();
            let socket = impaired(line.network.socket().0, line.conditions, line.seed + port as u64);
            line.ports.push(Port { socket, unread: VecDeque::new() });
            Ok(Box::new(Plug { wire: wire.clone(), port }))
        })
    }

    /// Moves all that is due by `now`, both ways.
    pub fn carry(&self, now: Duration) {
        let line = &mut *self.line();
        line.now = now;
        let mut buffer = [0; 2048];
        for port in &mut line.ports {
            while let Some((length, from)) = port.socket.receive(now, &mut buffer) {
                if !line.is_cut && port.unread.len() < UNREAD_DATAGRAMS {
                    line.bytes_down += length;
                    port.unread.push_back((buffer[..length].to_vec(), from));
                }
            }
        }
    }
}

struct Plug {
    wire: Wire,
    port: usize,
}

impl Socket for Plug {
    fn receive(&mut self, _: Duration, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let (datagram, from) = self.wire.line().ports[self.port].unread.pop_front()?;
        buffer[..datagram.len()].copy_from_slice(&datagram);
        Some((datagram.len(), from))
    }

    fn send(&mut self, _: Duration, to: SocketAddr, datagram: &[u8]) {
        let line = &mut *self.wire.line();
        if !line.is_cut {
            line.ports[self.port].socket.send(line.now, to, datagram);
        }
    }
}
