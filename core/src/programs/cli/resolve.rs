//! `jarvig resolve`: lists the conflicts that a git merge left, and takes the sides that the user chooses.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::files::report_save;
use super::merging::{SideArguments, conflicts_json, list_conflicts, print_how_to_resolve};
use super::{Outcome, Status};
use crate::authoring::conflicted::{ConflictedFile, State};
use crate::authoring::git::Repository;
use crate::authoring::merge::{Choices, MERGED_EXTENSIONS, Mergeable, Merged};
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::programs::output::{print_json, print_message, print_problems, problems_json};
use crate::save::path::{has_extension, with_canonical_folder};

#[derive(clap::Args)]
pub struct Arguments {
    /// The files; with none, every level and catalog that git could not merge, or that has conflict markers
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    sides: SideArguments,
    /// Merge anew from git's index, without the edits made since the merge stopped; the file is backed up first
    #[arg(long)]
    force: bool,
}

/// One file, merged and not yet written.
struct MergedFile {
    name: PathBuf,
    file: ConflictedFile,
    merged: Merged<Mergeable>,
    choices: Choices,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let mut problems = Problems::default();
    let mut files = Vec::new();
    let mut matched_selectors = Vec::new();
    for (path, name) in find_files(&arguments.paths, &mut problems)? {
        match merge_file(&path, name, arguments, &mut matched_selectors) {
            Ok(file) => files.extend(file),
            Err(more) => problems.extend(more),
        }
    }
    if files.is_empty() && problems.is_empty() {
        print_message("No level or catalog here is waiting to be merged.");
    }
    // A selector may be meant for a file that could not be read.
    if arguments.sides.report_misuse(&matched_selectors) {
        return if problems.is_empty() { Ok(Status::Usage) } else { Err(problems) };
    }
    let mut open = 0;
    for file in &mut files {
        if file.file.state() == State::Edited {
            list_conflicts(&file.merged.conflicts);
            problems.push(edited_file_problem(&file.name));
        } else {
            open += write_and_report(file, arguments)?;
        }
    }
    print_problems(&problems);
    if json {
        let all = files.iter().flat_map(|it| it.merged.conflicts.iter().map(|conflict| (it.name.as_path(), conflict)));
        let mut report = conflicts_json(all);
        report["problems"] = problems_json(&problems);
        print_json(&report)?;
    }
    Ok(Status::success_if(open == 0 && problems.is_empty()))
}

/// The files that may have conflicts, each with its name for messages.
fn find_files(paths: &[PathBuf], problems: &mut Problems) -> Result<BTreeMap<PathBuf, PathBuf>, Problems> {
    let (named, mut folders): (Vec<&PathBuf>, Vec<&PathBuf>) = paths.iter().partition(|path| path.is_file());
    let mut files: BTreeMap<_, _> = named.into_iter().map(|path| (with_canonical_folder(path), path.clone())).collect();
    let repository = match Repository::current() {
        Ok(repository) => repository,
        Err(_) if !paths.is_empty() && folders.is_empty() => return Ok(files),
        Err(problems) => return Err(problems),
    };
    let full_path = |name: &Path| with_canonical_folder(&repository.root.join(name));
    if paths.is_empty() {
        folders.push(&repository.root);
    }
    for name in folders.iter().flat_map(|folder| repository.marked_files(folder)) {
        files.insert(full_path(&name), name);
    }
    // Git refuses a path outside the working tree.
    let root = repository.root.canonicalize().unwrap_or_else(|_| repository.root.clone());
    let is_outside = |path: &PathBuf| path.is_file() && !with_canonical_folder(path).starts_with(&root);
    let inside: Vec<PathBuf> = paths.iter().filter(|path| !is_outside(path)).cloned().collect();
    let unmerged = if inside.is_empty() && !paths.is_empty() { Vec::new() } else { repository.unmerged(&inside)? };
    for file in unmerged {
        if !MERGED_EXTENSIONS.iter().any(|known| has_extension(&file.path, known)) {
            files.remove(&full_path(&file.path));
        } else if file.objects.ours.is_none() || file.objects.theirs.is_none() {
            let problem = Problem::error("one side deleted or moved the file");
            problems.push(problem.with_help("`git add` keeps it; `git rm` does not").in_file(&file.path));
        } else {
            files.insert(full_path(&file.path), file.path);
        }
    }
    Ok(files)
}

/// Merges one file in memory, with the choices made so far and those in `arguments`.
fn merge_file(
    path: &Path,
    name: PathBuf,
    arguments: &Arguments,
    matched_selectors: &mut Vec<String>,
) -> Result<Option<MergedFile>, Problems> {
    let Some(file) = ConflictedFile::open_unmerged(path, arguments.force)? else { return Ok(None) };
    if file.state() == State::Edited && !arguments.sides.is_empty() {
        return Err(edited_file_problem(&name).into());
    }
    let mut choices = file.choices().clone();
    let merged = arguments.sides.choose(|choices| file.merge(choices), &mut choices, matched_selectors)?;
    Ok(Some(MergedFile { name, file, merged, choices }))
}

/// Writes the file unless it is up to date, and lists its conflicts. Returns how many are open.
fn write_and_report(file: &mut MergedFile, arguments: &Arguments) -> Result<usize, Problems> {
    let MergedFile { name, file, merged, choices } = file;
    let is_new = file.state() != State::Merged;
    if is_new || (!arguments.sides.is_empty() && !merged.conflicts.is_empty()) {
        report_save(name, &file.save(merged, choices.clone())?);
    }
    if is_new {
        print_message(format_args!("Merged {} anew.", printable_path(name)));
    }
    let open = list_conflicts(&merged.conflicts);
    match open {
        0 => print_message(format_args!("{}: no conflict is open. `git add` it, and carry on.", printable_path(name))),
        _ => print_how_to_resolve(name, open, file.uses_markers(), "run `jarvig resolve`"),
    }
    Ok(open)
}

fn edited_file_problem(file: &Path) -> Problem {
    Problem::error("the file has been edited since the merge stopped, and merging it again would undo that")
        .with_help("`git add` it as it is, or pass --force")
        .in_file(file)
}
