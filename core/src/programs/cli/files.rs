//! Finds and opens the level that a command is given, and reports on saving it.

use std::path::{Path, PathBuf};

use crate::content::level_file::LevelFile;
use crate::content::project::{Project, is_project};
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::level::document::LevelDocument;
use crate::programs::output::{print_message, print_problems};
use crate::save::SaveOutcome;

/// The level that `path` stands for: a project's startup level, or else `path` itself.
pub fn level_path(path: &Path) -> Result<PathBuf, Problems> {
    Ok(if is_project(path) { Project::open(path)?.startup_level() } else { path.to_owned() })
}

/// The project of a level that needs one for its prefabs.
pub fn project_of(level: &Path) -> Result<Project, Problems> {
    let problem = || Problem::error("prefabs belong to a project, and this file is in none").in_file(level);
    Ok(Project::find_for(level)?.ok_or_else(|| problem().with_help("`jarvig new` makes one"))?)
}

/// Opens a level and prints its warnings. The project is not loaded, so that a broken catalog does not prevent an edit.
pub fn open_for_editing(path: &Path) -> Result<(LevelFile, LevelDocument), Problems> {
    let (file, level, warnings) = LevelFile::open_with_warnings(path)?;
    print_problems(&warnings);
    Ok((file, level))
}

/// Prints the warning of a successful save, if it has one.
pub fn report_save(path: &Path, outcome: &SaveOutcome) {
    if let Some(warning) = outcome.warning() {
        print_problems([&Problem::warning(warning).in_file(path)]);
    }
}

pub fn report_raised_version(path: &Path, before: u32, after: u32) {
    if after > before {
        print_message(format_args!("{} now needs format version {after}; it was {before}.", printable_path(path)));
    }
}
