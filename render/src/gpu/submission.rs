//! Submitting recorded commands, waiting for them, and reading their timestamps.

use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use ash::vk;
use jarvig_core::internal::task::lock;
use vulkano::command_buffer::pool::{CommandBufferAllocateInfo, CommandPool, CommandPoolAlloc, CommandPoolCreateInfo};
use vulkano::descriptor_set::layout::DescriptorType;
use vulkano::descriptor_set::pool::{DescriptorPool, DescriptorPoolCreateInfo};
use vulkano::query::{QueryPool, QueryPoolCreateInfo, QueryResultFlags, QueryType};
use vulkano::sync::fence::{Fence, FenceCreateInfo};
use vulkano::{VulkanError, VulkanObject};

use super::Gpu;
use super::buffer::{Finished, HostAccess, HostBuffer};
use super::encoder::Encoder;
use super::recorder::{Command, Work};
use super::split::{PassCosts, Span, Splitter, totals};
use crate::error::Result;

/// The Vulkan objects that one recorder's commands need. They are reused once those have finished.
pub(super) struct SubmitContext {
    pub staging: HostBuffer,
    /// More staging buffers, kept from frames that filled the first. Allocating host memory takes a driver
    /// milliseconds.
    pub spare_staging: Vec<HostBuffer>,
    /// One for each time that the queue is submitted to.
    pub command_buffers: Vec<CommandPoolAlloc>,
    pub command_pool: CommandPool,
    pub descriptors: DescriptorPool,
    pub timestamps: Arc<QueryPool>,
    /// On a CPU the timestamps are copied here, since querying them from lavapipe would also wait for every later
    /// frame. A GPU is spared the copy.
    pub ticks: Option<HostBuffer>,
    fence: Fence,
}

impl SubmitContext {
    pub const STAGING_BYTES: u64 = 1 << 20;
    pub const MAX_SPARE_STAGING: usize = 15;
    const LEAST_TIMESTAMPS: u32 = 256;

    /// An idle context, or else a new one. The caller has the only access to it.
    pub fn take(gpu: &Gpu) -> Result<Self> {
        if let Some(context) = lock(&gpu.shared.idle_contexts).pop() {
            return Ok(context);
        }
        let device = gpu.device();
        let queue_family_index = gpu.queue().queue_family_index();
        let command_pool =
            CommandPool::new(device.clone(), CommandPoolCreateInfo { queue_family_index, ..Default::default() })?;
        let (timestamps, ticks) = timestamp_pool(gpu, Self::LEAST_TIMESTAMPS)?;
        Ok(Self {
            staging: gpu.host_buffer(Self::STAGING_BYTES, HostAccess::Constants)?,
            spare_staging: Vec::new(),
            command_buffers: Vec::new(),
            command_pool,
            descriptors: descriptor_pool(gpu, 512)?,
            timestamps,
            ticks,
            fence: Fence::new(device.clone(), FenceCreateInfo::default())?,
        })
    }

    fn reserve(&mut self, gpu: &Gpu, descriptors: u32, submissions: usize, timestamps: u32) -> Result<()> {
        if descriptors > self.descriptors.max_sets() {
            self.descriptors = descriptor_pool(gpu, descriptors.next_power_of_two())?;
        }
        if submissions > self.command_buffers.len() {
            let command_buffer_count = (submissions - self.command_buffers.len()) as u32;
            let more = CommandBufferAllocateInfo { command_buffer_count, ..Default::default() };
            self.command_buffers.extend(self.command_pool.allocate_command_buffers(more)?);
        }
        if timestamps > self.timestamps.query_count() {
            (self.timestamps, self.ticks) = timestamp_pool(gpu, timestamps.next_power_of_two())?;
        }
        Ok(())
    }

    /// The fence must have signalled. `None` if the driver gives none, or none that could be true.
    fn read_timestamps(&self, count: u32) -> Option<Vec<u64>> {
        let mut ticks = vec![0; count as usize];
        if let Some(copy) = &self.ticks {
            // SAFETY: the command that writes the buffer has finished, and the memory is coherent.
            let copied = unsafe { copy.memory().as_ref() };
            bytemuck::cast_slice_mut(&mut ticks).copy_from_slice(&copied[..8 * count as usize]);
        } else if !self.timestamps.get_results(0..count, &mut ticks, QueryResultFlags::empty()).ok()? {
            return None;
        }
        (ticks.first() != ticks.last()).then_some(ticks)
    }

    /// Submits the first `count` command buffers, each in a call of its own, since a driver may join those of one call.
    ///
    /// # Safety
    ///
    /// They must have been encoded, and their resources must live until the fence has signalled or this has failed.
    unsafe fn submit(&self, gpu: &Gpu, count: usize) -> Result<()> {
        let fns = &gpu.device().fns().v1_0;
        let queue = gpu.queue().handle();
        // SAFETY: the context's last submission has finished, so its fence is not in use.
        unsafe { self.fence.reset() }?;
        gpu.queue().with(|mut guard| {
            for (index, command_buffer) in self.command_buffers[..count].iter().enumerate() {
                let command_buffers = [command_buffer.handle()];
                let info = vk::SubmitInfo::default().command_buffers(&command_buffers);
                // A fence also waits for all that was submitted before.
                let fence = if index + 1 == count { self.fence.handle() } else { vk::Fence::null() };
                // SAFETY: the guard gives exclusive access to the queue, and the caller promises the rest.
                if let Err(error) = unsafe { (fns.queue_submit)(queue, 1, &info, fence) }.result() {
                    // The earlier ones are running, unless the device is lost.
                    wait_out(|| guard.wait_idle()).ok();
                    return Err(error.into());
                }
            }
            Ok(())
        })
    }
}

