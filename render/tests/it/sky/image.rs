//! An HDR image as the sky.

use std::f64::consts::{PI, TAU};
use std::fs;

use image::{Rgb, Rgb32FImage};
use jarvig_core::component::{Mesh, Transform};
use jarvig_core::glam::{DVec3, Vec3, dvec3};
use jarvig_core::serde_json::json;
use jarvig_core::{Level, LevelDocument, Project, SceneWorld};
use jarvig_render::{Frame, ViewMode};
use tempfile::TempDir;

use super::{QUALITIES, assert_near, middle, radiance_of, seen, turned};
use crate::stage::{SIDE, Stage, from_above, material, matte, scratch_project};
use crate::warnings::warnings_of;

/// Its middle is -Z, and +X is to the right of that.
fn panorama(width: u32, radiance: impl Fn(DVec3) -> [f32; 3]) -> Rgb32FImage {
    Rgb32FImage::from_fn(width, width / 2, |x, y| {
        let around = TAU * ((f64::from(x) + 0.5) / f64::from(width) - 0.5);
        let down = TAU * (f64::from(y) + 0.5) / f64::from(width);
        Rgb(radiance(dvec3(around.sin() * down.sin(), down.cos(), -around.cos() * down.sin())))
    })
}

fn stage_in(folder: &TempDir) -> Stage {
    let level = Level::new(LevelDocument::new(""), Some(Project::open(folder.path()).unwrap()));
    Stage::of(SceneWorld::from_level(&level), Frame::new(from_above(DVec3::ZERO), [SIDE; 2]))
}

fn choose(stage: &mut Stage, path: &str) {
    stage.set_world("sky", json!({"kind": "image", "image": path}));
    stage.settled();
}

fn under(image: &Rgb32FImage, name: &str) -> (Stage, TempDir) {
    let folder = scratch_project();
    image.save(folder.path().join(name)).unwrap();
    let mut stage = stage_in(&folder);
    choose(&mut stage, name);
    (stage, folder)
}

#[test]
fn both_formats_are_drawn_the_right_way_round_turned_and_scaled() {
    let color = |direction: DVec3| (0.3 + 0.25 * direction).as_vec3();
    for name in ["sky.hdr", "sky.exr"] {
        let (mut stage, _folder) = under(&panorama(100, |direction| color(direction).into()), name);
        for (turn, brightness) in [(0.0, 1.0), (70.0, 0.5)] {
            stage.set_world("sky.rotation_deg", turn);
            stage.set_world("sky.brightness", brightness);
            for (yaw, pitch) in [(0.0, 0.0), (90.0, 20.0), (180.0, -30.0), (-60.0, 80.0)] {
                let expected = color(turned(yaw - turn, pitch) * DVec3::NEG_Z) * brightness;
                assert_near(seen(&mut stage, yaw, pitch), expected, 0.06);
            }
        }
    }
}

#[test]
fn surfaces_are_lit_and_mirror_it_as_they_would_the_same_gradient() {
    let image = panorama(64, |direction| [0.3 + 0.2 * direction.y as f32, 0.3, 0.3 - 0.2 * direction.y as f32]);
    for (metallic, roughness) in [(0.0, 1.0), (1.0, 0.0), (1.0, 0.35)] {
        let (mut stage, _folder) = under(&image, "sky.exr");
        stage.set_sky([0.5, 0.3, 0.1], [0.1, 0.3, 0.5]);
        stage.add_mesh(Transform::default(), Mesh::sphere(3.0), material([0.8; 3], metallic, roughness));
        for quality in QUALITIES {
            stage.frame.quality = quality;
            let [of_image, of_gradient] = ["image", "gradient"].map(|kind| {
                stage.set_world("sky.kind", kind);
                stage.settled()
            });
            of_image.assert_matches(&of_gradient, 5);
        }
    }
}

#[test]
fn its_sun_casts_shadows_or_is_spread_and_gives_the_same_light_either_way() {
    // It is toward +X, 60 degrees up, and gives about 2 lux.
    let to_sun = turned(-90.0, 60.0) * DVec3::NEG_Z;
    let is_sun = |direction: DVec3| direction.angle_between(to_sun) < 0.04;
    let image = panorama(512, |direction| [if is_sun(direction) { (2.0 / (PI * 0.0016)) as f32 } else { 0.05 }; 3]);
    let in_the_open = Vec3::splat(0.51 * (0.05 + (2.0 * to_sun.y / PI) as f32));
    let (mut stage, _folder) = under(&image, "sky.hdr");
    stage.frame.exposure_ev = -9.0;
    assert_near(seen(&mut stage, -90.0, 60.0), Vec3::splat(398.0 / 512.0), 0.1);

    stage.frame = Frame::new(from_above(DVec3::ZERO), [SIDE; 2]);
    stage.add_floor(matte());
    stage.add_mesh(Transform::at(3.0 * DVec3::Y), Mesh::sphere(0.5), matte());
    for quality in QUALITIES {
        stage.frame.quality = quality;
        for (image_sun, turn, shadow) in [(true, 0, [-1.7, 0.0]), (true, 90, [0.0, 1.7]), (false, 0, [-1.7, 0.0])] {
            stage.set_world("sky.image_sun", image_sun);
            stage.set_world("sky.rotation_deg", turn);
            let shot = stage.settled();
            assert_near(radiance_of(shot.at(2.5, -2.5)), in_the_open, if image_sun { 0.08 } else { 0.25 });
            let left = radiance_of(shot.at(shadow[0], shadow[1])).x / in_the_open.x;
            assert!(if image_sun { left < 0.15 } else { left > 0.6 }, "{left} with {image_sun} and {turn}");
        }
    }
}

