//! The changes that must all arrive, in order: everything but motion.

use serde::{Deserialize, Serialize};

use super::ComponentId;
use crate::format::binary::in_one_piece;
use crate::world::players::{PlayerId, PlayerSummary};

/// An entity on the network. The level's are numbered in file order. Spawned ones follow, and no number is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NetId(pub u64);

/// Counts an entity's changes of parent, and wraps round. Motion can overtake the batch that has such a change, and a
/// pose means something only under the parent that it was for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement(pub u8);

impl Placement {
    pub const COUNT: u8 = 4;
    /// That of an entity whose parent has been removed, until the client is told what has become of it.
    pub const ORPHAN: Self = Self(Self::COUNT);

    pub fn next(self) -> Self {
        Self((self.0 + 1) % Self::COUNT)
    }
}

/// A part of a batch's bytes. A large batch takes many, so that it stays within the client's budget.
#[derive(Serialize, Deserialize)]
pub struct Chunk<'a> {
    pub epoch: u32,
    pub is_last: bool,
    #[serde(serialize_with = "in_one_piece")]
    pub bytes: &'a [u8],
}

/// Some of what a client has not been told, as it stood at one tick. Its parts apply in this order.
#[derive(Default, Serialize, Deserialize)]
pub struct Batch {
    pub tick: u64,
    pub removed: Vec<NetId>,
    /// Parents come before their children.
    pub entities: Vec<EntityChange>,
    /// The level's name and settings.
    pub header: Option<(String, Vec<u8>)>,
    /// With `None` for one who has left.
    pub players: Vec<(PlayerId, Option<PlayerSummary>)>,
    /// Each with the index of its type.
    pub messages: Vec<(usize, Vec<u8>)>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        let count = self.removed.len() + self.entities.len() + self.players.len() + self.messages.len();
        count == 0 && self.header.is_none()
    }
}

/// How an entity differs from what the client has.
#[derive(Serialize, Deserialize)]
pub struct EntityChange {
    pub id: NetId,
    /// Its UUID, if the client does not have it yet.
    pub spawn: Option<[u8; 16]>,
    pub name: Option<String>,
    pub parent: Option<(Option<NetId>, Placement)>,
    /// All of its replicated components. It has lost any other.
    pub components: Vec<(ComponentId, ComponentChange)>,
}

#[derive(Serialize, Deserialize)]
pub enum ComponentChange {
    None,
    /// The fields that have changed.
    Fields(Vec<u8>),
    /// A new component, as the fields that differ from its defaults.
    Whole(Vec<u8>),
    /// A block with an edited shape, which no field describes.
    Json(String),
}
