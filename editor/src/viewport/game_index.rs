//! What the viewport knows about the game's components: which entities need an icon, and which refer to which.
//!
//! It is kept up to date from the slots that changed, so a frame never scans the level.

use foldhash::{HashMap, HashSet};
use jarvig_core::component::ComponentKind;
use jarvig_core::internal::game_types::for_each_link;
use jarvig_core::internal::scene::Slot;
use jarvig_core::{EntityRef, EntityUuid, Scene};

use crate::theme::kinds::game_types_of;

use crate::theme::kinds::is_prefab_tie;

#[derive(Default)]
pub struct GameIndex {
    /// The entities with game components, and with nothing that is drawn or has an icon of its own.
    pub bare: HashSet<Slot>,
    /// Increases whenever a reference has changed.
    pub links_version: u64,
    /// The slots whose references have yet to be read. That waits until they are wanted, since it is slow for a game
    /// that moves many entities in each step.
    unread: HashSet<Slot>,
    targets: HashMap<Slot, Vec<EntityUuid>>,
    sources: HashMap<EntityUuid, HashSet<Slot>>,
}

impl GameIndex {
    pub fn note_changes(&mut self, scene: &Scene, changed: &[Slot]) {
        if scene.game_types().next().is_none() {
            if !self.bare.is_empty() || !self.unread.is_empty() || !self.targets.is_empty() {
                *self = Self { links_version: self.links_version + 1, ..Self::default() };
            }
            return;
        }
        for &slot in changed {
            let entity = scene.at_slot(slot).filter(|&entity| game_types_of(entity).next().is_some());
            if entity.is_some_and(is_bare) {
                self.bare.insert(slot);
            } else {
                self.bare.remove(&slot);
            }
            if entity.is_some() || self.targets.contains_key(&slot) {
                self.unread.insert(slot);
            }
        }
    }

    /// Call it before [`targets_of`](Self::targets_of) and [`sources_of`](Self::sources_of).
    pub fn read_links(&mut self, scene: &Scene) {
        for slot in std::mem::take(&mut self.unread) {
            let mut targets = Vec::new();
            for data in scene.at_slot(slot).into_iter().flat_map(EntityRef::all_game_data) {
                for_each_link(data.json(), &mut |_, target| targets.extend(target));
            }
            targets.sort_unstable();
            targets.dedup();
            if targets == self.targets_of(slot) {
                continue;
            }
            self.links_version += 1;
            for old in self.targets.remove(&slot).unwrap_or_default() {
                let sources = self.sources.entry(old).or_default();
                sources.remove(&slot);
                if sources.is_empty() {
                    self.sources.remove(&old);
                }
            }
            for &target in &targets {
                self.sources.entry(target).or_default().insert(slot);
            }
            if !targets.is_empty() {
                self.targets.insert(slot, targets);
            }
        }
    }

    pub fn targets_of(&self, source: Slot) -> &[EntityUuid] {
        self.targets.get(&source).map_or(&[], Vec::as_slice)
    }

    pub fn sources_of(&self, target: EntityUuid) -> impl Iterator<Item = Slot> {
        self.sources.get(&target).into_iter().flatten().copied()
    }
}

fn is_bare(entity: EntityRef) -> bool {
    let is_unseen = |kind| matches!(kind, ComponentKind::Transform | ComponentKind::Joint) || is_prefab_tie(kind);
    entity.has(ComponentKind::Transform) && entity.kinds().all(is_unseen)
}
