//! The network's numbers for a level's own entities.

use crate::game::network::protocol::NetId;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;

/// The level's slots, in file order. They cannot be the numbers: an editor's level has gaps where a file has none.
pub struct LevelIds(Vec<Slot>);

impl LevelIds {
    pub fn of(level: &Scene) -> Self {
        Self(level.entities().map(EntityRef::slot).collect())
    }

    /// The number of the entity that the level has in this slot.
    pub fn id_at(&self, slot: Slot) -> Option<NetId> {
        self.0.binary_search(&slot).ok().map(|index| NetId(index as u64))
    }

    pub fn slot_of(&self, id: NetId) -> Option<Slot> {
        self.0.get(usize::try_from(id.0).ok()?).copied()
    }

    /// The number of the first entity that is spawned.
    pub fn end(&self) -> NetId {
        NetId(self.0.len() as u64)
    }
}
