//! A terrain's material layers.

use std::f64::consts::{FRAC_PI_2, PI};
use std::path::Path;

use image::RgbImage;
use jarvig_core::component::{Coverage, DirectionalLight, Material, Mesh, Paint, Terrain, TerrainLayer, Transform};
use jarvig_core::glam::{DQuat, DVec2, DVec3, UVec2, Vec3, dvec2, dvec3};
use jarvig_core::internal::residency::ResourceClass;
use jarvig_core::internal::terrain::Grid;
use jarvig_core::{Edit, EntityUuid, Pose};
use jarvig_render::{Quality, ViewMode, Viewpoint};

use super::texture_sets::{map_path, stage_in};
use crate::stage::*;

const RED: [f32; 3] = [0.6, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 0.6, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 0.6];

fn plain(color: [f32; 3]) -> Material {
    material(color, 0.0, 1.0)
}

/// Level ground, 32 m wide, with these layers. Only the first shows so far.
fn ground(materials: impl IntoIterator<Item = Material>) -> Terrain {
    let mut terrain = Terrain::flat([128; 2], 0.25);
    terrain.material_layers = materials.into_iter().map(|material| TerrainLayer::new("Layer", material)).collect();
    terrain
}

fn place_of(terrain: &Terrain, sample: UVec2) -> DVec2 {
    let point = Grid::of(terrain).to_local(sample.as_dvec2(), 0.0);
    dvec2(point.x, point.z)
}

fn paint(terrain: &mut Terrain, layer: usize, amount: impl Fn(DVec2) -> f64) {
    let value = |sample: [u32; 2]| (amount(place_of(terrain, sample.into())) * f64::from(Paint::ON)) as i8;
    terrain.material_layers[layer].coverage.paint = Paint::from_fn(terrain.cells(), value);
}

fn paint_spot(terrain: &mut Terrain, layer: usize, center: DVec2) {
    paint(terrain, layer, |at| (at.distance(center) < 0.6).into());
}

fn shape(terrain: &mut Terrain, height: impl Fn(DVec2) -> f64) {
    terrain.heights = Grid::of(terrain).all().iter().map(|sample| height(place_of(terrain, sample)) as f32).collect();
}

fn replace(stage: &mut Stage, entity: EntityUuid, terrain: &Terrain) {
    stage.edit(Edit::SetComponent(entity, terrain.clone().into()));
}

fn checker() -> Material {
    let mut material = plain([1.0; 3]);
    (material.name, material.tile_m) = ("bootstrap_near".to_owned(), [4.3; 2]);
    material
}

fn write_map(project: &Path, set: &str, map: &str, texel: impl Fn(u32, u32) -> [u8; 3]) {
    RgbImage::from_fn(128, 128, |x, y| texel(x, y).into()).save(map_path(project, set, map)).unwrap();
}

/// A view of the same size as the stage's own, from 10 m in front of a point.
fn facing(point: DVec3, rotation: DQuat) -> Viewpoint {
    let pose = Pose::new(point + rotation * DVec3::Z * 10.0, rotation);
    Viewpoint::orthographic(pose, f64::from(SIDE) * PIXEL_M, 0.1, 100.0)
}

#[track_caller]
fn assert_color(shot: &Shot, x: f64, z: f64, color: [f32; 3]) {
    assert_codes(shot.at(x, z), encoded(color.into()), 2.0);
}

