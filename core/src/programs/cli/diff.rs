//! `jarvig diff`, and the same for git.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::mergeable::Mergeable;
use super::{Outcome, Status};
use crate::authoring::merge::Difference;
use crate::format::json::Json;
use crate::format::problem::Problems;
use crate::format::text::printable_path;
use crate::programs::output::{print_json, print_lines, show};
use crate::save::read_file;

#[derive(clap::Args)]
pub struct Arguments {
    /// The old level or catalog
    #[arg(value_name = "A")]
    before: PathBuf,
    /// The new one
    #[arg(value_name = "B")]
    after: PathBuf,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let (before, after) = (Mergeable::open(&arguments.before)?, Mergeable::open(&arguments.after)?);
    let changes = Mergeable::diff(Some(&before), Some(&after))?;
    if json { print_json(&json!({ "changes": changes_json(&changes) })) } else { print_lines(&changes) }?;
    Ok(Status::success_if(changes.is_empty()))
}

pub fn changes_json(changes: &[Difference]) -> Value {
    let value =
        |json: &Option<Json>| json.as_ref().and_then(|json| serde_json::from_str::<Value>(&json.to_text()).ok());
    let one = |change: &Difference| {
        json!({
            "kind": change.kind.name(),
            "entity": change.uuid.map(|uuid| uuid.to_string()),
            "name": change.name,
            "field": change.field,
            "before": value(&change.before),
            "after": value(&change.after),
            "message": change.to_string(),
        })
    };
    changes.iter().map(one).collect()
}

#[derive(clap::Args)]
pub struct GitArguments {
    /// The path; then the file, object name and mode of each version; then, for a rename, the new path
    #[arg(required = true)]
    words: Vec<PathBuf>,
}

/// Any status but 0 would make git give up on all the other files.
pub fn run_for_git(arguments: &GitArguments) -> Outcome {
    let [path, old_file, _, _, new_file, _, _, renamed @ ..] = &arguments.words[..] else {
        print_lines([format!(
            "* Unmerged path {}: `jarvig resolve` lists its conflicts",
            printable_path(&arguments.words[0])
        )])?;
        return Ok(Status::Success);
    };
    let new_path = renamed.first().unwrap_or(path);
    print_lines([format!("diff --jarvig a/{} b/{}", printable_path(path), printable_path(new_path))])?;
    match changes_between([(old_file, path), (new_file, new_path)]) {
        Ok(changes) if changes.is_empty() => print_lines(["The same content; only its layout, name or mode differs."])?,
        Ok(changes) => print_lines(&changes)?,
        Err(problems) => {
            show(problems.iter().take(1));
            // Lines are all that is left to compare. Git exits with 1 when they differ.
            let plain = ["--no-pager", "diff", "--no-index", "--no-ext-diff", "--"];
            Command::new("git").args(plain).args([old_file, new_file]).stdin(Stdio::null()).status().ok();
        }
    }
    Ok(Status::Success)
}

fn changes_between(versions: [(&Path, &Path); 2]) -> Result<Vec<Difference>, Problems> {
    // Git spells a missing version so on every system.
    let [before, after] = versions
        .map(|(file, name)| (file != "/dev/null").then(|| Mergeable::parse(&read_file(file)?, name)).transpose());
    Mergeable::diff(before?.as_ref(), after?.as_ref())
}
