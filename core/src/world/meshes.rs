//! A world's meshes: one id for each distinct geometry that its entities use.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::cuts::Cuts;
use super::plants::Stands;
use crate::content::geometry::MeshSource;
use crate::format::paged::Paged;
use crate::level::component::Mesh;
use crate::level::scene::{ChangeCursor, Scene, WorldId};
use crate::level::slot::Slot;
use crate::level::stamp::Stamp;

/// A mesh within one world. Every world starts again at 1, so an id means nothing without its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MeshId(pub u32);

impl MeshId {
    /// The first id of the meshes created during play. The authored world can gain meshes meanwhile, so the two use
    /// separate ranges.
    const FIRST_OF_PLAY: u32 = 1 << 31;

    /// Whether the mesh was created during play, rather than by the authored world.
    pub fn is_play_time(self) -> bool {
        self.0 >= Self::FIRST_OF_PLAY
    }
}

/// A world's reference-counted meshes, and which ones each entity uses. The table is updated only when a snapshot is
/// extracted or Play starts, so a server never pays for it.
///
/// Play starts from a copy of the authored world's table, so both worlds use the same ids for the authored meshes.
#[derive(Clone)]
pub struct MeshTable {
    /// The world that owns the GPU resources for these ids. During Play, it is the authored world.
    pub(crate) owner: WorldId,
    cursor: ChangeCursor,
    cuts: Cuts,
    /// For each slot, the mesh of its `MeshRenderer` and the mesh of its block. A cutter has neither.
    pub(crate) by_slot: Paged<[Option<MeshId>; 2]>,
    pub(super) stands: Stands,
    /// For each of the `stands`, the meshes of its specimen's slots.
    by_stand: Arc<BTreeMap<Slot, Paged<[Option<MeshId>; 2]>>>,
    /// The meshes that local entities use, each once.
    local: Arc<[MeshId]>,
    entries: Arc<Entries>,
    next: MeshId,
    /// Changes whenever a mesh is added or removed.
    pub(crate) stamp: Stamp,
}

#[derive(Clone, Default)]
struct Entries {
    ids: HashMap<MeshSource, MeshId>,
    meshes: BTreeMap<MeshId, CountedMesh>,
}

#[derive(Clone)]
struct CountedMesh {
    source: MeshSource,
    users: u32,
}

impl MeshTable {
    pub(crate) fn new(owner: WorldId) -> Self {
        Self {
            owner,
            cursor: ChangeCursor::default(),
            cuts: Cuts::default(),
            by_slot: Paged::default(),
            stands: Stands::default(),
            by_stand: Arc::default(),
            local: Arc::default(),
            entries: Arc::default(),
            next: MeshId(1),
            stamp: Stamp::fresh(),
        }
    }

    pub(crate) fn copy_for_play(&self) -> Self {
        Self { next: MeshId(MeshId::FIRST_OF_PLAY), ..self.clone() }
    }

    pub fn source(&self, id: MeshId) -> Option<&MeshSource> {
        self.entries.meshes.get(&id).map(|mesh| &mesh.source)
    }

    /// How much larger an entity's mesh is than the one with the id that it is drawn with.
    #[inline]
    pub(super) fn scale_of(&self, id: MeshId, mesh: &Mesh) -> f64 {
        let scale = MeshSource::shared_scale(mesh);
        if scale != 1.0 && matches!(self.source(id), Some(MeshSource::Cut(_))) { 1.0 } else { scale }
    }

    /// The meshes, in the order of their first use.
    pub fn iter(&self) -> impl Iterator<Item = (MeshId, &MeshSource)> {
        self.entries.meshes.iter().map(|(&id, mesh)| (id, &mesh.source))
    }

