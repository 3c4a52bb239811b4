//! The blocks and constants of frame.glsl and features.glsl.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use jarvig_core::component::LevelSettings;

use super::clusters::{LightGrid, MAX_GRIDS};
use super::lights::MAX_SUNS;
use super::probes::MAX_PROBES;
use super::shadows::MAX_CASCADES;
use crate::frame::ViewMode;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Cascade {
    pub sphere: Vec4,
    pub map: Vec4,
    pub tile: Vec4,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Sun {
    pub to_light: Vec3,
    pub cascade_count: u32,
    pub color: Vec4,
    pub right: Vec4,
    pub up: Vec4,
    pub shadow_params: Vec4,
    pub cascades: [Cascade; MAX_CASCADES as usize],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Probe {
    pub center: Vec3,
    pub radius: f32,
    pub captured_at: Vec3,
    pub intensity: f32,
    pub cube: u32,
    pub rank: u32,
    pub first_level: f32,
    pub last_level: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct FrameLights {
    pub sky_horizon: Vec3,
    pub exposure: f32,
    pub sky_rise: Vec3,
    pub sun_count: u32,
    pub from_anchor: Vec3,
    pub grid_count: u32,
    pub atlas_texel: Vec2,
    pub probe_count: u32,
    pub capturing: u32,
    pub pixel_size: Vec4,
    pub grids: [LightGrid; MAX_GRIDS],
    pub suns: [Sun; MAX_SUNS],
    pub probes: [Probe; MAX_PROBES],
}

/// `items`, and zeros after them.
pub(super) fn padded<T: Pod, const N: usize>(items: &[T]) -> [T; N] {
    debug_assert!(items.len() <= N);
    std::array::from_fn(|index| items.get(index).copied().unwrap_or_else(T::zeroed))
}

/// The radiance in a direction is `horizon + rise * direction.y`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Sky {
    pub horizon: Vec3,
    pub rise: Vec3,
}

impl Sky {
    pub const WHITE: Self = Self { horizon: Vec3::ONE, rise: Vec3::ZERO };

    pub fn of(settings: &LevelSettings) -> Self {
        let intensity = if settings.enabled { settings.intensity } else { 0.0 };
        let [upper, lower] = [settings.upper, settings.lower]
            .map(|color| (Vec3::from(color) * intensity).clamp(Vec3::ZERO, Vec3::splat(1e12)));
        Self { horizon: (upper + lower) / 2.0, rise: (upper - lower) / 2.0 }
    }
}

/// What the shading pipeline is compiled for.
#[derive(Clone, Copy)]
pub(super) struct Features {
    pub mode: ViewMode,
    pub pools: u32,
    pub vertex_colors: bool,
    pub suns: usize,
    pub sun_shadows: bool,
    pub lamps: bool,
    pub spots: bool,
    pub lamp_shadows: bool,
    pub probes: bool,
    pub by_the_metre: bool,
}

impl Features {
    pub fn constants(&self) -> [u32; 10] {
        let mode = match self.mode {
            ViewMode::Lit => 0,
            ViewMode::Direct => 1,
            ViewMode::BaseColor | ViewMode::Clusters | ViewMode::Detail => 2,
            ViewMode::Normal => 3,
            ViewMode::Roughness => 4,
            ViewMode::Metallic => 5,
            ViewMode::Occlusion => 6,
            ViewMode::Cascades => 7,
            ViewMode::LightCount => 8,
        };
        // A feature that the view mode does not use is turned off, so that it causes no extra pipeline.
        let lit = self.mode == ViewMode::Lit;
        let lamps = lit || self.mode == ViewMode::Direct;
        let suns = lamps || self.mode == ViewMode::Cascades;
        [
            mode,
            self.pools,
            self.vertex_colors.into(),
            if suns { self.suns.min(2) as u32 } else { 0 },
            (suns && self.sun_shadows).into(),
            (lamps && self.lamps).into(),
            (lamps && self.spots).into(),
            (lamps && self.lamp_shadows).into(),
            (lit && self.probes).into(),
            self.by_the_metre.into(),
        ]
    }
}
