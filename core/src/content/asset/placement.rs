//! Putting several files into a project so that all of it can be taken back.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempPath;

use super::AssetError;
use crate::save::write_atomically;

/// Files that have been written. Dropping it restores what was there before, unless [`Self::keep`] was called.
#[derive(Default)]
pub(super) struct Placement {
    steps: Vec<Step>,
}

enum Step {
    MadeFolder(PathBuf),
    Added(PathBuf),
    Replaced { path: PathBuf, previous: TempPath },
}

impl Placement {
    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<(), AssetError> {
        self.expect_folders_for(path);
        let step = match fs::read(path) {
            Ok(old) if old == bytes => return Ok(()),
            Ok(_) => {
                let previous = set_aside(path).map_err(|error| AssetError::unwritable(path, error))?;
                Step::Replaced { path: path.to_owned(), previous }
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Step::Added(path.to_owned()),
            Err(error) => return Err(AssetError::unwritable(path, error)),
        };
        write_atomically(path, bytes).map_err(|error| AssetError::unwritable(path, error))?;
        self.steps.push(step);
        Ok(())
    }

    /// Notes the folders that writing this file will make.
    pub fn expect_folders_for(&mut self, path: &Path) {
        let missing: Vec<_> =
            path.ancestors().skip(1).take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists()).collect();
        self.steps.extend(missing.into_iter().rev().map(|folder| Step::MadeFolder(folder.to_owned())));
    }

    pub fn keep(mut self) {
        self.steps.clear();
    }
}

/// A second name for the file's present content. A link needs no room on the disk, but not every disk has links.
fn set_aside(path: &Path) -> io::Result<TempPath> {
    let folder = path.parent().unwrap_or(path);
    let link = |aside: &Path| fs::hard_link(path, aside).or_else(|_| fs::copy(path, aside).map(drop));
    Ok(tempfile::Builder::new().prefix(".replaced-").make_in(folder, link)?.into_temp_path())
}

impl Drop for Placement {
    fn drop(&mut self) {
        for step in self.steps.drain(..).rev() {
            let (undone, path) = match step {
                Step::MadeFolder(path) => (fs::remove_dir(&path), path),
                Step::Added(path) => (fs::remove_file(&path), path),
                Step::Replaced { path, previous } => (previous.persist(&path).map_err(|failure| failure.error), path),
            };
            if let Some(error) = undone.err().filter(|error| error.kind() != io::ErrorKind::NotFound) {
                tracing::warn!(
                    "{} could not be put back as it was: {error}",
                    crate::format::text::printable_path(&path)
                );
            }
        }
    }
}
