//! Resolves a level's material to factors and texture maps, and packs those into the rows that maps.glsl reads.

use glam::{Mat2, Vec2, Vec3, Vec4};
use jarvig_core::internal::asset::{AlphaMode, ModelMaterial, TextureUse, Wrap};
use jarvig_core::internal::texture::{Encoding, GreenChannel, ImageUse, Resampling, TextureSet};

use super::cache::TextureCache;
use super::key::{MaterialKey, MaterialOrigin, PLACEHOLDER_GREY};
use super::layers::FLAG_LAYERED;
use super::projection::Projection;
use super::sets::TextureSetCache;
use super::source::{DEFAULT_ROUGHNESS, ModelRef, SET_CUTOFF, TextureSource};

// A material's flags. The low four bits are two counters, of sRGB maps and of linear maps.
const ONE_COLOR_MAP: u32 = 1;
const ONE_DATA_MAP: u32 = 4;
const FLAG_VERTEX_COLORS: u32 = 16;
const FLAG_UNLIT: u32 = 32;
const FLAG_GLASS: u32 = 64;

const ROLE_COLOR: u32 = 1;
const ROLE_ROUGH_METAL: u32 = 2;
const ROLE_OCCLUSION: u32 = 4;
const ROLE_NORMAL: u32 = 8;
const ROLE_EMISSIVE: u32 = 16;

/// Shadow maps and probes cannot blend, so they alpha test a blended surface at this value.
const BLENDED_CUTOFF: f32 = 0.5;

struct TextureMap {
    source: TextureSource,
    roles: u32,
    transform: Mat2,
    offset: Vec2,
    /// A normal map's scale along X and Y. An occlusion map's strength is in X.
    strength: Vec2,
    wrap: [Wrap; 2],
    nearest: bool,
    second_uvs: bool,
    /// The roughness and metalness that are used while the map is missing.
    fallback_rough_metal: Vec2,
}

impl TextureMap {
    fn tiled(source: TextureSource, roles: u32, uv_scale: f32) -> Self {
        Self {
            source,
            roles,
            transform: Mat2::IDENTITY * uv_scale,
            offset: Vec2::ZERO,
            strength: Vec2::ONE,
            wrap: [Wrap::Repeat; 2],
            nearest: false,
            second_uvs: false,
            fallback_rough_metal: Vec2::new(DEFAULT_ROUGHNESS, 0.0),
        }
    }

    fn of_model(model: &ModelRef, texture: TextureUse, roles: u32, color_use: ImageUse, uv_scale: f32) -> Self {
        let TextureUse { image, uv_transform: [u, v], wrap, nearest, second_uvs } = texture;
        let usage = match roles {
            ROLE_COLOR => color_use,
            ROLE_EMISSIVE => ImageUse::Color,
            ROLE_NORMAL => ImageUse::Normals,
            _ => ImageUse::Data,
        };
        let resampling = match (nearest, wrap) {
            (true, _) => Resampling::Nearest,
            (false, [Wrap::Repeat, Wrap::Repeat]) => Resampling::Repeat,
            (false, _) => Resampling::Clamp,
        };
        Self {
            source: TextureSource::ModelImage { model: model.clone(), image, usage, resampling },
            roles,
            transform: Mat2::from_cols_array(&[u[0], v[0], u[1], v[1]]) * uv_scale,
            offset: Vec2::new(u[2], v[2]),
            strength: Vec2::ONE,
            wrap,
            nearest,
            second_uvs,
            fallback_rough_metal: Vec2::X,
        }
    }
}

/// A material's factors and maps. Base colour comes first, then emission, then the linear maps.
pub(super) struct ResolvedMaterial {
    base_color: Vec4,
    emissive: Vec3,
    metallic: f32,
    roughness: f32,
    alpha_cutoff: f32,
    flags: u32,
    pub projection: Option<Projection>,
    maps: Vec<TextureMap>,
    /// A layered terrain has these in place of maps.
    layer_rows: Vec<Vec4>,
}

