//! The files that an import copies into a project, and how they lie there.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use foldhash::HashMap;

use super::file_transaction::FileTransaction;
use super::uri::{Uri, read_regular_file, read_start, within_kit};
use super::{AssetError, ModelFile};
use crate::content::project::Project;
use crate::save::is_temporary;
use crate::save::path::{folder_of, has_extension};

/// A model with side files gets a folder of its own. If its URIs climb with `..`, it lies that many folders down in it.
pub(super) struct ModelCopy<'a> {
    pub file: &'a ModelFile,
    /// The names of the folders between its own folder and the model's file.
    pub inner_folders: Vec<String>,
    /// The side files that are copied, relative to the model's folder.
    side_files: Vec<&'a Path>,
    /// A file that is named as a buffer, but does not look like one.
    false_buffer: Option<&'a Path>,
}

impl<'a> ModelCopy<'a> {
    /// A model can name any file beside it, such as a letter in the same Downloads folder. So only what looks like a
    /// buffer or an image is copied.
    pub fn of(file: &'a ModelFile) -> Self {
        let buffers = file.root.buffers.iter().filter_map(|buffer| {
            let Ok(Uri::SideFile(side)) = Uri::parse(buffer.uri.as_ref()?, file.folder()) else { return None };
            Some((side, buffer.byte_length.0))
        });
        let buffers: HashMap<PathBuf, u64> = buffers.collect();
        let mut side_files = Vec::new();
        let mut false_buffer = None;
        for side in &file.side_files {
            // An image that cannot be read has already given a warning.
            let Ok((start, length)) = read_start(&file.folder().join(side)) else { continue };
            match buffers.get(side) {
                Some(&declared) if !has_extension(side, "bin") && length.abs_diff(declared) > 3 => {
                    false_buffer = Some(side.as_path());
                }
                None if !is_image(&start) => {}
                _ => side_files.push(side.as_path()),
            }
        }
        let depth = file.side_files.iter().map(|side| climbs(side)).max().unwrap_or(0);
        let folder = file.folder().canonicalize().unwrap_or_default();
        let names = folder.iter().rev().take(depth).map(|name| portable_name(&name.to_string_lossy()));
        let mut inner_folders: Vec<String> = names.collect();
        inner_folders.reverse();
        Self { file, inner_folders, side_files, false_buffer }
    }

    pub fn needs_own_folder(&self) -> bool {
        !self.file.side_files.is_empty()
    }

    /// Each side file's path if the model is copied to `target`, with the path that it is copied from.
    fn sides_of(&self, target: &Path) -> BTreeMap<PathBuf, PathBuf> {
        let beside_target = |side: &Path| {
            let start = folder_of(target).ancestors().nth(climbs(side))?;
            Some(start.join(side.iter().skip(climbs(side)).collect::<PathBuf>()))
        };
        self.side_files.iter().filter_map(|side| Some((beside_target(side)?, self.file.folder().join(side)))).collect()
    }

    /// Refuses a model that would take along a file which is not its own.
    pub fn check(&self, model: &Path, project: &Project) -> Result<(), AssetError> {
        // A download can bring a project file of its own, so what lies in another project is not taken.
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let (folder, project_folder) = (real(self.file.folder()), real(project.folder()));
        for side in &self.side_files {
            let file = real(&folder.join(side));
            if within_kit(&folder, &file).is_none() && !file.starts_with(&project_folder) {
                let cause = format!("the URI \"{}\" leaves the model's folder", side.display());
                let help = "Copy the model and that file into the project's Content folder, and import it there";
                return Err(AssetError::new(model, cause, help));
            }
        }
        let Some(side) = self.false_buffer else { return Ok(()) };
        let cause =
            format!("its buffer \"{}\" is no .bin file, and has another length than it declares", side.display());
        Err(AssetError::new(model, cause, "Export the model again, or as a single .glb"))
    }

    /// The model goes last, so that it never refers to a file that is not there yet.
    pub fn write(&self, target: &Path, transaction: &mut FileTransaction) -> Result<(), AssetError> {
        for (to, from) in self.sides_of(target) {
            let bytes = read_regular_file(&from).map_err(|error| {
                AssetError::new(&from, format!("the file cannot be read ({error})"), "Import the model again")
            })?;
            transaction.write(&to, &bytes)?;
        }
        transaction.write(target, &self.file.bytes).map(drop)
    }

    /// Whether the model at `target` has the same bytes as this one, and so do all its side files.
    pub fn is_at(&self, target: &Path) -> bool {
        holds(target, &self.file.bytes) && self.sides_of(target).iter().all(|(to, from)| have_same_content(to, from))
    }

    /// Whether copying the model to `target` would only add to what is there, and leave nothing else in `top`, which
    /// is its own folder or else `target` itself.
    pub fn is_partly_at(&self, top: &Path, target: &Path) -> bool {
        let sides = self.sides_of(target);
        let leads_to_ours = |folder: &Path| {
            sides.keys().map(PathBuf::as_path).chain([target]).any(|file| file != folder && file.starts_with(folder))
        };
        let mut pending = vec![top.to_owned()];
        while let Some(path) = pending.pop() {
            let Ok(metadata) = path.symlink_metadata() else { return false };
            if metadata.is_dir() && leads_to_ours(&path) {
                let Ok(entries) = fs::read_dir(&path).and_then(Iterator::collect::<Result<Vec<_>, _>>) else {
                    return false;
                };
                pending.extend(entries.iter().map(|entry| entry.path()));
                continue;
            }
            let is_ours = match sides.get(&path) {
                _ if !metadata.is_file() => false,
                _ if path == target => holds(&path, &self.file.bytes),
                Some(from) => have_same_content(&path, from),
                None => is_temporary(&path),
            };
            if !is_ours {
                return false;
            }
        }
        true
    }
}

/// How many `..` a side file's path starts with.
fn climbs(side: &Path) -> usize {
    side.components().take_while(|part| *part == Component::ParentDir).count()
}

/// Whether a file starts as a PNG, JPEG, KTX2 or WebP image does.
fn is_image(start: &[u8]) -> bool {
    [&b"\x89PNG"[..], b"\xFF\xD8", b"\xABKTX"].iter().any(|signature| start.starts_with(signature))
        || start.starts_with(b"RIFF") && start.get(8..12) == Some(b"WEBP")
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() == bytes.len() as u64)
        && read_regular_file(path).is_ok_and(|found| found == bytes)
}

fn have_same_content(one: &Path, other: &Path) -> bool {
    read_regular_file(other).is_ok_and(|bytes| holds(one, &bytes))
}

/// The name, changed so that every file system takes it.
pub(super) fn portable_name(name: &str) -> String {
    let name = name.replace(|letter: char| letter.is_control() || r#"\/:*?"<>|"#.contains(letter), "_");
    match name.trim_matches([' ', '.']) {
        "" => "Model".to_owned(),
        name if is_device_name(name) => format!("_{name}"),
        name => name.to_owned(),
    }
}

/// Windows reserves these names for devices, with any extension. Git on Windows cannot check out such a file.
fn is_device_name(stem: &str) -> bool {
    let name = stem.split('.').next().unwrap_or(stem).to_ascii_lowercase();
    matches!(
        name.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    )
}
