//! Sums up what changed in a world, in a bounded number of hashes.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::format::{EntityHashes, Hex, State};
use crate::format::entity_uuid::EntityUuid;
use crate::level::document::LevelDocument;
use crate::limits::RECORDED_ENTITIES;
use crate::world::{RuntimeWorld, StateHasher};

/// Follows one world from step to step.
pub struct StateTracker {
    pub level: LevelDocument,
    hasher: StateHasher,
    /// The living entities that the level does not have.
    spawned: HashSet<EntityUuid>,
    /// All that the last [`state`](Self::state) found changed.
    pub last_changes: Vec<(EntityUuid, Option<u64>)>,
}

impl StateTracker {
    /// Begins at the level as it was authored, so that a new world's first state lists what the game's `start` did.
    pub fn new(level: &LevelDocument) -> Self {
        let mut hasher = StateHasher::default();
        hasher.update(&level.instantiate());
        Self { level: level.clone(), hasher, spawned: HashSet::default(), last_changes: Vec::new() }
    }

    /// The world now, with what has changed since the last call.
    pub fn state(&mut self, world: &RuntimeWorld) -> State {
        self.last_changes = self.hasher.update(world);
        let mut spawned = EntityHashes::new();
        let mut changed = EntityHashes::new();
        for &(uuid, hash) in &self.last_changes {
            if hash.is_none() {
                self.spawned.remove(&uuid);
            }
            let is_new = hash.is_some() && self.level.entity(uuid).is_none() && self.spawned.insert(uuid);
            let list = if is_new { &mut spawned } else { &mut changed };
            list.insert(uuid, hash.map(Hex));
            if list.len() > RECORDED_ENTITIES {
                list.pop_last();
            }
        }
        let checksums = (is_full(&spawned) || is_full(&changed)).then(|| self.checksums());
        State { hash: Hex(self.hasher.hash()), spawned, changed, checksums }
    }

    /// The sum of the last changes' hashes, and their sum with each weighted by its entity.
    ///
    /// If one entity's hash is off by `d`, the first sum is off by `d` and the second by `d` times its weight.
    pub fn checksums(&self) -> [Hex; 2] {
        let mut plain = 0_u64;
        let mut weighted = 0_u64;
        for &(uuid, hash) in &self.last_changes {
            let hash = hash.unwrap_or(1);
            plain = plain.wrapping_add(hash);
            weighted = weighted.wrapping_add(hash.wrapping_mul(weight(uuid)));
        }
        [Hex(plain), Hex(weighted)]
    }
}

pub fn weight(uuid: EntityUuid) -> u64 {
    xxh3_64(uuid.as_uuid().as_bytes())
}

/// Whether entities with higher UUIDs may have been left out.
pub fn is_full(list: &EntityHashes) -> bool {
    list.len() >= RECORDED_ENTITIES
}