#[test]
fn each_of_eight_layers_shows_where_it_is_painted_on_a_chunk_far_coarser_than_the_paint() {
    let share = |layer: usize| (layer + 1) as f32 / 8.0;
    let color = |layer| [share(layer), 1.0 - share(layer), 0.2];
    let center = |layer: usize| dvec2((layer % 3) as f64, (layer / 3) as f64) * 2.0 - 2.0;
    let mut terrain = ground((0..8).map(|layer| material(color(layer), 1.0 - share(layer), share(layer))));
    for layer in 1..8 {
        paint_spot(&mut terrain, layer, center(layer));
    }
    let mut stage = Stage::new(ViewMode::BaseColor);
    stage.add(Transform::default(), terrain);
    let [colors, roughness, metallic] = [ViewMode::BaseColor, ViewMode::Roughness, ViewMode::Metallic].map(|mode| {
        stage.frame.mode = mode;
        stage.settled()
    });
    assert_eq!(stage.renderer.stats().instances, 1);
    for layer in 0..8 {
        let DVec2 { x, y: z } = center(layer);
        assert_color(&colors, x, z, color(layer));
        assert_color(&colors, x + 0.9, z, color(0));
        assert_codes(roughness.at(x, z), Vec3::splat(255.0 * share(layer)), 2.0);
        assert_codes(metallic.at(x, z), Vec3::splat(255.0 * (1.0 - share(layer))), 2.0);
    }
}

#[test]
fn rules_follow_sculpting_and_painting_rebuilds_no_chunk_and_undo_gives_each_picture_back() {
    let mut terrain = ground([RED, GREEN, BLUE].map(plain));
    let high = &mut terrain.material_layers[1].coverage;
    *high = Coverage::everywhere();
    (high.height_m, high.height_blend_m) = ([1.0, 100.0], 0.1);
    let mut stage = Stage::new(ViewMode::BaseColor);
    let entity = stage.add(Transform::default(), terrain.clone());
    let level = stage.settled();
    assert_color(&level, 2.0, 0.0, RED);

    shape(&mut terrain, |at| (3.0 - 2.0 * at.distance(dvec2(2.0, 0.0))).max(0.0));
    replace(&mut stage, entity, &terrain);
    let sculpted = stage.settled();
    assert_color(&sculpted, 1.4, 0.0, GREEN);
    assert_color(&sculpted, 0.6, 0.0, RED);

    let uploads = stage.renderer.stats().mesh_uploads;
    paint_spot(&mut terrain, 2, dvec2(-2.0, 1.0));
    replace(&mut stage, entity, &terrain);
    assert_color(&stage.next_frame(), -2.0, 1.0, BLUE);
    terrain.material_layers[2].material.base_color = [0.5; 4];
    replace(&mut stage, entity, &terrain);
    assert_color(&stage.next_frame(), -2.0, 1.0, [0.5; 3]);
    terrain.material_layers.swap(0, 2);
    replace(&mut stage, entity, &terrain);
    assert_color(&stage.next_frame(), -2.0, -2.0, [0.5; 3]);
    assert_eq!(stage.renderer.stats().mesh_uploads, uploads);

    for _ in 0..3 {
        stage.world.undo();
    }
    stage.settled().assert_matches(&sculpted, 0);
    stage.world.undo();
    stage.settled().assert_matches(&level, 0);
}

#[test]
fn taking_the_layers_away_gives_back_their_memory_and_the_picture() {
    let mut terrain = Terrain::flat([640; 2], 0.25);
    let mut stage = Stage::new(ViewMode::BaseColor);
    stage.frame.quality = Quality::Low;
    let entity = stage.add(Transform::default(), terrain.clone());
    let bare = stage.settled();
    let bytes = stage.renderer.stats().resident_bytes;
    terrain.material_layers = ground([checker(), plain(RED)]).material_layers;
    replace(&mut stage, entity, &terrain);
    assert!(stage.settled().difference(&bare.0.rgba).0 > 10.0);
    assert!(stage.renderer.stats().resident_bytes > bytes + 2_000_000);
    stage.world.undo();
    stage.settled().assert_matches(&bare, 0);
    assert_eq!(stage.renderer.stats().resident_bytes, bytes);
}

