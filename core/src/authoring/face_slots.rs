//! Keeps a block's `materials` and `face_materials` in step when a face is painted. The editor and the merge share it.
//!
//! Faces with equal materials share a slot, and a slot that nothing uses is freed. A slot keeps its number if anything
//! that we do not understand refers to it.

use crate::format::json::Json;
use crate::level::component::{FaceId, FaceMaterial};
use crate::limits::BLOCK_MATERIALS;

/// Every slot is in use.
#[derive(Clone, Copy, Debug)]
pub(super) struct NoFreeSlot;

/// A block's slots. A material is an `M`, so that the merge can hold it as JSON, with its unknown keys.
pub(super) struct FaceSlots<M> {
    pub materials: Vec<M>,
    pub entries: Vec<FaceMaterial>,
    /// The slots that must stay as they are, beside those of orphans and of faces that a box does not have.
    pub pinned_slots: Vec<u32>,
    /// How many entries, from the first, must keep their places, because unknown keys are stored by index.
    pub pinned_entries: usize,
}

/// The slots that the groups in this value of `surface_groups` use. They are the original engine's.
pub(super) fn slots_of_groups(groups: Option<&Json>) -> Vec<u32> {
    let groups = groups.map(Json::items).unwrap_or_default();
    groups.iter().filter_map(|group| group.get("slot")?.number()).collect()
}

impl<M: PartialEq> FaceSlots<M> {
    fn entry(&self, face: FaceId) -> Option<&FaceMaterial> {
        self.entries.iter().find(|entry| entry.face == face.0)
    }

    /// The face's own material.
    fn material(&self, face: FaceId) -> Option<&M> {
        self.materials.get(self.entry(face)?.index()?)
    }

    /// Gives the face its own material or, with `None`, the block's. After an error the slots must be discarded.
    pub fn paint(&mut self, face: FaceId, material: Option<M>) -> Result<(), NoFreeSlot> {
        if self.material(face) == material.as_ref() {
            return Ok(());
        }
        // The face lets go of its slot first, so that a material that only it has is changed in place.
        self.point_at(face, 0);
        match material {
            Some(material) => {
                let slot = self.slot_for(material)?;
                if self.entry(face).is_none() {
                    let later = self.entries.iter().position(|entry| entry.face > face.0);
                    let place = later.unwrap_or(self.entries.len()).max(self.pinned_entries);
                    self.entries.insert(place, FaceMaterial { face: face.0, slot, provenance: Vec::new() });
                }
                self.point_at(face, slot);
            }
            None => {
                let unpinned = self.entries.split_off(self.pinned_entries);
                self.entries.extend(unpinned.into_iter().filter(|entry| entry.face != face.0));
            }
        }
        self.free_unused();
        Ok(())
    }

    /// Gives all these faces the block's material, in one pass.
    pub fn clear(&mut self, is_cleared: impl Fn(FaceId) -> bool) {
        let is_painted = |entry: &FaceMaterial| entry.slot > 0 && is_cleared(FaceId(entry.face));
        if !self.entries.iter().any(is_painted) {
            return;
        }
        let unpinned = self.entries.split_off(self.pinned_entries);
        self.entries.iter_mut().filter(|entry| is_painted(entry)).for_each(|entry| entry.slot = 0);
        self.entries.extend(unpinned.into_iter().filter(|entry| !is_painted(entry)));
        self.free_unused();
    }

    fn is_pinned(&self, slot: u32) -> bool {
        self.pinned_slots.contains(&slot) || self.entries.iter().any(|entry| entry.slot == slot && !entry.is_on_box())
    }

    fn is_used(&self, slot: u32) -> bool {
        self.pinned_slots.contains(&slot) || self.entries.iter().any(|entry| entry.slot == slot)
    }

    fn point_at(&mut self, face: FaceId, slot: u32) {
        for entry in self.entries.iter_mut().filter(|entry| entry.face == face.0) {
            entry.slot = slot;
        }
    }

    /// The slot that holds an equal material, or else an unused one, or else a new one.
    fn slot_for(&mut self, material: M) -> Result<u32, NoFreeSlot> {
        if let Some(index) = self.materials.iter().position(|held| *held == material) {
            return Ok(index as u32 + 1);
        }
        let count = self.materials.len();
        if let Some(slot) = (1..=count as u32).find(|&slot| !self.is_used(slot)) {
            self.materials[slot as usize - 1] = material;
            return Ok(slot);
        }
        if count >= BLOCK_MATERIALS {
            return Err(NoFreeSlot);
        }
        self.materials.push(material);
        Ok(count as u32 + 1)
    }

    /// Removes the unused slots above the last pinned one. Those below it wait to be used again.
    fn free_unused(&mut self) {
        for slot in (1..=self.materials.len() as u32).rev() {
            if self.is_pinned(slot) {
                return;
            }
            if !self.is_used(slot) {
                self.materials.remove(slot as usize - 1);
                for entry in self.entries.iter_mut().filter(|entry| entry.slot > slot) {
                    entry.slot -= 1;
                }
            }
        }
    }
}
