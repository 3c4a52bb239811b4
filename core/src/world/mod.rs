//! The two worlds: the one that is authored, and the one that runs.

mod authored;
mod meshes;
pub mod raycast;
pub mod residency;
mod runtime;
pub mod snapshot;

pub use authored::SceneWorld;
pub use meshes::{MeshId, MeshTable};
pub use runtime::RuntimeWorld;
