//! Terrain and its Einstein relief, on a real device.

use std::time::{Duration, Instant};

use jarvig_core::component::{DirectionalLight, Mesh, MeshRenderer, ParametricBlock, Terrain, Transform};
use jarvig_core::glam::{DQuat, DVec2, DVec3, dvec2, dvec3};
use jarvig_core::internal::residency::ResourceClass;
use jarvig_core::internal::terrain::Grid;
use jarvig_core::terrain::{Brush, BrushKind};
use jarvig_core::{Edit, Entity, EntityUuid, Pose, SceneWorld};
use jarvig_render::{DeviceOptions, Frame, Picture, Renderer, ViewMode, Viewpoint};

use crate::stage::{Stage, downwards};

fn renderer() -> Renderer {
    let mut options = DeviceOptions::default();
    options.validate = true;
    Renderer::new(&options).unwrap()
}

/// Red ground, so that any other pixel is a hole. It is level at the origin.
fn hills(cells: u32, einstein: bool) -> Terrain {
    let mut terrain = Terrain::flat([cells; 2], 1.0);
    let height =
        |at: DVec2| 3.0 * (at.x * 0.13).sin() * (at.y * 0.09).sin() + 0.3 * (at.x * 1.1).sin() * (at.y * 0.8).sin();
    let samples = Grid::of(&terrain).all().iter();
    terrain.heights = samples.map(|sample| height(sample.as_dvec2() - f64::from(cells) / 2.0) as f32).collect();
    (terrain.base_color, terrain.einstein, terrain.einstein_displacement_m) = ([1.0, 0.0, 0.0, 1.0], einstein, 0.3);
    terrain
}

fn world_with(terrain: Terrain) -> (SceneWorld, EntityUuid) {
    let mut world = SceneWorld::new_session();
    let created = world.apply("Create", [Edit::Create(Entity::new("Ground").with(terrain))]).unwrap();
    (world, created[0])
}

fn looking(from: DVec3, pitch_deg: f64, mode: ViewMode) -> Frame {
    let pose = Pose::new(from, DQuat::from_rotation_x(pitch_deg.to_radians()));
    let mut frame = Frame::new(Viewpoint::perspective(pose, 50.0, 0.05), [128, 96]);
    frame.mode = mode;
    frame
}

fn holes(picture: &Picture) -> usize {
    picture.rgba.chunks(4).filter(|pixel| pixel[2] > 8 || pixel[0] < 64).count()
}

fn raise(world: &mut SceneWorld, ground: EntityUuid, center: DVec2) {
    let mut terrain = world.entity(ground).unwrap().get::<Terrain>().unwrap().clone();
    Brush::new(BrushKind::Raise, 3.0).apply(&mut terrain, center, 1.0);
    world.apply("Raise", [Edit::SetComponent(ground, terrain.into())]).unwrap();
}

/// Draws frames at the editor's pace until `done`.
fn draw_until(renderer: &mut Renderer, world: &mut SceneWorld, frame: &Frame, done: impl Fn(&Renderer, bool) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        let settled = renderer.render(&world.extract(), frame).unwrap().settled;
        if done(renderer, settled) {
            return;
        }
        assert!(Instant::now() < deadline, "the awaited state never came");
    }
}

#[test]
fn the_ground_has_no_hole_in_any_frame_of_a_flight_and_uploads_keep_their_budget() {
    let (mut renderer, (mut world, _)) = (renderer(), world_with(hills(256, true)));
    let mut uploads = None;
    for step in 0..24 {
        let from = dvec3(f64::from(step) * 1.3 - 16.0, if step % 8 == 7 { 25.0 } else { 4.5 }, f64::from(step) * -0.7);
        renderer
            .render(&world.extract(), &looking(from, if step % 2 == 0 { -90.0 } else { -45.0 }, ViewMode::BaseColor))
            .unwrap();
        assert_eq!(holes(&renderer.read_picture().unwrap()), 0, "at step {step}");
        let total = renderer.stats().mesh_uploads;
        assert!(uploads.replace(total).is_none_or(|before| total - before <= 18), "at step {step}");
    }
    let settled =
        renderer.render_settled(&world.extract(), &looking(dvec3(0.0, 2.0, 0.0), -50.0, ViewMode::BaseColor)).unwrap();
    assert!(holes(&settled) == 0 && renderer.resource_count(ResourceClass::EinsteinChunks) > 0);
    assert_eq!(renderer.validation_messages(), [""; 0]);
}

