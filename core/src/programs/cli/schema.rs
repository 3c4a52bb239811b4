//! `jarvig schema`: prints the JSON Schema of a file format.

use std::path::{Path, PathBuf};

use super::{Outcome, Status};
use crate::content::project::{Project, ProjectFile, component_types_of};
use crate::format::problem::Problems;
use crate::level::document::PrefabHeader;
use crate::level::game_data::{ComponentTypes, TypesFile};
use crate::level::scene::LevelHeader;
use crate::level::schema::file_schema;
use crate::programs::output::{print_indented_json, print_json, print_message};

#[derive(clap::Args)]
pub struct Arguments {
    /// The format
    format: Format,
    /// For `level` and `prefab`: a project file or its folder, whose game components are described too
    project: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Level,
    Prefab,
    Project,
    Types,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    if arguments.project.is_some() && ![Format::Level, Format::Prefab].contains(&arguments.format) {
        print_message("error: only `jarvig schema level` and `jarvig schema prefab` take a project");
        return Ok(Status::Usage);
    }
    let types = arguments.project.as_deref().map(types_of).transpose()?.unwrap_or_default();
    let schema = match arguments.format {
        Format::Level => file_schema("JARVIG level", LevelHeader::TAGS, &LevelHeader::default(), &types),
        Format::Prefab => file_schema("JARVIG prefab", LevelHeader::PREFAB_TAGS, &PrefabHeader::default(), &types),
        Format::Project => file_schema("JARVIG project", ProjectFile::TAGS, &ProjectFile::default(), &types),
        Format::Types => file_schema("JARVIG component types", TypesFile::TAGS, &TypesFile::default(), &types),
    };
    if json {
        print_json(&schema)?;
    } else {
        print_indented_json(&schema)?;
    }
    Ok(Status::Success)
}

fn types_of(path: &Path) -> Result<ComponentTypes, Problems> {
    let project = Project::open(path)?;
    let problems = project.component_types_problems();
    if problems.has_errors() { Err(problems.clone()) } else { Ok(component_types_of(Some(&project)).clone()) }
}
