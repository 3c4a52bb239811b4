//! Constructive solid geometry: subtracting cutters from a block or a closed builtin shape.
//!
//! A [`Recipe`] names the target and the cutters that reach into it, and [`Recipe::cut`] makes a [`CutMesh`] of them.
//! The work is done in the *cutting space*: the target's local space, stretched by its scale so that lengths are
//! metres. It does not depend on where in the world the target is.
//!
//! - `rule` says which entities cut which.
//! - `solid` welds a mesh into the closed form that the boolean library needs.
//! - `flush` makes faces that nearly coincide either coincide exactly or clearly cross.
//! - `budget` refuses a cut that would take too long, before it does.
//! - `subtract` calls the library, and checks what comes back.
//! - `faces` gives the result its normals and UVs.
//!
//! This module caches nothing, and does not follow a scene's changes: `world::cuts` does that.

mod budget;
mod faces;
mod flush;
mod rule;
mod solid;
mod subtract;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use glam::{DAffine3, DVec3};
use manifold_rust::cancel::CancelToken;
use xxhash_rust::xxh3::xxh3_128;

pub use rule::{can_be_cut, has_volume, idle_cutter};
pub(crate) use rule::{closed_sources, idle_cutters, is_group};
pub(crate) use solid::position_key;

use super::{Bounds, MeshData, MeshSource};
use crate::limits::{CUT_SECONDS, CUT_TRIANGLES, CUTTERS_PER_SHAPE};
use crate::task::{TaskError, spawn_then};

/// Faces that are no farther apart than this count as flush.
const FLUSH_M: f64 = 1e-4;
/// A cutter's placement is rounded to a multiple of this, so that equal walls with equal doors share one mesh.
const PLACEMENT_STEP: f64 = 1.0 / (1u64 << 36) as f64;

/// A block or shape with its cutters subtracted, in the same local space as before. It may have no triangles.
#[derive(Debug)]
pub struct CutMesh {
    pub(super) uncut: MeshSource,
    /// That of its recipe.
    pub(crate) fingerprint: u128,
    pub(super) mesh: MeshData,
    /// If it was cut from a body, the material slot of each triangle.
    pub(super) slots: Vec<u32>,
    pub(super) bounds: Bounds,
}

impl PartialEq for CutMesh {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

/// Why a block or shape is left uncut.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum CutError {
    #[error("more than {CUTTERS_PER_SHAPE} cutters reach into it")]
    TooManyCutters,
    #[error("the cut needs more than {CUT_TRIANGLES} triangles")]
    TooManyTriangles,
    #[error("too many triangles of it and its cutters cross each other")]
    TooIntricate,
    #[error("a cutter is too large beside it")]
    OutOfScale,
    #[error("the cut did not end in {CUT_SECONDS} seconds, which is a fault in JARVIG")]
    Stuck,
    #[error("the cut did not give a closed shape of a possible volume")]
    NotSolid,
    #[error(transparent)]
    Task(#[from] TaskError),
}

/// All that determines a cut.
pub(crate) struct Recipe {
    target: MeshSource,
    /// The target's scale, with no signs.
    stretch: DVec3,
    /// Each with its transform into the cutting space.
    cutters: Vec<(MeshSource, DAffine3)>,
}

impl Recipe {
    /// Each cutter comes with its transform into the frame of the target's entity, whose scale is `scale`. Returns
    /// `None` if the bounding boxes show that no cutter reaches into the target.
    pub fn new(
        target: &MeshSource,
        scale: DVec3,
        cutters: impl Iterator<Item = (MeshSource, DAffine3)>,
    ) -> Option<Self> {
        let stretch = scale.abs();
        let target_half = half_size_of(target) * stretch;
        let unmirror = DAffine3::from_scale(scale.signum());
        let placed = cutters.map(|(source, to_entity)| (source, rounded(unmirror * to_entity)));
        let mut cutters: Vec<_> =
            placed.filter(|(source, placement)| reaches_into(target_half, half_size_of(source), *placement)).collect();
        // The result must not depend on the entities' order, which a saved game does not keep.
        cutters.sort_by_cached_key(|(source, placement)| (source.key(), bits_of(*placement)));
        cutters.dedup();
        (!cutters.is_empty()).then(|| Self { target: target.clone(), stretch, cutters })
    }

