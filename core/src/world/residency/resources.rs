//! The interface to a renderer's per-world resources, and the classes that they are counted in.

use crate::content::geometry::MeshSource;
use crate::world::MeshId;

/// A renderer's resources for one world. The device, pipelines, overlays and the asset library are not among them.
pub trait WorldResources {
    /// Makes a mesh resident, or queues it to become so.
    fn upload_mesh(&mut self, id: MeshId, source: &MeshSource);
    /// Frees a mesh that was passed to [`upload_mesh`](Self::upload_mesh).
    fn evict_mesh(&mut self, id: MeshId);
    /// How many resources of this class exist.
    fn count(&self, class: ResourceClass) -> usize;
}

/// A kind of resource that is released with its world. Tests count each kind to find leaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ResourceClass {
    /// Meshes whose vertices and triangles are on the GPU.
    MeshBuffers,
    /// Leaf meshlets, which make up the full-resolution meshes.
    Meshlets,
    /// Instances in the GPU's copy of the scene.
    PackedScene,
    /// Simplified meshlets, which make up the coarser LOD levels.
    ParentGeometry,
    /// Meshes that have a meshlet LOD hierarchy.
    HierarchyCache,
    /// The images that overlays use for this world.
    DebugBuffers,
    /// Terrain chunks with fine relief, which a terrain's `einstein` field turns on.
    EinsteinChunks,
    /// Meshes and terrain chunks that are still being prepared.
    PendingUploads,
    /// The LOD cut: the meshlets that were last selected for drawing.
    MeshletCuts,
    /// An LOD cut that has been frozen for inspection.
    FrozenCuts,
    /// Entities that the host has hidden from view.
    HiddenEntities,
    /// Terrain chunks without fine relief.
    TerrainGridMeshes,
}

impl ResourceClass {
    /// Every class, in declaration order.
    pub const ALL: [Self; 12] = [
        Self::MeshBuffers,
        Self::Meshlets,
        Self::PackedScene,
        Self::ParentGeometry,
        Self::HierarchyCache,
        Self::DebugBuffers,
        Self::EinsteinChunks,
        Self::PendingUploads,
        Self::MeshletCuts,
        Self::FrozenCuts,
        Self::HiddenEntities,
        Self::TerrainGridMeshes,
    ];
}
