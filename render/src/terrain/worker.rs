//! The thread that builds chunks with Einstein relief.
//!
//! It belongs to the renderer, not to a world, so a result can outlive the world that asked for it. Each carries the
//! ticket by which the residency table accepts or drops it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use jarvig_core::component::Terrain;
use jarvig_core::internal::geometry::MeshletMesh;
use jarvig_core::internal::residency::Ticket;
use jarvig_core::internal::scene::Slot;

use super::chunks::{ChunkOrder, chunk_mesh};

/// Which terrain a chunk is for, and as of which edit.
#[derive(Clone, Copy, PartialEq)]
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

type Question = (Ticket, Request);
type Answer = (Ticket, Vec<BuiltChunk>);

/// The thread starts with the first request, and ends when this is dropped.
#[derive(Default)]
pub(crate) struct ReliefWorker {
    thread: Option<(Sender<Question>, Receiver<Answer>)>,
}

impl ReliefWorker {
    pub fn send(&mut self, ticket: Ticket, request: Request) {
        let (requests, _) = self.thread.get_or_insert_with(|| {
            let ((requests, inbox), (outbox, answers)) = (channel::<Question>(), channel());
            std::thread::spawn(move || {
                inbox.iter().try_for_each(|(ticket, request)| outbox.send((ticket, build(request))).ok())
            });
            (requests, answers)
        });
        requests.send((ticket, request)).expect("the relief worker runs until it is dropped");
    }

    /// The next answer, if it is ready or is to be waited for. Only wait while a request is in flight.
    pub fn receive(&self, wait: bool) -> Option<Answer> {
        let (_, answers) = self.thread.as_ref()?;
        if wait {
            Some(answers.recv().expect("the relief worker runs until it is dropped"))
        } else {
            answers.try_recv().ok()
        }
    }
}

fn build(Request { edition, terrain, orders }: Request) -> Vec<BuiltChunk> {
    orders.into_iter().map(|order| BuiltChunk { edition, order, mesh: chunk_mesh(&terrain, order) }).collect()
}
