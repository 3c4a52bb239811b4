//! Tests that the shaders ask no more of a device than `limits` does, and that a small device draws or says why not.

use glam::{DQuat, DVec3};
use jarvig_core::component::{Material, Mesh, MeshRenderer, Transform};
use jarvig_core::{Edit, Entity, Pose, SceneWorld};
use vulkano::Version;
use vulkano::descriptor_set::layout::DescriptorType;
use vulkano::format::Format;
use vulkano::shader::reflect::entry_points;
use vulkano::shader::spirv::{Capability, ExecutionMode, Instruction, Spirv};

use super::*;
use crate::frame::{Frame, ViewMode, Viewpoint};
use crate::renderer::{Picture, Renderer};
use crate::visibility::Rasteriser;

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

/// A GPU of Vulkan 1.2 with no 64-bit integers, and with the least of each limit that Vulkan promises.
fn smallest_gpu() -> Gpu {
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
    Gpu::within(limits, driver, queue)
}

/// A sphere on a floor, behind four panes of glass.
fn draw(gpu: &Gpu, size: [u32; 2]) -> Result<(Picture, Option<Rasteriser>)> {
    let thing = |z: f64, mesh: Mesh, material: Material| {
        let mut renderer = MeshRenderer::new(mesh);
        renderer.material = material;
        Edit::Create(Entity::new("Thing").with(Transform::at(DVec3::new(0.1 * z, -0.4, z))).with(renderer))
    };
    let solids = [Mesh::sphere(1.0), Mesh::floor(90.0, 90.0)].map(|mesh| thing(-5.0, mesh, Material::default()));
    let panes = [-2.0, -2.4, -2.8, -3.2].map(|z| thing(z, Mesh::cube(0.3), Material::glass()));
    let mut world = SceneWorld::new_session();
    world.apply("Create", solids.into_iter().chain(panes)).unwrap();
    let viewpoint = Viewpoint::perspective(Pose::new(DVec3::ZERO, DQuat::from_rotation_z(0.1)), 50.0, 0.1);
    let mut renderer = Renderer::on(gpu.clone())?;
    renderer.render_complete(&world.extract(), &Frame { mode: ViewMode::Normal, ..Frame::new(viewpoint, size) })?;
    Ok((renderer.read_picture()?, renderer.rasteriser()))
}

#[test]
fn the_smallest_device_draws_the_same_picture_and_refuses_what_it_cannot_hold() {
    let gpu = smallest_gpu();
    assert!(!gpu.device().enabled_features().shader_int64);
    let (picture, rasteriser) = draw(&gpu, [128; 2]).unwrap();
    assert_eq!(rasteriser, Some(Rasteriser::Portable));
    assert_eq!(picture, draw(&Gpu::for_tests(), [128; 2]).unwrap().0);
    // There is room for one layer of glass.
    draw(&gpu, [256; 2]).unwrap();

    let image = ImageSpec::new(Format::R8G8B8A8_UNORM, 1, 1);
    for (refusal, expected) in [
        (draw(&gpu, [257, 256]).err(), "Small cannot draw 257x256"),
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
