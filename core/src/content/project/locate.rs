//! Finding project files.

use std::path::{Path, PathBuf};

use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::save::path::{has_extension, resolved};

pub const PROJECT_EXTENSION: &str = "jarvigproject";
pub const LEVEL_EXTENSION: &str = "jarviglevel";
pub const MODEL_EXTENSIONS: &[&str] = &["gltf", "glb"];

/// A project is named by its file or its folder.
pub(crate) fn is_project(path: &Path) -> bool {
    path.is_dir() || has_extension(path, PROJECT_EXTENSION)
}

pub(super) fn project_in(folder: &Path) -> Result<Option<PathBuf>, Problems> {
    match &project_files(folder)[..] {
        [] => Ok(None),
        [only] => Ok(Some(only.clone())),
        [first, second, ..] => {
            let (first, second) = (printable_path(first), printable_path(second));
            let problem = Problem::error(format!("this folder holds more than one project: {first} and {second}"));
            Err(problem.with_help("name the project file that you mean").in_file(folder).into())
        }
    }
}

pub(super) fn project_above(level: &Path) -> Result<Option<PathBuf>, Problems> {
    project_folder_above(level).map_or(Ok(None), |folder| project_in(&folder))
}

pub(crate) fn project_folder_above(level: &Path) -> Option<PathBuf> {
    resolved(level).ancestors().skip(1).find(|folder| !project_files(folder).is_empty()).map(Path::to_owned)
}

fn project_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    // macOS leaves a `._` twin beside each file on foreign disks.
    let is_twin = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    let mut files: Vec<PathBuf> =
        paths.filter(|path| has_extension(path, PROJECT_EXTENSION) && !is_twin(path) && path.is_file()).collect();
    files.sort();
    files
}
