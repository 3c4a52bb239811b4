//! From UUID to slot.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use crate::format::entity_uuid::EntityUuid;
use crate::level::slot::Slot;

/// Enough that the first edit after a clone copies only a few thousand entries of a million.
const SHARDS: usize = 256;

/// A copy-on-write hash map.
#[derive(Clone)]
pub struct UuidIndex {
    shards: Arc<Vec<Arc<HashMap<EntityUuid, Slot>>>>,
    chooser: RandomState,
}

impl UuidIndex {
    /// Also returns each slot that repeats an earlier slot's UUID, with that earlier slot.
    pub fn build(uuids: impl ExactSizeIterator<Item = EntityUuid>) -> (Self, Vec<(Slot, Slot)>) {
        let chooser = RandomState::default();
        // Sorting into shards first lets each map be filled while it is in the cache.
        let likely = uuids.len() / SHARDS * 9 / 8;
        let mut sorted: Vec<Vec<(EntityUuid, Slot)>> = (0..SHARDS).map(|_| Vec::with_capacity(likely)).collect();
        for (uuid, slot) in uuids.zip((0..).map(Slot::new)) {
            sorted[shard_of(&chooser, uuid)].push((uuid, slot));
        }
        let mut repeats = Vec::new();
        let fill = |entries: Vec<(EntityUuid, Slot)>| {
            let mut shard = HashMap::with_capacity_and_hasher(entries.len(), RandomState::default());
            for (uuid, slot) in entries {
                let first = *shard.entry(uuid).or_insert(slot);
                if first != slot {
                    repeats.push((slot, first));
                }
            }
            Arc::new(shard)
        };
        let shards = Arc::new(sorted.into_iter().map(fill).collect());
        (Self { shards, chooser }, repeats)
    }

    #[inline]
    pub fn get(&self, uuid: EntityUuid) -> Option<Slot> {
        self.shards[shard_of(&self.chooser, uuid)].get(&uuid).copied()
    }

    pub fn insert(&mut self, uuid: EntityUuid, slot: Slot) {
        self.shard_mut(uuid).insert(uuid, slot);
    }

    pub fn remove(&mut self, uuid: EntityUuid) {
        self.shard_mut(uuid).remove(&uuid);
    }

    fn shard_mut(&mut self, uuid: EntityUuid) -> &mut HashMap<EntityUuid, Slot> {
        Arc::make_mut(&mut Arc::make_mut(&mut self.shards)[shard_of(&self.chooser, uuid)])
    }
}

#[inline]
fn shard_of(chooser: &RandomState, uuid: EntityUuid) -> usize {
    chooser.hash_one(uuid) as usize % SHARDS
}