#[test]
fn a_new_rule_on_a_large_terrain_takes_several_live_frames_and_then_covers_all_of_it() {
    let mut terrain = Terrain::flat([640; 2], 0.01);
    terrain.material_layers = ground([RED, BLUE].map(plain)).material_layers;
    let mut stage = Stage::new(ViewMode::BaseColor);
    let entity = stage.add(Transform::default(), terrain.clone());
    let before = stage.settled();
    terrain.material_layers[1].coverage = Coverage::everywhere();
    replace(&mut stage, entity, &terrain);
    assert!(!stage.renderer.render(&stage.world.extract(), &stage.frame).unwrap().settled);
    let partly = Shot(stage.renderer.read_picture().unwrap());
    assert_color(&partly, 0.0, -3.0, BLUE);
    assert_color(&partly, 0.0, 3.0, RED);
    for _ in 0..3 {
        stage.renderer.render(&stage.world.extract(), &stage.frame).unwrap();
    }
    assert_color(&Shot(stage.renderer.read_picture().unwrap()), 0.0, 3.1, BLUE);
    stage.world.undo();
    stage.settled().assert_matches(&before, 0);
}

/// How often a line of pixels passes from light to dark, or back.
fn crossings(line: impl Iterator<Item = Vec3>) -> usize {
    let values: Vec<_> = line.map(Vec3::element_sum).collect();
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    values.windows(2).filter(|pair| (pair[0] > mean) != (pair[1] > mean)).count()
}

#[test]
fn a_texture_is_as_large_on_a_cliff_and_on_a_scaled_terrain_as_on_level_ground() {
    let mut stage = Stage::new(ViewMode::BaseColor);
    let mut terrain = ground([checker()]);
    let entity = stage.add(Transform::default(), terrain.clone());
    let mut counts = |terrain: &Terrain, scale: DVec3, viewpoint| {
        let mut transform = Transform::default();
        transform.scale = scale;
        stage.edit(Edit::SetComponent(entity, transform.into()));
        replace(&mut stage, entity, terrain);
        stage.frame.viewpoint = viewpoint;
        let shot = stage.settled();
        [crossings((0..SIDE).map(|x| shot.pixel(x, 30))), crossings((0..SIDE).map(|y| shot.pixel(30, y)))]
    };
    let level = counts(&terrain, DVec3::ONE, from_above(DVec3::ZERO));
    assert!(level[0] >= 6 && level[0] == level[1], "{level:?}");
    assert_eq!(counts(&terrain, dvec3(3.0, 1.0, 0.5), from_above(DVec3::ZERO)), level);
    for turn in [0.0, FRAC_PI_2, PI, -FRAC_PI_2] {
        let outward = dvec2(turn.sin(), turn.cos());
        shape(&mut terrain, |at| (-20.0 * at.dot(outward)).clamp(-5.0, 5.0));
        let wall = facing(DVec3::ZERO, DQuat::from_rotation_y(turn));
        assert_eq!(counts(&terrain, DVec3::ONE, wall), level, "facing {outward}");
    }
}

#[test]
fn paint_and_textures_go_with_a_terrain_that_is_moved_far_and_turned_and_paint_stretches_with_it() {
    let mut terrain = ground([checker(), plain(BLUE)]);
    paint_spot(&mut terrain, 1, dvec2(1.0, -2.0));
    let mut stage = Stage::new(ViewMode::BaseColor);
    let entity = stage.add(Transform::default(), terrain);
    let at_home = stage.settled();
    let mut transform = Transform::at(dvec3(3e8, -1e6, 7e7 + 0.3));
    transform.rotation = DQuat::from_rotation_y(0.7) * DQuat::from_rotation_x(0.3);
    stage.frame.viewpoint = facing(transform.translation, transform.rotation * downwards());
    stage.edit(Edit::SetComponent(entity, transform.clone().into()));
    stage.settled().assert_matches(&at_home, 3);

    transform.scale = dvec3(-2.0, 1.0, 0.5);
    stage.edit(Edit::SetComponent(entity, transform.into()));
    assert_color(&stage.settled(), -2.0, -1.0, BLUE);
}

