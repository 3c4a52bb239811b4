//! `jarvig schema`: prints the JSON Schema of a file format.

use super::{Outcome, Status};
use crate::content::project::ProjectFile;
use crate::level::scene::LevelHeader;
use crate::level::schema::file_schema;
use crate::programs::output::{print_json, print_lines};

#[derive(clap::Args)]
pub struct Arguments {
    /// The format
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Level,
    Project,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let schema = match arguments.format {
        Format::Level => file_schema("JARVIG level", LevelHeader::TAGS, &LevelHeader::default()),
        Format::Project => file_schema("JARVIG project", ProjectFile::TAGS, &ProjectFile::default()),
    };
    if json {
        print_json(&schema)?;
    } else {
        print_lines([format!("{schema:#}")])?;
    }
    Ok(Status::Success)
}
