//! Finds the level that a game asks for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::content::project::Level;
use crate::format::problem::{Problem, Problems};
use crate::format::relative_path;
use crate::format::text::quoted;
use crate::save::path::{folder_of, with_canonical_folder};
use crate::world::host::Places;
use crate::world::{MeshTable, SaveFolder};

/// The level that an editor began Play with. It may have edits that its file lacks.
pub(super) struct AuthoredLevel {
    pub level: Level,
    /// The ids of its meshes, which each world of this level starts with.
    pub meshes: MeshTable,
}

/// The folder that a game's level paths are relative to.
pub(crate) fn base_folder(level: &Level) -> Option<&Path> {
    match &level.project {
        Some(project) => Some(project.folder()),
        None => level.path.as_deref().map(folder_of),
    }
}

pub(super) fn places_of(level: &Level, saves: Option<SaveFolder>) -> Places {
    let base_folder = base_folder(level).map(real_path);
    let relative = || {
        let file = with_canonical_folder(level.path.as_deref()?);
        let parts: Option<Vec<&str>> =
            file.strip_prefix(base_folder.as_ref()?).ok()?.iter().map(OsStr::to_str).collect();
        Some(parts?.join("/")).filter(|path| relative_path::check(path).is_ok())
    };
    Places { saves, level: relative().unwrap_or_default(), base_folder }
}

/// Opens the level at `relative`, for a game that is running `current`. During Play, `authored` stands in for its file.
pub(crate) fn open_requested(current: &Level, relative: &str, authored: Option<&Level>) -> Result<Level, Problems> {
    let refuse = |cause: &str| Problem::error(format!("the game asked for the level {}, {cause}", quoted(relative)));
    let folder = base_folder(current).ok_or_else(|| refuse("but this level has no file or project to look beside"))?;
    relative_path::check(relative).map_err(|rule| refuse(&format!("but its path {rule}")))?;
    let path = relative_path::resolve(folder, relative);
    let is_requested = |level: &&Level| level.path.as_deref().is_some_and(|it| real_path(it) == real_path(&path));
    match authored.filter(is_requested) {
        Some(level) => Ok(level.clone()),
        None => Level::open_in(current.project.clone(), &path),
    }
}

/// The same path for every route to a file, even if the file is gone.
fn real_path(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_else(|_| with_canonical_folder(file))
}
