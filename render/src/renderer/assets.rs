//! The project that the drawn worlds belong to, and its models, which outlive those worlds.

use std::path::{Path, PathBuf};

use jarvig_core::Project;

use crate::clusters::MeshLibrary;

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
    pub fn permit(&mut self, project: Option<&Project>, cache: CachePolicy) {
        self.writable = project.filter(|_| cache == CachePolicy::Fill).map(|project| project.path().to_owned());
        self.forget_models();
    }

    /// Takes a snapshot's project. Returns whether its models or textures may be other files than before.
    pub fn follow(&mut self, project: Option<&Project>) -> bool {
        let is_same = match (&self.project, project) {
            // Comparing catalogs is for the one frame in which a project has been opened again.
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
