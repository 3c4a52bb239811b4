//! Images, their views, and samplers.

use std::sync::Arc;

use glam::UVec2;
use jarvig_core::internal::task::lock;
use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::command_buffer::{
    AutoCommandBufferBuilder, ClearColorImageInfo, CommandBufferUsage, PrimaryCommandBufferAbstract,
};
use vulkano::device::DeviceOwned;
use vulkano::format::Format;
use vulkano::image::sampler::SamplerCreateInfo;
use vulkano::image::view::{ImageView, ImageViewCreateInfo, ImageViewType};
use vulkano::image::{ImageCreateFlags, ImageCreateInfo, ImageType, ImageUsage};
use vulkano::memory::allocator::AllocationCreateInfo;
use vulkano::sync::GpuFuture;

use super::{Allocation, Gpu, Resource};
use crate::error::{RenderError, Result};

pub(crate) type Sampler = Arc<vulkano::image::sampler::Sampler>;

/// What kind of image to make. Every image can be sampled and copied.
#[derive(Clone)]
pub(crate) struct ImageSpec {
    info: ImageCreateInfo,
    view_type: ImageViewType,
}

impl ImageSpec {
    pub fn new(format: Format, width: u32, height: u32) -> Self {
        let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST;
        let info = ImageCreateInfo { format, extent: [width, height, 1], usage, ..ImageCreateInfo::default() };
        Self { info, view_type: ImageViewType::Dim2d }
    }

    /// A 2D array.
    pub fn layers(mut self, count: u32) -> Self {
        self.info.array_layers = count;
        self.view_type = ImageViewType::Dim2dArray;
        self
    }

    /// A cube array, with six layers to a cube.
    pub fn cubes(mut self, count: u32) -> Self {
        self.info.array_layers = 6 * count;
        self.info.flags |= ImageCreateFlags::CUBE_COMPATIBLE;
        self.view_type = ImageViewType::CubeArray;
        self
    }

    /// A 3D image.
    pub fn depth(mut self, depth: u32) -> Self {
        self.info.extent[2] = depth;
        self.info.image_type = ImageType::Dim3d;
        self.view_type = ImageViewType::Dim3d;
        self
    }

    pub fn mips(mut self, count: u32) -> Self {
        self.info.mip_levels = count;
        self
    }

    /// Lets shaders write the image.
    pub fn storage(mut self) -> Self {
        self.info.usage |= ImageUsage::STORAGE;
        self
    }

    /// Lets the image be sampled as another format of the same texel size.
    pub fn aliased(mut self) -> Self {
        self.info.flags |= ImageCreateFlags::MUTABLE_FORMAT;
        self
    }
}

/// An image with one view of it. Clones and further views share the image.
#[derive(Clone)]
pub(crate) struct Image {
    view: Arc<ImageView>,
    allocation: Arc<Allocation>,
}

impl Image {
    /// The size of the view's first mip.
    pub fn size(&self) -> UVec2 {
        UVec2::from_slice(&self.extent(0))
    }

    pub fn layers(&self) -> u32 {
        self.view.image().array_layers()
    }

    pub fn mips(&self) -> u32 {
        self.view.subresource_range().mip_levels.len() as u32
    }

    /// The size of the whole image.
    pub fn bytes(&self) -> u64 {
        self.allocation.bytes
    }

    /// A view of one mip. A cube array is viewed as a 2D array, which shaders can write.
    pub fn mip(&self, level: u32) -> Result<Self> {
        let mut info = self.view_info();
        info.subresource_range.mip_levels = level..level + 1;
        if info.view_type == ImageViewType::CubeArray {
            info.view_type = ImageViewType::Dim2dArray;
        }
        self.viewed(info)
    }

    /// A view that samples an [aliased](ImageSpec::aliased) image as `format`.
    pub fn as_format(&self, format: Format) -> Result<Self> {
        self.viewed(ImageViewCreateInfo { format, usage: ImageUsage::SAMPLED, ..self.view_info() })
    }

    /// The image as a combined image and sampler.
    pub fn with(&self, sampler: &Sampler) -> Resource {
        Resource::Image(self.clone(), Some(sampler.clone()))
    }

    pub fn view(&self) -> &Arc<ImageView> {
        &self.view
    }

    /// Converts a mip of this view to a mip of the whole image.
    pub(super) fn level(&self, mip: u32) -> u32 {
        self.view.subresource_range().mip_levels.start + mip
    }

    pub(super) fn extent(&self, mip: u32) -> [u32; 3] {
        self.view.image().extent().map(|side| (side >> self.level(mip)).max(1))
    }

    fn view_info(&self) -> ImageViewCreateInfo {
        ImageViewCreateInfo {
            view_type: self.view.view_type(),
            format: self.view.format(),
            subresource_range: self.view.subresource_range().clone(),
            usage: self.view.usage(),
            ..ImageViewCreateInfo::default()
        }
    }

    fn viewed(&self, info: ImageViewCreateInfo) -> Result<Self> {
        Ok(Self { view: ImageView::new(self.view.image().clone(), info)?, allocation: self.allocation.clone() })
    }
}

impl Gpu {
    /// An image on the device. Its contents are undefined.
    pub(crate) fn image(&self, spec: ImageSpec) -> Result<Image> {
        let image = self.allocate_image(spec)?;
        lock(&self.shared.new_images).push(Arc::downgrade(image.view.image()));
        Ok(image)
    }

    /// A storage image that vulkano's own command buffers may sample too.
    ///
    /// vulkano discards an image's contents the first time that one of its command buffers uses the image. This
    /// function makes that first use at once, while the image is still empty.
    pub(crate) fn shared_image(&self, spec: ImageSpec) -> Result<Image> {
        let image = self.allocate_image(spec.storage())?;
        let allocator = Arc::new(StandardCommandBufferAllocator::new(image.view.device().clone(), Default::default()));
        let family = self.queue().queue_family_index();
        let mut commands = AutoCommandBufferBuilder::primary(allocator, family, CommandBufferUsage::OneTimeSubmit)?;
        commands.clear_color_image(ClearColorImageInfo::image(image.view.image().clone()))?;
        let cleared = commands.build()?.execute(self.queue().clone()).map_err(|it| RenderError::from_vulkan(&it))?;
        cleared.then_signal_fence_and_flush()?.wait(None)?;
        Ok(image)
    }

    pub(crate) fn sampler(&self, info: SamplerCreateInfo) -> Result<Sampler> {
        Ok(vulkano::image::sampler::Sampler::new(self.device().clone(), info)?)
    }

    fn allocate_image(&self, spec: ImageSpec) -> Result<Image> {
        self.check_image(&spec.info)?;
        let image = vulkano::image::Image::new(self.allocator().clone(), spec.info, AllocationCreateInfo::default())?;
        let allocation = Arc::new(self.count_allocation(image.memory_requirements()[0].layout.size()));
        let info = ImageViewCreateInfo { view_type: spec.view_type, ..ImageViewCreateInfo::from_image(&image) };
        Ok(Image { view: ImageView::new(image, info)?, allocation })
    }
}
