//! Textures on the device: one array for each size and encoding, since lavapipe cannot index descriptors.

use glam::Vec4;
use jarvig_core::internal::texture::{Encoding, Pixels, TEXTURE_SIDE};
use vulkano::format::Format;

use crate::error::{RenderError, Result};
use crate::gpu::{Gpu, Image, ImageSpec, Recorder, Sampler};

const SIDES: [usize; 4] = [128, 512, 1024, TEXTURE_SIDE as usize];
const _: () = assert!(TEXTURE_SIDE.is_power_of_two() && SIDES[2] < SIDES[3]);
/// The pools' names in maps.glsl. The first half are sRGB.
const NAMES: [&str; 2 * SIDES.len()] = [
    "color_pool_0",
    "color_pool_1",
    "color_pool_2",
    "color_pool_3",
    "data_pool_0",
    "data_pool_1",
    "data_pool_2",
    "data_pool_3",
];

/// The side of the pool for an image whose longer side is `length`.
pub(super) fn pool_side(length: usize) -> usize {
    SIDES.into_iter().find(|&side| side >= length).unwrap_or(SIDES[SIDES.len() - 1])
}

/// A texture that is ready to upload.
pub(super) struct MipChain {
    pub mips: Vec<Pixels>,
    /// The size of the image, whose texels the first mip holds as blocks.
    pub size: [usize; 2],
}

/// The pool and the array layer of a texture.
#[derive(Clone, Copy)]
pub(super) struct PoolLayer {
    pub pool: usize,
    pub layer: u32,
    /// How many blocks its first mip has, across and down.
    size: [usize; 2],
}

impl PoolLayer {
    pub fn side(self) -> usize {
        SIDES[self.pool % SIDES.len()]
    }

    /// The last row of a map, as `map_at` in maps.glsl reads it.
    pub fn row(self, bits: u32) -> Vec4 {
        let side = self.side();
        let [width, height] = self.size;
        let with_height = side | (side - height) << 12;
        let with_width = self.pool | (side - width) << 3;
        Vec4::new(self.layer as f32, with_height as f32, with_width as f32, bits as f32)
    }
}

#[derive(Default)]
struct TexturePool {
    image: Option<Image>,
    /// Whether each layer handed out so far is still in use.
    used: Vec<bool>,
}

pub(super) struct TexturePools {
    pools: [TexturePool; NAMES.len()],
    /// Bound in place of a pool that holds nothing.
    blank: Image,
    /// The budget of one pool. Only the largest mip of each texture counts.
    pool_bytes: usize,
}

impl TexturePools {
    pub fn new(gpu: &Gpu, pool_bytes: usize) -> Result<Self> {
        Ok(Self {
            pools: Default::default(),
            blank: gpu.image(ImageSpec::new(Format::R8G8B8A8_UNORM, 1, 1).layers(1))?,
            pool_bytes,
        })
    }

    /// Uploads a mip chain. If the pool of its size is full, it goes to a smaller pool without its largest mips.
    /// Returns `None` if every pool is full.
    pub fn add(&mut self, rec: &mut Recorder, chain: &MipChain, encoding: Encoding) -> Result<Option<PoolLayer>> {
        let mips = &chain.mips;
        let (first_pool, format) = match encoding {
            Encoding::Srgb => (0, Format::R8G8B8A8_SRGB),
            Encoding::Linear => (SIDES.len(), Format::R8G8B8A8_UNORM),
        };
        for (index, side) in SIDES.into_iter().enumerate().rev() {
            let Some(skipped) = mips.iter().position(|mip| mip.width == side) else { continue };
            let pool = &mut self.pools[first_pool + index];
            let most = (self.pool_bytes / (4 * side * side)).min(rec.gpu().limits().max_image_array_layers as usize);
            let layer = pool.used.iter().position(|used| !used).unwrap_or(pool.used.len());
            if layer >= most {
                continue;
            }
            let image = match pool.image.clone() {
                Some(image) if layer < image.layers() as usize => image,
                smaller => {
                    let layers = (layer + layer / 2 + 1).min(most) as u32;
                    let spec = ImageSpec::new(format, side as u32, side as u32).layers(layers).mips(side.ilog2() + 1);
                    let larger = match rec.gpu().image(spec) {
                        Err(RenderError::OutOfMemory) => continue,
                        larger => larger?,
                    };
                    if let Some(smaller) = smaller {
                        rec.copy_image(&smaller, 0, &larger, 0, smaller.layers());
                    }
                    pool.image.insert(larger).clone()
                }
            };
            pool.used.resize(pool.used.len().max(layer + 1), false);
            pool.used[layer] = true;
            for (level, mip) in mips[skipped..].iter().enumerate() {
                rec.write_image(&image, level as u32, layer as u32, mip.texels.as_flattened());
            }
            let size = if skipped == 0 { chain.size } else { [side; 2] };
            return Ok(Some(PoolLayer { pool: first_pool + index, layer: layer as u32, size }));
        }
        Ok(None)
    }

    pub fn remove(&mut self, placed: PoolLayer) {
        let pool = &mut self.pools[placed.pool];
        pool.used[placed.layer as usize] = false;
        if !pool.used.contains(&true) {
            *pool = TexturePool::default();
        }
    }

    /// A bit for each pool that holds a texture.
    pub fn in_use(&self) -> u32 {
        self.pools.iter().enumerate().map(|(index, pool)| u32::from(pool.image.is_some()) << index).sum()
    }

    pub fn bytes(&self) -> u64 {
        self.pools.iter().filter_map(|pool| pool.image.as_ref()).map(Image::bytes).sum()
    }

    pub fn bind(&self, rec: &mut Recorder, sampler: &Sampler) {
        for (name, pool) in NAMES.into_iter().zip(&self.pools) {
            rec.bind(name, pool.image.as_ref().unwrap_or(&self.blank).with(sampler));
        }
    }
}
