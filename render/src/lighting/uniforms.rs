//! The blocks and constants of frame.glsl and features.glsl.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::clusters::{LightGrid, MAX_GRIDS};
use super::indirect::{TracedFeatures, TracingUniforms};
use super::lights::MAX_SUNS;
use super::probes::MAX_PROBES;
use super::shadows::Sun;
use crate::frame::ViewMode;
use crate::scene::RayUniforms;
use crate::sky::SkyFeatures;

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
    pub from_anchor: Vec3,
    pub grid_count: u32,
    pub atlas_texel: Vec2,
    pub probe_count: u32,
    pub capturing: u32,
    pub pixel_size: Vec2,
    pub exposure: f32,
    pub sun_count: u32,
    pub rays: RayUniforms,
    pub tracing: TracingUniforms,
    pub grids: [LightGrid; MAX_GRIDS],
    pub suns: [Sun; MAX_SUNS],
    pub probes: [Probe; MAX_PROBES],
}

/// `items`, and zeros after them.
pub(super) fn padded<T: Pod, const N: usize>(items: &[T]) -> [T; N] {
    debug_assert!(items.len() <= N);
    std::array::from_fn(|index| items.get(index).copied().unwrap_or_else(T::zeroed))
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
    /// The most lamps that one point can have to test. No pipeline depends on it.
    pub lamp_depth: u32,
    pub spots: bool,
    pub lamp_shadows: bool,
    pub probes: bool,
    pub by_the_metre: bool,
    pub terrain_layers: bool,
    pub second_uvs: bool,
    pub sky: SkyFeatures,
    pub traced: TracedFeatures,
}

impl Features {
    /// A guess for `Recorder::dispatch_in_bands`, for a workgroup that lights or traces from a few hundred points.
    pub fn ms_per_workgroup(&self) -> f64 {
        2e-3 + 2e-6 * f64::from(self.lamp_depth)
    }

    /// Without what paths do not use, so that a change of it does not compile their long shader again.
    pub fn for_paths(self) -> Self {
        let traced = TracedFeatures { mirrors: false, probe_gains: false, ..self.traced };
        Self { sun_shadows: false, lamp_shadows: false, by_the_metre: false, traced, ..self }
    }

    pub fn constants(&self) -> Vec<u32> {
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
        let sky = if lit { self.sky } else { SkyFeatures::default() }.constants();
        let shading = [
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
        ];
        let traced = if lit { self.traced } else { TracedFeatures::default() }.constants();
        [&shading[..], &sky, &traced, &[self.terrain_layers.into(), 0, self.second_uvs.into()]].concat()
    }
}
