//! Questions about a path that need no knowledge of projects.

use std::path::{Path, PathBuf};

/// In any case: Windows users' files may be named in capitals.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The folder that holds a file: `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Gives one spelling to a file's folder, however it was reached, also if its last parts do not exist yet.
/// The file keeps its own name, even if it is a link.
pub fn resolved(file: &Path) -> PathBuf {
    let folder = std::path::absolute(folder_of(file)).unwrap_or_else(|_| folder_of(file).to_owned());
    let through = |existing: &Path| Some(existing.canonicalize().ok()?.join(folder.strip_prefix(existing).ok()?));
    folder.ancestors().find_map(through).unwrap_or(folder).join(file.file_name().unwrap_or_default())
}
