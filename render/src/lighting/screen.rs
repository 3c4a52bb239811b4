//! The images of the camera's size, and the passes from shaded pixels to radiance. Those passes find ambient occlusion
//! and one bounce of screen-space indirect light together.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};
use vulkano::format::Format;

use super::pixel_rays::PixelRays;
use crate::error::Result;
use crate::gpu::{Gpu, Image, ImageSpec, Kernel, Recorder, Sampler, pixel_groups, shaders};
use crate::post::Accumulation;
use crate::visibility::View;

/// A guess for `Recorder::dispatch_in_bands`.
const GATHER_MS_PER_WORKGROUP: f64 = 3e-5;

/// `Push` in screen_indirect.glsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ScreenIndirectPush {
    corner: Vec3,
    perspective: f32,
    across: Vec3,
    noise: f32,
    down: Vec3,
    pixel_size: f32,
    forward: Vec3,
    unused: f32,
    size: UVec2,
    blur_step: UVec2,
}

pub(super) struct ScreenImages {
    /// See shaded.glsl.
    pub shaded: Image,
    /// Ambient occlusion and indirect light at half resolution. The blur goes back and forth between the two.
    screen_indirect: [Image; 2],
    pub radiance: Image,
    /// The mean of the accumulated frames.
    pub average: Image,
}

impl ScreenImages {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let image = |format, size: UVec2| gpu.image(ImageSpec::new(format, size.x, size.y).storage());
        let half = || image(Format::R32G32B32A32_UINT, (size + 1) / 2);
        Ok(Self {
            shaded: image(Format::R32G32B32A32_UINT, size)?,
            screen_indirect: [half()?, half()?],
            radiance: image(Format::R16G16B16A16_SFLOAT, size)?,
            average: image(Format::R32G32B32A32_SFLOAT, size)?,
        })
    }

    /// Fills `radiance` from `shaded`. With `with_occlusion`, it adds ambient occlusion and screen-space indirect
    /// light.
    pub fn resolve(
        &self,
        rec: &mut Recorder,
        nearest: &Sampler,
        camera: &View,
        with_occlusion: bool,
        accumulation: Accumulation,
    ) {
        let PixelRays { corner, across, down, forward, .. } = PixelRays::of(camera);
        let push = ScreenIndirectPush {
            corner,
            perspective: f32::from(!camera.is_orthographic()),
            across,
            noise: accumulation.phase(),
            down,
            pixel_size: down.length(),
            forward,
            unused: 0.0,
            size: self.shaded.size(),
            blur_step: UVec2::ZERO,
        };
        let [first, second] = &self.screen_indirect;
        rec.bind("shaded_pixels", self.shaded.with(nearest));
        if with_occlusion {
            rec.pass("occlusion");
            rec.bind("screen_indirect_out", first);
            let gather = Kernel::new(&shaders::LIGHTING_SCREEN_INDIRECT_GATHER_COMP).push(&push);
            rec.dispatch_in_bands(gather, pixel_groups(first.size()), GATHER_MS_PER_WORKGROUP);
            // Accumulation averages the noise away, but a single frame needs a wider blur.
            let steps: &[u32] = if accumulation.has_begun() { &[1] } else { &[1, 4] };
            let both_axes = |&step: &u32| [(UVec2::X * step, first, second), (UVec2::Y * step, second, first)];
            for (blur_step, from, to) in steps.iter().flat_map(both_axes) {
                rec.bind("screen_indirect", from.with(nearest));
                rec.bind("screen_indirect_out", to);
                let blur = Kernel::new(&shaders::LIGHTING_SCREEN_INDIRECT_BLUR_COMP);
                rec.dispatch(blur.push(&ScreenIndirectPush { blur_step, ..push }), pixel_groups(to.size()));
            }
        }
        rec.pass("resolve");
        rec.bind("screen_indirect", first.with(nearest));
        rec.bind("radiance_out", &self.radiance);
        let resolve = Kernel::new(&shaders::LIGHTING_RESOLVE_COMP).constants(&[with_occlusion.into()]);
        rec.dispatch(resolve.push(&push), pixel_groups(push.size));
    }
}

/// A workgroup of rows.glsl covers 16 by 16 pixels.
pub(super) fn shading_groups(size: UVec2) -> [u32; 3] {
    [size.x.div_ceil(16), size.y.div_ceil(16), 1]
}