    /// Updates the table for the entities that changed, or were cut differently, since the last call.
    pub(super) fn sync(&mut self, scene: &Scene, cuts: Cuts, stands: Stands) {
        let mut changed = scene.appearance_changes(&mut self.cursor);
        self.cuts.advance_to(cuts, &mut changed);
        let mut released = Vec::new();
        for slot in changed {
            while self.by_slot.len() <= slot.index() {
                self.by_slot.push([None; 2]);
            }
            let sources = scene.at_slot(slot).map(|entity| self.cuts.sources(entity)).unwrap_or_default();
            for (part, source) in sources.into_iter().enumerate() {
                let source = source.filter(|source| !source.is_cut_away()).map(MeshSource::shared);
                let current = self.by_slot[slot][part];
                if current.and_then(|id| self.source(id)) != source.as_ref() {
                    if let Some(id) = current {
                        released.push(id);
                    }
                    self.by_slot[slot][part] = source.map(|source| self.acquire(source));
                }
            }
        }
        self.sync_stands(stands, &mut released);
        // Meshes are released last, so that a mesh that only passes from one entity to another keeps its id.
        for id in released {
            self.release(id);
        }
    }

    fn sync_stands(&mut self, stands: Stands, released: &mut Vec<MeshId>) {
        let earlier = std::mem::replace(&mut self.stands, stands.clone());
        for slot in stands.differences(&earlier) {
            let old = Arc::make_mut(&mut self.by_stand).remove(&slot);
            released.extend(old.iter().flat_map(Paged::iter).flatten().flatten());
            let Some(specimen) = stands.get(slot).map(|stand| &stand.specimen.world) else { continue };
            let cuts = specimen.cuts();
            let sources =
                specimen.slots().map(|slot| specimen.at_slot(slot).map_or([None, None], |it| cuts.sources(it)));
            let mut acquire =
                |source: Option<MeshSource>| Some(self.acquire(source.filter(|it| !it.is_cut_away())?.shared()));
            let ids = sources.map(|sources| sources.map(&mut acquire)).collect();
            Arc::make_mut(&mut self.by_stand).insert(slot, ids);
        }
    }

    /// The table as the specimen of one of its stands sees it: the same meshes, by that world's slots.
    pub(super) fn of_stand(&self, slot: Slot) -> Self {
        let by_slot = self.by_stand.get(&slot).cloned().unwrap_or_default();
        Self { by_slot, stands: Stands::default(), ..self.clone() }
    }

    /// The table as a snapshot with local entities in these slots sees it. The slots are in order, and past the
    /// world's. Their meshes keep their ids until a call that lacks them.
    pub(super) fn with_local(&mut self, slots: &[(Slot, [Option<MeshSource>; 2])]) -> Self {
        let mut seen = HashSet::default();
        let sources = slots.iter().flat_map(|(_, sources)| sources).flatten();
        let distinct: Vec<&MeshSource> = sources.filter(|&source| seen.insert(source)).collect();
        if !self.local.iter().filter_map(|&id| self.source(id)).eq(distinct.iter().copied()) {
            let acquired = distinct.into_iter().map(|source| self.acquire(source.clone())).collect();
            for &id in std::mem::replace(&mut self.local, acquired).iter() {
                self.release(id);
            }
        }
        let mut table = self.clone();
        for (slot, sources) in slots {
            while table.by_slot.len() <= slot.index() {
                table.by_slot.push([None; 2]);
            }
            table.by_slot[*slot] = sources.each_ref().map(|source| self.entries.ids.get(source.as_ref()?).copied());
        }
        table
    }

    fn acquire(&mut self, source: MeshSource) -> MeshId {
        let entries = Arc::make_mut(&mut self.entries);
        let id = entries.ids.get(&source).copied().unwrap_or(self.next);
        if id == self.next {
            entries.ids.insert(source.clone(), id);
            self.next = MeshId(id.0 + 1);
            self.stamp = Stamp::fresh();
        }
        entries.meshes.entry(id).or_insert(CountedMesh { source, users: 0 }).users += 1;
        id
    }

    fn release(&mut self, id: MeshId) {
        let entries = Arc::make_mut(&mut self.entries);
        let Some(mesh) = entries.meshes.get_mut(&id) else { return };
        debug_assert!(mesh.users > 0, "{id:?} was released more often than it was acquired");
        mesh.users -= 1;
        // A table for Play keeps the authored meshes even when they are unused, because they are needed again at Stop.
        let is_borrowed = id.is_play_time() != self.next.is_play_time();
        if mesh.users == 0 && !is_borrowed {
            entries.ids.remove(&mesh.source);
            entries.meshes.remove(&id);
            self.stamp = Stamp::fresh();
        }
    }
}
