//! Where a texture comes from, and loading it as a mip chain.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jarvig_core::internal::asset::ModelMaterials;
use jarvig_core::internal::text::printable;

use super::decode;
use super::grid::grid_pixels;
use super::pixels::{Encoding, Pixels, Resampling, srgb_texel};
use super::pools::pool_side;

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

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum TextureSource {
    Checker(Checker),
    Grid,
    File(PathBuf, Encoding),
    /// A set's occlusion, roughness and metalness maps, packed into one as glTF has them.
    Packed([Option<PathBuf>; 3]),
    ModelImage {
        model: ModelRef,
        image: usize,
        encoding: Encoding,
        resampling: Resampling,
    },
}

impl TextureSource {
    pub fn encoding(&self) -> Encoding {
        match *self {
            Self::Checker(_) | Self::Grid => Encoding::Srgb,
            Self::Packed(_) => Encoding::Linear,
            Self::File(_, encoding) | Self::ModelImage { encoding, .. } => encoding,
        }
    }

    /// A name for messages. It is not escaped.
    pub fn name(&self) -> String {
        match self {
            Self::Checker(_) => "a builtin checker".to_owned(),
            Self::Grid => "the measuring grid".to_owned(),
            Self::File(path, _) => path.display().to_string(),
            Self::Packed(paths) => {
                paths.iter().flatten().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" with ")
            }
            Self::ModelImage { model, image, .. } => {
                model.0.images.get(*image).map(|it| it.name.clone()).unwrap_or_default()
            }
        }
    }

    /// The mip chain, at the size of a pool. An image that cannot be used adds a warning.
    pub fn load(&self, warnings: &mut Vec<String>) -> Option<Vec<Pixels>> {
        let (pixels, resampling) = match self {
            Self::Checker(checker) => (checker.pixels(), Resampling::Repeat),
            Self::Grid => (grid_pixels(), Resampling::Repeat),
            Self::File(path, _) => (read(path, warnings)?, Resampling::Repeat),
            Self::Packed(paths) => (pack(paths, warnings)?, Resampling::Repeat),
            Self::ModelImage { model, image, resampling, .. } => {
                let image = model.0.images.get(*image)?;
                match image.bytes.clone().and_then(|bytes| decode::bytes(&bytes)) {
                    Ok(pixels) => (pixels, *resampling),
                    Err(cause) => {
                        warnings.push(unusable(&image.name, &cause));
                        return None;
                    }
                }
            }
        };
        Some(fitted(pixels, self.encoding(), resampling).with_mips(self.encoding()))
    }
}

impl Checker {
    fn pixels(self) -> Pixels {
        let colors = match self {
            Self::Near => [[0.85, 0.08, 0.08], [0.9, 0.85, 0.15]],
            Self::Far => [[0.15, 0.45, 0.85], [0.1, 0.75, 0.55]],
        };
        Pixels { width: 8, height: 8, texels: (0..64).map(|i| srgb_texel(colors[(i % 8 + i / 8) % 2])).collect() }
    }
}

pub(super) fn unusable(name: &str, cause: &str) -> String {
    format!("the image {} cannot be used, so a stand-in is drawn: {}", printable(name), printable(cause))
}

fn read(path: &Path, warnings: &mut Vec<String>) -> Option<Pixels> {
    match decode::file(path) {
        Ok(pixels) => Some(pixels),
        Err(cause) => {
            warnings.push(unusable(&path.to_string_lossy(), &cause));
            None
        }
    }
}

fn fitted(pixels: Pixels, encoding: Encoding, resampling: Resampling) -> Pixels {
    let side = pool_side(pixels.width.max(pixels.height));
    pixels.squared(side, encoding, resampling)
}

/// The maps may differ in size. One that is missing or unusable leaves its channel at the default.
fn pack(paths: &[Option<PathBuf>; 3], warnings: &mut Vec<String>) -> Option<Pixels> {
    let maps = paths.each_ref().map(|path| {
        let pixels = read(path.as_ref()?, warnings)?;
        Some(fitted(pixels, Encoding::Linear, Resampling::Repeat))
    });
    let side = maps.iter().flatten().map(|map| map.width).max()?;
    let mut packed = Pixels::filled(side, [255, (DEFAULT_ROUGHNESS * 255.0).round() as u8, 0, 255]);
    for (channel, map) in maps.into_iter().enumerate() {
        let Some(map) = map else { continue };
        let map = map.squared(side, Encoding::Linear, Resampling::Repeat);
        for (texel, grey) in packed.texels.iter_mut().zip(map.texels) {
            texel[channel] = grey[0];
        }
    }
    Some(packed)
}
