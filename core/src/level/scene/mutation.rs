//! The primitive operations that change a scene. They validate nothing: the caller must have checked the change.

use std::any::Any;

use super::children::Children;
use super::{ComponentRows, EntityRecord, Placement, Scene, WorldPose};
use crate::level::column::ColumnRow;
use crate::level::component::{ColumnId, Component, ComponentKind, ComponentType, Transform};
use crate::level::entity::Entity;
use crate::level::slot::Slot;
use crate::level::stamp::{Birth, Stamp};

impl Scene {
    /// Puts an entity in a slot, or empties the slot. Returns the entity that was there, and how it was stored.
    ///
    /// The slot may be one past the end. A replacement must have the same UUID, and a new entity an unused one. The
    /// entity's parent must exist. An entity that is removed must have no children.
    pub(crate) fn put(&mut self, slot: Slot, entity: Option<Entity>) -> (Option<Entity>, Placement) {
        self.put_with_birth(slot, entity, None)
    }

    /// Like [`put`](Self::put). `birth` is for an entity that comes back into an empty slot.
    pub(super) fn put_with_birth(
        &mut self,
        slot: Slot,
        entity: Option<Entity>,
        birth: Option<Birth>,
    ) -> (Option<Entity>, Placement) {
        debug_assert!(slot <= self.next_slot(), "slot {slot} is more than one past the end");
        if slot == self.next_slot() {
            self.add_empty_slot();
        }
        let old = self.at_slot(slot).map(|old| old.to_entity());
        match (&old, &entity) {
            (Some(old), Some(new)) => {
                debug_assert_eq!(old.uuid, new.uuid, "the entity in slot {slot} changes its UUID")
            }
            (_, None) => debug_assert!(self.children[slot].is_empty(), "the entity in slot {slot} still has children"),
            (None, Some(new)) => debug_assert!(self.index.get(new.uuid).is_none(), "{} is in use", new.uuid),
        }
        let stamp = Stamp::fresh();
        let mut placement = Placement {
            stamp: std::mem::replace(&mut self.stamps[slot], stamp),
            appearance_stamp: std::mem::replace(&mut self.appearance_stamps[slot], stamp),
            removed: None,
        };
        match (&old, entity) {
            (Some(old), Some(new)) if has_same_structure(old, &new) => {
                if old.name != new.name {
                    self.rename(slot, &new.name);
                    self.hierarchy_stamp = stamp;
                }
                self.overwrite(slot, old, new);
            }
            (_, entity) => {
                placement.removed = self.remove(slot);
                let birth = placement.birth().or(birth).unwrap_or(Birth::at(stamp));
                if let Some(entity) = entity {
                    self.insert(slot, entity, birth);
                }
                self.hierarchy_stamp = stamp;
            }
        }
        (old, placement)
    }

    pub(super) fn add_empty_slot(&mut self) {
        self.records.push(None);
        self.children.push(Children::default());
        self.world_poses.push(WorldPose::default());
        self.stamps.push(Stamp::NONE);
        self.appearance_stamps.push(Stamp::NONE);
    }

    /// Replaces a component of the entity in `slot`. The column and the row must be those of that entity's `T`.
    #[inline]
    pub(crate) fn set_component<T: ComponentType>(
        &mut self,
        slot: Slot,
        (column, row): (ColumnId, ColumnRow),
        value: T,
    ) {
        debug_assert_eq!(self.occupied_slot(slot).record.row(column), Some(row), "the row is not this entity's");
        if changes_appearance(&value, || T::at(&self.columns, column, row)) {
            self.appearance_stamps[slot] = Stamp::fresh();
        }
        value.store(&mut self.columns, column, row);
        if T::KIND == ComponentKind::Transform {
            self.moved.push(slot);
        } else {
            self.stamps[slot] = Stamp::fresh();
        }
    }

    /// Replaces the entity's component of this type, if it has one and that differs.
    #[inline]
    pub(crate) fn replace_component<T: ComponentType>(&mut self, slot: Slot, value: T) {
        let found = self.at_slot(slot).and_then(|entity| entity.locate::<T>());
        if let Some((place, _)) = found.filter(|(_, old)| !value.is_same_as(old)) {
            self.set_component(slot, place, value);
        }
    }

