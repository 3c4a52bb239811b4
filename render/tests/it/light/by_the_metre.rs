//! Textures that are laid by the metre. The test's image shows its own UVs, so a picture says where each texel went.

use std::f64::consts::{FRAC_PI_2, TAU};

use image::RgbImage;
use jarvig_core::component::{ComponentKind, Material, Mesh, ParametricBlock, TextureMapping, Transform};
use jarvig_core::glam::{DQuat, DVec2, DVec3, Vec3, dvec2, dvec3};
use jarvig_core::{Edit, EntityUuid, Pose};
use jarvig_render::{ViewMode, Viewpoint};
use tempfile::TempDir;

use super::texture_sets::{map_path, stage_in};
use crate::stage::*;

const TILE_M: f64 = 2.0;

/// The set `Chart` has U in red and V in green, and its normals all lean to the right and, less, up.
fn chart_stage() -> (TempDir, Stage) {
    let project = scratch_project();
    let chart = RgbImage::from_fn(128, 128, |x, y| [2 * x as u8 + 1, 2 * y as u8 + 1, 0].into());
    chart.save(map_path(project.path(), "Chart", "Color.png")).unwrap();
    let leaning = RgbImage::from_pixel(8, 8, [189, 174, 230].into());
    leaning.save(map_path(project.path(), "Chart", "NormalGL.png")).unwrap();
    let stage = stage_in(project.path(), ViewMode::BaseColor);
    (project, stage)
}

fn chart() -> Material {
    let mut material = Material::texture_set("Chart").by_the_metre();
    material.tile_m = [TILE_M as f32; 2];
    material
}

fn add_block(stage: &mut Stage, pose: Pose, size_m: DVec3, material: Material) -> EntityUuid {
    let mut block = ParametricBlock::default();
    block.size_m = size_m;
    block.material = material;
    stage.add(Transform::default().posed(pose), block)
}

/// Looks along the pose's -Z at its position. `Shot::at` then takes metres to the right and down.
fn face(stage: &mut Stage, pose: Pose) {
    let eye = Pose::new(pose.transform_point(10.0 * DVec3::Z), pose.rotation);
    stage.frame.viewpoint = Viewpoint::orthographic(eye, f64::from(SIDE) * PIXEL_M, 0.1, 100.0);
}

fn at(position: DVec3) -> Pose {
    Pose::new(position, DQuat::IDENTITY)
}

fn uv(shot: &Shot, right: f64, down: f64) -> DVec2 {
    shot.at(right, down).truncate().as_dvec2() / 256.0
}

/// Checks the UVs at points of the picture. Where the image repeats they are blurred, so those points are left out.
#[track_caller]
fn assert_uvs(shot: &Shot, reach: DVec2, expected: impl Fn(DVec2) -> DVec2) {
    let steps = (-10..=10).flat_map(|x| (-10..=10).map(move |y| dvec2(x.into(), y.into()) / 10.0));
    let mut checked = 0;
    for point in steps.map(|step| (step * reach / PIXEL_M).round() * PIXEL_M) {
        let wanted = expected(point).rem_euclid(DVec2::ONE);
        if (wanted - 0.5).abs().max_element() < 0.36 {
            let found = uv(shot, point.x, point.y);
            assert!(found.abs_diff_eq(wanted, 0.03), "at {point} the UVs are {found}, not {wanted}");
            checked += 1;
        }
    }
    assert!(checked > 50, "only {checked} points were checked");
}

#[test]
fn resizing_moving_and_scaling_a_block_leave_its_texture_in_place() {
    let (_project, mut stage) = chart_stage();
    face(&mut stage, Pose::IDENTITY);
    let wall = add_block(&mut stage, Pose::IDENTITY, dvec3(3.0, 3.0, 1.0), chart());
    let in_world = |point| point / TILE_M;
    assert_uvs(&stage.settled(), DVec2::splat(1.2), in_world);

    stage.set(wall, ComponentKind::ParametricBlock, "size_m", vec![9.0, 4.5, 1.0]);
    stage.move_to(wall, dvec3(0.7, 0.3, 0.0));
    stage.set(wall, ComponentKind::Transform, "scale", vec![-1.0, 2.0, 1.0]);
    assert_uvs(&stage.settled(), DVec2::splat(3.0), in_world);

    stage.set(wall, ComponentKind::ParametricBlock, "material.offset_m", vec![0.5, 0.25]);
    stage.set(wall, ComponentKind::ParametricBlock, "material.tile_m.1", 4);
    assert_uvs(&stage.settled(), DVec2::splat(3.0), |point| (point - dvec2(0.5, -0.25)) / dvec2(TILE_M, 4.0));
}

