//! A world's meshes: one id for each distinct geometry that its entities use.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use crate::content::geometry::MeshSource;
use crate::format::paged::Paged;
use crate::level::scene::{ChangeCursor, Scene, WorldId};
use crate::level::stamp::Stamp;

/// A mesh within one world. Every world starts again at 1, so an id means nothing without its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MeshId(pub u32);

impl MeshId {
    /// Meshes made during play count from here, where the authored world, which may be edited meanwhile, never gets.
    const FIRST_OF_PLAY: u32 = 1 << 31;

    pub fn is_play_time(self) -> bool {
        self.0 >= Self::FIRST_OF_PLAY
    }
}

/// Which mesh each entity uses. It catches up with its scene at extraction, so a server never pays for it.
///
/// Play starts from a copy of the authored world's table, and so aliases its ids.
#[derive(Clone)]
pub struct MeshTable {
    /// The world whose residency these ids name.
    pub(crate) owner: WorldId,
    seen: ChangeCursor,
    pub(crate) by_slot: Paged<[Option<MeshId>; 2]>,
    entries: Arc<Entries>,
    next: MeshId,
    /// Changes when a mesh comes or goes.
    pub(crate) stamp: Stamp,
}

#[derive(Clone, Default)]
struct Entries {
    ids: HashMap<MeshSource, MeshId>,
    meshes: BTreeMap<MeshId, (MeshSource, u32)>,
}

impl MeshTable {
    pub(crate) fn new(owner: WorldId) -> Self {
        let (seen, by_slot, entries) = Default::default();
        Self { owner, seen, by_slot, entries, next: MeshId(1), stamp: Stamp::fresh() }
    }

    pub(crate) fn aliased_for_play(&self) -> Self {
        Self { next: MeshId(MeshId::FIRST_OF_PLAY), ..self.clone() }
    }

    pub fn source(&self, id: MeshId) -> Option<&MeshSource> {
        self.entries.meshes.get(&id).map(|(source, _)| source)
    }

    /// In the order they were first used.
    pub fn iter(&self) -> impl Iterator<Item = (MeshId, &MeshSource)> {
        self.entries.meshes.iter().map(|(&id, (source, _))| (id, source))
    }

    pub(crate) fn catch_up(&mut self, scene: &Scene) {
        let mut released = Vec::new();
        for slot in scene.changes(&mut self.seen) {
            while self.by_slot.len() <= slot.index() {
                self.by_slot.push([None; 2]);
            }
            let sources = scene.at_slot(slot).map(MeshSource::of_entity).unwrap_or_default();
            for (part, source) in sources.into_iter().enumerate() {
                let held = self.by_slot[slot][part];
                if held.and_then(|id| self.source(id)) != source.as_ref() {
                    released.extend(held);
                    self.by_slot[slot][part] = source.map(|source| self.acquire(source));
                }
            }
        }
        // Released last, so that a mesh that only passes from one entity to another keeps its id.
        for id in released {
            self.release(id);
        }
    }

    fn acquire(&mut self, source: MeshSource) -> MeshId {
        let entries = Arc::make_mut(&mut self.entries);
        let id = entries.ids.get(&source).copied().unwrap_or(self.next);
        if id == self.next {
            entries.ids.insert(source.clone(), id);
            (self.next, self.stamp) = (MeshId(id.0 + 1), Stamp::fresh());
        }
        entries.meshes.entry(id).or_insert((source, 0)).1 += 1;
        id
    }

    fn release(&mut self, id: MeshId) {
        let entries = Arc::make_mut(&mut self.entries);
        let Some((source, users)) = entries.meshes.get_mut(&id) else { return };
        *users -= 1;
        // Play only borrows the authored meshes: they are wanted again at Stop.
        if *users == 0 && id.is_play_time() == self.next.is_play_time() {
            entries.ids.remove(source);
            entries.meshes.remove(&id);
            self.stamp = Stamp::fresh();
        }
    }
}