    /// Nothing else depends on a name, so the entity's descendants are left alone.
    fn rename(&mut self, slot: Slot, name: &str) {
        let Some(record) = &mut self.records[slot] else { return };
        self.names.remove(&record.name, slot);
        self.names.insert(name, slot);
        record.name = name.to_owned();
    }

    /// Replaces only the values of the components, in their existing rows.
    fn overwrite(&mut self, slot: Slot, old: &Entity, new: Entity) {
        if old.get::<Transform>().map(Transform::pose) != new.get::<Transform>().map(Transform::pose) {
            self.moved.push(slot);
        }
        let rows = self.occupied_slot(slot).record.components.clone();
        for (component, (column, row)) in new.components.into_iter().zip(rows) {
            self.columns.set(column, row, component);
        }
    }

    fn insert(&mut self, slot: Slot, entity: Entity, birth: Birth) {
        let Entity { uuid, name, parent, components, unknown } = entity;
        let parent = parent.map(|parent| self.index.get(parent).expect("the parent was checked"));
        if let Some(parent) = parent {
            self.change_children(parent, (slot, birth), |children, is_earlier| children.insert(slot, is_earlier));
        }
        let components = components.into_iter().map(|component| self.columns.push(slot, component)).collect();
        self.names.insert(&name, slot);
        self.records[slot] = Some(EntityRecord { uuid, name, parent, birth, components, unknown });
        self.index.insert(uuid, slot);
        self.count += 1;
        self.moved.push(slot);
    }

    /// Empties the slot, and returns the birth and the rows of the entity that was there. That entity's children keep
    /// their links to the slot.
    fn remove(&mut self, slot: Slot) -> Option<(Birth, ComponentRows)> {
        let &EntityRecord { parent, birth, .. } = self.records[slot].as_ref()?;
        if let Some(parent) = parent {
            let removed =
                self.change_children(parent, (slot, birth), |children, is_earlier| children.remove(is_earlier));
            debug_assert_eq!(removed, slot, "the parent does not list this child");
        }
        let record = self.records[slot].take()?;
        for &(column, row) in &record.components {
            // Another entity's component takes over the row, so that entity's record must point at its new row.
            if let Some(owner) = self.columns.swap_remove(column, row) {
                self.point_at_row(owner, column, row);
            }
        }
        self.index.remove(record.uuid);
        self.names.remove(&record.name, slot);
        self.count -= 1;
        Some((record.birth, record.components))
    }

    /// `change` gets the parent's children, and a test for whether one of them comes before this child.
    fn change_children<T>(
        &mut self,
        parent: Slot,
        (slot, birth): (Slot, Birth),
        change: impl FnOnce(&mut Children, &dyn Fn(Slot) -> bool) -> T,
    ) -> T {
        let mut children = std::mem::take(&mut self.children[parent]);
        let order = self.creation_order(slot, birth);
        let result = change(&mut children, &|sibling| {
            self.creation_order(sibling, self.occupied_slot(sibling).record.birth) < order
        });
        self.children[parent] = children;
        result
    }

    /// Records that a component of the entity in `slot` has moved to `row`.
    pub(super) fn point_at_row(&mut self, slot: Slot, column: ColumnId, row: ColumnRow) {
        let Some(record) = &mut self.records[slot] else { return };
        for (own_column, own_row) in &mut record.components {
            if *own_column == column {
                *own_row = row;
            }
        }
    }
}

/// Whether a new value may change how its entity is drawn or what is solid of it, other than by moving it.
#[inline]
fn changes_appearance<'a, T: ComponentType>(new: &T, old: impl FnOnce() -> Option<&'a T>) -> bool {
    let scale = |value: &T| (value as &dyn Any).downcast_ref::<Transform>().map(|transform| transform.scale);
    match T::KIND {
        ComponentKind::Transform => old().and_then(scale) != scale(new),
        // These change in every step of what moves. Physics reads its own again whenever their entity changes.
        ComponentKind::RigidBody | ComponentKind::Walker | ComponentKind::Flyer | ComponentKind::Game => false,
        _ => true,
    }
}

/// Whether only the name and the values of components differ.
fn has_same_structure(old: &Entity, new: &Entity) -> bool {
    old.parent == new.parent
        && old.unknown == new.unknown
        && old.components.iter().map(Component::type_name).eq(new.components.iter().map(Component::type_name))
}
