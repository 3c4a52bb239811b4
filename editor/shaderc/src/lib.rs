//! A stand-in for the `shaderc` crate, built on `glslang`.
//!
//! `egui_winit_vulkano` compiles two small shaders through `vulkano-shaders`, which calls `shaderc`.
//! The real crate needs cmake and a quarter of an hour; `glslang` needs a C++ compiler and two minutes,
//! and the renderer uses it anyway. This crate offers the items that `vulkano-shaders` names.
//! It compiles self-contained vertex, fragment and compute shaders for Vulkan 1.0, and refuses the rest.

use glslang::{CompilerOptions, ShaderInput, ShaderSource, ShaderStage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShaderKind {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Task,
    Mesh,
    Fragment,
    Compute,
    RayGeneration,
    AnyHit,
    ClosestHit,
    Miss,
    Intersection,
    Callable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnvVersion {
    Vulkan1_0,
    Vulkan1_1,
    Vulkan1_2,
    Vulkan1_3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpirvVersion {
    V1_0,
    V1_1,
    V1_2,
    V1_3,
    V1_4,
    V1_5,
    V1_6,
}

pub enum TargetEnv {
    Vulkan,
}

pub enum IncludeType {
    Relative,
    Standard,
}

pub struct ResolvedInclude {
    pub resolved_name: String,
    pub content: String,
}

#[derive(Default)]
pub struct CompileOptions {
    macros: Vec<(String, Option<String>)>,
    wants_newer_target: bool,
}

impl CompileOptions {
    pub fn new() -> Option<Self> {
        Some(Self::default())
    }

    pub fn set_target_env(&mut self, _: TargetEnv, version: u32) {
        self.wants_newer_target |= version != EnvVersion::Vulkan1_0 as u32;
    }

    pub fn set_target_spirv(&mut self, version: SpirvVersion) {
        self.wants_newer_target |= version != SpirvVersion::V1_0;
    }

    /// The callback goes unused, so glslang reports an `#include` as an error.
    pub fn set_include_callback(
        &mut self,
        _: impl Fn(&str, IncludeType, &str, usize) -> Result<ResolvedInclude, String>,
    ) {
    }

    pub fn add_macro_definition(&mut self, name: &str, value: Option<&str>) {
        self.macros.push((name.to_owned(), value.map(str::to_owned)));
    }
}

pub struct CompilationArtifact(Vec<u32>);

impl CompilationArtifact {
    pub fn as_binary(&self) -> &[u32] {
        &self.0
    }
}

pub struct Compiler(&'static glslang::Compiler);

impl Compiler {
    pub fn new() -> Option<Self> {
        glslang::Compiler::acquire().map(Self)
    }

    pub fn compile_into_spirv(
        &self,
        code: &str,
        kind: ShaderKind,
        file: &str,
        entry_point: &str,
        options: Option<&CompileOptions>,
    ) -> Result<CompilationArtifact, String> {
        let stage = match kind {
            ShaderKind::Vertex => ShaderStage::Vertex,
            ShaderKind::Fragment => ShaderStage::Fragment,
            ShaderKind::Compute => ShaderStage::Compute,
            other => return Err(format!("{file}: this adapter does not compile {other:?} shaders")),
        };
        if entry_point != "main" || options.is_some_and(|options| options.wants_newer_target) {
            return Err(format!("{file}: this adapter compiles only `main`, for Vulkan 1.0"));
        }
        let defined = options.iter().flat_map(|options| &options.macros);
        let macros: Vec<_> = defined.map(|(name, value)| (name.as_str(), value.as_deref())).collect();
        let source = ShaderSource::from(code.to_owned());
        ShaderInput::new(&source, stage, &CompilerOptions::default(), Some(&macros[..]), None)
            .and_then(|input| self.0.create_shader(input)?.compile())
            .map(CompilationArtifact)
            .map_err(|error| format!("{file}: {error}"))
    }
}
