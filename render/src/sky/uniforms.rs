//! The block and the constants of shaders/sky/uniforms.glsl.

use std::f32::consts::LN_2;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use jarvig_core::component::{Fog, SkyKind};

use super::Sunlight;
use super::light_map::Harmonics;
use crate::visibility::View;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct SkyUniforms {
    pub mean: Vec3,
    pub unit: f32,
    pub linear: [Vec4; 3],
    pub quadratic: [Vec4; 6],
    pub turn_sin_cos: Vec2,
    pub turn: f32,
    pub pixel_radians: f32,
    pub to_sun: Vec3,
    pub sun_radius: f32,
    pub sun_disc: Vec3,
    pub stars: f32,
    pub rows_per_radian: f32,
    pub unused: Vec3,
    pub fog: FogUniforms,
}

impl SkyUniforms {
    pub fn of(harmonics: Harmonics) -> Self {
        Self {
            mean: harmonics.mean,
            linear: harmonics.linear.map(|factor| factor.extend(0.0)),
            quadratic: harmonics.quadratic.map(|factor| factor.extend(0.0)),
            turn_sin_cos: Vec2::Y,
            ..Self::default()
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct FogUniforms {
    color: Vec3,
    density: f32,
    glow: Vec3,
    falloff: f32,
    to_sun: Vec3,
    eye_height: f32,
    sun_lux: Vec3,
    asymmetry: f32,
    parallel_rays: Vec3,
    start: f32,
}

impl FogUniforms {
    pub fn new(fog: &Fog, sun: Sunlight, camera: &View) -> Self {
        let forward = -camera.clip_from_relative.row(2).truncate();
        Self {
            color: fog.color.into(),
            // It leaves a twentieth at the distance of visibility.
            density: 20_f32.ln() / fog.visibility_m,
            glow: fog.glow.into(),
            falloff: if fog.falloff_m > 0.0 { LN_2 / fog.falloff_m.max(1e-3) } else { 0.0 },
            to_sun: sun.to_light,
            eye_height: (camera.origin.y - fog.height_m).clamp(-1e12, 1e12) as f32,
            sun_lux: sun.lux.max(Vec3::ZERO),
            asymmetry: fog.sun_halo,
            parallel_rays: if camera.is_orthographic() { forward.normalize_or_zero() } else { Vec3::ZERO },
            start: fog.start_m,
        }
    }
}

/// What a pipeline that includes sky.glsl is compiled for. The default is a gradient without fog.
#[derive(Clone, Copy, Default)]
pub(crate) struct SkyFeatures {
    pub(super) kind: SkyKind,
    pub(super) fog: bool,
}

impl SkyFeatures {
    /// The specialisation constants 10 and 11.
    pub fn constants(self) -> [u32; 2] {
        let kind = match self.kind {
            SkyKind::Physical => 1,
            SkyKind::Image => 2,
            _ => 0,
        };
        [kind, self.fog.into()]
    }
}
