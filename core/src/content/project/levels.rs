//! Finding all of a project's levels.

use std::path::PathBuf;
use std::{fs, io};

use super::{LEVEL_EXTENSION, Project};
use crate::format::problem::Problem;
use crate::save::path::has_extension;

impl Project {
    /// Lists the startup level, even if its file is missing, then the other levels in the content folder, sorted.
    ///
    /// Also returns an error for each folder that cannot be listed. Links to folders are not followed, since they can
    /// form a cycle.
    #[doc(hidden)]
    pub fn levels(&self) -> (Vec<PathBuf>, Vec<Problem>) {
        let startup = self.startup_level();
        let saved = self.saved_folder();
        let mut levels = Vec::new();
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
                if is_hidden || path == saved || path == startup {
                    continue;
                }
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(path);
                } else if has_extension(&path, LEVEL_EXTENSION) {
                    levels.push(path);
                }
            }
        }
        levels.sort();
        levels.insert(0, startup);
        (levels, problems)
    }
}
