//! Where in a project an imported model goes, and whether it is one that the project already has.
//!
//! A name alone is not enough: half of the models in the world are called `scene.gltf`, and one must never replace
//! another.

use std::fs;
use std::path::Path;

use foldhash::HashSet;

use super::ModelFile;
use super::copy::{ModelCopy, portable_name};
use super::original::Originals;
use super::spelling::folded;
use super::uri::read_regular_file;
use crate::content::project::{CatalogEntry, MODEL_EXTENSIONS, Project};
use crate::save::path::has_extension;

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
pub(super) fn choose(project: &Project, copy: &ModelCopy, origin: &Path, originals: &Originals) -> Destination {
    let entries = &project.catalog().assets;
    let find = |is_wanted: &dyn Fn(&CatalogEntry) -> bool| {
        entries.iter().position(|entry| !entry.is_piece() && is_wanted(entry))
    };
    let fingerprint = fingerprint(&copy.file.bytes);
    // After a merge, two entries may name one file. It belongs to the one that was imported with this content.
    let has_content = |entry: &CatalogEntry| entry.source_fingerprint == fingerprint;
    let find_owner = |is_wanted: &dyn Fn(&CatalogEntry) -> bool| {
        find(&|entry| has_content(entry) && is_wanted(entry)).or_else(|| find(is_wanted))
    };
    if let Some(index) = find_owner(&|entry| project.model_path(entry).canonicalize().is_ok_and(|it| it == origin)) {
        return Destination { existing_entry: Some(index), source: entries[index].source.clone(), in_place: true };
    }
    if let Some(source) = source_within_content(project, origin) {
        return Destination { existing_entry: None, source, in_place: true };
    }

    // An entry is the same model if it was imported from the same path. Failing that, it is the same if its file has
    // the same content, or if its file is missing and had the same name, or if a merge has cost it this content.
    let (stem, extension) = name_of(copy.file, origin);
    let same_name = |path: &Path| path.file_name().is_some_and(|name| *name == *format!("{stem}.{extension}"));
    let same_file = |entry: &CatalogEntry| {
        let path = project.model_path(entry);
        if path.exists() { copy.is_at(&path) } else { same_name(&path) }
    };
    let existing_entry = find(&|entry| originals.is_from(entry, origin))
        .or_else(|| find_owner(&same_file))
        .or_else(|| find(&|entry| has_content(entry) && has_lost_its_file(project, entry)))
        .or_else(|| find(&|entry| originals.was_from_elsewhere(entry, origin)));

    let source = match existing_entry.map(|index| &entries[index]) {
        Some(entry) if can_overwrite(project, copy, entry) => entry.source.clone(),
        _ => unused_source(project, copy, &stem, extension),
    };
    Destination { existing_entry, source, in_place: false }
}

/// An entry's `source_fingerprint` for a model file of this content.
pub(super) fn fingerprint(bytes: &[u8]) -> String {
    let fnv_1a = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
    format!("{:016x}", bytes.iter().fold(0xCBF2_9CE4_8422_2325, fnv_1a))
}

/// Whether other models name the entry's file too, and it is not known to hold this one alone.
fn has_lost_its_file(project: &Project, entry: &CatalogEntry) -> bool {
    let source = entry.folded_source();
    let mut rivals =
        project.catalog().models().filter(|it| it.id != entry.id && it.folded_source() == source).peekable();
    if rivals.peek().is_none() {
        return false;
    }
    let on_disk = read_regular_file(&project.model_path(entry)).map(|bytes| fingerprint(&bytes)).unwrap_or_default();
    entry.source_fingerprint != on_disk || rivals.any(|rival| rival.source_fingerprint == on_disk)
}

/// Whether the model can be written over an existing entry's file without harming any other file.
fn can_overwrite(project: &Project, copy: &ModelCopy, entry: &CatalogEntry) -> bool {
    // A catalog can name any file of the project, even a level.
    let is_model = MODEL_EXTENSIONS.iter().any(|extension| has_extension(entry.source.as_ref(), extension));
    if !is_model || has_lost_its_file(project, entry) {
        return false;
    }
    if !copy.needs_own_folder() {
        return true;
    }
    // Side files need a folder of the model's own, or they could overwrite another model's.
    let path = project.model_path(entry);
    let meshes = project.content_folder().join(MESHES);
    let mut folders = path.ancestors().skip(1 + copy.inner_folders.len());
    let Some(own_folder) = folders.find(|folder| folder.parent() == Some(&meshes)) else { return false };
    let mut others = project.catalog().models().map(|other| project.model_path(other)).filter(|other| *other != path);
    !others.any(|other| other.starts_with(own_folder))
}

/// The model's file stem, sanitised for every file system, and the extension that matches its content.
pub(super) fn name_of(file: &ModelFile, origin: &Path) -> (String, &'static str) {
    let stem = portable_name(&origin.file_stem().unwrap_or_default().to_string_lossy());
    (stem, if file.bytes.starts_with(b"glTF") { "glb" } else { "gltf" })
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

pub(super) fn content_directory(project: &Project) -> &str {
    project.file().content_directory.trim_end_matches(['/', '\\'])
}

/// A path under `Meshes` that the catalog does not use, and at which the disk holds nothing but what an interrupted
/// import of this model left. A model with side files gets its own folder.
///
/// Names are compared without regard to their spelling, because some file systems ignore it.
fn unused_source(project: &Project, copy: &ModelCopy, stem: &str, extension: &str) -> String {
    let meshes = format!("{}/{MESHES}", content_directory(project));
    let on_disk = names_in(&project.resolve(&meshes));
    let taken: HashSet<String> = on_disk.iter().map(|name| folded(name)).collect();
    let listed = project.catalog().models().flat_map(|entry| entry.source.split(['/', '\\']));
    let listed: HashSet<String> = listed.map(folded).collect();
    let inner_folders: String = copy.inner_folders.iter().map(|name| format!("/{name}")).collect();
    let source = numbered(stem, "-").find_map(|name| {
        let (top, rest) = match copy.needs_own_folder() {
            false => (format!("{name}.{extension}"), String::new()),
            true => (name, format!("{inner_folders}/{stem}.{extension}")),
        };
        let source = format!("{meshes}/{top}{rest}");
        let is_leftover = || {
            on_disk.contains(&top) && copy.is_partly_at(&project.resolve(&meshes).join(&top), &project.resolve(&source))
        };
        let key = folded(&top);
        (!listed.contains(&key) && (!taken.contains(&key) || is_leftover())).then_some(source)
    });
    source.expect("only so many names can be taken")
}

pub(super) fn names_in(folder: &Path) -> HashSet<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

/// The name, and then the name with each number from 2 up.
pub(super) fn numbered(name: &str, separator: &str) -> impl Iterator<Item = String> {
    std::iter::once(name.to_owned()).chain((2..).map(move |number: u32| format!("{name}{separator}{number}")))
}
