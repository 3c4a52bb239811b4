//! `jarvig fmt`: rewrites levels in canonical form.

mod all_levels;

use std::path::{Path, PathBuf};

pub use all_levels::all_levels;
use serde_json::json;

use super::files::{level_path, report_raised_version, report_save};
use super::{Outcome, Status};
use crate::content::level_file::{LevelFile, with_backup_advice};
use crate::content::level_text::LevelText;
use crate::content::project::{Project, is_project};
use crate::content::saved_paths::SavedPaths;
use crate::format::problem::Problems;
use crate::format::text::printable_path;
use crate::level::document::LevelDocument;
use crate::programs::output::{print_json, print_message, print_problems, print_with, problems_json};
use crate::save::{Expected, Fingerprint, Pieces, read_file};

#[derive(clap::Args)]
pub struct Arguments {
    /// Levels or prefabs; without --all, a project stands for its startup level
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
    /// Take a project to mean every level and prefab in it
    #[arg(long, conflicts_with = "stdout")]
    all: bool,
    /// Change nothing, and exit with 1 if a level is not in canonical form
    #[arg(long, conflicts_with = "stdout")]
    check: bool,
    /// Change nothing, and print the canonical text
    #[arg(long)]
    stdout: bool,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let mut changed = Vec::new();
    let mut failures = Problems::default();
    for level in arguments.levels.iter().flat_map(|path| levels_of(path, arguments.all)) {
        match level.and_then(|path| format(path, arguments)) {
            Ok(Some(path)) => changed.push(path.to_string_lossy().into_owned()),
            Ok(None) => {}
            Err(problems) => {
                print_problems(&problems);
                failures.extend(problems);
            }
        }
    }
    if json {
        print_json(&json!({ "changed": changed, "problems": problems_json(&failures) }))?;
    }
    Ok(Status::success_if(failures.is_empty() && (changed.is_empty() || !arguments.check)))
}

/// The levels that an argument stands for, with an error in the place of whatever could not be found.
fn levels_of(path: &Path, all: bool) -> Vec<Result<PathBuf, Problems>> {
    if !all || !is_project(path) {
        return vec![level_path(path)];
    }
    match Project::open(path) {
        Ok(project) => all_levels(&project),
        Err(problems) => vec![Err(problems)],
    }
}

/// Formats, checks or prints one level. Returns the level's path if it was not in canonical form.
fn format(path: PathBuf, arguments: &Arguments) -> Result<Option<PathBuf>, Problems> {
    // Opening a `LevelFile` lists the level's folder, which for every level of a folder would take quadratic time.
    let (level, fingerprint) = read_level(&path)?;
    let canonical = LevelText::of(&level).map_err(|problems| problems.in_file(&path))?;
    let differs = fingerprint != canonical.fingerprint();
    if arguments.stdout {
        print_with(|out| canonical.write(&mut |piece| out.write_all(piece)))?;
    } else if differs && arguments.check {
        print_message(format_args!("{} is not in canonical form.", printable_path(&path)));
    } else if differs {
        let mut file = LevelFile::from_parts(&path, SavedPaths::of(&path), Expected::Nothing).holding(fingerprint);
        let outcome = file.save(&level).map_err(|error| Problems::from(error).in_file(&path))?;
        report_save(&path, &outcome);
        print_message(format_args!("Rewrote {}.", printable_path(&path)));
        report_raised_version(&path, level.header().format_version, level.format_version());
    }
    Ok(differs.then_some(path))
}

/// Reads a level and prints its warnings.
fn read_level(path: &Path) -> Result<(LevelDocument, Fingerprint), Problems> {
    let bytes = read_file(path)?;
    let (level, warnings) =
        LevelDocument::parse_with_warnings(&bytes).map_err(|problems| with_backup_advice(path, problems))?;
    print_problems(&warnings.in_file(path));
    Ok((level, Fingerprint::of(&bytes)))
}
