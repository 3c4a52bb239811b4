//! `jarvig import`: copies a glTF model into a project, and optionally places it in the startup level.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::DVec3;
use serde_json::json;

use super::files::report_save;
use super::{Outcome, Status};
use crate::authoring::arrange::drop_to_floor;
use crate::content::asset::{ImportProgress, Imported};
use crate::content::level_file::LevelFile;
use crate::content::project::{Level, Project};
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::{Problem, Problems};
use crate::format::text::{printable, printable_path, quoted};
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
    /// Also add the model to the startup level, standing on whatever is at the origin
    #[arg(long)]
    place: bool,
}

pub fn run(arguments: &Arguments, json: bool) -> Outcome {
    let project = Project::open(&arguments.project)?;
    // Opened first, so that a level that will not open stops the import before it adds anything.
    let level = arguments.place.then(|| LevelFile::open(project.startup_level())).transpose()?;
    let started = Instant::now();
    let imported = project.import(&arguments.model, |ImportProgress { stage, fraction }| {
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
        "Imported {}{again} as {}: {triangles}, id {}.",
        quoted(&entry.name),
        printable(&entry.source),
        entry.id
    ));
    let entity = level.map(|(file, level)| place(&imported, file, level)).transpose()?;
    if json {
        print_json(&json!({
            "id": entry.id.to_string(),
            "name": entry.name,
            "source": entry.source,
            "triangles": entry.triangles,
            "bounds_min": entry.bounds_min.to_array(),
            "bounds_max": entry.bounds_max.to_array(),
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
    let mut world = SceneWorld::from_level(&Level::new(level, Some(project.clone())));
    let top = world.bounds().map_or(0.0, |bounds| bounds.max.y.max(0.0));
    let entity = entry.to_entity().with(Transform::at(DVec3::Y * (top - entry.bounds_min.y + 1.0).ceil()));
    let uuid = entity.uuid;
    world.apply("Place", [Edit::Create(entity)]).map_err(refused)?;
    let fall = drop_to_floor(&world, Some(project), [uuid], |ray, accept| world.raycast_where(ray, accept));
    world.apply("Drop", fall).map_err(refused)?;
    report_save(&path, &file.save(&world.to_document())?);
    print_message(format_args!("Placed it in {}.", printable_path(&path)));
    Ok(uuid)
}
