//! Creates a new project, with a starter level.
//!
//! A run that fails or is killed leaves some of the project's files, each of them whole. [`leftovers`] tells those from
//! anyone's work, so that the next run can complete the project without deleting or replacing a file.

mod leftovers;
mod starter_level;

use std::path::{Path, PathBuf};

pub use leftovers::can_take_new_project;
use starter_level::starter_level;

use crate::authoring::git::ATTRIBUTES;
use crate::content::project::{PROJECT_EXTENSION, Project, ProjectFile, ProjectSettings};
use crate::format::problem::{Problem, Problems};
use crate::format::relative_path;
use crate::save::{Expected, SaveRequest, add_missing_lines};

const IGNORED: [&str; 2] = ["Saved/", "Intermediate/"];
const CONTENT_FOLDERS: [&str; 3] = ["Levels", "Materials", "Meshes"];

/// The paths of what a new project holds, other than the files at its top.
struct ProjectPaths {
    content_folders: [PathBuf; 3],
    level: PathBuf,
    settings: PathBuf,
}

impl ProjectPaths {
    fn within(folder: &Path) -> Self {
        let file = ProjectFile::default();
        Self {
            content_folders: CONTENT_FOLDERS.map(|name| folder.join(&file.content_directory).join(name)),
            level: relative_path::resolve(folder, &file.startup_level),
            settings: relative_path::resolve(folder, &file.settings),
        }
    }
}

impl Project {
    /// Makes a project, named after its folder, with a lit starter level, a `.gitignore` and a `.gitattributes`.
    ///
    /// The folder must be new, or hold only hidden files such as `.git`. If a call fails or is interrupted, calling it
    /// again completes the project.
    pub fn create(folder: impl AsRef<Path>) -> Result<Self, Problems> {
        let folder = folder.as_ref();
        let failed = |cause| Problem::error(format!("cannot make a project here: {cause}")).in_file(folder);
        std::fs::create_dir_all(folder).map_err(failed)?;
        if !can_take_new_project(folder).map_err(failed)? {
            let problem = Problem::error("this folder is not empty").with_help("name a new or an empty folder");
            return Err(problem.in_file(folder).into());
        }
        let absolute_path = folder.canonicalize().map_err(failed)?;
        let name = absolute_path.file_name().unwrap_or("Untitled".as_ref());
        let file = ProjectFile::new(&name.to_string_lossy());

        let paths = ProjectPaths::within(folder);
        for content in &paths.content_folders {
            std::fs::create_dir_all(content).map_err(failed)?;
        }
        add_missing_lines(&folder.join(".gitignore"), &IGNORED)?;
        add_missing_lines(&folder.join(".gitattributes"), &ATTRIBUTES)?;
        // An earlier run's level is saved again as it is, because that run may not have flushed its folder.
        let level = std::fs::read(&paths.level).unwrap_or_else(|_| starter_level().to_bytes());
        // The project file comes last, so that there is never one without its level.
        let path = folder.join(name).with_added_extension(PROJECT_EXTENSION);
        for (path, bytes) in
            [(&paths.level, level), (&paths.settings, ProjectSettings::walking().to_bytes()), (&path, file.to_bytes())]
        {
            SaveRequest { expected: Expected::Nothing, ..SaveRequest::file(path, &bytes) }.run()?;
        }
        Self::open(path)
    }
}
