//! The look-up image of a physical sky.
//!
//! The sky is the same to the left and the right of the sun, so the image holds one half. Its columns are closest
//! beside the sun, and its rows at the horizon; `sky_map_at` in sky.glsl.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{FloatExt, Vec3, Vec4};
use jarvig_core::component::Sky;

use super::Sunlight;
use super::atmosphere::Atmosphere;
use super::panorama::{Grid, Panorama, edges};
use super::prepared::Prepared;

/// Also in sky.glsl.
const COLUMNS: usize = 48;
/// Above the horizon, and as many below.
const ROWS: usize = 48;
/// The air is integrated at this many angles from the sun. Only the phase functions change faster.
const INTEGRATED_COLUMNS: usize = 9;

/// The real sky is too dark beside sunlit ground for the tone curve, so it is drawn this many times as bright.
const DAY_GAIN: f32 = 3.0;
/// An eye adapts as the sun goes down. So does the gain, so that dusk can be seen at the exposure of noon. It is
/// multiplied by the first of these until sunset, and by the second after that.
const EVENING_GAIN: f32 = 2.5;
const TWILIGHT_GAIN: f32 = 10.0;
/// The radiance of the night sky overhead. It does not follow the sun's.
const NIGHT: Vec3 = Vec3::new(0.004, 0.007, 0.016);
/// The sine of the angle over which the land fades into the horizon.
const HORIZON_HAZE: f32 = 0.04;

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The colour of the sun's disc. A sun overhead is as the level has it.
pub(super) fn disc_tint(air: &Atmosphere, sun_up: f32) -> Vec3 {
    air.sunlight(sun_up) / air.sunlight(1.0)
}

/// What reaches the level of the sun's light.
pub(super) fn sun_tint(air: &Atmosphere, sun_up: f32) -> Vec3 {
    disc_tint(air, sun_up) * smoothstep(-0.01, 0.01, sun_up)
}

/// How much of the stars can be seen. They would show by day too, since the night is drawn far brighter than it is.
pub(super) fn starlight(sun: Sunlight) -> f32 {
    smoothstep(-0.03, -0.17, sun.to_light.y)
}

/// In the sky's own frame, the sun is toward -Z.
pub(super) fn prepare(air: &Atmosphere, sky: &Sky, sun: Sunlight) -> Prepared {
    let rows = edges(2 * ROWS, |share| {
        let signed = 1.0 - 2.0 * share;
        (1.0 - (signed * signed.abs() * std::f64::consts::FRAC_PI_2).sin()) / 2.0
    });
    let half_grid = Grid { columns: edges(COLUMNS, |share| share * share), rows };
    let mut texels: Vec<Vec4> = (0..ROWS).flat_map(|y| row_of_air(air, sky, sun, y)).collect();

    let sun_up = sun.to_light.y;
    let on_level_ground = |(index, texel): (usize, &Vec4)| {
        let y = index / COLUMNS;
        texel.truncate() * (4.0 * half_grid.share(index % COLUMNS, y) as f32 * half_grid.up(y))
    };
    let from_sky: Vec3 = texels.iter().enumerate().map(on_level_ground).sum();
    let from_sun = sun.lux * sun_tint(air, sun_up) * (sun_up.max(0.0) / PI);
    let land = (Vec3::from(sky.ground_color) * (from_sky + from_sun)).extend(0.0);
    let horizon = texels[(ROWS - 1) * COLUMNS..].to_vec();
    for y in ROWS..2 * ROWS {
        let haze = 1.0 / (1.0 - half_grid.up(y) / HORIZON_HAZE).powi(2);
        texels.extend(horizon.iter().map(|&air| land.lerp(air, haze)));
    }
    let half = Panorama { grid: half_grid, texels };
    Prepared::new(&mirrored(&half), &[half], None)
}

fn row_of_air(air: &Atmosphere, sky: &Sky, sun: Sunlight, y: usize) -> [Vec4; COLUMNS] {
    let sun_up = sun.to_light.y.clamp(-1.0, 1.0);
    let (up, level) = (FRAC_PI_2 * (1.0 - (y as f32 + 0.5) / ROWS as f32).powi(2)).sin_cos();
    let toward_sun = |half_turns: f32| up * sun_up + level * (1.0 - sun_up * sun_up).sqrt() * (PI * half_turns).cos();
    let path = air.view(up);
    let last = (INTEGRATED_COLUMNS - 1) as f32;
    let integrated: [_; INTEGRATED_COLUMNS] =
        std::array::from_fn(|index| air.scattered(&path, sun_up, toward_sun(index as f32 / last)));

    let gain = DAY_GAIN
        * EVENING_GAIN.powf(smoothstep(0.3, 0.0, sun_up))
        * TWILIGHT_GAIN.powf(smoothstep(0.03, -0.13, sun_up));
    let above_the_air = sun.lux.max(Vec3::ZERO) / air.sunlight(1.0) * gain;
    // A line of sight near the horizon passes through more glowing air.
    let night = NIGHT * sky.night_brightness * 1.0.lerp(2.0, (1.0 - up).powi(4));
    std::array::from_fn(|x| {
        let half_turns = ((x as f32 + 0.5) / COLUMNS as f32).powi(2);
        let place = half_turns * last;
        let scattered = integrated[place as usize].lerp(integrated[place as usize + 1], place.fract());
        (scattered.radiance(toward_sun(half_turns)) * above_the_air + night).extend(0.0)
    })
}

fn mirrored(half: &Panorama) -> Panorama {
    let left = half.grid.columns.iter().skip(1).rev().map(|edge| 0.5 - edge / 2.0);
    let right = half.grid.columns.iter().map(|edge| 0.5 + edge / 2.0);
    Panorama {
        grid: Grid { columns: left.chain(right).collect(), rows: half.grid.rows.clone() },
        texels: half.texels.chunks(COLUMNS).flat_map(|row| row.iter().rev().chain(row)).copied().collect(),
    }
}
