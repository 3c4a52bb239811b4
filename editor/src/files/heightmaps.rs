//! Reading and writing heightmap files, in the background.

use std::path::{Path, PathBuf};

use egui::Context;
use jarvig_core::component::Terrain;
use jarvig_core::internal::document::read_file;
use jarvig_core::internal::project::has_extension;
use jarvig_core::internal::save::write_in_project;
use jarvig_core::internal::snapshot::WorldId;
use jarvig_core::internal::text::printable_path;
use jarvig_core::{Edit, EntityUuid};

use super::outcome::take_outcome;
use crate::state::EditorState;
use crate::task::{self, Task};

#[derive(Default)]
pub struct Heightmaps {
    task: Option<Task<Result<Outcome, String>>>,
}

enum Outcome {
    Read { world: WorldId, entity: EntityUuid, terrain: Box<Terrain> },
    Written(String),
}

impl Heightmaps {
    pub fn is_working(&self) -> bool {
        self.task.is_some()
    }

    /// Starts to read the heights of the selected terrain from a file.
    pub fn import(&mut self, ctx: &Context, state: &mut EditorState, path: PathBuf) {
        let Some((entity, terrain)) = state.selected_terrain() else { return };
        let world = state.scene().world_id();
        let entity = entity.uuid();
        let mut terrain = Box::new(terrain.clone());
        self.start(ctx, state, "importing a heightmap", move || {
            let refused = |cause: String| format!("{} was not imported: {cause}", printable_path(&path));
            let bytes = read_file(&path).map_err(|problems| refused(problems[0].message.clone()))?;
            terrain.set_heightmap_png(&bytes).map_err(|error| refused(error.to_string()))?;
            Ok(Outcome::Read { world, entity, terrain })
        });
    }

    /// Starts to write the heights of the selected terrain to a file.
    pub fn export(&mut self, ctx: &Context, state: &mut EditorState, path: PathBuf) {
        let Some(terrain) = state.selected_terrain().map(|(_, terrain)| terrain.clone()) else { return };
        self.start(ctx, state, "exporting a heightmap", move || write(&terrain, &path).map(Outcome::Written));
    }

    /// Takes the result of a finished import or export.
    pub fn poll(&mut self, state: &mut EditorState) {
        match take_outcome(&mut self.task, state) {
            None => {}
            Some(Outcome::Written(message)) => state.report_status(message),
            Some(Outcome::Read { world, entity, terrain: read }) => {
                let current = state.scene().entity(entity).and_then(|entity| entity.get::<Terrain>());
                let fitting =
                    current.filter(|terrain| state.scene().world_id() == world && terrain.cells() == read.cells());
                let Some(mut terrain) = fitting.cloned() else {
                    return state.warn("The heightmap was not imported: its terrain changed while it was read");
                };
                terrain.heights = read.heights;
                state.report_status(format!("Imported the heightmap: {}", scale_of(&terrain)));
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

fn write(terrain: &Terrain, chosen: &Path) -> Result<String, String> {
    let path = if has_extension(chosen, "png") { chosen.to_owned() } else { chosen.with_added_extension("png") };
    // The file dialog checked only the name without the extension, so it has not asked about this file.
    if path != chosen && path.exists() {
        return Err(format!("{} exists. To replace it, choose it by its full name", printable_path(&path)));
    }
    // A folder that has been moved since it was chosen is not made again.
    let folder = path.parent().unwrap_or(chosen);
    write_in_project(folder, &path, &terrain.heightmap_png()).map_err(|error| error.to_string())?;
    let is_clipped = terrain.heights.iter().any(|height| !(terrain.height_min..=terrain.height_max).contains(&height));
    let note = if is_clipped { "; ground beyond those is cut off" } else { "" };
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
