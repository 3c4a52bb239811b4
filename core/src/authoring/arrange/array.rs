//! Array: many copies of a selection, in a line, in a grid, or round a centre.

use glam::{DQuat, DVec3, UVec3};

use crate::format::entity_uuid::EntityUuid;
use crate::level::edit::compose::{Copier, Copies};
use crate::level::edit::{EditError, EditErrorKind};
use crate::level::scene::Scene;
use crate::limits::ARRAY_ENTITIES;

/// Where the copies go, in world space. Every count includes the original.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ArrayLayout {
    /// A straight row in any direction.
    Line {
        /// How many there are.
        count: u32,
        /// From each to the next.
        step_m: DVec3,
    },
    /// Rows along X, Y and Z.
    Grid {
        /// How many there are along each axis.
        counts: UVec3,
        /// The spacing along each axis.
        step_m: DVec3,
    },
    /// A circle, an arc or a spiral.
    Ring(Ring),
}

/// Copies round an axis through a centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ring {
    /// How many there are.
    pub count: u32,
    /// Any point on the axis.
    pub center: DVec3,
    /// A unit vector.
    pub axis: DVec3,
    /// The angle from the original to the last copy. A whole number of turns is shared out evenly instead, so that the
    /// last copy does not lie on the original.
    pub arc_degrees: f64,
    /// How far along the axis each is from the one before, as in a spiral staircase.
    pub rise_m: f64,
    /// Whether the copies turn as they go round.
    pub turns_copies: bool,
}

/// Copies the selection into a layout. Refuses to make more than [`ARRAY_ENTITIES`] entities.
pub fn array(
    scene: &Scene,
    selection: impl IntoIterator<Item = EntityUuid>,
    layout: ArrayLayout,
) -> Result<Copies, EditError> {
    let mut copier = Copier::new(scene, selection);
    let each: usize = copier.originals.iter().map(|root| root.subtree().count()).sum();
    let total = layout.places().saturating_sub(1).saturating_mul(each as u64);
    if total > ARRAY_ENTITIES as u64 {
        let message = format!("an array makes at most {ARRAY_ENTITIES} entities, and this one would make {total}");
        return Err(EditError::new(EditErrorKind::Limit, message));
    }
    if total > 0 {
        for index in 1..layout.places() as u32 {
            copier.add_moved(|original| layout.motion(index, original.pose().position));
        }
    }
    Ok(copier.copies)
}

impl ArrayLayout {
    fn places(self) -> u64 {
        match self {
            Self::Line { count, .. } | Self::Ring(Ring { count, .. }) => count.into(),
            Self::Grid { counts, .. } => counts.to_array().into_iter().map(u64::from).fold(1, u64::saturating_mul),
        }
    }

    /// The offset and the turn that take an entity from `position` to its place with this index.
    fn motion(self, index: u32, position: DVec3) -> (DVec3, DQuat) {
        match self {
            Self::Line { step_m, .. } => (step_m * f64::from(index), DQuat::IDENTITY),
            Self::Grid { counts, step_m } => {
                // Along X, then row by row along Z, then layer by layer.
                let cell = UVec3::new(index % counts.x, index / counts.x / counts.z, index / counts.x % counts.z);
                (step_m * cell.as_dvec3(), DQuat::IDENTITY)
            }
            Self::Ring(ring) => {
                let gaps = if ring.arc_degrees % 360.0 == 0.0 { ring.count } else { ring.count - 1 };
                let degrees = ring.arc_degrees * f64::from(index) / f64::from(gaps);
                let turn = DQuat::from_axis_angle(ring.axis, degrees.to_radians());
                let arm = position - ring.center;
                let offset = turn * arm - arm + ring.axis * ring.rise_m * f64::from(index);
                (offset, if ring.turns_copies { turn } else { DQuat::IDENTITY })
            }
        }
    }
}
