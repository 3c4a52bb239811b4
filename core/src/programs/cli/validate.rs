//! `jarvig validate`: reports every problem in projects, levels and the other files of ours, and in what they use.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use serde_json::json;

use super::{Outcome, Status};
use crate::authoring::merge::CATALOG_EXTENSION;
use crate::authoring::prefab::{Library, Synced, sync};
use crate::content::input::{INPUT_EXTENSION, InputMap};
use crate::content::project::{
    Catalog, DefaultPawn, Level, Project, ProjectSettings, TYPES_EXTENSION, is_project, model_ids,
};
use crate::format::problem::{Problem, Problems};
use crate::format::text::quoted;
use crate::level::document::LevelDocument;
use crate::level::game_data::ComponentTypes;
use crate::programs::output::{counted, print_json, print_message, print_problems, problems_json};
use crate::save::path::has_extension;
use crate::save::read_file;
use crate::world::{cut_problems, scatter_problems};

#[derive(clap::Args)]
pub struct Arguments {
    /// Levels, prefabs, catalogs, settings, types or bindings files; a project file or its folder stands for all of its own
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let mut all: Vec<Problem> = Vec::new();
    let mut seen = HashSet::default();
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
        report(problems_in(path, |bytes| {
            let (catalog, mut problems) = Catalog::parse(bytes)?;
            problems.extend(catalog.shared_files().into_iter().map(|(_, problem)| problem));
            Ok((catalog, problems))
        }));
    } else if has_extension(path, "jarvigsettings") {
        report(problems_in(path, ProjectSettings::parse));
    } else if has_extension(path, TYPES_EXTENSION) {
        report(problems_in(path, ComponentTypes::parse));
    } else if has_extension(path, INPUT_EXTENSION) {
        report(problems_in(path, InputMap::parse));
    } else if is_project(path) {
        match Project::open(path) {
            Ok(project) => check_project(&project, report),
            Err(problems) => report(problems),
        }
    } else {
        report(match Project::find_for(path) {
            Ok(project) => lone_level_problems(project.as_ref(), path),
            // The project does not open, but the level's own problems are still worth reporting.
            Err(problems) => {
                problems.into_iter().chain(problems_in(path, LevelDocument::parse_with_warnings)).collect()
            }
        });
    }
}

fn check_project(project: &Project, report: &mut dyn FnMut(Problems)) {
    let shared_files = project.catalog().shared_files().into_iter();
    let mut own: Problems = shared_files.map(|(_, problem)| problem.in_file(&project.catalog_path())).collect();
    // A problem of a model or texture set is reported in the levels that use it, or else for the project.
    let of_catalog = messages(&own);
    let mut in_levels = HashSet::default();
    let (levels, unlisted_folders) = project.levels();
    let mut library = Library::new(project);
    for level in levels.iter().chain(&project.prefabs().0) {
        let (_, problems) = level_problems(Some(&mut library), level);
        in_levels.extend(messages(&problems));
        report(problems.into_iter().filter(|problem| !of_catalog.contains(&problem.message)).collect());
    }
    own.extend(project.asset_problems().into_iter().filter(|problem| !in_levels.contains(&problem.message)));
    own.extend(unlisted_folders.into_iter().chain(pawn_problem(&mut library)));
    report(own);
}

/// The problems of a level, and of the models that it shows.
fn lone_level_problems(project: Option<&Project>, path: &Path) -> Problems {
    let (level, mut problems) = level_problems(project.map(Library::new).as_mut(), path);
    if let Some((project, level)) = project.zip(level) {
        let known = messages(&problems);
        problems
            .extend(project.model_problems(model_ids(&level)).into_iter().filter(|it| !known.contains(&it.message)));
    }
    problems
}

fn messages(problems: &[Problem]) -> HashSet<String> {
    problems.iter().map(|problem| problem.message.clone()).collect()
}

/// Also returns the level, if it opens. `library` is that of the level's project, if it has one.
fn level_problems(library: Option<&mut Library>, path: &Path) -> (Option<LevelDocument>, Problems) {
    let project = library.as_ref().map(|library| library.project().clone());
    let Level { document, mut problems, .. } = match Level::open_in(project, path) {
        Ok(level) => level,
        Err(problems) => return (None, problems),
    };
    let derived = [cut_problems(&document), scatter_problems(&document)];
    problems.extend(derived.into_iter().flatten().map(|problem| problem.in_file(path)));
    if let Some(library) = library {
        problems.extend(prefab_problems(&document, library, path).in_file(path));
    }
    (Some(document), problems)
}

fn prefab_problems(level: &LevelDocument, library: &mut Library, path: &Path) -> Problems {
    let own_path = library.project().relative(path).filter(|_| level.is_prefab());
    if let Some(Err(problems)) = own_path.map(|path| library.load(&path)) {
        return problems;
    }
    let Synced { instances, mut warnings, .. } = sync(level, library);
    if instances > 0 {
        let summary = counted(instances, "instance of a prefab is", "instances of prefabs are");
        warnings.push(Problem::warning(format!("{summary} out of date")).with_help("run `jarvig prefab sync`"));
    }
    warnings
}

fn pawn_problem(library: &mut Library) -> Option<Problem> {
    let project = library.project().clone();
    let DefaultPawn::Prefab(path) = project.settings().pawn() else { return None };
    let cause = library.load(&path).err()?.first_error();
    let message = format!("`default_pawn` names the prefab {}, which cannot be used: {cause}", quoted(&path));
    Some(Problem::error(message).in_file(&project.resolve(&project.file().settings)))
}

/// The warnings of a file that parses, or the problems of one that does not.
fn problems_in<T>(path: &Path, parse: impl Fn(&[u8]) -> Result<(T, Problems), Problems>) -> Problems {
    let (Ok((_, problems)) | Err(problems)) = read_file(path).and_then(|bytes| parse(&bytes));
    problems.in_file(path)
}
