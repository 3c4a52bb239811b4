//! The edits that give an entity another mesh or other textures.

use foldhash::HashSet;

use super::faces::clear_faces;
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{
    ComponentKind, Material, MaterialScheme, Mesh, MeshRenderer, ParametricBlock, Scatter, TextureMapping,
};
use crate::level::edit::Edit;
use crate::level::edit::compose::topmost;
use crate::level::scene::{AncestorSearch, EntityRef, Scene};

/// The material of the entity's mesh or of its block.
pub fn material_of(entity: EntityRef<'_>, kind: ComponentKind) -> Option<&Material> {
    match kind {
        ComponentKind::MeshRenderer => entity.get::<MeshRenderer>().map(|renderer| &renderer.material),
        ComponentKind::ParametricBlock => entity.get::<ParametricBlock>().map(|block| &block.material),
        ComponentKind::Scatter => entity.get::<Scatter>().map(|scatter| &scatter.material),
        _ => None,
    }
}

/// The edit that assigns `material` to the entity's mesh or block. `None` if it has no such component. Faces that have
/// their own materials keep them. See `replacement` for what is kept of the old material.
pub fn set_material(entity: EntityRef, kind: ComponentKind, material: &Material) -> Option<Edit> {
    set_material_of(entity, kind, material, &mut AncestorSearch::default())
}

fn set_material_of(
    entity: EntityRef,
    kind: ComponentKind,
    material: &Material,
    bodies: &mut AncestorSearch,
) -> Option<Edit> {
    let material = replacement(entity, material_of(entity, kind)?, material, bodies);
    let component = match kind {
        ComponentKind::MeshRenderer => MeshRenderer { material, ..entity.get::<MeshRenderer>()?.clone() }.into(),
        ComponentKind::Scatter => Scatter { material, ..entity.get::<Scatter>()?.clone() }.into(),
        _ => ParametricBlock { material, ..entity.get::<ParametricBlock>()?.clone() }.into(),
    };
    Some(Edit::SetComponent(entity.uuid(), component))
}

/// The edits that put `material` on the whole of each entity. One with no mesh or block stands for all below it.
pub fn apply_material(scene: &Scene, entities: &[EntityUuid], material: &Material) -> Vec<Edit> {
    let is_group = |it: &EntityRef| !it.has(ComponentKind::MeshRenderer) && !it.has(ComponentKind::ParametricBlock);
    let (groups, others): (Vec<_>, Vec<_>) = entities.iter().filter_map(|&uuid| scene.entity(uuid)).partition(is_group);
    let in_groups = topmost(scene, groups.into_iter().map(EntityRef::uuid)).into_iter().flat_map(EntityRef::subtree);
    let mut done = HashSet::default();
    let mut bodies = AncestorSearch::default();
    let targets = others.into_iter().chain(in_groups).filter(|target| done.insert(target.uuid()));
    targets.flat_map(|target| cover(target, material, &mut bodies)).collect()
}

/// The edits that put `material` on an entity's mesh, and on every face of its block.
fn cover(entity: EntityRef, material: &Material, bodies: &mut AncestorSearch) -> Vec<Edit> {
    let mut edits = Vec::from_iter(set_material_of(entity, ComponentKind::MeshRenderer, material, bodies));
    if let Some(mut block) = entity.get::<ParametricBlock>().cloned() {
        block.material = replacement(entity, &block.material, material, bodies);
        clear_faces(entity, &mut block);
        edits.push(Edit::SetComponent(entity.uuid(), block.into()));
    }
    edits
}

/// What a surface of the entity has once `new` is chosen in place of `current`.
///
/// Within one scheme only the name changes. In another scheme, and for glass, the factors mean something else, so they
/// are taken from `new`. The emissive colour is kept, and so is the mapping, except that stretched textures
/// follow a `new` that is by the metre. A model keeps its UVs.
pub(super) fn replacement(
    entity: EntityRef,
    current: &Material,
    new: &Material,
    bodies: &mut AncestorSearch,
) -> Material {
    let keeps_factors = current.scheme == new.scheme && current.is_glass() == new.is_glass();
    let mut material = if keeps_factors { current.clone() } else { new.clone() };
    material.name.clone_from(&new.name);
    material.emissive = current.emissive;
    if new.scheme == MaterialScheme::Mesh {
        return material;
    }
    material.uv_scale = current.uv_scale;

    let mesh = entity.get::<MeshRenderer>().map(|it| &it.mesh).or(entity.get::<Scatter>().map(|it| &it.mesh));
    let is_model = matches!(mesh, Some(Mesh::Asset(_)));
    let keeps_uvs = is_model && new.scheme == MaterialScheme::TextureSet;
    material.mapping = match (current.mapping, new.mapping) {
        (TextureMapping::Stretch, _) if keeps_uvs => TextureMapping::Stretch,
        // A texture that is fixed in the world would slide over a thing that moves.
        (TextureMapping::Stretch, TextureMapping::World) if may_move(entity, bodies) => TextureMapping::Object,
        (TextureMapping::Stretch, mapping) | (mapping, _) => mapping,
    };
    material
}

fn may_move(entity: EntityRef, bodies: &mut AncestorSearch) -> bool {
    bodies.find(entity, |it| it.has(ComponentKind::RigidBody)).is_some()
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