/// Repeats a wait that ran out of memory, since the GPU may still be using what the caller is about to free.
fn wait_out(mut wait: impl FnMut() -> std::result::Result<(), VulkanError>) -> std::result::Result<(), VulkanError> {
    loop {
        match wait() {
            Err(VulkanError::OutOfHostMemory | VulkanError::OutOfDeviceMemory) => sleep(Duration::from_millis(10)),
            ended => return ended,
        }
    }
}

fn timestamp_pool(gpu: &Gpu, query_count: u32) -> Result<(Arc<QueryPool>, Option<HostBuffer>)> {
    let queries = QueryPoolCreateInfo { query_count, ..QueryPoolCreateInfo::query_type(QueryType::Timestamp) };
    let ticks = gpu.is_software().then(|| gpu.host_buffer(8 * u64::from(query_count), HostAccess::Download));
    let ticks = ticks.transpose()?;
    Ok((QueryPool::new(gpu.device().clone(), queries)?, ticks))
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

/// The longest time that a device has spent on one call of `vkQueueSubmit`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LongestSubmission {
    pub ms: f64,
    /// The pass that took most of it. Empty if it was no part of a frame.
    pub pass: &'static str,
}

impl LongestSubmission {
    fn take_note(&mut self, spans: &[Span]) {
        for submission in spans.chunk_by(|a, b| a.submission == b.submission) {
            let ms = submission.iter().map(|span| span.ms).sum();
            if ms > self.ms {
                let longest = totals(submission).into_iter().max_by(|a, b| a.ms.total_cmp(&b.ms));
                *self = Self { ms, pass: longest.map_or("", |total| total.pass) };
            }
        }
    }
}

/// All the commands of a recorder, submitted in one call or in several. It keeps their resources alive, and dropping it
/// waits for them.
pub(crate) struct Submission {
    gpu: Gpu,
    /// `None` once the context has been returned to the device's idle list.
    context: Option<SubmitContext>,
    commands: Vec<Command>,
    _new_images: Vec<Arc<vulkano::image::Image>>,
    splitter: Splitter,
    finished: Finished,
}

impl Submission {
    pub(super) fn start(
        gpu: Gpu,
        mut context: SubmitContext,
        commands: Vec<Command>,
        splitter: Splitter,
        finished: Finished,
    ) -> Result<Self> {
        let mut descriptors = 0;
        for command in &commands {
            if let Command::Run { pipeline, .. } = command {
                descriptors += pipeline.wait()?.bindings.len().max(1) as u32;
            }
        }
        let timestamps = splitter.timestamps();
        context.reserve(&gpu, descriptors, splitter.submissions(), timestamps)?;

        let mut waiting_images = lock(&gpu.shared.new_images);
        let new_images: Vec<_> = waiting_images.iter().filter_map(std::sync::Weak::upgrade).collect();
        Encoder::encode(&gpu, &context, &new_images, &commands, timestamps)?;
        // SAFETY: `encode` has ended the command buffers. The `Submission` that is returned owns every resource of the
        // commands until the fence has signalled.
        unsafe { context.submit(&gpu, splitter.submissions()) }?;
        waiting_images.clear();
        drop(waiting_images);
        Ok(Self { gpu, context: Some(context), commands, _new_images: new_images, splitter, finished })
    }

    pub fn draw_calls(&self) -> u32 {
        self.work().filter(|work| matches!(work, Work::DrawIndirect { .. })).count() as u32
    }

    pub fn dispatches(&self) -> u32 {
        self.work().count() as u32 - self.draw_calls()
    }

    pub fn submissions(&self) -> u32 {
        self.splitter.submissions() as u32
    }

    /// Whether [`Self::finish`] would return at once.
    pub fn has_run(&self) -> bool {
        self.context.as_ref().is_none_or(|context| context.fence.is_signaled().unwrap_or(true))
    }

    /// Waits for the commands, and gives the milliseconds of each named pass.
    pub fn finish(self) -> Result<Vec<(&'static str, f64)>> {
        self.finish_and_teach(&mut PassCosts::default())
    }

    /// As [`Self::finish`]. The times also go into `costs`.
    pub fn finish_and_teach(mut self, costs: &mut PassCosts) -> Result<Vec<(&'static str, f64)>> {
        self.retire()?;
        if self.splitter.spans.iter().any(|span| span.ms > 0.0) {
            costs.learn(&self.splitter);
        }
        Ok(self.finished.get().cloned().unwrap_or_default())
    }

    fn work(&self) -> impl Iterator<Item = &Work> {
        self.commands.iter().filter_map(|command| match command {
            Command::Run { work, .. } => Some(work),
            _ => None,
        })
    }

    fn retire(&mut self) -> Result<()> {
        let Some(context) = self.context.take() else { return Ok(()) };
        wait_out(|| context.fence.wait(None))?;

        let mut passes = Vec::new();
        if self.gpu.limits().timestamp_compute_and_graphics
            && let Some(ticks) = context.read_timestamps(self.splitter.timestamps())
        {
            let tick_ms = f64::from(self.gpu.limits().timestamp_period) * 1e-6;
            for (index, span) in self.splitter.spans.iter_mut().enumerate() {
                let [start, end] = [0, 1].map(|end| ticks[index + span.submission + end]);
                span.ms = end.saturating_sub(start) as f64 * tick_ms;
            }
            lock(&self.gpu.shared.longest_submission).take_note(&self.splitter.spans);
            let named = totals(&self.splitter.spans).into_iter().filter(|total| !total.pass.is_empty());
            passes.extend(named.map(|total| (total.pass, total.ms)));
        }
        self.finished.get_or_init(|| passes);
        lock(&self.gpu.shared.idle_contexts).push(context);
        Ok(())
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        // The wait fails only if the device is lost, and then nothing is in use any more.
        drop(self.retire());
    }
}
