//! The originals that models were imported from.
//!
//! The catalog names each relative to the project, so that it holds in every clone. A note in `Saved` has its absolute
//! path on this computer, which still holds after the project has moved.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use uuid::Uuid;

use super::uri::{is_home, read_regular_file};
use crate::content::project::{CatalogEntry, MODEL_EXTENSIONS, Project};
use crate::save::path::has_extension;
use crate::save::write_in_project;

const NOTES_FILE: &str = "Originals.json";

/// Where the originals of a project's models are on this computer.
pub struct Originals {
    /// The project's folder, canonical.
    folder: PathBuf,
    /// By the model's id.
    notes: BTreeMap<String, PathBuf>,
}

impl Originals {
    /// Reads this computer's notes, if there are any.
    pub fn of(project: &Project) -> Self {
        let bytes = read_regular_file(&project.saved_folder().join(NOTES_FILE)).unwrap_or_default();
        Self {
            folder: project.folder().canonicalize().unwrap_or_else(|_| project.folder().to_owned()),
            notes: serde_json::from_slice(&bytes).unwrap_or_default(),
        }
    }

    /// The model's original, if this computer has it.
    pub fn find(&self, entry: &CatalogEntry) -> Option<PathBuf> {
        let is_model = |path: &PathBuf| MODEL_EXTENSIONS.iter().any(|extension| has_extension(path, extension));
        self.candidates(entry).filter(is_model).find(|path| path.is_file())
    }

    /// Whether a change to the model's `original` may be imported unasked. A new download often takes an old one's
    /// name, and an absolute path in a catalog may be anyone's.
    pub(super) fn is_followed(&self, entry: &CatalogEntry, original: &Path) -> bool {
        let is_noted = self.notes.get(&entry.id.to_string()).is_some_and(|noted| noted == original);
        let downloads = [dirs::download_dir(), dirs::home_dir().map(|home| home.join("Downloads"))];
        let mut downloads = downloads.into_iter().flatten().filter_map(|folder| folder.canonicalize().ok());
        // A system with no folder for downloads gives the home folder.
        let is_download = downloads.any(|folder| original.starts_with(&folder) && !is_home(&folder));
        (is_noted || !is_absolute(&entry.external_source)) && !is_download
    }

    fn candidates(&self, entry: &CatalogEntry) -> impl Iterator<Item = PathBuf> {
        let listed = self.listed(&entry.external_source);
        let noted = self.notes.get(&entry.id.to_string()).cloned();
        listed.into_iter().chain(noted).filter_map(|path| path.canonicalize().ok())
    }

    /// The path that an `external_source` stands for. Earlier releases wrote absolute ones.
    fn listed(&self, text: &str) -> Option<PathBuf> {
        if is_absolute(text) {
            // Merely looking at a network path would send the user's credentials to whoever the catalog names.
            let is_remote = text.replace('/', "\\").strip_prefix(r"\\").is_some_and(|rest| {
                rest.strip_prefix(r"?\").is_none_or(|local| local.as_bytes().get(1) != Some(&b':'))
            });
            return Some(PathBuf::from(text)).filter(|path| path.is_absolute() && !is_remote);
        }
        let names: Vec<&str> = text.split(['/', '\\']).filter(|name| !name.is_empty()).collect();
        let climbs = names.iter().take_while(|name| **name == "..").count();
        let start = self.folder.ancestors().nth(climbs)?;
        // `../../Downloads/scene.gltf` is another model on each person's computer.
        let is_personal = climbs > 0 && is_home(start);
        let is_plain = !names.is_empty() && !names[climbs..].contains(&"..");
        (is_plain && !is_personal).then(|| start.join(names[climbs..].iter().collect::<PathBuf>()))
    }

    /// Whether the model was imported from `origin`, which is canonical.
    pub(super) fn is_from(&self, entry: &CatalogEntry, origin: &Path) -> bool {
        self.candidates(entry).any(|path| path == origin)
    }

    /// Whether the entry has an absolute path from another computer, which ends as the path from the project to
    /// `origin` does. A file's name alone is not enough.
    pub(super) fn was_from_elsewhere(&self, entry: &CatalogEntry, origin: &Path) -> bool {
        let text = &entry.external_source;
        let relative = self.spelling(origin);
        let ending = relative.trim_start_matches("../");
        is_absolute(text)
            && self.listed(text).is_none_or(|path| !path.exists())
            && self.listed(&relative).is_some()
            && ending.contains('/')
            && text.replace('\\', "/").ends_with(&format!("/{ending}"))
    }

    /// The `external_source` of a model that comes from `origin`, which is canonical. No path leads to another drive,
    /// so there it is empty.
    pub(super) fn spelling(&self, origin: &Path) -> String {
        let shared = self.folder.ancestors().enumerate().find_map(|(climbs, start)| {
            let below = origin.strip_prefix(start).ok()?;
            Some(std::iter::repeat_n(Component::ParentDir, climbs).chain(below.components()))
        });
        let names: Vec<_> = shared.into_iter().flatten().map(|name| name.as_os_str().to_string_lossy()).collect();
        names.join("/")
    }

    /// Notes where the model came from. The import has succeeded without it, so a failure is only logged.
    pub(super) fn note(mut self, project: &Project, id: Uuid, origin: &Path) {
        if self.notes.insert(id.to_string(), origin.to_owned()).as_deref() == Some(origin) {
            return;
        }
        let Ok(bytes) = serde_json::to_vec_pretty(&self.notes) else { return };
        if let Err(error) = write_in_project(project.folder(), &project.saved_folder().join(NOTES_FILE), &bytes) {
            tracing::debug!("the model's original cannot be noted: {error}");
        }
    }
}

/// On any system.
fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.as_bytes().get(1) == Some(&b':')
}