impl ResolvedMaterial {
    pub fn new(key: &MaterialKey, sets: &mut TextureSetCache) -> Self {
        let [metallic, roughness, uv_scale, normal_scale] = key.factors.map(f32::from_bits);
        let mut resolved = Self {
            base_color: key.base_color.map(f32::from_bits).into(),
            emissive: key.emissive.map(f32::from_bits).into(),
            metallic,
            roughness,
            alpha_cutoff: 0.0,
            flags: if key.vertex_colors { FLAG_VERTEX_COLORS } else { 0 },
            projection: key.projection,
            maps: Vec::new(),
            layer_rows: Vec::new(),
        };
        match &key.origin {
            MaterialOrigin::Plain => {}
            MaterialOrigin::Glass => {
                resolved.flags |= FLAG_GLASS;
                resolved.alpha_cutoff = BLENDED_CUTOFF;
            }
            MaterialOrigin::Grid => resolved.maps.push(TextureMap::tiled(TextureSource::Grid, ROLE_COLOR, uv_scale)),
            MaterialOrigin::Checker(checker) => {
                resolved.maps.push(TextureMap::tiled(TextureSource::Checker(*checker), ROLE_COLOR, uv_scale))
            }
            MaterialOrigin::Set(name, green) => match sets.find(name) {
                Some(set) => resolved.add_set(set, *green, uv_scale, normal_scale),
                None => {
                    resolved.base_color = Vec4::splat(PLACEHOLDER_GREY);
                    resolved.metallic = 0.0;
                    resolved.roughness = 0.8;
                }
            },
            MaterialOrigin::Model(model, index) => {
                resolved.add_model(model, &model.0.materials[*index], uv_scale, normal_scale)
            }
            MaterialOrigin::Layered(layers) => {
                resolved.flags |= FLAG_LAYERED;
                resolved.layer_rows = layers.rows();
            }
        }
        resolved
    }

    fn add_set(&mut self, set: &TextureSet, convention: GreenChannel, uv_scale: f32, normal_scale: f32) {
        if let Some(path) = set.color() {
            let source = match set.opacity() {
                Some(opacity) => {
                    self.alpha_cutoff = f32::from(SET_CUTOFF) / 255.0;
                    self.base_color.w = 1.0;
                    TextureSource::Cutout(path, opacity)
                }
                None => TextureSource::File(path, ImageUse::Color),
            };
            self.maps.push(TextureMap::tiled(source, ROLE_COLOR, uv_scale));
        }
        if let Some(path) = set.emission() {
            self.emissive += Vec3::ONE;
            self.maps.push(TextureMap::tiled(TextureSource::File(path, ImageUse::Color), ROLE_EMISSIVE, uv_scale));
        }
        let packed = TextureSource::Packed(set.surface());
        self.maps.push(TextureMap::tiled(packed, ROLE_OCCLUSION | ROLE_ROUGH_METAL, uv_scale));
        if let Some((path, green)) = set.normal(convention) {
            let strength = Vec2::new(1.0, if green == GreenChannel::Up { 1.0 } else { -1.0 }) * normal_scale;
            self.maps.push(TextureMap {
                strength,
                ..TextureMap::tiled(TextureSource::File(path, ImageUse::Normals), ROLE_NORMAL, uv_scale)
            });
        }
    }

