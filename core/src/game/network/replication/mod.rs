//! Keeping clients' worlds like the server's. Both begin with the same level, so only what differs is sent.
//!
//! On the server, one [`Mirror`] notes at which tick each field last changed, in a `tracked` entity. Each client has
//! a [`Replicator`], which knows how far that client has been told and picks what is sent next. On a client, the
//! [`Replica`] applies it, and a `track` smooths each entity's motion. `components` turns components into bytes.
//!
//! What moves is sent rounded and unreliably. When it comes to rest, its exact values are sent reliably, like any other
//! change. So motion needs no acknowledgements, and a client ends up with the server's own numbers.

mod components;
mod level_ids;
mod mirror;
mod replica;
mod replicator;
mod track;
mod tracked;

pub use components::{read_motion, write_motion};
pub use level_ids::LevelIds;
pub use mirror::Mirror;
pub use replica::{Replica, ReplicaError};
pub use replicator::{Replicator, Viewer};
