//! `jarvig resolve`: the merge again, from the three versions in git's index, with the user's choices.

use std::path::{Path, PathBuf};

use super::mergeable::Mergeable;
use super::merging::{
    ChoiceMemory, SideArguments, ThreeWay, conflicts_json, list_conflicts, say_how_to_choose, version_name, write,
};
use super::source::{CATALOG_EXTENSION, report_save};
use super::{Outcome, Status};
use crate::authoring::git::{Repository, Unmerged};
use crate::authoring::merge::{Choices, Merged};
use crate::content::project::LEVEL_EXTENSION;
use crate::content::saved_paths::SavedPaths;
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::programs::output::{print_json, problems_json, say, show};
use crate::save::path::has_extension;
use crate::save::{Expected, Fingerprint, read_file};

#[derive(clap::Args)]
pub struct Arguments {
    /// The files; with none, every level and catalog that git could not merge
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    sides: SideArguments,
    /// Replace a file that has been edited since the merge stopped; a level is backed up first
    #[arg(long)]
    force: bool,
}

/// What the working tree's file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holding {
    /// The merge, with the choices made so far.
    Merge,
    /// Conflict markers, or just our version: git has no driver for it, or could not run ours.
    NoMerge,
    /// Something that the user has made since.
    Edits,
}

/// One file, merged and not yet written.
struct Resolution {
    /// From the root of the working tree.
    name: PathBuf,
    path: PathBuf,
    on_disk: Fingerprint,
    holding: Holding,
    merged: Merged<Mergeable>,
    choices: Choices,
    memory: ChoiceMemory,
    /// The three objects in git's index.
    versions: String,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let repository = Repository::current()?;
    let mut files = repository.unmerged(&arguments.paths)?;
    files.retain(|file| [LEVEL_EXTENSION, CATALOG_EXTENSION].iter().any(|known| has_extension(&file.path, known)));
    if files.is_empty() {
        say("No level or catalog here is waiting to be merged.");
    }
    let (mut resolutions, mut understood, mut undecided) = (Vec::new(), Vec::new(), Problems::default());
    for file in files {
        if let [_, None, _] | [_, _, None] = file.stages {
            let problem = Problem::error("one side deleted or moved the file");
            undecided.push(problem.with_help("`git add` keeps it; `git rm` does not").in_file(&file.path));
        } else {
            resolutions.push(prepare(&repository, file, arguments, &mut understood)?);
        }
    }
    if arguments.sides.is_misused(&understood) {
        return Ok(Status::Usage);
    }
    let mut open = 0;
    for resolution in &resolutions {
        if resolution.holding == Holding::Edits && !arguments.force {
            list_conflicts(&resolution.merged.conflicts);
            undecided.push(edited_since(&resolution.name));
        } else {
            open += carry_out(resolution, arguments)?;
        }
    }
    show(&undecided);
    if json {
        let all =
            resolutions.iter().flat_map(|it| it.merged.conflicts.iter().map(|conflict| (it.name.as_path(), conflict)));
        let mut report = conflicts_json(all);
        report["problems"] = problems_json(&undecided);
        print_json(&report)?;
    }
    Ok(Status::success_if(open == 0 && undecided.is_empty()))
}

fn prepare(
    repository: &Repository,
    file: Unmerged,
    arguments: &Arguments,
    understood: &mut Vec<String>,
) -> Result<Resolution, Problems> {
    let merge = ThreeWay::read(|version| {
        let bytes = file.stages[version].as_ref().map(|object| repository.read_object(object)).transpose()?;
        Ok((bytes.unwrap_or_default(), version_name(&file.path, version)))
    })?;
    let path = repository.root.join(&file.path);
    let bytes = read_file(&path)?;
    let (memory, versions) = (ChoiceMemory::of(repository, &file.path)?, format!("{:?}", file.stages));

    // Choices count only while the file shows them: the merge may have been aborted and begun again.
    let held = Mergeable::parse(&bytes, &file.path).ok().map(|held| held.to_bytes());
    let gives_file = |choices: &Choices| merge.with(choices).is_ok_and(|it| Some(it.result.to_bytes()) == held);
    let remembered = memory.recall(&versions);
    let (holding, mut choices) = match remembered.clone().into_iter().chain([Choices::default()]).find(gives_file) {
        Some(in_force) => (Holding::Merge, in_force),
        None if has_markers(&bytes) || held == Some(merge.ours.to_bytes()) => (Holding::NoMerge, Choices::default()),
        None => (Holding::Edits, remembered.unwrap_or_default()),
    };
    if holding == Holding::Edits && !arguments.force && !arguments.sides.is_empty() {
        return Err(edited_since(&file.path).into());
    }
    let merged = arguments.sides.choose(&merge, &mut choices, understood)?;
    Ok(Resolution {
        name: file.path,
        path,
        on_disk: Fingerprint::of(&bytes),
        holding,
        merged,
        choices,
        memory,
        versions,
    })
}

/// Brings the file up to date, and counts its open conflicts.
fn carry_out(resolution: &Resolution, arguments: &Arguments) -> Result<usize, Problems> {
    let Resolution { name, path, holding, merged, .. } = resolution;
    if *holding != Holding::Merge || !arguments.sides.is_empty() {
        let (expected, backup) = (Expected::Content(resolution.on_disk), SavedPaths::of(path).backup());
        report_save(name, &write(&merged.result, path, expected, Some(&backup))?);
        resolution.memory.keep(&resolution.versions, &resolution.choices)?;
    }
    if *holding != Holding::Merge {
        say(format_args!("Merged {} anew.", printable_path(name)));
    }
    let open = list_conflicts(&merged.conflicts);
    match open {
        0 => say(format_args!("{}: no conflict is open. `git add` it, and carry on.", printable_path(name))),
        _ => say_how_to_choose(name, open, "run `jarvig resolve`"),
    }
    Ok(open)
}

fn edited_since(file: &Path) -> Problem {
    Problem::error("the file has been edited since the merge stopped, and merging it again would undo that")
        .with_help("`git add` it as it is, or pass --force")
        .in_file(file)
}

fn has_markers(bytes: &[u8]) -> bool {
    bytes.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"<<<<<<<"))
}
