//! Turns meshes into meshlets with LODs, on the CPU.
//!
//! A meshlet is a run of at most 128 triangles that is culled as a unit. `hierarchy` builds the leaves and their
//! simplified parents, and calls meshopt through a `Patch`. [`MeshLibrary`] turns a mesh source into a
//! [`PreparedMesh`], and caches imported models in memory and in the project's `Intermediate` folder.
//!
//! Everything here blocks, and may be called from any thread. The renderer starts the background tasks and uploads
//! their results. The command line and the cache's file name say "cluster" for a meshlet.

mod folds;
mod hierarchy;
mod library;
mod patch;
#[cfg(test)]
mod tests;

pub(crate) use self::library::{MeshLibrary, PreparedMesh};
