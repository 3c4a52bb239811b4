//! The map from an entity's UUID to its slot.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use crate::format::entity_uuid::EntityUuid;
use crate::level::slot::Slot;

/// With a million entities, the first edit after a clone copies one shard of a few thousand entries.
const SHARDS: usize = 256;

/// A copy-on-write hash map, split into shards that are copied separately.
#[derive(Clone)]
pub struct UuidIndex {
    shards: Arc<Vec<Arc<HashMap<EntityUuid, Slot>>>>,
    shard_hasher: RandomState,
}

impl UuidIndex {
    /// Indexes UUIDs that are given in slot order. Also returns each slot with a duplicate UUID, paired with the first
    /// slot that has it.
    pub fn build(uuids: impl ExactSizeIterator<Item = EntityUuid>) -> (Self, Vec<(Slot, Slot)>) {
        let shard_hasher = RandomState::default();
        // Grouping by shard first lets each map be filled while it is in the CPU's cache.
        let shard_capacity = uuids.len() / SHARDS * 9 / 8;
        let mut by_shard: Vec<Vec<(EntityUuid, Slot)>> =
            (0..SHARDS).map(|_| Vec::with_capacity(shard_capacity)).collect();
        for (uuid, slot) in uuids.zip((0..).map(Slot::new)) {
            by_shard[shard_of(&shard_hasher, uuid)].push((uuid, slot));
        }
        let mut duplicates = Vec::new();
        let fill = |entries: Vec<(EntityUuid, Slot)>| {
            let mut shard = HashMap::with_capacity_and_hasher(entries.len(), RandomState::default());
            for (uuid, slot) in entries {
                let first = *shard.entry(uuid).or_insert(slot);
                if first != slot {
                    duplicates.push((slot, first));
                }
            }
            Arc::new(shard)
        };
        let shards = Arc::new(by_shard.into_iter().map(fill).collect());
        (Self { shards, shard_hasher }, duplicates)
    }

    #[inline]
    pub fn get(&self, uuid: EntityUuid) -> Option<Slot> {
        self.shards[shard_of(&self.shard_hasher, uuid)].get(&uuid).copied()
    }

    pub fn insert(&mut self, uuid: EntityUuid, slot: Slot) {
        self.shard_mut(uuid).insert(uuid, slot);
    }

    pub fn remove(&mut self, uuid: EntityUuid) {
        self.shard_mut(uuid).remove(&uuid);
    }

    fn shard_mut(&mut self, uuid: EntityUuid) -> &mut HashMap<EntityUuid, Slot> {
        Arc::make_mut(&mut Arc::make_mut(&mut self.shards)[shard_of(&self.shard_hasher, uuid)])
    }
}

#[inline]
fn shard_of(shard_hasher: &RandomState, uuid: EntityUuid) -> usize {
    shard_hasher.hash_one(uuid) as usize % SHARDS
}
