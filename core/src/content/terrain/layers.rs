//! Making a layer that suits its terrain, and changing a layer's textures.

use crate::level::component::{Material, MaterialScheme, Terrain, TerrainLayer};

/// Ground is seen from further away than a wall, and smaller copies of a texture would show as a pattern.
const TILE_M: f32 = 4.0;
/// A rule is drawn from the terrain's samples, so its patches must span several.
const PATCH_CELLS: f32 = 20.0;

/// A layer of this material that could be added to the terrain. It is named for the material, and has its own patches.
pub fn new_layer(terrain: &Terrain, material: &Material) -> TerrainLayer {
    let mut layer =
        TerrainLayer::new(unused_name(terrain, material), Material { tile_m: [TILE_M; 2], ..material.clone() });
    if terrain.material_layers.is_empty() && is_plain(material) {
        layer.material.base_color = terrain.base_color;
        layer.material.metallic = terrain.metallic;
        layer.material.roughness = terrain.roughness;
    }
    layer.coverage.patch_size_m = (PATCH_CELLS * terrain.spacing_m).clamp(0.01, 100_000.0);
    let seeds = terrain.material_layers.iter().map(|layer| layer.coverage.seed);
    layer.coverage.seed = seeds.max().unwrap_or(0).wrapping_add(1);
    layer
}

/// Gives a layer other textures, and keeps how they are laid. A layer that was named for the old ones is renamed.
pub fn set_layer_material(terrain: &mut Terrain, index: usize, material: &Material) {
    let name = unused_name(terrain, material);
    let Some(layer) = terrain.material_layers.get_mut(index) else { return };
    let old = &layer.material;
    if layer.name == name_for(old) && layer.name != name_for(material) {
        layer.name = name;
    }
    // In another scheme the factors mean something else.
    let factors = if old.scheme == material.scheme { old } else { material };
    let Material { mapping, tile_m, offset_m, turn_deg, .. } = *old;
    layer.material = Material { name: material.name.clone(), mapping, tile_m, offset_m, turn_deg, ..factors.clone() };
}

fn is_plain(material: &Material) -> bool {
    material.scheme == MaterialScheme::Builtin && material.name == Material::BUILTIN_NAMES[0]
}

fn name_for(material: &Material) -> &str {
    if material.scheme == MaterialScheme::TextureSet { &material.name } else { "Layer" }
}

fn unused_name(terrain: &Terrain, material: &Material) -> String {
    let stem = name_for(material);
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem} {number}")));
    names.find(|name| terrain.material_layers.iter().all(|layer| layer.name != *name)).unwrap_or_default()
}
