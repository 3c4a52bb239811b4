//! A sky that is linear in height.

use glam::Vec3;
use jarvig_core::component::LevelSettings;

/// The radiance in a direction is `horizon + rise * direction.y`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Gradient {
    pub horizon: Vec3,
    pub rise: Vec3,
}

impl Gradient {
    pub const WHITE: Self = Self { horizon: Vec3::ONE, rise: Vec3::ZERO };

    pub fn of(settings: &LevelSettings) -> Self {
        let intensity = if settings.enabled { settings.intensity } else { 0.0 };
        let [upper, lower] = [settings.upper, settings.lower]
            .map(|color| (Vec3::from(color) * intensity).clamp(Vec3::ZERO, Vec3::splat(1e12)));
        Self { horizon: (upper + lower) / 2.0, rise: (upper - lower) / 2.0 }
    }
}
