//! Writing several files into a project, with a rollback if the import fails.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempPath;
use xxhash_rust::xxh3::xxh3_64;

use super::AssetError;
use crate::format::text::printable_path;
use crate::save::write_in_project;

/// A log of written files and new folders. Dropping it rolls them all back, unless [`Self::commit`] was called.
pub(super) struct FileTransaction {
    /// The project's folder.
    project: PathBuf,
    changes: Vec<FileChange>,
}

enum FileChange {
    MadeFolder(PathBuf),
    Added(PathBuf),
    Replaced { path: PathBuf, previous: TempPath },
}

impl FileTransaction {
    pub fn within(project: &Path) -> Self {
        Self { project: project.to_owned(), changes: Vec::new() }
    }

    /// Returns the save's warning, if it has one.
    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<Option<String>, AssetError> {
        self.record_missing_folders(path);
        // An import that was killed may have left it.
        fs::remove_file(path.with_file_name(preserved_name(path))).ok();
        let change = match fs::read(path) {
            Ok(old) if old == bytes => return Ok(None),
            Ok(_) => {
                let previous = preserve_content(path).map_err(|error| AssetError::unwritable(path, error))?;
                FileChange::Replaced { path: path.to_owned(), previous }
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => FileChange::Added(path.to_owned()),
            Err(error) => return Err(AssetError::unwritable(path, error)),
        };
        let outcome =
            write_in_project(&self.project, path, bytes).map_err(|error| AssetError::unwritable(path, error))?;
        self.changes.push(change);
        Ok(outcome.warning())
    }

    /// Records the folders that writing this file will create, so that a rollback removes them.
    fn record_missing_folders(&mut self, path: &Path) {
        let missing: Vec<_> =
            path.ancestors().skip(1).take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            self.changes.push(FileChange::MadeFolder(folder.to_owned()));
        }
    }

    pub fn commit(mut self) {
        self.changes.clear();
    }
}

/// Keeps the file's current content under a temporary name: as a hard link, which takes no space, or else as a copy.
fn preserve_content(path: &Path) -> io::Result<TempPath> {
    let folder = path.parent().unwrap_or(path);
    let link = |aside: &Path| fs::hard_link(path, aside).or_else(|_| fs::copy(path, aside).map(drop));
    Ok(tempfile::Builder::new().prefix(&preserved_name(path)).rand_bytes(0).make_in(folder, link)?.into_temp_path())
}

/// The same for every import of one file, which the catalog's lock keeps apart. The file's own name is hashed, because
/// it may already be as long as the file system allows.
fn preserved_name(path: &Path) -> String {
    format!(".replaced-{:016x}", xxh3_64(path.file_name().unwrap_or_default().as_encoded_bytes()))
}

impl Drop for FileTransaction {
    fn drop(&mut self) {
        for change in self.changes.drain(..).rev() {
            let (undone, path) = match change {
                FileChange::MadeFolder(path) => (fs::remove_dir(&path), path),
                FileChange::Added(path) => (fs::remove_file(&path), path),
                FileChange::Replaced { path, previous } => {
                    (previous.persist(&path).map_err(|failure| failure.error), path)
                }
            };
            if let Err(error) = undone
                && error.kind() != io::ErrorKind::NotFound
            {
                tracing::warn!("{} could not be put back as it was: {error}", printable_path(&path));
            }
        }
    }
}
