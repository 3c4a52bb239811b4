//! The one entity store. A document, an authored world and a runtime world each hold a [`Scene`].
//!
//! An entity lives in a numbered slot, and slots are in file order. Deleting leaves a slot empty, so undo puts an
//! entity back where it stood. Every array is copy-on-write, so cloning a scene costs the same at any size.

mod builder;
mod changes;
mod entity_ref;
mod header;
mod ids;
mod mutation;
mod poses;
mod uuid_index;

use std::sync::Arc;

pub(crate) use builder::{Flaw, SceneBuilder};
pub use changes::ChangeCursor;
pub use entity_ref::EntityRef;
pub use header::LevelHeader;
pub use ids::{CameraId, EntityHandle, EntityKey, FrameId, LightId, ObjectId, ProbeId, WorldId};
use smallvec::SmallVec;
use uuid::Uuid;
use uuid_index::UuidIndex;

use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::UnknownKeys;
use crate::format::paged::Paged;
use crate::level::column::ColumnRow;
use crate::level::component::{Columns, ComponentKind, ComponentType, LevelSettings};
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::level::stamp::{Birth, Stamp};

/// The entities of a level, to read. [`LevelDocument`](crate::LevelDocument), [`SceneWorld`](crate::SceneWorld) and
/// [`RuntimeWorld`](crate::RuntimeWorld) all dereference to one.
///
/// ```
/// use jarvig_core::LevelDocument;
/// use jarvig_core::component::DirectionalLight;
///
/// let level = LevelDocument::lit("Yard");
/// for (entity, sun) in level.with::<DirectionalLight>() {
///     println!("{} shines {} lux along {}", entity.name(), sun.intensity, entity.pose().forward());
/// }
/// assert!(level.named("Ground").next().is_some());
/// ```
pub struct Scene {
    pub(crate) world: WorldId,
    pub(crate) header: Arc<LevelHeader>,
    records: Paged<Option<EntityRecord>>,
    /// In slot order.
    children: Paged<SmallVec<[Slot; 4]>>,
    world_poses: Paged<WorldPose>,
    /// Equal stamps in one slot of any two scenes mean an equal entity at an equal pose.
    stamps: Paged<Stamp>,
    columns: Columns,
    index: UuidIndex,
    count: usize,
    /// Slots whose own and descendants' placements are out of date.
    moved: Vec<Slot>,
    hierarchy_stamp: Stamp,
}

#[derive(Clone)]
struct EntityRecord {
    uuid: EntityUuid,
    name: String,
    parent: Option<Slot>,
    birth: Birth,
    /// Each component's row in its column, in file order.
    components: SmallVec<[(ComponentKind, ColumnRow); 2]>,
    unknown: UnknownKeys,
}

impl EntityRecord {
    #[inline]
    fn row(&self, kind: ComponentKind) -> Option<ColumnRow> {
        self.components.iter().find(|(held, _)| *held == kind).map(|&(_, row)| row)
    }
}

#[derive(Clone, Copy, Default)]
struct WorldPose {
    pose: Pose,
    depth: u32,
}

impl Scene {
    /// The level's name.
    pub fn name(&self) -> &str {
        &self.header.name
    }

    /// The level's identity.
    pub fn level_uuid(&self) -> Uuid {
        self.header.level_uuid
    }

    /// The sky, the probe policy and the startup camera.
    pub fn settings(&self) -> &LevelSettings {
        &self.header.world_settings
    }

    /// The format version that a save writes: the one that was read, or higher if the content needs it.
    pub fn format_version(&self) -> u32 {
        let present = ComponentKind::ALL.iter().filter(|&&kind| self.columns.count(kind) > 0);
        present.map(|kind| kind.since_version()).fold(self.header.format_version, u32::max)
    }

    /// How many entities there are.
    pub fn entity_count(&self) -> usize {
        self.count
    }

    /// The entity with this UUID, handle or id.
    #[inline]
    pub fn entity(&self, key: impl EntityKey) -> Option<EntityRef<'_>> {
        key.find_in(self)
    }

    /// Every entity. In a document or an authored world they come in file order.
    pub fn entities(&self) -> impl Iterator<Item = EntityRef<'_>> {
        let slots = self.records.iter().zip(self.slots());
        slots.filter_map(|(record, slot)| Some(EntityRef { scene: self, slot, record: record.as_ref()? }))
    }

    /// The entities with no parent.
    pub fn roots(&self) -> impl Iterator<Item = EntityRef<'_>> {
        self.entities().filter(|entity| entity.record.parent.is_none())
    }

    /// The entities with this name. It reads every name, so a game does well to look once and keep the handle.
    pub fn named(&self, name: &str) -> impl Iterator<Item = EntityRef<'_>> {
        self.entities().filter(move |entity| entity.name() == name)
    }

    /// The entities that have a `T`, each with it, in no promised order.
    pub fn with<T: ComponentType>(&self) -> impl Iterator<Item = (EntityRef<'_>, &T)> {
        T::column(&self.columns).iter().map(|(slot, component)| (self.occupied_slot(slot), component))
    }

    #[doc(hidden)]
    pub fn world_id(&self) -> WorldId {
        self.world
    }

    #[doc(hidden)]
    pub fn header(&self) -> &LevelHeader {
        &self.header
    }

    /// The header with the version that the content needs.
    #[doc(hidden)]
    pub fn header_as_saved(&self) -> LevelHeader {
        LevelHeader { format_version: self.format_version(), ..self.header().clone() }
    }

    /// One more than the highest slot ever used.
    #[doc(hidden)]
    pub fn slot_count(&self) -> u32 {
        self.records.len() as u32
    }

    /// Every slot, empty or not, in order.
    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        Slot::first(self.slot_count())
    }

    /// The slot that an entity added at the end would get.
    pub(crate) fn next_slot(&self) -> Slot {
        Slot::new(self.slot_count())
    }

    #[doc(hidden)]
    #[inline]
    pub fn at_slot(&self, slot: Slot) -> Option<EntityRef<'_>> {
        Some(EntityRef { scene: self, slot, record: self.records.get(slot.index())?.as_ref()? })
    }

    /// Changes whenever an entity comes, goes, is renamed or reparented, or gains or loses a component.
    #[doc(hidden)]
    pub fn hierarchy_stamp(&self) -> Stamp {
        self.hierarchy_stamp
    }

    /// Every `T` with its slot, without touching the entities.
    pub(crate) fn column<T: ComponentType>(&self) -> impl Iterator<Item = (Slot, &T)> {
        T::column(&self.columns).iter()
    }

    #[inline]
    pub(crate) fn occupied_slot(&self, slot: Slot) -> EntityRef<'_> {
        self.at_slot(slot).expect("columns and links name only live slots")
    }

    /// A copy for another owner. It is not `Clone`, so that a runtime world's state cannot be carried off.
    pub(crate) fn share(&self, world: WorldId) -> Self {
        let mut shared = Self {
            world,
            header: self.header.clone(),
            records: self.records.clone(),
            children: self.children.clone(),
            world_poses: self.world_poses.clone(),
            stamps: self.stamps.clone(),
            columns: self.columns.clone(),
            index: self.index.clone(),
            moved: self.moved.clone(),
            ..*self
        };
        shared.update_poses();
        shared
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "level {:?} of {} entities", self.name(), self.count)
    }
}