#[test]
fn a_stroke_rebuilds_only_the_chunks_it_touched_and_undo_gives_the_picture_back() {
    let mut terrain = hills(128, false);
    terrain.lod = false;
    let (mut renderer, (mut world, ground)) = (renderer(), world_with(terrain));
    let frame = looking(dvec3(16.0, 20.0, 16.0), -90.0, ViewMode::Normal);
    let before = renderer.render_settled(&world.extract(), &frame).unwrap();
    assert_eq!((renderer.stats().instances, renderer.stats().mesh_uploads), (16, 16 + 4 + 1));

    raise(&mut world, ground, dvec2(16.0, 16.0));
    assert!(renderer.render_settled(&world.extract(), &frame).unwrap() != before);
    assert_eq!(renderer.stats().mesh_uploads, 21 + 1);
    world.undo();
    assert!(renderer.render_settled(&world.extract(), &frame).unwrap() == before);

    world.apply("Delete", [Edit::Delete(ground)]).unwrap();
    renderer.render_settled(&world.extract(), &frame).unwrap();
    assert_eq!((renderer.stats().instances, renderer.resource_count(ResourceClass::TerrainGridMeshes)), (0, 0));
}

#[test]
fn ground_that_was_edited_from_nearby_is_right_from_afar() {
    let [near, far] = [20.0, 400.0].map(|height| looking(dvec3(16.0, height, 16.0), -90.0, ViewMode::Normal));
    let (mut renderer, (mut world, ground)) = (renderer(), world_with(hills(128, false)));
    renderer.render_settled(&world.extract(), &near).unwrap();
    raise(&mut world, ground, dvec2(16.0, 18.0));
    renderer.render_settled(&world.extract(), &near).unwrap();
    let after_edit = renderer.render_settled(&world.extract(), &far).unwrap();
    assert!(renderer.stats().instances < 16);
    renderer.replace_world();
    assert!(renderer.render_settled(&world.extract(), &far).unwrap() == after_edit);
}

#[test]
fn relief_follows_its_seed_whatever_was_drawn_before() {
    let frame = looking(dvec3(0.0, 2.0, 0.0), -40.0, ViewMode::Normal);
    let mut renderer = renderer();
    let mut picture_of = |terrain: Terrain| {
        let (mut world, ground) = world_with(terrain);
        raise(&mut world, ground, dvec2(0.0, -3.0));
        renderer.render_settled(&world.extract(), &frame).unwrap()
    };
    let mut reseeded = hills(64, true);
    reseeded.einstein_seed += 1;
    let [direct, plain, other] = [hills(64, true), hills(64, false), reseeded].map(&mut picture_of);
    assert!(direct != plain && direct != other);

    // This time it comes from elsewhere, and the ground is edited under a request.
    let (mut world, ground) = world_with(hills(64, true));
    draw_until(&mut renderer, &mut world, &looking(dvec3(5.0, 3.0, 2.0), -40.0, ViewMode::Normal), |_, settled| {
        settled
    });
    draw_until(&mut renderer, &mut world, &frame, |renderer, _| renderer.request_in_flight());
    raise(&mut world, ground, dvec2(0.0, -3.0));
    draw_until(&mut renderer, &mut world, &frame, |_, settled| settled);
    assert!(renderer.read_picture().unwrap() == direct);
}

#[test]
fn a_replaced_world_leaves_no_relief_and_its_late_result_is_dropped() {
    let frame = looking(dvec3(0.0, 2.0, 0.0), -40.0, ViewMode::Normal);
    // The next world has a terrain in the same slot with the same chunks, so a late result would fit it.
    let next = || {
        let mut terrain = hills(64, true);
        terrain.einstein_seed += 1;
        let (mut world, _) = world_with(terrain);
        let block = Entity::new("Block").with(Transform::at(dvec3(1.0, 0.0, -3.0))).with(ParametricBlock::default());
        world.apply("Create", [Edit::Create(block)]).unwrap();
        world
    };
    let mut fresh = renderer();
    let expected = fresh.render_settled(&next().extract(), &frame).unwrap();

    // Results are collected only by a frame, so one that is in flight now arrives after the replacement.
    let (mut renderer, (mut old, _)) = (renderer(), world_with(hills(64, true)));
    let classes = [ResourceClass::PendingUploads, ResourceClass::EinsteinChunks, ResourceClass::TerrainGridMeshes];
    let mut sharp = frame.clone();
    sharp.size = [256, 256];
    draw_until(&mut renderer, &mut old, &sharp, |it, _| {
        it.request_in_flight() && classes.iter().all(|&class| it.resource_count(class) > 0)
    });
    renderer.replace_world();
    assert!(!renderer.request_in_flight() && classes.iter().all(|&class| renderer.resource_count(class) == 0));

    assert!(renderer.render_settled(&next().extract(), &frame).unwrap() == expected);
    assert_eq!((renderer.late_results(), fresh.late_results()), (1, 0));
    assert_eq!(renderer.stats().mesh_uploads, fresh.stats().mesh_uploads);
    assert_eq!(classes.map(|class| renderer.resource_count(class)), classes.map(|class| fresh.resource_count(class)));
    assert_eq!(renderer.validation_messages(), [""; 0]);
}

