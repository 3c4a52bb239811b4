//! Meshes made ready for the GPU: clusters, their simplified parents, and the project's library of models.

mod hierarchy;
mod library;
mod patch;
#[cfg(test)]
mod tests;

pub(crate) use self::library::{MeshLibrary, PreparedMesh};
