//! Parsing a glTF container, text (`.gltf`) or binary (`.glb`), and checking its version and required extensions.
//!
//! Only the gltf crate's JSON types are used. Its validation panics on some damaged files, and refuses a model that
//! requires `KHR_mesh_quantization`. Here every length is bounds-checked, and each error says what the user can do.

use std::ops::Range;

use gltf::json::Root;
use serde_json::Value;

use super::error::GltfError;
use crate::format::json::decode;

/// The extensions that are fully supported. A model that requires any other is refused.
pub(super) const SUPPORTED_EXTENSIONS: [&str; 4] =
    ["KHR_texture_transform", "KHR_materials_emissive_strength", "KHR_materials_unlit", "KHR_mesh_quantization"];

const GLB_HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

/// Returns the document and, for a `.glb` that has a binary chunk, that chunk's range in `bytes`.
pub(super) fn parse(bytes: &[u8]) -> Result<(Root, Option<Range<usize>>), GltfError> {
    if bytes.is_empty() {
        return Err(GltfError::malformed("the file is empty"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(GltfError::new(
            "this is a Git LFS pointer, not the model",
            "Run `git lfs pull` to fetch the model",
        ));
    }
    if !bytes.starts_with(b"glTF") {
        return Ok((parse_text(bytes)?, None));
    }
    let version = word(bytes, 4)?;
    let length = word(bytes, 8)?;
    if version != 2 {
        return Err(GltfError::malformed(format!(
            "this is binary glTF version {version}, and only version 2 can be read"
        )));
    }
    let bytes =
        bytes.get(..length as usize).ok_or_else(|| GltfError::cut_off("the file", bytes.len(), length.into()))?;
    let text = chunk(bytes, GLB_HEADER, b"JSON")?.ok_or_else(|| GltfError::malformed("its first chunk is not JSON"))?;
    let binary = if text.end + CHUNK_HEADER <= bytes.len() { chunk(bytes, text.end, b"BIN\0")? } else { None };
    Ok((parse_text(&bytes[text])?, binary))
}

/// The little-endian `u32` at this offset.
fn word(bytes: &[u8], at: usize) -> Result<u32, GltfError> {
    let word = bytes.get(at..).and_then(<[u8]>::first_chunk);
    word.map(|word| u32::from_le_bytes(*word)).ok_or_else(|| GltfError::cut_off("the file", bytes.len(), at as u64 + 4))
}

/// The range of the content of the chunk at offset `at`, or `None` if the chunk is of another kind.
fn chunk(bytes: &[u8], at: usize, kind: &[u8; 4]) -> Result<Option<Range<usize>>, GltfError> {
    let end = (at + CHUNK_HEADER) as u64 + u64::from(word(bytes, at)?);
    if end > bytes.len() as u64 {
        return Err(GltfError::cut_off("the file", bytes.len(), end));
    }
    Ok((word(bytes, at + 4)? == u32::from_le_bytes(*kind)).then_some(at + CHUNK_HEADER..end as usize))
}

fn parse_text(text: &[u8]) -> Result<Root, GltfError> {
    let not_gltf = || GltfError::new("this is not a glTF file", "Export the model as glTF 2.0 (.glb or .gltf)");
    let text = decode(text).map_err(|(start, cause)| match start.trim_start().starts_with('{') {
        true => GltfError::malformed(format!("line {}: {cause}", start.split('\n').count())),
        false => not_gltf(),
    })?;
    // Some exporters pad the chunk with zeros where the standard asks for spaces.
    let text = text.trim_end_matches('\0');
    if !text.trim_start().starts_with('{') {
        return Err(not_gltf());
    }
    let mut document: Value = serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => {
            GltfError::new(format!("the file is cut off at line {}", error.line()), "Copy it again, or export it again")
        }
        false => GltfError::malformed(format!("its JSON is damaged: {error}")),
    })?;
    check_declarations(&document)?;
    normalize_whole_numbers(&mut document);
    // An empty scene may leave its nodes out, but the gltf crate requires the key.
    if let Some(scenes) = document.get_mut("scenes").and_then(Value::as_array_mut) {
        for scene in scenes.iter_mut().filter_map(Value::as_object_mut) {
            scene.entry("nodes").or_insert_with(|| Value::Array(Vec::new()));
        }
    }
    serde_json::from_value(document).map_err(|without_position| {
        // Parsing the text again gives an error with a line and column.
        let error = serde_json::from_str::<Root>(text).err().unwrap_or(without_position);
        GltfError::malformed(format!("it is not valid glTF: {error}"))
    })
}

/// Rewrites numbers such as `1.0` and `1e2` as integers: glTF allows those spellings, but the gltf crate does not.
///
/// The recursion is bounded, because the JSON parser limits the depth of nesting.
fn normalize_whole_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => {
            for item in items {
                normalize_whole_numbers(item);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                normalize_whole_numbers(member);
            }
        }
        _ => {
            let is_count = |number: &f64| number.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(number);
            if let Some(count) = value.as_f64().filter(is_count) {
                *value = (count as u32).into();
            }
        }
    }
}

/// Refuses a document that is not glTF 2, or that requires an unsupported extension.
fn check_declarations(document: &Value) -> Result<(), GltfError> {
    match document["asset"]["version"].as_str() {
        Some(version) if version.starts_with("2.") => {}
        Some(version) => {
            return Err(GltfError::malformed(format!("this is glTF {version}, and only glTF 2 can be read")));
        }
        None => return Err(GltfError::malformed("this is not a glTF file: it has no asset.version")),
    }
    let mut required = document["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let Some(extension) = required.find(|extension| !SUPPORTED_EXTENSIONS.contains(extension)) else { return Ok(()) };
    let help = match extension {
        "KHR_draco_mesh_compression" => {
            "Export it without Draco compression (in Blender's glTF exporter, clear Data > Compression)"
        }
        "EXT_meshopt_compression" | "KHR_meshopt_compression" => "Export it without meshopt compression",
        "KHR_texture_basisu" | "EXT_texture_webp" | "EXT_texture_avif" => "Export it with PNG or JPEG images",
        "KHR_materials_pbrSpecularGlossiness" => "Export it with metallic-roughness materials",
        _ => "Export it without that extension",
    };
    Err(GltfError::new(format!("the model requires the extension {extension}, which is not supported"), help))
}
