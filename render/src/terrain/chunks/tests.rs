//! Chunks, LOD and relief, with no device.

use glam::{DVec2, DVec3, UVec2, Vec3, dvec2, dvec3};
use jarvig_core::Pose;
use jarvig_core::component::Terrain;
use jarvig_core::internal::geometry::MeshletMesh;
use jarvig_core::internal::terrain::Grid;
use jarvig_core::terrain::{Brush, BrushKind};

use super::*;

fn hills(cells: [u32; 2]) -> Terrain {
    let mut terrain = Terrain::flat(cells, 1.0);
    let height = |at: DVec2| 6.0 * (at.x * 0.11).sin() * (at.y * 0.07).cos() + 0.4 * (at.x * 1.3 + at.y * 0.9).sin();
    terrain.heights = Grid::of(&terrain).all().iter().map(|sample| height(sample.as_dvec2()) as f32).collect();
    terrain
}

fn height(terrain: &Terrain, x: f64, z: f64) -> f64 {
    terrain.height_at(dvec2(x, z)).unwrap()
}

fn with_relief(mut terrain: Terrain, seed: u32) -> Terrain {
    (terrain.einstein, terrain.einstein_seed) = (true, seed);
    terrain
}

#[test]
fn relief_depends_on_its_seed_keeps_its_height_and_does_not_repeat() {
    let terrain = Terrain::flat([1, 1], 1.0);
    assert_eq!(Relief::of(&terrain), None);
    let profile = |seed: u32| {
        let relief = Relief::of(&with_relief(terrain.clone(), seed)).unwrap();
        (0..6000).map(|step| relief.at(dvec2(f64::from(step) * 0.1, 3.0), 0.01).0).collect::<Vec<_>>()
    };
    let heights = profile(7);
    assert_eq!(heights, profile(7));
    let peak = heights.iter().fold(0.0, |peak: f64, height| peak.max(height.abs()));
    assert!((0.4..=1.0).contains(&(peak / f64::from(terrain.einstein_displacement_m))), "{peak}");

    let likeness = |other: &[f64]| {
        let dot = |a: &[f64], b: &[f64]| a[..3000].iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        dot(&heights, other) / (dot(&heights, &heights) * dot(other, other)).sqrt()
    };
    assert!(likeness(&profile(8)).abs() < 0.25);
    assert!((20..3000).all(|shift| likeness(&heights[shift..]) < 0.25));
}

#[test]
fn the_slope_of_relief_is_that_of_its_heights() {
    let relief = Relief::of(&with_relief(Terrain::flat([1, 1], 1.0), 1)).unwrap();
    for point in (0..50).map(|step| dvec2(0.37, -0.91) * f64::from(step)) {
        let rise =
            |along: DVec2| (relief.at(point + along * 1e-6, 0.01).0 - relief.at(point - along * 1e-6, 0.01).0) / 2e-6;
        assert!(relief.at(point, 0.01).1.abs_diff_eq(dvec2(rise(DVec2::X), rise(DVec2::Y)), 1e-5));
    }
}

/// The chunks that a viewer at `eye` is shown.
fn shown(terrain: &Terrain, eye: DVec3, focal_px: f64) -> Vec<ChunkSpec> {
    let viewer = Viewer { position: eye, magnification: Magnification::Perspective(focal_px), lod: true };
    let (selector, layout, mut metrics_cache) = (
        LodSelector::new(terrain, Pose::IDENTITY, DVec3::ONE, viewer),
        ChunkLayout::of(terrain),
        MetricsCache::default(),
    );
    let (mut pending, mut specs) = (vec![layout.root()], Vec::new());
    while let Some(key) = pending.pop() {
        let metrics = metrics_cache.get(&Grid::of(terrain), layout, key);
        match selector.select(key, metrics) {
            choice if choice.split => pending.extend(layout.children(key)),
            choice => specs.push(ChunkSpec { key, error: metrics.error, relief: choice.relief }),
        }
    }
    specs
}

#[test]
fn detail_follows_distance_and_the_lod_switch() {
    let mut terrain = hills([256, 256]);
    let specs = shown(&terrain, dvec3(-128.0, 10.0, -128.0), 200.0);
    let level_at = |sample: u32| {
        let under =
            |spec: &&ChunkSpec| ChunkLayout::of(&terrain).samples(spec.key).iter().any(|at| at == UVec2::splat(sample));
        specs.iter().find(under).unwrap().key.level
    };
    assert!(level_at(0) == 0 && level_at(256) > 0);
    assert_eq!(shown(&terrain, DVec3::Y * 1e5, 200.0).len(), 1);
    terrain.lod = false;
    assert_eq!(shown(&terrain, DVec3::Y * 1e5, 200.0).len(), 64);
}

#[test]
fn extreme_relief_settings_need_a_bounded_number_of_chunks() {
    let mut terrain = with_relief(hills([64, 64]), 1);
    (terrain.einstein_density, terrain.einstein_displacement_m) = (f32::MAX, f32::MAX);
    (terrain.einstein_distance_m, terrain.einstein_error_px) = (f32::MAX, -1.0);
    let specs = shown(&terrain, dvec3(0.0, height(&terrain, 0.0, 0.0), 0.0), 300.0);
    assert!(specs.len() < 1000, "{}", specs.len());
    let mesh = chunk_mesh(&terrain, specs[0]);
    assert!((mesh.bounds_max - mesh.bounds_min).length_squared().is_finite());
}

