//! The images of the camera's size, and the passes from shaded pixels to radiance.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};
use vulkano::format::Format;

use super::lens::Lens;
use crate::error::Result;
use crate::gpu::{Gpu, Image, ImageSpec, Kernel, Recorder, Sampler, pixel_groups, shaders};
use crate::post::Settling;
use crate::visibility::View;

/// `Lens` in near_field.glsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct NearFieldLens {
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

pub(super) struct Screen {
    /// See shaded.glsl.
    pub shaded: Image,
    near_field: [Image; 2],
    pub radiance: Image,
    /// The mean of a settling picture's frames.
    pub average: Image,
}

impl Screen {
    pub fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let image = |format, size: UVec2| gpu.image(ImageSpec::new(format, size.x, size.y).storage());
        let half = || image(Format::R32G32B32A32_UINT, (size + 1) / 2);
        Ok(Self {
            shaded: image(Format::R32G32B32A32_UINT, size)?,
            near_field: [half()?, half()?],
            radiance: image(Format::R16G16B16A16_SFLOAT, size)?,
            average: image(Format::R32G32B32A32_SFLOAT, size)?,
        })
    }

    /// Fills `radiance` from `shaded`. If `occluded`, nearby surfaces block light and bounce their own.
    pub fn resolve(&self, rec: &mut Recorder, nearest: &Sampler, camera: &View, occluded: bool, settling: Settling) {
        let Lens { corner, across, down, forward, .. } = Lens::of(camera);
        let lens = NearFieldLens {
            corner,
            perspective: f32::from(!camera.is_orthographic()),
            across,
            noise: settling.phase(),
            down,
            pixel_size: down.length(),
            forward,
            unused: 0.0,
            size: self.shaded.size(),
            blur_step: UVec2::ZERO,
        };
        let [first, second] = &self.near_field;
        rec.bind("shaded_pixels", self.shaded.with(nearest));
        if occluded {
            rec.pass("occlusion");
            rec.bind("near_field_out", first);
            rec.dispatch(
                Kernel::new(&shaders::LIGHTING_NEAR_FIELD_GATHER_COMP).push(&lens),
                pixel_groups(first.size()),
            );
            // A settling picture averages its noise away, but a frame that stands alone needs more smoothing.
            let steps: &[u32] = if settling.has_begun() { &[1] } else { &[1, 4] };
            let both_axes = |&step: &u32| [(UVec2::X * step, first, second), (UVec2::Y * step, second, first)];
            for (blur_step, from, to) in steps.iter().flat_map(both_axes) {
                rec.bind("near_field", from.with(nearest));
                rec.bind("near_field_out", to);
                let blur = Kernel::new(&shaders::LIGHTING_NEAR_FIELD_BLUR_COMP);
                rec.dispatch(blur.push(&NearFieldLens { blur_step, ..lens }), pixel_groups(to.size()));
            }
        }
        rec.pass("resolve");
        rec.bind("near_field", first.with(nearest));
        rec.bind("radiance_out", &self.radiance);
        let resolve = Kernel::new(&shaders::LIGHTING_RESOLVE_COMP).constants(&[occluded.into()]);
        rec.dispatch(resolve.push(&lens), pixel_groups(lens.size));
    }
}
