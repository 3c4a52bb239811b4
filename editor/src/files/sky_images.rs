//! Copying a sky's image into the project, in the background.

use std::path::PathBuf;

use egui::Context;
use jarvig_core::Edit;
use jarvig_core::component::ComponentKind;
use jarvig_core::internal::project::import_sky_image;
use jarvig_core::internal::snapshot::WorldId;
use jarvig_core::internal::text::{printable, printable_path};

use super::outcome::take_outcome;
use crate::state::EditorState;
use crate::task::{self, Task};

#[derive(Default)]
pub struct SkyImages {
    /// It gives the world that asked, and the image's path in the project.
    task: Option<Task<Result<(WorldId, String), String>>>,
}

impl SkyImages {
    pub fn is_working(&self) -> bool {
        self.task.is_some()
    }

    /// Starts to make a file the level's sky.
    pub fn import(&mut self, ctx: &Context, state: &mut EditorState, file: PathBuf) {
        let Some(project) = state.project().cloned() else {
            return state.warn("A sky's image is kept in a project, and this level is in none");
        };
        if self.is_working() {
            return state.warn("Another sky is still being copied. Try again in a moment");
        }
        let world = state.scene().world_id();
        self.task = Some(task::spawn(ctx, "importing a sky", move || match import_sky_image(&project, &file) {
            Ok(path) => Ok((world, path)),
            Err(cause) => Err(format!("{} was not imported: {cause}", printable_path(&file))),
        }));
    }

    /// Takes the result of a finished import.
    pub fn poll(&mut self, state: &mut EditorState) {
        let Some((world, path)) = take_outcome(&mut self.task, state) else { return };
        state.content_may_have_changed();
        state.report_status(format!("Imported {}", printable(&path)));
        if state.scene().world_id() == world {
            let settings = state.scene().settings().entity;
            let set = |field, value| Edit::set_field(settings, ComponentKind::WorldSettings, field, value);
            state.apply("Import Sky", [set("sky.kind", "image"), set("sky.image", &path)]);
        }
    }
}
