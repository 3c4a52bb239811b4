//! The files that a model names, found without reading its buffers.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::container;
use super::error::GltfError;
use super::uri::{Uri, open_regular_file, read_start};
use crate::save::RealDisk;
use crate::save::disk::{Disk, Metadata};
use crate::save::path::folder_of;
use crate::task::lock;

/// The header of a `.glb`, and that of its first chunk.
const GLB_HEADERS: usize = 20;
/// An LFS pointer is shorter than this, so a file that may be one is read whatever the budget.
const ALWAYS_READ_BYTES: u64 = 1024;

/// The URIs of a model that name files.
pub(super) struct Outline {
    /// Each with the length that the model declares for it.
    pub buffers: Vec<(String, u64)>,
    pub images: Vec<String>,
}

pub(super) type OutlineOrError = Arc<Result<Outline, GltfError>>;

impl Outline {
    /// `None` if the model's JSON is longer than `budget`, from which its length is otherwise taken.
    fn read(path: &Path, budget: &mut u64) -> Option<Result<Self, GltfError>> {
        let text = read_json(path, budget).transpose()?;
        Some(text.and_then(|text| container::parse(&text)).map(|(root, ..)| {
            let names_file = |uri: &String| !Uri::is_embedded(uri);
            let buffers =
                root.buffers.into_iter().filter_map(|it| Some((it.uri.filter(names_file)?, it.byte_length.0)));
            let images = root.images.into_iter().filter_map(|image| image.uri.filter(names_file));
            Self { buffers: buffers.collect(), images: images.collect() }
        }))
    }

    /// The files that the model at `path` may read, whether or not they are there.
    pub fn side_files(&self, path: &Path) -> Vec<PathBuf> {
        let uris = self.buffers.iter().map(|(uri, _)| uri).chain(&self.images);
        let files = uris.filter_map(|uri| match Uri::parse(uri, folder_of(path)) {
            Ok(Uri::SideFile(side)) => Some(folder_of(path).join(side)),
            _ => None,
        });
        files.collect()
    }
}

/// All of a `.gltf`, or the first chunk of a `.glb`.
fn read_json(path: &Path, budget: &mut u64) -> Result<Option<Vec<u8>>, GltfError> {
    let unreadable =
        |error: io::Error| GltfError::new(format!("the file cannot be read ({error})"), "Put a readable copy back");
    let (start, length) = read_start(path).map_err(unreadable)?;
    let word = |at: usize| u64::from(u32::from_le_bytes([start[at], start[at + 1], start[at + 2], start[at + 3]]));
    let (skipped, wanted) = match start.len() >= GLB_HEADERS && start.starts_with(b"glTF\x02") {
        true if word(8) > length => return Err(GltfError::cut_off("the file", length as usize, word(8))),
        true => (GLB_HEADERS, word(12).min(length)),
        false => (0, length),
    };
    if wanted > ALWAYS_READ_BYTES {
        let Some(left) = budget.checked_sub(wanted) else { return Ok(None) };
        *budget = left;
    }
    let (file, _) = open_regular_file(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    file.take(skipped as u64 + wanted).read_to_end(&mut bytes).map_err(unreadable)?;
    bytes.drain(..skipped.min(bytes.len()));
    Ok(Some(bytes))
}

/// The outlines that have been read, each kept until its file changes.
#[derive(Default)]
pub(crate) struct Outlines(Mutex<HashMap<PathBuf, (Option<Metadata>, OutlineOrError)>>);

impl Outlines {
    /// `None` if reading it would cost more than `budget`, in bytes of JSON.
    pub(super) fn get(&self, path: &Path, budget: &mut u64) -> Option<OutlineOrError> {
        let version = RealDisk.metadata(path).ok();
        if let Some((_, outline)) = lock(&self.0).get(path).filter(|(seen, _)| *seen == version) {
            return Some(outline.clone());
        }
        let outline = Arc::new(Outline::read(path, budget)?);
        lock(&self.0).insert(path.to_owned(), (version, outline.clone()));
        Some(outline)
    }
}

impl std::fmt::Debug for Outlines {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} outlines", lock(&self.0).len())
    }
}
