//! The project that the drawn worlds belong to, and its models, which outlive those worlds.

use std::path::{Path, PathBuf};

use jarvig_core::Project;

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
}

impl Assets {
    pub fn set_cache_policy(&mut self, project: Option<&Project>, cache: CachePolicy) {
        self.writable = project.filter(|_| cache == CachePolicy::Fill).map(|project| project.path().to_owned());
        self.forget_models();
    }

    /// Switches to a snapshot's project. Returns whether its models or textures may be different files from before.
    pub fn sync_project(&mut self, project: Option<&Project>) -> bool {
        let is_same = match (&self.project, project) {
            // The pointers differ only in the first frame after a project is reopened. Only then are catalogs compared.
            (Some(old), Some(new)) => {
                std::ptr::eq(old.catalog(), new.catalog()) || (old.path(), old.catalog()) == (new.path(), new.catalog())
            }
            (old, new) => old.is_none() && new.is_none(),
        };
        self.project = project.cloned();
        if !is_same {
            self.forget_models();
        }
        !is_same
    }

    pub fn forget_models(&mut self) {
        let path: Option<&Path> = self.project.as_ref().map(Project::path);
        self.library = MeshLibrary::new(self.project.as_ref(), path == self.writable.as_deref());
    }
}
