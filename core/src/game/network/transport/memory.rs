//! Sockets with no operating system, for simulations.

use std::collections::{HashMap, VecDeque};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Socket;
use crate::task::lock;

/// Further datagrams for a socket are dropped, as by a full receive buffer.
const MOST_WAITING: usize = 8192;
const PORT: u16 = 7777;

/// A network in memory. It delivers at once and in order; [`impaired`](super::impaired) makes it worse.
#[derive(Clone, Default)]
pub struct MemoryNetwork(Arc<Mutex<Hosts>>);

#[derive(Default)]
struct Hosts {
    made: u32,
    inboxes: HashMap<SocketAddr, Inbox>,
}

struct Inbox {
    is_reachable: bool,
    datagrams: VecDeque<(SocketAddr, Vec<u8>)>,
}

impl MemoryNetwork {
    /// A new socket, on a host of its own.
    pub fn socket(&self) -> (Box<dyn Socket>, SocketAddr) {
        let mut hosts = lock(&self.0);
        let address = SocketAddr::from((Ipv4Addr::from_bits(Ipv4Addr::LOCALHOST.to_bits() + hosts.made), PORT));
        hosts.made += 1;
        hosts.inboxes.insert(address, Inbox { is_reachable: true, datagrams: VecDeque::new() });
        (Box::new(MemorySocket { network: self.clone(), address }), address)
    }

    /// While a socket is not reachable, all that is sent to it or by it is lost.
    pub fn set_reachable(&self, address: SocketAddr, reachable: bool) {
        if let Some(inbox) = lock(&self.0).inboxes.get_mut(&address) {
            inbox.is_reachable = reachable;
        }
    }
}

struct MemorySocket {
    network: MemoryNetwork,
    address: SocketAddr,
}

impl Socket for MemorySocket {
    fn receive(&mut self, _: Duration, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        let (from, datagram) = lock(&self.network.0).inboxes.get_mut(&self.address)?.datagrams.pop_front()?;
        Some((copy_what_fits(&datagram, buffer), from))
    }

    fn send(&mut self, _: Duration, to: SocketAddr, datagram: &[u8]) {
        let inboxes = &mut lock(&self.network.0).inboxes;
        if inboxes.get(&self.address).is_some_and(|own| own.is_reachable)
            && let Some(inbox) = inboxes.get_mut(&to)
            && inbox.is_reachable
            && inbox.datagrams.len() < MOST_WAITING
        {
            inbox.datagrams.push_back((self.address, datagram.to_vec()));
        }
    }
}

impl Drop for MemorySocket {
    fn drop(&mut self) {
        lock(&self.network.0).inboxes.remove(&self.address);
    }
}

pub(super) fn copy_what_fits(datagram: &[u8], buffer: &mut [u8]) -> usize {
    let length = datagram.len().min(buffer.len());
    buffer[..length].copy_from_slice(&datagram[..length]);
    length
}
