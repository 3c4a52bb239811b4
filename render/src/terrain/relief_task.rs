//! Builds chunks with Einstein relief in the background.
//!
//! The tasks belong to the renderer and not to a world, so a result can outlive the world that asked for it. Each
//! carries the ticket by which the residency table accepts or drops it.

use std::sync::atomic::{AtomicU64, Ordering};

use jarvig_core::component::Terrain;
use jarvig_core::internal::geometry::MeshletMesh;
use jarvig_core::internal::residency::Ticket;
use jarvig_core::internal::scene::Slot;
use jarvig_core::internal::task::{Pool, TaskSet};

use super::chunks::{ChunkOrder, chunk_mesh};

/// Which terrain a chunk is for, and as of which edit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Edition {
    pub slot: Slot,
    revision: u64,
}

impl Edition {
    /// One that equals no other.
    pub fn fresh(slot: Slot) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { slot, revision: NEXT.fetch_add(1, Ordering::Relaxed) }
    }
}

pub(crate) struct Request {
    pub edition: Edition,
    /// It shares its samples with the world.
    pub terrain: Terrain,
    pub orders: Vec<ChunkOrder>,
}

pub(crate) struct BuiltChunk {
    pub edition: Edition,
    pub order: ChunkOrder,
    pub mesh: MeshletMesh,
}

/// Each task is known by its ticket, and by the terrain that it is for.
pub(crate) type ReliefTasks = TaskSet<(Ticket, Edition), Vec<BuiltChunk>>;

/// The set has one thread, so results come in the order of their requests.
pub(crate) fn relief_tasks() -> ReliefTasks {
    TaskSet::new(Pool::new("building terrain relief", 1))
}

impl Request {
    pub fn build(self) -> Vec<BuiltChunk> {
        let Self { edition, terrain, orders } = self;
        orders.into_iter().map(|order| BuiltChunk { edition, order, mesh: chunk_mesh(&terrain, order) }).collect()
    }
}
