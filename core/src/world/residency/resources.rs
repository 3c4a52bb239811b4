//! What a renderer holds for a world.

use crate::content::geometry::MeshSource;
use crate::world::MeshId;

/// All that a renderer holds for one world. The device, pipelines, overlays and the asset library are not in it.
pub trait WorldResources {
    fn upload_mesh(&mut self, id: MeshId, source: &MeshSource);
    fn evict_mesh(&mut self, id: MeshId);
    /// How many things of this class it holds.
    fn held(&self, class: ResourceClass) -> usize;
}

/// What ends with a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ResourceClass {
    MeshBuffers,
    Meshlets,
    PackedScene,
    ParentGeometry,
    HierarchyCache,
    DebugBuffers,
    EinsteinChunks,
    PendingUploads,
    ClusterCuts,
    FrozenCuts,
    HiddenEntities,
    TerrainGridMeshes,
}

impl ResourceClass {
    pub const ALL: [Self; 12] = [
        Self::MeshBuffers,
        Self::Meshlets,
        Self::PackedScene,
        Self::ParentGeometry,
        Self::HierarchyCache,
        Self::DebugBuffers,
        Self::EinsteinChunks,
        Self::PendingUploads,
        Self::ClusterCuts,
        Self::FrozenCuts,
        Self::HiddenEntities,
        Self::TerrainGridMeshes,
    ];
}
