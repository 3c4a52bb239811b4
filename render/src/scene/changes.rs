//! What changed in the scene, for the passes that keep their results between frames.

use glam::DVec3;

/// What has changed in the scene since the last frame.
#[derive(Default)]
pub(crate) struct SceneChanges {
    /// The camera must draw again.
    pub any: bool,
    /// Every shadow map must be drawn again.
    pub everything: bool,
    /// The bounding spheres of the shadow casters that changed, both before and after the change.
    pub casters: Vec<(DVec3, f32)>,
}

impl SceneChanges {
    pub const EVERYTHING: Self = Self { any: true, everything: true, casters: Vec::new() };
}
