//! A world's terrains on the GPU, each as a quadtree of chunks.
//!
//! [`WorldTerrain`] has one [`ResidentTerrain`] for each Terrain component. In each frame a `TreeWalk` splits and
//! merges that terrain's chunks for the viewer, within an [`UploadBudget`]. The `chunks` module selects LODs and builds
//! triangles.
//!
//! Relief is the procedural displacement that the Terrain component calls Einstein detail. Chunks without it are built
//! in the frame. Chunks with it are built in the background from a [`ReliefRequest`], and uploaded in later frames.
//!
//! Material layers do not touch the chunks. Their `weights` lie beside the meshes, and shading reads them.
//!
//! Chunks are ordinary instances of the GPU scene, so this module draws nothing. It never edits a terrain.

mod budget;
mod capped_lod;
pub(crate) mod chunks;
mod relief_task;
mod resident;
mod surface;
mod tree;
mod uploader;
mod weights;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use jarvig_core::RenderSceneSnapshot;
use jarvig_core::component::Terrain;
use jarvig_core::internal::scene::Slot;
use jarvig_core::internal::snapshot::Placed;

pub(crate) use self::budget::{UploadBudget, UploadPacer};
use self::chunks::{ChunkSpec, Viewer};
use self::relief_task::{BuiltChunk, ReliefRequest, Revision};
pub(crate) use self::relief_task::{ReliefTasks, relief_tasks};
use self::resident::ResidentTerrain;
use self::uploader::{ChunkUploader, TerrainPlacement};
use crate::error::Result;
use crate::gpu::Recorder;
use crate::scene::{GpuScene, MAX_COORDINATE_M};
use crate::textures::Materials;

/// A request has enough chunks for this many frames of uploads, so that uploading does not wait for the next one.
const FRAMES_PER_REQUEST: usize = 3;
/// About eight chunks of 32 by 32 cells. A smaller request would cost more to start than to build.
const MIN_REQUEST_VERTICES: usize = 8_000;

/// What is needed to put chunks on the GPU.
pub(crate) struct UploadContext<'a> {
    pub rec: &'a mut Recorder,
    pub scene: &'a mut GpuScene,
    pub materials: &'a mut Materials,
    /// The count of uploaded meshes, for the statistics.
    pub uploads: &'a mut u64,
}

impl UploadContext<'_> {
    fn uploader(&mut self, placement: TerrainPlacement) -> ChunkUploader<'_> {
        ChunkUploader { rec: self.rec, scene: self.scene, uploads: self.uploads, placement }
    }
}

#[derive(Default)]
pub(crate) struct WorldTerrain {
    terrains: BTreeMap<Slot, ResidentTerrain>,
    /// Chunks with relief that have been built, and wait to be uploaded.
    pending: VecDeque<BuiltChunk>,
    /// The viewer for which LODs were last selected.
    pub viewer: Option<Viewer>,
}

impl WorldTerrain {
    /// Brings the chunks up to date with the snapshot's terrains and the viewer.
    pub fn update(
        &mut self,
        context: &mut UploadContext,
        snapshot: &RenderSceneSnapshot,
        viewer: Viewer,
        budget: UploadBudget,
    ) -> Result<()> {
        self.viewer = Some(viewer);
        let is_drawn = |placed: &Placed<Terrain>| placed.pose.position.abs().max_element() <= MAX_COORDINATE_M;
        for (_, gone) in self.terrains.extract_if(.., |&slot, _| snapshot.placed(slot).filter(is_drawn).is_none()) {
            gone.remove(context);
        }
        for placed in snapshot.terrains().filter(is_drawn) {
            match self.terrains.entry(placed.slot) {
                Entry::Occupied(occupied) => occupied.into_mut().sync(context, &placed)?,
                Entry::Vacant(vacant) => {
                    vacant.insert(ResidentTerrain::new(context, &placed)?);
                }
            }
        }
        self.upload_pending(context, budget)?;
        for terrain in self.terrains.values_mut() {
            terrain.refine(context, viewer, budget)?;
        }
        Ok(())
    }

    /// Queues a relief task's chunks for upload.
    pub fn accept(&mut self, built: Vec<BuiltChunk>) {
        self.pending.extend(built);
    }

    /// Stops asking for the relief of a terrain whose task failed, until that terrain is edited.
    pub fn abandon_relief(&mut self, revision: Revision) {
        if let Some(terrain) = self.terrains.get_mut(&revision.slot) {
            terrain.abandon_relief(revision);
        }
    }

    /// The relief to build next. It is `None` if none is needed, or if enough is already waiting for upload.
    pub fn request(&self, budget: UploadBudget) -> Option<ReliefRequest> {
        let vertices = budget.vertices().saturating_mul(FRAMES_PER_REQUEST).max(MIN_REQUEST_VERTICES);
        if self.pending.iter().map(|built| built.mesh.vertices.len()).sum::<usize>() >= vertices {
            return None;
        }
        self.terrains.values().find_map(|terrain| {
            let is_built = |spec: &ChunkSpec| {
                self.pending.iter().any(|it| it.revision == terrain.revision && it.spec.key == spec.key)
            };
            terrain.request(vertices, is_built)
        })
    }

    pub fn is_settled(&self) -> bool {
        self.pending.is_empty() && self.terrains.values().all(ResidentTerrain::is_settled)
    }

    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// Counts the resident chunks that have relief, or those that have none.
    pub fn chunks(&self, with_relief: bool) -> usize {
        self.terrains.values().map(|terrain| terrain.chunks(with_relief)).sum()
    }

    fn upload_pending(&mut self, context: &mut UploadContext, budget: UploadBudget) -> Result<()> {
        let mut vertices_left = budget.vertices();
        while vertices_left > 0
            && let Some(built) = self.pending.pop_front()
        {
            // A chunk of a terrain that has been edited or removed since is dropped.
            if let Some(terrain) =
                self.terrains.get_mut(&built.revision.slot).filter(|it| it.revision == built.revision)
            {
                terrain.deliver(context, &built)?;
                vertices_left = vertices_left.saturating_sub(built.mesh.vertices.len());
            }
        }
        Ok(())
    }
}
