//! Path helpers that need no knowledge of projects.

use std::path::{Path, PathBuf};

/// Whether the path has this extension, ignoring ASCII case: files from Windows may be named in capitals.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The folder that holds a file: `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The file's path with its folder made absolute and canonical, so that every route to the folder gives the same path.
///
/// The last parts of the folder need not exist. The file's own name is kept, even if the file is a link.
pub fn with_canonical_folder(file: &Path) -> PathBuf {
    let folder = std::path::absolute(folder_of(file)).unwrap_or_else(|_| folder_of(file).to_owned());
    let canonical_from = |ancestor: &Path| {
        let canonical = ancestor.canonicalize().ok()?;
        Some(canonical.join(folder.strip_prefix(ancestor).ok()?))
    };
    let canonical_folder = folder.ancestors().find_map(canonical_from).unwrap_or(folder);
    canonical_folder.join(file.file_name().unwrap_or_default())
}
