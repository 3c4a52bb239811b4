//! Reading one entity of a scene.

use foldhash::HashMap;
use glam::DVec3;

use super::{AncestorSearch, EntityHandle, EntityRecord, Scene};
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::{Record, UnknownKeys};
use crate::level::column::ColumnRow;
use crate::level::component::{ColumnId, Component, ComponentKind, ComponentType, GameData, PrefabMember, Transform};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::slot::Slot;

/// One entity of a [`Scene`], borrowed.
///
/// ```
/// use jarvig_core::component::Transform;
/// use jarvig_core::{Entity, LevelDocument, glam::DVec3};
///
/// let mut world = LevelDocument::new("Yard").instantiate();
/// let table = Entity::new("Table").with(Transform::at(DVec3::X));
/// let cup = Entity::new("Cup").with(Transform::at(DVec3::Y)).child_of(table.uuid);
/// world.spawn(table)?;
/// let cup = world.spawn(cup)?;
///
/// let cup = world.entity(cup).unwrap();
/// assert_eq!(cup.parent().map(|parent| parent.name()), Some("Table"));
/// assert_eq!(cup.pose().position, DVec3::X + DVec3::Y);
/// # Ok::<(), jarvig_core::EditError>(())
/// ```
#[derive(Clone, Copy)]
pub struct EntityRef<'a> {
    pub(super) scene: &'a Scene,
    pub(super) slot: Slot,
    pub(super) record: &'a EntityRecord,
}

impl<'a> EntityRef<'a> {
    /// The entity's stable id, which is saved in the level file.
    pub fn uuid(self) -> EntityUuid {
        self.record.uuid
    }

    /// The entity's handle in this world. A handle taken from a document never resolves.
    pub fn handle(self) -> EntityHandle {
        EntityHandle { world: self.scene.world, slot: self.slot, birth: self.record.birth }
    }

