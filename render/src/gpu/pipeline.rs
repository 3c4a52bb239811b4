//! Pipelines. Each starts to compile in the background when a command first names it.

use std::sync::{Arc, Mutex, OnceLock};

use ash::vk;
use bytemuck::Pod;
use foldhash::HashMap;
use glam::UVec2;
use jarvig_core::internal::task::{Task, TaskError, catch_panic, lock};
use vulkano::VulkanObject;
use vulkano::descriptor_set::layout::DescriptorType;
use vulkano::device::Device;
use vulkano::pipeline::compute::ComputePipelineCreateInfo;
use vulkano::pipeline::graphics::GraphicsPipelineCreateInfo;
use vulkano::pipeline::graphics::subpass::PipelineRenderingCreateInfo;
use vulkano::pipeline::layout::{PipelineDescriptorSetLayoutCreateInfo, PushConstantRange};
use vulkano::pipeline::{
    ComputePipeline, DynamicState, GraphicsPipeline, PipelineLayout, PipelineShaderStageCreateInfo,
};
use vulkano::shader::{ShaderModule, ShaderModuleCreateInfo, ShaderStages};

use crate::error::{RenderError, Result};

/// The push constant size that Vulkan guarantees.
pub(super) const PUSH_CONSTANT_BYTES: u32 = 128;

/// Lavapipe 22.3 writes out of bounds when it looks for uniforms to inline in any further block.
const MAX_UNIFORM_BLOCKS: usize = 3;

const COMPILING: &str = "compiling a pipeline";

/// A compiled shader; see [`super::shaders`].
pub(crate) struct Shader {
    pub(super) name: &'static str,
    pub(super) spirv: &'static [u8],
}

/// The shaders of a dispatch or a draw, with their constants.
#[derive(Clone)]
pub(crate) struct Kernel {
    shaders: Vec<&'static Shader>,
    constants: Vec<u32>,
    pub(super) push: Vec<u8>,
    /// Its dispatches need not begin at workgroup 0.
    pub(super) allows_base: bool,
}

impl Kernel {
    pub fn new(compute: &'static Shader) -> Self {
        Self { shaders: vec![compute], constants: Vec::new(), push: Vec::new(), allows_base: false }
    }

    /// Draws triangles into no attachment: the fragment shader stores what it wants kept.
    pub fn raster(vertex: &'static Shader, fragment: &'static Shader) -> Self {
        Self { shaders: vec![vertex, fragment], constants: Vec::new(), push: Vec::new(), allows_base: false }
    }

    /// Sets the specialisation constants, as bits, in the order of their ids. Each set of values has its own pipeline.
    pub fn constants(self, values: &[u32]) -> Self {
        Self { constants: values.to_vec(), ..self }
    }

    pub fn push(self, value: &impl Pod) -> Self {
        Self { push: bytemuck::bytes_of(value).to_vec(), ..self }
    }
}

/// The workgroups of 8 by 8 that cover an image.
pub(crate) fn pixel_groups(size: UVec2) -> [u32; 3] {
    [size.x.div_ceil(8), size.y.div_ceil(8), 1]
}

pub(super) struct Pipeline {
    pub name: &'static str,
    pub handle: vk::Pipeline,
    pub bind_point: vk::PipelineBindPoint,
    pub layout: Arc<PipelineLayout>,
    /// The number and type of each binding that its shaders use.
    pub bindings: Vec<(u32, vk::DescriptorType)>,
    _owner: Arc<dyn Send + Sync>,
}

/// A pipeline that may still be compiling.
pub(super) struct Compilation {
    device: Arc<Device>,
    kernel: Kernel,
    result: OnceLock<Result<Pipeline>>,
}

impl Compilation {
    /// The first thread to call this compiles the pipeline, and the others wait for it. A panic is kept as the result,
    /// so that no other thread tries again.
    pub fn wait(&self) -> Result<&Pipeline> {
        let result = self.result.get_or_init(|| {
            catch_panic(|| compile(&self.device, &self.kernel)).unwrap_or_else(|message| {
                Err(RenderError::Driver(TaskError::Panicked { activity: COMPILING, message }.to_string()))
            })
        });
        result.as_ref().map_err(Clone::clone)
    }