#[test]
fn layers_lie_on_einstein_relief_and_its_hollows_darken_them() {
    let mut terrain = ground([RED, BLUE].map(plain));
    (terrain.einstein, terrain.einstein_displacement_m) = (true, 0.4);
    paint(&mut terrain, 1, |at| (at.x > 0.0).into());
    let mut stage = Stage::new(ViewMode::BaseColor);
    stage.frame.viewpoint = Viewpoint::perspective(Pose::new(DVec3::Y * 3.0, downwards()), 60.0, 0.1);
    stage.add(Transform::default(), terrain);
    let shot = stage.settled();
    assert!(stage.renderer.resource_count(ResourceClass::EinsteinChunks) > 0);
    assert!((0..SIDE).all(|y| shot.pixel(15, y).z < 3.0 && shot.pixel(50, y).x < 3.0));
    let blues = || (0..SIDE).map(|y| shot.pixel(50, y).z as u32);
    assert!(blues().min().unwrap() > 120 && blues().max().unwrap() > blues().min().unwrap() + 5);
}

#[test]
fn a_texture_set_does_not_repeat_on_a_grid_and_keeps_its_contrast() {
    let project = scratch_project();
    write_map(project.path(), "Dots", "Color.png", |x, y| [if x < 64 && y < 64 { 220 } else { 100 }; 3]);
    let mut stage = stage_in(project.path(), ViewMode::BaseColor);
    let mut dots = Material::texture_set("Dots");
    dots.tile_m = [0.8; 2];
    stage.add(Transform::default(), ground([dots]));
    let shot = stage.settled();
    let is_light = |x, y| shot.pixel(x, y).x > 160.0;
    let light: Vec<_> = pixels().filter(|&(x, y)| x + 24 < SIDE && is_light(x, y)).collect();
    let share = light.len() as f64 / f64::from((SIDE - 24) * SIDE);
    assert!((0.18..0.36).contains(&share), "{share} of the ground is light");
    let repeated = light.iter().filter(|&&(x, y)| is_light(x + 24, y)).count();
    assert!(repeated * 2 < light.len(), "{repeated} of {} repeat three tiles on", light.len());
}

#[test]
fn a_texture_of_one_colour_stays_even_where_neighbouring_pixels_take_different_numbers_of_taps() {
    let project = scratch_project();
    write_map(project.path(), "Even", "Color.png", |_, _| [120; 3]);
    let mut stage = stage_in(project.path(), ViewMode::BaseColor);
    let mut even = Material::texture_set("Even").by_the_metre();
    stage.add_mesh(Transform::at(dvec3(0.0, 1.0, -3.0)), Mesh::floor(1.0, 4.0), even.clone());
    even.tile_m = [2.0; 2];
    stage.add(Transform::default(), ground([even]));
    let tilted = DQuat::from_rotation_x(-0.6) * DQuat::from_rotation_z(0.2);
    stage.frame.viewpoint = Viewpoint::perspective(Pose::new(DVec3::Y * 2.0, tilted), 40.0, 0.1);
    let shot = stage.settled();
    // A layer's tone varies by a few codes.
    let codes: Vec<_> = pixels().map(|(x, y)| shot.pixel(x, y).x as u8).collect();
    let range = [codes.iter().min(), codes.iter().max()].map(Option::unwrap);
    assert!(*range[0] >= 104 && *range[1] <= 136, "{range:?}");
}

#[test]
fn at_the_edge_of_a_layer_the_bright_parts_of_its_texture_show_first() {
    let project = scratch_project();
    write_map(project.path(), "Stones", "Color.png", |x, _| [0, 0, if x < 64 { 240 } else { 90 }]);
    let mut stage = stage_in(project.path(), ViewMode::BaseColor);
    let mut stones = Material::texture_set("Stones");
    stones.tile_m = [2.0; 2];
    let mut terrain = ground([plain(RED), stones]);
    paint(&mut terrain, 1, |_| 1.0);
    let entity = stage.add(Transform::default(), terrain.clone());
    let whole = stage.settled();
    paint(&mut terrain, 1, |_| 0.5);
    replace(&mut stage, entity, &terrain);
    let half = stage.settled();
    let mean_red = |is_stone: bool| {
        let chosen = pixels().filter(|&(x, y)| (whole.pixel(x, y).z > 165.0) == is_stone);
        let reds: Vec<_> = chosen.map(|(x, y)| half.pixel(x, y).x).collect();
        reds.iter().sum::<f32>() / reds.len() as f32
    };
    assert!(mean_red(true) < 90.0 && mean_red(false) > 170.0, "{} and {}", mean_red(true), mean_red(false));
}

