//! The paint brush.

use jarvig_core::component::Paint;
use jarvig_core::internal::terrain::Grid;

use super::*;

#[test]
fn what_is_painted_is_what_shows_and_the_rule_can_have_it_back() {
    let mut terrain = layered(&["Grass", "Path", "Snow", "Leaves"]);
    terrain.material_layers[2].coverage = Coverage::everywhere();
    let untouched = terrain.clone();
    dab(&mut terrain, PaintKind::Paint, 3, 0.0, 0.0);
    assert_eq!([shown(&terrain, 0.5, 0.5), shown(&terrain, 4.0, 0.0)], ["Leaves", "Snow"]);
    for (index, name) in [(1, "Path"), (0, "Grass"), (1, "Path")] {
        dab(&mut terrain, PaintKind::Paint, index, 0.0, 0.0);
        assert_eq!([shown(&terrain, 0.5, 0.5), shown(&terrain, 4.0, 0.0)], [name, "Snow"]);
    }
    dab(&mut terrain, PaintKind::Erase, 1, 0.0, 0.0);
    assert_eq!(shown(&terrain, 0.0, 0.0), "Grass");
    dab(&mut terrain, PaintKind::Rule, 1, 0.0, 0.0);
    assert_eq!(shown(&terrain, 0.0, 0.0), "Snow");
    dab(&mut terrain, PaintKind::Erase, 2, 0.0, 0.0);
    assert_eq!(shown(&terrain, 0.0, 0.0), "Grass");
    for index in 1..4 {
        PaintBrush::new(PaintKind::Rule, 12.0).apply_to_layer(&mut terrain, index, DVec2::ZERO, 1.0);
    }
    assert_eq!(terrain, untouched);
}

#[test]
fn a_layer_above_that_does_not_reach_the_stroke_is_left_alone() {
    let mut terrain = layered(&["Grass", "Path", "Rock", "Leaves"]);
    terrain.material_layers[2].coverage = Coverage::everywhere();
    terrain.material_layers[2].coverage.slope_deg = [40.0, 90.0];
    dab(&mut terrain, PaintKind::Paint, 1, 0.0, 0.0);
    let are_empty: Vec<bool> = terrain.material_layers.iter().map(|it| it.coverage.paint.is_empty()).collect();
    assert_eq!(are_empty, [true, false, true, true]);
}

#[test]
fn a_brush_that_is_held_keeps_its_soft_rim_at_any_frame_rate() {
    let terrain = Terrain::flat([64, 64], 1.0);
    let [slow, fast] = [10, 1000].map(|frames| {
        let mut coverage = Coverage::default();
        for _ in 0..frames {
            PaintBrush::new(PaintKind::Paint, 8.0).apply(&mut coverage, &terrain, DVec2::ZERO, 1.0 / f64::from(frames));
        }
        coverage
    });
    assert_eq!(slow, fast);
    let profile = [3.0, 5.0, 6.0, 7.0, 8.0].map(|x| slow.at(&terrain, dvec2(x, 0.0)));
    assert!(profile[0] == 1.0 && profile.is_sorted_by(|a, b| a > b) && profile[4] == 0.0, "{profile:?}");
}

#[test]
fn paint_stays_in_place_when_the_terrain_is_resized_and_gets_finer_with_it() {
    let mut terrain = layered(&["Grass", "Path"]);
    dab(&mut terrain, PaintKind::Paint, 1, 16.0, -16.0);
    terrain.resize([128, 32], 1.0);
    assert_eq!([shown(&terrain, 32.0, -8.0), shown(&terrain, 16.0, -16.0)], ["Path", "Grass"]);
    dab(&mut terrain, PaintKind::Paint, 1, -32.0, 8.0);
    assert_eq!(terrain.material_layers[1].coverage.paint.cells(), [128, 64]);
    let seen = [(32.0, -8.0), (-32.0, 8.0), (-32.0, 12.0), (-36.0, 8.0)].map(|(x, z)| shown(&terrain, x, z));
    assert_eq!(seen, ["Path", "Path", "Grass", "Grass"]);
}

#[test]
fn the_rectangle_of_differences_holds_every_change_and_little_more() {
    let terrain = Terrain::flat([64, 64], 1.0);
    let grid = Grid::of(&terrain);
    for cells in [[64, 64], [10, 7], [200, 90]] {
        let mut coverage = Coverage::default();
        coverage.paint = Paint::new(cells);
        coverage.paint.set([cells[0] / 3, cells[1]], Paint::ON);
        let rect = grid.paint_differences(&Paint::default(), &coverage.paint).unwrap();
        let inside: Vec<_> = rect.iter().collect();
        let mut changed = grid.all().iter().filter(|sample| grid.coverage(&coverage, sample.as_dvec2()) > 0.0);
        assert!(changed.all(|sample| inside.contains(&sample)) && inside.len() < 200, "{rect:?}");
        assert_eq!(grid.paint_differences(&coverage.paint, &coverage.paint.clone()), None);
    }
}

#[test]
fn no_brush_can_spoil_a_layer() {
    let mut terrain = layered(&["Grass", "Path", "Snow"]);
    terrain.material_layers[2].coverage = Coverage::everywhere();
    for odd in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -1.0, 0.0, 1e300, 33.0, -36.0] {
        for kind in [PaintKind::Paint, PaintKind::Erase, PaintKind::Rule] {
            PaintBrush::new(kind, odd).apply_to_layer(&mut terrain, 1, DVec2::ZERO, 0.1);
            PaintBrush::new(kind, 3.0).apply_to_layer(&mut terrain, 1, dvec2(odd, 0.0), 0.1);
            PaintBrush::new(kind, 3.0).apply_to_layer(&mut terrain, 1, DVec2::ZERO, odd);
            PaintBrush::new(kind, 3.0).apply_to_layer(&mut terrain, 9, DVec2::ZERO, 0.1);
        }
    }
    let level = level_of(terrain);
    assert_eq!(terrain_of(&LevelDocument::parse(&level.to_bytes()).unwrap()), terrain_of(&level));
}
