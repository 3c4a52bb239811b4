//! LOD selection with a cap on the relief, so that a long lens cannot fill the device's memory.

use glam::DVec3;
use jarvig_core::Pose;
use jarvig_core::component::Terrain;

use super::chunks::{ChunkKey, ChunkMetrics, LodChoice, LodSelector, Magnification, Viewer};

/// The focal length of a 60° view that is 2,160 pixels high. Chunks are kept all around the viewer, so their number
/// grows with the square of the focal length. The cell size bounds that number for the heightfield, but not for relief.
const LONGEST_RELIEF_FOCAL_PX: f64 = 1871.0;

pub(super) struct CappedLodSelector<'a> {
    ground: LodSelector<'a>,
    /// For level 0 and below, where splitting makes quads smaller than the cells.
    relief: LodSelector<'a>,
}

impl<'a> CappedLodSelector<'a> {
    pub fn new(terrain: &'a Terrain, pose: Pose, scale: DVec3, viewer: Viewer) -> Self {
        let magnification = match viewer.magnification {
            Magnification::Perspective(focal) => Magnification::Perspective(focal.min(LONGEST_RELIEF_FOCAL_PX)),
            orthographic => orthographic,
        };
        let selector = |viewer| LodSelector::new(terrain, pose, scale, viewer);
        Self { ground: selector(viewer), relief: selector(Viewer { magnification, ..viewer }) }
    }

    pub fn select(&self, key: ChunkKey, metrics: ChunkMetrics) -> LodChoice {
        let selector = if key.level > 0 { &self.ground } else { &self.relief };
        selector.select(key, metrics)
    }
}
