//! A world's sky and fog, which shaders read through `shaders/sky/sky.glsl` and `fog.glsl`.
//!
//! A gradient is only uniforms. A physical sky and an image are [`Prepared`] on the CPU, as a sharp image for the
//! camera and mirrors, a smooth one for bounce rays, and spherical harmonics. Each is kept in a frame of its own, so
//! that turning an image, or the sun about the vertical, uploads nothing.

mod atmosphere;
mod decode;
mod gradient;
mod image;
mod image_sun;
mod light_map;
mod maps;
mod panorama;
mod physical;
mod prepared;
mod uniforms;

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use jarvig_core::RenderSceneSnapshot;
use jarvig_core::component::{Fog, Sky, SkyKind};

use self::atmosphere::Atmosphere;
pub(crate) use self::gradient::Gradient;
use self::image::ImageLoader;
use self::light_map::Harmonics;
use self::maps::SkyMaps;
use self::panorama::luminance;
use self::prepared::{Prepared, Summary};
pub(crate) use self::uniforms::SkyFeatures;
use self::uniforms::{FogUniforms, SkyUniforms};
use crate::error::Result;
use crate::gpu::{Gpu, Recorder};
use crate::visibility::View;

/// What a pixel of an orthographic view counts as covering, for the mips of an image in a mirror.
const PARALLEL_PIXEL_RADIANS: f32 = 0.002;

/// A directional light, as the sky knows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sunlight {
    pub to_light: Vec3,
    pub lux: Vec3,
}

impl Sunlight {
    const NONE: Self = Self { to_light: Vec3::NEG_Y, lux: Vec3::ZERO };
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
    /// The level's settings. A sky that is turned off is a black gradient.
    gradient: Gradient,
    sky: Sky,
    fog: Fog,
    /// The level's brightest.
    sun: Sunlight,
    /// What `maps` holds. It is the gradient while no image has loaded.
    drawn: SkyKind,
    summary: Summary,
    maps: SkyMaps,
    loader: ImageLoader,
    /// Only a physical sky has it.
    air: Option<Atmosphere>,
}