#[test]
fn a_full_chunk_has_the_samples_of_the_format() {
    let terrain = hills([4, 2]);
    let mesh =
        chunk_mesh(&terrain, ChunkSpec { key: ChunkKey { level: 0, place: UVec2::ZERO }, error: 0.0, relief: 0.0 });
    assert_eq!((mesh.vertices.len(), mesh.triangles.len()), (15, 16));
    assert_eq!((mesh.vertices[8].position, mesh.vertices[8].uv), ([1.0, terrain.heights[8], 0.0], [0.75, 0.5]));
    assert_eq!(mesh.triangles[..2], [[0, 6, 1], [0, 5, 6]]);
}

/// The top of a chunk and the hem of its skirt over a point of its edge.
fn top_and_hem(mesh: &MeshletMesh, uv: DVec2) -> Option<(f32, f32)> {
    let sides = mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let heights = sides.filter_map(|side| {
        let [from, to] = side.map(|vertex| mesh.vertices[vertex as usize]);
        let [start, end] = [from, to].map(|vertex| DVec2::from(vertex.uv.map(f64::from)));
        let along = (uv - start).dot(end - start) / start.distance_squared(end);
        let on_it = (0.0..=1.0).contains(&along) && start.lerp(end, along).distance(uv) < 1e-6;
        on_it.then(|| Vec3::from(from.position).lerp(to.position.into(), along as f32).y)
    });
    heights.map(|height| (height, height)).reduce(|a, b| (a.0.max(b.0), a.1.min(b.1)))
}

#[test]
fn neighbours_of_any_two_levels_leave_no_gap() {
    // Neither side is a multiple of the chunks, so the rim cuts some short.
    let terrain = with_relief(hills([75, 53]), 3);
    let (grid, layout, mut metrics_cache) = (Grid::of(&terrain), ChunkLayout::of(&terrain), MetricsCache::default());
    // The chunk of a level over a place. All levels below the root have a border where its quarters meet.
    let mut chunk = |x: f64, z: f64, level: i32| {
        let mut key = layout.root();
        while key.level > level {
            let over = |&child: &ChunkKey| layout.corners(child)[1].cmpgt(dvec2(x, z)).all();
            key = layout.children(key).find(over).unwrap();
        }
        chunk_mesh(&terrain, ChunkSpec { key, error: metrics_cache.get(&grid, layout, key).error, relief: 1.0 })
    };
    let border = layout.corners(layout.children(layout.root()).next().unwrap())[1].x;
    for z in [0.3, 21.7, 52.9] {
        let mut edges = |x: f64| -> Vec<_> {
            let levels = -3..layout.root().level;
            levels.map(|level| top_and_hem(&chunk(x, z, level), dvec2(border / 75.0, z / 53.0)).unwrap()).collect()
        };
        let (left, right) = (edges(border - 0.01), edges(border + 0.01));
        for (left, right) in left.iter().zip(&right) {
            assert_eq!(left.0, right.0, "equal levels share their edge");
        }
        let lowest_top = left.iter().map(|&(top, _)| top).fold(f32::MAX, f32::min);
        assert!(left.iter().chain(&right).all(|&(_, bottom)| bottom < lowest_top), "{left:?} and {right:?}");
    }
}

#[test]
fn a_chunk_whose_mesh_a_change_alters_says_that_it_reads_it() {
    // Nineteen is odd, so the vertices of coarse chunks do not fall on the corners of fine ones.
    let mut before = hills([152, 38]);
    before.chunk_m = 19.0;
    let layout = ChunkLayout::of(&before);
    let keys = (0..8).flat_map(|x| (0..2).map(move |z| ChunkKey { level: 0, place: UVec2::new(x, z) }));
    let mesh = |terrain: &Terrain, key| chunk_mesh(terrain, ChunkSpec { key, error: 0.0, relief: 0.0 });
    for (sample, touched) in [((10, 10), 1), ((18, 10), 2), ((76, 16), 4)] {
        let mut after = before.clone();
        after.heights.set(Grid::of(&before).index(sample.into()), -40.0);
        let changed = Grid::of(&after).differences(&Grid::of(&before)).unwrap();
        let altered: Vec<_> = keys.clone().filter(|&key| mesh(&before, key) != mesh(&after, key)).collect();
        assert_eq!(altered, keys.clone().filter(|&key| layout.reads(key, changed)).collect::<Vec<_>>());
        assert_eq!(altered.len(), touched);
    }
}

#[test]
fn measures_follow_a_brush() {
    let before = hills([128, 128]);
    let mut after = before.clone();
    Brush::new(BrushKind::Raise, 3.0).apply(&mut after, dvec2(0.0, 30.0), 30.0);
    let (layout, mut metrics_cache) = (ChunkLayout::of(&before), MetricsCache::default());
    let old = metrics_cache.get(&Grid::of(&before), layout, layout.root());
    metrics_cache.invalidate(layout, Grid::of(&after).differences(&Grid::of(&before)).unwrap());
    let new = metrics_cache.get(&Grid::of(&after), layout, layout.root());
    assert!(new.error > old.error && new.range.y > old.range.y);
    assert_eq!(new, MetricsCache::default().get(&Grid::of(&after), layout, layout.root()));
}
