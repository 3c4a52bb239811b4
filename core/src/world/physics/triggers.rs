//! Finds which pawns and bodies are in which triggers. Only those that have changed are looked at.

use std::collections::BTreeSet;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::events::{Impact, Meetings};
use super::queries::solids_intersect;
use super::solids::Solids;
use crate::format::entity_uuid::EntityUuid;
use crate::level::slot::Slot;

/// The slot of a trigger, and the pair that it is reported as.
type Visit = (Slot, [EntityUuid; 2]);

#[derive(Default)]
pub struct Triggers {
    /// Each pair is a trigger and then its visitor.
    pub visits: Meetings,
    by_visitor: HashMap<Slot, SmallVec<[Visit; 2]>>,
    /// The slot of a trigger, and then that of a solid in it.
    inside: BTreeSet<(Slot, Slot)>,
}

impl Triggers {
    pub fn check(&mut self, solids: &mut Solids) {
        let mut changed = std::mem::take(&mut solids.unchecked);
        if solids.triggers.is_empty() && self.inside.is_empty() {
            return;
        }
        changed.sort_unstable();
        changed.dedup();
        let mut visitors = changed.clone();
        for slot in changed {
            let were_inside = self.inside.range((slot, Slot::new(0))..=(slot, Slot::new(u32::MAX)));
            visitors.extend(were_inside.map(|&(_, visitor)| visitor));
            if let Some(trigger) = solids.get(slot).filter(|solid| solid.trigger && solids.is_indexed(slot)) {
                visitors.extend(solids.near(trigger.bounds()).filter(|(_, it)| it.is_visitor()).map(|(slot, _)| slot));
            }
        }
        visitors.sort_unstable();
        visitors.dedup();
        visitors.into_iter().for_each(|visitor| self.check_visitor(visitor, solids));
    }

    fn check_visitor(&mut self, slot: Slot, solids: &Solids) {
        let mut visits = SmallVec::<[Visit; 2]>::new();
        if let Some(visitor) = solids.get(slot).filter(|solid| solid.is_visitor() && solids.is_indexed(slot)) {
            for (trigger_slot, trigger) in solids.near(visitor.bounds()) {
                let can_meet = trigger.trigger && trigger.owner != visitor.owner && trigger.layers.meet(visitor.layers);
                if can_meet && solids_intersect(trigger, visitor) {
                    visits.push((trigger_slot, [trigger.uuid, visitor.owner.1]));
                }
            }
        }
        if self.by_visitor.get(&slot).map_or(&[][..], |old| old) == &visits[..] {
            return;
        }
        for (trigger, pair) in self.by_visitor.remove(&slot).unwrap_or_default() {
            self.inside.remove(&(trigger, slot));
            self.visits.remove(pair);
        }
        for &(trigger, pair) in &visits {
            self.inside.insert((trigger, slot));
            self.visits.add(pair, Impact::default());
        }
        if !visits.is_empty() {
            self.by_visitor.insert(slot, visits);
        }
    }
}
