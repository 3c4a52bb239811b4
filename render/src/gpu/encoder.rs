//! Turns a recorder's commands into a Vulkan command buffer.
//!
//! Every unsafe block here rests on the same facts. The slot is idle and ours alone. The commands own each object
//! that they name. Between commands every image is in the general layout. The recorder has checked the ranges of transfers.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use vulkano::VulkanObject;
use vulkano::device::DeviceFunctions;

use super::pipeline::Pipeline;
use super::recorder::{Command, Transfer, Work};
use super::submission::Slot;
use super::{Gpu, Image, Resource, shaders};
use crate::error::Result;

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;
const SOURCE: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
const DESTINATION: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

pub(super) struct Encoder<'a> {
    fns: &'a DeviceFunctions,
    device: vk::Device,
    slot: &'a Slot,
    target: vk::CommandBuffer,
    bound: [Option<&'a Resource>; shaders::BINDINGS.len()],
}

impl<'a> Encoder<'a> {
    /// Fills the slot's command buffer, and lists the passes that it times.
    pub fn encode(
        gpu: &'a Gpu,
        slot: &'a Slot,
        new_images: &[Arc<vulkano::image::Image>],
        commands: &'a [Command],
    ) -> Result<Vec<&'static str>> {
        let (fns, device) = (gpu.device().fns(), gpu.device().handle());
        let bound = [None; shaders::BINDINGS.len()];
        let mut encoder = Self { fns, device, slot, target: slot.command_buffer.handle(), bound };
        encoder.begin(new_images)?;

