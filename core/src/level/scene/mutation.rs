//! The few ways a scene changes. Callers have checked that the result is sound.

use smallvec::SmallVec;

use super::{EntityRecord, Scene, WorldPose};
use crate::level::column::ColumnRow;
use crate::level::component::{Component, ComponentKind, ComponentType, Transform};
use crate::level::entity::Entity;
use crate::level::slot::Slot;
use crate::level::stamp::{Birth, Stamp};

impl Scene {
    /// Puts an entity, or nothing, in a slot, and returns what was there. The slot may be one past the end.
    ///
    /// A slot that holds an entity keeps its UUID. A new parent must exist, and a removed entity has no children.
    pub(crate) fn put(&mut self, slot: Slot, entity: Option<Entity>) -> Option<Entity> {
        if slot == self.next_slot() {
            self.records.push(None);
            self.children.push(SmallVec::new());
            self.world_poses.push(WorldPose::default());
            self.stamps.push(Stamp::NONE);
        }
        let old = self.at_slot(slot).map(|old| old.to_entity());
        let stamp = Stamp::fresh();
        self.stamps[slot] = stamp;
        match (&old, entity) {
            (Some(old), Some(new)) if has_same_structure(old, &new) => self.overwrite(slot, old, new),
            (_, entity) => {
                let birth = self.remove(slot).unwrap_or(Birth::at(stamp));
                if let Some(entity) = entity {
                    self.insert(slot, entity, birth);
                }
                self.hierarchy_stamp = stamp;
            }
        }
        old
    }

    /// Replaces a component that the entity has.
    #[inline]
    pub(crate) fn set_component<T: ComponentType>(&mut self, slot: Slot, row: ColumnRow, value: T) {
        *T::column_mut(&mut self.columns).get_mut(row) = value;
        if T::KIND == ComponentKind::Transform {
            self.moved.push(slot);
        } else {
            self.stamps[slot] = Stamp::fresh();
        }
    }

    fn overwrite(&mut self, slot: Slot, old: &Entity, new: Entity) {
        if old.get::<Transform>().map(Transform::pose) != new.get::<Transform>().map(Transform::pose) {
            self.moved.push(slot);
        }
        let rows = self.occupied_slot(slot).record.components.clone();
        for (component, (_, row)) in new.components.into_iter().zip(rows) {
            self.columns.set(row, component);
        }
    }

    fn insert(&mut self, slot: Slot, entity: Entity, birth: Birth) {
        let Entity { uuid, name, parent, components, unknown } = entity;
        let parent = parent.map(|parent| self.index.get(parent).expect("the parent was checked"));
        if let Some(parent) = parent {
            let siblings = &mut self.children[parent];
            siblings.insert(siblings.partition_point(|&sibling| sibling < slot), slot);
        }
        let components = components.into_iter().map(|it| (it.kind(), self.columns.push(slot, it))).collect();
        self.records[slot] = Some(EntityRecord { uuid, name, parent, birth, components, unknown });
        self.index.insert(uuid, slot);
        self.count += 1;
        self.moved.push(slot);
    }

    /// Returns the birth of the entity that was there.
    fn remove(&mut self, slot: Slot) -> Option<Birth> {
        let record = self.records[slot].take()?;
        for &(kind, row) in &record.components {
            let Some(moved) = self.columns.swap_remove(kind, row) else { continue };
            let rows = self.records[moved].iter_mut().flat_map(|moved| &mut moved.components);
            rows.filter(|(held, _)| *held == kind).for_each(|(_, held_row)| *held_row = row);
        }
        if let Some(parent) = record.parent {
            let siblings = &mut self.children[parent];
            siblings.remove(siblings.partition_point(|&sibling| sibling < slot));
        }
        self.index.remove(record.uuid);
        self.count -= 1;
        Some(record.birth)
    }
}

/// Whether only the values of components differ.
fn has_same_structure(old: &Entity, new: &Entity) -> bool {
    old.name == new.name
        && old.parent == new.parent
        && old.unknown == new.unknown
        && old.components.iter().map(Component::kind).eq(new.components.iter().map(Component::kind))
}
