//! Sorts lamps into light clusters, which are the cells of world-space grids.
//!
//! Unlike cells of the view frustum, these are no larger far away, serve every view, and need no work in a frame where
//! no lamp changed. Lamps of similar range share a grid whose cell size suits them. A grid wraps around in space, so a
//! wide level costs no more memory: a far lamp that lands in a cell is tested and found out of range.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec3, Vec3};

pub(super) const MAX_GRIDS: usize = 6;
/// This many lamps are quicker to test one by one than to look up in a grid.
const FEW_LAMPS: usize = 8;
const CELLS_PER_LAMP: f64 = 64.0;
const MAX_CELLS: f64 = (1 << 19) as f64;

/// The bounding sphere of a lamp's light, relative to the anchor. The radius may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LampBounds {
    pub center: DVec3,
    pub radius: f64,
}

/// `LightGrid` in frame.glsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct LightGrid {
    corner: Vec3,
    cells_per_metre: f32,
    cells: UVec3,
    first_word: u32,
}

/// Word `first_word + cell` is where that cell's lamp indices start, and the next word is where they end.
#[derive(Default)]
pub(super) struct LightClusters {
    pub grids: Vec<LightGrid>,
    pub words: Vec<u32>,
    /// The most lamps that one point can have to test.
    pub depth: u32,
}

impl LightClusters {
    pub fn new(lamps: &[LampBounds]) -> Self {
        let mut by_radius: Vec<u32> = (0..lamps.len() as u32).collect();
        let radius = |lamp: u32| lamps[lamp as usize].radius;
        by_radius.sort_by(|&a, &b| radius(a).total_cmp(&radius(b)));

        let mut clusters = Self::default();
        let mut everywhere = Vec::new();
        let mut rest = &by_radius[..];
        while let Some(&smallest) = rest.first() {
            let alike_count = rest.partition_point(|&lamp| radius(lamp) <= radius(smallest) * 4.0);
            let alike = &rest[..alike_count];
            rest = &rest[alike_count..];
            if alike.len() <= FEW_LAMPS || radius(smallest).is_infinite() || clusters.grids.len() == MAX_GRIDS - 1 {
                everywhere.extend(alike);
            } else {
                clusters.add_grid(lamps, alike);
            }
        }
        if !everywhere.is_empty() {
            let entries = everywhere.into_iter().map(|lamp| (0, lamp)).collect();
            clusters.add_lists(LightGrid { cells: UVec3::ONE, ..LightGrid::default() }, entries);
        }
        clusters
    }

    /// `members` is sorted by radius.
    fn add_grid(&mut self, lamps: &[LampBounds], members: &[u32]) {
        debug_assert!(
            members.is_sorted_by(|&a, &b| lamps[a as usize].radius.total_cmp(&lamps[b as usize].radius).is_le())
        );
        let bounds = || members.iter().map(|&lamp| (lamp, lamps[lamp as usize]));
        let low = bounds().fold(DVec3::MAX, |low, (_, sphere)| low.min(sphere.center - sphere.radius));
        let high = bounds().fold(DVec3::MIN, |high, (_, sphere)| high.max(sphere.center + sphere.radius));
        let typical = lamps[members[members.len() / 2] as usize].radius;
        let cell = typical * if members.len() > 20_000 { 1.0 } else { 0.5 };

        let mut cells = ((high - low) / cell).ceil().clamp(DVec3::ONE, DVec3::splat(MAX_CELLS));
        while cells.element_product() > (members.len() as f64 * CELLS_PER_LAMP).min(MAX_CELLS) {
            let longest = cells.max_position();
            cells[longest] = (cells[longest] * 0.75).floor();
        }
        // The corner is moved by whole periods to lie near the anchor, where f32 is exact enough.
        let corner = low.rem_euclid(cells * cell).as_vec3();
        let grid = LightGrid { corner, cells_per_metre: (1.0 / cell) as f32, cells: cells.as_uvec3(), first_word: 0 };

        let mut entries = Vec::new();
        for (lamp, sphere) in bounds() {
            let scale = f64::from(grid.cells_per_metre);
            let center = ((sphere.center - corner.as_dvec3()) * scale).rem_euclid(cells);
            let [xs, ys, zs] = [0, 1, 2].map(|axis| cells_along(center[axis], sphere.radius * scale, grid.cells[axis]));
            let limit = (sphere.radius * scale).powi(2);
            for &(z, dz) in &zs {
                for &(y, dy) in &ys {
                    let row = (z * grid.cells.y + y) * grid.cells.x;
                    entries.extend(xs.iter().filter(|(_, dx)| dx + dy + dz < limit).map(|(x, _)| (row + x, lamp)));
                }
            }
        }
        self.add_lists(grid, entries);
    }

