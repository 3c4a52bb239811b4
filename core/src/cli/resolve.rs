//! `jarvig resolve`: the merge again, from the three versions in git's index, with the user's choices.

use std::path::PathBuf;

use clap::ValueEnum;
use xxhash_rust::xxh3::xxh3_64;

use super::merge::{Merge, SideArguments, conflicts_json, list, version_name, write};
use super::output::{print_json, say};
use super::source::{CATALOG_EXTENSION, Source, report_save};
use super::{Outcome, Status};
use crate::document::envelope::read_file;
use crate::git::repository::{Repository, Unmerged};
use crate::git::{Choices, Merged, Side};
use crate::project::{LEVEL_EXTENSION, has_extension};
use crate::save::{Expected, Fingerprint, SavedPaths, write_atomically};
use crate::text::printable_path;
use crate::{Problem, Problems};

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

/// One file, merged and not yet written.
struct Resolution {
    /// From the root of the working tree.
    name: PathBuf,
    path: PathBuf,
    on_disk: Fingerprint,
    merged: Merged<Source>,
    choices: Choices,
    /// Where `choices` are kept between runs, so that conflicts can be taken one at a time.
    memory: PathBuf,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let repository = Repository::current()?;
    let mut files = repository.unmerged(&arguments.paths)?;
    files.retain(|file| [LEVEL_EXTENSION, CATALOG_EXTENSION].iter().any(|known| has_extension(&file.path, known)));
    if files.is_empty() {
        say("No level or catalog here is waiting to be merged.");
    }
    let (mut resolutions, mut understood, mut open) = (Vec::new(), Vec::new(), 0);
    for file in files {
        if let [_, None, _] | [_, _, None] = file.stages {
            say(format_args!(
                "{}: one side deleted the file. `git add` keeps it; `git rm` does not.",
                printable_path(&file.path)
            ));
            open += 1;
        } else {
            resolutions.push(prepare(&repository, file, arguments, &mut understood)?);
        }
    }
    if arguments.sides.is_misused(&understood) {
        return Ok(Status::Usage);
    }
    for resolution in &resolutions {
        let Resolution { name, path, merged, .. } = resolution;
        // Listing changes nothing, unless git's own merge left markers where there is no conflict to choose about.
        if !arguments.sides.is_empty() || arguments.force || has_markers(&read_file(path)?) {
            let (expected, backup) = (Expected::Content(resolution.on_disk), SavedPaths::of(path).backup());
            report_save(name, &write(&merged.result, path, expected, Some(&backup))?);
            write_atomically(&resolution.memory, spelled(&resolution.choices).as_bytes())?;
        }
        let still_open = list(name, &merged.conflicts);
        if still_open == 0 {
            say(format_args!("{}: no conflict is open. `git add` it, and carry on.", printable_path(name)));
        }
        open += still_open;
    }
    if json {
        let all =
            resolutions.iter().flat_map(|it| it.merged.conflicts.iter().map(|conflict| (it.name.as_path(), conflict)));
        print_json(&conflicts_json(all))?;
    }
    Ok(Status::success_if(open == 0))
}

fn prepare(
    repository: &Repository,
    file: Unmerged,
    arguments: &Arguments,
    understood: &mut Vec<String>,
) -> Result<Resolution, Problems> {
    let merge = Merge::parse([0, 1, 2].map(|version| {
        let file = &file;
        move || {
            let bytes = file.stages[version].as_ref().map(|object| repository.read_object(object)).transpose()?;
            Ok((bytes.unwrap_or_default(), version_name(&file.path, version)))
        }
    }))?;
    let path = repository.root.join(&file.path);
    let bytes = read_file(&path)?;
    let memory = repository
        .private_file(&format!("jarvig/{:016x}", xxh3_64(format!("{:?}", (&file.path, &file.stages)).as_bytes())))?;

    // Choices count only while the file shows them: the merge may have been aborted and begun again.
    let held = Source::parse(&bytes, &file.path).ok().map(|source| source.to_bytes());
    let gives_file = |choices: &Choices| merge.with(choices).is_ok_and(|it| Some(it.result.to_bytes()) == held);
    let remembered = std::fs::read_to_string(&memory).ok().map(|text| choices_from(&text));
    let in_force = remembered.clone().into_iter().chain([Choices::default()]).find(gives_file);
    let untouched = in_force.is_some() || has_markers(&bytes) || held == Some(merge.ours.to_bytes());
    if !untouched && !arguments.force && !arguments.sides.is_empty() {
        let problem = Problem::error("the file has been edited since the merge stopped, and choosing would undo that");
        return Err(problem.with_help("`git add` it as it is, or pass --force").in_file(&file.path).into());
    }
    let mut choices = in_force.or(remembered.filter(|_| !untouched)).unwrap_or_default();
    let merged = arguments.sides.choose(&merge, &mut choices, understood)?;
    Ok(Resolution { name: file.path, path, on_disk: Fingerprint::of(&bytes), merged, choices, memory })
}

fn has_markers(bytes: &[u8]) -> bool {
    bytes.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"<<<<<<<"))
}

/// One choice a line: a conflict's id or `all`, and the side.
fn spelled(choices: &Choices) -> String {
    let all = choices.all.map(|side| format!("all {side}\n"));
    all.into_iter().chain(choices.each.iter().map(|(id, side)| format!("{id} {side}\n"))).collect()
}

fn choices_from(text: &str) -> Choices {
    let mut choices = Choices::default();
    for (word, side) in text.lines().filter_map(|line| line.split_once(' ')) {
        match (word.parse(), Side::from_str(side, false).ok()) {
            (Ok(id), side) => choices.each.extend(side.map(|side| (id, side))),
            (Err(()), side) => choices.all = side,
        }
    }
    choices
}
