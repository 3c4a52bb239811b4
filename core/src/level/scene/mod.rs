//! The entity store. A document, an authored world and a runtime world each hold a [`Scene`].
//!
//! An entity lives in a numbered [`Slot`]. Its components are in dense per-kind [`Columns`], and its world pose is
//! cached. Slots are in file order, except that a runtime world reuses them. Deleting leaves the slot empty, so undo
//! restores an entity to its place in the file. Every array is copy-on-write, so copying a scene costs the same at any
//! size.
//!
//! An [`EntityRef`] reads one entity, which is looked up by UUID or by [`EntityHandle`]. A [`ChangeCursor`] finds the
//! slots that changed since it last looked. [`SceneBuilder`] makes a scene from a list of entities.
//!
//! A scene validates nothing and keeps no undo history. The `document` and `edit` modules do that.

mod ancestor_search;
mod builder;
mod bulk;
mod changes;
mod children;
mod entity_list;
mod entity_ref;
mod header;
mod ids;
mod interpolation;
mod known_poses;
mod moves;
mod mutation;
mod name_index;
mod organization;
mod overlay;
mod pending_poses;
mod poses;
mod rollback;
mod uuid_index;
#[cfg(test)]
pub(crate) mod visits;

use std::sync::Arc;

use smallvec::SmallVec;
use uuid::Uuid;

pub use ancestor_search::AncestorSearch;
pub(crate) use builder::{SceneBuilder, StructureError};
pub use changes::ChangeCursor;
use children::Children;
pub(crate) use entity_list::{EntityList, Listed};
pub use entity_ref::EntityRef;
pub use header::LevelHeader;
pub(crate) use header::check_revisions;
pub use ids::{CameraId, EntityHandle, EntityKey, FrameId, LightId, ObjectId, ProbeId, WorldId};
pub(crate) use interpolation::EarlierPoses;
pub(crate) use known_poses::KnownPoses;
pub(crate) use moves::Moves;
use name_index::NameIndex;
pub use organization::{Folder, NO_FOLDER, Organization};
pub(crate) use organization::{FolderMember, Locks, check_parents};
use pending_poses::PendingPoses;
pub(crate) use poses::MoveCursor;
pub(crate) use rollback::{Placement, Savepoint};
use uuid_index::UuidIndex;

use crate::format::entity_uuid::EntityUuid;
use crate::format::envelope::FIRST_OWN_VERSION;
use crate::format::fields::{FieldError, FieldType, UnknownKeys};
use crate::format::paged::Paged;
use crate::level::column::ColumnRow;
use crate::level::component::{ColumnId, Columns, ComponentKind, ComponentType, GameData, LevelSettings};
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::level::stamp::{Birth, Stamp};

/// Read-only access to a level's entities. [`LevelDocument`](crate::LevelDocument), [`SceneWorld`](crate::SceneWorld)
/// and [`RuntimeWorld`](crate::RuntimeWorld) all dereference to a `Scene`.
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
    /// When the scene began to run, if it is a runtime world's.
    started: Option<Birth>,
    pub(crate) header: Arc<LevelHeader>,
    records: Paged<Option<EntityRecord>>,
    /// Each entity's children, in [`creation_order`](Self::creation_order).
    children: Paged<Children>,
    world_poses: WorldPoses,
    /// If two scenes have equal stamps in a slot, they have an equal entity there, at an equal world pose.
    stamps: Paged<Stamp>,
    /// Likewise, for how the entity is drawn and what is solid of it, wherever it is. A move leaves these as they are.
    appearance_stamps: Paged<Stamp>,
    columns: Columns,
    index: UuidIndex,
    names: NameIndex,
    count: usize,
    /// The dirty list: slots whose cached world poses, and their descendants', are out of date.
    moved: Vec<Slot>,
    /// Changes whenever `moved` is emptied.
    poses_stamp: Stamp,
    pending_poses: PendingPoses,
    hierarchy_stamp: Stamp,
}

#[derive(Clone)]
struct EntityRecord {
    uuid: EntityUuid,
    name: String,
    parent: Option<Slot>,
    birth: Birth,
    components: ComponentRows,
    unknown: UnknownKeys,
}

/// Each of an entity's components with its row in its column, in file order.
type ComponentRows = SmallVec<[(ColumnId, ColumnRow); 2]>;

impl EntityRecord {
    #[inline]
    fn row(&self, column: ColumnId) -> Option<ColumnRow> {
        self.components.iter().find(|(existing, _)| *existing == column).map(|&(_, row)| row)
    }
}

/// A player keeps the last step's poses, so each step copies the pages that it moves in, and the list of all pages. This
/// size keeps both short.
type WorldPoses = Paged<WorldPose, 64>;

#[derive(Clone, Copy, Default)]
struct WorldPose {
    pose: Pose,
    /// The number of ancestors.
    depth: u32,
}

impl Scene {
    /// The level's name.
    pub fn name(&self) -> &str {
        &self.header.name
    }

    /// The level's stable id.
    pub fn level_uuid(&self) -> Uuid {
        self.header.level_uuid
    }

    /// The sky, the probe policy and the startup camera.
    pub fn settings(&self) -> &LevelSettings {
        &self.header.world_settings
    }

