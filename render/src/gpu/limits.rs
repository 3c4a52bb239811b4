//! What the renderer needs of a device, and the limits within which it sizes its work. `docs/devices.md` lists them.

use vulkano::device::physical::PhysicalDevice;
use vulkano::device::{DeviceFeatures, DeviceProperties};
use vulkano::format::{Format, FormatFeatures};
use vulkano::image::{ImageCreateFlags, ImageCreateInfo, ImageType};

use super::Gpu;
use crate::error::{RenderError, Result};

pub(super) const NEEDED_FEATURES: DeviceFeatures = DeviceFeatures {
    dynamic_rendering: true,
    fragment_stores_and_atomics: true,
    image_cube_array: true,
    shader_clip_distance: true,
    shader_storage_image_extended_formats: true,
    ..DeviceFeatures::empty()
};

/// Without both, the portable rasteriser draws.
pub(super) const WIDE_ATOMICS: DeviceFeatures =
    DeviceFeatures { shader_buffer_int64_atomics: true, shader_int64: true, ..DeviceFeatures::empty() };

// The most that any shader uses. A test holds every shader to them.
pub(super) const SAMPLERS: u32 = 16;
pub(super) const SAMPLED_IMAGES: u32 = 32;
pub(super) const STORAGE_IMAGES: u32 = 4;
pub(super) const STORAGE_BUFFERS: u32 = 8;
pub(super) const WORKGROUP_THREADS: u32 = 128;
/// The width of the largest shadow atlas.
const TARGET_SIDE: u32 = 8192;

/// The limits that must reach a fixed number and do not. Vulkan itself promises enough of all the others.
pub(super) fn shortfalls(limits: &DeviceProperties) -> impl Iterator<Item = String> {
    let [viewport_width, viewport_height] = limits.max_viewport_dimensions;
    let needs = [
        ("maxPerStageDescriptorSamplers", SAMPLERS, limits.max_per_stage_descriptor_samplers),
        ("maxPerStageDescriptorSampledImages", SAMPLED_IMAGES, limits.max_per_stage_descriptor_sampled_images),
        ("maxPerStageDescriptorStorageImages", STORAGE_IMAGES, limits.max_per_stage_descriptor_storage_images),
        ("maxPerStageDescriptorStorageBuffers", STORAGE_BUFFERS, limits.max_per_stage_descriptor_storage_buffers),
        (
            "maxFragmentCombinedOutputResources",
            STORAGE_BUFFERS + STORAGE_IMAGES,
            limits.max_fragment_combined_output_resources,
        ),
        ("maxComputeWorkGroupInvocations", WORKGROUP_THREADS, limits.max_compute_work_group_invocations),
        ("maxImageDimension2D", TARGET_SIDE, limits.max_image_dimension2_d),
        ("maxFramebufferWidth", TARGET_SIDE, limits.max_framebuffer_width),
        ("maxViewportDimensions", TARGET_SIDE, viewport_width.min(viewport_height)),
    ];
    let short = needs.into_iter().filter(|(_, needed, found)| found < needed);
    short.map(|(name, needed, found)| format!("a {name} of {needed}, where it has {found}"))
}

/// The uses of formats that the device does not offer. Vulkan promises them all, but a portability device need not
/// keep to that.
pub(super) fn missing_formats(device: &PhysicalDevice) -> impl Iterator<Item = String> {
    use FormatFeatures as Use;
    let filtered = Use::SAMPLED_IMAGE | Use::SAMPLED_IMAGE_FILTER_LINEAR;
    let stored = Use::SAMPLED_IMAGE | Use::STORAGE_IMAGE;
    let texels = Use::UNIFORM_TEXEL_BUFFER | Use::STORAGE_TEXEL_BUFFER;
    let needs = [
        (Format::R8G8B8A8_UNORM, filtered | stored),
        (Format::R8G8B8A8_SRGB, filtered),
        (Format::R16G16B16A16_SFLOAT, filtered | stored),
        (Format::R32_UINT, stored | Use::STORAGE_IMAGE_ATOMIC | texels),
        (Format::R32_SFLOAT, Use::SAMPLED_IMAGE | texels),
        (Format::R32G32_UINT, stored | texels),
        (Format::R32G32B32A32_UINT, stored | texels),
        (Format::R32G32B32A32_SFLOAT, stored | texels),
    ];
    needs.into_iter().filter_map(|(format, needed)| {
        let found = device.format_properties(format).unwrap_or_default();
        let missing = needed.difference(found.optimal_tiling_features | found.buffer_features);
        (!missing.is_empty()).then(|| format!("{missing:?} for {format:?}"))
    })
}

