//! The GPU lists that carry work between passes. `shaders/visibility/work.glsl` declares them for the shaders.

use bytemuck::{Pod, Zeroable};
use vulkano::format::Format;

use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Recorder, TexelBuffer, with_headroom};

/// The lists of triangles that the small-triangle pass hands to later passes.
#[derive(Clone, Copy)]
pub(super) enum TriangleList {
    Medium,
    Huge,
    Hardware,
    Masked,
    Blended,
}

const LISTS: u64 = 5;
const _: () = assert!(TriangleList::Blended as u64 + 1 == LISTS);
/// The size of one set of indirect arguments.
pub(super) const ARGUMENT_BYTES: u64 = 16;
/// The offset of the indirect arguments of the culling and small-triangle passes.
pub(super) const MAIN_ARGUMENTS: u64 = LISTS * ARGUMENT_BYTES;
const COUNTER_BYTES: u64 = 128;
const _: () = assert!(size_of::<BatchCounts>() as u64 <= COUNTER_BYTES);

impl TriangleList {
    /// The offset of this list's indirect arguments.
    pub fn arguments(self) -> u64 {
        self as u64 * ARGUMENT_BYTES
    }
}

/// The first counters of a batch, which come back to the CPU.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BatchCounts {
    pub(super) packets: u32,
    pub triangles: u32,
    phases: [PhaseCounts; 2],
    meshlet_packets: u32,
    pub(super) ties: u32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct PhaseCounts {
    jobs: u32,
    meshlet_candidates: u32,
}

impl BatchCounts {
    pub fn meshlet_candidates(&self) -> u64 {
        self.phases.iter().map(|phase| u64::from(phase.meshlet_candidates)).sum()
    }

    /// The meshlet capacity that the batch would have needed not to overflow.
    pub(super) fn demand(&self) -> u32 {
        self.phases.iter().map(|phase| phase.jobs).fold(self.meshlet_packets, u32::max)
    }
}

/// The most packets that the lists can hold on this device. Beyond 2^25 a dispatch would be too large.
pub(crate) fn max_packets(gpu: &Gpu) -> u32 {
    (gpu.limits().max_storage_buffer_range / (4 * LISTS as u32)).min(1 << 25)
}

/// How long the lists must be for one batch.
#[derive(Clone, Copy)]
pub(super) struct ListLengths {
    pub packets: u32,
    pub jobs: u32,
    pub instances: u32,
    pub views: u32,
}

pub(super) struct WorkLists {
    pub counters: Buffer,
    pub arguments: Buffer,
    /// Picking and overlays read the camera's packets in later frames, so other views have a separate list.
    pub camera_packets: TexelBuffer,
    other_packets: TexelBuffer,
    marks: Buffer,
    lists: Buffer,
    jobs: Buffer,
    deferred_instances: Buffer,
    fallbacks: Buffer,
}

impl WorkLists {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            counters: gpu.buffer(COUNTER_BYTES)?,
            arguments: gpu.buffer(MAIN_ARGUMENTS + ARGUMENT_BYTES)?,
            camera_packets: gpu.buffer(0)?.texels(Format::R32G32_UINT)?,
            other_packets: gpu.buffer(0)?.texels(Format::R32G32_UINT)?,
            marks: gpu.buffer(0)?,
            lists: gpu.buffer(0)?,
            jobs: gpu.buffer(0)?,
            deferred_instances: gpu.buffer(0)?,
            fallbacks: gpu.buffer(0)?,
        })
    }

    /// Grows the lists if need be, empties them and binds them.
    pub fn begin(&mut self, rec: &mut Recorder, lengths: ListLengths, is_camera: bool) -> Result<()> {
        let gpu = rec.gpu();
        let grow = |buffer: &mut Buffer, bytes: u64| -> Result<()> {
            if buffer.bytes() < bytes {
                let limit = u64::from(gpu.limits().max_storage_buffer_range) & !15;
                *buffer = gpu.buffer(with_headroom(bytes.max(1 << 16)).min(limit))?;
            }
            Ok(())
        };
        let [packets, jobs, instances, views] =
            [lengths.packets, lengths.jobs, lengths.instances, lengths.views].map(u64::from);
        let packet_list = if is_camera { &mut self.camera_packets } else { &mut self.other_packets };
        let mut packet_buffer = packet_list.buffer().clone();
        grow(&mut packet_buffer, 8 * packets)?;
        if packet_buffer.bytes() != packet_list.buffer().bytes() {
            *packet_list = packet_buffer.texels(Format::R32G32_UINT)?;
        }
        grow(&mut self.marks, 4 * packets)?;
        grow(&mut self.lists, 4 * LISTS * packets)?;
        grow(&mut self.jobs, 2 * 8 * jobs)?;
        grow(&mut self.deferred_instances, 4 * instances)?;
        grow(&mut self.fallbacks, (instances * views).div_ceil(32) * 4)?;

        rec.fill(&self.counters, 0);
        rec.fill(&self.fallbacks, 0);
        rec.bind("Counters", &self.counters);
        rec.bind("Arguments", &self.arguments);
        rec.bind("Packets", packet_list.buffer());
        rec.bind("visibility_packets", &*packet_list);
        rec.bind("PacketMarks", &self.marks);
        rec.bind("PacketLists", &self.lists);
        rec.bind("Jobs", &self.jobs);
        rec.bind("DeferredInstances", &self.deferred_instances);
        rec.bind("Fallbacks", &self.fallbacks);
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        let small = [&self.counters, &self.arguments, &self.deferred_instances, &self.fallbacks];
        [self.camera_packets.buffer(), self.other_packets.buffer(), &self.marks, &self.lists, &self.jobs]
            .into_iter()
            .chain(small)
            .map(Buffer::bytes)
            .sum()
    }
}
