//! What a rule of height and slope covers.

use jarvig_core::internal::terrain::Grid;

use super::*;
use crate::terrain::hills;

/// 256 m square. It rises along X at this angle, through 0 at the middle.
fn incline(degrees: f64) -> Terrain {
    let mut terrain = Terrain::flat([64, 64], 4.0);
    let height = |column: u32| (f64::from(column) - 32.0) * 4.0 * degrees.to_radians().tan();
    terrain.heights = Grid::of(&terrain).all().iter().map(|sample| height(sample.x) as f32).collect();
    terrain
}

fn points(half: i32) -> impl Iterator<Item = DVec2> {
    (-half..half).flat_map(move |x| (-half..half).map(move |z| dvec2(f64::from(x) + 0.3, f64::from(z) + 0.6)))
}

fn along_z(coverage: &Coverage, terrain: &Terrain, x: f64) -> Vec<f32> {
    (-128..=128).map(|z| coverage.at(terrain, dvec2(x, z.into()))).collect()
}

#[test]
fn heights_are_covered_in_full_and_thin_out_along_a_ragged_edge() {
    let terrain = incline(45.0);
    let mut coverage = Coverage::everywhere();
    coverage.height_m = [10.0, 40.0];
    coverage.height_blend_m = 8.0;
    for (x, expected) in [(1.9, 0.0), (10.1, 1.0), (39.9, 1.0), (48.1, 0.0), (200.0, 0.0)] {
        assert!(along_z(&coverage, &terrain, x).iter().all(|&it| it == expected), "at a height of {x}");
    }
    for contour in [6.0, 44.0].map(|x| along_z(&coverage, &terrain, x)) {
        assert!(contour.iter().any(|&it| it < 0.1) && contour.iter().any(|&it| it > 0.9), "{contour:?}");
    }
    coverage.by_rule = false;
    assert_eq!(coverage.at(&terrain, dvec2(20.0, 0.0)), 0.0);
}

#[test]
fn slopes_are_measured_in_degrees_and_level_ground_is_in_a_range_from_zero() {
    let mut coverage = Coverage::everywhere();
    coverage.slope_blend_deg = 0.0;
    for (range, covered, bare) in [([0.0, 20.0], [0.0, 19.9], 20.1), ([35.0, 90.0], [35.1, 89.0], 34.9)] {
        coverage.slope_deg = range;
        let at = |degrees| coverage.at(&incline(degrees), dvec2(3.0, 7.0));
        assert_eq!((covered.map(at), at(bare)), ([1.0; 2], 0.0), "{range:?}");
    }
}

#[test]
fn patchiness_is_the_share_of_the_ground_that_is_left_bare() {
    let terrain = incline(0.0);
    let mut coverage = Coverage::everywhere();
    coverage.patch_size_m = 3.0;
    for patchiness in [0.0, 0.1, 0.3, 0.5, 0.8, 1.0] {
        coverage.patchiness = patchiness;
        let covered = points(50).map(|point| coverage.at(&terrain, point)).sum::<f32>() / 10_000.0;
        assert!((1.0 - covered - patchiness).abs() < 0.04, "{patchiness} left {covered}");
    }
    coverage.patchiness = 0.5;
    let first = along_z(&coverage, &terrain, 0.0);
    coverage.seed += 1;
    assert_ne!(along_z(&coverage, &terrain, 0.0), first);
}

/// Solid plants stand where these numbers put them, in saved games and on every server. They must never change.
#[test]
fn a_rule_gives_the_same_bits_everywhere() {
    let mut terrain = Terrain::flat([32, 32], 1.0);
    let height = |x: u32, z: u32| ((x * x + 3 * z * x + 7 * z) % 23) as f32 / 8.0;
    terrain.heights = Grid::of(&terrain).all().iter().map(|sample| height(sample.x, sample.y)).collect();
    let mut coverage = Coverage::everywhere();
    coverage.height_m = [2.0, 9.0];
    coverage.slope_deg = [0.0, 15.0];
    coverage.slope_blend_deg = 30.0;
    coverage.patchiness = 0.4;
    coverage.patch_size_m = 5.0;
    let bits = points(16).map(|point| u64::from(coverage.at(&terrain, point).to_bits()));
    assert_eq!(bits.fold(0, |hash: u64, bits| hash.wrapping_mul(31).wrapping_add(bits)), 17_679_344_339_911_644_923);
}

#[test]
fn later_layers_lie_over_earlier_ones_and_the_weights_add_up_to_one() {
    let mut terrain = hills([64, 64]);
    assert_eq!(terrain.layer_weights(DVec2::ZERO), [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    terrain.material_layers = layered(&["1", "2", "3", "4", "5", "6", "7", "8"]).material_layers;
    for (layer, seed) in terrain.material_layers.iter_mut().zip(0..) {
        layer.coverage = Coverage::everywhere();
        layer.coverage.patchiness = 0.8;
        layer.coverage.patch_size_m = 6.0;
        layer.coverage.seed = seed;
    }
    let mut has_shown = [false; 8];
    for point in points(20).chain([f64::NAN, f64::INFINITY, -1e300].map(DVec2::splat)) {
        let weights = terrain.layer_weights(point);
        assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-6 && weights.iter().all(|&it| it >= 0.0), "{weights:?}");
        if point.length() < 32.0 {
            assert_eq!(weights[7], terrain.material_layers[7].coverage.at(&terrain, point));
        }
        has_shown = std::array::from_fn(|index| has_shown[index] || weights[index] > 0.5);
    }
    assert_eq!(has_shown, [true; 8]);
}
