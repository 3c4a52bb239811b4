//! Visibility buffers, and the depth pyramid (hierarchical Z) that is built from the camera's.

use glam::{UVec2, UVec4};
use vulkano::format::Format;

use super::View;
use crate::error::{RenderError, Result};
use crate::gpu::{Gpu, Kernel, Recorder, TexelBuffer, pixel_groups, shaders};

const PIXEL_BYTES: u64 = 8;
const BLEND_LAYERS: u64 = 4;
/// The levels of the pyramid that `pyramid.comp` builds.
const LOW_LEVELS: u32 = 4;
/// `GUARD_BAND` in `shaders/visibility/triangle.glsl`: how far from the middle a vertex can be snapped, in pixels.
const GUARD_BAND_PX: u32 = 16384;
const LONGEST_SIDE: u32 = 16000;
// Half of the guard band must cover half of a side.
const _: () = assert!(LONGEST_SIDE <= GUARD_BAND_PX);

/// Refuses a picture that the device cannot hold.
pub(crate) fn check_size(gpu: &Gpu, size: UVec2) -> Result<()> {
    let side = gpu.longest_side().min(LONGEST_SIDE);
    let pixels = u64::from(gpu.most_elements(PIXEL_BYTES));
    if size.max_element() > side || size.as_u64vec2().element_product() > pixels {
        let UVec2 { x, y } = size;
        let limits = format!("at most {side} pixels a side and {pixels} in all");
        return Err(RenderError::TooLarge(format!("{} cannot draw {x}x{y}: it allows {limits}", gpu.name())));
    }
    Ok(())
}

/// For each pixel, the nearest opaque triangle, and the nearest few blended ones in front of it.
pub(super) struct VisibilityBuffer {
    pub size: UVec2,
    pub layer_count: u32,
    pixels: TexelBuffer,
    layers: TexelBuffer,
}

impl VisibilityBuffer {
    /// Clears and binds the buffer in `cached`, after replacing it if its size or layers differ.
    pub fn begin<'a>(cached: &'a mut Option<Self>, rec: &mut Recorder, size: UVec2, blends: bool) -> Result<&'a Self> {
        check_size(rec.gpu(), size)?;
        let bytes = size.as_u64vec2().element_product() * PIXEL_BYTES;
        let room = u64::from(rec.gpu().most_elements(PIXEL_BYTES)) * PIXEL_BYTES / bytes;
        let layer_count = if blends { BLEND_LAYERS.min(room) as u32 } else { 0 };
        let target = match cached.take().filter(|cached| (cached.size, cached.layer_count) == (size, layer_count)) {
            Some(target) => target,
            None => {
                let texels = |bytes| rec.gpu().buffer(bytes)?.texels(Format::R32G32_UINT);
                Self { size, layer_count, pixels: texels(bytes)?, layers: texels(bytes * u64::from(layer_count))? }
            }
        };
        rec.fill(target.pixels.buffer(), 0);
        if layer_count > 0 {
            rec.fill(target.layers.buffer(), 0);
        }
        rec.bind("VisibilityPixels", target.pixels.buffer());
        rec.bind("VisibilityLayers", target.layers.buffer());
        target.bind_for_reading(rec);
        Ok(cached.insert(target))
    }

    pub fn bind_for_reading(&self, rec: &mut Recorder) {
        rec.bind("visibility_pixels", &self.pixels);
        rec.bind("visibility_layers", &self.layers);
        rec.uniform("VisibilityTarget", &UVec4::from((self.size, self.layer_count, 0)));
    }

    pub fn bytes(&self) -> u64 {
        self.pixels.buffer().bytes() + self.layers.buffer().bytes()
    }
}

/// The farthest depth in every square of 4, 8, 16... pixels. `shaders/visibility/pyramid.glsl` has the layout.
pub(super) struct DepthPyramid {
    pub texels: TexelBuffer,
    /// The view that it was built from.
    pub view: View,
}

impl DepthPyramid {
    /// Builds the pyramid from the bound visibility buffer, which `view` drew. It reuses `cached` if the size is the
    /// same.
    pub fn build<'a>(cached: &'a mut Option<Self>, rec: &mut Recorder, view: &View) -> Result<&'a Self> {
        let size = view.rect.size().map(|side| side.div_ceil(4));
        // A test reads up to 4 by 4 texels, so it never needs a level of fewer than 2.
        let levels = size.max_element().next_power_of_two().ilog2().max(LOW_LEVELS);
        let texels = match cached.take().filter(|cached| cached.view.rect == view.rect) {
            Some(pyramid) => pyramid.texels,
            None => {
                let count = u64::from(size.x) * u64::from(2 * size.y + levels);
                rec.gpu().buffer(4 * count)?.texels(Format::R32_SFLOAT)?
            }
        };
        rec.bind("Pyramid", texels.buffer());
        rec.dispatch(Kernel::new(&shaders::VISIBILITY_PYRAMID_COMP), pixel_groups(size));
        if levels > LOW_LEVELS {
            rec.dispatch(Kernel::new(&shaders::VISIBILITY_PYRAMID_TOP_COMP).push(&size.extend(levels)), [1; 3]);
        }
        Ok(cached.insert(Self { texels, view: *view }))
    }
}
