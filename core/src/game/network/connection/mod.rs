//! The rules of a connection: one table for the server's end, and one for the client's.
//!
//! Neither knows a socket, a clock or a world. `server` and `client` turn what arrives into events, and carry out the
//! effects that the rows name.

mod client_end;
mod server_end;

pub use client_end::{CLIENT_END_TABLE, ClientCause, ClientEffect, ClientEndRow, ClientState};
pub use server_end::{SERVER_END_TABLE, ServerCause, ServerEffect, ServerEndRow, ServerState};

/// Why an event changes nothing at one end of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConnectionRefusal {
    /// The other end has broken the protocol.
    OutOfTurn,
    /// It is for an earlier world.
    Outdated,
    /// It has no meaning in this state.
    NotApplicable,
    /// The connection is ending, or has ended.
    Over,
}
