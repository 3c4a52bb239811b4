//! An imported model as the renderer takes it: triangles by material, materials and images.

use std::sync::Arc;

use glam::DAffine3;

use super::specular::SpecularImage;
use super::{AssetError, ModelFile};
use crate::content::geometry::{Bounds, MeshData};
use crate::content::texture::{ImageUse, Pixels, decode_image};

/// A whole model.
#[derive(Clone, Debug)]
pub struct Model {
    /// Its triangles; never empty.
    pub parts: Vec<ModelPart>,
    /// Its materials and images.
    pub materials: ModelMaterials,
}

impl Model {
    /// Reads the geometry and materials of an open file.
    pub fn of(file: &ModelFile) -> Result<Self, AssetError> {
        Self::of_piece(file, None, DAffine3::IDENTITY)
    }

    /// As [`Self::of`], with the triangles that [`ModelFile::parts_of`] gives.
    pub fn of_piece(file: &ModelFile, node: Option<u32>, transform: DAffine3) -> Result<Self, AssetError> {
        let parts = file.parts_of(node, transform)?;
        let mut materials = file.materials();
        if node.is_none() {
            materials.warnings.extend(file.flattening_warnings());
        }
        Ok(Self { parts, materials })
    }

    /// How many triangles all parts have.
    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.mesh.triangle_count()).sum()
    }

    /// The AABB of all parts.
    pub fn bounds(&self) -> Bounds {
        self.parts.iter().map(|part| part.mesh.bounds()).reduce(Bounds::union).unwrap_or_default()
    }
}

/// The triangles that share a material.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelPart {
    /// The triangles, with node transforms applied.
    pub mesh: MeshData,
    /// An index into [`ModelMaterials::materials`].
    pub material: usize,
}

/// A model's materials and images, with the warnings from reading them.
#[derive(Clone, Debug, Default)]
pub struct ModelMaterials {
    /// The file's materials, and then the one for primitives that name none.
    pub materials: Vec<ModelMaterial>,
    /// The images that the materials use.
    pub images: Vec<ModelImage>,
    /// Messages about the parts of the file that were left out or replaced.
    pub warnings: Vec<String>,
}

/// An image, still encoded.
#[derive(Clone, Debug)]
pub struct ModelImage {
    /// The image's name in messages.
    pub name: String,
    /// The content of a PNG, JPEG, WebP or KTX2 file, or why there is none.
    pub bytes: Result<Arc<[u8]>, String>,
    /// If it is there, `bytes` are a specular-glossiness map from which this image is worked out.
    pub(super) conversion: Option<SpecularImage>,
}

impl ModelImage {
    /// The image's texels, or why there are none.
    pub fn decode(&self, usage: ImageUse) -> Result<Pixels, String> {
        let bytes = self.bytes.clone()?;
        match &self.conversion {
            Some(conversion) => conversion.decode(&bytes, usage),
            None => decode_image(&bytes, usage),
        }
    }
}

/// A glTF metallic-roughness material. Each factor multiplies its texture.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelMaterial {
    /// As in the file; may be empty.
    pub name: String,
    /// Linear colour and alpha.
    pub base_color: [f32; 4],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Radiance, with the emissive strength applied.
    pub emissive: [f32; 3],
    /// Multiplies the normal map's X and Y.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// How alpha is used.
    pub alpha: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether the base colour is shown as it is, without light.
    pub unlit: bool,
    /// sRGB colour, and alpha.
    pub base_color_texture: Option<TextureUse>,
    /// Roughness in green, metallic in blue.
    pub metallic_roughness_texture: Option<TextureUse>,
    /// Tangent-space normals; green leans towards the top of the image.
    pub normal_texture: Option<TextureUse>,
    /// Ambient occlusion in red.
    pub occlusion_texture: Option<TextureUse>,
    /// sRGB colour.
    pub emissive_texture: Option<TextureUse>,
}

impl ModelMaterial {
    /// Whether any of its textures is laid by its part's second UVs.
    pub fn has_second_uvs(&self) -> bool {
        let textures =
            [self.metallic_roughness_texture, self.normal_texture, self.occlusion_texture, self.emissive_texture];
        textures.into_iter().flatten().any(|texture| texture.second_uvs)
    }
}

impl Default for ModelMaterial {
    /// Matte white. glTF's own default is a rough metal, which makes an unpainted model look broken.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: [1.0; 4],
            metallic: 0.0,
            roughness: 1.0,
            emissive: [0.0; 3],
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive_texture: None,
        }
    }
}

/// How a material's alpha is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    Opaque,
    /// Alpha testing: the surface has holes where alpha is below this cutoff.
    Mask(f32),
    /// The surface is blended with what is behind it.
    Blend,
}

/// How a material samples an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureUse {
    /// An index into [`ModelMaterials::images`].
    pub image: usize,
    /// Whether it is laid by the part's second UVs. A base colour texture never is.
    pub second_uvs: bool,
    /// The rows of the matrix that takes the mesh's (u, v, 1) to the image's (u, v).
    pub uv_transform: [[f32; 3]; 2],
    /// The wrap modes along U and V.
    pub wrap: [Wrap; 2],
    /// Whether magnification uses nearest-neighbour filtering.
    pub nearest: bool,
}

/// A texture's wrap mode: how UVs outside the image are sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The image repeats.
    Repeat,
    /// The image repeats, and every other copy is mirrored.
    Mirror,
    /// The texels at the edge are extended.
    Clamp,
}
