//! `EXT_meshopt_compression` and `KHR_meshopt_compression`: buffer views that are compressed one by one.

use draco_gltf::meshopt::{MeshoptFilter, MeshoptMode, decode_buffer_view};
use gltf::json::{Buffer, Index, buffer};
use serde::Deserialize;

use super::budget::Budget;
use super::error::GltfError;
use super::extensions::{self, MESHOPT};
use crate::task::catch_panic;

/// No stream expands by more: at best, two bits stand for one byte of each of 256 vertices.
const GREATEST_RATIO: u64 = 1024;

/// Where a view's compressed bytes are, and how to expand them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compression {
    pub buffer: Index<Buffer>,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    byte_stride: u32,
    count: u32,
    mode: String,
    filter: Option<String>,
}

impl Compression {
    pub fn of(view: &buffer::View) -> Result<Option<Self>, GltfError> {
        let others = view.extensions.as_ref().map(|all| &all.others);
        MESHOPT.into_iter().find_map(|name| extensions::read(others, name).transpose()).transpose()
    }

    pub fn expand(&self, stream: &[u8], budget: &Budget) -> Result<Vec<u8>, GltfError> {
        let filter = self.filter.as_deref().unwrap_or("NONE");
        expand(stream, &self.mode, filter, self.count, self.byte_stride, budget)
    }
}

/// Expands one stream, as the fuzzer does. `mode` and `filter` are spelt as in a file.
pub fn check_meshopt(stream: &[u8], mode: &str, filter: &str, count: u32, stride: u32) -> Result<Vec<u8>, String> {
    expand(stream, mode, filter, count, stride, &Budget::new(u64::MAX)).map_err(|error| error.cause)
}

fn expand(
    stream: &[u8],
    mode: &str,
    filter: &str,
    count: u32,
    stride: u32,
    budget: &Budget,
) -> Result<Vec<u8>, GltfError> {
    let unknown = |what: &str, name: &str| GltfError::malformed(format!("its meshopt {what} \"{name}\" is unknown"));
    let damaged = |cause: String| GltfError::damaged(format!("its meshopt data is damaged ({cause})"));
    let mode = MeshoptMode::from_name(mode).map_err(|_| unknown("mode", mode))?;
    let filter = MeshoptFilter::from_name(filter).map_err(|_| unknown("filter", filter))?;
    let length = u64::from(count) * u64::from(stride);
    if length > GREATEST_RATIO * stream.len() as u64 {
        return Err(damaged(format!("{} bytes cannot hold {count} elements of {stride}", stream.len())));
    }
    budget.spend(length)?;
    let mut bytes = vec![0; length as usize];
    catch_panic(|| decode_buffer_view(&mut bytes, stream, mode, filter, count as usize, stride as usize))
        .map_err(damaged)?
        // Each of the decoder's messages starts with the names of glTF and of the extension.
        .map_err(|error| damaged(error.to_string().rsplit(": ").next().unwrap_or_default().to_owned()))?;
    Ok(bytes)
}
