//! Imported models: reading glTF, copying it into a project, and the file format of the meshlet cache.
//!
//! A [`ModelFile`] is a parsed `.gltf` or `.glb` with its buffers in memory. It yields [`ModelPart`]s, which are the
//! scene's triangles flattened into one mesh for each material, and [`ModelMaterials`]. A [`Model`] is both.
//! [`Project::import`] validates a model, copies its files into the project and lists it in the catalog.
//!
//! A model's files are untrusted: damaged geometry gives an [`AssetError`], and a damaged texture gives a warning.
//! Images are decoded only on request, and the renderer builds the meshlets. It ignores animations: skins and
//! morph targets only give a model its resting shape.

mod accessor;
mod budget;
pub mod cache;
mod container;
mod copy;
mod destination;
mod draco;
mod error;
mod expansions;
mod extensions;
mod file_check;
mod file_transaction;
mod hierarchy;
mod import;
mod import_plan;
mod instances;
mod loader;
mod material;
mod material_reader;
mod meshopt;
mod model;
mod model_file;
mod node_entities;
mod node_prefab;
mod nodes;
mod normalize;
mod original;
mod outline;
mod pieces;
mod placing;
mod primitive;
mod scene;
mod skin;
mod specular;
mod spelling;
mod tangents;
mod uri;
pub mod watch;

use glam::DVec3;

pub use budget::ModelLimits;
pub use draco::check_draco;
pub use error::AssetError;
pub(crate) use file_check::{content_problems, file_problems};
pub(crate) use import::scale_refusal;
pub use import::{ImportOptions, ImportProgress, Imported};
pub use loader::{ModelLoader, OpenModel};
pub use meshopt::check_meshopt;
pub use model::{AlphaMode, Model, ModelImage, ModelMaterial, ModelMaterials, ModelPart, TextureUse, Wrap};
pub use model_file::ModelFile;
pub use nodes::{LightKind, ModelNode, NodeCamera, NodeLight, NodeMesh};
pub use original::Originals;
pub(crate) use outline::Outlines;
pub(crate) use spelling::folded;

use super::geometry::{Bounds, LONGEST_M, MeshSource};
use super::project::{CatalogEntry, Project};
use crate::level::component::Mesh;

/// The catalog's entry for a mesh, if it is a model that the project lists.
pub fn catalog_entry<'a>(source: &MeshSource, project: Option<&'a Project>) -> Option<&'a CatalogEntry> {
    let MeshSource::Mesh(Mesh::Asset(asset)) = source else { return None };
    project?.catalog_entry(asset.id)
}

/// The bounds that the catalog lists for a model, or a point at the origin if it does not list the model.
pub fn listed_bounds(source: &MeshSource, project: Option<&Project>) -> Bounds {
    let Some(entry) = catalog_entry(source, project) else { return Bounds::default() };
    let clamped = |corner: DVec3| corner.map(|part| part.clamp(-LONGEST_M, LONGEST_M)).as_vec3();
    Bounds::around([entry.bounds_min, entry.bounds_max].map(clamped)).unwrap_or_default()
}
