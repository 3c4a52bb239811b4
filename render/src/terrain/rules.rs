//! The detail that a terrain's chunks get, held to what the device can keep.

use glam::DVec3;
use jarvig_core::Pose;
use jarvig_core::component::Terrain;

use super::chunks::{ChunkKey, Detail, Magnification, Measure, Need, Viewer};

/// That of a 60° view 2,160 pixels high. Chunks are kept all around the viewer, so their number grows with the square
/// of this. The cells put an end to that for the ground, and nothing does for its relief.
const LONGEST_RELIEF_FOCAL_PX: f64 = 1871.0;

pub(super) struct Rules<'a> {
    ground: Detail<'a>,
    /// For dividing finer than the cells.
    relief: Detail<'a>,
}

impl<'a> Rules<'a> {
    pub fn new(terrain: &'a Terrain, pose: Pose, scale: DVec3, viewer: Viewer) -> Self {
        let magnification = match viewer.magnification {
            Magnification::Perspective(focal) => Magnification::Perspective(focal.min(LONGEST_RELIEF_FOCAL_PX)),
            orthographic => orthographic,
        };
        let detail = |viewer| Detail::new(terrain, pose, scale, viewer);
        Self { ground: detail(viewer), relief: detail(Viewer { magnification, ..viewer }) }
    }

    pub fn need(&self, key: ChunkKey, measure: Measure) -> Need {
        if key.level > 0 { &self.ground } else { &self.relief }.need(key, measure)
    }
}
