//! A set of entities that shaders can test.

use foldhash::HashSet;
use jarvig_core::internal::scene::Slot;
use jarvig_core::{EntityUuid, RenderSceneSnapshot};
use vulkano::format::Format;

use crate::error::Result;
use crate::gpu::{Gpu, Recorder, TexelBuffer};

/// The members are UUIDs, which survive delete and undo. The GPU gets one bit for the slot of each member.
pub(crate) struct EntitySet {
    listed: Vec<EntityUuid>,
    members: HashSet<EntityUuid>,
    bits: Vec<u32>,
    pub texels: TexelBuffer,
}

impl EntitySet {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let texels = gpu.buffer(0)?.texels(Format::R32_UINT)?;
        Ok(Self { listed: Vec::new(), members: HashSet::default(), bits: Vec::new(), texels })
    }

    pub fn listed(&self) -> &[EntityUuid] {
        &self.listed
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Replaces the members if `list` is given, and follows entities that were created or deleted. Returns whether any
    /// bit changed.
    pub fn update(
        &mut self,
        rec: &mut Recorder,
        snapshot: &RenderSceneSnapshot,
        list: Option<Vec<EntityUuid>>,
        changed_slots: &[Slot],
    ) -> Result<bool> {
        let is_stale = |&slot: &Slot| {
            let is_set = self.bits.get(slot.index() / 32).is_some_and(|word| word >> (slot.index() % 32) & 1 == 1);
            is_set != snapshot.uuid(slot).is_some_and(|uuid| self.members.contains(&uuid))
        };
        if let Some(list) = list.filter(|list| *list != self.listed) {
            self.members = list.iter().copied().collect();
            self.listed = list;
        } else if !self.bits.is_empty() && (self.is_empty() || !changed_slots.iter().any(is_stale)) {
            return Ok(false);
        }

        let mut bits = vec![0_u32; 4];
        for slot in self.listed.iter().filter_map(|&uuid| snapshot.slot_of(uuid)) {
            bits.resize(bits.len().max(slot.index() / 32 + 1), 0);
            bits[slot.index() / 32] |= 1 << (slot.index() % 32);
        }
        if bits == self.bits {
            return Ok(false);
        }
        self.texels = rec.gpu().buffer(size_of_val(&bits[..]) as u64)?.texels(Format::R32_UINT)?;
        rec.write(self.texels.buffer(), 0, &bits);
        self.bits = bits;
        Ok(true)
    }
}
