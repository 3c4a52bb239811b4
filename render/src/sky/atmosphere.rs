//! The Earth's air: Rayleigh and Mie scattering, and absorption by ozone. Lengths here are kilometres.
//!
//! Light that is scattered more than once is taken to arrive evenly from all sides, as in Hillaire's "A Scalable and
//! Production Ready Sky and Atmosphere Rendering Technique". That makes all its orders a geometric series.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use glam::Vec3;

const GROUND_RADIUS: f32 = 6360.0;
const AIR_DEPTH: f32 = 80.0;
const EYE_HEIGHT: f32 = 0.2;
/// The albedo of the land that lights the air from below.
const LAND_ALBEDO: f32 = 0.2;

/// Coefficients for each kilometre, where each is densest.
const RAYLEIGH: Vec3 = Vec3::new(5.8e-3, 13.6e-3, 33.1e-3);
const MIE: f32 = 0.012;
const OZONE: Vec3 = Vec3::new(1.2e-3, 1.9e-3, 0.09e-3);
const MIE_ALBEDO: f32 = 0.9;
const MIE_ASYMMETRY: f32 = 0.82;

/// Values over height, and over a second coordinate from 0 to 1.
#[derive(Default)]
struct Table {
    columns: usize,
    values: Vec<Vec3>,
}

impl Table {
    fn new(rows: usize, columns: usize, value: impl Fn(f32, f32) -> Vec3) -> Self {
        let share = |index: usize, count: usize| index as f32 / (count - 1) as f32;
        let at = |index| value(share(index / columns, rows).powi(2) * AIR_DEPTH, share(index % columns, columns));
        Self { columns, values: (0..rows * columns).map(at).collect() }
    }

    fn at(&self, height: f32, across: f32) -> Vec3 {
        let split = |share: f32, count: usize| {
            let place = share.clamp(0.0, 1.0) * (count - 1) as f32;
            let first = (place as usize).min(count - 2);
            (first, place - first as f32)
        };
        let (row, down) = split((height / AIR_DEPTH).sqrt(), self.values.len() / self.columns);
        let (column, right) = split(across, self.columns);
        let in_row = |row: usize| {
            let first = row * self.columns + column;
            self.values[first].lerp(self.values[first + 1], right)
        };
        in_row(row).lerp(in_row(row + 1), down)
    }
}

/// A piece of a [`Path`].
struct Step {
    along: f32,
    height: f32,
    /// The share of the light here that each kind of scattering sends to the path's start, before its phase function.
    rayleigh: Vec3,
    mie: Vec3,
}

/// A straight line through the air, as far as the ground or space.
pub(super) struct Path {
    height: f32,
    steps: Vec<Step>,
    transmittance: Vec3,
    /// How far away the ground is, if the line meets it.
    ground: Option<f32>,
}

impl Path {
    /// The sine of the sun's elevation at a point of the path. `toward_sun` is the cosine between the path and the sun.
    fn sun_up_at(&self, along: f32, height: f32, sun_up: f32, toward_sun: f32) -> f32 {
        ((GROUND_RADIUS + self.height) * sun_up + along * toward_sun) / (GROUND_RADIUS + height)
    }
}

/// The light that a path gathers for each lux above the air.
#[derive(Clone, Copy, Default)]
pub(super) struct Scattered {
    rayleigh: Vec3,
    mie: Vec3,
    multiple: Vec3,
}

impl Scattered {
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            rayleigh: self.rayleigh.lerp(other.rayleigh, share),
            mie: self.mie.lerp(other.mie, share),
            multiple: self.multiple.lerp(other.multiple, share),
        }
    }

    pub fn radiance(self, toward_sun: f32) -> Vec3 {
        const G: f32 = MIE_ASYMMETRY;
        let rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + toward_sun * toward_sun);
        let spread = 1.0 + G * G - 2.0 * G * toward_sun;
        let mie_phase = (1.0 - G * G) / (4.0 * PI * spread * spread.sqrt());
        self.rayleigh * rayleigh_phase + self.mie * mie_phase + self.multiple
    }
}

/// A direction is given by `up`, the sine of its elevation.
pub(super) struct Atmosphere {
    pub haze: f32,
    /// Its columns run from the horizon to the zenith, closer together near the horizon.
    transmittance: Table,
    /// The radiance of light that was scattered before. Its columns are the sun's elevation; see [`sun_column`].
    multiple: Table,
}

fn horizon_at(height: f32) -> f32 {
    -(height * (2.0 * GROUND_RADIUS + height)).sqrt() / (GROUND_RADIUS + height)
}

/// Twilight changes fastest, so the columns are closest where the sun is at the horizon.
fn sun_column(sun_up: f32) -> f32 {
    0.5 + 0.5 * sun_up.abs().sqrt().copysign(sun_up)
}

