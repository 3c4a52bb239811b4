//! The bodies, by slot and by rapier's handle. A step visits them in slot order, which here is their order in memory.

use rapier3d_f64::prelude::RigidBodyHandle;

use super::Body;
use crate::level::slot::Slot;
use crate::world::raycast::WorldBounds;

#[derive(Default)]
pub struct BodyStore {
    by_slot: Vec<Option<Box<Body>>>,
    /// By the index of a handle. The helpers of a joint have no slot.
    slots: Vec<Option<Slot>>,
}

fn index_of(handle: RigidBodyHandle) -> usize {
    handle.into_raw_parts().0 as usize
}

fn entry<T>(list: &mut Vec<Option<T>>, index: usize) -> &mut Option<T> {
    if index >= list.len() {
        list.resize_with(index + 1, || None);
    }
    &mut list[index]
}

impl BodyStore {
    #[inline]
    pub(super) fn get(&self, slot: Slot) -> Option<&Body> {
        self.by_slot.get(slot.index())?.as_deref()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, slot: Slot) -> Option<&mut Body> {
        self.by_slot.get_mut(slot.index())?.as_deref_mut()
    }

    #[inline]
    pub fn slot_of(&self, handle: RigidBodyHandle) -> Option<Slot> {
        *self.slots.get(index_of(handle))?
    }

    /// The regions that bodies have searched for static solids.
    pub fn known_regions(&self) -> impl Iterator<Item = WorldBounds> {
        self.by_slot.iter().flatten().map(|body| body.known_region).filter(|&region| region != WorldBounds::EMPTY)
    }

    pub(super) fn insert(&mut self, slot: Slot, body: Body) {
        *entry(&mut self.slots, index_of(body.handle)) = Some(slot);
        *entry(&mut self.by_slot, slot.index()) = Some(Box::new(body));
    }

    pub(super) fn remove(&mut self, slot: Slot) -> Option<Box<Body>> {
        let body = self.by_slot.get_mut(slot.index())?.take()?;
        self.slots[index_of(body.handle)] = None;
        Some(body)
    }
}
