//! `KHR_materials_pbrSpecularGlossiness`, converted to metallic-roughness.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Vec3, Vec4, Vec4Swizzles};
use gltf::json::extensions::material::PbrSpecularGlossiness;

use super::{ModelImage, ModelMaterial, TextureUse};
use crate::content::texture::{Encoding, ImageUse, Pixels, Resampling, TransferTable, decode_image};

/// A surface starts to count as metal where its specular colour is this much brighter than its diffuse one. Nothing
/// but metal reflects a fifth of the light that meets it head on.
const METAL_STARTS: f32 = 0.2;
/// The darkest real metals reflect about this much.
const METAL_ENDS: f32 = 0.4;

/// The values of a specular-glossiness surface: a material's factors, or those times its texels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SpecularFactors {
    /// Linear colour, and alpha.
    diffuse: Vec4,
    /// Linear colour, and glossiness.
    specular: Vec4,
}

impl SpecularFactors {
    pub fn of(surface: &PbrSpecularGlossiness) -> Self {
        let specular = Vec3::from(surface.specular_factor.0).extend(surface.glossiness_factor.0);
        let [diffuse, specular] = [surface.diffuse_factor.0.into(), specular].map(|it| it.clamp(Vec4::ZERO, Vec4::ONE));
        Self { diffuse, specular }
    }

    /// The base colour, metalness and roughness that look most like it.
    pub fn converted(self) -> ([f32; 4], f32, f32) {
        let diffuse = self.diffuse.xyz().max_element();
        let specular = self.specular.xyz().max_element();
        // Exporters leave the specular colour at its default of white beside a bright diffuse one. That is paint, and
        // no surface reflects more light than it gets.
        let possible = specular.min(1.0 - diffuse);
        let share = ((possible - diffuse - METAL_STARTS) / (METAL_ENDS - METAL_STARTS)).clamp(0.0, 1.0);
        let reflected = possible * share;
        // A base colour is split between the diffuse and the specular colour by the metalness, so this undoes that.
        let color = self.diffuse.xyz() + self.specular.xyz() * (reflected / specular.max(f32::MIN_POSITIVE));
        let metallic = reflected / (diffuse + reflected).max(f32::MIN_POSITIVE);
        (color.min(Vec3::ONE).extend(self.diffuse.w).into(), metallic, 1.0 - self.specular.w)
    }
}

/// Which of a metallic-roughness material's images is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Output {
    BaseColor,
    MetallicRoughness,
}

/// How an image is made from a specular-glossiness map.
#[derive(Clone, Debug)]
pub(super) struct SpecularImage {
    output: Output,
    factors: SpecularFactors,
    /// The diffuse map, whose texels lie on the same places of the surface.
    diffuse: Option<Arc<[u8]>>,
}

impl SpecularImage {
    pub fn decode(&self, specular: &[u8], usage: ImageUse) -> Result<Pixels, String> {
        let diffuse_usage = if self.output == Output::BaseColor { usage } else { ImageUse::Color };
        let diffuse = self.diffuse.as_ref().map(|bytes| decode_image(bytes, diffuse_usage)).transpose()?;
        let diffuse = diffuse.unwrap_or_else(|| Pixels::filled(1, [255; 4]));
        let specular = decode_image(specular, ImageUse::Color)?;
        let width = diffuse.width.max(specular.width);
        let height = diffuse.height.max(specular.height);
        let diffuse = diffuse.resized(width, height, diffuse_usage, Resampling::Clamp);
        let specular = specular.resized(width, height, ImageUse::Color, Resampling::Clamp);

        let srgb = TransferTable::of(Encoding::Srgb);
        let linear = |[r, g, b, a]: [u8; 4]| {
            let color = Vec3::from([r, g, b].map(|byte| srgb.decode[usize::from(byte)] as f32 / 65535.0));
            color.extend(f32::from(a) / 255.0)
        };
        let encoded = |value: f32| srgb.encode[(value * 65535.0 + 0.5) as usize];
        let byte = |value: f32| (value * 255.0 + 0.5) as u8;
        let convert = |(diffuse, specular): ([u8; 4], [u8; 4])| {
            let surface = SpecularFactors {
                diffuse: self.factors.diffuse * linear(diffuse),
                specular: self.factors.specular * linear(specular),
            };
            let ([r, g, b, _], metallic, roughness) = surface.converted();
            match self.output {
                Output::BaseColor => [encoded(r), encoded(g), encoded(b), diffuse[3]],
                Output::MetallicRoughness => [255, byte(roughness), byte(metallic), 255],
            }
        };
        Ok(Pixels { width, height, texels: diffuse.texels.into_iter().zip(specular.texels).map(convert).collect() })
    }
}

/// Converts the materials that have a specular-glossiness map. Those with equal maps and factors share their images.
#[derive(Default)]
pub(super) struct Converter {
    /// The index of each image that was made.
    made: HashMap<ImageKey, usize>,
}

/// The output, the indices of the specular-glossiness and the diffuse image, and the bits of the factors.
type ImageKey = (Output, usize, Option<usize>, [u32; 8]);

impl Converter {
    /// `material` has its diffuse map as base colour, and its specular-glossiness map as metallic-roughness.
    pub fn convert(
        &mut self,
        material: &mut ModelMaterial,
        mut factors: SpecularFactors,
        images: &mut Vec<ModelImage>,
    ) {
        material.roughness = 1.0;
        let Some(specular) = material.metallic_roughness_texture else { return };
        let diffuse = material.base_color_texture;
        // Metal is told from paint by both maps together, so their texels must pair up.
        let is_paired =
            |diffuse: TextureUse| diffuse.uv_transform == specular.uv_transform && images[diffuse.image].bytes.is_ok();
        let may_be_metal = factors.specular.xyz().max_element() > METAL_STARTS
            && images[specular.image].bytes.is_ok()
            && !specular.second_uvs
            && diffuse.is_none_or(is_paired);
        let [.., alpha] = material.base_color;
        if may_be_metal {
            let image = self.image(Output::BaseColor, specular, diffuse, factors, images);
            material.base_color_texture = Some(TextureUse { image, ..diffuse.unwrap_or(specular) });
            material.base_color = [1.0, 1.0, 1.0, alpha];
        } else {
            material.base_color = factors.diffuse.xyz().extend(alpha).into();
            factors = SpecularFactors { diffuse: Vec4::ONE, specular: Vec4::W * factors.specular.w };
        }
        let image = self.image(Output::MetallicRoughness, specular, diffuse.filter(|_| may_be_metal), factors, images);
        material.metallic_roughness_texture = Some(TextureUse { image, ..specular });
        material.metallic = 1.0;
    }

    fn image(
        &mut self,
        output: Output,
        specular: TextureUse,
        diffuse: Option<TextureUse>,
        factors: SpecularFactors,
        images: &mut Vec<ModelImage>,
    ) -> usize {
        let diffuse = diffuse.map(|texture| texture.image);
        let key = (output, specular.image, diffuse, bytemuck::cast([factors.diffuse, factors.specular]));
        *self.made.entry(key).or_insert_with(|| {
            let mut image = images[specular.image].clone();
            let diffuse = diffuse.map(|index| &images[index]);
            if let Some(diffuse) = diffuse {
                image.name = format!("{} with {}", diffuse.name, image.name);
            }
            let diffuse = diffuse.and_then(|diffuse| diffuse.bytes.clone().ok());
            images.push(ModelImage { conversion: Some(SpecularImage { output, factors, diffuse }), ..image });
            images.len() - 1
        })
    }
}
