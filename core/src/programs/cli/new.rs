//! `jarvig new`: creates a project.

use std::path::PathBuf;

use serde_json::json;

use super::{Outcome, Status};
use crate::content::project::Project;
use crate::format::text::printable_path;
use crate::programs::output::{print_json, print_message};

#[derive(clap::Args)]
pub struct Arguments {
    /// A new or empty folder; the project takes its name
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let project = Project::create(&arguments.folder)?;
    print_message(format_args!("Made {}. Open it with jarvig-editor.", printable_path(project.path())));
    if json {
        let level = project.startup_level();
        print_json(&json!({ "project": project.path().to_string_lossy(), "level": level.to_string_lossy() }))?;
    }
    Ok(Status::Success)
}
