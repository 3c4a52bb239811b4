//! The files that commands are given: finding the level that a path means, and saying what became of it.

use std::path::{Path, PathBuf};

use crate::content::level_file::LevelFile;
use crate::content::project::{Project, is_project};
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::level::document::LevelDocument;
use crate::programs::output::{say, show};
use crate::save::SaveOutcome;

pub const CATALOG_EXTENSION: &str = "jarvigassets";

/// A project stands for its startup level.
pub fn level_path(path: &Path) -> Result<PathBuf, Problems> {
    Ok(if is_project(path) { Project::open(path)?.startup_level() } else { path.to_owned() })
}

/// Opens a level without its project, so that a broken catalog does not stand in the way.
pub fn open_to_change(path: &Path) -> Result<(LevelFile, LevelDocument), Problems> {
    let (file, level, warnings) = LevelFile::open_with_warnings(path)?;
    show(&warnings);
    Ok((file, level))
}

/// Tells the user what there is to tell about a save that succeeded.
pub fn report_save(path: &Path, outcome: &SaveOutcome) {
    show(&outcome.warning().map(|warning| Problem::warning(warning).in_file(path)));
}

pub fn report_raised_version(path: &Path, before: u32, after: u32) {
    if after > before {
        say(format_args!("{} now needs format version {after}; it was {before}.", printable_path(path)));
    }
}
