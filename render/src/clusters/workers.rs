//! Prepares meshes in the background, on a bounded number of threads.
//!
//! They are plain threads, not rayon's: preparing uses rayon itself, and waits for others that want the same model.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use jarvig_core::internal::snapshot::MeshSource;

use super::{MeshLibrary, PreparedMesh};
use crate::sync::lock;

/// A mesh that is wanted. Workers hold it weakly, so dropping it cancels it.
pub(crate) struct Order<Id> {
    pub id: Id,
    pub source: MeshSource,
    pub library: MeshLibrary,
}

/// `None` if preparing panicked.
type Outcome = Option<Arc<PreparedMesh>>;
type Answer<Id> = (Weak<Order<Id>>, Outcome);

struct Queue<Id> {
    waiting: VecDeque<Weak<Order<Id>>>,
    threads: usize,
}

/// A thread starts when there is work for it, and ends when there is none.
pub(crate) struct Workers<Id> {
    queue: Arc<Mutex<Queue<Id>>>,
    outbox: Sender<Answer<Id>>,
    answers: Receiver<Answer<Id>>,
}

impl<Id> Default for Workers<Id> {
    fn default() -> Self {
        let (outbox, answers) = channel();
        Self { queue: Arc::new(Mutex::new(Queue { waiting: VecDeque::new(), threads: 0 })), outbox, answers }
    }
}

impl<Id: Send + Sync + 'static> Workers<Id> {
    pub fn start(&self, order: &Arc<Order<Id>>) {
        let mut queue = lock(&self.queue);
        queue.waiting.push_back(Arc::downgrade(order));
        if queue.threads < rayon::current_num_threads() {
            queue.threads += 1;
            let (queue, outbox) = (self.queue.clone(), self.outbox.clone());
            std::thread::spawn(move || work(&queue, &outbox));
        }
    }

    /// The next finished order that is still wanted. With no deadline, one must be under way.
    pub fn receive(&self, deadline: Option<Instant>) -> Option<(Arc<Order<Id>>, Outcome)> {
        loop {
            let (order, outcome) = match deadline {
                Some(deadline) => self.answers.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()?,
                None => self.answers.recv().ok()?,
            };
            if let Some(order) = order.upgrade() {
                return Some((order, outcome));
            }
        }
    }
}

fn work<Id>(queue: &Mutex<Queue<Id>>, outbox: &Sender<Answer<Id>>) {
    while let Some(ticket) = next_or_retire(queue) {
        let Some((source, library)) = ticket.upgrade().map(|it| (it.source.clone(), it.library.clone())) else {
            continue;
        };
        // A frame may be waiting for this order, so even a panic must end in an answer.
        let outcome = catch_unwind(AssertUnwindSafe(|| library.prepare(&source))).ok();
        if ticket.strong_count() > 0 {
            // Nobody listens once the world has ended.
            drop(outbox.send((ticket, outcome)));
        }
    }
}

fn next_or_retire<Id>(queue: &Mutex<Queue<Id>>) -> Option<Weak<Order<Id>>> {
    let mut queue = lock(queue);
    let next = queue.waiting.pop_front();
    queue.threads -= usize::from(next.is_none());
    next
}

#[cfg(test)]
mod tests {
    use jarvig_core::component::Mesh;

    use super::*;

    /// As when a sphere's radius is dragged, and each frame orders a mesh in place of the last.
    #[test]
    fn a_stream_of_orders_takes_few_threads_and_only_the_wanted_one_is_answered() {
        let workers = Workers::default();
        let place = |id: u32| {
            let source = MeshSource::Mesh(Mesh::sphere(1.0 + f64::from(id)));
            let order = Arc::new(Order { id, source, library: MeshLibrary::default() });
            workers.start(&order);
            assert!(lock(&workers.queue).threads <= rayon::current_num_threads());
            order
        };
        let wanted = (0..300).map(place).reduce(|_, newer| newer).unwrap();
        // A worker holds a dropped order for the moment in which it reads it.
        let (_, mesh) = std::iter::from_fn(|| workers.receive(None)).find(|(order, _)| order.id == wanted.id).unwrap();
        assert_eq!(mesh.unwrap().parts[0].mesh.bounds_max.y, 300.0);
        assert!(workers.receive(Some(Instant::now())).is_none());
    }
}
