//! Turns a recorder's commands into Vulkan command buffers, through raw `ash` calls.
//!
//! The [`Submission`](super::Submission) owns the commands, and so their resources, until the GPU has run them. Between
//! commands, every image is in the general layout.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use vulkano::VulkanObject;
use vulkano::device::{Device, DeviceFunctions};

use super::pipeline::Pipeline;
use super::recorder::{Command, Transfer, Work};
use super::submission::SubmitContext;
use super::{Buffer, Gpu, Image, Resource, shaders};
use crate::error::Result;

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;
const SOURCE: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
const DESTINATION: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

/// It exists only inside [`Self::encode`], which keeps `target` in the recording state.
pub(super) struct Encoder<'a> {
    fns: &'a DeviceFunctions,
    device: vk::Device,
    /// Before Vulkan 1.3, an extension has them.
    rendering: (vk::PFN_vkCmdBeginRendering, vk::PFN_vkCmdEndRendering),
    context: &'a SubmitContext,
    target: vk::CommandBuffer,
    /// The index of the next timestamp. `None` if the device has no timestamps.
    next_timestamp: Option<u32>,
    bound: [Option<&'a Resource>; shaders::BINDINGS.len()],
}

impl<'a> Encoder<'a> {
    /// Fills one of the context's command buffers for each submission. The context must be idle, and have room for
    /// them and for `timestamps`.
    pub fn encode(
        gpu: &'a Gpu,
        context: &'a SubmitContext,
        new_images: &[Arc<vulkano::image::Image>],
        commands: &'a [Command],
        timestamps: u32,
    ) -> Result<()> {
        let mut targets = context.command_buffers.iter().map(VulkanObject::handle);
        let mut next_target = || targets.next().expect("each submission has a command buffer");
        let mut encoder = Self {
            fns: gpu.device().fns(),
            device: gpu.device().handle(),
            rendering: rendering_functions(gpu.device()),
            context,
            target: next_target(),
            next_timestamp: gpu.limits().timestamp_compute_and_graphics.then_some(0),
            bound: [None; shaders::BINDINGS.len()],
        };
        encoder.begin_first(new_images, timestamps)?;
        encoder.timestamp();
        for command in commands {
            match command {
                Command::Bind(number, resource) => encoder.bound[*number] = Some(resource),
                Command::Timestamp => encoder.timestamp(),
                // A barrier also orders the commands of later submissions, and each command ends with one.
                Command::Split => {
                    encoder.timestamp();
                    encoder.end()?;
                    encoder.target = next_target();
                    encoder.begin()?;
                    encoder.timestamp();
                }
                Command::Run { pipeline, push, work } => {
                    encoder.bind(pipeline.wait()?, push)?;
                    encoder.run(work);
                    encoder.barrier(&[], false);
                }
                Command::Transfer(transfer) => encoder.transfer(transfer),
            }
        }
        encoder.timestamp();
        if let Some(written) = encoder.next_timestamp {
            assert_eq!(written, timestamps, "the spans do not match the commands");
            if let Some(ticks) = &context.ticks {
                encoder.copy_timestamps(written, &ticks.buffer);
            }
        }
        encoder.barrier(&[], true);
        encoder.end()
    }

    fn begin(&self) -> Result<()> {
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: `begin_first` has reset the pool of this command buffer, and only this thread has it.
        Ok(unsafe { (self.fns.v1_0.begin_command_buffer)(self.target, &info) }.result()?)
    }

    fn end(&self) -> Result<()> {
        // SAFETY: `begin` started this command buffer, no other thread uses it, and each draw ended its rendering.
        Ok(unsafe { (self.fns.v1_0.end_command_buffer)(self.target) }.result()?)
    }

    fn begin_first(&self, new_images: &[Arc<vulkano::image::Image>], timestamps: u32) -> Result<()> {
        let pool = &self.context.timestamps;
        assert!(timestamps <= pool.query_count(), "the query pool is too small");
        // SAFETY: the context is new or its fence has been waited for, and only this thread has it. So nothing uses
        // its descriptor sets, command buffers or queries. The query pool has at least `timestamps` queries.
        unsafe {
            self.context.descriptors.reset()?;
            self.context.command_pool.reset(Default::default())?;
            self.begin()?;
            (self.fns.v1_0.cmd_reset_query_pool)(self.target, pool.handle(), 0, timestamps);
        }
        let initialise = |image: &Arc<vulkano::image::Image>| {
            let range = color_range(0..image.mip_levels(), 0..image.array_layers());
            transition(image.handle(), range, vk::ImageLayout::UNDEFINED, GENERAL)
        };
        self.barrier(&new_images.iter().map(initialise).collect::<Vec<_>>(), false);
        Ok(())
    }

