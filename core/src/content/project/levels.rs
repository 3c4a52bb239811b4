//! Finding all of a project's levels.

use std::path::PathBuf;

use super::{LEVEL_EXTENSION, Project};
use crate::format::problem::Problem;
use crate::save::path::has_extension;

impl Project {
    /// The startup level, which may be missing, then the others under the content folder; and an error for each folder
    /// that cannot be listed. Links to folders are not followed, since they can loop.
    #[doc(hidden)]
    pub fn levels(&self) -> (Vec<PathBuf>, Vec<Problem>) {
        let (mut levels, mut unread, mut folders) = (Vec::new(), Vec::new(), vec![self.content_folder()]);
        let (startup, saved) = (self.startup_level(), self.saved_folder());
        while let Some(folder) = folders.pop() {
            let entries = std::fs::read_dir(&folder).and_then(Iterator::collect).unwrap_or_else(|cause| {
                if cause.kind() != std::io::ErrorKind::NotFound {
                    unread.push(Problem::error(format!("cannot list the folder: {cause}")).in_file(&folder));
                }
                Vec::new()
            });
            for entry in entries {
                let path = entry.path();
                if entry.file_name().as_encoded_bytes().starts_with(b".") || path == saved || path == startup {
                    continue;
                } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(path);
                } else if has_extension(&path, LEVEL_EXTENSION) {
                    levels.push(path);
                }
            }
        }
        levels.sort();
        levels.insert(0, startup);
        (levels, unread)
    }
}
