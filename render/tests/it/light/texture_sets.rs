//! Texture sets and the builtin checkers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use image::RgbImage;
use jarvig_core::component::{ComponentKind, DirectionalLight, Material, Mesh, NormalConvention, Transform};
use jarvig_core::glam::{DQuat, DVec3, Vec3, dvec3};
use jarvig_core::{Pose, Project, SceneWorld};
use jarvig_render::{ViewMode, Viewpoint};

use crate::stage::*;
use crate::warnings::warnings_of;

/// Where a set's map goes. `edition` is like `Rock_1K-PNG`, and `map` like `Color.png`.
pub fn map_path(project: &Path, edition: &str, map: &str) -> PathBuf {
    let folder = project.join("Content/Materials").join(edition);
    fs::create_dir_all(&folder).unwrap();
    folder.join(format!("{edition}_{map}"))
}

fn write_flat(project: &Path, edition: &str, map: &str, texel: [u8; 3]) {
    RgbImage::from_pixel(24, 16, texel.into()).save(map_path(project, edition, map)).unwrap();
}

pub fn stage_in(project: &Path, mode: ViewMode) -> Stage {
    let mut stage = Stage::new(mode);
    stage.world.set_project(Some(Project::open(project).unwrap()));
    stage
}

#[test]
fn each_map_is_read_in_its_colour_space_and_multiplied_by_its_factor() {
    let project = scratch_project();
    for (map, texel) in
        [("Color", [200, 100, 50]), ("Roughness", [100; 3]), ("Metalness", [200; 3]), ("AmbientOcclusion", [128; 3])]
    {
        write_flat(project.path(), "Rock_2K-JPG", &format!("{map}.jpg"), texel);
    }
    // The larger edition adds nothing on screen, and the smaller loses detail.
    for other in ["Rock_16K-PNG", "Rock_1K-PNG"] {
        write_flat(project.path(), other, "Color.png", [0, 0, 255]);
    }
    write_flat(project.path(), "Bare_1K-PNG", "Color.png", [255; 3]);

    let mut stage = stage_in(project.path(), ViewMode::Lit);
    let (mut rock, mut bare) = (Material::texture_set("Rock"), Material::texture_set("Bare"));
    (rock.roughness, rock.metallic, bare.base_color) = (2.0, 0.5, [0.2, 0.4, 0.6, 1.0]);
    stage.add_mesh(Transform::at(DVec3::NEG_X), Mesh::floor(2.0, 2.0), rock);
    stage.add_mesh(Transform::at(DVec3::X), Mesh::floor(2.0, 2.0), bare);
    for (mode, rock, bare) in [
        (ViewMode::BaseColor, Vec3::new(200.0, 100.0, 50.0), encoded(Vec3::new(0.2, 0.4, 0.6))),
        (ViewMode::Roughness, Vec3::splat(200.0), Vec3::splat(127.5)),
        (ViewMode::Metallic, Vec3::splat(100.0), Vec3::ZERO),
        (ViewMode::Occlusion, encoded(Vec3::splat(0.5)), Vec3::splat(255.0)),
    ] {
        stage.frame.mode = mode;
        let shot = stage.settled();
        assert_codes(shot.at(-1.0, 0.0), rock, 3.0);
        assert_codes(shot.at(1.0, 0.0), bare, 2.0);
    }
}