    /// The format version that a save writes: the one that was read, or higher if the content needs it.
    pub fn format_version(&self) -> u32 {
        if self.columns.built_in.holds_own_values() || self.header.needs_own_version() {
            return FIRST_OWN_VERSION;
        }
        let present = ComponentKind::ALL.iter().chain(&[ComponentKind::Game]).filter(|&&kind| self.columns.holds(kind));
        let needed = present.map(|kind| kind.since_version());
        let version = needed.fold(self.header.format_version, u32::max);
        match version {
            _ if !self.is_prefab() => version,
            // The original engine's prefabs have one version, and are never empty.
            ..FIRST_OWN_VERSION if self.count > 1 => 1,
            _ => FIRST_OWN_VERSION,
        }
    }

    /// Whether this is a prefab, read from a `.jarvigprefab` file. Its name and UUID are then the prefab's. It has a
    /// World Settings entity as a level does, but that is not in the file and cannot be changed.
    pub fn is_prefab(&self) -> bool {
        self.header.is_prefab
    }

    /// The number of entities.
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

    /// The entities that a file holds, which for a prefab are all but World Settings.
    pub(crate) fn saved_entities(&self) -> impl Iterator<Item = EntityRef<'_>> {
        self.entities().filter(|entity| entity.is_saved())
    }

    /// The entities with no parent.
    pub fn roots(&self) -> impl Iterator<Item = EntityRef<'_>> {
        self.entities().filter(|entity| entity.record.parent.is_none())
    }

    /// The entities with this name, in the order of [`entities`](Self::entities).
    ///
    /// The first call builds an index of names. Later ones cost only what they find, however the level has changed.
    pub fn named(&self, name: &str) -> impl Iterator<Item = EntityRef<'_>> {
        let candidates = self.names.candidates(self, name).map(|slot| self.occupied_slot(slot));
        candidates.filter(move |entity| entity.name() == name)
    }

    /// Each entity that has a component of type `T`, with that component. The order is unspecified.
    pub fn with<T: ComponentType>(&self) -> impl Iterator<Item = (EntityRef<'_>, &T)> {
        T::all(&self.columns).map(|(slot, component)| (self.occupied_slot(slot), component))
    }

    /// Each entity that has both components, with both. It visits every `A`, so name the rarer type first.
    pub fn with_both<A: ComponentType, B: ComponentType>(&self) -> impl Iterator<Item = (EntityRef<'_>, &A, &B)> {
        self.with::<A>().filter_map(|(entity, first)| Some((entity, first, entity.get::<B>()?)))
    }

    /// Each entity that has a game component with this `type`, such as a tag that a designer defined.
    pub fn with_type(&self, type_name: &str) -> impl Iterator<Item = (EntityRef<'_>, GameData)> {
        let column = self.columns.game.index_of(type_name).map(|index| self.columns.game.column(index));
        column.into_iter().flat_map(|column| {
            let rows = column.owners().iter().zip(ColumnRow::all());
            rows.map(|(&slot, row)| (self.occupied_slot(slot), column.data(row)))
        })
    }

    /// The types of the game components that some entity has.
    #[doc(hidden)]
    pub fn game_types(&self) -> impl Iterator<Item = &str> {
        self.columns.game.types_in_use()
    }

    /// Whether the component can be stored here. A runtime world takes only values that fit their Rust types.
    pub(crate) fn check_accepts(&self, data: &GameData) -> Result<(), FieldError> {
        self.columns.game.check_accepts(data)
    }

    /// Whether any entity has a component of this kind.
    #[inline]
    pub(crate) fn holds(&self, kind: ComponentKind) -> bool {
        self.columns.holds(kind)
    }

    pub(crate) fn is_running(&self) -> bool {
        self.started.is_some()
    }

    /// Makes this the scene of a runtime world.
    pub(crate) fn start_running(&mut self) {
        self.started = Some(Birth::at(Stamp::fresh()));
        self.columns.game.make_dense();
    }

    /// Sorts entities as they are in the file, followed by those that a game has spawned, oldest first. Slots cannot
    /// do that, since a runtime world reuses them.
    pub(crate) fn creation_order(&self, slot: Slot, birth: Birth) -> impl Ord + use<> {
        (self.started.map(|started| started.max(birth)), slot)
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

    /// Changes whenever an entity is created, deleted, renamed or reparented, or gains or loses a component.
    #[doc(hidden)]
    pub fn hierarchy_stamp(&self) -> Stamp {
        self.hierarchy_stamp
    }

    /// Every component of type `T` with its entity's slot. This is faster than `with`, because it reads no entity
    /// records.
    pub(crate) fn column<T: ComponentType>(&self) -> impl Iterator<Item = (Slot, &T)> {
        T::all(&self.columns)
    }

    /// The entity in a slot that must not be empty.
    #[inline]
    pub(crate) fn occupied_slot(&self, slot: Slot) -> EntityRef<'_> {
        #[cfg(test)]
        visits::note();
        self.at_slot(slot).expect("columns and links name only live slots")
    }

    /// A copy-on-write copy that belongs to `world`, with its poses up to date.
    ///
    /// `Scene` is not `Clone`, so that no caller outside this crate can copy a runtime world's state out of it.
    pub(crate) fn share(&self, world: WorldId) -> Self {
        let mut shared = Self {
            world,
            header: self.header.clone(),
            records: self.records.clone(),
            children: self.children.clone(),
            world_poses: self.world_poses.clone(),
            stamps: self.stamps.clone(),
            appearance_stamps: self.appearance_stamps.clone(),
            columns: self.columns.clone(),
            index: self.index.clone(),
            names: self.names.clone(),
            moved: self.moved.clone(),
            pending_poses: PendingPoses::default(),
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
