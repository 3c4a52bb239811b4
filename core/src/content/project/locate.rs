//! Finding project files.

use std::path::{Path, PathBuf};

use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::save::path::{has_extension, with_canonical_folder};

/// The extension of a project file, without the dot.
pub const PROJECT_EXTENSION: &str = "jarvigproject";
/// The extension of a level file, without the dot.
pub const LEVEL_EXTENSION: &str = "jarviglevel";
/// The extension of a prefab's file, without the dot.
pub const PREFAB_EXTENSION: &str = "jarvigprefab";
/// The extensions of the model files that can be imported, without the dot.
pub const MODEL_EXTENSIONS: &[&str] = &["gltf", "glb"];

/// Whether a path names a project rather than a level: it is a project file or any folder.
pub fn is_project(path: &Path) -> bool {
    path.is_dir() || has_extension(path, PROJECT_EXTENSION)
}

/// The project file in this folder, if any. More than one is an error.
pub fn project_in(folder: &Path) -> Result<Option<PathBuf>, Problems> {
    match &project_files(folder)[..] {
        [] => Ok(None),
        [only] => Ok(Some(only.clone())),
        [first, second, ..] => {
            let first = printable_path(first);
            let second = printable_path(second);
            let problem = Problem::error(format!("this folder holds more than one project: {first} and {second}"));
            Err(problem.with_help("name the project file that you mean").in_file(folder).into())
        }
    }
}

/// The project file in the nearest folder above a level that has one.
pub(super) fn project_above(level: &Path) -> Result<Option<PathBuf>, Problems> {
    project_folder_above(level).map_or(Ok(None), |folder| project_in(&folder))
}

/// The nearest folder above a level that holds a project file.
pub(crate) fn project_folder_above(level: &Path) -> Option<PathBuf> {
    with_canonical_folder(level)
        .ancestors()
        .skip(1)
        .find(|folder| !project_files(folder).is_empty())
        .map(Path::to_owned)
}

fn project_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    // On file systems other than its own, macOS stores metadata in a `._` file beside each file.
    let is_apple_double = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    let mut files: Vec<PathBuf> = paths
        .filter(|path| has_extension(path, PROJECT_EXTENSION) && !is_apple_double(path) && path.is_file())
        .collect();
    files.sort();
    files
}
