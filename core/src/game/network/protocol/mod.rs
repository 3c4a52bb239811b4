//! What the two ends say to each other.
//!
//! | Channel | To the server | To the client |
//! |---|---|---|
//! | `Control` | [`Request`] | [`Notice`] |
//! | `World` | | [`Chunk`]s of one [`Batch`] after another |
//! | `Latest` | [`Commands`] | [`Snapshot`] |
//!
//! A message for a world names its epoch, which counts the server's worlds. `schema` numbers the types of components,
//! and tells one game from another.

mod batch;
mod commands;
mod schema;
mod snapshot;

pub use batch::{Batch, Chunk, ComponentChange, EntityChange, NetId, Placement};
pub use commands::{Commands, fit_to_send};
pub use schema::{ComponentId, Schema};
use serde::{Deserialize, Serialize};
pub use snapshot::{GroundState, Moved, PawnState, Progress, Snapshot};

use crate::world::players::PlayerId;

/// Raise this with any change to what is sent. Only a hello's first field and a goodbye must stay as they are.
pub const PROTOCOL_VERSION: u32 = 1;

/// How many ticks pass between two snapshots for one client.
pub const SNAPSHOT_INTERVAL: u64 = 2;

/// How many tickets a client holds. Each works once, and a connection can be lost before it has brought new ones.
pub const TICKETS: usize = 2;

/// What a client says reliably.
#[derive(Serialize, Deserialize)]
pub enum Request<'a> {
    Hello(Hello),
    /// With no fingerprint, it could not load the level.
    Ready {
        epoch: u32,
        fingerprint: Option<u64>,
    },
    Message {
        epoch: u32,
        type_index: usize,
        data: &'a [u8],
    },
}

#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    /// See [`Schema::engine_hash`].
    pub engine: u64,
    /// A bot has none, and may join any game.
    pub game: Option<GameIdentity>,
    pub name: String,
}

/// What tells one game from another.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameIdentity {
    /// The hash of the text that the game has set on its builders.
    pub id: u64,
    /// The hash of its replicated components and its messages.
    pub types: u64,
}

impl GameIdentity {
    /// That of this program.
    pub fn new(game_id: &str) -> Self {
        Self { id: xxhash_rust::xxh3::xxh3_64(game_id.as_bytes()), types: Schema::get().game_hash }
    }
}

/// What a server says reliably.
#[derive(Serialize, Deserialize)]
pub enum Notice<'a> {
    Goodbye { reason: String, is_failure: bool },
    Ticket(&'a [u8]),
    Level(ServedLevel),
    NoWorld,
    Joined { epoch: u32, player: PlayerId },
}

/// The level of one of the server's worlds.
#[derive(Clone, Serialize, Deserialize)]
pub struct ServedLevel {
    pub epoch: u32,
    /// From the project's folder. It is empty if the level has no such file.
    pub path: String,
    /// Only for messages.
    pub name: String,
    pub fingerprint: u64,
}
