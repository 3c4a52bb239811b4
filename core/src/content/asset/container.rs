//! Parsing a glTF container, text (`.gltf`) or binary (`.glb`), and checking its version and required extensions.
//!
//! Only the gltf crate's JSON types are used. Its validation panics on some damaged files, and refuses a model that
//! requires `KHR_mesh_quantization`. Here every length is bounds-checked, and each error says what the user can do.

use std::ops::Range;

use gltf::json::Root;
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::GltfError;
use super::extensions;
use super::normalize::normalize;
use crate::format::json::decode;
use crate::save::is_lfs_pointer;

const GLB_HEADER: usize = 12;
const CHUNK_HEADER: usize = 8;

/// Returns the document and, for a `.glb` that has a binary chunk, that chunk's range in `bytes`.
pub(super) fn parse(bytes: &[u8]) -> Result<(Root, Option<Range<usize>>), GltfError> {
    if bytes.is_empty() {
        return Err(GltfError::malformed("the file is empty"));
    }
    if is_lfs_pointer(bytes) {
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
    check_version(&document)?;
    normalize(&mut document);
    extensions::check_required(&document)?;
    Root::deserialize(&document)
        .map_err(|error| GltfError::malformed(format!("it is not valid glTF: {}", located(&error, text, &document))))
}

/// The message of an error in the normalised document, with its place in the file.
fn located(error: &serde_json::Error, text: &str, document: &Value) -> String {
    let message = error.to_string();
    // Parsing the text again gives a line and column, unless it stops earlier, at something that was normalised.
    let in_text = serde_json::from_str::<Root>(text).err().map(|error| error.to_string());
    if let Some(in_text) = in_text.filter(|in_text| in_text.starts_with(&message)) {
        return in_text;
    }
    let is_wrong = |key: &str, item: &Value| Root::deserialize(json!({"asset": {"version": ""}, key: [item]})).is_err();
    let place = document.as_object().into_iter().flatten().find_map(|(key, items)| {
        Some(format!(" in {key}[{}]", items.as_array()?.iter().position(|item| is_wrong(key, item))?))
    });
    message + &place.unwrap_or_default()
}

fn check_version(document: &Value) -> Result<(), GltfError> {
    match document["asset"]["version"].as_str() {
        Some(version) if version.split('.').next() == Some("2") => Ok(()),
        Some(version) => Err(GltfError::malformed(format!("this is glTF {version}, and only glTF 2 can be read"))),
        None => Err(GltfError::malformed("this is not a glTF file: it has no asset.version")),
    }
}