    /// Makes all earlier writes visible to all later commands, or with `for_host` to the CPU.
    fn barrier(&self, images: &[vk::ImageMemoryBarrier], for_host: bool) {
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let (stages, access) = match for_host {
            true => (vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ),
            false => (all, vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE),
        };
        let memory =
            vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(access);
        let flags = vk::DependencyFlags::empty();
        let count = images.len() as u32;
        let barrier = self.fns.v1_0.cmd_pipeline_barrier;
        // SAFETY: the command buffer is recording, outside any rendering. The pointers are to `memory` and to the
        // `count` elements of `images`, which outlive the call. The submission keeps those images alive.
        unsafe { barrier(self.target, all, stages, flags, 1, &memory, 0, ptr::null(), count, images.as_ptr()) };
    }

    fn timestamp(&mut self) {
        let Some(index) = self.next_timestamp else { return };
        self.next_timestamp = Some(index + 1);
        let pool = &self.context.timestamps;
        assert!(index < pool.query_count(), "the query pool is full");
        let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
        // SAFETY: the command buffer is recording, and the index is within the pool. Each index is written once, and
        // `encode` fails unless they are the ones that `begin_first` reset.
        unsafe { (self.fns.v1_0.cmd_write_timestamp)(self.target, stage, pool.handle(), index) };
    }

    fn copy_timestamps(&self, count: u32, ticks: &Buffer) {
        assert!(8 * u64::from(count) <= ticks.bytes(), "the timestamps do not fit their buffer");
        let pool = self.context.timestamps.handle();
        let ticks = ticks.handle();
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the command buffer is recording, and both the pool and the buffer hold `count` results. `encode` has
        // written that many timestamps, so waiting for them ends.
        unsafe { (self.fns.v1_0.cmd_copy_query_pool_results)(self.target, pool, 0, count, ticks, 0, 8, flags) };
    }

    fn bind(&self, pipeline: &Pipeline, push: &[u8]) -> Result<()> {
        let fns = &self.fns.v1_0;
        let set_layouts = [pipeline.layout.set_layouts()[0].handle()];
        let allocation = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.context.descriptors.handle())
            .set_layouts(&set_layouts);
        let mut set = vk::DescriptorSet::null();
        // SAFETY: only this thread uses the descriptor pool, and the pipeline keeps the layout alive. One set is asked
        // for, and `set` has room for one.
        unsafe { (fns.allocate_descriptor_sets)(self.device, &allocation, &mut set) }.result()?;

        let describe = |&(number, kind): &(u32, vk::DescriptorType)| {
            let name = shaders::BINDINGS[number as usize];
            let descriptor = self.bound[number as usize].and_then(|resource| Descriptor::of(resource, kind));
            descriptor.unwrap_or_else(|| panic!("{} needs {name} bound as {kind:?}", pipeline.name))
        };
        let descriptors: Vec<_> = pipeline.bindings.iter().map(describe).collect();
        let writes = pipeline.bindings.iter().zip(&descriptors).map(|(&(number, kind), descriptor)| {
            let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(number).descriptor_type(kind);
            match descriptor {
                Descriptor::Buffer(info) => write.buffer_info(info),
                Descriptor::TexelBuffer(view) => write.texel_buffer_view(view),
                Descriptor::Image(info) => write.image_info(info),
            }
        });
        let writes: Vec<_> = writes.collect();

