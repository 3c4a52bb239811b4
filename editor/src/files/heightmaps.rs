//! Reading and writing heightmap files, in the background.

use std::path::{Path, PathBuf};

use egui::Context;
use jarvig_core::component::Terrain;
use jarvig_core::internal::document::read_file;
use jarvig_core::internal::save::write_in_project;
use jarvig_core::internal::snapshot::WorldId;
use jarvig_core::internal::text::printable_path;
use jarvig_core::limits::TERRAIN_CELLS;
use jarvig_core::terrain::{ByteOrder, HeightmapError, HeightmapFormat, HeightmapLayout};
use jarvig_core::{Edit, EntityUuid};

use super::outcome::take_outcome;
use crate::state::EditorState;
use crate::task::{self, Task};

#[derive(Default)]
pub struct Heightmaps {
    task: Option<Task<Result<Outcome, String>>>,
}

enum Outcome {
    Read { world: WorldId, entity: EntityUuid, before: Box<Terrain>, after: Box<Terrain>, layout: HeightmapLayout },
    Written(String),
}

impl Heightmaps {
    pub fn is_working(&self) -> bool {
        self.task.is_some()
    }

    /// Starts to read the heights of the selected terrain from a file.
    pub fn import(&mut self, ctx: &Context, state: &mut EditorState, path: PathBuf) {
        let Some((entity, terrain)) = state.selected_terrain() else {
            return state.warn("Select the terrain that the heightmap is for");
        };
        let world = state.scene().world_id();
        let entity = entity.uuid();
        let before = Box::new(terrain.clone());
        let mut options = state.heightmap_options;
        options.format = HeightmapFormat::of_path(&path).unwrap_or_default();
        self.start(ctx, state, "importing a heightmap", move || {
            let refused = |cause: String| format!("{} was not imported: {cause}", printable_path(&path));
            let bytes = read_file(&path).map_err(|problems| refused(problems[0].message.clone()))?;
            let mut after = before.clone();
            let layout = after.set_heightmap(&bytes, &options).map_err(|error| match error {
                HeightmapError::UnknownSize(_) => refused(format!("{error}. Set Raw File Size, under Heightmap")),
                _ => refused(error.to_string()),
            })?;
            Ok(Outcome::Read { world, entity, before, after, layout })
        });
    }

    /// Starts to write the heights of the selected terrain to a file.
    pub fn export(&mut self, ctx: &Context, state: &mut EditorState, path: PathBuf) {
        let Some(terrain) = state.selected_terrain().map(|(_, terrain)| terrain.clone()) else { return };
        let byte_order = state.heightmap_options.byte_order.unwrap_or_default();
        self.start(ctx, state, "exporting a heightmap", move || {
            write(&terrain, &path, byte_order).map(Outcome::Written)
        });
    }

    /// Takes the result of a finished import or export.
    pub fn poll(&mut self, state: &mut EditorState) {
        match take_outcome(&mut self.task, state) {
            None => {}
            Some(Outcome::Written(message)) => state.report_status(message),
            Some(Outcome::Read { world, entity, before, after, layout }) => {
                let current = state.scene().entity(entity).and_then(|entity| entity.get::<Terrain>());
                let fitting = current
                    .filter(|terrain| state.scene().world_id() == world && extent_of(terrain) == extent_of(&before));
                let Some(mut terrain) = fitting.cloned() else {
                    return state.warn("The heightmap was not imported: its terrain changed while it was read");
                };
                if terrain.cells() != after.cells() {
                    terrain.resize(after.cells(), after.spacing_m);
                }
                terrain.height_min = after.height_min;
                terrain.height_max = after.height_max;
                terrain.heights = after.heights;
                state.report_status(import_message(&terrain, layout));
                state.apply("Import Heightmap", [Edit::SetComponent(entity, terrain.into())]);
            }
        }
    }

    fn start(
        &mut self,
        ctx: &Context,
        state: &mut EditorState,
        activity: &'static str,
        work: impl FnOnce() -> Result<Outcome, String> + Send + 'static,
    ) {
        if self.is_working() {
            return state.warn("Another heightmap is still being read or written. Try again in a moment");
        }
        state.report_status("Working on the heightmap…");
        self.task = Some(task::spawn(ctx, activity, work));
    }
}

/// What the heights that were read depend on.
fn extent_of(terrain: &Terrain) -> ([u32; 2], [f32; 3]) {
    (terrain.cells(), [terrain.spacing_m, terrain.height_min, terrain.height_max])
}

fn import_message(terrain: &Terrain, layout: HeightmapLayout) -> String {
    let scale = if layout.is_in_metres { "they are metres".to_owned() } else { scale_of(terrain) };
    let is_finer =
        layout.size.iter().zip(terrain.cells()).any(|(&side, cells)| side > cells + 1 && cells < TERRAIN_CELLS);
    let advice = if is_finer { ". The terrain is coarser than that: see Keep All Detail" } else { "" };
    format!("Imported {layout}: {scale}{advice}")
}

fn write(terrain: &Terrain, chosen: &Path, byte_order: ByteOrder) -> Result<String, String> {
    let format = HeightmapFormat::of_path(chosen);
    let path = if format.is_some() { chosen.to_owned() } else { chosen.with_added_extension("png") };
    // The file dialog checked only the name without the extension, so it has not asked about this file.
    if path != chosen && path.exists() {
        return Err(format!("{} exists. To replace it, choose it by its full name", printable_path(&path)));
    }
    // A folder that has been moved since it was chosen is not made again.
    let folder = path.parent().unwrap_or(chosen);
    write_in_project(folder, &path, &terrain.heightmap(format.unwrap_or_default(), byte_order))
        .map_err(|error| error.to_string())?;
    let note = if terrain.exceeds_height_limits() { "; ground beyond those is cut off" } else { "" };
    Ok(format!("Exported {}: {}{note}", printable_path(&path), scale_of(terrain)))
}

fn scale_of(terrain: &Terrain) -> String {
    format!("black is {} m and white is {} m", terrain.height_min, terrain.height_max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_panics_is_reported() {
        let mut state = EditorState::with_empty_level();
        let mut heightmaps = Heightmaps { task: Some(task::panicked()) };

        heightmaps.poll(&mut state);
        state.assert_reported_panic_once();
        assert!(!heightmaps.is_working());
    }
}
