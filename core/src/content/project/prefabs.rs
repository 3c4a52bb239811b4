//! Finding and reading a project's prefabs.

use std::path::{Path, PathBuf};

use super::{PREFAB_EXTENSION, Project};
use crate::content::level_file::LevelFile;
use crate::format::problem::{Problem, Problems};
use crate::format::relative_path;
use crate::format::text::quoted;
use crate::level::document::LevelDocument;
use crate::limits;
use crate::save::path::has_extension;

impl Project {
    /// The prefabs in the content folder, sorted, and an error for each folder that cannot be listed.
    #[doc(hidden)]
    pub fn prefabs(&self) -> (Vec<PathBuf>, Vec<Problem>) {
        self.content_files(|path| has_extension(path, PREFAB_EXTENSION))
    }

    /// Reads the prefab at a project-relative path.
    pub(crate) fn open_prefab(&self, path: &str) -> Result<(LevelFile, LevelDocument), Problems> {
        let path = self.resolve(&prefab_path(path)?);
        let (file, prefab) = LevelFile::open(&path)?;
        if !prefab.is_prefab() {
            return Err(Problem::error("this is a level, not a prefab").in_file(&path).into());
        }
        check_prefab_size(prefab.entity_count(), &path)?;
        Ok((file, prefab))
    }
}

/// A prefab's project-relative path as levels spell it, with single forward slashes.
pub(crate) fn prefab_path(path: &str) -> Result<String, Problems> {
    let refuse = |cause: &str| Problem::error(format!("the prefab's path, {}, {cause}", quoted(path)));
    relative_path::check(path).map_err(refuse)?;
    let parts: Vec<&str> = path.split(['/', '\\']).filter(|part| !["", "."].contains(part)).collect();
    let path = parts.join("/");
    if !has_extension(Path::new(&path), PREFAB_EXTENSION) {
        return Err(refuse(&format!("must end in .{PREFAB_EXTENSION}")).into());
    }
    Ok(path)
}

/// `entities` counts World Settings too.
pub(crate) fn check_prefab_size(entities: usize, path: &Path) -> Result<(), Problems> {
    if entities > limits::PREFAB_ENTITIES + 1 {
        let message = format!("the prefab has more than the limit of {} entities", limits::PREFAB_ENTITIES);
        return Err(Problem::error(message).in_file(path).into());
    }
    Ok(())
}