        let layout = pipeline.layout.handle();
        let range = pipeline.layout.push_constant_ranges()[0];
        assert!(push.len().is_multiple_of(4), "{} is given part of a word of push constants", pipeline.name);
        assert!(push.len() <= range.size as usize, "{} is given too many push constants", pipeline.name);
        // SAFETY: the command buffer is recording. The set is new and has the pipeline's layout, and `Descriptor::of`
        // checked that each resource suits the type of its binding. `writes` borrows from `descriptors`, which outlives
        // the calls. The size of the push constants was checked above. The commands own the pipeline and the resources.
        unsafe {
            (fns.update_descriptor_sets)(self.device, writes.len() as u32, writes.as_ptr(), 0, ptr::null());
            (fns.cmd_bind_pipeline)(self.target, pipeline.bind_point, pipeline.handle);
            (fns.cmd_bind_descriptor_sets)(self.target, pipeline.bind_point, layout, 0, 1, &set, 0, ptr::null());
            if !push.is_empty() {
                let stages = range.stages.into();
                (fns.cmd_push_constants)(self.target, layout, stages, 0, push.len() as u32, push.as_ptr().cast());
            }
        }
        Ok(())
    }

    fn run(&self, work: &Work) {
        let fns = &self.fns.v1_0;
        // SAFETY: the command buffer is recording, and `bind` has just bound the pipeline and every resource that it
        // uses. The recorder asserted that a dispatch is within the device's limits, and that indirect arguments are
        // aligned and inside their buffer, which the command owns. The GPU writes those arguments, from counts that
        // `max_packets` bounds. A draw's area is a picture that `check_size` accepted, a probe's faces or the shadow
        // atlas. Only a kernel that allows a base is dispatched in bands.
        unsafe {
            match work {
                Work::Dispatch { first_row: 0, workgroups: [x, y, z] } => (fns.cmd_dispatch)(self.target, *x, *y, *z),
                Work::Dispatch { first_row, workgroups: [x, y, z] } => {
                    (self.fns.v1_1.cmd_dispatch_base)(self.target, 0, *first_row, 0, *x, *y, *z);
                }
                Work::DispatchIndirect { arguments, offset } => {
                    (fns.cmd_dispatch_indirect)(self.target, arguments.handle(), *offset);
                }
                Work::DrawIndirect { arguments, offset, size, margin } => {
                    let area = vk::Rect2D::default().extent(vk::Extent2D { width: size.x, height: size.y });
                    let rendering = vk::RenderingInfo::default().render_area(area).layer_count(1);
                    (self.rendering.0)(self.target, &rendering);
                    (fns.cmd_set_viewport)(self.target, 0, 1, &viewport(*size, *margin));
                    (fns.cmd_set_scissor)(self.target, 0, 1, &area);
                    (fns.cmd_draw_indirect)(self.target, arguments.handle(), *offset, 1, 0);
                    (self.rendering.1)(self.target);
                }
            }
        }
    }

    /// An image goes to a transfer layout and back, since the validation layer warns of transfers in any other layout.
    fn transfer(&self, transfer: &Transfer) {
        let fns = &self.fns.v1_0;
        let target = self.target;
        // SAFETY: the command buffer is recording, and the command owns its buffers and images, which all have both
        // transfer usages. The recorder asserted that each range, mip and layer exists, or sized the buffer to fit.
        // Buffers are whole words long, as a fill needs. Each image is in the layout that its call names.
        unsafe {
            match transfer {
                Transfer::Fill { buffer, word } => {
                    (fns.cmd_fill_buffer)(target, buffer.handle(), 0, buffer.bytes(), *word);
                }
                Transfer::Copy { from, to, regions } => {
                    (fns.cmd_copy_buffer)(target, from.handle(), to.handle(), regions.len() as u32, regions.as_ptr());
                }
                Transfer::ToImage { from, offset, to, mip, layer } => {
                    let to = ImageRange::of(to, *mip..mip + 1, *layer..layer + 1, DESTINATION);
                    let region = to.level(0).buffer_offset(*offset);
                    return self.in_transfer_layouts(&[&to], || {
                        (fns.cmd_copy_buffer_to_image)(target, from.handle(), to.handle(), DESTINATION, 1, &region);
                    });
                }
                Transfer::FromImage { from, to } => {
                    let from = ImageRange::of(from, 0..1, 0..from.layers(), SOURCE);
                    return self.in_transfer_layouts(&[&from], || {
                        (fns.cmd_copy_image_to_buffer)(target, from.handle(), SOURCE, to.handle(), 1, &from.level(0));
                    });
                }
                Transfer::Clear { image, color } => {
                    let part = ImageRange::of(image, 0..image.mips(), 0..image.layers(), DESTINATION);
                    let value = vk::ClearColorValue { float32: *color };
                    return self.in_transfer_layouts(&[&part], || {
                        (fns.cmd_clear_color_image)(target, part.handle(), DESTINATION, &value, 1, &part.range());
                    });
                }
                Transfer::CopyImage { from, from_layer, to, to_layer, layers } => {
                    let mips = from.mips().min(to.mips());
                    let from = ImageRange::of(from, 0..mips, *from_layer..from_layer + layers, SOURCE);
                    let to = ImageRange::of(to, 0..mips, *to_layer..to_layer + layers, DESTINATION);
                    let regions: Vec<_> = (0..mips).map(|mip| from.copy_to(&to, mip)).collect();
                    return self.in_transfer_layouts(&[&from, &to], || {
                        let regions = regions.as_ptr();
                        (fns.cmd_copy_image)(target, from.handle(), SOURCE, to.handle(), DESTINATION, mips, regions);
                    });
                }
            }
        }
        self.barrier(&[], false);
    }

    /// Records `transfer` between the transitions of `parts` to their transfer layouts and back.
    fn in_transfer_layouts(&self, parts: &[&ImageRange], transfer: impl FnOnce()) {
        let there = parts.iter().map(|part| transition(part.handle(), part.range(), GENERAL, part.layout));
        self.barrier(&there.collect::<Vec<_>>(), false);
        transfer();
        let back = parts.iter().map(|part| transition(part.handle(), part.range(), part.layout, GENERAL));
        self.barrier(&back.collect::<Vec<_>>(), false);
    }
}

