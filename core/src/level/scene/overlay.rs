//! Entities that are added to a snapshot's copy of a scene, only to be drawn.

use super::{EntityRecord, Scene, WorldPose};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::slot::Slot;
use crate::level::stamp::{Birth, Stamp};

impl Scene {
    /// Puts an entity at a world pose, in a slot past the end. It has no parent there and is not found by its UUID,
    /// since adding to the index would copy a part of it in each frame. So this is only for a snapshot's copy.
    pub(crate) fn append_for_drawing(&mut self, slot: Slot, entity: &Entity, pose: Pose, stamp: Stamp) {
        debug_assert!(slot >= self.next_slot(), "slot {slot} is not past the end");
        while self.next_slot() <= slot {
            self.add_empty_slot();
        }
        self.records[slot] = Some(EntityRecord {
            uuid: entity.uuid,
            name: String::new(),
            parent: None,
            birth: Birth::at(stamp),
            components: entity.components.iter().map(|component| self.columns.push(slot, component.clone())).collect(),
            unknown: Default::default(),
        });
        self.world_poses[slot] = WorldPose { pose, depth: 0 };
        self.stamps[slot] = stamp;
        self.appearance_stamps[slot] = stamp;
        self.names.insert("", slot);
        self.count += 1;
    }
}
