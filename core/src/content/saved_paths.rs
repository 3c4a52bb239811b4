//! The paths of a level's backups, autosave and journal under `Saved/`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::project::{SAVED, project_folder_above};
use crate::save::path::{folder_of, with_canonical_folder};

/// One level's paths under `Saved/`. No two levels of a project share a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedPaths {
    saved: PathBuf,
    /// The level's file, relative to the folder that holds `saved`.
    level: PathBuf,
    /// Distinguishes levels that have the same file name.
    subfolder: PathBuf,
    name: OsString,
}

impl SavedPaths {
    /// The paths in the level's project, or beside the level if it has no project.
    pub fn of(level: &Path) -> Self {
        match project_folder_above(level) {
            Some(root) => Self::within(&with_canonical_folder(level), &root),
            None => Self::beside(level),
        }
    }

    /// The paths for a level that belongs to no project.
    fn beside(level: &Path) -> Self {
        let name = level.file_name().unwrap_or_default().to_owned();
        Self { saved: level.with_file_name(SAVED), level: name.clone().into(), subfolder: PathBuf::new(), name }
    }

    /// The paths for a level under the project folder `root`. It does not touch the disk.
    ///
    /// A level directly in `Content/Levels` gets no subfolder. Any other gets `Project/<its folder, relative to root>`.
    pub fn within(level: &Path, root: &Path) -> Self {
        let Ok(relative) = level.strip_prefix(root) else { return Self::beside(level) };
        let subfolder = match relative.parent() {
            Some(folder) if folder != Path::new("Content/Levels") => Path::new("Project").join(folder),
            _ => PathBuf::new(),
        };
        Self { saved: root.join(SAVED), level: relative.to_owned(), subfolder, ..Self::beside(level) }
    }

    /// The `Saved` folder itself.
    pub fn folder(&self) -> &Path {
        &self.saved
    }

    /// The folder that holds `Saved`: the project's, or else the level's.
    pub fn root(&self) -> &Path {
        folder_of(&self.saved)
    }

    /// The level's file, relative to [`root`](Self::root).
    pub fn level(&self) -> &Path {
        &self.level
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

    /// The path of this level's file in `Saved/<folder>`. A non-empty `extension` is appended to the file's name.
    pub fn in_folder(&self, folder: &str, extension: &str) -> PathBuf {
        self.saved.join(folder).join(&self.subfolder).join(&self.name).with_added_extension(extension)
    }
}
