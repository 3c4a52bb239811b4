//! The server's `--write-types`: the one way in which it writes into a project.

use std::path::Path;
use std::process::ExitCode;

use serde_json::json;

use super::options::Options;
use super::report::log_problem;
use crate::content::project::{Project, is_project};
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::level::game_data::ComponentTypes;
use crate::programs::output::{print_json, problems_json};

pub(super) fn run(options: &Options) -> ExitCode {
    let (written, problems) = match write(&options.path) {
        Ok(written) => (written, Problems::default()),
        Err(problems) => (false, problems),
    };
    problems.iter().for_each(log_problem);
    if options.json {
        print_json(&json!({ "written": written, "problems": problems_json(&problems) })).ok();
    }
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Returns whether the file had to change.
fn write(path: &Path) -> Result<bool, Problems> {
    let project = if is_project(path) { Some(Project::open(path)?) } else { Project::find_for(path)? };
    let project =
        project.ok_or_else(|| Problem::error("this is in no project, so it has no types file").in_file(path))?;
    let was_stale = project.stale_component_types().is_some();
    project.write_component_types()?;
    let types = ComponentTypes::derived().iter().count();
    let message = match (types, was_stale) {
        (0, _) => "this program derives no game component, so nothing was written",
        (_, true) => "types written",
        (_, false) => "the types file is up to date",
    };
    tracing::info!(path = printable_path(&project.component_types_path()), types, "{message}");
    Ok(was_stale)
}
