//! Brushes, resizing and heightmaps.

use jarvig_core::component::Terrain;
use jarvig_core::glam::{DVec2, UVec2, dvec2};
use jarvig_core::internal::terrain::Grid;
use jarvig_core::terrain::{Brush, BrushKind, HeightmapError};
use jarvig_core::{Edit, Entity, SceneWorld};

pub fn hills(cells: [u32; 2]) -> Terrain {
    let mut terrain = Terrain::flat(cells, 1.0);
    let height = |at: DVec2| 6.0 * (at.x * 0.11).sin() * (at.y * 0.07).cos() + 0.4 * (at.x * 1.3 + at.y * 0.9).sin();
    terrain.heights = Grid::of(&terrain).all().iter().map(|sample| height(sample.as_dvec2()) as f32).collect();
    terrain
}

fn height(terrain: &Terrain, x: f64, z: f64) -> f64 {
    terrain.height_at(dvec2(x, z)).unwrap()
}

#[test]
fn raising_and_lowering_stay_under_the_ring_and_within_the_limits() {
    let flat = Terrain::flat([64, 64], 0.5);
    let mut terrain = flat.clone();
    Brush::new(BrushKind::Raise, 4.0).apply(&mut terrain, dvec2(2.0, -3.0), 1.0);
    let profile = [0.0, 2.0, 3.5, 4.0].map(|offset| height(&terrain, 2.0 + offset, -3.0));
    assert!(profile.is_sorted_by(|a, b| a > b) && profile[3] == 0.0, "{profile:?}");
    let touched = Grid::of(&terrain).differences(&Grid::of(&flat)).unwrap();
    assert_eq!((touched.min, touched.max), (UVec2::new(29, 19), UVec2::new(43, 33)));

    for (kind, limit) in [(BrushKind::Raise, terrain.height_max), (BrushKind::Lower, terrain.height_min)] {
        Brush::new(kind, 4.0).apply(&mut terrain, dvec2(16.0, 16.0), 1e9);
        assert_eq!(height(&terrain, 16.0, 16.0), f64::from(limit));
    }
}

#[test]
fn no_brush_can_spoil_a_terrain() {
    let mut terrain = hills([32, 32]);
    for odd in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -1.0, 0.0, 1e300] {
        for kind in [BrushKind::Raise, BrushKind::Lower, BrushKind::Smooth, BrushKind::Flatten(odd as f32)] {
            Brush::new(kind, odd).apply(&mut terrain, DVec2::ZERO, 0.1);
            Brush::new(kind, 3.0).apply(&mut terrain, DVec2::splat(odd), 0.1);
            Brush::new(kind, 3.0).apply(&mut terrain, DVec2::ZERO, odd);
        }
    }
    assert!(terrain.heights.iter().all(|height| (terrain.height_min..=terrain.height_max).contains(&height)));
}

#[test]
fn smoothing_removes_bumps_and_flattening_reaches_its_height() {
    let mut terrain = hills([64, 64]);
    let bumpiness = |it: &Terrain| {
        (-3..3)
            .map(f64::from)
            .map(|x| (height(it, x - 1.0, 0.0) - 2.0 * height(it, x, 0.0) + height(it, x + 1.0, 0.0)).abs())
            .sum::<f64>()
    };
    let before = bumpiness(&terrain);
    (0..60).for_each(|_| Brush::new(BrushKind::Smooth, 12.0).apply(&mut terrain, DVec2::ZERO, 1.0 / 60.0));
    assert!(bumpiness(&terrain) < before / 4.0);
    (0..180).for_each(|_| Brush::new(BrushKind::Flatten(2.5), 12.0).apply(&mut terrain, DVec2::ZERO, 1.0 / 60.0));
    assert!((height(&terrain, 3.0, -2.0) - 2.5).abs() < 0.001);
}

#[test]
fn a_stroke_is_one_step_of_undo() {
    let mut terrain = hills([32, 32]);
    let ground = Entity::new("Ground").with(terrain.clone());
    let mut world = SceneWorld::new_session();
    world.apply("Create", [Edit::Create(ground.clone())]).unwrap();
    let before = world.to_document().to_bytes();
    world.begin("Raise");
    for x in 0..10 {
        Brush::new(BrushKind::Raise, 4.0).apply(&mut terrain, dvec2(x.into(), 0.0), 0.1);
        world.apply("Raise", [Edit::SetComponent(ground.uuid, terrain.clone().into())]).unwrap();
    }
    world.commit();
    assert_ne!(world.to_document().to_bytes(), before);
    world.undo();
    assert_eq!((world.to_document().to_bytes(), world.undo_label()), (before, Some("Create")));
}

#[test]
fn resizing_stretches_the_ground_and_leaves_a_valid_terrain() {
    let source = hills([32, 16]);
    for (cells, spacing_m) in [([32, 16], 0.3), ([64, 64], 2.0), ([100, 2], 0.1)] {
        let mut terrain = source.clone();
        terrain.resize(cells, spacing_m);
        assert_eq!(terrain.cells(), cells);
        assert!((height(&terrain, f64::from(terrain.width_m) / 4.0, 0.0) - height(&source, 8.0, 0.0)).abs() < 1e-4);
        SceneWorld::new_session().apply("Create", [Edit::Create(Entity::new("Ground").with(terrain))]).unwrap();
    }
}

fn png_file(size: [u32; 2], color: png::ColorType, pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(color);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    file
}

#[test]
fn a_heightmap_keeps_sixteen_bits() {
    let source = hills([40, 24]);
    let file = source.heightmap_png();
    let info = png::Decoder::new(std::io::Cursor::new(&file)).read_info().unwrap().info().clone();
    assert_eq!(
        (info.size(), info.bit_depth, info.color_type),
        ((41, 25), png::BitDepth::Sixteen, png::ColorType::Grayscale)
    );
    let mut copy = Terrain::flat([40, 24], 1.0);
    copy.set_heightmap_png(&file).unwrap();
    let step = (source.height_max - source.height_min) / 65535.0;
    assert!(source.heights.iter().zip(copy.heights.iter()).all(|(a, b)| (a - b).abs() <= step * 0.51));
    assert_eq!(copy.heightmap_png(), file);
}

#[test]
fn another_image_is_stretched_and_a_bad_one_changes_nothing() {
    let mut terrain = Terrain::flat([8, 8], 1.0);
    terrain.set_heightmap_png(&png_file([2, 2], png::ColorType::Rgb, &[0, 9, 9, 255, 9, 9, 0, 9, 9, 0, 9, 9])).unwrap();
    let corners = [(-4.0, -4.0), (0.0, -4.0), (4.0, -4.0), (4.0, 4.0)].map(|(x, z)| height(&terrain, x, z));
    assert_eq!(corners, [-50.0, 50.0, 150.0, -50.0]);

    let (before, whole) = (terrain.clone(), terrain.heightmap_png());
    for bad in [&b"GIF89a"[..], &whole[..whole.len() / 2]] {
        assert!(matches!(terrain.set_heightmap_png(bad), Err(HeightmapError::Unreadable(_))));
    }
    for size in [[1, 4], [9000, 2]] {
        let file = png_file(size, png::ColorType::Grayscale, &vec![0; (size[0] * size[1]) as usize]);
        assert!(matches!(terrain.set_heightmap_png(&file), Err(HeightmapError::Size { .. })));
    }
    assert_eq!(terrain, before);
}
