//! A world's sky and fog, which shaders read through `shaders/sky/sky.glsl` and `fog.glsl`.

mod gradient;
mod uniforms;

use glam::Vec3;
use jarvig_core::RenderSceneSnapshot;

pub(crate) use self::gradient::Gradient;
pub(crate) use self::uniforms::SkyFeatures;
use self::uniforms::SkyUniforms;
use crate::error::Result;
use crate::gpu::{Gpu, Recorder};
use crate::visibility::View;

/// A directional light, as the sky knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sunlight {
    pub to_light: Vec3,
    pub lux: Vec3,
}

/// What an update of the sky found.
#[derive(Clone, Copy, Default)]
pub(crate) struct SkyChange {
    /// The picture is out of date. A change of fog alone sets only this.
    pub any: bool,
    /// Roughly how much the light of the sky and its suns changed, from 0 for not at all to 1 for entirely.
    pub light: f32,
}

pub(crate) struct WorldSky {
    gradient: Gradient,
}

impl WorldSky {
    pub fn new(_gpu: &Gpu) -> Result<Self> {
        Ok(Self { gradient: Gradient::default() })
    }

    /// `_sun` is the level's brightest.
    pub fn update(
        &mut self,
        _rec: &mut Recorder,
        snapshot: &RenderSceneSnapshot,
        _sun: Option<Sunlight>,
    ) -> Result<SkyChange> {
        let before = std::mem::replace(&mut self.gradient, Gradient::of(snapshot.settings()));
        Ok(SkyChange { any: before != self.gradient, light: before.difference(self.gradient) })
    }

    /// What the air leaves of the brightest sun's light.
    pub fn sun_tint(&self) -> Vec3 {
        Vec3::ONE
    }

    /// A sun that is part of the sky, and of no entity.
    pub fn own_sun(&self) -> Option<Sunlight> {
        None
    }

    /// The gradient that is nearest to the sky's light.
    pub fn linear_fit(&self) -> Gradient {
        self.gradient
    }

    pub fn features(&self) -> SkyFeatures {
        SkyFeatures::default()
    }

    /// Binds all that sky.glsl and fog.glsl read.
    pub fn bind(&self, rec: &mut Recorder, _camera: &View) {
        rec.uniform("SkyUniforms", &SkyUniforms::of(self.gradient));
    }

    /// Binds a white sky instead, for a pipeline with the default [`SkyFeatures`].
    pub fn bind_white(&self, rec: &mut Recorder) {
        rec.uniform("SkyUniforms", &SkyUniforms::of(Gradient::WHITE));
    }

    pub fn is_loading(&self) -> bool {
        false
    }

    pub fn bytes(&self) -> u64 {
        0
    }
}
