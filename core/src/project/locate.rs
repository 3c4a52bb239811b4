//! Finding project files.

use std::path::{Path, PathBuf};

use crate::text::printable_path;
use crate::{Problem, Problems};

pub const PROJECT_EXTENSION: &str = "jarvigproject";
pub const LEVEL_EXTENSION: &str = "jarviglevel";
pub const MODEL_EXTENSIONS: &[&str] = &["gltf", "glb"];

/// In any case: Windows users' files may be named in capitals.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// A project is named by its file or its folder.
pub(crate) fn is_project(path: &Path) -> bool {
    path.is_dir() || has_extension(path, PROJECT_EXTENSION)
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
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

/// Gives one spelling to a file's folder, however it was reached, also if its last parts do not exist yet.
/// The file keeps its own name, even if it is a link.
pub(crate) fn resolved(file: &Path) -> PathBuf {
    let folder = std::path::absolute(folder_of(file)).unwrap_or_else(|_| folder_of(file).to_owned());
    let through = |existing: &Path| Some(existing.canonicalize().ok()?.join(folder.strip_prefix(existing).ok()?));
    folder.ancestors().find_map(through).unwrap_or(folder).join(file.file_name().unwrap_or_default())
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