    /// Equal recipes have equal fingerprints, and others in practice never do.
    pub fn fingerprint(&self) -> u128 {
        let mut words = self.target.key().to_vec();
        words.extend(self.stretch.to_array().map(f64::to_bits));
        for (source, placement) in &self.cutters {
            words.extend(source.key());
            words.extend(bits_of(*placement));
        }
        xxh3_128(bytemuck::cast_slice(&words))
    }

    /// Makes the cut. Returns `None` if the cutters take nothing away.
    pub fn cut(self) -> Result<Option<CutMesh>, CutError> {
        if self.cutters.len() > CUTTERS_PER_SHAPE {
            return Err(CutError::TooManyCutters);
        }
        let uncut = self.target.clone();
        let fingerprint = self.fingerprint();
        let mesh = guarded(CUT_SECONDS, move |cancel| subtract::subtract(&self, cancel))?;
        Ok(mesh.map(|(mesh, slots)| CutMesh { uncut, fingerprint, bounds: mesh.bounds(), mesh, slots }))
    }
}

/// Waits for `work`, which runs on a thread of its own so that neither a panic nor an endless loop in the boolean
/// library can take the caller with it. Only such a loop should reach the time limit: the budget ends other cuts first.
fn guarded<T: Send + 'static>(
    seconds: u64,
    work: impl FnOnce(&CancelToken) -> Result<T, CutError> + Send + 'static,
) -> Result<T, CutError> {
    let cancel = CancelToken::new();
    let workers_cancel = cancel.clone();
    let (sender, receiver) = mpsc::channel();
    // Sending fails only once the caller has given up.
    spawn_then("cutting a shape", move || work(&workers_cancel), move |result| drop(sender.send(result)));
    // In short waits, so that a time for which the whole process is stopped counts as only one of them.
    for _ in 0..seconds {
        match receiver.recv_timeout(Duration::from_secs(1)) {
            Ok(result) => return result?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    cancel.cancel();
    Err(CutError::Stuck)
}

/// Every closed builtin shape is centred on the origin.
fn half_size_of(source: &MeshSource) -> DVec3 {
    super::bounds(source).unwrap_or_default().half_size().as_dvec3()
}

/// Whether the two boxes overlap by more than [`FLUSH_M`] along each one's axes. False if a number is not finite.
fn reaches_into(target_half: DVec3, cutter_half: DVec3, placement: DAffine3) -> bool {
    let edges = [0, 1, 2].map(|axis| placement.matrix3.col(axis) * cutter_half[axis]);
    let overlaps_along = |direction: DVec3| {
        let target = target_half.dot(direction.abs());
        let cutter: f64 = edges.iter().map(|edge| edge.dot(direction).abs()).sum();
        let overlap = target + cutter - placement.translation.dot(direction).abs();
        overlap > FLUSH_M && target > FLUSH_M && cutter > FLUSH_M
    };
    DVec3::AXES.into_iter().chain(edges.map(DVec3::normalize)).all(overlaps_along)
}

fn rounded(placement: DAffine3) -> DAffine3 {
    // Adding zero turns -0 into 0.
    let numbers = placement.to_cols_array().map(|number| (number / PLACEMENT_STEP).round() * PLACEMENT_STEP + 0.0);
    DAffine3::from_cols_array(&numbers)
}

fn bits_of(placement: DAffine3) -> [u64; 12] {
    placement.to_cols_array().map(f64::to_bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_panics_is_an_error() {
        let error = guarded::<()>(u64::MAX, |_| panic!("no triangles")).unwrap_err();
        assert_eq!(error.to_string(), "internal error while cutting a shape: no triangles");
    }

    #[test]
    fn work_that_does_not_end_is_given_up_and_told_to_stop() {
        let (sender, stopped) = mpsc::channel();
        let result = guarded(0, move |cancel| {
            while !cancel.is_cancelled() {
                std::thread::yield_now();
            }
            Ok(sender.send(()))
        });
        assert_eq!(result, Err(CutError::Stuck));
        stopped.recv().unwrap();
    }
}
