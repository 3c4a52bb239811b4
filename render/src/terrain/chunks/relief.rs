//! Einstein detail: procedural displacement that never repeats, like the aperiodic tiling that it is named for.
//!
//! It is a sum of gradient noises. Each has a lattice of its own, turned by the golden angle from the one before and
//! smaller by an irrational ratio, so no two ever line up; and gradients are hashed from 64-bit coordinates, so no
//! lattice repeats. A height depends only on the settings and the point, never on the chunk that asks.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use glam::{DVec2, I64Vec2};
use jarvig_core::component::Terrain;

const OCTAVES: usize = 4;
/// The size of the largest features at density 1.
const LARGEST_FEATURE_M: f64 = 0.7;
/// A little over 2, and irrational.
const SHRINK: f64 = 0.6 + SQRT_2;
/// Each octave's height, as a share of the one before.
const FALLOFF: f64 = 0.5;
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
/// A mesh shows a feature only if it has this many vertices across it.
const VERTICES_PER_FEATURE: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Octave {
    feature_m: f64,
    height_m: f64,
    turn: DVec2,
    seed: u64,
}

/// The relief of one terrain.
#[derive(Clone, Debug, PartialEq)]
pub struct Relief {
    octaves: [Octave; OCTAVES],
}

impl Relief {
    /// `None` if the terrain has no relief: it is off, or its density, displacement or distance is not positive.
    pub fn of(terrain: &Terrain) -> Option<Self> {
        let settings = [terrain.einstein_density, terrain.einstein_displacement_m, terrain.einstein_distance_m];
        if !terrain.einstein || !settings.iter().all(|&placement| placement > 0.0) {
            return None;
        }
        let shares: f64 = (0..OCTAVES).map(|octave| FALLOFF.powi(octave as i32)).sum();
        let octaves = std::array::from_fn(|octave| Octave {
            feature_m: LARGEST_FEATURE_M / f64::from(terrain.einstein_density) / SHRINK.powi(octave as i32),
            height_m: f64::from(terrain.einstein_displacement_m) * FALLOFF.powi(octave as i32) / shares,
            turn: DVec2::from_angle(GOLDEN_ANGLE * (octave + 1) as f64),
            seed: mix(u64::from(terrain.einstein_seed) << 8 | octave as u64),
        });
        Some(Self { octaves })
    }

    /// The most that the relief rises or sinks: the terrain's `einstein_displacement_m`.
    pub fn height(&self) -> f64 {
        self.octaves.iter().map(|octave| octave.height_m).sum()
    }

    /// The greatest height of the octaves that are too fine for vertices `pitch_m` apart.
    pub fn height_lost(&self, pitch_m: f64) -> f64 {
        self.octaves.iter().skip(self.shown(pitch_m).count()).map(|octave| octave.height_m).sum()
    }

    /// Whether vertices `pitch_m` apart show any of it.
    pub fn shows_at(&self, pitch_m: f64) -> bool {
        self.shown(pitch_m).next().is_some()
    }

    /// The height and slope at a point (X, Z), from the octaves that vertices `pitch_m` apart can show.
    pub fn at(&self, point: DVec2, pitch_m: f64) -> (f64, DVec2) {
        self.shown(pitch_m).fold((0.0, DVec2::ZERO), |(height, slope), octave| {
            let (value, gradient) = noise(octave.turn.rotate(point) / octave.feature_m, octave.seed);
            let turned_back = octave.turn.with_y(-octave.turn.y).rotate(gradient);
            (height + value * octave.height_m, slope + turned_back * (octave.height_m / octave.feature_m))
        })
    }

    fn shown(&self, pitch_m: f64) -> impl Iterator<Item = &Octave> {
        self.octaves.iter().take_while(move |octave| octave.feature_m >= pitch_m * VERTICES_PER_FEATURE)
    }
}

/// Spreads every bit of the input over the output.
pub(super) fn mix(value: u64) -> u64 {
    let product = u128::from(value ^ 0x2545_F491_4F6C_DD1D) * 0x9E37_79B9_7F4A_7C15;
    let folded = (product >> 64) as u64 ^ product as u64;
    (folded ^ folded >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

/// Gradient noise within -1 and 1, and its derivative.
fn noise(point: DVec2, seed: u64) -> (f64, DVec2) {
    const D: f64 = FRAC_1_SQRT_2;
    const DIRECTIONS: [[f64; 2]; 8] =
        [[1.0, 0.0], [D, D], [0.0, 1.0], [-D, D], [-1.0, 0.0], [-D, -D], [0.0, -1.0], [D, -D]];
    let cell = point.floor();
    let along = point - cell;
    let ease = along * along * along * (along * (along * 6.0 - 15.0) + 10.0);
    let ease_slope = 30.0 * along * along * (along - 1.0) * (along - 1.0);
    let mut value = 0.0;
    let mut derivative = DVec2::ZERO;
    for corner in [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE] {
        let lattice = cell.as_i64vec2().wrapping_add(corner);
        let hash = mix(mix(seed ^ lattice.x as u64) ^ lattice.y as u64);
        let gradient = DVec2::from(DIRECTIONS[(hash >> 61) as usize]);
        let ramp = gradient.dot(along - corner.as_dvec2());
        let sign = corner.as_dvec2() * 2.0 - 1.0;
        let weights = (1.0 - corner.as_dvec2()) + sign * ease;
        value += weights.x * weights.y * ramp;
        derivative += weights.x * weights.y * gradient + sign * ease_slope * DVec2::new(weights.y, weights.x) * ramp;
    }
    // With unit gradients the sum stays within half the cell's diagonal.
    (value * SQRT_2, derivative * SQRT_2)
}
