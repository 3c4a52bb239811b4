//! Imported models: reading glTF, copying it into a project, and the cache of what is derived from it.

mod accessor;
pub mod cache;
mod container;
mod destination;
mod error;
mod import;
mod look;
mod material;
mod model;
mod model_file;
mod placement;
mod primitive;
mod scene;
mod uri;

pub use error::AssetError;
pub use import::{ImportProgress, Imported};
pub use model::{AlphaMode, Model, ModelImage, ModelMaterial, ModelMaterials, ModelPart, TextureUse, Wrap};
pub use model_file::ModelFile;

use crate::content::geometry::{Bounds, MeshSource};
use crate::content::project::{CatalogEntry, Project};
use crate::level::component::Mesh;

/// The catalog's entry for a mesh, if it is a model that the project lists.
pub fn catalog_entry<'a>(source: &MeshSource, project: Option<&'a Project>) -> Option<&'a CatalogEntry> {
    let MeshSource::Mesh(Mesh::Asset(asset)) = source else { return None };
    project?.catalog().get(asset.id)
}

/// The bounds that the catalog gives a model, or none at all.
pub fn listed_bounds(source: &MeshSource, project: Option<&Project>) -> Bounds {
    let corner = |corner: glam::DVec3| {
        corner
            .map(|part| part.clamp(-crate::content::geometry::LONGEST_M, crate::content::geometry::LONGEST_M))
            .as_vec3()
    };
    let entry = catalog_entry(source, project);
    entry.and_then(|entry| Bounds::around([entry.bounds_min, entry.bounds_max].map(corner))).unwrap_or_default()
}
