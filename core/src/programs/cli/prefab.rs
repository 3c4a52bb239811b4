//! `jarvig prefab`: makes a prefab from an entity, and brings a project's instances up to date.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::edit::{find_entity, newly_dangling_links};
use super::files::{level_path, open_for_editing, project_of, report_raised_version, report_save};
use super::fmt::all_levels;
use super::{Outcome, Status};
use crate::authoring::prefab::{Library, create, sync};
use crate::content::level_file::LevelFile;
use crate::content::project::{Project, is_project};
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;
use crate::level::document::LevelDocument;
use crate::level::edit::{Edit, edited};
use crate::programs::output::{counted, print_json, print_message, print_problems, problems_json};
use crate::save::path::with_canonical_folder;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Save an entity and its descendants as a prefab, and turn them into its first instance
    Create {
        /// The level; a project stands for its startup level
        level: PathBuf,
        /// The entity's UUID, or its name if no other has it
        entity: String,
        /// The new .jarvigprefab file, inside the project's folder
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Update every instance to its prefab, and keep its overrides
    Sync {
        /// A project file or its folder, for all its levels and prefabs; or one of those
        project: PathBuf,
        /// Change nothing, and exit with 1 if an instance is out of date
        #[arg(long)]
        check: bool,
    },
}

pub fn run(command: &Command, json: bool) -> Outcome {
    match command {
        Command::Create { level, entity, output } => run_create(&level_path(level)?, entity, output, json),
        Command::Sync { project, check } => run_sync(project, *check, json),
    }
}

fn run_create(path: &Path, entity: &str, output: &Path, json: bool) -> Outcome {
    let (mut file, level) = open_for_editing(path)?;
    let project = project_of(path)?;
    let entity = find_entity(&level, entity).map_err(|cause| Problem::error(cause).in_file(path))?;
    let prefab = path_in(&project, output)?;
    let (edits, root) = create(&level, &[entity], &mut Library::new(&project), &prefab)?;
    save_edited(&mut file, &level, edits).inspect_err(|_| {
        print_message(format_args!("{} was written, but the level is unchanged.", printable_path(output)));
    })?;
    print_message(format_args!("Wrote {}. Its first instance is in {}.", printable_path(output), printable_path(path)));
    if json {
        print_json(&json!({ "prefab": prefab, "instance": root.to_string() }))?;
    }
    Ok(Status::Success)
}

/// The project-relative spelling of a file that need not exist yet, nor its folder.
fn path_in(project: &Project, file: &Path) -> Result<String, Problems> {
    let absolute = std::path::absolute(file).map_err(|cause| Problem::error(cause.to_string()).in_file(file))?;
    let real_folder = with_canonical_folder(project.path()).with_file_name("");
    let inside = absolute.ancestors().find_map(|folder| {
        let real = folder.canonicalize().ok()?.join(absolute.strip_prefix(folder).ok()?);
        Some(real.strip_prefix(&real_folder).ok().and_then(|path| project.relative(&project.folder().join(path))))
    });
    inside.flatten().ok_or_else(|| {
        let folder = printable_path(&project.content_folder().join("Prefabs"));
        let problem = Problem::error("a prefab must be inside its project's folder, with no colon in its path");
        problem.with_help(format!("put it in {folder}")).in_file(file).into()
    })
}

fn run_sync(path: &Path, check: bool, json: bool) -> Outcome {
    let project = if is_project(path) { Project::open(path)? } else { project_of(path)? };
    let files = if is_project(path) { all_levels(&project) } else { vec![Ok(path.to_owned())] };
    let mut library = Library::new(&project);
    let mut changed = Vec::new();
    let mut instances = 0;
    let mut all_problems = Problems::default();
    for file in files {
        let mut problems = Problems::default();
        match file.and_then(|path| Ok((sync_file(&path, &mut library, check, &mut problems)?, path))) {
            Ok((Some(count), path)) => {
                let outcome = if check { "out of date" } else { "updated" };
                let summary = counted(count, "instance", "instances");
                print_message(format_args!("{}: {summary} {outcome}.", printable_path(&path)));
                changed.push(path.to_string_lossy().into_owned());
                instances += count;
            }
            Ok((None, _)) => {}
            Err(errors) => problems.extend(errors),
        }
        print_problems(&problems);
        all_problems.extend(problems);
    }
    if changed.is_empty() && all_problems.is_empty() {
        print_message("Every instance is up to date.");
    }
    if json {
        print_json(&json!({ "changed": changed, "instances": instances, "problems": problems_json(&all_problems) }))?;
    }
    Ok(Status::success_if(!all_problems.has_errors() && (changed.is_empty() || !check)))
}

/// Returns how many instances were out of date, or `None` if the file needs no change.
fn sync_file(
    path: &Path,
    library: &mut Library,
    check: bool,
    problems: &mut Problems,
) -> Result<Option<usize>, Problems> {
    let (mut file, level) = LevelFile::open(path)?;
    let synced = sync(&level, library);
    problems.extend(synced.warnings.in_file(path));
    if synced.edits.is_empty() {
        return Ok(None);
    }
    if !check {
        save_edited(&mut file, &level, synced.edits)?;
    }
    Ok(Some(synced.instances))
}

fn save_edited(file: &mut LevelFile, level: &LevelDocument, edits: Vec<Edit>) -> Result<(), Problems> {
    let path = file.path().to_owned();
    let after = edited(level, edits).map_err(|error| Problem::error(error.to_string()).in_file(&path))?;
    report_save(&path, &file.save(&LevelDocument::of(&after))?);
    print_problems(&newly_dangling_links(level, &after).in_file(&path));
    report_raised_version(&path, level.format_version(), after.format_version());
    Ok(())
}
