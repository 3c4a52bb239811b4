//! Finding a project's levels, and the other files in its content folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{LEVEL_EXTENSION, Project};
use crate::format::problem::Problem;
use crate::format::relative_path;
use crate::save::path::has_extension;

impl Project {
    /// Lists the startup level, even if its file is missing, then the other levels in the content folder, sorted.
    ///
    /// Also returns an error for each folder that cannot be listed.
    #[doc(hidden)]
    pub fn levels(&self) -> (Vec<PathBuf>, Vec<Problem>) {
        let startup = self.startup_level();
        let (mut levels, problems) = self.content_files(|path| has_extension(path, LEVEL_EXTENSION) && path != startup);
        levels.insert(0, startup);
        (levels, problems)
    }

    /// What an [`AssetPath`](crate::AssetPath) can name: the files in the content folder, sorted, as a level spells them.
    #[doc(hidden)]
    pub fn asset_paths(&self) -> Vec<String> {
        let (files, _) = self.content_files(|_| true);
        files.iter().filter_map(|path| self.relative(path)).collect()
    }

    /// The inverse of [`resolve`](Self::resolve). `None` for a path outside the project, or that a level cannot spell.
    #[doc(hidden)]
    pub fn relative(&self, path: &Path) -> Option<String> {
        let parts: Option<Vec<&str>> = path.strip_prefix(self.folder()).ok()?.iter().map(OsStr::to_str).collect();
        Some(parts?.join("/")).filter(|path| relative_path::check(path).is_ok())
    }

    /// Links to folders are not followed, since they can form a cycle.
    pub(super) fn content_files(&self, is_wanted: impl Fn(&Path) -> bool) -> (Vec<PathBuf>, Vec<Problem>) {
        let saved = self.saved_folder();
        let mut files = Vec::new();
        let mut problems = Vec::new();
        let mut folders = vec![self.content_folder()];
        while let Some(folder) = folders.pop() {
            let entries = fs::read_dir(&folder).and_then(Iterator::collect).unwrap_or_else(|cause| {
                if cause.kind() != io::ErrorKind::NotFound {
                    problems.push(Problem::error(format!("cannot list the folder: {cause}")).in_file(&folder));
                }
                Vec::new()
            });
            for entry in entries {
                let path = entry.path();
                let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                if is_hidden || path == saved {
                    continue;
                }
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(path);
                } else if is_wanted(&path) {
                    files.push(path);
                }
            }
        }
        files.sort();
        (files, problems)
    }
}
