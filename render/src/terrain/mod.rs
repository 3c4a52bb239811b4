//! A world's terrains: their resident chunks, and the relief that is on its way.

pub(crate) mod chunks;
mod ground;
mod pace;
mod relief_task;
mod rules;
mod stage;
mod tree;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use jarvig_core::RenderSceneSnapshot;
use jarvig_core::component::Terrain;
use jarvig_core::internal::scene::Slot;
use jarvig_core::internal::snapshot::Placed;

use self::chunks::{ChunkOrder, Viewer};
use self::ground::Ground;
pub(crate) use self::pace::{Pace, Pacer};
use self::relief_task::{BuiltChunk, Edition, Request};
pub(crate) use self::relief_task::{ReliefTasks, relief_tasks};
use self::stage::{Setting, Stage};
use crate::error::Result;
use crate::gpu::Recorder;
use crate::scene::{FARTHEST_M, GpuScene};
use crate::textures::Materials;

/// A request keeps the uploads going for this many frames, so the worker is not waited for.
const FRAMES_PER_REQUEST: usize = 3;
/// Eight chunks of 32 by 32 cells. Waking the worker for less would cost more than the work.
const FEWEST_REQUESTED_VERTICES: usize = 8_000;

/// Where chunks go.
pub(crate) struct Uploader<'a> {
    pub rec: &'a mut Recorder,
    pub scene: &'a mut GpuScene,
    pub materials: &'a mut Materials,
    /// It counts each mesh.
    pub uploads: &'a mut u64,
}

impl Uploader<'_> {
    fn stage(&mut self, setting: Setting) -> Stage<'_> {
        Stage { rec: self.rec, scene: self.scene, uploads: self.uploads, setting }
    }
}

#[derive(Default)]
pub(crate) struct WorldTerrain {
    /// By entity slot.
    grounds: BTreeMap<Slot, Ground>,
    pending: VecDeque<BuiltChunk>,
    /// The viewer that detail was last chosen for.
    pub viewer: Option<Viewer>,
}

impl WorldTerrain {
    /// Follows the snapshot's terrains and the viewer.
    pub fn update(
        &mut self,
        uploader: &mut Uploader,
        snapshot: &RenderSceneSnapshot,
        viewer: Viewer,
        pace: Pace,
    ) -> Result<()> {
        self.viewer = Some(viewer);
        let is_drawn = |placed: &Placed<Terrain>| placed.pose.position.abs().max_element() <= FARTHEST_M;
        for (_, gone) in self.grounds.extract_if(.., |&slot, _| snapshot.placed(slot).filter(is_drawn).is_none()) {
            gone.remove(uploader);
        }
        for placed in snapshot.terrains().filter(is_drawn) {
            match self.grounds.entry(placed.slot) {
                Entry::Occupied(known) => known.into_mut().follow(uploader, &placed)?,
                Entry::Vacant(place) => _ = place.insert(Ground::new(uploader, &placed)?),
            }
        }
        self.upload_pending(uploader, pace)?;
        self.grounds.values_mut().try_for_each(|ground| ground.refine(uploader, viewer, pace))
    }

    /// Queues the worker's result for upload.
    pub fn accept(&mut self, built: Vec<BuiltChunk>) {
        self.pending.extend(built);
    }

    /// Stops asking for the relief of a terrain whose task failed, until that terrain is edited.
    pub fn abandon_relief(&mut self, edition: Edition) {
        if let Some(ground) = self.grounds.get_mut(&edition.slot) {
            ground.abandon_relief(edition);
        }
    }

    /// What the worker should build next, if anything, and if the uploads are keeping up.
    pub fn request(&self, pace: Pace) -> Option<Request> {
        let vertices = pace.vertices().saturating_mul(FRAMES_PER_REQUEST).max(FEWEST_REQUESTED_VERTICES);
        if self.pending.iter().map(|built| built.mesh.vertices.len()).sum::<usize>() >= vertices {
            return None;
        }
        self.grounds.values().find_map(|ground| {
            let is_built = |order: &ChunkOrder| {
                self.pending.iter().any(|it| it.edition == ground.edition && it.order.key == order.key)
            };
            ground.request(vertices, is_built)
        })
    }

    pub fn is_settled(&self) -> bool {
        self.pending.is_empty() && self.grounds.values().all(Ground::is_settled)
    }

    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// How many chunks are resident that have relief, or that have none.
    pub fn chunks(&self, with_relief: bool) -> usize {
        self.grounds.values().map(|ground| ground.chunks(with_relief)).sum()
    }

    fn upload_pending(&mut self, uploader: &mut Uploader, pace: Pace) -> Result<()> {
        let mut budget = pace.vertices();
        while budget > 0
            && let Some(built) = self.pending.pop_front()
        {
            // A chunk of a terrain that has been edited or removed since is dropped.
            if let Some(ground) = self.grounds.get_mut(&built.edition.slot).filter(|it| it.edition == built.edition) {
                ground.deliver(uploader, &built)?;
                budget = budget.saturating_sub(built.mesh.vertices.len());
            }
        }
        Ok(())
    }
}
