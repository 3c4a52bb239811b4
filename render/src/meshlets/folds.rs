//! The error of simplifying a sheet that is folded back on itself.
//!
//! Exporters often make a leaf two-sided by writing its triangles again, facing the other way. Its outline is then no
//! border, and all its faces lie in one plane, so meshopt reports no error for removing the whole leaf.

use foldhash::HashMap;
use glam::Vec3;

/// The faces around a fold cancel out: their areas as vectors add up to less than this share of their sizes.
const FOLDED: f32 = 0.1;
/// Each is compared with every triangle, so only this many folds are measured.
const MOST_SAMPLES: usize = 64;

/// How far the folds of the triangles `before` lie from the triangles `after`. It is 0 if there are none.
pub(super) fn error(positions: &[[f32; 3]], before: &[u32], after: &[u32]) -> f32 {
    let triangle = |corners: &[u32; 3]| corners.map(|vertex| Vec3::from(positions[vertex as usize]));
    let key = |point: Vec3| point.to_array().map(f32::to_bits);
    let mut areas = HashMap::<_, (Vec3, f32)>::default();
    for [a, b, c] in before.as_chunks().0.iter().map(triangle) {
        let area = (b - a).cross(c - a);
        for corner in [a, b, c] {
            let (sum, size) = areas.entry(key(corner)).or_default();
            *sum += area;
            *size += area.length();
        }
    }
    let is_fold = |point: &Vec3| areas.remove(&key(*point)).is_some_and(|(sum, size)| sum.length() < FOLDED * size);
    let folds: Vec<_> = positions.iter().map(|&position| Vec3::from(position)).filter(is_fold).collect();
    let gap = |&fold: &Vec3| {
        after.as_chunks().0.iter().map(|corners| distance(fold, triangle(corners))).fold(f32::MAX, f32::min)
    };
    folds.iter().step_by(folds.len().div_ceil(MOST_SAMPLES).max(1)).map(gap).fold(0.0, f32::max)
}

fn distance(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal).abs();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    edges.into_iter().map(to_edge).fold(f32::MAX, f32::min)
}
