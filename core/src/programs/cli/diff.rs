//! `jarvig diff`, and the hidden `jarvig git-diff` that git runs as its diff driver.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::files::level_path;
use super::{Outcome, Status};
use crate::authoring::git::{Repository, is_lfs_pointer};
use crate::authoring::merge::{Conflict, Difference, MarkedText, Mergeable, Side};
use crate::format::json::Json;
use crate::format::problem::Problems;
use crate::format::text::printable_path;
use crate::programs::output::{print_json, print_lines, print_problems};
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
    let before = open(&arguments.before)?;
    let after = open(&arguments.after)?;
    let differences = Mergeable::diff(Some(&before), Some(&after))?;
    if json {
        print_json(&json!({ "changes": differences_json(&differences) }))?;
    } else {
        print_lines(&differences)?;
    }
    Ok(Status::success_if(differences.is_empty()))
}

fn open(path: &Path) -> Result<Mergeable, Problems> {
    let path = level_path(path)?;
    Mergeable::parse(&read_file(&path)?, &path)
}

/// The value of the `changes` key in `--json` output.
pub fn differences_json(differences: &[Difference]) -> Value {
    let value =
        |json: &Option<Json>| json.as_ref().and_then(|json| serde_json::from_str::<Value>(&json.to_text()).ok());
    let to_json = |difference: &Difference| {
        json!({
            "kind": difference.kind.name(),
            "entity": difference.uuid.map(|uuid| uuid.to_string()),
            "name": difference.name,
            "field": difference.field,
            "before": value(&difference.before),
            "after": value(&difference.after),
            "message": difference.to_string(),
        })
    };
    differences.iter().map(to_json).collect()
}

#[derive(clap::Args)]
pub struct GitArguments {
    /// The path; then the file, object name and mode of each version; then, for a rename, the new path
    #[arg(required = true)]
    words: Vec<PathBuf>,
}

/// This succeeds even if the files differ or are invalid. Any status but 0 would make git skip all the other files.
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
    let mut old_conflicts = Vec::new();
    let mut new_conflicts = Vec::new();
    let before = read_git_version(old_file, path, &mut old_conflicts);
    let after = read_git_version(new_file, new_path, &mut new_conflicts);
    let differences = before.and_then(|before| Mergeable::diff(before.as_ref(), after?.as_ref()));
    print_lines(old_conflicts.iter().map(|conflict| format!("old conflict {}  {conflict}", conflict.id)))?;
    print_lines(new_conflicts.iter().map(|conflict| format!("conflict {}  {conflict}", conflict.id)))?;
    match differences {
        Ok(differences) if differences.is_empty() && old_conflicts.is_empty() && new_conflicts.is_empty() => {
            print_lines(["The same content; only its layout, name or mode differs."])?
        }
        Ok(differences) => print_lines(&differences)?,
        Err(problems) => {
            print_problems(problems.iter().take(1));
            // Fall back to git's own diff by lines. Its status is ignored, because it is 1 when the files differ.
            let plain = ["--no-pager", "diff", "--no-index", "--no-ext-diff", "--"];
            Command::new("git").args(plain).args([old_file, new_file]).stdin(Stdio::null()).status().ok();
        }
    }
    Ok(Status::Success)
}

/// Reads one of the two files that git passes. `name` is its real path, for messages.
///
/// A file with our conflict markers counts as its `ours` side, and its conflicts go to `conflicts`.
fn read_git_version(file: &Path, name: &Path, conflicts: &mut Vec<Conflict>) -> Result<Option<Mergeable>, Problems> {
    // Git passes this path for a missing version, on Windows too.
    if file == "/dev/null" {
        return Ok(None);
    }
    let mut bytes = read_file(file)?;
    if is_lfs_pointer(&bytes) {
        bytes = Repository::current()?.content_of(bytes, name)?;
    }
    match MarkedText::parse(&bytes) {
        Ok(Some(mut marked)) if !marked.labels.is_empty() => {
            conflicts.append(&mut marked.labels);
            marked.parse_view(Side::Ours, name).map(Some)
        }
        _ => Mergeable::parse(&bytes, name).map(Some),
    }
}
