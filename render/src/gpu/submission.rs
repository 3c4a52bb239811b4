//! A recorded frame on its way through the GPU.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;
use vulkano::VulkanObject;
use vulkano::command_buffer::pool::{CommandBufferAllocateInfo, CommandPool, CommandPoolAlloc, CommandPoolCreateInfo};
use vulkano::descriptor_set::layout::DescriptorType;
use vulkano::descriptor_set::pool::{DescriptorPool, DescriptorPoolCreateInfo};
use vulkano::query::{QueryPool, QueryPoolCreateInfo, QueryType};
use vulkano::sync::fence::{Fence, FenceCreateInfo};

use super::Gpu;
use super::buffer::{HostAccess, HostBuffer};
use super::encoder::Encoder;
use super::recorder::{Command, Work};
use crate::error::Result;
use crate::sync::lock;

/// The Vulkan objects that one submission needs. They are reused once it has finished.
pub(super) struct Slot {
    pub staging: HostBuffer,
    /// More of the same size, kept from frames that filled it: making host memory takes a driver milliseconds.
    pub spare_staging: Vec<HostBuffer>,
    pub command_buffer: CommandPoolAlloc,
    pub command_pool: CommandPool,
    pub descriptors: DescriptorPool,
    pub timestamps: Arc<QueryPool>,
    /// The timestamps are copied here: asking lavapipe for them would wait for every later frame too.
    pub ticks: HostBuffer,
    fence: Fence,
}

impl Slot {
    pub const STAGING_BYTES: u64 = 1 << 20;
    pub const MOST_SPARE_STAGING: usize = 15;
    pub const TIMESTAMPS: u32 = 256;

    pub fn take(gpu: &Gpu) -> Result<Self> {
        if let Some(slot) = lock(&gpu.0.idle_slots).pop() {
            return Ok(slot);
        }
        let device = gpu.device();
        let queue_family_index = gpu.queue().queue_family_index();
        let command_pool =
            CommandPool::new(device.clone(), CommandPoolCreateInfo { queue_family_index, ..Default::default() })?;
        let one = CommandBufferAllocateInfo { command_buffer_count: 1, ..Default::default() };
        let command_buffer = command_pool.allocate_command_buffers(one)?.next().expect("one was asked for");
        let queries = QueryPoolCreateInfo {
            query_count: Self::TIMESTAMPS,
            ..QueryPoolCreateInfo::query_type(QueryType::Timestamp)
        };
        Ok(Self {
            staging: gpu.host_buffer(Self::STAGING_BYTES, HostAccess::Constants)?,
            spare_staging: Vec::new(),
            command_buffer,
            command_pool,
            descriptors: descriptor_pool(gpu, 512)?,
            timestamps: QueryPool::new(device.clone(), queries)?,
            ticks: gpu.host_buffer(8 * u64::from(Self::TIMESTAMPS), HostAccess::Download)?,
            fence: Fence::new(device.clone(), FenceCreateInfo::default())?,
        })
    }
}

/// A pool that holds any sets with `count` descriptors between them.
fn descriptor_pool(gpu: &Gpu, count: u32) -> Result<DescriptorPool> {
    use DescriptorType::*;
    let kinds = [
        Sampler,
        CombinedImageSampler,
        SampledImage,
        StorageImage,
        UniformTexelBuffer,
        StorageTexelBuffer,
        UniformBuffer,
        StorageBuffer,
    ];
    let pool_sizes = kinds.into_iter().map(|kind| (kind, count)).collect();
    let info = DescriptorPoolCreateInfo { max_sets: count, pool_sizes, ..Default::default() };
    Ok(DescriptorPool::new(gpu.device().clone(), info)?)
}

/// Submitted commands. It keeps all that they use alive, and waits for them when dropped.
pub(crate) struct Submission {
    gpu: Gpu,
    /// `None` once it has gone back to the device's idle slots.
    slot: Option<Slot>,
    commands: Vec<Command>,
    _new_images: Vec<Arc<vulkano::image::Image>>,
    /// The pass that begins at each timestamp but the last.
    passes: Vec<&'static str>,
    finished: Arc<AtomicBool>,
}

impl Submission {
    pub(super) fn start(gpu: Gpu, mut slot: Slot, commands: Vec<Command>, finished: Arc<AtomicBool>) -> Result<Self> {
        let mut descriptors = 0;
        for command in &commands {
            if let Command::Run { pipeline, .. } = command {
                descriptors += pipeline.wait()?.bindings.len().max(1) as u32;
            }
        }
        if descriptors > slot.descriptors.max_sets() {
            slot.descriptors = descriptor_pool(&gpu, descriptors.next_power_of_two())?;
        }

        let mut waiting_images = lock(&gpu.0.new_images);
        let new_images: Vec<_> = waiting_images.iter().filter_map(std::sync::Weak::upgrade).collect();
        let passes = Encoder::encode(&gpu, &slot, &new_images, &commands)?;
        let command_buffers = [slot.command_buffer.handle()];
        let info = vk::SubmitInfo::default().command_buffers(&command_buffers);
        let submit = gpu.device().fns().v1_0.queue_submit;
        // SAFETY: the slot is idle, so its fence is not in use. The guard gives us the queue alone, and the
        // submission that we return owns all that the commands name until the fence has signalled.
        unsafe {
            slot.fence.reset()?;
            gpu.queue().with(|_guard| submit(gpu.queue().handle(), 1, &info, slot.fence.handle())).result()?;
        }
        waiting_images.clear();
        drop(waiting_images);
        Ok(Self { gpu, slot: Some(slot), commands, _new_images: new_images, passes, finished })
    }

    pub fn draw_calls(&self) -> u32 {
        self.work().filter(|work| matches!(work, Work::DrawIndirect { .. })).count() as u32
    }

    pub fn dispatches(&self) -> u32 {
        self.work().count() as u32 - self.draw_calls()
    }

    /// Whether [`Self::finish`] would return at once.
    pub fn has_run(&self) -> bool {
        self.slot.as_ref().is_none_or(|slot| slot.fence.is_signaled().unwrap_or(true))
    }

    /// Waits for the commands, and gives the milliseconds of each named pass.
    pub fn finish(mut self) -> Result<Vec<(&'static str, f64)>> {
        self.retire()
    }

    fn work(&self) -> impl Iterator<Item = &Work> {
        self.commands.iter().filter_map(|command| match command {
            Command::Run { work, .. } => Some(work),
            _ => None,
        })
    }

    fn retire(&mut self) -> Result<Vec<(&'static str, f64)>> {
        let Some(slot) = self.slot.take() else { return Ok(Vec::new()) };
        slot.fence.wait(None)?;
        self.finished.store(true, Ordering::Release);

        let mut times: Vec<(&'static str, f64)> = Vec::new();
        // SAFETY: the command that writes the buffer has finished, and the memory is coherent.
        let ticks = unsafe { slot.ticks.memory().as_ref() }.as_chunks().0;
        let tick_ms = f64::from(self.gpu.limits().timestamp_period) * 1e-6;
        for (&name, span) in self.passes.iter().zip(ticks.windows(2)) {
            let ms = u64::from_ne_bytes(span[1]).saturating_sub(u64::from_ne_bytes(span[0])) as f64 * tick_ms;
            match times.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += ms,
                None => times.push((name, ms)),
            }
        }
        lock(&self.gpu.0.idle_slots).push(slot);
        Ok(times)
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        // The wait fails only if the device is lost, and then nothing is in use any more.
        drop(self.retire());
    }
}
