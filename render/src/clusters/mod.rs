//! Meshes made ready for the GPU: clusters, their simplified parents, and the project's library of models.

mod hierarchy;
mod library;
mod patch;
#[cfg(test)]
mod tests;
mod workers;

pub(crate) use jarvig_core::internal::geometry::{Meshlet, MeshletMesh};
pub(crate) use library::{MeshLibrary, PreparedMesh};
pub(crate) use workers::{Order, Workers};
