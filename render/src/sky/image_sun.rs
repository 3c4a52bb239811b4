//! Finding the sun in an image, and taking it out so that a directional light can stand for it.

use std::f64::consts::PI;

use glam::DVec3;

use super::Sunlight;
use super::panorama::{Grid, Panorama, luminance};

/// A sun lies within this angle of the brightest spot. The ring out to twice this is its surroundings.
const RADIUS_RADIANS: f32 = 0.08;
/// A sun's circle is at least this many times as bright as its surroundings. That of a window or a cloud is not.
const CONTRAST: f64 = 4.0;
/// A sun has at least this share of the image's light.
const LEAST_SHARE: f32 = 0.03;
/// The brightest spot is sought at this width, where one stray texel does not count for much.
const SEARCH_WIDTH: usize = 256;

/// Moves the sun's light into the fourth number of its texels.
pub(super) fn take_sun(sky: &mut Panorama) -> Option<Sunlight> {
    let width = sky.grid.width();
    let search = sky.on(Grid::equirectangular(width.min(SEARCH_WIDTH), sky.grid.height().min(SEARCH_WIDTH / 2)));
    let brightness = search.texels.iter().map(|texel| luminance(texel.truncate()));
    let (brightest, _) = brightness.enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    let center = search.grid.direction(brightest % search.grid.width(), brightest / search.grid.width());

    // In a very small image, the circle must still hold whole texels.
    let radius = RADIUS_RADIANS.max(1.5 * std::f32::consts::TAU / width as f32);
    let grid = &sky.grid;
    let is_near = |&y: &usize| (grid.up(y).acos() - center.y.acos()).abs() < 2.0 * radius;
    let (inside, around): (Vec<_>, Vec<_>) = ((0..grid.height()).filter(is_near))
        .flat_map(|y| (0..width).map(move |x| (x, y, grid.direction(x, y).dot(center))))
        .filter(|&(.., cosine)| cosine > (2.0 * radius).cos())
        .partition(|&(.., cosine)| cosine > radius.cos());
    let mean_of = |texels: &[(usize, usize, f32)]| {
        let light = texels.iter().map(|&(x, y, _)| f64::from(luminance(sky.at(x, y).truncate())) * grid.share(x, y));
        light.sum::<f64>() / texels.iter().map(|&(x, y, _)| grid.share(x, y)).sum::<f64>()
    };
    let surroundings = mean_of(&around);
    let stands_out = mean_of(&inside) > CONTRAST * surroundings;

    let kept = 1.5 * surroundings as f32;
    let mut lux = DVec3::ZERO;
    let mut toward = DVec3::ZERO;
    let mut lowered = Vec::new();
    for (x, y, _) in inside {
        let color = sky.at(x, y).truncate();
        if luminance(color) > kept {
            let rest = color * (kept / luminance(color));
            let excess = luminance(color) - kept;
            let solid_angle = 4.0 * PI * grid.share(x, y);
            lux += (color - rest).as_dvec3() * solid_angle;
            toward += grid.direction(x, y).as_dvec3() * (f64::from(excess) * solid_angle);
            lowered.push((y * width + x, rest.extend(excess)));
        }
    }
    let sun = Sunlight { to_light: toward.try_normalize()?.as_vec3(), lux: lux.as_vec3() };
    if !stands_out || luminance(sun.lux) <= LEAST_SHARE * 4.0 * PI as f32 * luminance(search.mean()) {
        return None;
    }
    for (index, texel) in lowered {
        sky.texels[index] = texel;
    }
    Some(sun)
}
