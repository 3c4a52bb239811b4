//! A world's meshes by id: waiting, being prepared in the background, or on the GPU.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use jarvig_core::component::Mesh;
use jarvig_core::internal::asset::ModelLook;
use jarvig_core::internal::snapshot::{MeshId, MeshSource};

use crate::clusters::{MeshLibrary, PreparedMesh};
use crate::gpu::Recorder;
use crate::scene::{GpuScene, MeshHandle};
use crate::{RenderError, Result};

/// A mesh on the GPU, or its stand-in.
#[derive(Default)]
pub(super) struct Resident {
    /// Each with its material's place in `look`.
    pub parts: Vec<(MeshHandle, Option<usize>)>,
    pub look: Option<Arc<ModelLook>>,
}

/// A mesh that a worker is to prepare. Workers hold it weakly, so evicting the mesh or ending the world cancels it.
struct Order {
    id: MeshId,
    source: MeshSource,
    outcome: Mutex<Option<Arc<PreparedMesh>>>,
}

pub(super) struct WorldMeshes {
    resident: HashMap<MeshId, Resident>,
    requested: HashMap<MeshId, MeshSource>,
    ordered: HashMap<MeshId, Arc<Order>>,
    finished: (Sender<Weak<Order>>, Receiver<Weak<Order>>),
    /// Evicted since the last update. Should one be requested again, its instances must follow it.
    evicted: HashSet<MeshId>,
    /// How many were asked for since the world began.
    pub uploads: u64,
}

impl Default for WorldMeshes {
    fn default() -> Self {
        let (resident, requested, ordered, evicted) = Default::default();
        Self { resident, requested, ordered, finished: channel(), evicted, uploads: 0 }
    }
}

impl WorldMeshes {
    pub fn request(&mut self, id: MeshId, source: &MeshSource) {
        self.uploads += 1;
        self.requested.insert(id, source.clone());
    }

    pub fn evict(&mut self, id: MeshId, scene: &mut GpuScene) {
        self.requested.remove(&id);
        self.ordered.remove(&id);
        if self.release(id, scene) {
            self.evicted.insert(id);
        }
    }

    pub fn get(&self, id: MeshId) -> Option<&Resident> {
        self.resident.get(&id)
    }

    pub fn handles(&self) -> impl Iterator<Item = &MeshHandle> {
        self.resident.values().flat_map(|mesh| mesh.parts.iter().map(|(handle, _)| handle))
    }

    pub fn pending(&self) -> usize {
        self.requested.len() + self.ordered.len()
    }

    /// Uploads what is ready, and gives the ids whose mesh was replaced by another.
    ///
    /// New work for the background is waited for as long as `patience`, or with `None` all work until it is done.
    /// After that a box stands in.
    pub fn update(
        &mut self,
        rec: &mut Recorder,
        scene: &mut GpuScene,
        library: &MeshLibrary,
        patience: Option<Duration>,
    ) -> Result<HashSet<MeshId>> {
        let mut replaced = std::mem::take(&mut self.evicted);
        replaced.retain(|id| self.requested.contains_key(id));
        let mut requested: Vec<_> = self.requested.drain().collect();
        requested.sort_by_key(|&(id, _)| id);
        let (slow, quick): (Vec<_>, Vec<_>) = requested.into_iter().partition(|(_, source)| is_slow(source));
        let orders: Vec<_> = slow
            .into_iter()
            .map(|(id, source)| Order { id, source, outcome: Mutex::default() })
            .map(Arc::new)
            .collect();
        self.start(&orders, library);
        for (id, source) in quick {
            self.upload(rec, scene, id, &library.prepare(&source))?;
        }

        let deadline =
            patience.map(|patience| Instant::now() + if orders.is_empty() { Duration::ZERO } else { patience });
        while !self.ordered.is_empty() {
            let next = match deadline {
                Some(deadline) => self.finished.1.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
                None => self.finished.1.recv().ok(),
            };
            let Some(next) = next else { break };
            let is_awaited = |order: &Arc<Order>| self.ordered.get(&order.id).is_some_and(|it| Arc::ptr_eq(it, order));
            let Some(order) = next.upgrade().filter(is_awaited) else { continue };
            self.ordered.remove(&order.id);
            if self.release(order.id, scene) {
                replaced.insert(order.id);
            }
            let prepared = order.outcome.lock().ok().and_then(|mut outcome| outcome.take());
            match prepared.map(|prepared| self.upload(rec, scene, order.id, &prepared)) {
                Some(Err(error @ (RenderError::TooLarge(_) | RenderError::OutOfMemory))) => {
                    tracing::warn!("a box stands in for a mesh that does not fit: {error}");
                }
                Some(uploaded) => uploaded?,
                None => tracing::warn!("a box stands in for a mesh that could not be prepared"),
            }
            self.stand_in(rec, scene, library, &order)?;
        }
        orders.iter().try_for_each(|order| self.stand_in(rec, scene, library, order))?;
        Ok(replaced)
    }

