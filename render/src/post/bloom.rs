//! Bloom: the picture is halved again and again, and the blurred copies are mixed on the way back up. The shares sum to
//! one, so light is moved and none is made.

use glam::{FloatExt, UVec2};
use vulkano::format::Format;

use crate::error::Result;
use crate::gpu::{Gpu, Image, ImageSpec, Kernel, Recorder, Sampler, pixel_groups, shaders};

/// The chain ends at an image of this height or less.
const LAST_HEIGHT: u32 = 4;

pub(super) struct BloomChain {
    pub picture_size: UVec2,
    /// Each is half the size of the one before, and the first half the picture's.
    images: Vec<Image>,
}

impl BloomChain {
    pub fn new(gpu: &Gpu, picture_size: UVec2) -> Result<Self> {
        let halved = |size: UVec2| (size + 1) / 2;
        let sizes =
            std::iter::successors(Some(halved(picture_size)), |&size| (size.y > LAST_HEIGHT).then(|| halved(size)));
        let image = |size: UVec2| gpu.image(ImageSpec::new(Format::R16G16B16A16_SFLOAT, size.x, size.y).storage());
        Ok(Self { picture_size, images: sizes.map(image).collect::<Result<_>>()? })
    }

    /// Returns the blurred picture, at half its size. `Exposure` must be bound.
    pub fn blur(&self, rec: &mut Recorder, radiance: &Image, spread: f32, linear: &Sampler) -> &Image {
        rec.pass("bloom");
        let mut run = |kernel: Kernel, from: &Image, to: &Image| {
            rec.bind("bloom", from.with(linear));
            rec.bind("bloom_out", to);
            rec.dispatch(kernel, pixel_groups(to.size()));
        };
        let larger = [radiance].into_iter().chain(&self.images);
        for (level, (from, to)) in larger.zip(&self.images).enumerate() {
            run(Kernel::new(&shaders::POST_BLOOM_DOWN_COMP).constants(&[(level == 0).into()]), from, to);
        }
        let mut smaller_weights = 0.0;
        for (level, [to, from]) in self.images.array_windows().enumerate().rev() {
            smaller_weights += self.weight(level + 1, spread);
            let smaller_share = smaller_weights / (smaller_weights + self.weight(level, spread));
            run(Kernel::new(&shaders::POST_BLOOM_UP_COMP).push(&smaller_share), from, to);
        }
        &self.images[0]
    }

    /// It depends on the share of the picture's height that a texel covers, so the glow is alike at any resolution.
    fn weight(&self, level: usize, spread: f32) -> f32 {
        let octave = (level + 1) as f32 - (self.picture_size.y as f32).log2();
        let from_heaviest = (octave - (-8.5).lerp(-3.0, spread)) / 2.5;
        (-from_heaviest * from_heaviest).exp().max(f32::MIN_POSITIVE)
    }

    pub fn bytes(&self) -> u64 {
        self.images.iter().map(Image::bytes).sum()
    }
}
