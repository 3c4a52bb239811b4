//! `jarvig fmt`: rewrites levels in canonical form.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::files::{level_path, open_for_editing, report_save};
use super::{Outcome, Status};
use crate::format::problem::Problems;
use crate::format::text::printable_path;
use crate::programs::output::{print_json, print_message, print_problems, print_with, problems_json};
use crate::save::{Expected, Fingerprint};

#[derive(clap::Args)]
pub struct Arguments {
    /// Levels; a project stands for its startup level
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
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
    for path in &arguments.levels {
        match format(path, arguments) {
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

/// Formats, checks or prints one level. Returns the level's path if it was not in canonical form.
fn format(path: &Path, arguments: &Arguments) -> Result<Option<PathBuf>, Problems> {
    let path = level_path(path)?;
    let (mut file, level) = open_for_editing(&path)?;
    let canonical = level.to_bytes();
    let differs = file.expected() != Expected::Content(Fingerprint::of(&canonical));
    if arguments.stdout {
        print_with(|out| out.write_all(&canonical))?;
    } else if differs && arguments.check {
        print_message(format_args!("{} is not in canonical form.", printable_path(&path)));
    } else if differs {
        drop(canonical);
        report_save(&path, &file.save(&level)?);
        print_message(format_args!("Rewrote {}.", printable_path(&path)));
    }
    Ok(differs.then_some(path))
}
