//! A socket that delays, loses, duplicates and reorders, as a poor network does.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use super::Socket;
use super::memory::copy_what_fits;

/// Further datagrams in one direction are lost.
const MOST_IN_FLIGHT: usize = 8192;

/// How poor a network is, in each direction. The default is a perfect one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conditions {
    /// The delay, one way.
    pub latency: Duration,
    /// Up to this much more delay, drawn for each datagram. It reorders them.
    pub jitter: Duration,
    /// The share of datagrams that are lost, from 0 to 1.
    pub loss: f64,
    /// The share of datagrams that arrive twice, from 0 to 1.
    pub duplication: f64,
}

/// Puts `socket` behind these conditions. The same seed and the same calls give the same faults.
pub fn impaired(socket: Box<dyn Socket>, conditions: Conditions, seed: u64) -> Box<dyn Socket> {
    if conditions == Conditions::default() {
        return socket;
    }
    let mut random = fastrand::Rng::with_seed(seed);
    let mut path = || Path { conditions, random: random.fork(), entered: 0, in_flight: BTreeMap::new() };
    Box::new(Impaired { socket, inward: path(), outward: path() })
}

struct Impaired {
    socket: Box<dyn Socket>,
    inward: Path,
    outward: Path,
}

/// One direction.
struct Path {
    conditions: Conditions,
    random: fastrand::Rng,
    entered: u64,
    /// By the time of arrival, and then in the order of entry.
    in_flight: BTreeMap<(Duration, u64), (SocketAddr, Vec<u8>)>,
}

impl Path {
    fn enter(&mut self, now: Duration, peer: SocketAddr, datagram: &[u8]) {
        if self.random.f64() < self.conditions.loss || self.in_flight.len() >= MOST_IN_FLIGHT {
            return;
        }
        let copies = if self.random.f64() < self.conditions.duplication { 2 } else { 1 };
        for _ in 0..copies {
            let delay = self.conditions.latency.saturating_add(self.conditions.jitter.mul_f64(self.random.f64()));
            self.entered += 1;
            self.in_flight.insert((now.saturating_add(delay), self.entered), (peer, datagram.to_vec()));
        }
    }

    fn arrival(&mut self, now: Duration) -> Option<(SocketAddr, Vec<u8>)> {
        self.in_flight.first_entry().filter(|first| first.key().0 <= now).map(|first| first.remove())
    }
}

impl Impaired {
    fn send_due(&mut self, now: Duration) {
        while let Some((to, datagram)) = self.outward.arrival(now) {
            self.socket.send(now, to, &datagram);
        }
    }
}

impl Socket for Impaired {
    fn receive(&mut self, now: Duration, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        self.send_due(now);
        for _ in 0..MOST_IN_FLIGHT {
            if let Some((from, datagram)) = self.inward.arrival(now) {
                return Some((copy_what_fits(&datagram, buffer), from));
            }
            let (length, from) = self.socket.receive(now, buffer)?;
            self.inward.enter(now, from, &buffer[..length]);
        }
        None
    }

    fn send(&mut self, now: Duration, to: SocketAddr, datagram: &[u8]) {
        self.outward.enter(now, to, datagram);
        self.send_due(now);
    }
}

/// What is on its way still arrives when the sender has gone, as a client's disconnect must.
impl Drop for Impaired {
    fn drop(&mut self) {
        for ((due, _), (to, datagram)) in std::mem::take(&mut self.outward.in_flight) {
            self.socket.send(due, to, &datagram);
        }
    }
}
