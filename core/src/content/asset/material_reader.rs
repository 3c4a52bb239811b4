//! Reading all of a model's materials with their textures and images, and warning of unsupported features.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{Buffer, Image, Index, Material, Texture};

use super::budget::Budget;
use super::error::GltfError;
use super::material::{self, RequiredAttributes, TextureReference};
use super::specular::{Converter, SpecularFactors};
use super::uri::Uri;
use super::{ModelFile, ModelImage, ModelMaterial, ModelMaterials, TextureUse, Wrap, extensions, primitive};
use crate::content::texture::check_image;

/// The source that the gltf crate gives a texture that has none.
const NO_SOURCE: usize = u32::MAX as usize;

pub(super) fn read(file: &ModelFile) -> ModelMaterials {
    let output = ModelMaterials { warnings: unsupported_feature_warnings(file), ..ModelMaterials::default() };
    let mut reader = MaterialReader {
        file,
        output,
        image_indices: HashMap::default(),
        stored: HashMap::default(),
        budget: Budget::new(file.limits.decoded_bytes),
        converter: Converter::default(),
    };
    for (index, source) in file.root.materials.iter().enumerate() {
        let material = reader.material(index, source);
        reader.output.materials.push(material);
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
    /// The same, by where the bytes lie: exporters list an image again for each material that uses it.
    stored: HashMap<Storage, usize>,
    /// Views may overlap, so the images can be much larger together than the file.
    budget: Budget,
    converter: Converter,
}

#[derive(PartialEq, Eq, Hash)]
enum Storage {
    File(PathBuf),
    /// A buffer, an offset and a length.
    Range(Index<Buffer>, u64, u64),
}

impl Storage {
    fn of(file: &ModelFile, image: &Image) -> Option<Self> {
        let Some(uri) = &image.uri else {
            let view = file.root.get(image.buffer_view?)?;
            return Some(Self::Range(view.buffer, view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0));
        };
        match Uri::parse(uri, file.folder()).ok()? {
            Uri::SideFile(path) => Some(Self::File(path)),
            Uri::Embedded(_) => None,
        }
    }
}

impl MaterialReader<'_> {
    fn material(&mut self, index: usize, source: &Material) -> ModelMaterial {
        let attributes = material::required_attributes(self.file, index);
        let references = material::texture_references(source);
        let [_, names_finish, _, names_emissive, _] = references.each_ref().map(Option::is_some);
        let [base_color_texture, metallic_roughness_texture, normal_texture, emissive_texture, occlusion_texture] =
            references.map(|reference| match self.texture(&reference?, attributes) {
                Ok(texture) => Some(texture),
                Err(error) => {
                    self.output.warnings.push(format!("material {index} loses a texture: {}", error.cause));
                    None
                }
            });
        let mut material = ModelMaterial {
            base_color_texture,
            metallic_roughness_texture,
            normal_texture,
            occlusion_texture,
            emissive_texture,
            ..material::factors(source)
        };
        // These factors are usually 1, to pass on the texture. Alone, they would make the whole surface metal or glow.
        if names_finish && metallic_roughness_texture.is_none() {
            material.metallic = 0.0;
        }
        if let Some(surface) = material::specular_glossiness(source).filter(|_| names_finish) {
            self.converter.convert(&mut material, SpecularFactors::of(surface), &mut self.output.images);
        }
        if names_emissive && emissive_texture.is_none() {
            material.emissive = [0.0; 3];
        }
        material
    }

    fn texture(&mut self, reference: &TextureReference, sets: RequiredAttributes) -> Result<TextureUse, GltfError> {
        if !sets.has_set(reference.uv_set) {
            return Err(GltfError::malformed(format!("it needs a third set of UVs (TEXCOORD_{})", reference.uv_set)));
        }
        let texture = self.file.get(reference.texture, "texture")?;
        let sampler = texture.sampler.map(|index| self.file.get(index, "sampler")).transpose()?;
        let wrap = |mode| match mode {
            Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
            Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        Ok(TextureUse {
            image: self.source(texture)?,
            second_uvs: reference.uv_set != sets.uv_set,
            uv_transform: reference.uv_transform,
            wrap: sampler.map_or([Wrap::Repeat; 2], |sampler| [wrap(sampler.wrap_s), wrap(sampler.wrap_t)]),
            nearest: sampler.is_some_and(|sampler| sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest))),
        })
    }

    /// The first of a texture's images that can be read, or else the last: the plain one stands behind the extensions'.
    fn source(&mut self, texture: &Texture) -> Result<usize, GltfError> {
        let of_extension =
            |name| u32::try_from(texture.extensions.as_ref()?.others.get(name)?["source"].as_u64()?).ok();
        let preferred = extensions::IMAGE_SOURCES.into_iter().filter_map(of_extension).map(Index::new);
        let mut chosen = Err(GltfError::malformed("it has no image in PNG, JPEG, WebP or KTX2"));
        let mut sources = preferred.chain([texture.source]).filter(|index| index.value() != NO_SOURCE).peekable();
        while let Some(index) = sources.next() {
            chosen = self.image(index, sources.peek().is_some());
            if chosen.as_ref().is_ok_and(|&image| self.output.images[image].bytes.is_ok()) {
                break;
            }
        }
        chosen
    }

    /// Reads an image on its first use, and returns its index in `output.images`.
    fn image(&mut self, index: Index<Image>, has_fallback: bool) -> Result<usize, GltfError> {
        if let Some(&known) = self.image_indices.get(&index) {
            return Ok(known);
        }
        let image = self.file.get(index, "image")?;
        let storage = Storage::of(self.file, image);
        if let Some(&known) = storage.as_ref().and_then(|storage| self.stored.get(storage)) {
            self.image_indices.insert(index, known);
            return Ok(known);
        }
        let file_name = image.uri.as_ref().filter(|_| storage.is_some());
        let name = file_name.or(image.name.as_ref()).cloned().unwrap_or_else(|| format!("image {index}"));
        let bytes = image_bytes(self.file, image, &self.budget).map_err(|error| error.cause);
        if let Err(cause) = &bytes {
            let outcome = if has_fallback { "is replaced by its fallback" } else { "gets a stand-in" };
            self.output.warnings.push(format!("image {index} {outcome}: {cause}"));
        }
        self.image_indices.insert(index, self.output.images.len());
        self.stored.extend(storage.map(|storage| (storage, self.output.images.len())));
        self.output.images.push(ModelImage { name, bytes, conversion: None });
        Ok(self.output.images.len() - 1)
    }
}