impl WorldSky {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gradient: Gradient::default(),
            sky: Sky::default(),
            fog: Fog::default(),
            sun: Sunlight::NONE,
            drawn: SkyKind::Gradient,
            summary: Summary::default(),
            maps: SkyMaps::new(gpu)?,
            loader: ImageLoader::new(),
            air: None,
        })
    }

    /// `sun` is the level's brightest.
    pub fn update(
        &mut self,
        rec: &mut Recorder,
        snapshot: &RenderSceneSnapshot,
        sun: Option<Sunlight>,
    ) -> Result<SkyChange> {
        let settings = snapshot.settings();
        let gradient = Gradient::of(settings);
        let sky = if settings.enabled { settings.sky.clone() } else { Sky::default() };
        let sun = sun.unwrap_or(Sunlight::NONE);
        let has_image = sky.kind == SkyKind::Image && !sky.image.is_empty();
        self.loader.want(has_image.then_some(&sky), snapshot.project());
        let loaded = self.loader.receive();

        let is_physical = sky.kind == SkyKind::Physical;
        let air_changed = sky != self.sky || (sun.to_light.y, sun.lux) != (self.sun.to_light.y, self.sun.lux);
        let sky_changed =
            sky != self.sky || gradient != self.gradient || loaded.is_some() || (is_physical && sun != self.sun);
        let fog_changed = settings.fog != self.fog;
        self.fog.clone_from(&settings.fog);
        if !sky_changed {
            self.sun = sun;
            return Ok(SkyChange { any: fog_changed, light: 0.0 });
        }

        let light_before = self.light_on_each_side();
        self.gradient = gradient;
        self.sky = sky;
        self.sun = sun;
        self.air.take_if(|air| !is_physical || air.haze != self.sky.haze);
        if is_physical && air_changed {
            let air = self.air.get_or_insert_with(|| Atmosphere::new(self.sky.haze));
            let prepared = physical::prepare(air, &self.sky, sun);
            self.show(rec, Some(prepared))?;
        } else if let Some(loaded) = loaded {
            self.show(rec, loaded)?;
        } else if !(is_physical || (has_image && self.drawn == SkyKind::Image)) {
            // Only an image stays while the next one loads.
            self.show(rec, None)?;
        }
        Ok(SkyChange { any: true, light: difference(light_before, self.light_on_each_side()).max(f32::EPSILON) })
    }

    fn show(&mut self, rec: &mut Recorder, prepared: Option<Prepared>) -> Result<()> {
        match prepared {
            Some(prepared) => {
                self.maps.upload(rec, &prepared)?;
                self.drawn = self.sky.kind;
                self.summary = prepared.summary;
            }
            None => {
                self.maps.release();
                self.drawn = SkyKind::Gradient;
                self.summary = Summary::default();
            }
        }
        Ok(())
    }

    /// What the air leaves of the brightest sun's light.
    pub fn sun_tint(&self) -> Vec3 {
        self.air.as_ref().map_or(Vec3::ONE, |air| physical::sun_tint(air, self.sun.to_light.y))
    }

    /// A sun that is part of the sky, and of no entity.
    pub fn own_sun(&self) -> Option<Sunlight> {
        let Sunlight { to_light, lux } = self.summary.sun.filter(|_| self.sky.brightness > 0.0)?;
        Some(Sunlight { to_light: Quat::from_rotation_y(self.turn()) * to_light, lux: lux * self.sky.brightness })
    }

    /// The gradient that is nearest to the sky's light.
    pub fn linear_fit(&self) -> Gradient {
        if self.drawn == SkyKind::Gradient { self.gradient } else { self.harmonics().linear_fit() }
    }

    pub fn features(&self) -> SkyFeatures {
        SkyFeatures { kind: self.drawn, fog: self.fog.enabled }
    }

    /// Binds all that sky.glsl and fog.glsl read.
    pub fn bind(&self, rec: &mut Recorder, camera: &View) {
        let turn = self.turn();
        let focal_length = camera.clip_from_relative.row(1).truncate().length();
        let mut uniforms = SkyUniforms {
            unit: self.summary.unit * self.sky.brightness,
            turn_sin_cos: turn.sin_cos().into(),
            turn: turn / TAU,
            pixel_radians: (2.0 / (focal_length * camera.rect.height as f32)).clamp(1e-5, 1.0),
            rows_per_radian: self.maps.rows() as f32 / PI,
            fog: FogUniforms::new(&self.fog, self.sun_in_fog(), camera),
            ..SkyUniforms::of(self.harmonics())
        };
        // Every pixel of an orthographic view looks the same way, so one star or the sun would fill the picture.
        if camera.is_orthographic() {
            uniforms.pixel_radians = PARALLEL_PIXEL_RADIANS;
        } else if let Some(air) = &self.air {
            // A disc that is smaller than a pixel would flicker, so it is made larger and dimmer.
            let radius = (self.sky.sun_size_deg.to_radians() / 2.0).max(uniforms.pixel_radians);
            let lux = self.sun.lux.max(Vec3::ZERO) * physical::disc_tint(air, self.sun.to_light.y);
            uniforms.to_sun = self.sun.to_light;
            uniforms.sun_radius = radius;
            uniforms.sun_disc = lux * f32::from(self.sky.sun_size_deg > 0.0) / (PI * radius * radius);
            uniforms.stars = self.sky.night_brightness * self.sky.brightness * physical::starlight(self.sun);
        } else {
            uniforms.sun_disc = self.summary.sun_unit * self.sky.brightness;
        }
        rec.uniform("SkyUniforms", &uniforms);
        self.maps.bind(rec);
    }

    /// Binds a white sky instead, for a pipeline with the default [`SkyFeatures`].
    pub fn bind_white(&self, rec: &mut Recorder) {
        rec.uniform("SkyUniforms", &SkyUniforms::of(Harmonics::of_gradient(Gradient::WHITE)));
        self.maps.bind(rec);
    }

    pub fn is_loading(&self) -> bool {
        self.loader.is_loading()
    }

    pub fn bytes(&self) -> u64 {
        self.maps.bytes()
    }

    /// The angle about the vertical from the sky's own frame to the world's.
    fn turn(&self) -> f32 {
        match self.drawn {
            SkyKind::Physical => (-self.sun.to_light.x).atan2(-self.sun.to_light.z),
            SkyKind::Image => (self.sky.rotation_deg % 360.0).to_radians(),
            _ => 0.0,
        }
    }

    /// In the sky's own frame.
    fn harmonics(&self) -> Harmonics {
        match self.drawn {
            SkyKind::Gradient => Harmonics::of_gradient(self.gradient),
            _ => self.summary.harmonics.scaled(self.sky.brightness),
        }
    }

    fn sun_in_fog(&self) -> Sunlight {
        let of_level = Sunlight { lux: self.sun.lux * self.sun_tint(), ..self.sun };
        self.own_sun().filter(|own| luminance(own.lux) > luminance(of_level.lux)).unwrap_or(of_level)
    }

    /// What the sky, and any sun that it makes or tints, give to each side of a box.
    fn light_on_each_side(&self) -> [Vec3; 6] {
        let harmonics = self.harmonics();
        let to_own_frame = Quat::from_rotation_y(-self.turn());
        let sun = if self.air.is_some() { self.sun_in_fog() } else { self.own_sun().unwrap_or(Sunlight::NONE) };
        [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z]
            .map(|normal| harmonics.diffuse(to_own_frame * normal) + sun.lux * (normal.dot(sun.to_light).max(0.0) / PI))
    }
}

/// The largest difference, as a share of the largest value.
fn difference(before: [Vec3; 6], after: [Vec3; 6]) -> f32 {
    let largest = before.iter().chain(&after).map(|light| light.max_element()).fold(f32::MIN_POSITIVE, f32::max);
    let gaps = before.iter().zip(after).map(|(before, after)| (before - after).abs().max_element());
    (gaps.fold(0.0, f32::max) / largest).min(1.0)
}
