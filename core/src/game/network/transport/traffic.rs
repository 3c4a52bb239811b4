//! What went through a socket, and what was refused.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use super::Socket;

/// Totals since a transport was made. Bytes are those of the datagrams, without the UDP and IP headers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// The bytes received, refused ones included.
    pub bytes_in: u64,
    /// The bytes sent.
    pub bytes_out: u64,
    /// The datagrams received, refused ones included.
    pub packets_in: u64,
    /// The datagrams sent.
    pub packets_out: u64,
    /// The datagrams refused, by those of [`Traffic::CAUSES`] that have occurred.
    pub refused: BTreeMap<&'static str, u64>,
}

impl Traffic {
    /// Every cause for which a datagram can be refused.
    pub const CAUSES: [&'static str; 7] =
        ["garbage", "oversized", "expired_token", "invalid_token", "reused_token", "full", "rate"];
}

/// In the order of [`Traffic::CAUSES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    Garbage,
    Oversized,
    ExpiredToken,
    InvalidToken,
    ReusedToken,
    Full,
    Rate,
}

/// A socket that keeps its [`Traffic`].
pub(super) struct CountedSocket {
    socket: Box<dyn Socket>,
    pub traffic: Traffic,
}

impl CountedSocket {
    pub fn new(socket: Box<dyn Socket>) -> Self {
        Self { socket, traffic: Traffic::default() }
    }

    pub fn receive(&mut self, now: Duration, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let (length, from) = self.socket.receive(now, buffer)?;
        self.traffic.packets_in += 1;
        self.traffic.bytes_in += length as u64;
        Some((length.min(buffer.len()), from))
    }

    pub fn send(&mut self, now: Duration, to: SocketAddr, datagram: &[u8]) {
        self.traffic.packets_out += 1;
        self.traffic.bytes_out += datagram.len() as u64;
        self.socket.send(now, to, datagram);
    }

    /// Sends a disconnect. Nothing acknowledges one, so it goes several times.
    pub fn send_farewell(&mut self, now: Duration, to: SocketAddr, datagram: &[u8]) {
        const COPIES: usize = 4;
        for _ in 0..COPIES {
            self.send(now, to, datagram);
        }
    }

    pub fn count(&mut self, refusal: Refusal) {
        *self.traffic.refused.entry(Traffic::CAUSES[refusal as usize]).or_default() += 1;
    }
}