impl Atmosphere {
    pub fn new(haze: f32) -> Self {
        let mut air = Self { haze, transmittance: Table::default(), multiple: Table::default() };
        air.transmittance = Table::new(24, 32, |height, across| {
            let horizon = horizon_at(height) + 1e-4;
            air.path(height, horizon + (1.0 - horizon) * across * across, 24).transmittance
        });
        air.multiple = Table::new(8, 32, |height, across| {
            let signed = 2.0 * across - 1.0;
            air.multiple_scattering(height.max(EYE_HEIGHT), signed * signed.abs())
        });
        air
    }

    /// What the air leaves of a sun's light on the ground. A sun that has set counts as one on the horizon.
    pub fn sunlight(&self, sun_up: f32) -> Vec3 {
        self.sunlight_at(EYE_HEIGHT, sun_up.max(0.0))
    }

    pub fn view(&self, up: f32) -> Path {
        self.path(EYE_HEIGHT, up, 24)
    }

    pub fn scattered(&self, path: &Path, sun_up: f32, toward_sun: f32) -> Scattered {
        let mut sum = Scattered::default();
        for step in &path.steps {
            let sun_up = path.sun_up_at(step.along, step.height, sun_up, toward_sun);
            let sunlight = self.sunlight_at(step.height, sun_up);
            sum.rayleigh += step.rayleigh * sunlight;
            sum.mie += step.mie * sunlight;
            sum.multiple += (step.rayleigh + step.mie) * self.multiple.at(step.height, sun_column(sun_up));
        }
        sum
    }

    fn sunlight_at(&self, height: f32, sun_up: f32) -> Vec3 {
        // The edge of the Earth's shadow is wider than the real one, so that the steps of a path do not show.
        const PENUMBRA: f32 = 0.02;
        let horizon = horizon_at(height);
        let above = (sun_up - horizon) / (1.0 - horizon);
        self.transmittance.at(height, above.max(0.0).sqrt()) * (1.0 + above / PENUMBRA).clamp(0.0, 1.0)
    }

    fn path(&self, height: f32, up: f32, count: usize) -> Path {
        // These differences of squares are spelled so that nothing cancels.
        let rise = (GROUND_RADIUS + height) * up;
        let to_ground = rise * rise - height * (2.0 * GROUND_RADIUS + height);
        let to_space = rise * rise + (AIR_DEPTH - height) * (2.0 * GROUND_RADIUS + AIR_DEPTH + height);
        let ground = (up < 0.0 && to_ground > 0.0).then(|| -rise - to_ground.sqrt());
        let length = ground.unwrap_or(to_space.max(0.0).sqrt() - rise);

        let mut transmittance = Vec3::ONE;
        let step = |index: usize| {
            let [from, to] = [index, index + 1].map(|edge| length * (edge as f32 / count as f32).powi(2));
            let along = (from + to) / 2.0;
            let squares = height * (2.0 * GROUND_RADIUS + height) + along * (along + 2.0 * rise);
            let height = (squares / ((GROUND_RADIUS * GROUND_RADIUS + squares).sqrt() + GROUND_RADIUS)).max(0.0);
            let rayleigh = RAYLEIGH * (-height / 8.0).exp();
            let mie = MIE * self.haze * (-height / 1.2).exp();
            let ozone = OZONE * (1.0 - (height - 25.0).abs() / 15.0).max(0.0);
            let extinction = rayleigh + mie / MIE_ALBEDO + ozone;
            let through = (extinction * (from - to)).exp();
            let seen = transmittance * (1.0 - through) / extinction;
            transmittance *= through;
            Step { along, height, rayleigh: rayleigh * seen, mie: mie * seen }
        };
        let steps = (0..count).map(step).collect();
        Path { height, steps, transmittance, ground }
    }

    fn multiple_scattering(&self, height: f32, sun_up: f32) -> Vec3 {
        const ELEVATIONS: usize = 10;
        let mut once = Vec3::ZERO;
        let mut returned = Vec3::ZERO;
        for index in 0..ELEVATIONS {
            let up = (2 * index + 1) as f32 / ELEVATIONS as f32 - 1.0;
            let path = self.path(height, up, 10);
            let sideways = ((1.0 - up * up) * (1.0 - sun_up * sun_up)).sqrt() * FRAC_1_SQRT_2;
            for toward_sun in [up * sun_up + sideways, up * sun_up - sideways] {
                for step in &path.steps {
                    let sun_up = path.sun_up_at(step.along, step.height, sun_up, toward_sun);
                    once += (step.rayleigh + step.mie) * self.sunlight_at(step.height, sun_up) / (4.0 * PI);
                    returned += step.rayleigh + step.mie;
                }
                if let Some(along) = path.ground {
                    let sun_up = path.sun_up_at(along, 0.0, sun_up, toward_sun).max(0.0);
                    once += path.transmittance * self.sunlight_at(0.0, sun_up) * (sun_up * LAND_ALBEDO / PI);
                }
            }
        }
        once / ((2 * ELEVATIONS) as f32 - returned)
    }
}