    /// A counting sort of (cell, lamp) pairs.
    fn add_lists(&mut self, grid: LightGrid, entries: Vec<(u32, u32)>) {
        let first = self.words.len();
        let lists = first + grid.cells.element_product() as usize + 1;
        self.words.resize(lists + entries.len(), 0);
        for &(cell, _) in &entries {
            self.words[first + cell as usize] += 1;
        }
        self.depth += self.words[first..lists].iter().copied().max().unwrap_or(0);
        let mut end = lists as u32;
        for word in &mut self.words[first..lists] {
            end += *word;
            *word = end;
        }
        for &(cell, lamp) in entries.iter().rev() {
            self.words[first + cell as usize] -= 1;
            let at = self.words[first + cell as usize] as usize;
            self.words[at] = lamp;
        }
        self.grids.push(LightGrid { first_word: first as u32, ..grid });
    }
}

/// The cells that an interval touches on a repeating axis, each once, with the square of its gap to the centre.
fn cells_along(center: f64, radius: f64, period: u32) -> Vec<(u32, f64)> {
    let first = (center - radius).floor();
    let count = ((center + radius).floor() - first + 1.0).min(f64::from(period)) as i64;
    let period = f64::from(period);
    (0..count)
        .map(|step| {
            let cell = (first + step as f64).rem_euclid(period);
            let apart = (cell + 0.5 - center).abs();
            (cell as u32, (apart.min(period - apart) - 0.5).max(0.0).powi(2))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lookup of direct.glsl.
    fn lamps_at(clusters: &LightClusters, point: DVec3) -> Vec<u32> {
        let list = |grid: &LightGrid| {
            let at = ((point.as_vec3() - grid.corner) * grid.cells_per_metre).floor();
            let at = at.rem_euclid(grid.cells.as_vec3()).as_uvec3();
            let word = (grid.first_word + (at.z * grid.cells.y + at.y) * grid.cells.x + at.x) as usize;
            clusters.words[clusters.words[word] as usize..clusters.words[word + 1] as usize].to_vec()
        };
        clusters.grids.iter().flat_map(list).collect()
    }

    fn scattered(index: usize, extent: DVec3) -> DVec3 {
        ((DVec3::new(0.819_172_51, 0.671_043_61, 0.549_700_48) * index as f64).fract() - 0.5) * extent
    }

    #[test]
    fn every_lamp_in_range_is_listed_exactly_once() {
        for extent in [DVec3::new(60.0, 4.0, 60.0), DVec3::splat(3000.0), DVec3::ZERO] {
            let radii = [0.3, 1.0, 2.5, 6.0, 9.0, 40.0, 200.0, 1e3, 1e4, 1e5, f64::INFINITY];
            let lamps: Vec<_> =
                (0..330).map(|i| LampBounds { center: scattered(i, extent), radius: radii[i % radii.len()] }).collect();
            let clusters = LightClusters::new(&lamps);
            assert!(clusters.grids.len() <= MAX_GRIDS);
            for (i, near) in lamps.iter().enumerate() {
                let point = near.center + scattered(i * 7, DVec3::splat(near.radius.min(50.0) * 1.5));
                let listed = lamps_at(&clusters, point);
                for (index, lamp) in lamps.iter().enumerate() {
                    let times = listed.iter().filter(|&&listed| listed as usize == index).count();
                    assert!(times == 1 || (times == 0 && lamp.center.distance(point) > lamp.radius * 0.999));
                }
            }
        }
    }

    #[test]
    fn a_point_among_thousands_of_lamps_tries_few() {
        let extent = DVec3::new(200.0, 1.0, 200.0);
        let lamps: Vec<_> = (0..4096).map(|i| LampBounds { center: scattered(i, extent), radius: 6.0 }).collect();
        let clusters = LightClusters::new(&lamps);
        assert!((5000..5200).all(|i| lamps_at(&clusters, scattered(i, extent)).len() < 40));
    }
}