#[test]
fn a_layers_maps_are_read_and_its_normals_lean_the_right_way_on_level_ground_and_on_a_cliff() {
    let project = scratch_project();
    // The normals lean to the right of the image and to its top.
    let maps =
        [("Color", [188; 3]), ("NormalGL", [166, 179, 238]), ("Roughness", [100; 3]), ("AmbientOcclusion", [128; 3])];
    for (map, texel) in maps {
        write_map(project.path(), "Rock", &format!("{map}.png"), |_, _| texel);
    }
    let mut stage = stage_in(project.path(), ViewMode::Normal);
    let mut terrain = ground([plain(RED), Material::texture_set("Rock")]);
    paint(&mut terrain, 1, |at| (at.x > -1.0).into());
    let entity = stage.add(Transform::default(), terrain.clone());
    let codes = |normal: Vec3| (normal * 0.5 + 0.5) * 255.0;
    for (mode, rock, bare) in [
        (ViewMode::Roughness, Vec3::splat(100.0), Vec3::splat(255.0)),
        (ViewMode::Occlusion, encoded(Vec3::splat(0.5)), Vec3::splat(255.0)),
        (ViewMode::Normal, codes(Vec3::new(0.3, 0.866, -0.4)), codes(Vec3::Y)),
    ] {
        stage.frame.mode = mode;
        let shot = stage.settled();
        assert_codes(shot.at(1.0, 0.0), rock, 3.0);
        assert_codes(shot.at(-2.0, 0.0), bare, 3.0);
    }
    shape(&mut terrain, |at| (-100.0 * at.x).clamp(-50.0, 50.0));
    replace(&mut stage, entity, &terrain);
    stage.frame.viewpoint = facing(DVec3::ZERO, DQuat::from_rotation_y(FRAC_PI_2));
    assert_codes(stage.settled().at(0.0, 0.0), codes(Vec3::new(0.866, 0.4, -0.3)), 3.0);
}

#[test]
fn a_mirror_and_bounced_light_have_the_colour_of_the_layer() {
    let mut terrain = ground([RED, BLUE].map(plain));
    let mut stage = Stage::lit_at(Quality::High);
    let entity = stage.add(Transform::default(), terrain.clone());
    let mut sun = Transform::default();
    sun.rotation = downwards();
    stage.add(sun, DirectionalLight(light(3.0)));
    // Two ceilings, which only the ground lights.
    for (x, ceiling) in [(-2.0, material([1.0; 3], 1.0, 0.0)), (2.0, plain([0.8; 3]))] {
        let mut transform = Transform::at(dvec3(x, 3.0, 0.0));
        transform.rotation = DQuat::from_rotation_x(PI);
        stage.add_mesh(transform, Mesh::floor(4.0, 8.0), ceiling);
    }
    stage.frame.viewpoint = facing(DVec3::Y * 11.0, DQuat::from_rotation_x(FRAC_PI_2));
    let before = stage.settled();
    paint(&mut terrain, 1, |_| 1.0);
    replace(&mut stage, entity, &terrain);
    let after = stage.settled();
    for x in [-2.0, 2.0] {
        let [red, blue] = [before.at(x, 0.0), after.at(x, 0.0)];
        assert!(red.x > red.z + 100.0 && blue.z > blue.x + 100.0, "{red} and {blue} at {x}");
    }
}
