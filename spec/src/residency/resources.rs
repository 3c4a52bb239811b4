//! The things that a renderer holds, and whose they are.

/// The classes of resource that belong to one world, and end with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// Vertex and index buffers.
    MeshBuffers,
    /// Remembered meshlet records.
    Meshlets,
    /// The packed GPU scene.
    PackedScene,
    /// Simplified parents of meshlets.
    ParentGeometry,
    /// The cluster-hierarchy cache.
    HierarchyCache,
    /// Meshlet debug buffers.
    DebugBuffers,
    /// Einstein chunks on the GPU.
    EinsteinChunks,
    /// Einstein chunks that are built and wait to be uploaded.
    PendingUploads,
    /// The Einstein request that the worker has not answered yet.
    RequestInFlight,
    /// Each view's cut through the clusters.
    Cuts,
    /// Cuts frozen for diagnosis.
    FrozenCuts,
    /// The list of hidden entities.
    HiddenEntities,
    /// The terrain grid's meshes.
    TerrainGrid,
}

impl Class {
    /// Every class.
    pub const ALL: [Class; 13] = {
        use Class::*;
        [
            MeshBuffers,
            Meshlets,
            PackedScene,
            ParentGeometry,
            HierarchyCache,
            DebugBuffers,
            EinsteinChunks,
            PendingUploads,
            RequestInFlight,
            Cuts,
            FrozenCuts,
            HiddenEntities,
            TerrainGrid,
        ]
    };
    /// What drawing a frame leaves behind, apart from mesh buffers.
    pub const OF_A_FRAME: [Class; 5] =
        [Class::Meshlets, Class::PackedScene, Class::ParentGeometry, Class::HierarchyCache, Class::Cuts];
    /// What the editor's tools and diagnostic views leave behind.
    pub const OF_TOOLS: [Class; 4] =
        [Class::DebugBuffers, Class::FrozenCuts, Class::HiddenEntities, Class::TerrainGrid];
}

/// The world that a resource was made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    /// The world that is open now.
    Current,
    /// One that has been replaced since.
    Former,
}

/// Geometry. Two meshes of one shape look the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shape {
    /// A block.
    Block,
    /// A sphere.
    Sphere,
    /// A capsule.
    Capsule,
}

/// Names a mesh within one world. Every world counts from 1 again, and so does every play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MeshId {
    /// Given out by the authored world.
    Authored(u32),
    /// Given out during play.
    Play(u32),
}

/// A mesh on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Buffer {
    /// What was uploaded.
    pub shape: Shape,
    /// The world that it was uploaded for.
    pub owner: Owner,
}
