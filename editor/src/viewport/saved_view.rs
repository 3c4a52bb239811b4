//! The editor camera's pose when a level opens, and saving that pose for the next time.

use std::iter::once;
use std::path::{Path, PathBuf};

use glam::DVec3;
use jarvig_core::WorldBounds;
use jarvig_core::internal::arrange::bounds_around;
use jarvig_core::internal::project::ViewportPose;
use jarvig_core::internal::save::write_in_project;

use super::camera::EditorCamera;
use crate::state::EditorState;

/// A level with nothing taller than this is bare ground. Framing all of it would put the camera too far away.
const FLAT_M: f64 = 0.01;

#[derive(Default)]
pub struct SavedView {
    /// The level's file, and the pose that it was opened with. An unchanged pose is not written.
    loaded: Option<(PathBuf, ViewportPose)>,
}

impl SavedView {
    /// The camera for the level that has just been opened.
    pub fn load(&mut self, aspect: f64, state: &EditorState) -> EditorCamera {
        let level = state.session.path();
        // The view that a project ships is of a level, so a prefab takes only its own.
        let has_view = |file: &&Path| !state.is_in_prefab() || ViewportPose::path_for(file).is_file();
        let saved = level.filter(has_view).and_then(ViewportPose::of_level).map(|pose| EditorCamera::restored(&pose));
        let camera = saved.unwrap_or_else(|| overview(aspect, state));
        self.loaded = level.map(|level| (level.to_owned(), camera.to_saved()));
        camera
    }

    pub fn save(&self, camera: &EditorCamera, state: &EditorState) {
        let current = state.session.path().map(|level| (level.to_owned(), camera.to_saved()));
        if current != self.loaded
            && let Some((level, pose)) = current
            && let Some(folder) = level.parent()
            && let Err(error) = write_in_project(folder, &ViewportPose::path_for(&level), &pose.to_bytes())
        {
            tracing::warn!("The view could not be kept: {error}");
        }
    }
}

/// The camera for a level with no saved view: near the middle of bare ground, at the startup camera, or else framing
/// the whole level.
fn overview(aspect: f64, state: &EditorState) -> EditorCamera {
    let level = state.authored();
    let mut camera = EditorCamera::default();
    let has_height = |entity| bounds_around(once(entity), state.project()).is_some_and(|it| it.size().y > FLAT_M);
    if level.is_prefab() {
        // Its lights have no geometry, and should be in view too.
        let each = level.entities().filter_map(|entity| bounds_around(once(entity), state.project()));
        if let Some(bounds) = each.reduce(WorldBounds::union) {
            camera.frame(bounds, aspect);
        }
    } else if !level.entities().any(has_height) {
        camera.shift(bounds_around(level.entities(), state.project()).map_or(DVec3::ZERO, WorldBounds::center));
    } else if let Some(startup) = level.settings().startup_camera.and_then(|uuid| level.entity(uuid)) {
        camera.take_pose(startup.pose());
    } else if let Some(bounds) = bounds_around(level.entities(), state.project()) {
        camera.frame(bounds, aspect);
    }
    camera
}
