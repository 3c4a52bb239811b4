//! Where in a project an imported model goes, and whether it is one that the project already has.
//!
//! A name alone is not enough: half of the models in the world are called `scene.gltf`, and one must never replace
//! another.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::ModelFile;
use super::uri::read_regular_file;
use crate::content::project::{CatalogEntry, MODEL_EXTENSIONS, Project};
use crate::save::is_temporary;
use crate::save::path::{folder_of, has_extension};

const MESHES: &str = "Meshes";

/// Where an import puts a model.
pub(super) struct Destination {
    /// The index of the catalog entry that this import updates, if the project already has the model.
    pub existing_entry: Option<usize>,
    /// The model's file, relative to the project's folder.
    pub source: String,
    /// Whether the file being imported is already at `source`, so that nothing needs copying.
    pub in_place: bool,
}

/// Chooses the destination of the model whose canonical path is `origin`.
pub(super) fn choose(project: &Project, file: &ModelFile, origin: &Path) -> Destination {
    let entries = &project.catalog().assets;
    let is_origin = |path: PathBuf| path.canonicalize().is_ok_and(|path| path == origin);
    if let Some(index) = entries.iter().position(|entry| is_origin(project.model_path(entry))) {
        return Destination { existing_entry: Some(index), source: entries[index].source.clone(), in_place: true };
    }
    if let Some(source) = source_within_content(project, origin) {
        return Destination { existing_entry: None, source, in_place: true };
    }

    // An entry is the same model if it was imported from the same path. Failing that, it is the same if its file has
    // the same content, or if its file is missing and had the same name.
    let (stem, extension) = name_of(file, origin);
    let same_origin = |entry: &CatalogEntry| is_origin(PathBuf::from(&entry.external_source));
    let same_name = |path: &Path| path.file_name().is_some_and(|name| *name == *format!("{stem}.{extension}"));
    let same_file = |entry: &CatalogEntry| {
        let path = project.model_path(entry);
        if path.exists() { is_copy(file, &path) } else { same_name(&path) }
    };
    let existing_entry = entries.iter().position(same_origin).or_else(|| entries.iter().position(same_file));

    let source = match existing_entry.map(|index| &entries[index].source) {
        Some(source) if can_overwrite(project, file, source) => source.clone(),
        _ => unused_source(project, file, &stem, extension),
    };
    Destination { existing_entry, source, in_place: false }
}

/// Whether the model can be written over an existing entry's `source` without harming any other file.
fn can_overwrite(project: &Project, file: &ModelFile, source: &str) -> bool {
    // A catalog can name any file of the project, even a level.
    if !MODEL_EXTENSIONS.iter().any(|extension| has_extension(source.as_ref(), extension)) {
        return false;
    }
    if file.side_files.is_empty() {
        return true;
    }
    // Side files need a folder of the model's own, or they could overwrite another model's.
    let path = project.resolve(source);
    let folder = path.parent().unwrap_or(&path);
    let entries = &project.catalog().assets;
    let models_in_folder = entries.iter().filter(|entry| project.model_path(entry).starts_with(folder)).count();
    models_in_folder == 1 && folder.parent() == Some(&project.content_folder().join(MESHES))
}

