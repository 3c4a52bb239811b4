//! A mesh with a material.

use super::{Material, Mesh};
use crate::format::fields::Rules;
use crate::format::fields::declare::record;

record! {
    /// Draws a mesh with a material.
    pub struct MeshRenderer {
        /// Whether it is drawn.
        visible: bool = true;
        /// Whether it casts shadows.
        cast_shadows: bool = true, optional();
        /// Whether shadows fall on it.
        receive_shadows: bool = true, optional();
        /// The geometry.
        mesh: Mesh = Mesh::default();
        /// The surface.
        material: Material = Material::default();
    }
}

impl Rules for MeshRenderer {}

impl MeshRenderer {
    /// A renderer for `mesh`. A builtin shape gets a plain grey material, and an imported model keeps its own
    /// materials.
    pub fn new(mesh: Mesh) -> Self {
        let material = if let Mesh::Asset(_) = mesh { Material::imported() } else { Material::default() };
        Self { mesh, material, ..Self::default() }
    }
}