    /// Plain threads, not rayon's: preparing uses rayon itself, and waits for other threads that want the same model.
    fn start(&mut self, orders: &[Arc<Order>], library: &MeshLibrary) {
        if orders.is_empty() {
            return;
        }
        self.ordered.extend(orders.iter().map(|order| (order.id, order.clone())));
        let queue = Arc::new(Mutex::new(orders.iter().rev().map(Arc::downgrade).collect::<Vec<_>>()));
        for _ in 0..orders.len().min(rayon::current_num_threads()) {
            let (queue, library, finished) = (queue.clone(), library.clone(), self.finished.0.clone());
            std::thread::spawn(move || {
                while let Some(ticket) = queue.lock().ok().and_then(|mut queue| queue.pop()) {
                    fulfil(&ticket, &library);
                    // Nobody listens once the world has ended.
                    drop(finished.send(ticket));
                }
            });
        }
    }

    /// Uploads a box, unless the mesh is there.
    fn stand_in(
        &mut self,
        rec: &mut Recorder,
        scene: &mut GpuScene,
        library: &MeshLibrary,
        order: &Order,
    ) -> Result<()> {
        match self.resident.contains_key(&order.id) {
            true => Ok(()),
            false => self.upload(rec, scene, order.id, &library.stand_in(&order.source)),
        }
    }

    fn upload(&mut self, rec: &mut Recorder, scene: &mut GpuScene, id: MeshId, prepared: &PreparedMesh) -> Result<()> {
        let resident = self.resident.entry(id).or_default();
        resident.look = prepared.look.clone();
        let uploaded = prepared.parts.iter().try_for_each(|part| {
            resident.parts.push((scene.add_mesh(rec, &part.mesh)?, part.material));
            Ok(())
        });
        if uploaded.is_err() {
            self.release(id, scene);
        }
        uploaded
    }

    /// Returns whether it was there.
    fn release(&mut self, id: MeshId, scene: &mut GpuScene) -> bool {
        let resident = self.resident.remove(&id);
        resident.iter().flat_map(|it| &it.parts).for_each(|&(handle, _)| scene.remove_mesh(handle));
        resident.is_some()
    }
}

/// The others are a few dozen triangles.
fn is_slow(source: &MeshSource) -> bool {
    matches!(source, MeshSource::Mesh(Mesh::Asset(_) | Mesh::Sphere(_)))
}

fn fulfil(ticket: &Weak<Order>, library: &MeshLibrary) {
    let Some(source) = ticket.upgrade().map(|order| order.source.clone()) else { return };
    // A frame may be waiting for this order, so even a panic must end in an answer.
    let prepared = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| library.prepare(&source))).ok();
    if let Some(order) = ticket.upgrade()
        && let Ok(mut outcome) = order.outcome.lock()
    {
        *outcome = prepared;
    }
}
