//! The lists that carry work between passes. `shaders/visibility/work.glsl` has the other half.

use bytemuck::{Pod, Zeroable};
use vulkano::format::Format;

use crate::error::Result;
use crate::gpu::{Buffer, Gpu, Recorder, Texels, with_headroom};

/// The triangles that the small-triangle pass leaves to others.
#[derive(Clone, Copy)]
pub(super) enum List {
    Medium,
    Huge,
    Hardware,
    Masked,
    Blended,
}

const LISTS: u64 = 5;
/// The size of one set of indirect arguments.
const ARGUMENT_BYTES: u64 = 16;
/// Where the arguments of the culling and small-triangle passes lie.
pub(super) const MAIN_ARGUMENTS: u64 = LISTS * ARGUMENT_BYTES;
const COUNTER_BYTES: u64 = 128;

impl List {
    pub fn arguments(self) -> u64 {
        self as u64 * ARGUMENT_BYTES
    }
}

/// The first counters of a batch, which come back to the CPU.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Counts {
    pub(super) packets: u32,
    pub triangles: u32,
    phases: [PhaseCounts; 2],
    detail_packets: u32,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct PhaseCounts {
    jobs: u32,
    cluster_candidates: u32,
}

impl Counts {
    pub fn cluster_candidates(&self) -> u64 {
        self.phases.iter().map(|phase| u64::from(phase.cluster_candidates)).sum()
    }

    /// The detail capacity that would have held everything that was asked for.
    pub(super) fn demand(&self) -> u32 {
        self.phases.iter().map(|phase| phase.jobs).fold(self.detail_packets, u32::max)
    }
}

/// The most packets that the lists can hold on this device. Beyond 2^25 a dispatch would be too large.
pub(crate) fn most_packets(gpu: &Gpu) -> u32 {
    (gpu.limits().max_storage_buffer_range / (4 * LISTS as u32)).min(1 << 25)
}

/// How long the lists must be for one batch.
#[derive(Clone, Copy)]
pub(super) struct Lengths {
    pub packets: u32,
    pub jobs: u32,
    pub instances: u32,
    pub views: u32,
}

pub(super) struct WorkLists {
    pub counters: Buffer,
    pub arguments: Buffer,
    /// Picking and overlays read the camera's packets in later frames, so other views leave them alone.
    pub camera_packets: Texels,
    other_packets: Texels,
    marks: Buffer,
    lists: Buffer,
    jobs: Buffer,
    deferred_instances: Buffer,
    rescued: Buffer,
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
            rescued: gpu.buffer(0)?,
        })
    }

    /// Grows the lists if need be, empties them and binds them.
    pub fn begin(&mut self, rec: &mut Recorder, lengths: Lengths, is_camera: bool) -> Result<()> {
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
        grow(&mut self.rescued, (instances * views).div_ceil(32) * 4)?;

        rec.fill(&self.counters, 0);
        rec.fill(&self.rescued, 0);
        rec.bind("Counters", &self.counters);
        rec.bind("Arguments", &self.arguments);
        rec.bind("Packets", packet_list.buffer());
        rec.bind("visibility_packets", &*packet_list);
        rec.bind("PacketMarks", &self.marks);
        rec.bind("PacketLists", &self.lists);
        rec.bind("Jobs", &self.jobs);
        rec.bind("DeferredInstances", &self.deferred_instances);
        rec.bind("Rescued", &self.rescued);
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        let small = [&self.counters, &self.arguments, &self.deferred_instances, &self.rescued];
        [self.camera_packets.buffer(), self.other_packets.buffer(), &self.marks, &self.lists, &self.jobs]
            .into_iter()
            .chain(small)
            .map(Buffer::bytes)
            .sum()
    }
}
