//! The block and the constants of shaders/sky/uniforms.glsl.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;

use super::Gradient;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct SkyUniforms {
    pub horizon: Vec4,
    pub rise: Vec4,
    pub mean: Vec4,
}

impl SkyUniforms {
    pub fn of(gradient: Gradient) -> Self {
        let horizon = gradient.horizon.extend(0.0);
        Self { horizon, rise: gradient.rise.extend(0.0), mean: horizon }
    }
}

/// What a pipeline that includes sky.glsl is compiled for. The default is a gradient without fog.
#[derive(Clone, Copy, Default)]
pub(crate) struct SkyFeatures {
    pub(super) map: bool,
    pub(super) fog: bool,
}

impl SkyFeatures {
    /// The specialisation constants 10 and 11.
    pub fn constants(self) -> [u32; 2] {
        [self.map.into(), self.fog.into()]
    }
}