impl Gpu {
    /// Whether shaders may use 64-bit integers and atomics.
    pub(crate) fn has_wide_atomics(&self) -> bool {
        self.device().enabled_features().contains(&WIDE_ATOMICS)
    }

    fn most_buffer_bytes(&self) -> u64 {
        let limits = [self.limits().max_buffer_size, self.limits().max_memory_allocation_size];
        limits.into_iter().flatten().min().unwrap_or(u64::MAX)
    }

    /// The largest storage buffer.
    pub(crate) fn most_storage_bytes(&self) -> u64 {
        self.most_buffer_bytes().min(self.limits().max_storage_buffer_range.into()) & !15
    }

    /// The most elements of this size in a buffer that is both a storage and a texel buffer.
    pub(crate) fn most_elements(&self, bytes_each: u64) -> u32 {
        ((self.most_storage_bytes() / bytes_each) as u32).min(self.limits().max_texel_buffer_elements)
    }

    /// The most texels of this size in a texel buffer.
    pub(crate) fn most_texels(&self, bytes_each: u64) -> u32 {
        (self.most_buffer_bytes() / bytes_each).min(self.limits().max_texel_buffer_elements.into()) as u32
    }

    /// The longest side of an image that can also be drawn into.
    pub(crate) fn longest_side(&self) -> u32 {
        let limits = self.limits();
        let others = [limits.max_framebuffer_width, limits.max_framebuffer_height];
        others.into_iter().chain(limits.max_viewport_dimensions).fold(limits.max_image_dimension2_d, u32::min)
    }

    pub(crate) fn check_storage(&self, bytes: u64) -> Result<()> {
        self.check("bytes in a storage buffer", bytes, self.most_storage_bytes())
    }

    pub(super) fn check_buffer(&self, bytes: u64) -> Result<()> {
        self.check("bytes in a buffer", bytes, self.most_buffer_bytes())
    }

    pub(super) fn check_image(&self, info: &ImageCreateInfo) -> Result<()> {
        let limits = self.limits();
        let (what, side) = match (info.image_type, info.flags.intersects(ImageCreateFlags::CUBE_COMPATIBLE)) {
            (ImageType::Dim3d, _) => ("texels along a 3D image", limits.max_image_dimension3_d),
            (_, true) => ("texels along a cube map", limits.max_image_dimension_cube),
            (_, false) => ("texels along an image", limits.max_image_dimension2_d),
        };
        self.check(what, info.extent.into_iter().fold(0, u32::max).into(), side.into())?;
        self.check("layers in an image", info.array_layers.into(), limits.max_image_array_layers.into())?;
        let texels = info.extent.into_iter().chain([info.array_layers]).map(u64::from).product::<u64>();
        let most_bytes = limits.max_memory_allocation_size.unwrap_or(u64::MAX);
        self.check("bytes in an image", texels * info.format.block_size(), most_bytes)
    }

    fn check(&self, what: &str, needed: u64, most: u64) -> Result<()> {
        check(self.name(), what, needed, most)
    }
}

pub(super) fn check(device: &str, what: &str, needed: u64, most: u64) -> Result<()> {
    if needed > most {
        return Err(RenderError::TooLarge(format!("this needs {needed} {what}, and {device} allows {most}")));
    }
    Ok(())
}
