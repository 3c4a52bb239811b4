//! Radiance over the whole sphere, in rows from the zenith down and in columns round the vertical.

use std::f64::consts::{PI, TAU};

use glam::{DVec4, Vec3, Vec4};

/// Where a panorama's texels are. Half way along the columns is -Z, and +X is to the right of that.
#[derive(Clone)]
pub(super) struct Grid {
    /// The edges of the columns, as shares of a full turn.
    pub columns: Vec<f64>,
    /// The edges of the rows, as the share of the sphere that is above each.
    pub rows: Vec<f64>,
}

/// The edges of `count` cells, whose even shares from 0 to 1 are moved by `warp`.
pub(super) fn edges(count: usize, warp: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..=count).map(|edge| warp(edge as f64 / count as f64)).collect()
}

impl Grid {
    pub fn equirectangular(width: usize, height: usize) -> Self {
        Self { columns: edges(width, |share| share), rows: edges(height, |share| (PI / 2.0 * share).sin().powi(2)) }
    }

    pub fn equal_area(width: usize, height: usize) -> Self {
        Self { columns: edges(width, |share| share), rows: edges(height, |share| share) }
    }

    pub fn width(&self) -> usize {
        self.columns.len() - 1
    }

    pub fn height(&self) -> usize {
        self.rows.len() - 1
    }

    /// The height of a row's directions.
    pub fn up(&self, y: usize) -> f32 {
        (1.0 - self.rows[y] - self.rows[y + 1]) as f32
    }

    pub fn direction(&self, x: usize, y: usize) -> Vec3 {
        let (sin, cos) = (TAU * (self.columns[x] + self.columns[x + 1] - 1.0) / 2.0).sin_cos();
        let above = (self.rows[y] + self.rows[y + 1]) / 2.0;
        let level = 2.0 * (above * (1.0 - above)).sqrt();
        Vec3::new((sin * level) as f32, self.up(y), (-cos * level) as f32)
    }

    /// The share of the sphere that a texel covers.
    pub fn share(&self, x: usize, y: usize) -> f64 {
        (self.columns[x + 1] - self.columns[x]) * (self.rows[y + 1] - self.rows[y])
    }
}

/// For each new cell, the old cells that it overlaps, with the share of it that each covers.
fn overlaps(old: &[f64], new: &[f64]) -> Vec<Vec<(usize, f32)>> {
    let of_cell = |&[from, to]: &[f64; 2]| {
        let first = old.partition_point(|&edge| edge <= from).saturating_sub(1);
        let cells = (first..old.len() - 1).take_while(|&cell| old[cell] < to);
        cells.map(|cell| (cell, ((old[cell + 1].min(to) - old[cell].max(from)) / (to - from)) as f32)).collect()
    };
    new.array_windows().map(of_cell).collect()
}

/// The fourth number of a texel is the luminance of a sun that was taken out of its colour.
pub(super) struct Panorama {
    pub grid: Grid,
    pub texels: Vec<Vec4>,
}

impl Panorama {
    /// Moves the texels of `old` onto `grid`. Every part of the sphere keeps its light.
    pub fn resampled(old: &Grid, texel: impl Fn(usize, usize) -> Vec4, grid: Grid) -> Self {
        let columns = overlaps(&old.columns, &grid.columns);
        let mut texels = vec![Vec4::ZERO; grid.width() * grid.height()];
        for (row, old_rows) in texels.chunks_mut(grid.width()).zip(overlaps(&old.rows, &grid.rows)) {
            for (y, row_share) in old_rows {
                for (sum, old_columns) in row.iter_mut().zip(&columns) {
                    for &(x, share) in old_columns {
                        *sum += texel(x, y) * (share * row_share);
                    }
                }
            }
        }
        Self { grid, texels }
    }

    pub fn on(&self, grid: Grid) -> Self {
        Self::resampled(&self.grid, |x, y| self.at(x, y), grid)
    }

    pub fn at(&self, x: usize, y: usize) -> Vec4 {
        self.texels[y * self.grid.width() + x]
    }

    pub fn mean(&self) -> Vec3 {
        let width = self.grid.width();
        let weighted =
            |(index, texel): (usize, &Vec4)| texel.as_dvec4() * self.grid.share(index % width, index / width);
        self.texels.iter().enumerate().map(weighted).sum::<DVec4>().as_vec4().truncate()
    }
}

pub(super) fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resampling_keeps_the_light_of_a_single_texel_wherever_it_is() {
        let old = Grid::equirectangular(70, 35);
        for bright in [(0, 0), (69, 34), (23, 17), (40, 3)] {
            let expected = old.share(bright.0, bright.1) as f32;
            for grid in [Grid::equal_area(64, 32), Grid::equirectangular(9, 4), Grid::equirectangular(200, 100)] {
                let mean = Panorama::resampled(&old, |x, y| Vec4::splat(f32::from((x, y) == bright)), grid).mean();
                assert!((mean.x / expected - 1.0).abs() < 1e-4, "{bright:?}: {mean} and {expected}");
            }
        }
    }
}
