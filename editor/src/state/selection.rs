//! Which entities are selected.

use foldhash::HashSet;
use jarvig_core::EntityUuid;

/// Entities in the order they were chosen. The last is the primary one.
#[derive(Default)]
pub struct Selection {
    ordered: Vec<EntityUuid>,
    members: HashSet<EntityUuid>,
    stamp: u64,
}

impl Selection {
    pub fn as_slice(&self) -> &[EntityUuid] {
        &self.ordered
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = EntityUuid> + '_ {
        self.ordered.iter().copied()
    }

    pub fn len(&self) -> usize {
        self.ordered.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ordered.is_empty()
    }

    pub fn contains(&self, entity: EntityUuid) -> bool {
        self.members.contains(&entity)
    }

    pub fn primary(&self) -> Option<EntityUuid> {
        self.ordered.last().copied()
    }

    /// Changes whenever the selection may have changed. Caches compare it.
    pub fn stamp(&self) -> u64 {
        self.stamp
    }

    pub fn set(&mut self, entities: impl IntoIterator<Item = EntityUuid>) {
        self.clear();
        self.extend(entities);
    }

    pub fn extend(&mut self, entities: impl IntoIterator<Item = EntityUuid>) {
        self.ordered.extend(entities.into_iter().filter(|&entity| self.members.insert(entity)));
        self.stamp += 1;
    }

    pub fn toggle(&mut self, entity: EntityUuid) {
        if self.contains(entity) { self.retain(|other| other != entity) } else { self.extend([entity]) }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(EntityUuid) -> bool) {
        let before = self.ordered.len();
        self.ordered.retain(|&entity| {
            let is_kept = keep(entity);
            if !is_kept {
                self.members.remove(&entity);
            }
            is_kept
        });
        if self.ordered.len() != before {
            self.stamp += 1;
        }
        debug_assert_eq!(self.ordered.len(), self.members.len());
    }

    pub fn clear(&mut self) {
        self.ordered.clear();
        self.members.clear();
        self.stamp += 1;
    }
}
