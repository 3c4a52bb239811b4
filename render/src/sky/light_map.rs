//! The sky as a source of light: a small map without hot spots, and its spherical harmonics.
//!
//! Rays meet the sky by chance, so a small bright part of it would be noise. The map spreads such parts out.

use std::sync::LazyLock;

use glam::{Vec3, Vec4};

use super::Gradient;
use super::panorama::{Grid, Panorama, luminance};

const WIDTH: usize = 64;
const HEIGHT: usize = 32;
/// Light above this many times the mean is spread. The last spreading is even, and so adds at most the mean.
const CEILING: f32 = 9.0;
/// Powers of the cosine, for lobes that grow wider.
const SPREADING_POWERS: [i32; 4] = [24, 6, 2, 0];
/// The excess of a square of this many texels is spread as one.
const BLOCK: usize = 4;

static DIRECTIONS: LazyLock<Vec<Vec3>> = LazyLock::new(|| {
    let grid = Grid::equal_area(WIDTH, HEIGHT);
    (0..WIDTH * HEIGHT).map(|index| grid.direction(index % WIDTH, index / WIDTH)).collect()
});

/// The light of a sky, on an equal-area grid.
pub(super) fn light_map(sky: &Panorama) -> Panorama {
    let mut map = sky.on(Grid::equal_area(WIDTH, HEIGHT));
    let ceiling = CEILING * luminance(map.mean());
    for power in SPREADING_POWERS {
        for (toward, excess) in take_excess(&mut map, ceiling) {
            let lobe: Vec<f32> = DIRECTIONS.iter().map(|it| it.dot(toward).max(0.0).powi(power)).collect();
            let for_each_weight = excess / lobe.iter().sum::<f32>();
            for (texel, weight) in map.texels.iter_mut().zip(lobe) {
                *texel += for_each_weight * weight;
            }
        }
    }
    map
}

/// Lowers the texels to the ceiling. Returns the direction and the sum of what each block lost.
fn take_excess(map: &mut Panorama, ceiling: f32) -> Vec<(Vec3, Vec4)> {
    let mut blocks = vec![(Vec3::ZERO, Vec4::ZERO); WIDTH * HEIGHT / (BLOCK * BLOCK)];
    for (index, texel) in map.texels.iter_mut().enumerate() {
        let brightness = luminance(texel.truncate());
        if brightness > ceiling {
            let excess = *texel * (1.0 - ceiling / brightness);
            *texel -= excess;
            let (toward, sum) = &mut blocks[index / WIDTH / BLOCK * (WIDTH / BLOCK) + index % WIDTH / BLOCK];
            *toward += DIRECTIONS[index] * ((brightness - ceiling) / ceiling);
            *sum += excess;
        }
    }
    blocks.into_iter().filter_map(|(toward, sum)| Some((toward.try_normalize()?, sum))).collect()
}

/// The first three bands of spherical harmonics, as a polynomial in the direction; `sky_lobe` in sky.glsl.
#[derive(Clone, Copy, Default)]
pub(super) struct Harmonics {
    pub mean: Vec3,
    /// The factors of x, y and z.
    pub linear: [Vec3; 3],
    /// The factors of xx, yy, zz, xy, yz and zx.
    pub quadratic: [Vec3; 6],
}

fn products(direction: Vec3) -> [f32; 6] {
    let Vec3 { x, y, z } = direction;
    [x * x, y * y, z * z, x * y, y * z, z * x]
}

impl Harmonics {
    pub fn of(light_map: &Panorama) -> Self {
        let mut sum = Self::default();
        for (texel, &direction) in light_map.texels.iter().zip(DIRECTIONS.iter()) {
            let light = texel.truncate() / (WIDTH * HEIGHT) as f32;
            sum.mean += light;
            for (factor, along) in sum.linear.iter_mut().zip(direction.to_array()) {
                *factor += light * (3.0 * along);
            }
            for (index, (factor, product)) in sum.quadratic.iter_mut().zip(products(direction)).enumerate() {
                *factor += light * if index < 3 { 7.5 * (product - 1.0 / 3.0) } else { 15.0 * product };
            }
        }
        sum
    }

    pub fn of_gradient(gradient: Gradient) -> Self {
        Self { mean: gradient.horizon, linear: [Vec3::ZERO, gradient.rise, Vec3::ZERO], ..Self::default() }
    }

    pub fn scaled(self, scale: f32) -> Self {
        Self {
            mean: self.mean * scale,
            linear: self.linear.map(|factor| factor * scale),
            quadratic: self.quadratic.map(|factor| factor * scale),
        }
    }

    /// The mean radiance over the diffuse lobe of a surface.
    pub fn diffuse(&self, normal: Vec3) -> Vec3 {
        let linear: Vec3 = self.linear.iter().zip(normal.to_array()).map(|(factor, along)| factor * along).sum();
        let quadratic: Vec3 = self.quadratic.iter().zip(products(normal)).map(|(factor, it)| factor * it).sum();
        (self.mean + linear * (2.0 / 3.0) + quadratic / 4.0).max(Vec3::ZERO)
    }

    /// The gradient that lights floors and ceilings alike. If that would be negative somewhere, only the brighter of
    /// the two is kept.
    pub fn linear_fit(&self) -> Gradient {
        let [floor, ceiling] = [Vec3::Y, Vec3::NEG_Y].map(|normal| self.diffuse(normal));
        let [floor, ceiling] = [floor.max(ceiling / 5.0), ceiling.max(floor / 5.0)];
        Gradient { horizon: (floor + ceiling) / 2.0, rise: (floor - ceiling) * 0.75 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hot_spot_is_spread_round_its_direction_and_keeps_its_light() {
        let grid = Grid::equirectangular(128, 64);
        for (x, y) in [(0, 0), (100, 20), (64, 32)] {
            let toward = grid.direction(x, y);
            let texel = |at_x, at_y| Vec4::splat(if (at_x, at_y) == (x, y) { 1e7 } else { 0.1 });
            let sky = Panorama::resampled(&grid, texel, grid.clone());
            let map = light_map(&sky);
            let mean = sky.mean().x;
            assert!((map.mean().x / mean - 1.0).abs() < 1e-3);
            assert!(map.texels.iter().all(|texel| texel.x <= 10.0 * mean));
            // All of it from one direction would give four times the mean.
            let harmonics = Harmonics::of(&map);
            assert!(harmonics.diffuse(toward).x > 3.2 * mean && harmonics.diffuse(-toward).x < 0.3 * mean);
        }
    }
}
