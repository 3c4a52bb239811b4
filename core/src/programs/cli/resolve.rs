//! `jarvig resolve`: repeats a stopped git merge from the three versions in git's index, with the user's choices.

use std::path::{Path, PathBuf};

use super::files::{CATALOG_EXTENSION, report_save};
use super::mergeable::Mergeable;
use super::merging::{
    ChoiceFile, MergeInputs, SideArguments, conflicts_json, list_conflicts, print_how_to_resolve, version_name,
    write_result,
};
use super::{Outcome, Status};
use crate::authoring::git::{Repository, Unmerged};
use crate::authoring::merge::{Choices, Merged};
use crate::content::project::LEVEL_EXTENSION;
use crate::content::saved_paths::SavedPaths;
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::programs::output::{print_json, print_message, print_problems, problems_json};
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

/// The state of an unmerged file in the working tree.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WorkingCopy {
    /// It holds the result of our merge, with the choices made so far.
    Merged,
    /// It holds conflict markers, or just our side: git has no driver for it, or could not run ours.
    NotMerged,
    /// The user has edited it since the merge stopped.
    Edited,
}

/// One file, merged and not yet written.
struct MergedFile {
    /// Relative to the root of the working tree.
    name: PathBuf,
    path: PathBuf,
    on_disk: Fingerprint,
    working_copy: WorkingCopy,
    merged: Merged<Mergeable>,
    choices: Choices,
    choice_file: ChoiceFile,
    /// Identifies the merge by its three objects in git's index.
    merge_key: String,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let repository = Repository::current()?;
    let mut files = repository.unmerged(&arguments.paths)?;
    files.retain(|file| [LEVEL_EXTENSION, CATALOG_EXTENSION].iter().any(|known| has_extension(&file.path, known)));
    if files.is_empty() {
        print_message("No level or catalog here is waiting to be merged.");
    }
    let mut merged_files = Vec::new();
    let mut matched_selectors = Vec::new();
    let mut problems = Problems::default();
    for file in files {
        if file.objects.ours.is_none() || file.objects.theirs.is_none() {
            let problem = Problem::error("one side deleted or moved the file");
            problems.push(problem.with_help("`git add` keeps it; `git rm` does not").in_file(&file.path));
        } else {
            merged_files.push(merge_file(&repository, file, arguments, &mut matched_selectors)?);
        }
    }
    if arguments.sides.report_misuse(&matched_selectors) {
        return Ok(Status::Usage);
    }
    let mut open = 0;
    for file in &merged_files {
        if file.working_copy == WorkingCopy::Edited && !arguments.force {
            list_conflicts(&file.merged.conflicts);
            problems.push(edited_file_problem(&file.name));
        } else {
            open += write_and_report(file, arguments)?;
        }
    }
    print_problems(&problems);
    if json {
        let all =
            merged_files.iter().flat_map(|it| it.merged.conflicts.iter().map(|conflict| (it.name.as_path(), conflict)));
        let mut report = conflicts_json(all);
        report["problems"] = problems_json(&problems);
        print_json(&report)?;
    }
    Ok(Status::success_if(open == 0 && problems.is_empty()))
}

/// Merges one file in memory, with the stored choices and those in `arguments`.
fn merge_file(
    repository: &Repository,
    file: Unmerged,
    arguments: &Arguments,
    matched_selectors: &mut Vec<String>,
) -> Result<MergedFile, Problems> {
    let inputs = MergeInputs::read(|version| {
        let bytes = file.objects[version].as_ref().map(|object| repository.read_object(object)).transpose()?;
        Ok((bytes.unwrap_or_default(), version_name(&file.path, version)))
    })?;
    let path = repository.root.join(&file.path);
    let bytes = read_file(&path)?;
    let choice_file = ChoiceFile::of(repository, &file.path)?;
    let merge_key = format!("{:?}", [&file.objects.base, &file.objects.ours, &file.objects.theirs]);

    // Stored choices count only while the file reflects them: the merge may have been aborted and started again.
    let canonical = Mergeable::parse(&bytes, &file.path).ok().map(|parsed| parsed.to_bytes());
    let reproduces_file =
        |choices: &Choices| inputs.merge(choices).is_ok_and(|merged| Some(merged.result.to_bytes()) == canonical);
    let (working_copy, mut choices) = match choice_file.load(&merge_key) {
        Some(stored) if reproduces_file(&stored) => (WorkingCopy::Merged, stored),
        _ if reproduces_file(&Choices::default()) => (WorkingCopy::Merged, Choices::default()),
        _ if has_conflict_markers(&bytes) || canonical == Some(inputs.ours.to_bytes()) => {
            (WorkingCopy::NotMerged, Choices::default())
        }
        stored => (WorkingCopy::Edited, stored.unwrap_or_default()),
    };
    if working_copy == WorkingCopy::Edited && !arguments.force && !arguments.sides.is_empty() {
        return Err(edited_file_problem(&file.path).into());
    }
    let merged = arguments.sides.choose(&inputs, &mut choices, matched_selectors)?;
    Ok(MergedFile {
        name: file.path,
        path,
        on_disk: Fingerprint::of(&bytes),
        working_copy,
        merged,
        choices,
        choice_file,
        merge_key,
    })
}

/// Writes the file and its choices unless they are up to date, and lists its conflicts. Returns how many are open.
fn write_and_report(file: &MergedFile, arguments: &Arguments) -> Result<usize, Problems> {
    let MergedFile { name, path, working_copy, merged, .. } = file;
    if *working_copy != WorkingCopy::Merged || !arguments.sides.is_empty() {
        let backup = SavedPaths::of(path).backup();
        let outcome = write_result(&merged.result, path, Expected::Content(file.on_disk), Some(&backup))?;
        report_save(name, &outcome);
        file.choice_file.store(&file.merge_key, &file.choices)?;
    }
    if *working_copy != WorkingCopy::Merged {
        print_message(format_args!("Merged {} anew.", printable_path(name)));
    }
    let open = list_conflicts(&merged.conflicts);
    match open {
        0 => print_message(format_args!("{}: no conflict is open. `git add` it, and carry on.", printable_path(name))),
        _ => print_how_to_resolve(name, open, "run `jarvig resolve`"),
    }
    Ok(open)
}

fn edited_file_problem(file: &Path) -> Problem {
    Problem::error("the file has been edited since the merge stopped, and merging it again would undo that")
        .with_help("`git add` it as it is, or pass --force")
        .in_file(file)
}

fn has_conflict_markers(bytes: &[u8]) -> bool {
    bytes.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"<<<<<<<"))
}