/// The model's file stem, sanitised for every file system, and the extension that matches its content.
pub(super) fn name_of(file: &ModelFile, origin: &Path) -> (String, &'static str) {
    let stem = origin.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.replace(|letter: char| letter.is_control() || r#"\/:*?"<>|"#.contains(letter), "_");
    let stem = stem.trim_matches([' ', '.']);
    let stem = if stem.is_empty() { "Model" } else { stem };
    let stem = if is_device_name(stem) { format!("_{stem}") } else { stem.to_owned() };
    (stem, if file.bytes.starts_with(b"glTF") { "glb" } else { "gltf" })
}

/// Windows reserves these names for devices, with any extension. Git on Windows cannot check out such a file.
fn is_device_name(stem: &str) -> bool {
    let name = stem.split('.').next().unwrap_or(stem).to_ascii_lowercase();
    matches!(
        name.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    )
}

/// The project-relative path of a model that is already under the content folder. Such a model is not copied.
fn source_within_content(project: &Project, origin: &Path) -> Option<String> {
    let below = origin.strip_prefix(project.content_folder().canonicalize().ok()?).ok()?;
    let segments: Vec<&str> = below
        .iter()
        .map(|segment| segment.to_str().filter(|text| !text.contains([':', '\\'])))
        .collect::<Option<_>>()?;
    Some(format!("{}/{}", content_directory(project), segments.join("/")))
}

fn content_directory(project: &Project) -> &str {
    project.file().content_directory.trim_end_matches(['/', '\\'])
}

/// Whether the model at `path` has the same bytes as `file`, and so do all its side files.
fn is_copy(file: &ModelFile, path: &Path) -> bool {
    let folder = path.parent().unwrap_or(path);
    let same_side_file = |side: &PathBuf| {
        read_regular_file(&file.folder().join(side)).ok() == read_regular_file(&folder.join(side)).ok()
    };
    path.metadata().is_ok_and(|metadata| metadata.len() == file.bytes.len() as u64)
        && read_regular_file(path).is_ok_and(|bytes| bytes == file.bytes)
        && file.side_files.iter().all(same_side_file)
}

/// A path under `Meshes` that the catalog does not use, and at which the disk holds nothing but what an interrupted
/// import of this model left. A model with side files gets its own folder.
///
/// Names are compared without regard to case, because some file systems ignore it.
fn unused_source(project: &Project, file: &ModelFile, stem: &str, extension: &str) -> String {
    let meshes = format!("{}/{MESHES}", content_directory(project));
    let on_disk = fs::read_dir(project.resolve(&meshes)).into_iter().flatten().flatten();
    let on_disk: HashSet<String> = on_disk.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    let taken: HashSet<String> = on_disk.iter().map(|name| name.to_lowercase()).collect();
    let listed = project.catalog().assets.iter().flat_map(|entry| entry.source.split(['/', '\\']));
    let listed: HashSet<String> = listed.map(str::to_lowercase).collect();
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
    let source = names.find_map(|name| {
        let (top, rest) = match file.side_files.is_empty() {
            true => (format!("{name}.{extension}"), String::new()),
            false => (name, format!("/{stem}.{extension}")),
        };
        let source = format!("{meshes}/{top}{rest}");
        let is_leftover = || on_disk.contains(&top) && is_partial_copy(file, &project.resolve(&source));
        let key = top.to_lowercase();
        (!listed.contains(&key) && (!taken.contains(&key) || is_leftover())).then_some(source)
    });
    source.expect("only so many names can be taken")
}

/// Whether copying the model to `target` would only add to what is there, and leave nothing else in its own folder.
fn is_partial_copy(file: &ModelFile, target: &Path) -> bool {
    let folder = folder_of(target);
    let mut pending = vec![if file.side_files.is_empty() { target } else { folder }.to_owned()];
    while let Some(path) = pending.pop() {
        let (Ok(metadata), Ok(relative)) = (path.symlink_metadata(), path.strip_prefix(folder)) else { return false };
        if metadata.is_dir() && file.side_files.iter().any(|side| side != relative && side.starts_with(relative)) {
            let Ok(entries) = fs::read_dir(&path).and_then(Iterator::collect::<Result<Vec<_>, _>>) else {
                return false;
            };
            pending.extend(entries.iter().map(|entry| entry.path()));
            continue;
        }
        let holds = |bytes: &[u8]| {
            metadata.len() == bytes.len() as u64 && read_regular_file(&path).is_ok_and(|found| found == bytes)
        };
        let is_ours = if !metadata.is_file() {
            false
        } else if path == target {
            holds(&file.bytes)
        } else if file.side_files.contains(relative) {
            read_regular_file(&file.folder().join(relative)).is_ok_and(|bytes| holds(&bytes))
        } else {
            is_temporary(&path)
        };
        if !is_ours {
            return false;
        }
    }
    true
}
