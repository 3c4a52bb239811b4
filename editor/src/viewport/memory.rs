//! Where the view stands when a level opens, and `Saved/Editor/viewport.json`.

use std::iter::once;
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use glam::DVec3;
use jarvig_core::WorldBounds;
use jarvig_core::internal::arrange::bounds_around;
use jarvig_core::internal::project::ViewportPose;
use jarvig_core::internal::save::write_atomically;
use jarvig_core::internal::text::printable_path;
use jarvig_core::uuid::Uuid;

use super::camera::EditorCamera;
use crate::state::EditorState;

/// A level with nothing taller than this is bare ground, and is best seen from close by.
const FLAT_M: f64 = 0.01;

#[derive(Default)]
pub struct ViewMemory {
    /// The open level, with the folder that tells it from its copies in other projects.
    level: Option<(Uuid, Option<PathBuf>)>,
    /// How the levels that were open earlier were left.
    left: HashMap<(Uuid, Option<PathBuf>), EditorCamera>,
    /// A project has one file, which belongs to the first of its levels to be opened.
    read_from: HashSet<PathBuf>,
    /// A view that was never moved is not written.
    unmoved: Option<ViewportPose>,
}

impl ViewMemory {
    /// Sets the camera for the level that is now open. One that was only reloaded keeps its view.
    pub fn switch_level(&mut self, camera: &mut EditorCamera, aspect: f64, state: &EditorState) {
        let level = (state.authored().level_uuid(), state.saved_folder());
        if let Some(previous) = self.level.replace(level.clone()) {
            self.left.insert(previous, camera.clone());
        }
        let unread = level.1.as_ref().filter(|&saved| self.read_from.insert(saved.clone()));
        let saved = unread.and_then(|saved| ViewportPose::read(saved)).map(|pose| EditorCamera::restored(&pose));
        if let Some(known) = self.left.remove(&level) {
            *camera = known;
        } else {
            *camera = saved.unwrap_or_else(|| overview(aspect, state));
            self.unmoved = Some(camera.to_saved());
        }
    }

    pub fn write(&mut self, camera: &EditorCamera, state: &EditorState) {
        let pose = camera.to_saved();
        let Some(saved) = state.saved_folder().filter(|_| self.unmoved.as_ref() != Some(&pose)) else { return };
        let path = ViewportPose::path_in(&saved);
        match write_atomically(&path, &pose.to_bytes()) {
            Ok(_) => self.unmoved = Some(pose),
            Err(error) => tracing::warn!("The view could not be kept in {}: {error}", printable_path(&path)),
        }
    }
}

/// From the startup camera, or else from where all of it shows.
fn overview(aspect: f64, state: &EditorState) -> EditorCamera {
    let (level, mut camera) = (state.authored(), EditorCamera::default());
    let stands_up = |entity| bounds_around(once(entity), state.project()).is_some_and(|it| it.size().y > FLAT_M);
    if !level.entities().any(stands_up) {
        camera.shift(bounds_around(level.entities(), state.project()).map_or(DVec3::ZERO, WorldBounds::center));
    } else if let Some(startup) = level.settings().startup_camera.and_then(|uuid| level.entity(uuid)) {
        camera.take_pose(startup.pose());
    } else if let Some(bounds) = bounds_around(level.entities(), state.project()) {
        camera.frame(bounds, aspect);
    }
    camera
}
