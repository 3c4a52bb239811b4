//! The structs and constants of `shaders/indirect/uniforms.glsl` and `features.glsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, Mat4, UVec2, Vec3, Vec4};

use super::cells::{BASIC_LAYERS, Cells, Grid};
use crate::lighting::uniforms::padded;
use crate::visibility::View;

pub(super) const MAX_DISTURBANCES: usize = 16;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct PackedDisturbance {
    pub sphere: Vec4,
    pub amount: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(in crate::lighting) struct TracingUniforms {
    previous_clip: Mat4,
    eye_shift: Vec3,
    disturbance_count: u32,
    grid: Grid,
    previous_grid: Grid,
    emitter_count: u32,
    phase: f32,
    unused: UVec2,
    disturbances: [PackedDisturbance; MAX_DISTURBANCES],
}

impl TracingUniforms {
    pub(super) fn new(cells: &Cells, emitter_count: u32, disturbances: &[PackedDisturbance]) -> Self {
        Self {
            disturbance_count: disturbances.len() as u32,
            grid: cells.grid,
            previous_grid: cells.previous_grid(),
            emitter_count,
            disturbances: padded(disturbances),
            ..Self::zeroed()
        }
    }

    pub fn with_motion(self, previous: &View, camera: &View) -> Self {
        let shift = camera.origin - previous.origin;
        let previous_clip = previous.clip_from_relative.as_dmat4() * DMat4::from_translation(shift);
        Self { previous_clip: previous_clip.as_mat4(), eye_shift: shift.as_vec3(), ..self }
    }

    pub fn with_phase(self, phase: f32) -> Self {
        Self { phase, ..self }
    }
}

/// What the pipelines that trace are compiled for.
#[derive(Clone, Copy, Default)]
pub(in crate::lighting) struct TracedFeatures {
    /// Some surface may be smooth.
    pub mirrors: bool,
    pub emitters: bool,
    pub alpha_tested: bool,
    pub cuts_by_the_metre: bool,
    pub painted_faces: bool,
    pub probe_gains: bool,
    /// The layers for blended surfaces follow the one for mirrors, so this needs `mirrors`.
    pub blended: bool,
}

impl TracedFeatures {
    pub fn constants(self) -> [u32; 5] {
        let alpha_tests = u32::from(self.alpha_tested) + u32::from(self.cuts_by_the_metre);
        [self.mirrors.into(), self.emitters.into(), alpha_tests, self.painted_faces.into(), self.probe_gains.into()]
    }

    /// How many surfaces of a pixel get traced light: the opaque one, and perhaps the nearest blended one.
    pub(super) fn surfaces(self) -> u32 {
        1 + u32::from(self.blended)
    }

    pub(super) fn layers(self) -> u32 {
        BASIC_LAYERS + u32::from(self.mirrors) + 2 * u32::from(self.blended)
    }
}
