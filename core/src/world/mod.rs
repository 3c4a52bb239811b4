//! The two worlds: the one that is authored, and the one that runs.

mod authored;
mod meshes;
mod runtime;

pub use authored::SceneWorld;
pub use meshes::{MeshId, MeshSource, MeshTable};
pub use runtime::RuntimeWorld;
