//! Checks that a program written against the last release still works.
//!
//! The libraries and the programs are described as facts, one to a line. Each fact is written so that a compatible
//! change only adds lines. `released/` lists the facts of the last release, and every one of them must still hold.
//! `added.txt` lists the facts that are newer, so that nothing becomes public by accident.
//!
//! `./dev api` runs it; `docs/architecture/compatibility.md` says what it cannot see.

mod flags;
mod listing;
mod outputs;
mod rust_api;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use listing::{Facts, Listings};

const LIBRARIES: [&str; 3] = ["jarvig_core", "jarvig_render", "jarvig_editor"];
const PROGRAMS: [&str; 5] = ["jarvig", "jarvig-server", "jarvig-render", "jarvig-player", "jarvig-editor"];

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [action, target] = &arguments[..] else {
        bail!("usage: jarvig_compatibility check|update|release TARGET_FOLDER, from the root of a checkout");
    };
    let found = describe(&std::path::absolute(target)?)?;
    let listings = Listings::in_folder(PathBuf::from(env!("CARGO_MANIFEST_DIR")));
    let complaints = match action.as_str() {
        "check" => listings.check(&found)?,
        "update" => listings.update(&found)?,
        "release" => listings.release(&found)?,
        _ => bail!("unknown action {action:?}: expected check, update or release"),
    };
    if complaints.is_empty() {
        let count: usize = found.iter().map(|(_, facts)| facts.len()).sum();
        println!("The API is compatible with the last release: {count} facts hold.");
        return Ok(ExitCode::SUCCESS);
    }
    eprintln!("{}", complaints.join("\n\n"));
    Ok(ExitCode::FAILURE)
}

/// The facts of the checkout, under the name of the file that lists them.
fn describe(target: &Path) -> Result<Vec<(&'static str, Facts)>> {
    let mut found = Vec::new();
    for library in LIBRARIES {
        let mut facts = rust_api::describe(&target.join("doc").join(library).with_extension("json"))?;
        facts.extend(rust_api::describe_manifest(library, &facts)?);
        found.push((library, facts));
    }
    let binaries = target.join("debug");
    let mut commands = outputs::describe(&binaries)?;
    for program in PROGRAMS {
        commands.extend(flags::describe(&binaries, program)?);
    }
    found.push(("commands", commands));
    Ok(found)
}
