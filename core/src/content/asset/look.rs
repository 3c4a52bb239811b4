//! Gathers a model's materials and images, and lists what it leaves out.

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
    let look = ModelMaterials { warnings: left_out(file), ..ModelMaterials::default() };
    let mut reader = MaterialReader { file, look, image_places: HashMap::default() };
    for (slot, source) in file.root.materials.iter().enumerate() {
        let uv_set = material::needs(file, slot).uv_set;
        let [base_color_texture, metallic_roughness_texture, normal_texture, emissive_texture, occlusion_texture] =
            material::texture_references(source).map(|reference| {
                let used = reader.texture(&reference?, uv_set);
                used.map_err(|fault| {
                    reader.look.warnings.push(format!("material {slot} loses a texture: {}", fault.cause))
                })
                .ok()
            });
        reader.look.materials.push(ModelMaterial {
            base_color_texture,
            metallic_roughness_texture,
            normal_texture,
            occlusion_texture,
            emissive_texture,
            ..material::factors(source)
        });
    }
    reader.look.materials.push(ModelMaterial::default());
    reader.look
}

struct MaterialReader<'a> {
    file: &'a ModelFile,
    look: ModelMaterials,
    image_places: HashMap<Index<Image>, usize>,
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

    fn image(&mut self, index: Index<Image>) -> Result<usize, GltfError> {
        if let Some(&place) = self.image_places.get(&index) {
            return Ok(place);
        }
        let image = self.file.get(index, "image")?;
        let file_name = image.uri.as_ref().filter(|uri| !uri.starts_with("data:"));
        let name = file_name.or(image.name.as_ref()).cloned().unwrap_or_else(|| format!("image {index}"));
        let bytes = image_bytes(self.file, image).map_err(|fault| fault.cause);
        if let Err(cause) = &bytes {
            self.look.warnings.push(format!("image {index} gets a stand-in: {cause}"));
        }
        self.image_places.insert(index, self.look.images.len());
        self.look.images.push(ModelImage { name, bytes });
        Ok(self.look.images.len() - 1)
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

fn left_out(file: &ModelFile) -> Vec<String> {
    let root = &file.root;
    let primitives = || root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let moves = !root.animations.is_empty() || !root.skins.is_empty() || primitives().any(|one| one.targets.is_some());
    let mut warnings = Vec::new();
    if moves {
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
