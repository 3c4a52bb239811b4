//! Taking changes back as if they had never been made.
//!
//! Undo restores what a file holds. A rollback also restores what only a running program sees: handles, the order of
//! the columns, stamps, and the number of slots.

use super::{ComponentRows, Scene};
use crate::level::entity::Entity;
use crate::level::slot::Slot;
use crate::level::stamp::{Birth, Stamp};

/// How a slot's entity was stored before [`Scene::put`] replaced it.
pub(crate) struct Placement {
    pub(super) stamp: Stamp,
    pub(super) appearance_stamp: Stamp,
    /// `None` if the slot was empty, or its entity was overwritten in its own rows.
    pub(super) removed: Option<(Birth, ComponentRows)>,
}

impl Placement {
    pub(super) fn birth(&self) -> Option<Birth> {
        self.removed.as_ref().map(|&(birth, _)| birth)
    }
}

/// What a rollback restores that belongs to no one slot. It is valid until the poses are next updated.
#[derive(Clone, Copy)]
pub(crate) struct Savepoint {
    slot_count: usize,
    move_count: usize,
    hierarchy_stamp: Stamp,
}

impl Savepoint {
    /// Whether the scene had this slot, empty or not.
    pub fn had_slot(self, slot: Slot) -> bool {
        slot.index() < self.slot_count
    }
}

impl Scene {
    pub(crate) fn savepoint(&self) -> Savepoint {
        Savepoint {
            slot_count: self.records.len(),
            move_count: self.moved.len(),
            hierarchy_stamp: self.hierarchy_stamp,
        }
    }

    /// Reverts the latest [`put`](Self::put), given what it returned.
    pub(crate) fn revert_put(&mut self, slot: Slot, old: Option<Entity>, placement: Placement) {
        self.put_with_birth(slot, old, placement.birth());
        self.stamps[slot] = placement.stamp;
        self.appearance_stamps[slot] = placement.appearance_stamp;
        let Some((_, rows)) = placement.removed else { return };
        let record = self.records[slot].as_mut().expect("the entity was just put back");
        // Removing a component moved the last one of its column into its row, and putting it back appended it.
        let appended = std::mem::replace(&mut record.components, rows.clone());
        for ((column, row), (_, last_row)) in rows.into_iter().zip(appended) {
            if row != last_row {
                let owner = self.columns.swap(column, row, last_row);
                self.point_at_row(owner, column, last_row);
            }
        }
    }

    /// Completes a rollback. Every `put` since the savepoint must have been reverted.
    pub(crate) fn return_to(&mut self, savepoint: Savepoint) {
        while self.records.len() > savepoint.slot_count {
            let record = self.records.pop().flatten();
            debug_assert!(record.is_none(), "a new entity was not reverted");
            self.children.pop();
            self.world_poses.pop();
            self.stamps.pop();
            self.appearance_stamps.pop();
        }
        self.moved.truncate(savepoint.move_count);
        self.pending_poses = Default::default();
        self.hierarchy_stamp = savepoint.hierarchy_stamp;
    }
}
