//! `jarvig validate`: reports every problem in projects, levels, catalogs, settings, types and bindings files.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Outcome, Status};
use crate::authoring::merge::CATALOG_EXTENSION;
use crate::content::input::{INPUT_EXTENSION, InputMap};
use crate::content::project::{Catalog, Level, Project, ProjectSettings, TYPES_EXTENSION, is_project};
use crate::format::problem::{Problem, Problems};
use crate::level::document::LevelDocument;
use crate::level::game_data::ComponentTypes;
use crate::programs::output::{counted, print_json, print_message, print_problems, problems_json};
use crate::save::path::has_extension;
use crate::save::read_file;
use crate::world::cut_problems;

#[derive(clap::Args)]
pub struct Arguments {
    /// Levels, catalogs, settings, types or bindings files; a project file or its folder stands for every level in it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let mut all: Vec<Problem> = Vec::new();
    let mut seen = foldhash::HashSet::default();
    let mut files = 0;
    for path in &arguments.paths {
        check(path, &mut |problems| {
            // Each level of a project repeats the project's own problems.
            let key = |it: &Problem| {
                let place = it.place.as_ref().map(|at| (at.line(), at.column()));
                (it.file.clone(), place, it.entity, it.message.clone())
            };
            let unseen: Vec<Problem> = problems.into_iter().filter(|problem| seen.insert(key(problem))).collect();
            print_problems(&unseen);
            all.extend(unseen);
            files += 1;
        });
    }
    let errors = all.iter().filter(|problem| problem.is_error()).count();
    print_message(format_args!(
        "{} checked: {}, {}.",
        counted(files, "file", "files"),
        counted(errors, "error", "errors"),
        counted(all.len() - errors, "warning", "warnings")
    ));
    if json {
        print_json(&json!({ "valid": errors == 0, "problems": problems_json(&all) }))?;
    }
    Ok(Status::success_if(errors == 0))
}

/// Calls `report` once for each file.
fn check(path: &Path, report: &mut dyn FnMut(Problems)) {
    if has_extension(path, CATALOG_EXTENSION) {
        report(problems_in(path, Catalog::parse));
    } else if has_extension(path, "jarvigsettings") {
        report(problems_in(path, ProjectSettings::parse));
    } else if has_extension(path, TYPES_EXTENSION) {
        report(problems_in(path, ComponentTypes::parse));
    } else if has_extension(path, INPUT_EXTENSION) {
        report(problems_in(path, InputMap::parse));
    } else if is_project(path) {
        match Project::open(path) {
            Ok(project) => {
                let (levels, unlisted_folders) = project.levels();
                for level in &levels {
                    report(level_problems(Some(project.clone()), level));
                }
                report(unlisted_folders.into_iter().collect());
            }
            Err(problems) => report(problems),
        }
    } else {
        report(match Project::find_for(path) {
            Ok(project) => level_problems(project, path),
            // The project does not open, but the level's own problems are still worth reporting.
            Err(problems) => {
                problems.into_iter().chain(problems_in(path, LevelDocument::parse_with_warnings)).collect()
            }
        });
    }
}

fn level_problems(project: Option<Project>, path: &Path) -> Problems {
    let with_cut_problems = |mut level: Level| {
        level.problems.extend(cut_problems(&level.document).into_iter().map(|problem| problem.in_file(path)));
        level.problems
    };
    Level::open_in(project, path).map_or_else(|problems| problems, with_cut_problems)
}

/// The warnings of a file that parses, or the problems of one that does not.
fn problems_in<T>(path: &Path, parse: impl Fn(&[u8]) -> Result<(T, Problems), Problems>) -> Problems {
    let (Ok((_, problems)) | Err(problems)) = read_file(path).and_then(|bytes| parse(&bytes));
    problems.in_file(path)
}
