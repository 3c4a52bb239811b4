//! A world's meshes by id: waiting, being prepared in the background, or on the GPU.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use jarvig_core::component::Mesh;
use jarvig_core::internal::asset::ModelMaterials;
use jarvig_core::internal::snapshot::{MeshId, MeshSource};
use jarvig_core::internal::task::{Pool, TaskSet};

use super::assets::{StaleModels, is_among};
use crate::bvh::MeshBvh;
use crate::error::{RenderError, Result};
use crate::gpu::Recorder;
use crate::meshlets::{MeshLibrary, PreparedMesh};
use crate::scene::{GpuScene, MeshHandle, mesh_bvh};

/// A mesh on the GPU, or its placeholder.
#[derive(Default)]
pub(super) struct ResidentMesh {
    /// Each part, with the index of its material in `model_materials`.
    pub parts: Vec<(MeshHandle, Option<usize>)>,
    pub model_materials: Option<Arc<ModelMaterials>>,
}

pub(super) struct WorldMeshes {
    resident: HashMap<MeshId, ResidentMesh>,
    /// The source of each imported model, for when its file changes.
    models: HashMap<MeshId, MeshSource>,
    /// Asked for since the last update.
    requested: HashMap<MeshId, MeshSource>,
    /// The source of each mesh in `tasks`, from which its placeholder is sized.
    preparing: HashMap<MeshId, MeshSource>,
    /// Each also builds the BVHs of its mesh's parts, if rays are traced.
    tasks: TaskSet<MeshId, (Arc<PreparedMesh>, Vec<MeshBvh>)>,
    /// The meshes that were evicted since the last update. If one is requested again, its instances must be updated.
    evicted: HashSet<MeshId>,
    /// How many meshes were requested since the world began.
    pub uploads: u64,
}

impl Default for WorldMeshes {
    fn default() -> Self {
        Self {
            resident: HashMap::default(),
            models: HashMap::default(),
            requested: HashMap::default(),
            preparing: HashMap::default(),
            tasks: TaskSet::new(Pool::new("preparing a mesh", rayon::current_num_threads())),
            evicted: HashSet::default(),
            uploads: 0,
        }
    }
}

impl WorldMeshes {
    pub fn request(&mut self, id: MeshId, source: &MeshSource) {
        self.uploads += 1;
        self.requested.insert(id, source.clone());
        if matches!(source, MeshSource::Mesh(Mesh::Asset(_))) {
            self.models.insert(id, source.clone());
        }
    }

    /// Prepares these models again. Each is drawn as it was until that is done.
    pub fn reload(&mut self, stale: &StaleModels) {
        let models = self.models.iter().filter(|(_, source)| is_among(source, stale));
        self.requested.extend(models.map(|(id, source)| (*id, source.clone())));
    }

    pub fn evict(&mut self, id: MeshId, scene: &mut GpuScene) {
        self.models.remove(&id);
        self.requested.remove(&id);
        self.preparing.remove(&id);
        self.tasks.cancel(&id);
        if self.release(id, scene) {
            self.evicted.insert(id);
        }
    }

    pub fn get(&self, id: MeshId) -> Option<&ResidentMesh> {
        self.resident.get(&id)
    }

    pub fn is_preparing(&self, id: MeshId) -> bool {
        self.preparing.contains_key(&id)
    }

    pub fn handles(&self) -> impl Iterator<Item = &MeshHandle> {
        self.resident.values().flat_map(|mesh| mesh.parts.iter().map(|(handle, _)| handle))
    }

    pub fn pending(&self) -> usize {
        self.requested.len() + self.preparing.len()
    }

    /// Starts the requested meshes and uploads those that are ready. Returns the ids whose GPU mesh was replaced.
    ///
    /// If it starts any task, it waits up to `mesh_timeout` for results. With `None` it waits for every task. A mesh
    /// that is not ready by then gets a box as a placeholder.
    pub fn update(
        &mut self,
        rec: &mut Recorder,
        scene: &mut GpuScene,
        library: &MeshLibrary,
        mesh_timeout: Option<Duration>,
    ) -> Result<HashSet<MeshId>> {
        let mut replaced = std::mem::take(&mut self.evicted);
        replaced.retain(|id| self.requested.contains_key(id));
        let mut requested: Vec<_> = self.requested.drain().collect();
        requested.sort_by_key(|&(id, _)| id);
        let (slow, quick): (Vec<_>, Vec<_>) = requested.into_iter().partition(|(_, source)| is_slow(source));
        for (id, source) in &slow {
            self.preparing.insert(*id, source.clone());
            let library = library.clone();
            let source = source.clone();
            let is_traced = scene.rays().is_some();
            self.tasks.spawn(*id, move || {
                let prepared = library.prepare(&source);
                let bvhs = prepared.parts.iter().filter(|_| is_traced).map(|part| mesh_bvh(&part.mesh)).collect();
                (prepared, bvhs)
            });
        }
        for (id, source) in quick {
            self.upload(rec, scene, id, &library.prepare(&source), Vec::new())?;
        }

        let wait = if slow.is_empty() { mesh_timeout.map(|_| Duration::ZERO) } else { mesh_timeout };
        let deadline = wait.map(|wait| Instant::now() + wait);
        while let Some((id, prepared)) = self.tasks.wait_next(deadline) {
            let source = self.preparing.remove(&id).expect("each task has its source");
            if self.release(id, scene) {
                replaced.insert(id);
            }
            match prepared {
                Ok((prepared, bvhs)) => match self.upload(rec, scene, id, &prepared, bvhs) {
                    Err(error @ (RenderError::TooLarge(_) | RenderError::OutOfMemory)) => {
                        tracing::warn!("a box stands in for a mesh that does not fit: {error}");
                    }
                    uploaded => uploaded?,
                },
                Err(error) => tracing::error!("a box stands in for a mesh that could not be prepared: {error}"),
            }
            self.ensure_placeholder(rec, scene, library, id, &source)?;
        }
        for (id, source) in &slow {
            self.ensure_placeholder(rec, scene, library, *id, source)?;
        }
        Ok(replaced)
    }

