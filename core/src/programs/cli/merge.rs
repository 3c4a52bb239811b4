//! `jarvig merge`: a three-way merge of three files. Git also runs it as its merge driver.

use std::path::{Path, PathBuf};

use super::files::{report_raised_version, report_save};
use super::merging::{SideArguments, conflicts_json, list_conflicts, print_how_to_resolve};
use super::{Outcome, Status};
use crate::authoring::conflicted::{ChoiceFile, Progress, save_merged};
use crate::authoring::git::{Repository, is_lfs_pointer};
use crate::authoring::merge::{Choices, MergeInputs, PendingMerge, Versions, version_name, virtual_base};
use crate::content::saved_paths::SavedPaths;
use crate::format::problem::{Problem, Problems};
use crate::programs::output::{print_json, print_problems};
use crate::save::{Expected, Fingerprint, read_file, write_atomically};

#[derive(clap::Args)]
pub struct Arguments {
    /// The version that both started from; an empty file if there is none
    base: PathBuf,
    /// Our version, which receives the result unless -o is given
    #[arg(value_name = "OURS")]
    our_file: PathBuf,
    /// Their version
    #[arg(value_name = "THEIRS")]
    their_file: PathBuf,
    /// Write the result here; a file that it replaces is backed up
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    sides: SideArguments,
    /// The file's real path, when git runs this on temporary files
    #[arg(long, hide = true)]
    git_path: Option<PathBuf>,
    /// The two sides are common ancestors, which git is merging into a base
    #[arg(long, hide = true)]
    git_ancestors: bool,
    /// Leave conflict markers of this many characters round the open conflicts
    #[arg(long, hide = true, value_name = "SIZE", requires = "git_path")]
    git_markers: Option<usize>,
}

/// What a run as git's merge driver adds.
struct Driver<'a> {
    repository: Repository,
    /// The file's real path, relative to the root of the working tree.
    path: &'a Path,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let files = Versions { base: &arguments.base, ours: &arguments.our_file, theirs: &arguments.their_file };
    let output = arguments.output.as_ref().unwrap_or(&arguments.our_file);
    let name = arguments.git_path.as_ref().unwrap_or(output);
    let driver =
        arguments.git_path.as_ref().and_then(|path| Some(Driver { repository: Repository::current().ok()?, path }));
    if arguments.git_path.is_some() && arguments.git_markers.is_none() && !arguments.git_ancestors {
        let warning = Problem::warning("this repository has the old merge driver, which leaves no conflict markers");
        print_problems([&warning.with_help("run `jarvig git-setup` again")]);
    }

    let mut expected = Expected::Anything;
    let blobs = files.try_map(|file| {
        let bytes = read_file(file)?;
        if file == output {
            expected = Expected::Content(Fingerprint::of(&bytes));
        }
        Ok::<_, Problems>(bytes)
    })?;
    let choice_file = driver.as_ref().and_then(|Driver { repository, path }| {
        ChoiceFile::of(repository, path, blobs.as_ref().map(Vec::as_slice)).ok()
    });
    // If one side moved the file into Git LFS or out of it, so does the merge.
    let pointers = blobs.as_ref().map(|blob| is_lfs_pointer(blob));
    let is_in_lfs = if pointers.ours == pointers.base { pointers.theirs } else { pointers.ours };
    let contents = match &driver {
        Some(Driver { repository, path }) if arguments.git_ancestors => {
            // Git would ignore a failure here. A pointer that stays in the base stops the later merge.
            blobs.map(|blob| repository.content_of(blob.clone(), path).unwrap_or(blob))
        }
        Some(Driver { repository, path }) => blobs.try_map(|blob| repository.content_of(blob, path))?,
        None => blobs,
    };
    if arguments.git_ancestors {
        write_atomically(output, &virtual_base(contents.as_ref().map(Vec::as_slice), name))?;
        return Ok(Status::Success);
    }
    let style = driver.as_ref().zip(arguments.git_markers);
    let style = style.map(|(driver, size)| driver.repository.marker_style(driver.path, Some(size), &contents.ours));
    let inputs = MergeInputs::parse(contents.as_ref().map(Vec::as_slice), |version| {
        arguments.git_path.as_ref().map_or(files[version].clone(), |path| version_name(path, version))
    })?;
    drop(contents);

    let mut choices = Choices::default();
    let mut matched_selectors = Vec::new();
    let merged = arguments.sides.choose(|choices| inputs.merge(choices), &mut choices, &mut matched_selectors)?;
    if arguments.sides.report_misuse(&matched_selectors) {
        return Ok(Status::Usage);
    }
    let bytes = match style {
        Some(style) => inputs.to_file(&merged, &choices, style)?,
        None => merged.result.to_bytes(),
    };
    let our_format_version = inputs.ours.format_version();
    drop(inputs);
    let outcome = match driver.filter(|_| is_in_lfs) {
        Some(driver) => write_atomically(output, &driver.repository.store_in_lfs(&bytes)?)?,
        None => {
            let backup = arguments.output.as_ref().map(|output| SavedPaths::of(output).backup());
            save_merged(&merged.result, &bytes, output, expected, backup.as_deref())?
        }
    };
    report_save(name, &outcome);
    report_raised_version(name, our_format_version, merged.result.format_version());

    let open = list_conflicts(&merged.conflicts);
    if open > 0 {
        if let Some(choice_file) = choice_file {
            // This replaces the choices of an earlier attempt at this merge. `resolve` can do without it.
            choice_file.store(&Progress { choices, has_markers: style.is_some() }).ok();
        }
        let next_step = if arguments.git_path.is_some() { "run `jarvig resolve`" } else { "merge again" };
        print_how_to_resolve(name, open, style.is_some(), next_step);
    }
    if json {
        print_json(&conflicts_json(merged.conflicts.iter().map(|conflict| (name.as_path(), conflict))))?;
    }
    Ok(Status::success_if(open == 0))
}
