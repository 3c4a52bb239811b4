//! The two images of a sky on the GPU.

use glam::UVec2;
use vulkano::format::Format;
use vulkano::image::sampler::{SamplerAddressMode, SamplerCreateInfo};

use super::prepared::{Level, Prepared};
use crate::error::Result;
use crate::gpu::{Gpu, Image, ImageSpec, Recorder, Sampler};

const FORMAT: Format = Format::R16G16B16A16_SFLOAT;

pub(super) struct SkyMaps {
    sampler: Sampler,
    /// A pipeline needs something bound even where the look-up is compiled out.
    placeholder: Image,
    seen: Option<Image>,
    light: Option<Image>,
}

impl SkyMaps {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let address_mode = [SamplerAddressMode::Repeat, SamplerAddressMode::ClampToEdge, SamplerAddressMode::Repeat];
        Ok(Self {
            sampler: gpu.sampler(SamplerCreateInfo { address_mode, ..SamplerCreateInfo::simple_repeat_linear() })?,
            placeholder: gpu.image(ImageSpec::new(FORMAT, 1, 1))?,
            seen: None,
            light: None,
        })
    }

    pub fn upload(&mut self, rec: &mut Recorder, sky: &Prepared) -> Result<()> {
        upload(rec, &mut self.seen, &sky.seen)?;
        upload(rec, &mut self.light, std::slice::from_ref(&sky.light))
    }

    pub fn release(&mut self) {
        self.seen = None;
        self.light = None;
    }

    /// The rows of the sharp image.
    pub fn rows(&self) -> u32 {
        self.seen.as_ref().map_or(1, |image| image.size().y)
    }

    pub fn bind(&self, rec: &mut Recorder) {
        for (name, image) in [("sky_map", &self.seen), ("sky_light_map", &self.light)] {
            rec.bind(name, image.as_ref().unwrap_or(&self.placeholder).with(&self.sampler));
        }
    }

    pub fn bytes(&self) -> u64 {
        self.seen.iter().chain(&self.light).chain([&self.placeholder]).map(Image::bytes).sum()
    }
}

/// A sun that moves keeps its images.
fn upload(rec: &mut Recorder, slot: &mut Option<Image>, levels: &[Level]) -> Result<()> {
    let size = UVec2::new(levels[0].width, levels[0].height);
    let mips = levels.len() as u32;
    let image = match slot.take().filter(|image| (image.size(), image.mips()) == (size, mips)) {
        Some(image) => image,
        None => rec.gpu().image(ImageSpec::new(FORMAT, size.x, size.y).mips(mips))?,
    };
    for (mip, level) in (0..).zip(levels) {
        rec.write_image(&image, mip, 0, bytemuck::cast_slice(&level.texels));
    }
    *slot = Some(image);
    Ok(())
}
