//! Where a level's backups, autosave and journal lie under `Saved/`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::content::project::{SAVED, project_folder_above};
use crate::save::path::{folder_of, resolved};

/// One level's places under `Saved/`. No two levels of a project share any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedPaths {
    saved: PathBuf,
    /// Tells levels of one name apart.
    subfolder: PathBuf,
    name: OsString,
}

impl SavedPaths {
    /// In the project that the level belongs to or, with none, beside the level.
    pub fn of(level: &Path) -> Self {
        match project_folder_above(level) {
            Some(root) => Self::within(&resolved(level), &root),
            None => Self::beside(level),
        }
    }

    /// For a level that belongs to no project.
    pub fn beside(level: &Path) -> Self {
        let name = level.file_name().unwrap_or_default().to_owned();
        Self { saved: level.with_file_name(SAVED), subfolder: PathBuf::new(), name }
    }

    /// For a level under the project folder `root`. It reads no disk.
    ///
    /// Levels straight in `Content/Levels` need no subfolder. Others are under `Project`, by their path from the root.
    pub fn within(level: &Path, root: &Path) -> Self {
        let subfolder = match folder_of(level).strip_prefix(root) {
            Ok(folder) if folder == Path::new("Content/Levels") => PathBuf::new(),
            Ok(folder) => Path::new("Project").join(folder),
            Err(_) => return Self::beside(level),
        };
        Self { saved: root.join(SAVED), subfolder, ..Self::beside(level) }
    }

    /// The `Saved` folder itself.
    pub fn folder(&self) -> &Path {
        &self.saved
    }

    /// The newest backup.
    pub fn backup(&self) -> PathBuf {
        self.in_folder("Backup", "")
    }

    /// The autosave.
    pub fn autosave(&self) -> PathBuf {
        let path = self.in_folder("Autosaves", "");
        let mut extension = OsString::from("autosave.");
        extension.push(path.extension().unwrap_or(OsStr::new("jarviglevel")));
        path.with_extension(extension)
    }

    /// The level's own file in another folder of `Saved/`, with `extension` added to its name unless that is empty.
    pub fn in_folder(&self, folder: &str, extension: &str) -> PathBuf {
        self.saved.join(folder).join(&self.subfolder).join(&self.name).with_added_extension(extension)
    }
}