    /// The level's factors multiply the model's, and its emission is added.
    fn add_model(&mut self, model: &ModelRef, material: &ModelMaterial, uv_scale: f32, normal_scale: f32) {
        self.base_color *= Vec4::from(material.base_color);
        self.metallic *= material.metallic;
        self.roughness *= material.roughness;
        self.emissive += Vec3::from(material.emissive);
        self.flags |= if material.unlit { FLAG_UNLIT } else { 0 };
        self.alpha_cutoff = match material.alpha {
            AlphaMode::Opaque => 0.0,
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend => BLENDED_CUTOFF,
        };
        let color_use = match material.alpha {
            AlphaMode::Mask(cutoff) if cutoff > 0.0 => {
                ImageUse::Cutout((cutoff / self.base_color.w * 255.0).ceil() as u8)
            }
            AlphaMode::Blend => ImageUse::Translucent,
            AlphaMode::Mask(_) | AlphaMode::Opaque => ImageUse::Color,
        };
        let one_image = material.occlusion_texture == material.metallic_roughness_texture;
        let occlusion = material.occlusion_strength;
        let uses = [
            (material.base_color_texture, ROLE_COLOR, 1.0),
            (material.emissive_texture, ROLE_EMISSIVE, 1.0),
            (
                material.metallic_roughness_texture,
                ROLE_ROUGH_METAL | if one_image { ROLE_OCCLUSION } else { 0 },
                occlusion,
            ),
            (material.occlusion_texture.filter(|_| !one_image), ROLE_OCCLUSION, occlusion),
            (material.normal_texture, ROLE_NORMAL, material.normal_scale * normal_scale),
        ];
        self.maps.extend(uses.into_iter().filter_map(|(texture, roles, strength)| {
            Some(TextureMap {
                strength: Vec2::splat(strength),
                ..TextureMap::of_model(model, texture?, roles, color_use, uv_scale)
            })
        }));
    }

    pub fn is_alpha_tested(&self) -> bool {
        self.alpha_cutoff > 0.0
    }

    pub fn sources(&self) -> impl Iterator<Item = &TextureSource> {
        self.maps.iter().map(|map| &map.source)
    }

    /// The most rows that [`Self::rows`] appends.
    pub fn map_row_count(&self) -> usize {
        3 * self.maps.len() + self.layer_rows.len() + if self.projection.is_some() { Projection::ROWS } else { 0 }
    }

    /// The material's own rows. The rows of its maps are appended to `map_rows`, which start at row `first_map_row`.
    pub fn rows(&self, cache: &TextureCache, first_map_row: usize, map_rows: &mut Vec<Vec4>) -> [Vec4; 3] {
        let Self { mut base_color, mut emissive, mut metallic, mut roughness, mut flags, .. } = *self;
        if let Some(projection) = self.projection {
            map_rows.extend(projection.rows());
            flags |= projection.flags;
        }
        let own_maps = (first_map_row + map_rows.len()) as f32;
        map_rows.extend(&self.layer_rows);
        for map in &self.maps {
            if let Some(placed) = cache.placed(&map.source) {
                let [u, v] = map.wrap.map(|wrap| match wrap {
                    Wrap::Repeat => 0,
                    Wrap::Mirror => 1,
                    Wrap::Clamp => 2,
                });
                let is_cutout = matches!(map.source.usage(), ImageUse::Cutout(_));
                let bits = map.roles | u << 5 | v << 7 | u32::from(map.nearest) << 9 | u32::from(is_cutout) << 11;
                map_rows.extend([
                    Vec4::from(map.transform.to_cols_array()),
                    Vec4::from((map.offset, map.strength)),
                    placed.row(bits | u32::from(map.second_uvs) << 10),
                ]);
                flags += if map.source.encoding() == Encoding::Srgb { ONE_COLOR_MAP } else { ONE_DATA_MAP };
            } else if map.roles == ROLE_COLOR {
                base_color *= Vec3::splat(PLACEHOLDER_GREY).extend(1.0);
            } else if map.roles == ROLE_EMISSIVE {
                emissive = Vec3::ZERO;
            } else if map.roles & ROLE_ROUGH_METAL != 0 {
                roughness *= map.fallback_rough_metal.x;
                metallic *= map.fallback_rough_metal.y;
            }
        }
        [base_color, emissive.extend(flags as f32), Vec4::new(metallic, roughness, self.alpha_cutoff, own_maps)]
    }
}
