//! The edits that give an entity another mesh or other textures.

use crate::level::component::{ComponentKind, Material, MaterialScheme, Mesh, MeshRenderer, ParametricBlock};
use crate::level::edit::Edit;
use crate::level::scene::EntityRef;

/// The material of the entity's mesh or of its block.
pub fn material_of(entity: EntityRef<'_>, kind: ComponentKind) -> Option<&Material> {
    match kind {
        ComponentKind::MeshRenderer => entity.get::<MeshRenderer>().map(|renderer| &renderer.material),
        ComponentKind::ParametricBlock => entity.get::<ParametricBlock>().map(|block| &block.material),
        _ => None,
    }
}

/// The edit that assigns `material` to the entity's mesh or block. `None` if it has no such component.
///
/// Within one scheme only the material's name changes. In another scheme the factors mean something else, so they are
/// taken from `material`. The emissive colour is kept, and so is the UV scale unless the new scheme is `Mesh`.
pub fn set_material(entity: EntityRef, kind: ComponentKind, material: &Material) -> Option<Edit> {
    let current = material_of(entity, kind)?;
    if current.scheme == material.scheme {
        return Some(Edit::set_field(entity.uuid(), kind, "material.name", material.name.as_str()));
    }
    let mut material = material.clone();
    material.emissive = current.emissive;
    if material.scheme != MaterialScheme::Mesh {
        material.uv_scale = current.uv_scale;
    }
    let component = if kind == ComponentKind::MeshRenderer {
        let mut renderer = entity.get::<MeshRenderer>()?.clone();
        renderer.material = material;
        renderer.into()
    } else {
        let mut block = entity.get::<ParametricBlock>()?.clone();
        block.material = material;
        block.into()
    };
    Some(Edit::SetComponent(entity.uuid(), component))
}

/// The edits that assign a texture set to an entity's mesh and to its block.
pub fn apply_texture_set(entity: EntityRef, name: &str) -> Vec<Edit> {
    let kinds = [ComponentKind::MeshRenderer, ComponentKind::ParametricBlock];
    kinds.into_iter().filter_map(|kind| set_material(entity, kind, &Material::texture_set(name))).collect()
}

/// The edit that assigns `mesh` to the entity. `None` if it has no `MeshRenderer`, or already has that built-in shape.
///
/// A model has its own materials and a built-in shape has none, so a material that does not suit the new mesh is reset.
pub fn set_mesh(entity: EntityRef, mesh: &Mesh) -> Option<Edit> {
    let mut renderer = entity.get::<MeshRenderer>()?.clone();
    let is_model = matches!(mesh, Mesh::Asset(_));
    if !is_model && std::mem::discriminant(mesh) == std::mem::discriminant(&renderer.mesh) {
        return None;
    }
    if is_model != (renderer.material.scheme == MaterialScheme::Mesh) {
        renderer.material = MeshRenderer::new(mesh.clone()).material;
    }
    renderer.mesh = mesh.clone();
    Some(Edit::SetComponent(entity.uuid(), renderer.into()))
}
