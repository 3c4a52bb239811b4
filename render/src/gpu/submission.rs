//! Submitting recorded commands, waiting for them, and reading their timestamps.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::vk;
use jarvig_core::internal::task::lock;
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

/// The Vulkan objects that one submission needs. They are reused once it has finished.
pub(super) struct SubmitContext {
    pub staging: HostBuffer,
    /// More staging buffers, kept from frames that filled the first. Allocating host memory takes a driver
    /// milliseconds.
    pub spare_staging: Vec<HostBuffer>,
    pub command_buffer: CommandPoolAlloc,
    pub command_pool: CommandPool,
    pub descriptors: DescriptorPool,
    pub timestamps: Arc<QueryPool>,
    /// The timestamps are copied here, since querying them from lavapipe would also wait for every later frame.
    pub ticks: HostBuffer,
    fence: Fence,
}

impl SubmitContext {
    pub const STAGING_BYTES: u64 = 1 << 20;
    pub const MAX_SPARE_STAGING: usize = 15;
    pub const TIMESTAMPS: u32 = 256;

    /// An idle context, or else a new one. The caller has the only access to it.
    pub fn take(gpu: &Gpu) -> Result<Self> {
        if let Some(context) = lock(&gpu.shared.idle_contexts).pop() {
            return Ok(context);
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

/// A pool that is large enough for any sets that have `count` descriptors in total.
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

/// Submitted commands. It keeps their resources alive, and dropping it waits for them.
pub(crate) struct Submission {
    gpu: Gpu,
    /// `None` once the context has been returned to the device's idle list.
    context: Option<SubmitContext>,
    commands: Vec<Command>,
    _new_images: Vec<Arc<vulkano::image::Image>>,
    /// The pass that begins at each timestamp but the last.
    passes: Vec<&'static str>,
    finished: Arc<AtomicBool>,
}

impl Submission {
    pub(super) fn start(
        gpu: Gpu,
        mut context: SubmitContext,
        commands: Vec<Command>,
        finished: Arc<AtomicBool>,
    ) -> Result<Self> {
        let mut descriptors = 0;
        for command in &commands {
            if let Command::Run { pipeline, .. } = command {
                descriptors += pipeline.wait()?.bindings.len().max(1) as u32;
            }
        }
        if descriptors > context.descriptors.max_sets() {
            context.descriptors = descriptor_pool(&gpu, descriptors.next_power_of_two())?;
        }

        let mut waiting_images = lock(&gpu.shared.new_images);
        let new_images: Vec<_> = waiting_images.iter().filter_map(std::sync::Weak::upgrade).collect();
        let passes = Encoder::encode(&gpu, &context, &new_images, &commands)?;
        let command_buffers = [context.command_buffer.handle()];
        let info = vk::SubmitInfo::default().command_buffers(&command_buffers);
        let submit = gpu.device().fns().v1_0.queue_submit;
        // SAFETY: the context's last submission has finished, so its fence is not in use. `encode` has ended the
        // command buffer. The guard gives exclusive access to the queue. The `Submission` that is returned owns every
        // resource of the commands until the fence has signalled.
        unsafe {
            context.fence.reset()?;
            gpu.queue().with(|_guard| submit(gpu.queue().handle(), 1, &info, context.fence.handle())).result()?;
        }
        waiting_images.clear();
        drop(waiting_images);
        Ok(Self { gpu, context: Some(context), commands, _new_images: new_images, passes, finished })
    }

    pub fn draw_calls(&self) -> u32 {
        self.work().filter(|work| matches!(work, Work::DrawIndirect { .. })).count() as u32
    }

    pub fn dispatches(&self) -> u32 {
        self.work().count() as u32 - self.draw_calls()
    }

    /// Whether [`Self::finish`] would return at once.
    pub fn has_run(&self) -> bool {
        self.context.as_ref().is_none_or(|context| context.fence.is_signaled().unwrap_or(true))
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
        let Some(context) = self.context.take() else { return Ok(Vec::new()) };
        context.fence.wait(None)?;
        self.finished.store(true, Ordering::Release);

        let mut times: Vec<(&'static str, f64)> = Vec::new();
        // SAFETY: the command that writes the buffer has finished, and the memory is coherent.
        let ticks = unsafe { context.ticks.memory().as_ref() }.as_chunks().0;
        let tick_ms = f64::from(self.gpu.limits().timestamp_period) * 1e-6;
        for (&name, span) in self.passes.iter().zip(ticks.windows(2)) {
            let start = u64::from_ne_bytes(span[0]);
            let end = u64::from_ne_bytes(span[1]);
            let ms = end.saturating_sub(start) as f64 * tick_ms;
            match times.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += ms,
                None => times.push((name, ms)),
            }
        }
        lock(&self.gpu.shared.idle_contexts).push(context);
        Ok(times)
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        // The wait fails only if the device is lost, and then nothing is in use any more.
        drop(self.retire());
    }
}
