//! Diff and merge of paint, sample by sample.

use glam::DVec2;
use uuid::Uuid;

use super::conflict::Side;
use super::owners::find;
use super::terrain::{range_text, samples_text};
use super::versions::ThreeWay;
use crate::format::json::Json;
use crate::format::paint::Paint;
use crate::level::component::Terrain;
use crate::level::scene::Scene;

/// A value that is absent, as when both sides added what holds it, has nothing painted.
pub(super) fn decode(value: Option<&Json>) -> Paint {
    match value {
        Some(Json::String(text)) => Paint::parse(text).unwrap_or_default(),
        _ => Paint::default(),
    }
}

/// The width and depth of the terrain that an entity's paint lies on: its own, or else its parent's.
pub(super) fn ground_size(level: Option<&Scene>, entity: Option<Uuid>) -> Option<DVec2> {
    let entity = find(level?, entity?)?;
    let terrain = entity.get::<Terrain>().or_else(|| entity.parent()?.get())?;
    Some(DVec2::new(terrain.width_m.into(), terrain.depth_m.into()))
}

/// Describes how `after` differs from `before`.
pub(super) fn diff_paint(before: &Paint, after: &Paint, ground_size: Option<DVec2>) -> String {
    let cells = Paint::finest_cells([before, after]);
    let [before, after] = [before, after].map(|paint| paint.resampled(cells));
    let changed: Vec<usize> = before.differences(&after).collect();
    if changed.is_empty() { "resampled".to_owned() } else { summary(&before, &after, &changed, ground_size) }
}

/// How many samples were painted and erased at these indices, and where.
fn summary(before: &Paint, after: &Paint, indices: &[usize], ground_size: Option<DVec2>) -> String {
    let raised = indices.iter().filter(|&&index| after.at_index(index) > before.at_index(index)).count();
    let what = match (raised, indices.len() - raised) {
        (painted, 0) => format!("{} painted", samples_text(painted)),
        (0, erased) => format!("{} erased", samples_text(erased)),
        (painted, erased) => format!("{} painted and {erased} erased", samples_text(painted)),
    };
    let Some(size) = ground_size else { return what };
    let cells = DVec2::from(after.cells().map(f64::from));
    let points = indices.iter().map(|&index| (after.sample_of(index).as_dvec2() / cells - 0.5) * size);
    format!("{what}, at x {}, z {}", range_text(points.clone().map(|it| it.x)), range_text(points.map(|it| it.y)))
}

/// Takes each sample from the side that changed it. Where both painted it, or both erased it, the one that went further
/// holds both strokes. The other samples that both changed are one conflict, for which `resolve` is called.
pub(super) fn merge_paint(
    versions: &ThreeWay<Paint>,
    ground_size: Option<DVec2>,
    resolve: impl FnOnce(&dyn Fn(Side) -> String) -> Side,
) -> Json {
    let cells = Paint::finest_cells(versions.iter());
    let versions = versions.map(|paint| paint.resampled(cells));
    let mut merged = versions.ours.clone();
    let mut conflicting = Vec::new();
    for index in versions.ours.differences(&versions.theirs) {
        let values = versions.map(|paint| paint.at_index(index));
        let least = values.ours.min(values.theirs);
        let most = values.ours.max(values.theirs);
        match values.merged() {
            Some(value) => merged.set_index(index, value),
            None if values.bases.iter().all(|&base| base < least) => merged.set_index(index, most),
            None if values.bases.iter().all(|&base| base > most) => merged.set_index(index, least),
            None => conflicting.push(index),
        }
    }
    let describe = |side: Side| summary(versions.side(side.other()), versions.side(side), &conflicting, ground_size);
    if !conflicting.is_empty() && resolve(&describe) == Side::Theirs {
        for index in conflicting {
            merged.set_index(index, versions.theirs.at_index(index));
        }
    }
    Json::String(merged.text().to_owned())
}
