//! `jarvig git-setup`: registers this program as git's diff and merge driver for levels and catalogs.

use std::path::PathBuf;

use serde_json::json;

use super::{Outcome, Status};
use crate::authoring::git::{ATTRIBUTES, Repository};
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::programs::output::{print_json, print_message};
use crate::save::add_missing_lines;

pub fn run(json: bool) -> Outcome {
    let repository = Repository::current()?;
    let program = this_program()?;
    repository.register_drivers(&program)?;
    print_message(format_args!(
        "Git now diffs and merges levels with {} in this repository.",
        printable_path(&program)
    ));

    let attributes = repository.root.join(".gitattributes");
    let added = add_missing_lines(&attributes, &ATTRIBUTES)?;
    repository.outrank_lfs_attributes()?;
    if added {
        print_message(format_args!(
            "Commit {}, so that others need only run `jarvig git-setup`.",
            printable_path(&attributes)
        ));
    }
    if json {
        print_json(&json!({ "program": program.to_string_lossy(), "attributes_changed": added }))?;
    }
    Ok(Status::Success)
}

/// This program's absolute path. Its name would not do, since git may be run from a graphical tool that has another
/// `PATH`.
fn this_program() -> Result<PathBuf, Problems> {
    std::env::current_exe()
        .map_err(|cause| Problem::error(format!("cannot tell where this program is: {cause}")).into())
}
