//! The images that hold a finished frame.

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
    /// An sRGB view of `image`, which a host samples as linear values.
    pub decoded: Image,
    pub rect: Rect,
    /// What `image` was last composed of.
    pub shown: Option<(View, ViewMode, Overlays)>,
}

impl Output {
    /// Replaces `cached` with new, empty images unless it already has this size and rectangle.
    pub fn ensure_size(cached: &mut Option<Self>, gpu: &Gpu, size: UVec2, rect: Rect) -> Result<()> {
        if cached.as_ref().is_some_and(|output| output.image.size() == size && output.rect == rect) {
            return Ok(());
        }
        // The old images are released first, to make room.
        *cached = None;
        check_size(gpu, size)?;
        let spec = |size: UVec2| ImageSpec::new(Format::R8G8B8A8_UNORM, size.x, size.y);
        let image = gpu.shared_image(spec(size).aliased())?;
        let decoded = image.as_format(Format::R8G8B8A8_SRGB)?;
        *cached = Some(Self { lit: gpu.image(spec(rect.size()).storage())?, image, decoded, rect, shown: None });
        Ok(())
    }
}
