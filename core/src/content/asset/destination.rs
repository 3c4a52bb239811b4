//! Where in a project an imported model goes, and whether it is one that the project already has.
//!
//! A name alone is not enough: half of the models in the world are called `scene.gltf`, and one must never replace
//! another.

use std::path::{Path, PathBuf};

use super::ModelFile;
use super::uri::read_file;
use crate::content::project::{MODEL_EXTENSIONS, Project};
use crate::save::path::has_extension;

const MESHES: &str = "Meshes";

pub(super) struct Destination {
    /// The index of the catalog entry that this import renews.
    pub renews: Option<usize>,
    /// The model's file, relative to the project's folder.
    pub source: String,
    /// Whether the file that is being imported is that very file.
    pub in_place: bool,
}

/// `origin` is the model's canonical path.
pub(super) fn choose(project: &Project, file: &ModelFile, origin: &Path) -> Destination {
    let entries = &project.catalog().assets;
    let is_origin = |path: PathBuf| path.canonicalize().is_ok_and(|path| path == origin);
    if let Some(renews) = entries.iter().position(|entry| is_origin(project.model_path(entry))) {
        return Destination { renews: Some(renews), source: entries[renews].source.clone(), in_place: true };
    }
    if let Some(source) = source_within_content(project, origin) {
        return Destination { renews: None, source, in_place: true };
    }
    let (stem, extension) = name_of(file, origin);
    let same_name = |path: &Path| path.file_name().is_some_and(|name| *name == *format!("{stem}.{extension}"));
    let renews = entries.iter().position(|entry| is_origin(PathBuf::from(&entry.external_source))).or_else(|| {
        let mut paths = entries.iter().map(|entry| project.model_path(entry));
        paths.position(|path| if path.exists() { is_copy(file, &path) } else { same_name(&path) })
    });
    // Side files need a folder of the model's own, or they could overwrite another model's.
    let has_room = |source: &&String| {
        let path = project.resolve(source);
        let folder = path.parent().unwrap_or(&path);
        let neighbours = entries.iter().filter(|entry| project.model_path(entry).starts_with(folder)).count();
        file.side_files.is_empty()
            || (neighbours == 1 && folder.parent() == Some(&project.content_folder().join(MESHES)))
    };
    // A catalog can name any file of the project, a level too.
    let is_model = |source: &&String| MODEL_EXTENSIONS.iter().any(|it| has_extension(source.as_ref(), it));
    let kept = renews.map(|index| &entries[index].source).filter(is_model).filter(has_room).cloned();
    Destination {
        renews,
        source: kept.unwrap_or_else(|| free_source(project, file, &stem, extension)),
        in_place: false,
    }
}

/// The model's stem, as every file system accepts it, and the extension that its content calls for.
pub(super) fn name_of(file: &ModelFile, origin: &Path) -> (String, &'static str) {
    let stem = origin.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.replace(|letter: char| letter.is_control() || r#"\/:*?"<>|"#.contains(letter), "_");
    let stem = Some(stem.trim_matches([' ', '.'])).filter(|stem| !stem.is_empty()).unwrap_or("Model");
    let stem = if is_device_name(stem) { format!("_{stem}") } else { stem.to_owned() };
    (stem, if file.bytes.starts_with(b"glTF") { "glb" } else { "gltf" })
}

/// Windows keeps these for devices, whatever follows a dot, and git there cannot check out a file of such a name.
fn is_device_name(stem: &str) -> bool {
    let name = stem.split('.').next().unwrap_or(stem).to_ascii_lowercase();
    matches!(
        name.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    )
}

/// A model that already lies among the project's content is listed where it is.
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

fn is_copy(file: &ModelFile, path: &Path) -> bool {
    let folder = path.parent().unwrap_or(path);
    path.metadata().is_ok_and(|metadata| metadata.len() == file.bytes.len() as u64)
        && read_file(path).is_ok_and(|bytes| bytes == file.bytes)
        && file
            .side_files
            .iter()
            .all(|side| read_file(&file.folder().join(side)).ok() == read_file(&folder.join(side)).ok())
}

/// A name that is taken neither on disk nor in the catalog, in any case of letters: some disks ignore case.
fn free_source(project: &Project, file: &ModelFile, stem: &str, extension: &str) -> String {
    let meshes = format!("{}/{MESHES}", content_directory(project));
    let on_disk = std::fs::read_dir(project.resolve(&meshes)).into_iter().flatten().flatten();
    let on_disk = on_disk.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let listed = project.catalog().assets.iter().flat_map(|entry| entry.source.split(['/', '\\']).map(str::to_owned));
    let taken: foldhash::HashSet<String> = on_disk.chain(listed).map(|name| name.to_lowercase()).collect();
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
    let source = names.find_map(|name| {
        let (top, rest) = match file.side_files.is_empty() {
            true => (format!("{name}.{extension}"), String::new()),
            false => (name, format!("/{stem}.{extension}")),
        };
        (!taken.contains(&top.to_lowercase())).then(|| format!("{meshes}/{top}{rest}"))
    });
    source.expect("only so many names can be taken")
}
