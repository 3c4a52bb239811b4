//! The GPU lists that carry work between passes. `shaders/visibility/work.glsl` declares them for the shaders.

use bytemuck::{Pod, Zeroable};
use vulkano::format::Format;

use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Recorder, TexelBuffer, with_headroom};

/// The passes whose size only the GPU knows. The first three are draws.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    Hardware,
    Masked,
    Blended,
    Large,
    Instances,
    Meshlets,
    Small,
    Ties,
}

const DRAW_LISTS: u64 = Pass::Large as u64;
/// The counts come first, then the indirect arguments, and then the bits of the fallbacks.
const COUNT_BYTES: u64 = 128;
const _: () = assert!(size_of::<BatchCounts>() as u64 <= COUNT_BYTES);
const ARGUMENT_BYTES: u64 = 16;
/// The offset of the indirect arguments that `part.comp` writes.
pub(super) const PART_ARGUMENTS: u64 = Pass::Ties.arguments(2);
const FALLBACKS: u64 = PART_ARGUMENTS + ARGUMENT_BYTES;
/// Packet 0 is never used.
pub(super) const UNUSED_PACKETS: u32 = 1;
/// The most slices of large triangles beyond one for each packet.
pub(super) const MOST_SPARE_SLICES: u32 = 1 << 19;

impl Pass {
    /// The offset of its indirect arguments among the counters.
    pub const fn arguments(self, phase: u32) -> u64 {
        COUNT_BYTES + (2 * self as u64 + phase as u64) * ARGUMENT_BYTES
    }
}

/// The first counters of a batch, which come back to the CPU. Each pair is of the two phases.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BatchCounts {
    packets: [u32; 2],
    jobs: [u32; 2],
    pub triangles: u32,
    meshlet_candidates: u32,
    meshlet_packets: u32,
    pub(super) ties: u32,
}

impl BatchCounts {
    pub fn meshlet_candidates(&self) -> u64 {
        self.meshlet_candidates.into()
    }

    /// The packet capacity that the batch would have needed not to lose any.
    pub(super) fn packets(&self) -> u32 {
        self.packets.into_iter().fold(UNUSED_PACKETS, u32::saturating_add)
    }

    /// The meshlet capacity that the batch would have needed not to overflow.
    pub(super) fn demand(&self) -> u32 {
        self.jobs.into_iter().fold(self.meshlet_packets, u32::max)
    }
}

/// The most packets that the lists can hold on this device. Beyond 2^25 a dispatch would be too large.
pub(crate) fn max_packets(gpu: &Gpu) -> u32 {
    // The longest list is that of jobs. The rest is for the spare slices.
    gpu.most_elements(20).min(1 << 25)
}

/// How long the lists must be for one batch.
#[derive(Clone, Copy)]
pub(super) struct ListLengths {
    pub packets: u32,
    pub jobs: u32,
    pub spare_slices: u32,
    pub instances: u32,
    pub views: u32,
}

pub(super) struct WorkLists {
    pub counters: Buffer,
    /// Picking and overlays read the camera's packets in later frames, so other views have a separate list.
    pub camera_packets: TexelBuffer,
    other_packets: TexelBuffer,
    marks: Buffer,
    lists: Buffer,
    slices: Buffer,
    jobs: Buffer,
    deferred_instances: Buffer,
}

impl WorkLists {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            counters: gpu.buffer(0)?,
            camera_packets: gpu.buffer(0)?.texels(Format::R32G32_UINT)?,
            other_packets: gpu.buffer(0)?.texels(Format::R32G32_UINT)?,
            marks: gpu.buffer(0)?,
            lists: gpu.buffer(0)?,
            slices: gpu.buffer(0)?,
            jobs: gpu.buffer(0)?,
            deferred_instances: gpu.buffer(0)?,
        })
    }

    /// Grows the lists if need be, empties them and binds them.
    pub fn begin(&mut self, rec: &mut Recorder, lengths: ListLengths, is_camera: bool) -> Result<()> {
        let gpu = rec.gpu();
        let grow_up_to = |buffer: &mut Buffer, bytes: u64, limit: u64| -> Result<()> {
            if buffer.bytes() < bytes {
                gpu.check_storage(bytes)?;
                *buffer = gpu.buffer(with_headroom(bytes.max(1 << 16)).min(limit))?;
            }
            Ok(())
        };
        let grow = |buffer: &mut Buffer, bytes: u64| grow_up_to(buffer, bytes, gpu.most_storage_bytes());
        let [packets, jobs, spare_slices, instances, views] =
            [lengths.packets, lengths.jobs, lengths.spare_slices, lengths.instances, lengths.views].map(u64::from);
        let packet_list = if is_camera { &mut self.camera_packets } else { &mut self.other_packets };
        let mut packet_buffer = packet_list.buffer().clone();
        grow_up_to(&mut packet_buffer, 8 * packets, 8 * u64::from(max_packets(gpu)))?;
        if packet_buffer.bytes() != packet_list.buffer().bytes() {
            *packet_list = packet_buffer.texels(Format::R32G32_UINT)?;
        }
        grow(&mut self.marks, 4 * packets)?;
        grow(&mut self.lists, 4 * DRAW_LISTS * packets)?;
        grow(&mut self.slices, 8 * (packets + spare_slices))?;
        grow(&mut self.jobs, 2 * 8 * jobs)?;
        grow(&mut self.deferred_instances, 4 * instances)?;
        grow(&mut self.counters, FALLBACKS + (instances * views).div_ceil(32) * 4)?;

        rec.fill(&self.counters, 0);
        rec.bind("Counters", &self.counters);
        rec.bind("Packets", packet_list.buffer());
        rec.bind("visibility_packets", &*packet_list);
        rec.bind("PacketMarks", &self.marks);
        rec.bind("PacketLists", &self.lists);
        rec.bind("Slices", &self.slices);
        rec.bind("Jobs", &self.jobs);
        rec.bind("DeferredInstances", &self.deferred_instances);
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        let packets = [self.camera_packets.buffer(), self.other_packets.buffer()];
        let others = [&self.counters, &self.marks, &self.lists, &self.slices, &self.jobs, &self.deferred_instances];
        packets.into_iter().chain(others).map(Buffer::bytes).sum()
    }
}
