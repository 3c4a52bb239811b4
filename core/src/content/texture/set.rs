//! Choosing a texture set's maps from the images in its folder.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::map_name::{MapName, Reading, Role, Scalar};
use super::pixels::TEXTURE_SIDE;

/// The extensions that are read. Of two files of one map, the earlier here is used.
const READ_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "webp", "ktx2"];
/// Images that are worth a warning.
const OTHER_EXTENSIONS: [&str; 11] = ["avif", "bmp", "dds", "exr", "gif", "hdr", "ktx", "psd", "tga", "tif", "tiff"];
/// ambientCG's names. They outrank other names for the same map, so adding such a file changes nothing.
const FIRST_NAMES: [&str; 7] =
    ["color", "normalgl", "normaldx", "normal", "roughness", "metalness", "ambientocclusion"];

/// Which way a normal map's green channel points in the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GreenChannel {
    /// OpenGL and glTF.
    Up,
    /// DirectX.
    Down,
}

/// Where a map of one number for each texel is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    /// The image.
    pub file: PathBuf,
    /// From 0 for red to 3 for alpha.
    pub index: usize,
    /// Whether it holds one minus the value, as gloss does for roughness.
    pub is_inverted: bool,
}

/// A map that a set can have one of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Color,
    Emission,
    Normal(Option<GreenChannel>),
    /// Never gloss, which fills the slot of roughness.
    Scalar(Scalar),
}

pub(super) struct SetImage {
    pub path: PathBuf,
    pub name: MapName,
    pub reading: Option<Reading>,
    /// Its place in [`READ_EXTENSIONS`].
    pub format: Option<usize>,
}

impl SetImage {
    pub fn slots(&self) -> Vec<Slot> {
        match self.reading.as_ref().map(|reading| reading.role) {
            Some(Role::Color) => vec![Slot::Color],
            Some(Role::ColorAndOpacity) => vec![Slot::Color, Slot::Scalar(Scalar::Opacity)],
            Some(Role::Emission) => vec![Slot::Emission],
            Some(Role::Normal(green)) => vec![Slot::Normal(green)],
            Some(Role::Scalars(held)) => held.iter().map(|&(scalar, _)| Slot::Scalar(drawn_as(scalar))).collect(),
            Some(Role::Unsupported(_) | Role::Preview) | None => Vec::new(),
        }
    }

    pub fn material(&self) -> Option<&str> {
        self.reading.as_ref().map(|reading| reading.material.as_str())
    }

    fn has_first_name(&self) -> bool {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        FIRST_NAMES.contains(&stem.rsplit('_').next().unwrap_or_default())
    }
}

fn drawn_as(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Gloss { Scalar::Roughness } else { scalar }
}

/// The images in a set's folder, and which of them holds each map.
pub struct TextureSet {
    /// Sorted by path.
    pub(super) images: Vec<SetImage>,
    /// What its colour map's name calls it. Another material's maps may lie in the same folder.
    material: Option<String>,
    /// Indices in `images`.
    chosen: HashMap<Slot, usize>,
}

impl TextureSet {
    /// Lists a set's images. It opens none of them.
    pub fn open(folder: &Path) -> io::Result<Self> {
        let paths = images_in(folder, 2)?;
        let names: Vec<MapName> =
            paths.iter().map(|path| MapName::new(&path.file_stem().unwrap_or_default().to_string_lossy())).collect();
        let with_letters = names.iter().any(MapName::ends_in_n);
        let mut readings = agreeing(names.iter().map(|name| name.readings(with_letters)).collect());
        mark_previews(&names, &mut readings);
        let image = |((path, name), reading): ((PathBuf, _), _)| {
            let format = extension_among(&path, &READ_EXTENSIONS);
            SetImage { path, name, reading, format }
        };
        let images = paths.into_iter().zip(names).zip(readings).map(image).collect();
        let mut set = Self { images, material: None, chosen: HashMap::default() };
        // The colour map names the material, and that decides between the others.
        set.chosen = set.choose();
        set.material = set.chosen(Slot::Color).and_then(SetImage::material).map(str::to_owned);
        set.chosen = set.choose();
        Ok(set)
    }

    /// Its colour map, without which it cannot be drawn.
    pub fn color(&self) -> Option<PathBuf> {
        self.chosen(Slot::Color).map(|image| image.path.clone())
    }

    /// The map of the light that it gives off.
    pub fn emission(&self) -> Option<PathBuf> {
        self.chosen(Slot::Emission).map(|image| image.path.clone())
    }

    /// The normal map and the direction of its green channel, which the file's name gives. The material's convention
    /// chooses between a GL and a DX file, and applies to a file that is only called `Normal`.
    pub fn normal(&self, convention: GreenChannel) -> Option<(PathBuf, GreenChannel)> {
        let other = if convention == GreenChannel::Up { GreenChannel::Down } else { GreenChannel::Up };
        let choices = [Some(convention), Some(other), None].into_iter();
        let found = choices.filter_map(|green| Some((self.chosen(Slot::Normal(green))?, green.unwrap_or(convention))));
        let (image, green) = found.min_by_key(|(image, _)| self.is_of_another_material(image))?;
        Some((image.path.clone(), green))
    }

    /// Occlusion, roughness and metalness, in the order in which glTF packs them.
    pub fn surface(&self) -> [Option<Channel>; 3] {
        [Scalar::Occlusion, Scalar::Roughness, Scalar::Metalness].map(|scalar| self.channel(scalar))
    }

