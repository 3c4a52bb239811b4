//! What a frame cost.

/// Figures of the last frame that drew the level and has finished.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// The meshes placed in the world, seen or not. A model counts once for each of its materials.
    pub instances: u64,
    /// The triangles that culling and LOD selection left for the camera, back faces included.
    pub triangles_drawn: u64,
    /// The meshlets (clusters of triangles) that were tested for the camera. Small meshes have none.
    pub cluster_candidates: u64,
    /// Draw commands, shadows and probes included. A GPU rasterises opaque triangles in compute, so there it is 0
    /// unless a material has alpha.
    pub draw_calls: u32,
    /// Compute dispatches.
    pub dispatches: u32,
    /// Into how many submissions the frame was split, so that none runs long enough for a driver to reset the card.
    pub submissions: u32,
    /// The device memory that belongs to the world now, and ends with it.
    pub resident_bytes: u64,
    /// How many meshes were uploaded since the world began.
    #[doc(hidden)]
    pub mesh_uploads: u64,
    /// The sum of `passes`.
    pub gpu_ms: f64,
    /// The GPU's milliseconds for each pass, in the order in which they began. The names are for people to read,
    /// and may change in any release.
    pub passes: Vec<(&'static str, f64)>,
}

/// The status of the frame that [`Renderer::render`](super::Renderer::render) has submitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStatus {
    /// Drawing the same frame again would change nothing. Until then meshes or textures are loading, probes are
    /// being captured or edges are being smoothed, so a host that draws only on demand should ask for another frame.
    pub settled: bool,
}
