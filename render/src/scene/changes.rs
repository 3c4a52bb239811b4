//! What changed in the scene, for the passes that keep their results between frames.

use glam::DVec3;

/// With more changes than this, redrawing every shadow map costs less than finding out which ones they touch.
const MAX_LISTED_CASTERS: usize = 1 << 15;

/// A centre and a radius.
pub(crate) type BoundingSphere = (DVec3, f32);

/// What has changed in the scene since the last frame.
#[derive(Default)]
pub(crate) struct SceneChanges {
    /// The camera must draw again.
    pub any: bool,
    /// Every shadow map must be drawn again.
    pub everything: bool,
    /// The bounding spheres of the shadow casters that changed, both before and after the change.
    pub casters: Vec<BoundingSphere>,
    /// Likewise for [movers](super::movers), which change nothing in a map's still layer.
    pub movers: Vec<BoundingSphere>,
}

impl SceneChanges {
    pub const EVERYTHING: Self = Self { any: true, everything: true, casters: Vec::new(), movers: Vec::new() };

    pub(super) fn add_casters(&mut self, spheres: &[BoundingSphere]) {
        self.add(spheres, |changes| &mut changes.casters);
    }

    pub(super) fn add_movers(&mut self, spheres: &[BoundingSphere]) {
        self.add(spheres, |changes| &mut changes.movers);
    }

    fn add(&mut self, spheres: &[BoundingSphere], list: fn(&mut Self) -> &mut Vec<BoundingSphere>) {
        let is_finite = |(center, radius): &BoundingSphere| center.is_finite() && radius.is_finite();
        if self.everything || list(self).len() + spheres.len() > MAX_LISTED_CASTERS || !spheres.iter().all(is_finite) {
            *self = Self::EVERYTHING;
        } else {
            list(self).extend_from_slice(spheres);
        }
    }
}
