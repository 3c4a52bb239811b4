//! An imported model as the renderer takes it: triangles by material, materials and images.

use std::sync::Arc;

use super::{AssetError, ModelFile};
use crate::content::geometry::{Bounds, MeshData};

/// A whole model.
#[derive(Clone, Debug)]
pub struct Model {
    /// Its triangles; never empty.
    pub parts: Vec<ModelPart>,
    /// Its materials and images.
    pub look: ModelMaterials,
}

impl Model {
    /// The model in a file that has been read.
    pub fn of(file: &ModelFile) -> Result<Self, AssetError> {
        Ok(Self { parts: file.parts()?, look: file.look() })
    }

    /// How many triangles all parts have.
    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.mesh.triangle_count()).sum()
    }

    /// The box around all parts.
    pub fn bounds(&self) -> Bounds {
        self.parts.iter().map(|part| part.mesh.bounds()).reduce(Bounds::union).unwrap_or_default()
    }
}

/// The triangles that share a material.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelPart {
    /// With node transforms applied.
    pub mesh: MeshData,
    /// An index into [`ModelMaterials::materials`].
    pub material: usize,
}

/// All of a model but its geometry.
#[derive(Clone, Debug, Default)]
pub struct ModelMaterials {
    /// The file's materials, and then the one for primitives that name none.
    pub materials: Vec<ModelMaterial>,
    /// The images that the materials use.
    pub images: Vec<ModelImage>,
    /// What the file holds that is left out or replaced.
    pub warnings: Vec<String>,
}

/// An image, still encoded.
#[derive(Clone, Debug)]
pub struct ModelImage {
    /// What to call it in a message.
    pub name: String,
    /// The content of a PNG or JPEG file, or why there is none.
    pub bytes: Result<Arc<[u8]>, String>,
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
    /// What alpha does.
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
    /// Occlusion in red.
    pub occlusion_texture: Option<TextureUse>,
    /// sRGB colour.
    pub emissive_texture: Option<TextureUse>,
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

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface has holes where alpha is below this.
    Mask(f32),
    /// The surface is mixed with what lies behind it.
    Blend,
}

/// How a material samples an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureUse {
    /// An index into [`ModelMaterials::images`].
    pub image: usize,
    /// The rows of the matrix that takes the mesh's (u, v, 1) to the image's (u, v).
    pub uv_transform: [[f32; 3]; 2],
    /// Along U and along V.
    pub wrap: [Wrap; 2],
    /// Whether texels stay square when magnified.
    pub nearest: bool,
}

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// Its reflection.
    Mirror,
    /// The edge's colour.
    Clamp,
}
