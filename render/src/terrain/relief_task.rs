//! Builds chunks with Einstein relief in the background.
//!
//! The tasks belong to the renderer and not to a world, so a result can outlive the world that asked for it. Each
//! carries the ticket by which the residency table accepts or drops it.

use jarvig_core::component::Terrain;
use jarvig_core::internal::geometry::MeshletMesh;
use jarvig_core::internal::residency::Ticket;
use jarvig_core::internal::scene::{Slot, Stamp};
use jarvig_core::internal::task::{Pool, TaskSet};

use super::chunks::{ChunkSpec, chunk_mesh};

/// Identifies one terrain as of one edit. A chunk that was built for an older revision is dropped.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Revision {
    pub slot: Slot,
    stamp: Stamp,
}

impl Revision {
    /// A revision that equals no other.
    pub fn fresh(slot: Slot) -> Self {
        Self { slot, stamp: Stamp::fresh() }
    }
}

pub(crate) struct ReliefRequest {
    pub revision: Revision,
    /// A cheap clone, which shares its samples with the world.
    pub terrain: Terrain,
    pub specs: Vec<ChunkSpec>,
}

pub(crate) struct BuiltChunk {
    pub revision: Revision,
    pub spec: ChunkSpec,
    pub mesh: MeshletMesh,
}

/// Each task is known by its ticket, and by the terrain that it is for.
pub(crate) type ReliefTasks = TaskSet<(Ticket, Revision), Vec<BuiltChunk>>;

/// The set has one thread, so results come in the order of their requests.
pub(crate) fn relief_tasks() -> ReliefTasks {
    TaskSet::new(Pool::new("building terrain relief", 1))
}

impl ReliefRequest {
    pub fn build(self) -> Vec<BuiltChunk> {
        let Self { revision, terrain, specs } = self;
        specs.into_iter().map(|spec| BuiltChunk { revision, spec, mesh: chunk_mesh(&terrain, spec) }).collect()
    }
}
