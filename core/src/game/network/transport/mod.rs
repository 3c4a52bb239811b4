//! Encrypted connections over UDP, with channels. It knows nothing of worlds or players, and reads no clock.
//!
//! The crate `renetcode` makes the handshake and seals each datagram. The crate `renet` resends and orders messages.
//! Both trust their peer, so [`datagram`] and [`packet`] check all that arrives before they see it, and every timeout
//! and limit is kept here.

mod allowance;
mod channels;
mod client;
mod clock;
mod datagram;
mod door;
mod impaired;
mod key;
mod memory;
mod packet;
mod round_trip;
mod secret_file;
mod server;
mod socket;
mod spent_tokens;
mod token;
mod traffic;

pub use channels::{Channel, LATEST_BYTES};
pub use client::{ClientEvent, ClientTransport};
pub use clock::WallClock;
pub use impaired::{Conditions, impaired};
pub use key::{Access, Key};
pub use memory::MemoryNetwork;
pub use server::{CloseCause, ConnectionId, ServerEvent, ServerTransport};
pub use socket::{Socket, bind_udp, parse_address, udp_to};
pub use token::{PROTOCOL_ID, Pass, Token};
pub use traffic::Traffic;
