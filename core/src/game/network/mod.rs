//! Playing over a network. The server runs the game, and trusts its clients with nothing but input and messages.
//!
//! ```text
//! NetServer -- replication --> Client (predicts its own pawn, and interpolates the rest)
//!           <---- input ------
//! ```
//!
//! [`transport`] carries bytes, `protocol` says what they mean, and [`connection`] holds the rules of both ends.
//! The host chooses the clock and the socket, so a test can run it all with neither.

mod client;
pub mod connection;
mod protocol;
mod replication;
mod server;
pub mod transport;

pub use client::{Client, ClientEnding, ClientSettings, ClientStatistics, Dial, Levels, udp_dial};
pub use connection::ClientState;
pub use server::{Counters, Host, NetServer, RemotePlayer, ServerSettings};
