//! Reading one glTF material's factors and texture references. Its images are read by `material_reader`.

use gltf::json::extensions::material::PbrSpecularGlossiness;
use gltf::json::material::AlphaMode as FileAlpha;
use gltf::json::validation::Checked;
use gltf::json::{Index, Material, Texture};
use serde::Serialize;

use super::error::GltfError;
use super::specular::SpecularFactors;
use super::{AlphaMode, ModelFile, ModelMaterial};

/// Glass is drawn by blending; fully transmissive glass keeps this much alpha, so that it can be seen.
const GLASS_ALPHA: f32 = 0.25;
const MAX_EMISSIVE_STRENGTH: f32 = 65_000.0;

/// The index in `ModelMaterials::materials` of a primitive's material. A primitive with none gets the last one.
pub(super) fn index_of(file: &ModelFile, material: Option<Index<Material>>) -> Result<usize, GltfError> {
    match material {
        Some(index) => file.get(index, "material").map(|_| index.value()),
        None => Ok(file.root.materials.len()),
    }
}

/// The vertex attributes that a material reads. Sets of UVs are named by their number in the file.
#[derive(Clone, Copy, Default)]
pub(super) struct RequiredAttributes {
    /// The set of the material's first texture.
    pub uv_set: u32,
    /// The set of its first texture that has another. A part has no third.
    pub second_uv_set: Option<u32>,
    /// The set that tangents follow, if there is a normal map. It is one of the two.
    pub normal_map_set: Option<u32>,
}

impl RequiredAttributes {
    pub fn has_set(&self, set: u32) -> bool {
        self.uv_set == set || self.second_uv_set == Some(set)
    }
}

pub(super) fn required_attributes(file: &ModelFile, material_index: usize) -> RequiredAttributes {
    let Some(material) = file.root.materials.get(material_index) else { return RequiredAttributes::default() };
    let sets = texture_references(material).map(|reference| Some(reference?.uv_set));
    let [_, _, normal_map_set, ..] = sets;
    let uv_set = sets.into_iter().flatten().next().unwrap_or(0);
    let second_uv_set = sets.into_iter().flatten().find(|&set| set != uv_set);
    let required = RequiredAttributes { uv_set, second_uv_set, normal_map_set: None };
    RequiredAttributes { normal_map_set: normal_map_set.filter(|&set| required.has_set(set)), ..required }
}

/// A material's reference to a texture.
pub(super) struct TextureReference {
    pub texture: Index<Texture>,
    pub uv_set: u32,
    pub uv_transform: [[f32; 3]; 2],
}

/// The material's textures, in this order: base colour, metallic-roughness, normal, emissive, occlusion. In a
/// specular-glossiness material, the first two are the diffuse and the specular-glossiness texture.
pub(super) fn texture_references(material: &Material) -> [Option<TextureReference>; 5] {
    let surface = &material.pbr_metallic_roughness;
    let (color, finish) = match specular_glossiness(material) {
        Some(surface) => (&surface.diffuse_texture, &surface.specular_glossiness_texture),
        None => (&surface.base_color_texture, &surface.metallic_roughness_texture),
    };
    [
        color.as_ref().map(|info| reference(info.index, info.tex_coord, &info.extensions)),
        finish.as_ref().map(|info| reference(info.index, info.tex_coord, &info.extensions)),
        material.normal_texture.as_ref().map(|info| reference(info.index, info.tex_coord, &info.extensions)),
        material.emissive_texture.as_ref().map(|info| reference(info.index, info.tex_coord, &info.extensions)),
        material.occlusion_texture.as_ref().map(|info| reference(info.index, info.tex_coord, &info.extensions)),
    ]
}

pub(super) fn specular_glossiness(material: &Material) -> Option<&PbrSpecularGlossiness> {
    material.extensions.as_ref()?.pbr_specular_glossiness.as_ref()
}

/// The gltf crate parses `KHR_texture_transform` for only some kinds of texture, so it is read as raw JSON for all.
fn reference(texture: Index<Texture>, uv_set: u32, extensions: &impl Serialize) -> TextureReference {
    let extensions = serde_json::to_value(extensions).unwrap_or_default();
    let transform = &extensions["KHR_texture_transform"];
    let number =
        |value: &serde_json::Value, absent| value.as_f64().map_or(absent, |value| value.clamp(-1e9, 1e9) as f32);
    let (sin, cos) = number(&transform["rotation"], 0.0).sin_cos();
    let [scale_u, scale_v] = [0, 1].map(|axis| number(&transform["scale"][axis], 1.0));
    let [offset_u, offset_v] = [0, 1].map(|axis| number(&transform["offset"][axis], 0.0));
    TextureReference {
        texture,
        uv_set: transform["texCoord"].as_u64().map_or(uv_set, |set| set as u32),
        uv_transform: [[cos * scale_u, sin * scale_v, offset_u], [-sin * scale_u, cos * scale_v, offset_v]],
    }
}

/// The material without its textures.
pub(super) fn factors(material: &Material) -> ModelMaterial {
    let saturate = |value: f32| value.clamp(0.0, 1.0);
    let surface = &material.pbr_metallic_roughness;
    let extensions = material.extensions.as_ref();
    let strength = extensions.and_then(|all| all.emissive_strength.as_ref()).map_or(1.0, |one| one.emissive_strength.0);
    let strength = strength.clamp(0.0, MAX_EMISSIVE_STRENGTH);
    let transmission =
        extensions.and_then(|all| all.transmission.as_ref()).map_or(0.0, |one| saturate(one.transmission_factor.0));
    let (mut base_color, metallic, roughness) = match specular_glossiness(material) {
        Some(surface) => SpecularFactors::of(surface).converted(),
        None => (surface.base_color_factor.0.map(saturate), surface.metallic_factor.0, surface.roughness_factor.0),
    };
    let alpha = match material.alpha_mode {
        Checked::Valid(FileAlpha::Mask) => {
            AlphaMode::Mask(material.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0.clamp(0.0, 2.0)))
        }
        Checked::Valid(FileAlpha::Blend) => AlphaMode::Blend,
        _ if transmission > 0.0 => {
            base_color[3] = 1.0 - transmission * (1.0 - GLASS_ALPHA);
            AlphaMode::Blend
        }
        _ => AlphaMode::Opaque,
    };
    ModelMaterial {
        name: material.name.clone().unwrap_or_default(),
        base_color,
        metallic: saturate(metallic),
        roughness: saturate(roughness),
        emissive: material.emissive_factor.0.map(|channel| saturate(channel) * strength),
        normal_scale: material.normal_texture.as_ref().map_or(1.0, |texture| texture.scale.clamp(-100.0, 100.0)),
        occlusion_strength: material.occlusion_texture.as_ref().map_or(1.0, |texture| saturate(texture.strength.0)),
        alpha,
        double_sided: material.double_sided,
        unlit: extensions.is_some_and(|all| all.unlit.is_some()),
        ..ModelMaterial::default()
    }
}
