//! Compiles every shader under `shaders/` to SPIR-V, and writes the table that `gpu::shaders` includes.
//!
//! Two things are added to GLSL. `#include "path"` is relative to `shaders/` and takes effect once per shader.
//! `binding = auto` numbers a resource by its name, the same in every shader, so that Rust binds by name.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

use glslang::{Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion};

const ROOT: &str = "shaders";
const AUTO: &str = "binding = auto";
const PREAMBLE: &str = "#version 460
#extension GL_GOOGLE_cpp_style_line_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
";

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() {
    println!("cargo::rerun-if-changed={ROOT}");
    // meshopt is C++. Windows does not come with MinGW's library for that, so it goes into the program. Named as
    // `static`, it would be searched before meshopt asks for anything.
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-windows-gnu")) {
        println!("cargo::rustc-link-lib=dylib:+verbatim=libstdc++.a");
    }
    if let Err(error) = build() {
        eprintln!("{error}");
        process::exit(1);
    }
}

fn build() -> Outcome<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files = Vec::new();
    list_files(Path::new(ROOT), &mut files)?;
    files.sort();

    let mut bindings = Vec::new();
    for file in &files {
        bindings.extend(fs::read_to_string(file)?.lines().filter_map(resource_name).map(str::to_owned));
    }
    bindings.sort();
    bindings.dedup();

    let mut table = format!("pub(super) const BINDINGS: [&str; {}] = {bindings:?};\n", bindings.len());
    let mut errors = String::new();
    let mut all = String::new();
    for file in &files {
        let stage = match file.extension().and_then(|extension| extension.to_str()) {
            Some("comp") => ShaderStage::Compute,
            Some("vert") => ShaderStage::Vertex,
            Some("frag") => ShaderStage::Fragment,
            _ => continue,
        };
        let name = file.strip_prefix(ROOT)?.to_string_lossy().replace('\\', "/");
        let mut source = PREAMBLE.to_owned();
        expand(&name, &bindings, &mut HashSet::new(), &mut source)?;
        let constant = name.replace(['/', '.'], "_").to_uppercase();
        if let Err(error) = compile_if_changed(source, stage, &out.join(&constant)) {
            writeln!(errors, "{ROOT}/{name}: {error}")?;
        }
        let spirv = format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/{constant}.spv"))"#);
        writeln!(table, "pub static {constant}: Shader = Shader {{ name: {name:?}, spirv: {spirv} }};")?;
        write!(all, "&{constant}, ")?;
    }
    writeln!(table, "#[cfg(test)]\npub static ALL: &[&Shader] = &[{all}];")?;
    if !errors.is_empty() {
        return Err(errors.replace("\\n", "\n").into());
    }
    Ok(fs::write(out.join("shaders.rs"), table)?)
}

fn list_files(folder: &Path, files: &mut Vec<PathBuf>) -> Outcome<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            list_files(&path, files)?;
        } else if path.extension().is_some_and(|found| ["comp", "vert", "frag", "glsl"].iter().any(|it| found == *it)) {
            files.push(path);
        }
    }
    Ok(())
}

/// The name of the resource that `line` declares with `binding = auto`. A block goes by its block name.
fn resource_name(line: &str) -> Option<&str> {
    let code = line.split("//").next()?;
    let (_, declaration) = code.split_once(AUTO)?;
    declaration.split([';', '[', '{']).next()?.split_whitespace().last()
}

fn expand(name: &str, bindings: &[String], included: &mut HashSet<String>, source: &mut String) -> Outcome<()> {
    if !included.insert(name.to_owned()) {
        return Ok(());
    }
    let text = fs::read_to_string(Path::new(ROOT).join(name)).map_err(|error| format!("{ROOT}/{name}: {error}"))?;
    writeln!(source, "#line 1 {name:?}")?;
    for (index, line) in text.lines().enumerate() {
        if let Some(path) = line.strip_prefix("#include ") {
            expand(path.trim().trim_matches('"'), bindings, included, source)?;
            writeln!(source, "#line {} {name:?}", index + 2)?;
        } else if let Some(number) = resource_name(line).and_then(|found| bindings.iter().position(|it| it == found)) {
            writeln!(source, "{}", line.replace(AUTO, &format!("binding = {number}")))?;
        } else {
            writeln!(source, "{line}")?;
        }
    }
    Ok(())
}

/// The expanded source is kept beside the SPIR-V, so that editing one shader compiles only that one.
fn compile_if_changed(source: String, stage: ShaderStage, output: &Path) -> Outcome<()> {
    let kept = output.with_extension("glsl");
    if fs::read_to_string(&kept).is_ok_and(|previous| previous == source) {
        return Ok(());
    }
    let target = Target::Vulkan { version: VulkanVersion::Vulkan1_1, spirv_version: SpirvVersion::SPIRV1_3 };
    let options = CompilerOptions { target, ..CompilerOptions::default() };
    let compiler = Compiler::acquire().ok_or("glslang did not start")?;
    let text = ShaderSource::from(source.clone());
    let input = ShaderInput::new(&text, stage, &options, None::<&[(&str, Option<&str>)]>, None)?;
    let words = compiler.create_shader(input)?.compile()?;
    fs::write(output.with_extension("spv"), words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
    Ok(fs::write(kept, source)?)
}
