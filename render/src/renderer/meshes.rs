//! A world's meshes by id: waiting, being prepared in the background, or on the GPU.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use jarvig_core::component::Mesh;
use jarvig_core::internal::asset::ModelMaterials;
use jarvig_core::internal::snapshot::{MeshId, MeshSource};

use crate::clusters::{MeshLibrary, Order, PreparedMesh, Workers};
use crate::error::{RenderError, Result};
use crate::gpu::Recorder;
use crate::scene::{GpuScene, MeshHandle};

/// A mesh on the GPU, or its stand-in.
#[derive(Default)]
pub(super) struct Resident {
    /// Each with its material's place in `look`.
    pub parts: Vec<(MeshHandle, Option<usize>)>,
    pub look: Option<Arc<ModelMaterials>>,
}

#[derive(Default)]
pub(super) struct WorldMeshes {
    resident: HashMap<MeshId, Resident>,
    requested: HashMap<MeshId, MeshSource>,
    ordered: HashMap<MeshId, Arc<Order<MeshId>>>,
    workers: Workers<MeshId>,
    /// Evicted since the last update. Should one be requested again, its instances must follow it.
    evicted: HashSet<MeshId>,
    /// How many were asked for since the world began.
    pub uploads: u64,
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
        let order = |(id, source)| Arc::new(Order { id, source, library: library.clone() });
        let orders: Vec<_> = slow.into_iter().map(order).collect();
        for order in &orders {
            self.workers.start(order);
            self.ordered.insert(order.id, order.clone());
        }
        for (id, source) in quick {
            self.upload(rec, scene, id, &library.prepare(&source))?;
        }

        let deadline =
            patience.map(|patience| Instant::now() + if orders.is_empty() { Duration::ZERO } else { patience });
        while !self.ordered.is_empty()
            && let Some((order, prepared)) = self.workers.receive(deadline)
        {
            if !self.ordered.get(&order.id).is_some_and(|awaited| Arc::ptr_eq(awaited, &order)) {
                continue;
            }
            self.ordered.remove(&order.id);
            if self.release(order.id, scene) {
                replaced.insert(order.id);
            }
            match prepared.map(|prepared| self.upload(rec, scene, order.id, &prepared)) {
                Some(Err(error @ (RenderError::TooLarge(_) | RenderError::OutOfMemory))) => {
                    tracing::warn!("a box stands in for a mesh that does not fit: {error}");
                }
                Some(uploaded) => uploaded?,
                None => tracing::warn!("a box stands in for a mesh that could not be prepared"),
            }
            self.stand_in(rec, scene, &order)?;
        }
        orders.iter().try_for_each(|order| self.stand_in(rec, scene, order))?;
        Ok(replaced)
    }

    /// Uploads a box, unless the mesh is there.
    fn stand_in(&mut self, rec: &mut Recorder, scene: &mut GpuScene, order: &Order<MeshId>) -> Result<()> {
        match self.resident.contains_key(&order.id) {
            true => Ok(()),
            false => self.upload(rec, scene, order.id, &order.library.stand_in(&order.source)),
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