#[test]
fn neighbours_line_up_on_every_wall_slope_and_floor_however_turned_and_far_away() {
    for (origin, yaw, pitch) in [
        (DVec3::ZERO, FRAC_PI_2, 0.0),
        (DVec3::ZERO, 2.0 * FRAC_PI_2, 0.0),
        (dvec3(31.7, 2.2, -18.4), 0.6, 0.0),
        (dvec3(31.7, 2.2, -18.4), -2.3, -0.9),
        (dvec3(31.7, 2.2, -18.4), 0.4, -FRAC_PI_2),
        (dvec3(4e7 + 0.3, 1e5, -9e7), 0.6, 0.0),
        (dvec3(4e7 + 0.3, 1e5, -9e7), 4.0, -0.5),
    ] {
        let (_project, mut stage) = chart_stage();
        let plane = Pose::new(origin, DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(pitch));
        face(&mut stage, plane);
        // The right one is of another size, lies on its side and faces the other way.
        let left = Pose::new(plane.transform_point(dvec3(-2.0, 0.0, -0.5)), plane.rotation);
        let turn = DQuat::from_rotation_z(FRAC_PI_2) * DQuat::from_rotation_y(2.0 * FRAC_PI_2);
        let right = Pose::new(plane.transform_point(dvec3(2.5, 0.4, -0.15)), plane.rotation * turn);
        add_block(&mut stage, left, dvec3(4.0, 8.0, 1.0), chart());
        add_block(&mut stage, right, dvec3(9.0, 5.0, 0.3), chart());

        let shot = stage.settled();
        // The UVs are read at a point that has no edge of the image near it.
        let start = |axis: usize| {
            let value = |step: f64| uv(&shot, -step, -step)[axis];
            let is_clear = |&step: &f64| (value(step - 0.3) - value(step + 0.3) - 0.6 / TILE_M).abs() < 0.02;
            let step = [1.0, 1.5, 2.0, 2.5].into_iter().find(is_clear).expect("the texture has its true size");
            value(step) + step / TILE_M
        };
        let start = dvec2(start(0), start(1));
        assert_uvs(&shot, DVec2::splat(3.0), |point| start + point / TILE_M);
    }
}

#[test]
fn a_texture_that_is_fixed_to_its_object_moves_with_it_and_starts_in_its_corner() {
    let (_project, mut stage) = chart_stage();
    let mut material = chart();
    material.mapping = TextureMapping::Object;
    let door = add_block(&mut stage, Pose::IDENTITY, dvec3(3.0, 5.0, 0.2), material);
    for pose in [at(dvec3(0.3, 0.4, 0.0)), Pose::new(dvec3(7.7, 1.3, 2.0), DQuat::from_scaled_axis(DVec3::ONE))] {
        stage.edit(Edit::SetPose(door, pose));
        face(&mut stage, pose);
        assert_uvs(&stage.settled(), dvec2(1.3, 2.3), |point| (point + dvec2(1.5, -2.5)) / TILE_M);
    }
}

#[test]
fn a_turned_texture_turns_its_normals_too() {
    let (_project, mut stage) = chart_stage();
    let from_behind = Pose::new(DVec3::ZERO, DQuat::from_rotation_y(2.0 * FRAC_PI_2));
    face(&mut stage, from_behind);
    let wall = add_block(&mut stage, Pose::IDENTITY, dvec3(8.0, 8.0, 1.0), chart());
    for (turn_deg, normal) in [(0, Vec3::new(-0.48, 0.36, -0.8)), (90, Vec3::new(0.36, 0.48, -0.8))] {
        stage.set(wall, ComponentKind::ParametricBlock, "material.turn_deg", turn_deg);
        stage.frame.mode = ViewMode::Normal;
        assert_codes(stage.settled().at(0.0, 0.0), (normal * 0.5 + 0.5) * 255.0, 3.0);
    }
    stage.frame.mode = ViewMode::BaseColor;
    assert_uvs(&stage.settled(), DVec2::splat(3.0), |point| dvec2(-point.y, point.x) / TILE_M);
}

#[test]
fn a_texture_is_wrapped_round_a_capsule_at_its_true_size() {
    let (_project, mut stage) = chart_stage();
    face(&mut stage, Pose::IDENTITY);
    // Nine tiles fit round it.
    let radius = 9.0 * TILE_M / TAU;
    stage.add_mesh(Transform::at(dvec3(0.0, 0.3, 0.0)), Mesh::capsule(radius, 9.0), chart());
    let unrolled = |point: DVec2| dvec2(radius * (point.x / radius).asin(), point.y) / TILE_M;
    assert_uvs(&stage.settled(), dvec2(2.2, 3.0), unrolled);
}

#[test]
fn the_measuring_grid_has_a_line_at_each_metre_in_the_materials_tint() {
    let mut stage = Stage::new(ViewMode::BaseColor);
    let mut grid = Material::grid();
    grid.base_color = [1.0, 0.5, 0.0, 1.0];
    add_block(&mut stage, at(dvec3(0.37, 0.0, 0.21)), dvec3(9.3, 1.0, 8.6), grid);
    // Ten times closer, so that a pixel is a centimetre.
    let eye = Pose::new(dvec3(2.0, 10.0, -1.0), downwards());
    stage.frame.viewpoint = Viewpoint::orthographic(eye, f64::from(SIDE) * PIXEL_M / 10.0, 0.1, 100.0);
    let shot = stage.settled();
    for side in [-1.0, 1.0] {
        let [metre, across, quarter, between] =
            [(0.0, 1.2), (1.2, 0.0), (2.5, 1.2), (1.2, 1.2)].map(|(x, z)| shot.at(side * x, z));
        assert!(metre.x.max(across.x) + 20.0 < quarter.x && quarter.x + 8.0 < between.x, "{metre} {quarter} {between}");
        assert!(between.x > between.y + 40.0 && between.z < 2.0, "{between} is not orange");
    }
}