#[test]
fn a_normal_map_leans_the_right_way_in_both_conventions() {
    let project = scratch_project();
    // All lean to the right of the image and to its top, which on a floor are +X and -Z.
    for (edition, map, green) in
        [("Gl", "NormalGL.png", 179), ("Dx", "NormalDX.png", 77), ("Unnamed", "Normal.png", 179)]
    {
        write_flat(project.path(), edition, "Color.png", [188; 3]);
        write_flat(project.path(), edition, map, [166, green, 238]);
    }
    let leaning = Vec3::new(0.3, 0.866, -0.4);
    let mut stage = stage_in(project.path(), ViewMode::Normal);
    let mut cases = Vec::new();
    for (name, convention, scale, strength, normal) in [
        ("Gl", NormalConvention::DirectX, DVec3::ONE, 1.0, leaning),
        ("Dx", NormalConvention::OpenGl, DVec3::ONE, 1.0, leaning),
        ("Unnamed", NormalConvention::OpenGl, DVec3::ONE, 1.0, leaning),
        ("Unnamed", NormalConvention::DirectX, DVec3::ONE, 1.0, leaning.with_z(0.4)),
        ("Gl", NormalConvention::OpenGl, dvec3(-1.0, 1.0, 1.0), 1.0, leaning.with_x(-0.3)),
        ("Gl", NormalConvention::OpenGl, DVec3::ONE, 2.0, Vec3::new(0.6, 0.866, -0.8).normalize()),
    ] {
        let (mut material, x) = (Material::texture_set(name), cases.len() as f64 - 2.5);
        (material.normal_convention, material.normal_scale) = (Some(convention), strength);
        stage.add_mesh(Transform::at(x * DVec3::X).scaled(scale), Mesh::floor(1.0, 1.0), material);
        cases.push((x, normal));
    }
    let shot = stage.settled();
    cases.iter().for_each(|&(x, normal)| assert_codes(shot.at(x, 0.0), (normal * 0.5 + 0.5) * 255.0, 2.0));

    // A sun from -Z favours the faces that lean towards it.
    stage.frame.mode = ViewMode::Direct;
    stage.add(Transform::default().rotated(DQuat::from_rotation_x(-1.0) * downwards()), DirectionalLight(light(1.0)));
    let shot = stage.next_frame();
    assert!(shot.at(cases[2].0, 0.0).x > shot.at(cases[3].0, 0.0).x + 50.0);
}

#[test]
fn a_grazing_view_keeps_lines_along_it_sharp_and_a_far_one_averages_in_linear_light() {
    let project = scratch_project();
    let stripes = RgbImage::from_fn(128, 128, |x, _| [if x % 16 < 8 { 255 } else { 0 }; 3].into());
    stripes.save(map_path(project.path(), "Stripes", "Color.png")).unwrap();
    let mut stage = stage_in(project.path(), ViewMode::BaseColor);
    let floor = stage.add_floor(Material::texture_set("Stripes"));
    // A pixel covers 1.6 texels across the stripes, and 13 along them.
    let grazing = DQuat::from_rotation_x(-0.125);
    stage.frame.viewpoint = Viewpoint::orthographic(Pose::new(grazing * DVec3::Z * 10.0, grazing), 6.5, 0.1, 100.0);
    let shot = stage.settled();
    assert!(shot.at(0.2, 0.0).x > 240.0 && shot.at(0.7, 0.0).x < 60.0);

    stage.set(floor, ComponentKind::MeshRenderer, "material.uv_scale", 37);
    assert_codes(stage.next_frame().at(0.2, 0.0), encoded(Vec3::splat(0.5)), 2.0);
}

#[test]
fn the_builtin_checkers_have_their_colours() {
    for (name, even, odd) in [
        ("bootstrap_near", [0.85, 0.08, 0.08], [0.9, 0.85, 0.15]),
        ("bootstrap_far", [0.15, 0.45, 0.85], [0.1, 0.75, 0.55]),
    ] {
        let (mut stage, mut checker) = (Stage::new(ViewMode::BaseColor), material([1.0; 3], 0.0, 1.0));
        (checker.name, checker.uv_scale) = (name.to_owned(), 0.25);
        stage.add_floor(checker);
        let shot = stage.settled();
        // Between the texels' centres the colours are blended, so even at the centres a little of the other shows.
        assert_codes(shot.at(-2.0, -2.0), encoded(Vec3::from(even).lerp(odd.into(), 0.06)), 5.0);
        assert_codes(shot.at(2.0, -2.0), encoded(Vec3::from(odd).lerp(even.into(), 0.06)), 5.0);
    }
}