fn image_bytes(file: &ModelFile, image: &Image, budget: &Budget) -> Result<Arc<[u8]>, GltfError> {
    let bytes: Cow<[u8]> = match (&image.uri, image.buffer_view) {
        (Some(uri), _) => Uri::parse(uri, file.folder())?.read(file.folder())?.into(),
        (None, Some(view)) => file.view(view)?.0.into(),
        (None, None) => return Err(GltfError::malformed("it has no data")),
    };
    check_image(&bytes).map_err(GltfError::malformed)?;
    budget.spend(bytes.len() as u64)?;
    Ok(bytes.into())
}

fn unsupported_feature_warnings(file: &ModelFile) -> Vec<String> {
    let root = &file.root;
    let primitives = || root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut warnings = Vec::new();
    if !root.animations.is_empty() {
        warnings.push("animations are left out: the model keeps its resting shape".to_owned());
    } else if !root.skins.is_empty() || primitives().any(|one| one.targets.as_ref().is_some_and(|it| !it.is_empty())) {
        warnings.push("skins and morph targets do not move: the model keeps its resting shape".to_owned());
    }
    if !primitives().all(primitive::has_faces) {
        warnings.push("points and lines are left out".to_owned());
    }
    warnings.extend(extensions::warnings(root));
    warnings
}