#[test]
fn a_bright_window_is_no_sun() {
    let (mut stage, _folder) = under(&panorama(256, |it| [if it.y > 0.9 { 3.0 } else { 0.01 }; 3]), "sky.hdr");
    stage.add_floor(matte());
    stage.frame.mode = ViewMode::Direct;
    assert_eq!(middle(&stage.settled()), Vec3::ZERO);
}

#[test]
fn texels_that_are_no_numbers_spoil_nothing() {
    let mut image = panorama(128, |_| [0.3; 3]);
    for (x, number) in [(3, f32::NAN), (20, f32::INFINITY), (64, f32::NEG_INFINITY), (90, -1e30)] {
        image.put_pixel(x, 20, Rgb([number; 3]));
    }
    let (mut stage, _folder) = under(&image, "sky.exr");
    stage.add_floor(matte());
    assert_near(middle(&stage.settled()), Vec3::splat(0.51 * 0.3), 0.06);

    let (mut stage, _folder) = under(&panorama(2, |_| [0.0; 3]), "black.hdr");
    stage.add_floor(matte());
    assert_eq!(middle(&stage.settled()), Vec3::ZERO);
}

#[test]
fn a_file_that_cannot_be_used_gives_one_warning_with_the_cause_and_the_gradient() {
    let (mut stage, folder) = under(&panorama(64, |_| [1.0, 0.0, 0.0]), "good.hdr");
    let file = |name: &str| folder.path().join(name);
    panorama(64, |it| it.abs().as_vec3().into()).save(file("good.exr")).unwrap();
    for format in ["hdr", "exr"] {
        let whole = fs::read(file(&format!("good.{format}"))).unwrap();
        fs::write(file(&format!("cut.{format}")), &whole[..whole.len() * 3 / 4]).unwrap();
    }
    let mut newer = fs::read(file("good.exr")).unwrap();
    let attribute = b"compression\0compression\0\x01\0\0\0";
    let method = newer.windows(attribute.len()).position(|bytes| bytes == attribute).unwrap() + attribute.len();
    // No version of the format has this method.
    newer[method] = 200;
    fs::write(file("newer.exr"), newer).unwrap();
    fs::write(file("empty.hdr"), "").unwrap();
    fs::write(file("huge.hdr"), "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 30000 +X 60000\n").unwrap();
    Rgb32FImage::new(8, 8).save(file("square.hdr")).unwrap();
    fs::create_dir(file("folder.hdr")).unwrap();
    let mut cases = vec![
        ("missing.hdr", "not in the project"),
        ("cut.hdr", "damaged"),
        ("cut.exr", "damaged"),
        ("newer.exr", "cannot be read"),
        ("empty.hdr", "not a Radiance or OpenEXR image"),
        ("huge.hdr", "too large (60000 x 30000"),
        ("square.hdr", "8 x 8"),
        ("folder.hdr", "not a file"),
    ];
    let elsewhere = tempfile::tempdir().unwrap();
    #[cfg(unix)]
    {
        fs::copy(file("good.hdr"), elsewhere.path().join("good.hdr")).unwrap();
        std::os::unix::fs::symlink(elsewhere.path(), file("link")).unwrap();
        cases.push(("link/good.hdr", "leads out of the project"));
    }
    stage.set_sky([0.0, 0.4, 0.0], [0.0, 0.4, 0.0]);
    for (name, cause) in cases {
        choose(&mut stage, "good.hdr");
        assert!(seen(&mut stage, 0.0, 0.0).x > 0.9);
        let warnings = warnings_of(|| {
            choose(&mut stage, name);
            stage.set_world("sky.rotation_deg", 10);
            assert_near(middle(&stage.settled()), 0.4 * Vec3::Y, 0.03);
        });
        assert!(matches!(&warnings[..], [one] if one.contains(name) && one.contains(cause)), "{name}: {warnings:?}");
    }
}

#[test]
fn radiance_files_load_as_other_programs_write_them() {
    let folder = scratch_project();
    let mut stage = stage_in(&folder);
    let headers = [
        ("rgbe.hdr", "#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n"),
        ("LOUD.HDR", "#?RADIANCE\n# Made by hand\nGAMMA=1\nPRIMARIES=0 0 0 0 0 0 0 0\nFORMAT=32-bit_rle_rgbe\n\n"),
        ("misnamed.exr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"),
    ];
    for (name, header) in headers {
        let bytes = [header.as_bytes(), b"-Y 2 +X 4\n", &[128, 64, 32, 128].repeat(8)].concat();
        fs::write(folder.path().join(name), bytes).unwrap();
        assert_eq!(warnings_of(|| choose(&mut stage, name)), Vec::<String>::new());
        assert_near(seen(&mut stage, 0.0, 0.0), Vec3::new(0.5, 0.25, 0.125), 0.04);
    }
}