    /// The entity's name, which need not be unique.
    pub fn name(self) -> &'a str {
        &self.record.name
    }

    /// The entity's parent, whose position and rotation it inherits.
    pub fn parent(self) -> Option<Self> {
        self.record.parent.map(|slot| self.scene.occupied_slot(slot))
    }

    /// The entity's parent, its grandparent, and so on up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |entity| entity.parent())
    }

    /// The entity's direct children: those from the level in file order, then those that a game spawned, oldest first.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        self.scene.children[self.slot].iter().map(move |&slot| self.scene.occupied_slot(slot))
    }

    /// The entity and its descendants, depth first, with each parent before its children.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        // Children are read as they are reached, so a caller that stops early does not pay for a wide parent.
        let mut first = Some(self);
        let mut open = Vec::new();
        std::iter::from_fn(move || {
            let entity = first.take().or_else(|| {
                let siblings: &mut super::children::Iter = open.last_mut()?;
                let &slot = siblings.next()?;
                if siblings.len() == 0 {
                    open.pop();
                }
                Some(self.scene.occupied_slot(slot))
            })?;
            let children = &self.scene.children[entity.slot];
            if !children.is_empty() {
                open.push(children.iter());
            }
            Some(entity)
        })
    }

    /// The entity's component of type `T`.
    #[inline]
    pub fn get<T: ComponentType>(self) -> Option<&'a T> {
        self.locate().map(|(_, component)| component)
    }

    /// Whether the entity has a component of this kind.
    pub fn has(self, kind: ComponentKind) -> bool {
        self.record.components.iter().any(|(column, _)| column.kind() == kind)
    }

    /// The kinds of the entity's built-in components, in file order.
    pub fn kinds(self) -> impl Iterator<Item = ComponentKind> + 'a {
        self.record.components.iter().map(|(column, _)| column.kind()).filter(|&kind| kind != ComponentKind::Game)
    }

    /// The `type` of each of the entity's components, built in or a game's, in file order.
    pub fn type_names(self) -> impl Iterator<Item = &'a str> {
        self.record.components.iter().map(move |&(column, _)| self.scene.columns.type_name(column))
    }

    /// The entity's game component with this `type`. Where there is a Rust type, [`get`](Self::get) is faster.
    pub fn game_data(self, type_name: &str) -> Option<GameData> {
        let column = self.scene.columns.game_column_id(type_name)?;
        Some(self.scene.columns.game.column(column.game_index()?).data(self.record.row(column)?))
    }

    /// The entity's game components, in file order.
    #[doc(hidden)]
    pub fn all_game_data(self) -> impl Iterator<Item = GameData> + 'a {
        let rows = self.record.components.iter();
        rows.filter_map(move |&(column, row)| Some(self.scene.columns.game.column(column.game_index()?).data(row)))
    }

    /// The entity's position and rotation in the world.
    #[inline]
    pub fn pose(self) -> Pose {
        self.scene.pose_of(self)
    }

    /// The scale of the entity's own geometry. Scale is not inherited.
    pub fn scale(self) -> DVec3 {
        self.get::<Transform>().map_or(DVec3::ONE, |transform| transform.scale)
    }

    /// The root of the prefab's instance that the entity is a member of. A member that has been moved out from under
    /// that root belongs to no instance.
    pub fn prefab_root(self) -> Option<Self> {
        let instance = self.get::<PrefabMember>()?.instance?;
        let root = [self].into_iter().chain(self.ancestors()).find(|entity| entity.uuid() == instance)?;
        root.has(ComponentKind::PrefabInstance).then_some(root)
    }

    /// The [`prefab_root`](Self::prefab_root) of one entity after another. No instance passes an ancestor twice.
    #[doc(hidden)]
    pub fn prefab_roots() -> impl FnMut(Self) -> Option<Self> {
        let mut searches: HashMap<EntityUuid, AncestorSearch> = HashMap::default();
        move |member| {
            let instance = member.get::<PrefabMember>()?.instance?;
            let root = member.scene.entity(instance).filter(|root| root.has(ComponentKind::PrefabInstance))?;
            searches.entry(instance).or_default().find(member, |entity| entity.slot == root.slot)
        }
    }

    /// A copy of the entity as a value, which belongs to no world.
    pub fn to_entity(self) -> Entity {
        let mut entity = Entity::default();
        self.copy_into(&mut entity);
        entity
    }

    #[doc(hidden)]
    pub fn slot(self) -> Slot {
        self.slot
    }

    /// Reflects one of the entity's built-in components. For `WorldSettings`, which has no fields, it reflects the
    /// level's settings.
    #[doc(hidden)]
    pub fn fields(self, kind: ComponentKind) -> Option<&'a dyn Record> {
        if kind == ComponentKind::Game {
            return None;
        }
        let row = self.record.row(ColumnId::of(kind))?;
        Some(if kind == ComponentKind::WorldSettings {
            self.scene.settings()
        } else {
            self.scene.columns.built_in.record(kind, row)
        })
    }

    /// Whether the two entities would be saved identically. They may be in different scenes.
    #[doc(hidden)]
    pub fn same_as(self, other: EntityRef) -> bool {
        let ours = self.record;
        let theirs = other.record;
        let same_component = |(&ours, &theirs)| self.scene.columns.same(ours, &other.scene.columns, theirs);
        ours.uuid == theirs.uuid
            && ours.name == theirs.name
            && self.parent().map(Self::uuid) == other.parent().map(EntityRef::uuid)
            && ours.unknown == theirs.unknown
            && ours.components.len() == theirs.components.len()
            && ours.components.iter().zip(&theirs.components).all(same_component)
    }

    /// A copy of one of the entity's built-in components.
    pub(crate) fn built_in(self, kind: ComponentKind) -> Option<Component> {
        Some(self.scene.columns.built_in.cloned(kind, self.record.row(ColumnId::of(kind))?))
    }

    /// Each of the entity's components in file order: a built-in one's kind, or else a game's `type`.
    pub(crate) fn kinds_or_types(self) -> impl Iterator<Item = Result<ComponentKind, &'a str>> {
        self.record.components.iter().map(move |&(column, _)| match column.kind() {
            ComponentKind::Game => Err(self.scene.columns.type_name(column)),
            kind => Ok(kind),
        })
    }

    /// Whether the entity has a component that equals this one.
    pub(crate) fn holds_equal(self, component: &Component) -> bool {
        if let Component::Game(data) = component {
            return self.game_data(data.type_name()).as_ref() == Some(data);
        }
        let row = self.record.row(ColumnId::of(component.kind()));
        row.is_some_and(|row| self.scene.columns.built_in.equals(row, component))
    }

    pub(crate) fn unknown_keys(self) -> &'a UnknownKeys {
        &self.record.unknown
    }

    pub(crate) fn scene(self) -> &'a Scene {
        self.scene
    }

    /// False only for a prefab's World Settings.
    pub(crate) fn is_saved(self) -> bool {
        !self.scene.is_prefab() || self.uuid() != self.scene.settings().entity
    }

    pub(crate) fn has_unknown_keys(self) -> bool {
        !self.record.unknown.is_empty()
    }

    /// The kind of each of its components, in file order.
    pub(crate) fn component_kinds(self) -> impl Iterator<Item = ComponentKind> {
        self.record.components.iter().map(|(column, _)| column.kind())
    }

    /// Like [`to_entity`](Self::to_entity), but reuses the allocations of `entity`.
    pub(crate) fn copy_into(self, entity: &mut Entity) {
        entity.uuid = self.uuid();
        entity.name.clone_from(&self.record.name);
        entity.parent = self.parent().map(Self::uuid);
        entity.unknown.clone_from(&self.record.unknown);
        entity.components.clear();
        entity.components.extend(self.components());
    }

    /// The entity's component of type `T`, with its column and row.
    #[inline]
    pub(crate) fn locate<T: ComponentType>(self) -> Option<((ColumnId, ColumnRow), &'a T)> {
        let column = T::column_id(&self.scene.columns)?;
        let row = self.record.row(column)?;
        Some(((column, row), T::at(&self.scene.columns, column, row)?))
    }

    /// Whether a running game added it.
    pub(crate) fn is_spawned(self) -> bool {
        self.scene.started.is_some_and(|started| self.record.birth > started)
    }

    pub(crate) fn creation_order(self) -> impl Ord + use<> {
        self.scene.creation_order(self.slot, self.record.birth)
    }

    #[inline]
    pub(crate) fn local_pose(self) -> Pose {
        self.get::<Transform>().map_or(Pose::IDENTITY, Transform::pose)
    }

    /// The world pose that the entity's `Transform` is relative to.
    pub(crate) fn parent_pose(self) -> Pose {
        self.parent().map_or(Pose::IDENTITY, Self::pose)
    }

    fn components(self) -> impl Iterator<Item = Component> {
        self.record.components.iter().map(move |&(column, row)| self.scene.columns.cloned(column, row))
    }
}

impl std::fmt::Debug for EntityRef<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:?} ({})", self.name(), self.uuid())
    }
}
