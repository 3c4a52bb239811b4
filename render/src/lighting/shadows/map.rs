//! One shadow map: what its tile holds, and which part of that is out of date.

use glam::{DVec3, UVec2, Vec2, Vec4};

use super::atlas::Tile;
use super::fitting::{self, MapProjection};
use crate::scene::BoundingSphere;
use crate::visibility::{Rect, View};

/// What a tile of one atlas holds.
#[derive(Default)]
pub(super) struct Layer {
    /// The projection that the tile was last drawn with. `None` if the whole tile is out of date.
    drawn: Option<MapProjection>,
    /// The part of it that is out of date; see [`MapProjection::covered_by`].
    dirty: Option<Vec4>,
}

pub(super) struct ShadowMap {
    pub tile: Tile,
    /// Every caster. Shading reads this.
    pub whole: Layer,
    /// The casters that are not movers. It is kept only while there are movers.
    pub still: Layer,
}

/// The views that must be drawn, for each of the two layers.
#[derive(Default)]
pub(super) struct Redraws {
    pub whole: Vec<View>,
    /// `None` if no still layers are kept.
    pub still: Option<Vec<View>>,
}

pub(super) fn tile_center(tile: Tile) -> Vec2 {
    (UVec2::new(tile.x, tile.y) + tile.side / 2).as_vec2()
}

impl ShadowMap {
    pub fn new(tile: Tile) -> Self {
        Self { tile, whole: Layer::default(), still: Layer::default() }
    }

    /// Marks the map as up to date, and lists the views that must be drawn for that.
    pub fn refresh(&mut self, projection: MapProjection, redraws: &mut Redraws) {
        let Some(view) = self.whole.refresh(projection) else { return };
        redraws.whole.push(view);
        if let Some(views) = &mut redraws.still {
            views.extend(self.still.refresh(projection));
        }
    }
}

impl Layer {
    fn refresh(&mut self, projection: MapProjection) -> Option<View> {
        let dirty = self.dirty.take();
        if self.drawn != Some(projection) {
            self.drawn = Some(projection);
            return Some(projection.view());
        }
        let center = tile_center(projection.tile);
        let [x, y, right, bottom] = (dirty? + Vec4::from((center, center))).as_uvec4().to_array();
        Some(projection.view().cropped(Rect { x, y, width: right - x, height: bottom - y }))
    }
}

/// Marks the texels that these bounding spheres of changed casters may cover as dirty.
pub(super) fn mark_dirty<'a>(layers: impl Iterator<Item = &'a mut Layer>, spheres: &[BoundingSphere]) {
    if spheres.is_empty() {
        return;
    }
    // A lamp's maps follow each other, and share the few spheres that are within its reach.
    let mut lamp: Option<(DVec3, f64)> = None;
    let mut within_reach = Vec::new();
    for layer in layers {
        let Some(projection @ MapProjection { origin, reach, .. }) = layer.drawn else { continue };
        if reach.is_finite() && lamp.replace((origin, reach)) != Some((origin, reach)) {
            let is_near = |&(center, radius): &BoundingSphere| {
                center.distance_squared(origin) <= (reach + f64::from(radius)).powi(2)
            };
            within_reach.clear();
            within_reach.extend(spheres.iter().copied().filter(is_near));
        }
        if let Some(covered) = projection.covered_by(if reach.is_finite() { &within_reach } else { spheres }) {
            layer.dirty = Some(layer.dirty.map_or(covered, |before| fitting::union(before, covered)));
        }
    }
}
