//! Where a texture comes from, and loading it as a mip chain.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jarvig_core::internal::asset::ModelMaterials;
use jarvig_core::internal::text::printable;
use jarvig_core::internal::texture::{Channel, Encoding, ImageUse, Pixels, Resampling, decode_image_file, mip_chain};

use super::grid::{grid_pixels, srgb_texel};
use super::pools::{MipChain, pool_side};

/// A model's materials and images, compared by pointer.
#[derive(Clone)]
pub(super) struct ModelRef(pub Arc<ModelMaterials>);

impl PartialEq for ModelRef {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for ModelRef {}

impl Hash for ModelRef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Checker {
    Near,
    Far,
}

/// The roughness of a set that has no roughness map.
pub(super) const DEFAULT_ROUGHNESS: f32 = 0.5;
/// A set is drawn where its opacity is a half or more.
pub(super) const SET_CUTOFF: u8 = 128;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum TextureSource {
    Checker(Checker),
    Grid,
    File(PathBuf, ImageUse),
    /// A set's colour map, with its opacity map as alpha.
    Cutout(PathBuf, Channel),
    /// A set's occlusion, roughness and metalness maps, packed into one as glTF has them.
    Packed([Option<Channel>; 3]),
    ModelImage {
        model: ModelRef,
        image: usize,
        usage: ImageUse,
        resampling: Resampling,
    },
}

impl TextureSource {
    pub fn encoding(&self) -> Encoding {
        self.usage().encoding()
    }

    pub fn usage(&self) -> ImageUse {
        match *self {
            Self::Checker(_) | Self::Grid => ImageUse::Color,
            Self::Cutout(..) => ImageUse::Cutout(SET_CUTOFF),
            Self::Packed(_) => ImageUse::Data,
            Self::File(_, usage) | Self::ModelImage { usage, .. } => usage,
        }
    }

    /// A name for messages. It is not escaped.
    pub fn name(&self) -> String {
        match self {
            Self::Checker(_) => "a builtin checker".to_owned(),
            Self::Grid => "the measuring grid".to_owned(),
            Self::File(path, _) | Self::Cutout(path, _) => path.display().to_string(),
            Self::Packed(channels) => {
                let mut names: Vec<_> = channels.iter().flatten().map(|it| it.file.display().to_string()).collect();
                names.dedup();
                names.join(" with ")
            }
            Self::ModelImage { model, image, .. } => {
                model.0.images.get(*image).map(|it| it.name.clone()).unwrap_or_default()
            }
        }
    }

    /// The mip chain, at the size of a pool. An image that cannot be used adds a warning.
    pub fn load(&self, warnings: &mut Vec<String>) -> Option<MipChain> {
        let usage = self.usage();
        let (pixels, resampling) = match self {
            Self::Checker(checker) => (checker.pixels(), Resampling::Repeat),
            Self::Grid => (grid_pixels(), Resampling::Repeat),
            Self::File(path, _) => (read(path, usage, warnings)?, Resampling::Repeat),
            Self::Cutout(color, opacity) => (cut_out(color, opacity, warnings)?, Resampling::Repeat),
            Self::Packed(channels) => (pack(channels, warnings)?, Resampling::Repeat),
            Self::ModelImage { model, image, resampling, .. } => {
                let image = model.0.images.get(*image)?;
                match image.decode(usage) {
                    Ok(pixels) => (pixels, *resampling),
                    Err(cause) => {
                        warnings.push(unusable(&image.name, &cause));
                        return None;
                    }
                }
            }
        };
        let size = [pixels.width, pixels.height];
        Some(MipChain { mips: mip_chain(pixels, pool_side(size[0].max(size[1])), usage, resampling), size })
    }
}

impl Checker {
    fn pixels(self) -> Pixels {
        let colors = match self {
            Self::Near => [[0.85, 0.08, 0.08], [0.9, 0.85, 0.15]],
            Self::Far => [[0.15, 0.45, 0.85], [0.1, 0.75, 0.55]],
        };
        let texels = (0..64).map(|i| srgb_texel(colors[(i % 8 + i / 8) % 2])).collect();
        let side = pool_side(8);
        Pixels { width: 8, height: 8, texels }.resized(side, side, ImageUse::Color, Resampling::Repeat)
    }
}

pub(super) fn unusable(name: &str, cause: &str) -> String {
    format!("the image {} cannot be used, so a stand-in is drawn: {}", printable(name), printable(cause))
}

fn read(path: &Path, usage: ImageUse, warnings: &mut Vec<String>) -> Option<Pixels> {
    match decode_image_file(path, usage) {
        Ok(pixels) => Some(pixels),
        Err(cause) => {
            warnings.push(unusable(&path.to_string_lossy(), &cause));
            None
        }
    }
}

fn value_of(channel: &Channel, texel: [u8; 4]) -> u8 {
    if channel.is_inverted { 255 - texel[channel.index] } else { texel[channel.index] }
}

/// A size that loses no detail of any of the images.
fn common_size<'a>(images: impl IntoIterator<Item = &'a Pixels>) -> Option<[usize; 2]> {
    images.into_iter().map(|image| [image.width, image.height]).reduce(|[a, b], [c, d]| [a.max(c), b.max(d)])
}

/// If the opacity map is unusable, there are no holes.
fn cut_out(color: &Path, opacity: &Channel, warnings: &mut Vec<String>) -> Option<Pixels> {
    if opacity.file == color {
        return read(color, ImageUse::Cutout(SET_CUTOFF), warnings);
    }
    let color = read(color, ImageUse::Color, warnings)?;
    let usage = if opacity.index == 3 { ImageUse::Cutout(SET_CUTOFF) } else { ImageUse::Opacity };
    let mask = read(&opacity.file, usage, warnings).unwrap_or_else(|| Pixels::filled(1, [255; 4]));
    let [width, height] = common_size([&color, &mask])?;
    let mut color = color.resized(width, height, ImageUse::Color, Resampling::Repeat);
    let mask = mask.resized(width, height, ImageUse::Data, Resampling::Repeat);
    for (texel, mask) in color.texels.iter_mut().zip(mask.texels) {
        texel[3] = mask[3];
    }
    Some(color)
}

/// The maps may differ in size. One that is missing or unusable leaves its channel at the default.
fn pack(channels: &[Option<Channel>; 3], warnings: &mut Vec<String>) -> Option<Pixels> {
    let files: BTreeSet<&Path> = channels.iter().flatten().map(|channel| channel.file.as_path()).collect();
    let images: Vec<_> =
        files.into_iter().filter_map(|file| Some((file, read(file, ImageUse::Data, warnings)?))).collect();
    let [width, height] = common_size(images.iter().map(|(_, image)| image))?;
    let mut texels = vec![[255, (DEFAULT_ROUGHNESS * 255.0).round() as u8, 0, 255]; width * height];
    for (file, image) in images {
        let image = image.resized(width, height, ImageUse::Data, Resampling::Repeat);
        for (index, channel) in channels.iter().enumerate() {
            let Some(channel) = channel.as_ref().filter(|channel| channel.file == file) else { continue };
            for (texel, &stored) in texels.iter_mut().zip(&image.texels) {
                texel[index] = value_of(channel, stored);
            }
        }
    }
    Some(Pixels { width, height, texels })
}
