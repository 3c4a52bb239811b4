//! Which entities show their children in the outliner.

use foldhash::{HashMap, HashSet};
use jarvig_core::{EntityRef, EntityUuid};

/// Everything starts folded. What the user folds or unfolds stays so. The rest opens to show a selection that was made
/// elsewhere, and closes again for the next one.
#[derive(Default)]
pub struct Folding {
    /// True for unfolded.
    chosen: HashMap<EntityUuid, bool>,
    revealing: HashSet<EntityUuid>,
    /// Changes whenever the folding may have.
    pub stamp: u64,
}

impl Folding {
    pub fn is_unfolded(&self, entity: EntityUuid) -> bool {
        self.chosen.get(&entity).copied().unwrap_or_else(|| self.revealing.contains(&entity))
    }

    pub fn set(&mut self, entity: EntityUuid, unfolded: bool) {
        self.chosen.insert(entity, unfolded);
        self.stamp += 1;
    }

    /// Opens the way to an entity, except where the user has closed it. Returns the row that stands for the entity: its
    /// own, or that of its outermost folded ancestor.
    pub fn reveal<'a>(&mut self, entity: EntityRef<'a>) -> EntityRef<'a> {
        let mut way: HashSet<EntityUuid> = entity.ancestors().map(EntityRef::uuid).collect();
        // A group that is open stays so when it is itself selected.
        way.extend(self.revealing.get(&entity.uuid()));
        if way != self.revealing {
            self.revealing = way;
            self.stamp += 1;
        }
        entity.ancestors().filter(|above| !self.is_unfolded(above.uuid())).last().unwrap_or(entity)
    }

    /// Lets [`reveal`](Self::reveal) open the whole way to an entity, whose own row is needed.
    pub fn forget_folds_above(&mut self, entity: EntityRef) {
        for above in entity.ancestors().map(EntityRef::uuid) {
            if self.chosen.get(&above) == Some(&false) {
                self.chosen.remove(&above);
                self.stamp += 1;
            }
        }
    }
}
