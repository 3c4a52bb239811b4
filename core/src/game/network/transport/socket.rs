//! The seam to the operating system's UDP sockets.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use socket2::{Domain, Protocol, Type};

use crate::format::text::quoted;

/// Room for a burst from every client, or a flood, between two steps. The system may grant less.
const SERVER_BUFFER_BYTES: usize = 8 << 20;
const CLIENT_BUFFER_BYTES: usize = 1 << 20;
/// Windows reports an oversized datagram, and an earlier send that failed, as errors. Good datagrams wait behind them.
const MOST_ERRORS_IN_A_ROW: usize = 64;

/// Sends and receives datagrams, any of which may be lost.
pub trait Socket: Send {
    /// The length and sender of the next datagram, cut to fit `buffer`. It never blocks.
    fn receive(&mut self, now: Duration, buffer: &mut [u8]) -> Option<(usize, SocketAddr)>;

    /// Sends a datagram, or drops it. It never blocks.
    fn send(&mut self, now: Duration, to: SocketAddr, datagram: &[u8]);
}

struct Udp(UdpSocket);

impl Socket for Udp {
    fn receive(&mut self, _: Duration, buffer: &mut [u8]) -> Option<(usize, SocketAddr)> {
        for _ in 0..MOST_ERRORS_IN_A_ROW {
            match self.0.recv_from(buffer) {
                Ok(received) => return Some(received),
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(_) => {}
            }
        }
        None
    }

    fn send(&mut self, _: Duration, to: SocketAddr, datagram: &[u8]) {
        // A failure is a lost datagram, and those are provided for.
        let _ = self.0.send_to(datagram, to);
    }
}

/// A server's socket, and the address that it got. `[::]` takes IPv4 too.
pub fn bind_udp(address: SocketAddr) -> io::Result<(Box<dyn Socket>, SocketAddr)> {
    let socket = bind(address, SERVER_BUFFER_BYTES)?;
    let bound = socket.local_addr()?;
    Ok((Box::new(Udp(socket)), bound))
}

/// A client's socket. It is bound to loopback if the server is there, so that nothing else can reach it.
pub fn udp_to(server: SocketAddr) -> io::Result<Box<dyn Socket>> {
    let is_local = server.ip().is_loopback() || server.ip().is_unspecified();
    let own: IpAddr = match (server, is_local) {
        (SocketAddr::V4(_), true) => Ipv4Addr::LOCALHOST.into(),
        (SocketAddr::V4(_), false) => Ipv4Addr::UNSPECIFIED.into(),
        (SocketAddr::V6(_), true) => Ipv6Addr::LOCALHOST.into(),
        (SocketAddr::V6(_), false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    Ok(Box::new(Udp(bind(SocketAddr::new(own, 0), CLIENT_BUFFER_BYTES)?)))
}

fn bind(address: SocketAddr, buffer_bytes: usize) -> io::Result<UdpSocket> {
    let socket = socket2::Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
    // These are wishes: the socket works without them. Linux grants what it may, and others refuse too much.
    let mut sizes = (0..6).map(|halvings| buffer_bytes >> halvings);
    let _ = sizes.clone().any(|size| socket.set_recv_buffer_size(size).is_ok());
    let _ = sizes.any(|size| socket.set_send_buffer_size(size).is_ok());
    if address.is_ipv6() {
        let _ = socket.set_only_v6(false);
    }
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    Ok(socket.into())
}

/// Parses `HOST:PORT`. A host's name is looked up, and its IPv4 address is preferred.
pub fn parse_address(text: &str) -> Result<SocketAddr, String> {
    const EXAMPLES: &str = "such as 127.0.0.1:7777, [::1]:7777 or localhost:7777";
    let text = text.trim();
    if let Ok(address) = text.parse() {
        return Ok(address);
    }
    let is_bare_ip = text.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    let parts = text.rsplit_once(':').filter(|(host, _)| !is_bare_ip && !host.is_empty());
    let Some((host, port)) = parts else { return Err(format!("an address needs a host and a port, {EXAMPLES}")) };
    if !host.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '.' | '-' | '_')) {
        return Err(format!("{} is not a host; write an address {EXAMPLES}", quoted(host)));
    }
    let port: u16 = port.parse().map_err(|_| format!("the port {} is not a number up to 65535", quoted(port)))?;
    let found = (host, port).to_socket_addrs().map_err(|cause| format!("cannot find {}: {cause}", quoted(host)))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| format!("{} has no address", quoted(host)))
}
