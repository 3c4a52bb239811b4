//! A level together with its project.

use std::path::{Path, PathBuf};

use super::game_components::game_component_errors;
use super::{Project, is_project, references};
use crate::content::level_file::with_backup_advice;
use crate::format::problem::Problems;
use crate::level::document::{Checker, LevelDocument, read_level};
use crate::limits;
use crate::save::{Fingerprint, read_file};

/// A level with the project that gives it its models and textures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Level {
    /// The level itself.
    pub document: LevelDocument,
    /// Its project, if it has one.
    pub project: Option<Project>,
    /// The file it was read from, if any.
    pub path: Option<PathBuf>,
    /// Warnings, and the errors that do not keep the level from opening, such as a model that the catalog lacks.
    pub problems: Problems,
    /// The fingerprint of the bytes that were read, for detecting later changes to the file.
    pub(crate) fingerprint: Option<Fingerprint>,
}

impl Level {
    /// Opens a level file. Given a project file or a project's folder, it opens the startup level. It writes nothing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Problems> {
        let path = path.as_ref();
        if is_project(path) {
            let project = Project::open(path)?;
            Self::open_in(Some(project.clone()), &project.startup_level())
        } else {
            Self::open_in(Project::find_for(path)?, path)
        }
    }

    /// Opens a level file as part of this project, or of none.
    #[doc(hidden)]
    pub fn open_in(project: Option<Project>, path: &Path) -> Result<Self, Problems> {
        let bytes = read_file(path)?;
        let read = read_level(&bytes, |scene, offsets, findings| {
            let checker = &mut Checker { scene, offsets: Some(offsets), findings };
            references::check(checker, project.as_ref(), limits::OPENING_MODEL_JSON_BYTES);
        });
        let with_project_warnings = |problems: Problems| -> Problems {
            let project_warnings = project.iter().flat_map(|it| it.0.warnings.iter().chain(&it.0.types.problems));
            project_warnings.cloned().chain(problems.in_file(path)).collect()
        };
        let (document, problems) =
            read.map_err(|problems| with_project_warnings(with_backup_advice(path, problems)))?;
        let problems = with_project_warnings(problems);
        Ok(Self {
            document,
            project,
            path: Some(path.to_owned()),
            problems,
            fingerprint: Some(Fingerprint::of(&bytes)),
        })
    }

    /// Fails with the errors that keep a game from starting on this level.
    pub(crate) fn check_playable(&self) -> Result<(), Problems> {
        let project = self.project.as_ref();
        let unlisted = references::unlisted_models(&self.document, project).into_iter().map(|(.., problem)| problem);
        let problems: Problems = unlisted.chain(game_component_errors(&self.document, project)).collect();
        match &self.path {
            _ if problems.is_empty() => Ok(()),
            Some(path) => Err(problems.in_file(path)),
            None => Err(problems),
        }
    }

    /// A level that has no file yet.
    pub fn new(document: LevelDocument, project: Option<Project>) -> Self {
        Self { document, project, path: None, problems: Problems::default(), fingerprint: None }
    }
}

impl From<LevelDocument> for Level {
    fn from(document: LevelDocument) -> Self {
        Self::new(document, None)
    }
}
