//! The project that the drawn worlds belong to, and its models, which outlive those worlds.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use jarvig_core::Project;
use jarvig_core::component::Mesh;
use jarvig_core::internal::snapshot::MeshSource;
use jarvig_core::uuid::Uuid;

use crate::meshlets::MeshLibrary;

/// Whether the renderer may write into a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CachePolicy {
    /// It reads prepared models from `Intermediate/`, and writes nothing.
    ReadOnly,
    /// It also keeps there the models that it prepares.
    Fill,
}

#[derive(Default)]
pub(super) struct Assets {
    project: Option<Project>,
    /// The one project whose cache may be filled.
    writable: Option<PathBuf>,
    pub library: MeshLibrary,
    /// The models that the library has forgotten, and that the resident world has yet to ask for again.
    pub stale: StaleModels,
}

/// By their ids in the catalog.
pub(super) type StaleModels = HashSet<Uuid>;

pub(super) fn is_among(source: &MeshSource, models: &StaleModels) -> bool {
    matches!(source, MeshSource::Mesh(Mesh::Asset(model)) if models.contains(&model.id))
}

impl Assets {
    pub fn set_cache_policy(&mut self, project: Option<&Project>, cache: CachePolicy) {
        self.writable = project.filter(|_| cache == CachePolicy::Fill).map(|project| project.path().to_owned());
        self.forget_models();
    }

    /// Switches to a snapshot's project. Returns whether that is another one, all of whose files differ from before.
    pub fn sync_project(&mut self, project: Option<&Project>) -> bool {
        let previous = std::mem::replace(&mut self.project, project.cloned());
        match (previous, project) {
            (None, None) => false,
            // The pointers differ only in the first frame after a project is reopened. Only then are catalogs compared.
            (Some(old), Some(new)) if std::ptr::eq(old.catalog(), new.catalog()) => false,
            (Some(old), Some(new)) if old.content_folder() == new.content_folder() && old.path() == new.path() => {
                let entries = old.catalog().assets.iter().chain(&new.catalog().assets);
                let changed = entries.filter(|entry| old.catalog_entry(entry.id) != new.catalog_entry(entry.id));
                self.forget_files(&changed.map(|entry| new.model_path(entry)).collect(), &old);
                false
            }
            _ => {
                self.forget_models();
                true
            }
        }
    }

    /// Has the models in this file read again.
    pub fn forget_file(&mut self, file: &Path) {
        if let Some(project) = self.project.clone() {
            self.forget_files(&[file.to_owned()].into_iter().collect(), &project);
        }
    }

    /// `old` is the project that the library has now.
    fn forget_files(&mut self, files: &HashSet<PathBuf>, old: &Project) {
        let Some(project) = &self.project else { return };
        let entries = old.catalog().assets.iter().chain(&project.catalog().assets);
        let stale: StaleModels = entries.filter(|it| files.contains(&project.model_path(it))).map(|it| it.id).collect();
        self.library = self.library.renewed(project, |source| is_among(source, &stale), |file| files.contains(file));
        self.stale.extend(stale);
    }

    pub fn forget_models(&mut self) {
        let path: Option<&Path> = self.project.as_ref().map(Project::path);
        self.library = MeshLibrary::new(self.project.as_ref(), path == self.writable.as_deref());
    }
}
