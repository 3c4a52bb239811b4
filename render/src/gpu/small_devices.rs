//! Tests that the shaders ask no more of a device than `limits` does, and that a small device says what it cannot hold.

use vulkano::Version;
use vulkano::descriptor_set::layout::DescriptorType;
use vulkano::format::Format;
use vulkano::shader::reflect::entry_points;
use vulkano::shader::spirv::{Capability, ExecutionMode, Instruction, Spirv};

use super::*;

fn words(shader: &Shader) -> Vec<u32> {
    shader.spirv.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
}

fn has_portable_twin(shader: &Shader) -> bool {
    shaders::ALL.iter().any(|other| other.name == shader.name.replace("visibility/", "visibility/portable/"))
        && shader.name.starts_with("visibility/")
}

#[test]
fn every_shader_keeps_to_what_a_device_is_asked_for() {
    use Capability::*;
    use DescriptorType::*;
    let promised = [Shader, SampledBuffer, ImageBuffer, ImageQuery];
    let asked_for = [ClipDistance, SampledCubeArray, StorageImageExtendedFormats];
    for shader in shaders::ALL {
        let (name, spirv) = (shader.name, Spirv::new(&words(shader)).unwrap());
        let capabilities = spirv.capabilities().iter().map(|instruction| match instruction {
            Instruction::Capability { capability } => *capability,
            _ => unreachable!(),
        });
        let others: Vec<_> = capabilities.filter(|it| !promised.contains(it) && !asked_for.contains(it)).collect();
        assert_eq!(others, if has_portable_twin(shader) { &[Int64, Int64Atomics][..] } else { &[] }, "{name}");

        let (_, entry) = entry_points(&spirv).next().unwrap();
        let count = |kinds: &[DescriptorType]| {
            let bindings = entry.descriptor_binding_requirements.values();
            bindings.filter(|binding| kinds.contains(&binding.descriptor_types[0])).count() as u32
        };
        for (kinds, most) in [
            (&[Sampler, CombinedImageSampler][..], limits::SAMPLERS),
            (&[CombinedImageSampler, SampledImage, UniformTexelBuffer], limits::SAMPLED_IMAGES),
            (&[StorageImage, StorageTexelBuffer], limits::STORAGE_IMAGES),
            (&[StorageBuffer], limits::STORAGE_BUFFERS),
        ] {
            assert!(count(kinds) <= most, "{name} has {} of {kinds:?}", count(kinds));
        }
        let push_bytes = entry.push_constant_requirements.map_or(0, |range| range.offset + range.size);
        assert!(push_bytes <= pipeline::PUSH_CONSTANT_BYTES, "{name}");
        for instruction in spirv.execution_modes() {
            if let Instruction::ExecutionMode { mode: ExecutionMode::LocalSize { x_size, y_size, z_size }, .. } =
                instruction
            {
                assert!(x_size * y_size * z_size <= limits::WORKGROUP_THREADS, "{name}");
            }
        }
    }
}

/// Their order would make the settled picture differ from run to run.
#[test]
fn traced_light_has_no_atomic() {
    const HEADER_WORDS: usize = 5;
    const OP_ATOMICS: std::ops::RangeInclusive<u32> = 227..=242;
    let has_atomic = |shader: &Shader| {
        let words = words(shader);
        let next = |&at: &usize| Some(at + (words[at] >> 16) as usize).filter(|&at| at < words.len());
        std::iter::successors(Some(HEADER_WORDS), next).any(|at| OP_ATOMICS.contains(&(words[at] & 0xffff)))
    };
    assert!(has_atomic(&shaders::VISIBILITY_SMALL_TRIANGLES_COMP));
    for shader in shaders::ALL.iter().filter(|shader| shader.name.starts_with("indirect/")) {
        assert!(!has_atomic(shader), "{}", shader.name);
    }
}

impl Gpu {
    /// A GPU of Vulkan 1.2 with no 64-bit integers, and with the least of each limit that Vulkan promises.
    pub(crate) fn smallest() -> Self {
        let options = DeviceOptions { validate: true, portable: true, ..DeviceOptions::default() };
        let driver = Driver::load_up_to(Version::V1_2, &options, InstanceExtensions::empty()).unwrap();
        let queue = driver.open_queue(&options, None).unwrap();
        let mut limits = queue.device().physical_device().properties().clone();
        limits.device_name = "Small".to_owned();
        limits.device_type = PhysicalDeviceType::IntegratedGpu;
        limits.max_texel_buffer_elements = 1 << 16;
        limits.max_storage_buffer_range = 1 << 27;
        limits.max_memory_allocation_size = Some(1 << 30);
        limits.max_image_array_layers = 256;
        limits.max_image_dimension3_d = 256;
        limits.timestamp_compute_and_graphics = false;
        Self::within(limits, driver, queue)
    }
}

#[test]
fn the_smallest_device_refuses_what_it_cannot_hold() {
    let gpu = Gpu::smallest();
    assert!(!gpu.device().enabled_features().shader_int64);
    let image = ImageSpec::new(Format::R8G8B8A8_UNORM, 1, 1);
    for (refusal, expected) in [
        (gpu.buffer(1 << 19).unwrap().texels(Format::R32_UINT).err(), "131072 texels in a buffer, and Small allows"),
        (gpu.buffer(1 << 31).err(), "2147483648 bytes in a buffer"),
        (gpu.image(image.clone().layers(257)).err(), "257 layers"),
        (gpu.image(image.depth(257)).err(), "257 texels along a 3D image"),
    ] {
        assert!(matches!(&refusal, Some(RenderError::TooLarge(why)) if why.contains(expected)), "{refusal:?}");
    }
    assert_eq!(gpu.validation_messages(), Vec::<String>::new());
}

#[test]
fn a_device_with_too_few_descriptors_is_told_which() {
    let mut limits = Gpu::for_tests().limits().clone();
    assert_eq!(limits::shortfalls(&limits).count(), 0);
    limits.max_per_stage_descriptor_storage_buffers = 4;
    let expected = format!("a maxPerStageDescriptorStorageBuffers of {}, where it has 4", limits::STORAGE_BUFFERS);
    assert_eq!(limits::shortfalls(&limits).collect::<Vec<_>>(), [expected]);
}