#[test]
fn terrain_casts_and_receives_shadows() {
    // A low sun shines along -Z over a ridge at Z = 8, and over a cube at X = 6.
    let mut terrain = Terrain::flat([32, 32], 1.0);
    let in_ridge = |sample: DVec2| sample.y == 24.0 && (8.0..=12.0).contains(&sample.x);
    terrain.heights =
        Grid::of(&terrain).all().iter().map(|sample| if in_ridge(sample.as_dvec2()) { 6.0 } else { 0.0 }).collect();
    let (mut world, _) = world_with(terrain);
    let sun = Entity::new("Sun")
        .with(Transform::default().rotated(DQuat::from_rotation_x(-0.5)))
        .with(DirectionalLight::default());
    let cube = Entity::new("Cube").with(Transform::at(dvec3(6.0, 4.4, 8.0))).with(MeshRenderer::new(Mesh::cube(3.0)));
    world.apply("Create", [sun, cube].map(Edit::Create)).unwrap();

    let picture =
        renderer().render_settled(&world.extract(), &looking(dvec3(0.0, 17.0, 0.0), -90.0, ViewMode::Direct)).unwrap();
    let [behind_ridge, in_the_open, behind_cube] = [28, 64, 100].map(|x| picture.rgba[(48 * 128 + x) * 4 + 1]);
    assert!(behind_ridge < 4 && behind_cube < 4 && in_the_open > 40, "{behind_ridge} {in_the_open} {behind_cube}");
}

/// The furthest that a change of detail moves the ground during a descent, in pixels, and how many changes there were.
fn largest_pop(error_px: f32) -> (f64, usize) {
    const SIDE: u32 = 200;
    let mut terrain = hills(128, true);
    (terrain.einstein_displacement_m, terrain.einstein_error_px) = (0.08, error_px);
    let frame = looking(DVec3::ZERO, -90.0, ViewMode::Normal);
    let mut stage = Stage::of(world_with(terrain).0, frame);
    (stage.frame.size, stage.frame.culling) = ([SIDE; 2], false);
    let focal_px = f64::from(SIDE) / 2.0 / 25_f64.to_radians().tan();
    let surface = |stage: &mut Stage, freeze_cut| {
        stage.frame.freeze_cut = freeze_cut;
        stage.next_frame();
        let snapshot = stage.world.extract();
        let pixels = (0..25).map(|index| [index % 5, index / 5].map(|step| SIDE / 2 - 18 + 9 * step));
        pixels.map(|pixel| stage.renderer.pick(&snapshot, pixel).unwrap().unwrap().position).collect::<Vec<_>>()
    };
    let (mut largest, mut changes) = (0.0_f64, 0);
    for step in 0..30 {
        let eye = DVec3::Y * 400.0 * 0.82_f64.powi(step);
        stage.frame.viewpoint.pose = Pose::new(eye, downwards());
        // A frozen cut keeps the detail of the step before, so the two differ by that alone.
        let (before, after) = (surface(&mut stage, true), surface(&mut stage, false));
        let moved = before.iter().zip(&after).map(|(old, new)| (old.y - new.y).abs() * focal_px / eye.distance(*new));
        largest = moved.fold(largest, f64::max);
        changes += usize::from(before != after);
    }
    (largest, changes)
}

#[test]
fn detail_arrives_in_steps_no_larger_than_its_error_in_pixels() {
    let (largest, changes) = largest_pop(1.0);
    // A step of the descent makes all things look a fifth larger.
    assert!(largest < 1.0 / 0.82 && changes >= 4, "{changes} changes, of up to {largest} pixels");
    let (coarse, _) = largest_pop(8.0);
    assert!((1.0 / 0.82..8.0 / 0.82).contains(&coarse), "{coarse} pixels");
}

#[test]
fn a_long_lens_asks_for_no_more_relief_than_a_large_screen() {
    let mut terrain = hills(16, true);
    (terrain.einstein_density, terrain.einstein_distance_m) = (4.0, 1000.0);
    let chunks = [1.0, 0.2].map(|fov_deg| {
        let viewpoint = Viewpoint::perspective(Pose::new(DVec3::Y * 30.0, downwards()), fov_deg, 0.1);
        let mut stage = Stage::of(world_with(terrain.clone()).0, Frame::new(viewpoint, [40, 40]));
        stage.frame.mode = ViewMode::Normal;
        stage.next_frame();
        stage.renderer.resource_count(ResourceClass::EinsteinChunks)
    });
    assert!(chunks[0] > 0 && chunks[0] == chunks[1], "{chunks:?}");
}

#[test]
fn a_terrain_of_any_place_and_size_settles() {
    let turn = DQuat::from_rotation_y(1.0) * DQuat::from_rotation_x(1.0);
    for (place, scale) in [(f64::MAX, 1.0), (1e30, 1e300), (0.0, f64::MAX), (0.0, 0.0), (0.0, -1e-300)] {
        let mut stage = Stage::new(ViewMode::Normal);
        stage.add(Transform::at(DVec3::splat(place)).rotated(turn).scaled(DVec3::splat(scale)), hills(16, true));
        assert!(stage.settles(), "at {place}, scaled by {scale}");
    }
}
