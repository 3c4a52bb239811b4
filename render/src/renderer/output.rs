//! The images that a frame ends in.

use glam::UVec2;
use vulkano::format::Format;

use crate::error::Result;
use crate::frame::{Overlays, ViewMode};
use crate::gpu::{Gpu, Image, ImageSpec};
use crate::visibility::{Rect, View, check_size};

/// Both images hold sRGB-encoded values.
pub(super) struct Output {
    /// The camera's rectangle, before overlays.
    pub lit: Image,
    pub image: Image,
    /// `image` as a host samples it, which decodes it to linear values.
    pub decoded: Image,
    pub rect: Rect,
    /// What `image` was last composed of.
    pub shown: Option<(View, ViewMode, Overlays)>,
}

impl Output {
    /// Keeps `kept` if it fits. A new one has shown nothing.
    pub fn fit(kept: &mut Option<Self>, gpu: &Gpu, size: UVec2, rect: Rect) -> Result<()> {
        kept.take_if(|kept| (kept.image.size(), kept.rect) != (size, rect));
        if kept.is_some() {
            return Ok(());
        }
        check_size(gpu, size)?;
        let spec = |size: UVec2| ImageSpec::new(Format::R8G8B8A8_UNORM, size.x, size.y);
        let image = gpu.shared_image(spec(size).aliased())?;
        let decoded = image.as_format(Format::R8G8B8A8_SRGB)?;
        *kept = Some(Self { lit: gpu.image(spec(rect.size()).storage())?, image, decoded, rect, shown: None });
        Ok(())
    }
}
