//! The single owner of a world's GPU resources. Replacing the world drops it.

use std::time::Duration;

use jarvig_core::internal::residency::{ResourceClass, WorldResources};
use jarvig_core::internal::scene::Slot;
use jarvig_core::internal::snapshot::{MeshId, MeshSource, SnapshotChanges, SnapshotCursor, WorldId};
use jarvig_core::{EntityUuid, RenderSceneSnapshot};

use super::entities::{EntityInstances, parts_of};
use super::meshes::WorldMeshes;
use crate::error::Result;
use crate::frame::{Frame, Quality};
use crate::gpu::{Gpu, Recorder};
use crate::lighting::WorldLighting;
use crate::meshlets::MeshLibrary;
use crate::overlay::WorldOverlays;
use crate::scatter::{PlantingFrame, WorldScatter};
use crate::scene::{EntitySet, GpuScene, Move, SceneChanges};
use crate::terrain::WorldTerrain;
use crate::tuning::Tuning;
use crate::visibility::Visibility;

/// What the host has asked for since the last frame. These requests are dropped with their world.
#[derive(Default)]
pub(super) struct HostRequests {
    pub selection: Option<Vec<EntityUuid>>,
    pub hidden: Option<Vec<EntityUuid>>,
    pub recapture_probes: bool,
}

impl HostRequests {
    /// Uses the older selection and hidden list where the host has not set new ones.
    pub fn fall_back_on(&mut self, older: Self) {
        self.selection = self.selection.take().or(older.selection);
        self.hidden = self.hidden.take().or(older.hidden);
    }
}

/// How long a live frame may spend on what is not ready. Other frames wait for everything.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub mesh_timeout: Duration,
    /// How long frames now take.
    pub frame_ms: f64,
}

/// What an update found.
pub(super) struct Update {
    pub slots: SnapshotChanges,
    pub changes: SceneChanges,
    pub moves: Vec<Move>,
}

pub(super) struct WorldResidency {
    pub quality: Quality,
    cursor: SnapshotCursor,
    play: Option<WorldId>,
    entities: EntityInstances,
    pub meshes: WorldMeshes,
    pub terrain: WorldTerrain,
    scatter: WorldScatter,
    pub scene: GpuScene,
    pub hidden: EntitySet,
    pub visibility: Visibility,
    pub lighting: WorldLighting,
    pub overlays: WorldOverlays,
}

impl WorldResidency {
    pub fn new(gpu: &Gpu, tuning: Tuning, quality: Quality) -> Result<Self> {
        let is_traced = quality == Quality::High;
        Ok(Self {
            quality,
            cursor: SnapshotCursor::default(),
            play: None,
            entities: EntityInstances::default(),
            meshes: WorldMeshes::default(),
            terrain: WorldTerrain::default(),
            scatter: WorldScatter::default(),
            scene: GpuScene::new(gpu, is_traced)?,
            hidden: EntitySet::new(gpu)?,
            visibility: Visibility::new(gpu, tuning.rasteriser, tuning.meshlet_capacity, tuning.meshlet_limit)?,
            lighting: WorldLighting::new(gpu, tuning, is_traced)?,
            overlays: WorldOverlays::new(gpu)?,
        })
    }

    /// Brings the GPU up to date with a snapshot, at a cost that follows what changed.
    pub fn update(
        &mut self,
        rec: &mut Recorder,
        snapshot: &RenderSceneSnapshot,
        frame: &Frame,
        library: &MeshLibrary,
        requests: &mut HostRequests,
        pace: Option<Pace>,
    ) -> Result<Update> {
        let mut slots = snapshot.changes(&mut self.cursor);
        let replaced = self.meshes.update(rec, &mut self.scene, library, pace.map(|pace| pace.mesh_timeout))?;
        if !replaced.is_empty() {
            let uses_one =
                |&slot: &Slot| snapshot.instances(slot).iter().flatten().any(|it| replaced.contains(&it.mesh));
            slots.add_changed(snapshot.slots().filter(uses_one));
        }
        self.entities.update(&slots, snapshot, &self.meshes, &mut self.scene, &mut self.lighting.materials);
        let planting = PlantingFrame {
            eye: self.terrain.viewer.map_or(frame.viewpoint.position(), |viewer| viewer.position),
            frame_ms: pace.map(|pace| pace.frame_ms),
            meshes_changed: !replaced.is_empty(),
        };
        let materials = &mut self.lighting.materials;
        self.scatter.update(snapshot, planting, &mut self.scene, materials, |specimen, materials| {
            parts_of(specimen, &self.meshes, materials)
        });

        let play_ended = self.play.is_some() && snapshot.play().is_none();
        self.play = snapshot.play();
        let mut changes = self.scene.flush(rec, play_ended)?;
        let moves = self.scene.flush_rays(rec, frame.viewpoint.position(), play_ended)?;
        if self.hidden.update(rec, snapshot, requests.hidden.take(), &slots.changed)? {
            changes = SceneChanges::EVERYTHING;
        }
        self.overlays.update(rec, snapshot, requests.selection.take(), &slots.changed)?;
        self.visibility.update(frame.culling_options(), pace.is_some(), &mut changes);
        Ok(Update { slots, changes, moves })
    }

    /// The requests that would restore the current selection and hidden list.
    pub fn current_requests(&self) -> HostRequests {
        let [selection, hidden] = [self.overlays.selection(), self.hidden.listed()].map(|list| Some(list.to_vec()));
        HostRequests { selection, hidden, recapture_probes: false }
    }

    /// Whether anything is still on its way to the GPU.
    pub fn is_loading(&self) -> bool {
        self.meshes.pending() > 0 || !self.terrain.is_settled() || !self.scatter.is_settled()
    }

    /// The device memory that the world uses.
    pub fn bytes(&self) -> u64 {
        let parts = [self.scene.bytes(), self.visibility.bytes(), self.lighting.bytes(), self.overlays.bytes()];
        parts.iter().sum::<u64>() + self.hidden.texels.buffer().bytes()
    }
}

impl WorldResources for WorldResidency {
    fn upload_mesh(&mut self, id: MeshId, source: &MeshSource) {
        self.meshes.request(id, source);
    }

    fn evict_mesh(&mut self, id: MeshId) {
        self.meshes.evict(id, &mut self.scene);
    }

    fn count(&self, class: ResourceClass) -> usize {
        let meshes = self.meshes.handles();
        match class {
            ResourceClass::MeshBuffers => meshes.count(),
            ResourceClass::Meshlets => meshes.map(|mesh| mesh.leaf_meshlets as usize).sum(),
            ResourceClass::PackedScene => self.scene.totals().instances as usize,
            ResourceClass::ParentGeometry => meshes.map(|mesh| mesh.parent_meshlets as usize).sum(),
            ResourceClass::HierarchyCache => meshes.filter(|mesh| mesh.leaf_meshlets > 0).count(),
            ResourceClass::DebugBuffers => self.overlays.images(),
            ResourceClass::PendingUploads => self.meshes.pending() + self.terrain.pending(),
            ResourceClass::MeshletCuts => self.visibility.has_cut().into(),
            ResourceClass::FrozenCuts => self.visibility.is_frozen().into(),
            ResourceClass::HiddenEntities => self.hidden.len(),
            ResourceClass::EinsteinChunks => self.terrain.chunks(true),
            ResourceClass::TerrainGridMeshes => self.terrain.chunks(false),
        }
    }
}