        let can_time = gpu.limits().timestamp_compute_and_graphics;
        let mut passes = Vec::new();
        for command in commands {
            match command {
                Command::Bind(number, resource) => encoder.bound[*number] = Some(resource),
                Command::Pass(name) => {
                    if can_time && passes.last() != Some(name) && passes.len() + 1 < Slot::TIMESTAMPS as usize {
                        encoder.timestamp(passes.len());
                        passes.push(*name);
                    }
                }
                Command::Run { pipeline, push, work } => {
                    encoder.bind(pipeline.wait()?, push)?;
                    encoder.run(work);
                    encoder.barrier(&[], false);
                }
                Command::Transfer(transfer) => encoder.transfer(transfer),
            }
        }
        if !passes.is_empty() {
            encoder.timestamp(passes.len());
            encoder.copy_timestamps(passes.len() as u32 + 1);
        }
        encoder.barrier(&[], true);
        // SAFETY: see the top of this file.
        unsafe { (fns.v1_0.end_command_buffer)(encoder.target) }.result()?;
        Ok(passes)
    }

    fn begin(&self, new_images: &[Arc<vulkano::image::Image>]) -> Result<()> {
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: see the top of this file.
        unsafe {
            self.slot.descriptors.reset()?;
            self.slot.command_pool.reset(Default::default())?;
            (self.fns.v1_0.begin_command_buffer)(self.target, &info).result()?;
            (self.fns.v1_0.cmd_reset_query_pool)(self.target, self.slot.timestamps.handle(), 0, Slot::TIMESTAMPS);
        }
        let initialise = |image: &Arc<vulkano::image::Image>| {
            let range = color_range(0..image.mip_levels(), 0..image.array_layers());
            transition(image.handle(), range, vk::ImageLayout::UNDEFINED, GENERAL)
        };
        self.barrier(&new_images.iter().map(initialise).collect::<Vec<_>>(), false);
        Ok(())
    }

    /// Makes all earlier writes visible to all later commands, and on request to the CPU.
    fn barrier(&self, images: &[vk::ImageMemoryBarrier], for_host: bool) {
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let (stages, access) = match for_host {
            true => (vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ),
            false => (all, vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE),
        };
        let memory =
            vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(access);
        let (flags, count) = (vk::DependencyFlags::empty(), images.len() as u32);
        let barrier = self.fns.v1_0.cmd_pipeline_barrier;
        // SAFETY: see the top of this file.
        unsafe { barrier(self.target, all, stages, flags, 1, &memory, 0, ptr::null(), count, images.as_ptr()) };
    }

    fn timestamp(&self, index: usize) {
        let (stage, pool) = (vk::PipelineStageFlags::BOTTOM_OF_PIPE, self.slot.timestamps.handle());
        // SAFETY: see the top of this file. `encode` keeps the index within the pool.
        unsafe { (self.fns.v1_0.cmd_write_timestamp)(self.target, stage, pool, index as u32) };
    }

    fn copy_timestamps(&self, count: u32) {
        let (pool, ticks) = (self.slot.timestamps.handle(), self.slot.ticks.0.handle());
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: see the top of this file. That many timestamps have been written.
        unsafe { (self.fns.v1_0.cmd_copy_query_pool_results)(self.target, pool, 0, count, ticks, 0, 8, flags) };
    }

    fn bind(&self, pipeline: &Pipeline, push: &[u8]) -> Result<()> {
        let fns = &self.fns.v1_0;
        let set_layouts = [pipeline.layout.set_layouts()[0].handle()];
        let allocation = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.slot.descriptors.handle())
            .set_layouts(&set_layouts);
        let mut set = vk::DescriptorSet::null();
        // SAFETY: see the top of this file.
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
                Descriptor::Texels(view) => write.texel_buffer_view(view),
                Descriptor::Image(info) => write.image_info(info),
            }
        });
        let writes: Vec<_> = writes.collect();

        let (layout, range) = (pipeline.layout.handle(), pipeline.layout.push_constant_ranges()[0]);
        assert!(push.len() <= range.size as usize, "{} is given too many push constants", pipeline.name);
        // SAFETY: see the top of this file. Each descriptor is of the kind that the layout has at its number.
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
        // SAFETY: see the top of this file. `bind` has just bound the pipeline and all that it reaches.
        unsafe {
            match work {
                Work::Dispatch([x, y, z]) => (fns.cmd_dispatch)(self.target, *x, *y, *z),
                Work::DispatchIndirect { arguments, offset } => {
                    (fns.cmd_dispatch_indirect)(self.target, arguments.handle(), *offset);
                }
                Work::DrawIndirect { arguments, offset, size, margin } => {
                    let area = vk::Rect2D::default().extent(vk::Extent2D { width: size.x, height: size.y });
                    let rendering = vk::RenderingInfo::default().render_area(area).layer_count(1);
                    (self.fns.v1_3.cmd_begin_rendering)(self.target, &rendering);
                    (fns.cmd_set_viewport)(self.target, 0, 1, &viewport(*size, *margin));
                    (fns.cmd_set_scissor)(self.target, 0, 1, &area);
                    (fns.cmd_draw_indirect)(self.target, arguments.handle(), *offset, 1, 0);
                    (self.fns.v1_3.cmd_end_rendering)(self.target);
                }
            }
        }
    }

    /// Images visit the transfer layouts, since the validation layer warns of any other.
    fn transfer(&self, transfer: &Transfer) {
        let (fns, target) = (&self.fns.v1_0, self.target);
        // SAFETY: see the top of this file.
        unsafe {
            match transfer {
                Transfer::Fill { buffer, word } => {
                    (fns.cmd_fill_buffer)(target, buffer.handle(), 0, buffer.bytes(), *word);
                }
                Transfer::Copy { from, to, regions } => {
                    (fns.cmd_copy_buffer)(target, from.handle(), to.handle(), regions.len() as u32, regions.as_ptr());
                }
                Transfer::ToImage { from, offset, to, mip, layer } => {
                    let to = Part::of(to, *mip..mip + 1, *layer..layer + 1, DESTINATION);
                    let region = to.level(0).buffer_offset(*offset);
                    return self.visit(&[&to], || {
                        (fns.cmd_copy_buffer_to_image)(target, from.handle(), to.handle(), DESTINATION, 1, &region);
                    });
                }
                Transfer::FromImage { from, to } => {
                    let from = Part::of(from, 0..1, 0..from.layers(), SOURCE);
                    return self.visit(&[&from], || {
                        (fns.cmd_copy_image_to_buffer)(target, from.handle(), SOURCE, to.handle(), 1, &from.level(0));
                    });
                }
                Transfer::Clear { image, color } => {
                    let part = Part::of(image, 0..image.mips(), 0..image.layers(), DESTINATION);
                    let value = vk::ClearColorValue { float32: *color };
                    return self.visit(&[&part], || {
                        (fns.cmd_clear_color_image)(target, part.handle(), DESTINATION, &value, 1, &part.range());
                    });
                }
                Transfer::CopyImage { from, from_layer, to, to_layer, layers } => {
                    let mips = from.mips().min(to.mips());
                    let from = Part::of(from, 0..mips, *from_layer..from_layer + layers, SOURCE);
                    let to = Part::of(to, 0..mips, *to_layer..to_layer + layers, DESTINATION);
                    let regions: Vec<_> = (0..mips).map(|mip| from.copy_to(&to, mip)).collect();
                    return self.visit(&[&from, &to], || {
                        let regions = regions.as_ptr();
                        (fns.cmd_copy_image)(target, from.handle(), SOURCE, to.handle(), DESTINATION, mips, regions);
                    });
                }
            }
        }
        self.barrier(&[], false);
    }

    fn visit(&self, parts: &[&Part], transfer: impl FnOnce()) {
        let there = parts.iter().map(|part| transition(part.handle(), part.range(), GENERAL, part.layout));
        self.barrier(&there.collect::<Vec<_>>(), false);
        transfer();
        let back = parts.iter().map(|part| transition(part.handle(), part.range(), part.layout, GENERAL));
        self.barrier(&back.collect::<Vec<_>>(), false);
    }
}

/// The levels and layers of an image that a transfer touches.
struct Part<'a> {
    image: &'a Image,
    mips: Range<u32>,
    layers: Range<u32>,
    layout: vk::ImageLayout,
}

impl<'a> Part<'a> {
    fn of(image: &'a Image, mips: Range<u32>, layers: Range<u32>, layout: vk::ImageLayout) -> Self {
        Self { image, mips, layers, layout }
    }

    fn handle(&self) -> vk::Image {
        self.image.view().image().handle()
    }

    fn range(&self) -> vk::ImageSubresourceRange {
        color_range(self.image.level(self.mips.start)..self.image.level(self.mips.end), self.layers.clone())
    }

    /// The whole of the part's `index`th level.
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
    let (corner, size) = (-(margin as f32), (size + 2 * margin).as_vec2());
    vk::Viewport { x: corner, y: corner, width: size.x, height: size.y, min_depth: 0.0, max_depth: 1.0 }
}

enum Descriptor {
    Buffer([vk::DescriptorBufferInfo; 1]),
    Texels([vk::BufferView; 1]),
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
            (Resource::Texels(texels), Kind::UNIFORM_TEXEL_BUFFER | Kind::STORAGE_TEXEL_BUFFER) => {
                Self::Texels([texels.view.handle()])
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
