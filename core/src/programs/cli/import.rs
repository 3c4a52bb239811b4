//! `jarvig import`: copies a glTF model into a project, and optionally places it in the startup level.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use glam::DVec3;
use serde_json::json;

use super::files::{report_raised_version, report_save};
use super::{Outcome, Status};
use crate::authoring::arrange::drop_to_floor;
use crate::authoring::prefab::{self, Library, Placement};
use crate::content::asset::{ImportOptions, ImportProgress, Imported, scale_refusal};
use crate::content::level_file::LevelFile;
use crate::content::project::{Level, Pivot, Project};
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::Choice;
use crate::format::problem::{Problem, Problems};
use crate::format::text::{printable, printable_path, quoted, size_in_metres};
use crate::level::component::Transform;
use crate::level::document::LevelDocument;
use crate::level::edit::{Edit, EditError};
use crate::programs::output::{counted, print_json, print_message, print_problems};
use crate::world::SceneWorld;

/// Progress is shown only after this long, so a quick import prints none.
const PROGRESS_DELAY: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Arguments {
    /// The project file, or its folder
    project: PathBuf,
    /// A .gltf or .glb file
    model: PathBuf,
    /// Also add the model, or its prefab, to the startup level, standing on whatever is at the origin
    #[arg(long)]
    place: bool,
    /// The metres in one of the file's units, such as 0.01 for centimetres; it is kept for the next import
    #[arg(long, value_name = "S", value_parser = parse_scale, allow_negative_numbers = true)]
    scale: Option<f64>,
    /// Where the model's origin goes; it is kept for the next import
    #[arg(long, value_parser = pivot_parser())]
    pivot: Option<Pivot>,
    /// Make a prefab of the file's nodes, with its lights and cameras; the next import updates it
    #[arg(long)]
    nodes: bool,
    /// Stop updating the prefab that an earlier --nodes made
    #[arg(long, conflicts_with = "nodes")]
    no_nodes: bool,
}

fn parse_scale(text: &str) -> Result<f64, String> {
    let scale = text.parse().map_err(|_| "it must be a number, such as 0.01")?;
    scale_refusal(scale).map_or(Ok(scale), Err)
}

fn pivot_parser() -> impl TypedValueParser<Value = Pivot> {
    let values = [
        PossibleValue::new("file").help("Where the file has it"),
        PossibleValue::new("bottom").help("The centre of the bottom of the model's box"),
        PossibleValue::new("center").alias("centre").help("The centre of the model's box"),
    ];
    PossibleValuesParser::new(values).map(|name| {
        let mut pivot = Pivot::File;
        pivot.choose(&name);
        pivot
    })
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let project = Project::open(&arguments.project)?;
    // Opened first, so that a level that will not open stops the import before it adds anything.
    let level = arguments.place.then(|| LevelFile::open(project.startup_level())).transpose()?;
    let started = Instant::now();
    let nodes = (arguments.nodes || arguments.no_nodes).then_some(arguments.nodes);
    let options = ImportOptions { scale: arguments.scale, pivot: arguments.pivot, nodes };
    let imported = project.import_with(&arguments.model, &options, |ImportProgress { stage, fraction }| {
        if started.elapsed() >= PROGRESS_DELAY && fraction < 1.0 {
            print_message(format_args!("{:3.0}% {stage}", fraction * 100.0));
        }
    });
    let imported = imported.map_err(Problem::from)?;
    for warning in &imported.warnings {
        print_problems([&Problem::warning(printable(warning)).in_file(&arguments.model)]);
    }
    let entry = &imported.entry;
    let again = if imported.renewed { " again" } else { "" };
    let triangles = counted(entry.triangles as usize, "triangle", "triangles");
    print_message(format_args!(
        "Imported {}{again} as {}: {triangles}, {}, id {}.",
        quoted(&entry.name),
        printable(&entry.source),
        size_in_metres(entry.bounds_max - entry.bounds_min),
        entry.id
    ));
    let prefab = Some(&entry.prefab).filter(|path| !path.is_empty());
    if let Some(prefab) = prefab {
        let advice = if imported.renewed { " `jarvig prefab sync` updates its instances." } else { "" };
        print_message(format_args!("Its nodes are the prefab {}.{advice}", printable(prefab)));
    }
    let version = imported.project.catalog().format_version;
    report_raised_version(&project.catalog_path(), imported.catalog_version_before, version);
    let entity = level.map(|(file, level)| place(&imported, file, level)).transpose()?;
    if json {
        print_json(&json!({
            "id": entry.id.to_string(),
            "name": entry.name,
            "source": entry.source,
            "triangles": entry.triangles,
            "bounds_min": entry.bounds_min.to_array(),
            "bounds_max": entry.bounds_max.to_array(),
            "scale": entry.scale,
            "pivot": entry.pivot.chosen(),
            "prefab": prefab,
            "entity": entity.map(|entity| entity.to_string()),
            "warnings": imported.warnings,
        }))?;
    }
    Ok(Status::Success)
}

/// Adds the model to the level and saves it. The model is dropped from above all other geometry, so that it does not
/// end up inside anything, wherever its own origin is.
fn place(imported: &Imported, mut file: LevelFile, level: LevelDocument) -> Result<EntityUuid, Problems> {
    let Imported { entry, project, .. } = imported;
    let path = file.path().to_owned();
    let refused = |refusal: EditError| Problem::error(refusal.to_string()).in_file(&path);
    let version = level.format_version();
    let mut world = SceneWorld::from_level(&Level::new(level, Some(project.clone())));
    let top = world.bounds().map_or(0.0, |bounds| bounds.max.y.max(0.0));
    // A prefab of only lights and cameras cannot be dropped.
    let offset = if entry.triangles > 0 { DVec3::Y * (top - entry.bounds_min.y + 1.0).ceil() } else { DVec3::ZERO };
    let (edits, uuid) = if entry.prefab.is_empty() {
        let entity = entry.to_entity().with(Transform::at(offset));
        let uuid = entity.uuid;
        (vec![Edit::Create(entity)], uuid)
    } else {
        let prefab = Library::new(project).load(&entry.prefab)?;
        prefab::place(&world, &prefab, Placement { offset, ..Placement::default() })?
    };
    world.apply("Place", edits).map_err(refused)?;
    let fall = drop_to_floor(&world, Some(project), [uuid], |ray, accept| world.raycast_where(ray, accept));
    world.apply("Drop", fall).map_err(refused)?;
    let placed = world.to_document();
    report_save(&path, &file.save(&placed)?);
    report_raised_version(&path, version, placed.format_version());
    print_message(format_args!("Placed it in {}.", printable_path(&path)));
    Ok(uuid)
}
