//! Reading all of a model's materials with their textures and images, and warning of unsupported features.

use std::sync::Arc;

use foldhash::HashMap;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{Image, Index};

use super::container::SUPPORTED_EXTENSIONS;
use super::error::GltfError;
use super::material::{self, TextureReference};
use super::uri::Uri;
use super::{ModelFile, ModelImage, ModelMaterial, ModelMaterials, TextureUse, Wrap, primitive};

pub(super) fn read(file: &ModelFile) -> ModelMaterials {
    let output = ModelMaterials { warnings: unsupported_feature_warnings(file), ..ModelMaterials::default() };
    let mut reader = MaterialReader { file, output, image_indices: HashMap::default() };
    for (index, source) in file.root.materials.iter().enumerate() {
        let uv_set = material::required_attributes(file, index).uv_set;
        let [base_color_texture, metallic_roughness_texture, normal_texture, emissive_texture, occlusion_texture] =
            material::texture_references(source).map(|reference| match reader.texture(&reference?, uv_set) {
                Ok(texture) => Some(texture),
                Err(error) => {
                    reader.output.warnings.push(format!("material {index} loses a texture: {}", error.cause));
                    None
                }
            });
        reader.output.materials.push(ModelMaterial {
            base_color_texture,
            metallic_roughness_texture,
            normal_texture,
            occlusion_texture,
            emissive_texture,
            ..material::factors(source)
        });
    }
    // The last material is for primitives that name none.
    reader.output.materials.push(ModelMaterial::default());
    reader.output
}

struct MaterialReader<'a> {
    file: &'a ModelFile,
    output: ModelMaterials,
    /// The index in `output.images` of each glTF image that has been read.
    image_indices: HashMap<Index<Image>, usize>,
}

impl MaterialReader<'_> {
    fn texture(&mut self, reference: &TextureReference, uv_set: u32) -> Result<TextureUse, GltfError> {
        if reference.uv_set != uv_set {
            return Err(GltfError::malformed(format!("it needs a second set of UVs (TEXCOORD_{})", reference.uv_set)));
        }
        let texture = self.file.get(reference.texture, "texture")?;
        let sampler = texture.sampler.map(|index| self.file.get(index, "sampler")).transpose()?;
        let wrap = |mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        Ok(TextureUse {
            image: self.image(texture.source)?,
            uv_transform: reference.uv_transform,
            wrap: sampler.map_or([Wrap::Repeat; 2], |sampler| [wrap(sampler.wrap_s), wrap(sampler.wrap_t)]),
            nearest: sampler.is_some_and(|sampler| sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest))),
        })
    }

    /// Reads an image on its first use, and returns its index in `output.images`.
    fn image(&mut self, index: Index<Image>) -> Result<usize, GltfError> {
        if let Some(&known) = self.image_indices.get(&index) {
            return Ok(known);
        }
        let image = self.file.get(index, "image")?;
        let file_name = image.uri.as_ref().filter(|uri| !uri.starts_with("data:"));
        let name = file_name.or(image.name.as_ref()).cloned().unwrap_or_else(|| format!("image {index}"));
        let bytes = image_bytes(self.file, image).map_err(|error| error.cause);
        if let Err(cause) = &bytes {
            self.output.warnings.push(format!("image {index} gets a stand-in: {cause}"));
        }
        self.image_indices.insert(index, self.output.images.len());
        self.output.images.push(ModelImage { name, bytes });
        Ok(self.output.images.len() - 1)
    }
}

fn image_bytes(file: &ModelFile, image: &Image) -> Result<Arc<[u8]>, GltfError> {
    let bytes: Arc<[u8]> = match (&image.uri, image.buffer_view) {
        (Some(uri), _) => Uri::parse(uri, file.folder())?.read(file.folder())?.into(),
        (None, Some(view)) => file.view(view)?.0.into(),
        (None, None) => return Err(GltfError::malformed("it has no data")),
    };
    match bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xFF\xD8") {
        true => Ok(bytes),
        false => Err(GltfError::malformed("it is neither PNG nor JPEG")),
    }
}

fn unsupported_feature_warnings(file: &ModelFile) -> Vec<String> {
    let root = &file.root;
    let primitives = || root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let is_animated =
        !root.animations.is_empty() || !root.skins.is_empty() || primitives().any(|one| one.targets.is_some());
    let mut warnings = Vec::new();
    if is_animated {
        warnings.push("animations, skins and morph targets are left out: the model keeps its rest shape".to_owned());
    }
    if !primitives().all(primitive::has_faces) {
        warnings.push("points and lines are left out".to_owned());
    }
    for extension in root.extensions_used.iter().filter(|extension| !SUPPORTED_EXTENSIONS.contains(&extension.as_str()))
    {
        warnings.push(match extension.as_str() {
            "KHR_materials_transmission" => format!("{extension} is drawn as plain transparency"),
            _ => format!("the optional extension {extension} is ignored"),
        });
    }
    warnings
}