    /// The map that cuts holes in it.
    pub fn opacity(&self) -> Option<Channel> {
        self.channel(Scalar::Opacity)
    }

    fn channel(&self, wanted: Scalar) -> Option<Channel> {
        let image = self.chosen(Slot::Scalar(wanted))?;
        let (scalar, index) = match image.reading.as_ref()?.role {
            Role::Scalars(held) => *held.iter().find(|(scalar, _)| drawn_as(*scalar) == wanted)?,
            _ => (wanted, 3),
        };
        Some(Channel { file: image.path.clone(), index, is_inverted: scalar != wanted })
    }

    pub(super) fn is_of_another_material(&self, image: &SetImage) -> bool {
        self.material.is_some() && image.material() != self.material.as_deref()
    }

    pub(super) fn chosen(&self, slot: Slot) -> Option<&SetImage> {
        self.chosen.get(&slot).map(|&index| &self.images[index])
    }

    fn choose(&self) -> HashMap<Slot, usize> {
        let mut ranked: Vec<_> = self.images.iter().enumerate().filter(|(_, image)| image.format.is_some()).collect();
        ranked.sort_by_cached_key(|&(_, image)| {
            let is_gloss = matches!(image.reading, Some(Reading { role: Role::Scalars([(Scalar::Gloss, _)]), .. }));
            (
                self.is_of_another_material(image),
                !image.has_first_name(),
                image.path.components().count(),
                (image.slots().len(), is_gloss),
                resolution_rank(image.name.side),
                image.format,
                Reverse(&image.path),
            )
        });
        let colors = self.images.iter().filter(|image| image.slots().contains(&Slot::Color));
        let materials: HashSet<_> = colors.map(SetImage::material).collect();
        let mut chosen = HashMap::default();
        for (index, image) in ranked {
            // Another material's holes or glow would be worse than none.
            let is_foreign = self.is_of_another_material(image) && materials.contains(&image.material());
            let is_allowed =
                |slot: &Slot| !is_foreign || !matches!(slot, Slot::Emission | Slot::Scalar(Scalar::Opacity));
            for slot in image.slots().into_iter().filter(is_allowed) {
                chosen.entry(slot).or_insert(index);
            }
        }
        chosen
    }
}

/// The lowest is the best: the smallest that is at least [`TEXTURE_SIDE`], or else the largest.
pub fn resolution_rank(side: Option<u32>) -> (u32, u32) {
    let side = side.unwrap_or(TEXTURE_SIDE);
    (TEXTURE_SIDE.saturating_sub(side), side)
}

/// Of each name's readings, the one whose material most of the other names have too.
fn agreeing(readings: Vec<Vec<Reading>>) -> Vec<Option<Reading>> {
    // In a tie, a material with a colour map wins: `Rain_Coat_Normal` is no map of a clear coat.
    let mut votes: HashMap<String, (usize, bool)> = HashMap::default();
    for reading in readings.iter().flatten() {
        let (count, has_color) = votes.entry(reading.material.clone()).or_default();
        *count += 1;
        *has_color |= reading.role == Role::Color;
    }
    let rank = |reading: &Reading| Reverse(votes[&reading.material]);
    readings.into_iter().map(|choices| choices.into_iter().min_by_key(rank)).collect()
}

/// A download's picture of a material is named as the material is. `PaintedMetal004` is no map of metalness.
fn mark_previews(names: &[MapName], readings: &mut [Option<Reading>]) {
    let colors = readings.iter().flatten().filter(|reading| reading.role == Role::Color);
    let materials: HashSet<String> = colors.map(|reading| reading.material.clone()).collect();
    for (material, reading) in names.iter().map(MapName::whole).zip(readings) {
        if materials.contains(&material) && reading.as_ref().is_none_or(|reading| reading.role != Role::Color) {
            *reading = Some(Reading { material, role: Role::Preview });
        }
    }
}

/// Every image that belongs to the set in `folder`, used or not, sorted.
pub fn texture_set_files(folder: &Path) -> Vec<PathBuf> {
    images_in(folder, 2).unwrap_or_default()
}

/// The images in a folder and in its `textures`. A folder that holds only another, as unzipping often leaves, stands
/// for that one, up to `depth` times.
fn images_in(folder: &Path, depth: usize) -> io::Result<Vec<PathBuf>> {
    let is_hidden = |name: &str| name.starts_with('.') || name == "__MACOSX";
    let entries = std::fs::read_dir(folder)?.flatten().filter(|entry| !is_hidden(&entry.file_name().to_string_lossy()));
    let (folders, mut images): (Vec<_>, Vec<_>) = entries.map(|entry| entry.path()).partition(|path| path.is_dir());
    images
        .retain(|path| extension_among(path, &READ_EXTENSIONS).or(extension_among(path, &OTHER_EXTENSIONS)).is_some());
    let is_wrapper = images.is_empty() && folders.len() == 1;
    for inner in folders.iter().filter(|_| depth > 0) {
        if is_wrapper || inner.file_name().is_some_and(|name| name.eq_ignore_ascii_case("textures")) {
            images.extend(images_in(inner, depth - 1).unwrap_or_default());
        }
    }
    images.sort();
    Ok(images)
}

fn extension_among(path: &Path, extensions: &[&str]) -> Option<usize> {
    extensions.iter().position(|known| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(known)))
}