#[test]
fn a_missing_corrupt_or_oversized_image_gives_a_warning_and_a_stand_in() {
    let project = scratch_project();
    fs::write(map_path(project.path(), "Corrupt", "Color.png"), b"\x89PNG\r\n\x1a\n and no more").unwrap();
    RgbImage::new(20_000, 1).save(map_path(project.path(), "Oversized", "Color.png")).unwrap();
    write_flat(project.path(), "Colorless", "Roughness.png", [9; 3]);
    write_flat(project.path(), "Partly", "Color.png", [188; 3]);
    fs::write(map_path(project.path(), "Partly", "Roughness.jpg"), "").unwrap();

    let mut stage = stage_in(project.path(), ViewMode::BaseColor);
    let sets = ["Missing", "Corrupt", "Oversized", "Colorless", "Partly"].into_iter().zip([-2.0, -1.0, 0.0, 1.0, 2.0]);
    for (name, x) in sets.clone() {
        stage.add_mesh(Transform::at(x * DVec3::X), Mesh::floor(1.0, 1.0), Material::texture_set(name));
    }
    // A game has no list of problems to learn this from.
    let warnings = warnings_of(|| drop(stage.settled()));
    assert!(warnings.iter().any(|line| line.contains("\"Missing\"") && line.contains("Content/Materials")));
    for (mode, codes) in [(ViewMode::BaseColor, 188.0), (ViewMode::Metallic, 0.0)] {
        stage.frame.mode = mode;
        let shot = stage.settled();
        sets.clone().for_each(|(_, x)| assert_codes(shot.at(x, 0.0), Vec3::splat(codes), 1.0));
    }

    fs::write(project.path().join("Level.jarviglevel"), stage.world.to_document().to_bytes()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_jarvig-render"));
    command.arg(project.path()).args(["--size", "16x16", "--view", "direct", "-o"]).arg(project.path().join("out.png"));
    let output = command.output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{messages}");
    for (subject, cause) in [
        ("\"Missing\"", "plain grey"),
        ("Corrupt_Color.png", "damaged"),
        ("Oversized_Color.png", "20000 x 1"),
        ("\"Colorless\"", "_Color"),
        ("Partly_Roughness.jpg", "not a PNG, JPEG"),
    ] {
        let said: Vec<_> = messages.lines().filter(|line| line.contains(subject) && line.contains("stand")).collect();
        assert!(matches!(said[..], [once] if once.contains(cause)), "{subject}: {messages}");
    }
}

#[test]
fn a_texture_is_freed_with_its_last_user_and_its_neighbours_keep_theirs() {
    let project = scratch_project();
    let mut stage = stage_in(project.path(), ViewMode::BaseColor);
    // One at a time, so that the pool grows under the earlier ones.
    for step in 0..5_u8 {
        write_flat(project.path(), &format!("Set{step}"), "Color.png", [50 * step; 3]);
        let place = Transform::at(dvec3(f64::from(step) - 2.0, 0.1, 0.0)).scaled(DVec3::splat(0.125));
        stage.add_mesh(place, Mesh::floor(8.0, 8.0), Material::texture_set(format!("Set{step}")));
        let shot = stage.settled();
        (0..=step)
            .for_each(|set| assert_codes(shot.at(f64::from(set) - 2.0, 0.0), Vec3::splat(f32::from(50 * set)), 1.0));
    }
    let with_textures = stage.renderer.stats().resident_bytes;
    (0..5).for_each(|_| assert!(stage.world.undo()));
    stage.settled();
    assert!(stage.renderer.stats().resident_bytes + 5 * 128 * 128 * 4 < with_textures);
}

#[test]
fn textures_come_from_the_snapshots_project_and_never_from_an_earlier_one() {
    let projects = [[255, 0, 0], [0, 0, 255]].map(|texel| {
        let project = scratch_project();
        write_flat(project.path(), "Rock", "Color.png", texel);
        project
    });
    let mut stage = stage_in(projects[0].path(), ViewMode::BaseColor);
    stage.add_floor(Material::texture_set("Rock"));
    assert_codes(stage.settled().at(0.0, 0.0), Vec3::X * 255.0, 1.0);

    // As when a level is saved into another project.
    stage.world.set_project(Some(Project::open(projects[1].path()).unwrap()));
    assert_codes(stage.settled().at(0.0, 0.0), Vec3::Z * 255.0, 1.0);

    stage.world = SceneWorld::from_document(&stage.world.to_document());
    assert_codes(stage.settled().at(0.0, 0.0), encoded(Vec3::splat(0.5)), 1.0);
}