    /// Uploads a box, unless the mesh is resident.
    fn ensure_placeholder(
        &mut self,
        rec: &mut Recorder,
        scene: &mut GpuScene,
        library: &MeshLibrary,
        id: MeshId,
        source: &MeshSource,
    ) -> Result<()> {
        if self.resident.contains_key(&id) {
            return Ok(());
        }
        self.upload(rec, scene, id, &library.placeholder(source), Vec::new())
    }

    fn upload(
        &mut self,
        rec: &mut Recorder,
        scene: &mut GpuScene,
        id: MeshId,
        prepared: &PreparedMesh,
        bvhs: Vec<MeshBvh>,
    ) -> Result<()> {
        let mut bvhs = bvhs.into_iter();
        let resident = self.resident.entry(id).or_default();
        resident.model_materials = prepared.model_materials.clone();
        for part in &prepared.parts {
            match scene.add_mesh(rec, &part.mesh, bvhs.next()) {
                Ok(handle) => resident.parts.push((handle, part.material)),
                Err(error) => {
                    self.release(id, scene);
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// Frees a mesh on the GPU. Returns whether it was resident.
    fn release(&mut self, id: MeshId, scene: &mut GpuScene) -> bool {
        let Some(resident) = self.resident.remove(&id) else { return false };
        for (handle, _) in resident.parts {
            scene.remove_mesh(handle);
        }
        true
    }
}

/// Whether a mesh is prepared in the background. The other kinds are small enough to build in the frame. A cut mesh
/// must be, or a box would stand in for it in each frame of a drag.
fn is_slow(source: &MeshSource) -> bool {
    matches!(source, MeshSource::Mesh(Mesh::Asset(_) | Mesh::Sphere(_)))
}

#[cfg(test)]
mod tests {
    use jarvig_core::component::{MeshRenderer, Transform};
    use jarvig_core::{Edit, Entity, SceneWorld};

    use super::*;
    use crate::gpu::Gpu;
    use crate::log::logged_errors;

    /// Only a world can make mesh ids, and it gives one to each size of cube.
    fn spheres(count: u32) -> Vec<(MeshId, MeshSource)> {
        let cube = |size: u32| {
            let mesh = MeshRenderer::new(Mesh::cube(size.into()));
            Edit::Create(Entity::new("Box").with(Transform::default()).with(mesh))
        };
        let mut world = SceneWorld::new_session();
        world.apply("Create", (1..=count).map(cube)).unwrap();
        let sphere = |radius: u32| MeshSource::Mesh(Mesh::sphere(radius.into()));
        world.extract().meshes().map(|(id, _)| id).zip((1..).map(sphere)).collect()
    }

    /// As when a sphere's segments are dragged, and each frame asks for a mesh in place of the last.
    #[test]
    fn a_stream_of_orders_takes_few_threads_and_only_the_wanted_one_is_answered() {
        let gpu = Gpu::for_tests();
        let mut rec = gpu.recorder().unwrap();
        let mut scene = GpuScene::new(&gpu, true).unwrap();
        let mut meshes = WorldMeshes::default();
        let library = MeshLibrary::default();
        let mut spheres = spheres(300);
        let (wanted, wanted_source) = spheres.pop().unwrap();
        for (id, source) in &spheres {
            meshes.request(*id, source);
            meshes.update(&mut rec, &mut scene, &library, Some(Duration::ZERO)).unwrap();
            assert!(meshes.tasks.thread_count() <= rayon::current_num_threads());
            meshes.evict(*id, &mut scene);
            assert!(meshes.tasks.is_empty());
        }
        meshes.request(wanted, &wanted_source);
        meshes.update(&mut rec, &mut scene, &library, None).unwrap();

        assert_eq!(meshes.resident.keys().collect::<Vec<_>>(), [&wanted]);
        let (handle, _) = meshes.resident[&wanted].parts[0];
        assert!(handle.leaf_meshlets > 0, "the placeholder is still there");
        assert_eq!(handle.half_size.y, 300.0);
        assert_eq!(meshes.pending(), 0);
        assert!(meshes.tasks.try_next().is_none());
    }

    #[test]
    fn a_mesh_whose_task_panics_is_reported_and_drawn_as_a_box() {
        let gpu = Gpu::for_tests();
        let mut scene = GpuScene::new(&gpu, true).unwrap();
        let mut meshes = WorldMeshes::default();
        let (id, source) = spheres(1).remove(0);
        meshes.preparing.insert(id, source);
        meshes.tasks.spawn(id, || panic!("no triangles"));

        let errors = logged_errors(|| {
            meshes.update(&mut gpu.recorder().unwrap(), &mut scene, &MeshLibrary::default(), None).unwrap();
        });
        assert!(
            matches!(&errors[..], [error] if error.ends_with("while preparing a mesh: no triangles")),
            "{errors:?}"
        );
        assert_eq!(meshes.pending(), 0);
        assert_eq!(meshes.handles().map(|mesh| mesh.leaf_meshlets).collect::<Vec<_>>(), [0]);
    }
}