    /// Whether [`Self::wait`] would give the pipeline at once.
    pub fn is_ready(&self) -> bool {
        self.result.get().is_some_and(Result::is_ok)
    }
}

type Key = (&'static str, Vec<u32>, bool);

#[derive(Default)]
pub(super) struct Pipelines {
    known: Mutex<HashMap<Key, Arc<Compilation>>>,
    /// They are kept only to be waited for. Each leaves its result in its [`Compilation`].
    tasks: Mutex<Vec<Task<()>>>,
}

impl Pipelines {
    pub fn request(&self, device: &Arc<Device>, kernel: &Kernel) -> Arc<Compilation> {
        let key = (kernel.shaders[kernel.shaders.len() - 1].name, kernel.constants.clone(), kernel.allows_base);
        let start = || {
            let compilation =
                Arc::new(Compilation { device: device.clone(), kernel: kernel.clone(), result: OnceLock::new() });
            let shared = compilation.clone();
            // If no thread can be started, the submission that needs the pipeline compiles it.
            let task = Task::spawn(COMPILING, move || drop(shared.wait()));
            let mut tasks = lock(&self.tasks);
            tasks.retain(|task| !task.is_finished());
            tasks.push(task);
            compilation
        };
        lock(&self.known).entry(key).or_insert_with(start).clone()
    }
}

impl Drop for Pipelines {
    /// A driver may crash if the process exits while it compiles.
    fn drop(&mut self) {
        for task in lock(&self.tasks).drain(..) {
            drop(task.wait());
        }
    }
}

fn compile(device: &Arc<Device>, kernel: &Kernel) -> Result<Pipeline> {
    let stages = kernel.shaders.iter().map(|shader| stage(device, shader, &kernel.constants));
    let mut stages = stages.collect::<Result<Vec<_>>>()?;

    let mut layout_info = PipelineDescriptorSetLayoutCreateInfo::from_stages(&stages);
    layout_info.set_layouts.resize_with(1, Default::default);
    let every_stage = ShaderStages::COMPUTE | ShaderStages::VERTEX | ShaderStages::FRAGMENT;
    layout_info.push_constant_ranges =
        vec![PushConstantRange { stages: every_stage, offset: 0, size: PUSH_CONSTANT_BYTES }];
    let bindings = &layout_info.set_layouts[0].bindings;
    let uniform_blocks = bindings.values().filter(|binding| binding.descriptor_type == DescriptorType::UniformBuffer);
    assert!(uniform_blocks.count() <= MAX_UNIFORM_BLOCKS, "{} has too many uniform blocks", kernel.shaders[0].name);
    let bindings = bindings.iter().map(|(&number, binding)| (number, binding.descriptor_type.into())).collect();
    let layout_info =
        layout_info.into_pipeline_layout_create_info(device.clone()).map_err(|it| RenderError::from_vulkan(&it))?;
    let layout = PipelineLayout::new(device.clone(), layout_info)?;

    let (handle, bind_point, owner): (_, _, Arc<dyn Send + Sync>) = if stages.len() == 1 {
        let pipeline = compute_pipeline(device, stages.remove(0), &layout, kernel.allows_base)?;
        (pipeline.handle(), vk::PipelineBindPoint::COMPUTE, pipeline)
    } else {
        let info = GraphicsPipelineCreateInfo {
            stages: stages.into_iter().collect(),
            vertex_input_state: Some(Default::default()),
            input_assembly_state: Some(Default::default()),
            viewport_state: Some(Default::default()),
            rasterization_state: Some(Default::default()),
            multisample_state: Some(Default::default()),
            dynamic_state: [DynamicState::Viewport, DynamicState::Scissor].into_iter().collect(),
            subpass: Some(PipelineRenderingCreateInfo::default().into()),
            ..GraphicsPipelineCreateInfo::layout(layout.clone())
        };
        let pipeline = GraphicsPipeline::new(device.clone(), None, info)?;
        (pipeline.handle(), vk::PipelineBindPoint::GRAPHICS, pipeline)
    };
    Ok(Pipeline { name: kernel.shaders[0].name, handle, bind_point, layout, bindings, _owner: owner })
}

/// With `allows_base`, `vkCmdDispatchBase` may use it. vulkano has no flag for that.
fn compute_pipeline(
    device: &Arc<Device>,
    stage: PipelineShaderStageCreateInfo,
    layout: &Arc<PipelineLayout>,
    allows_base: bool,
) -> Result<Arc<ComputePipeline>> {
    let raw_stage = vk::PipelineShaderStageCreateInfo::default()
        .stage(vk::ShaderStageFlags::COMPUTE)
        .module(stage.entry_point.module().handle())
        .name(c"main");
    let raw = vk::ComputePipelineCreateInfo::default()
        .flags(if allows_base { vk::PipelineCreateFlags::DISPATCH_BASE } else { vk::PipelineCreateFlags::empty() })
        .stage(raw_stage)
        .layout(layout.handle());
    let info = ComputePipelineCreateInfo::stage_layout(stage, layout.clone());
    let create = device.fns().v1_0.create_compute_pipelines;
    let mut handle = vk::Pipeline::null();
    // SAFETY: `info` keeps the module and the layout alive, and the layout was made from that module's one compute
    // shader. One pipeline is asked for, and `handle` has room for one. `info` describes it but for the flag, which
    // vulkano never reads.
    unsafe {
        create(device.handle(), vk::PipelineCache::null(), 1, &raw, std::ptr::null(), &mut handle).result()?;
        Ok(ComputePipeline::from_handle(device.clone(), handle, info))
    }
}

fn stage(device: &Arc<Device>, shader: &Shader, constants: &[u32]) -> Result<PipelineShaderStageCreateInfo> {
    let mut words: Vec<u32> = shader.spirv.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    set_defaults(&mut words, constants);
    // SAFETY: the code is valid SPIR-V. glslang compiled it from this crate's shaders at build time, and `set_defaults`
    // changed only the values of constants.
    let module = unsafe { ShaderModule::new(device.clone(), ShaderModuleCreateInfo::new(&words)) }?;
    Ok(PipelineShaderStageCreateInfo::new(module.entry_point("main").expect("GLSL starts at main")))
}

/// Writes the values of specialisation constants into the SPIR-V itself.
///
/// vulkano would pass them in the order of a hash map, which differs in every run. NVIDIA's driver keys its disk
/// cache on that order, and would compile the largest shaders again at every start.
fn set_defaults(words: &mut [u32], constants: &[u32]) {
    const HEADER_WORDS: usize = 5;
    const OP_TRUE: u32 = 48;
    const OP_FALSE: u32 = 49;
    const OP_NUMBER: u32 = 50;
    const OP_DECORATE: u32 = 71;
    const SPEC_ID: u32 = 1;

    // Decorations come before the constants that they name.
    let mut values = HashMap::default();
    let mut rest = &mut words[HEADER_WORDS..];
    while let Some(&first) = rest.first() {
        let (instruction, after) = rest.split_at_mut(first as usize >> 16);
        rest = after;
        match (first & 0xffff, instruction) {
            (OP_DECORATE, &mut [_, target, SPEC_ID, id]) => {
                if let Some(&value) = constants.get(id as usize) {
                    values.insert(target, value);
                }
            }
            (OP_TRUE | OP_FALSE, [head, _, result]) if values.contains_key(result) => {
                *head = first & !0xffff | if values[result] != 0 { OP_TRUE } else { OP_FALSE };
            }
            (OP_NUMBER, [_, _, result, value]) if values.contains_key(result) => *value = values[result],
            _ => {}
        }
    }
}