/// The mips and layers of an image that a transfer touches.
struct ImageRange<'a> {
    image: &'a Image,
    mips: Range<u32>,
    layers: Range<u32>,
    layout: vk::ImageLayout,
}

impl<'a> ImageRange<'a> {
    fn of(image: &'a Image, mips: Range<u32>, layers: Range<u32>, layout: vk::ImageLayout) -> Self {
        Self { image, mips, layers, layout }
    }

    fn handle(&self) -> vk::Image {
        self.image.view().image().handle()
    }

    fn range(&self) -> vk::ImageSubresourceRange {
        color_range(self.image.level(self.mips.start)..self.image.level(self.mips.end), self.layers.clone())
    }

    /// A copy of the whole of the `index`th mip of this range.
    fn level(&self, index: u32) -> vk::BufferImageCopy {
        let mip = self.mips.start + index;
        let [width, height, depth] = self.image.extent(mip);
        let subresource = vk::ImageSubresourceLayers {
            aspect_mask: vk::ImageAspectFlags::COLOR,
            mip_level: self.image.level(mip),
            base_array_layer: self.layers.start,
            layer_count: self.layers.len() as u32,
        };
        vk::BufferImageCopy::default().image_subresource(subresource).image_extent(vk::Extent3D {
            width,
            height,
            depth,
        })
    }

    fn copy_to(&self, other: &Self, index: u32) -> vk::ImageCopy {
        let source = self.level(index);
        vk::ImageCopy::default()
            .src_subresource(source.image_subresource)
            .dst_subresource(other.level(index).image_subresource)
            .extent(source.image_extent)
    }
}

fn rendering_functions(device: &Device) -> (vk::PFN_vkCmdBeginRendering, vk::PFN_vkCmdEndRendering) {
    let (core, extension) = (&device.fns().v1_3, &device.fns().khr_dynamic_rendering);
    match device.enabled_extensions().khr_dynamic_rendering {
        true => (extension.cmd_begin_rendering_khr, extension.cmd_end_rendering_khr),
        false => (core.cmd_begin_rendering, core.cmd_end_rendering),
    }
}

fn color_range(mips: Range<u32>, layers: Range<u32>) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange {
        aspect_mask: vk::ImageAspectFlags::COLOR,
        base_mip_level: mips.start,
        level_count: mips.len() as u32,
        base_array_layer: layers.start,
        layer_count: layers.len() as u32,
    }
}

fn transition(
    image: vk::Image,
    range: vk::ImageSubresourceRange,
    from: vk::ImageLayout,
    to: vk::ImageLayout,
) -> vk::ImageMemoryBarrier<'static> {
    vk::ImageMemoryBarrier::default()
        .image(image)
        .subresource_range(range)
        .old_layout(from)
        .new_layout(to)
        .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
        .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
}

fn viewport(size: UVec2, margin: u32) -> vk::Viewport {
    let corner = -(margin as f32);
    let size = (size + 2 * margin).as_vec2();
    vk::Viewport { x: corner, y: corner, width: size.x, height: size.y, min_depth: 0.0, max_depth: 1.0 }
}

enum Descriptor {
    Buffer([vk::DescriptorBufferInfo; 1]),
    TexelBuffer([vk::BufferView; 1]),
    Image([vk::DescriptorImageInfo; 1]),
}

impl Descriptor {
    /// `None` if the resource cannot serve as that kind.
    fn of(resource: &Resource, kind: vk::DescriptorType) -> Option<Self> {
        use vk::DescriptorType as Kind;
        let image_info =
            |image: &Image| vk::DescriptorImageInfo::default().image_view(image.view().handle()).image_layout(GENERAL);
        Some(match (resource, kind) {
            (Resource::Buffer { buffer, offset, bytes }, Kind::UNIFORM_BUFFER | Kind::STORAGE_BUFFER) => {
                Self::Buffer([vk::DescriptorBufferInfo { buffer: buffer.handle(), offset: *offset, range: *bytes }])
            }
            (Resource::TexelBuffer(texels), Kind::UNIFORM_TEXEL_BUFFER | Kind::STORAGE_TEXEL_BUFFER) => {
                Self::TexelBuffer([texels.view.handle()])
            }
            (Resource::Image(image, _), Kind::SAMPLED_IMAGE | Kind::STORAGE_IMAGE) => Self::Image([image_info(image)]),
            (Resource::Image(image, Some(sampler)), Kind::COMBINED_IMAGE_SAMPLER) => {
                Self::Image([image_info(image).sampler(sampler.handle())])
            }
            (Resource::Sampler(sampler), Kind::SAMPLER) => {
                Self::Image([vk::DescriptorImageInfo::default().sampler(sampler.handle())])
            }
            _ => return None,
        })
    }
}
