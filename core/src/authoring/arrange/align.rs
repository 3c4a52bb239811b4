//! Lining entities up, and spacing them evenly, along an axis of the world.

use glam::DVec3;

use super::bounds_around;
use crate::content::project::Project;
use crate::format::entity_uuid::EntityUuid;
use crate::level::edit::Edit;
use crate::level::edit::compose::{TransformDrag, topmost};
use crate::level::scene::{EntityRef, Scene};

/// What is made equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    /// The low sides go to the lowest.
    Min,
    /// The centres go to the centre of the whole selection.
    Center,
    /// The high sides go to the highest.
    Max,
    /// The gaps between them. The first and the last stay where they are.
    Distribute,
}

/// An entity with its descendants, and where their AABB begins and ends along the axis.
struct Span<'a> {
    entity: EntityRef<'a>,
    min: f64,
    max: f64,
}

impl Span<'_> {
    fn center(&self) -> f64 {
        (self.min + self.max) / 2.0
    }
}

/// Moves the selected entities along `axis`, which is 0 to 2 for X, Y and Z. Those already in place get no edit.
pub fn align(
    scene: &Scene,
    project: Option<&Project>,
    selection: impl IntoIterator<Item = EntityUuid>,
    axis: usize,
    alignment: Alignment,
) -> Vec<Edit> {
    let span = |entity| {
        let bounds = bounds_around(EntityRef::subtree(entity), project)?;
        Some(Span { entity, min: bounds.min[axis], max: bounds.max[axis] })
    };
    let mut spans: Vec<Span> = topmost(scene, selection).into_iter().filter_map(span).collect();
    spans.sort_by(|a, b| a.center().total_cmp(&b.center()));
    let lowest = spans.iter().map(|span| span.min).fold(f64::INFINITY, f64::min);
    let highest = spans.iter().map(|span| span.max).fold(f64::NEG_INFINITY, f64::max);
    let shifts: Vec<f64> = match alignment {
        Alignment::Min => spans.iter().map(|span| lowest - span.min).collect(),
        Alignment::Center => spans.iter().map(|span| (lowest + highest) / 2.0 - span.center()).collect(),
        Alignment::Max => spans.iter().map(|span| highest - span.max).collect(),
        Alignment::Distribute => shifts_for_equal_gaps(&spans),
    };
    let moves = spans.iter().zip(shifts.into_iter().map(super::to_micrometres)).filter(|&(_, shift)| shift != 0.0);
    let moved = |(span, shift): (&Span, f64)| {
        TransformDrag::new(scene, [span.entity.uuid()]).translate(DVec3::AXES[axis] * shift)
    };
    moves.flat_map(moved).collect()
}

fn shifts_for_equal_gaps(spans: &[Span]) -> Vec<f64> {
    let [first, .., last] = spans else { return Vec::new() };
    let filled: f64 = spans.iter().map(|span| span.max - span.min).sum();
    let gap = (last.max - first.min - filled) / (spans.len() - 1) as f64;
    let mut next_min = first.min;
    let shift = |span: &Span| {
        let shift = next_min - span.min;
        next_min += span.max - span.min + gap;
        shift
    };
    spans.iter().map(shift).collect()
}
