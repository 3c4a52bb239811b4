//! Changing which level a project opens with.

use std::path::Path;

use super::{Project, ProjectFile};
use crate::format::problem::{Problem, Problems};
use crate::save::write_atomically;

impl Project {
    /// Writes the project file with another startup level, which must be inside the project, and reopens the project.
    #[doc(hidden)]
    pub fn with_startup_level(&self, level: &Path) -> Result<Self, Problems> {
        let relative = level.strip_prefix(self.folder()).ok();
        let parts: Option<Vec<&str>> = relative.and_then(|path| path.iter().map(|part| part.to_str()).collect());
        let parts = parts.ok_or_else(|| Problem::error("the project file cannot name this level").in_file(level))?;
        // The file is read again, so that changes made to it since the project was opened are kept.
        let (path, mut file, _) = Self::open_file(self.path())?;
        file.startup_level = parts.join("/");
        let bytes = file.to_bytes();
        ProjectFile::parse(&bytes).map_err(|problems| problems.in_file(&path))?;
        write_atomically(&path, &bytes)?;
        Self::open(path)
    }
}
