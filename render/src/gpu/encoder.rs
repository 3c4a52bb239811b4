//! Turns a recorder's commands into a Vulkan command buffer.
//!
//! Every unsafe block here rests on the same facts. The slot is idle and ours alone. The commands own each object
//! that they name. Every image is in the general layout. The recorder has checked the ranges of transfers.

use std::ptr;
use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use vulkano::VulkanObject;
use vulkano::device::DeviceFunctions;
use vulkano::image::ImageSubresourceRange;

use super::pipeline::Pipeline;
use super::recorder::{Command, Transfer, Work};
use super::submission::Slot;
use super::{Gpu, Image, Resource, shaders};
use crate::Result;

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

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
                Command::Transfer(transfer) => {
                    encoder.transfer(transfer);
                    encoder.barrier(&[], false);
                }
            }
        }
        if !passes.is_empty() {
            encoder.timestamp(passes.len());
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
        let transition = |image: &Arc<vulkano::image::Image>| {
            vk::ImageMemoryBarrier::default()
                .image(image.handle())
                .subresource_range(raw_range(&image.subresource_range()))
                .new_layout(GENERAL)
                .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
        };
        self.barrier(&new_images.iter().map(transition).collect::<Vec<_>>(), false);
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

    fn transfer(&self, transfer: &Transfer) {
        let (fns, target) = (&self.fns.v1_0, self.target);
        let handle = |image: &Image| image.view().image().handle();
        // SAFETY: see the top of this file.
        unsafe {
            match transfer {
                Transfer::Fill { buffer, word } => {
                    (fns.cmd_fill_buffer)(target, buffer.handle(), 0, buffer.bytes(), *word)
                }
                Transfer::Copy { from, to, regions } => {
                    (fns.cmd_copy_buffer)(target, from.handle(), to.handle(), regions.len() as u32, regions.as_ptr());
                }
                Transfer::ToImage { from, offset, to, mip, layer } => {
                    let region = whole_level(to, *mip, *layer, 1).buffer_offset(*offset);
                    (fns.cmd_copy_buffer_to_image)(target, from.handle(), handle(to), GENERAL, 1, &region);
                }
                Transfer::FromImage { from, to } => {
                    let region = whole_level(from, 0, 0, from.layers());
                    (fns.cmd_copy_image_to_buffer)(target, handle(from), GENERAL, to.handle(), 1, &region);
                }
                Transfer::Clear { image, color } => {
                    let (value, range) = (vk::ClearColorValue { float32: *color }, image.view().subresource_range());
                    (fns.cmd_clear_color_image)(target, handle(image), GENERAL, &value, 1, &raw_range(range));
                }
                Transfer::CopyImage { from, from_layer, to, to_layer, layers } => {
                    let region = |mip| {
                        let source = whole_level(from, mip, *from_layer, *layers);
                        vk::ImageCopy::default()
                            .src_subresource(source.image_subresource)
                            .dst_subresource(whole_level(to, mip, *to_layer, *layers).image_subresource)
                            .extent(source.image_extent)
                    };
                    let regions: Vec<_> = (0..from.mips().min(to.mips())).map(region).collect();
                    let count = regions.len() as u32;
                    (fns.cmd_copy_image)(target, handle(from), GENERAL, handle(to), GENERAL, count, regions.as_ptr());
                }
            }
        }
    }
}

fn viewport(size: UVec2, margin: u32) -> vk::Viewport {
    let (corner, size) = (-(margin as f32), (size + 2 * margin).as_vec2());
    vk::Viewport { x: corner, y: corner, width: size.x, height: size.y, min_depth: 0.0, max_depth: 1.0 }
}

fn raw_range(range: &ImageSubresourceRange) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange {
        aspect_mask: range.aspects.into(),
        base_mip_level: range.mip_levels.start,
        level_count: range.mip_levels.len() as u32,
        base_array_layer: range.array_layers.start,
        layer_count: range.array_layers.len() as u32,
    }
}

fn whole_level(image: &Image, mip: u32, first_layer: u32, layers: u32) -> vk::BufferImageCopy {
    let [width, height, depth] = image.extent(mip);
    let subresource = vk::ImageSubresourceLayers {
        aspect_mask: vk::ImageAspectFlags::COLOR,
        mip_level: image.level(mip),
        base_array_layer: first_layer,
        layer_count: layers,
    };
    vk::BufferImageCopy::default().image_subresource(subresource).image_extent(vk::Extent3D { width, height, depth })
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
