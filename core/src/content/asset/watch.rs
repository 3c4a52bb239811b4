//! Noticing which of a project's models and textures have changed on disk.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::ModelFile;
use super::copy::ModelCopy;
use super::original::Originals;
use crate::content::project::Project;
use crate::content::texture::texture_set_files;
use crate::save::RealDisk;
use crate::save::disk::Disk;

/// Something whose files are watched.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Watched {
    /// The project's catalog.
    Catalog,
    /// A model of the project, with its buffers and images, by the path of its file.
    Model(PathBuf),
    /// The original that a model was imported from, with its buffers and images.
    Original(PathBuf),
    /// A texture set, by its name.
    TextureSet(String),
    /// The image of the sky.
    Sky(PathBuf),
}

/// What one look at the disk has found.
#[derive(Debug, Default, PartialEq)]
pub struct AssetChanges {
    /// Each has changed, and has then stayed the same from one look to the next. So it is unlikely to be half written.
    pub changed: Vec<Watched>,
    /// The names of models whose originals had changed before the watch began.
    pub behind: Vec<String>,
}

/// Compares the sizes and modification times of files from one [`look`](Self::look) to the next.
#[derive(Default)]
pub struct AssetWatch {
    seen: HashMap<Watched, Seen>,
}

#[derive(Clone, Copy)]
struct Seen {
    reported: u64,
    latest: u64,
}

impl AssetWatch {
    /// Looks at every file. It reads the disk, and at first each model's JSON, so it belongs in the background.
    pub fn look(&mut self, project: &Project, sky: Option<PathBuf>) -> AssetChanges {
        let is_first = self.seen.is_empty();
        let mut changes = AssetChanges::default();
        let mut versions = vec![(Watched::Catalog, version_of([project.catalog_path()]))];
        versions.extend(sky.map(|sky| (Watched::Sky(sky.clone()), version_of([sky]))));
        let originals = Originals::of(project);
        for entry in project.catalog().models() {
            let path = project.model_path(entry);
            if let Some(original) = originals.find(entry) {
                if is_first && is_ahead(project, &original, &path) {
                    changes.behind.push(entry.name.clone());
                }
                if originals.is_followed(entry, &original) {
                    versions.push((Watched::Original(original.clone()), model_version(project, &original)));
                }
            }
            versions.push((Watched::Model(path.clone()), model_version(project, &path)));
        }
        // A set that is still there gets its real version below.
        let known_sets = self.seen.keys().filter(|watched| matches!(watched, Watched::TextureSet(_)));
        versions.extend(known_sets.map(|set| (set.clone(), 0)));
        for (name, folder) in project.texture_set_folders() {
            versions.push((Watched::TextureSet(name), version_of(texture_set_files(&folder))));
        }
        // An original that has gone stays in `seen`, since many programs save a file by deleting it first.
        for (watched, version) in versions.into_iter().collect::<HashMap<_, _>>() {
            let is_new_set = !is_first && matches!(watched, Watched::TextureSet(_));
            let first_sight = if is_new_set { !version } else { version };
            let seen = self.seen.entry(watched.clone()).or_insert(Seen { reported: first_sight, latest: first_sight });
            if std::mem::replace(&mut seen.latest, version) == version && seen.reported != version {
                seen.reported = version;
                changes.changed.push(watched);
            }
        }
        changes
    }

    /// Takes the files as they are at the next look for unchanged. Call it for what has just been read or written.
    pub fn forget(&mut self, watched: &Watched) {
        self.seen.remove(watched);
    }
}

/// Whether there is a file at `path`, and it is one of the project's models or the original of one.
pub fn is_watched(project: &Project, path: &Path) -> bool {
    let originals = Originals::of(project);
    let is_its = |model| project.model_path(model) == path || originals.find(model).is_some_and(|it| it == path);
    path.is_file() && project.catalog().models().any(is_its)
}

/// Whether the original was written after the project's copy, and differs from it.
fn is_ahead(project: &Project, original: &Path, copy: &Path) -> bool {
    let last_written = |model| {
        let files = files_of(project, model);
        files.iter().filter_map(|file| Some(RealDisk.metadata(file).ok()?.modified)).max()
    };
    last_written(original) > last_written(copy)
        && ModelFile::open(original).is_ok_and(|file| !ModelCopy::of(&file).is_at(copy))
}

fn files_of(project: &Project, model: &Path) -> Vec<PathBuf> {
    let mut files = vec![model.to_owned()];
    let mut budget = u64::MAX;
    if let Some(Ok(outline)) = project.outlines().get(model, &mut budget).as_deref() {
        files.extend(outline.side_files(model));
    }
    files
}

/// A hash of the sizes and modification times of a model's file, buffers and images.
pub fn model_version(project: &Project, model: &Path) -> u64 {
    version_of(files_of(project, model))
}

fn version_of(files: impl IntoIterator<Item = PathBuf>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for file in files {
        (file.file_name(), RealDisk.metadata(&file).ok()).hash(&mut hasher);
    }
    hasher.finish()
}
