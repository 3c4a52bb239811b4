//! Where the view stands when a level opens, and keeping it for the next time.

use std::iter::once;
use std::path::PathBuf;

use glam::DVec3;
use jarvig_core::WorldBounds;
use jarvig_core::internal::arrange::bounds_around;
use jarvig_core::internal::project::ViewportPose;
use jarvig_core::internal::save::write_atomically;

use super::camera::EditorCamera;
use crate::state::EditorState;

/// A level with nothing taller than this is bare ground, and is best seen from close by.
const FLAT_M: f64 = 0.01;

#[derive(Default)]
pub struct ViewMemory {
    /// The level's file, and the view that it would open with again. That needs no writing.
    recalled: Option<(PathBuf, ViewportPose)>,
}

impl ViewMemory {
    /// The camera for the level that has just been opened.
    pub fn recall(&mut self, aspect: f64, state: &EditorState) -> EditorCamera {
        let level = state.session.path();
        let kept = level.and_then(ViewportPose::of_level).map(|pose| EditorCamera::restored(&pose));
        let camera = kept.unwrap_or_else(|| overview(aspect, state));
        self.recalled = level.map(|level| (level.to_owned(), camera.to_saved()));
        camera
    }

    pub fn write(&self, camera: &EditorCamera, state: &EditorState) {
        let now = state.session.path().map(|level| (level.to_owned(), camera.to_saved()));
        if let Some((level, pose)) = now.filter(|now| self.recalled.as_ref() != Some(now))
            && let Err(error) = write_atomically(&ViewportPose::path_for(&level), &pose.to_bytes())
        {
            tracing::warn!("The view could not be kept: {error}");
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
