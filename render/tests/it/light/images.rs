//! How images are filtered: small ones exactly, and cutouts so that they cover as much at any distance.

use image::{GrayImage, RgbImage, RgbaImage};
use jarvig_core::component::{DirectionalLight, Material, Mesh, Transform};
use jarvig_core::glam::{DQuat, DVec3, Vec3};
use jarvig_core::serde_json::json;
use jarvig_render::{Quality, ViewMode};

use super::models::{colored_by, transformed, with_model_of};
use super::texture_sets::{map_path, stage_in};
use crate::stage::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const NEAREST: u32 = 3;

/// The red channel in linear light, over a strip 1 m wide and 3 m long.
fn reds(shot: &Shot, left: f64) -> Vec<f32> {
    let offset = |pixels: i32| f64::from(pixels) * PIXEL_M;
    let codes = (0..300).map(|index| shot.at(left + offset(index % 10), offset(index / 10 - 15)).x);
    codes.map(|code| ((code / 255.0 + 0.055) / 1.055).powf(2.4)).collect()
}

#[test]
fn the_centre_of_a_palettes_texel_has_its_colour() {
    for (width, height, x, y) in [(256, 1, 128, 0), (100, 7, 99, 3), (3, 3, 0, 0)] {
        let palette = RgbaImage::from_fn(width, height, |i, j| if (i, j) == (x, y) { RED } else { GREEN }.into());
        let centre = [(f64::from(x) + 0.5) / f64::from(width), (f64::from(y) + 0.5) / f64::from(height)];
        // Down a single row, the UVs may run as far as they like.
        let texture = transformed(0, json!({"offset": centre, "scale": [0, u32::from(height == 1)]}));
        let shot = with_model_of(&palette, None, ViewMode::BaseColor, colored_by(texture), [1.0; 4]).0.settled();
        assert_codes(shot.at(0.0, 0.0), Vec3::X * 255.0, 1.0);
    }
}

#[test]
fn light_from_a_palette_has_the_colour_of_its_texel() {
    let palette = RgbaImage::from_fn(256, 1, |x, _| if x == 128 { RED } else { GREEN }.into());
    let texture = json!({"index": 0});
    let material = json!({"emissiveTexture": texture, "emissiveFactor": [1, 1, 1], "doubleSided": true});
    let (mut stage, _folder) = with_model_of(&palette, Some([128.5 / 256.0, 0.5]), ViewMode::Lit, material, [1.0; 4]);
    stage.frame.quality = Quality::High;
    stage.add_floor(matte());
    let floor = stage.settled().at(2.4, 0.0);
    assert!(floor.x > 40.0 && floor.y < 5.0, "{floor}");
}

#[test]
fn a_small_image_is_blended_between_its_own_texels_unless_its_sampler_is_nearest() {
    let stripes = RgbaImage::from_fn(5, 1, |x, _| [RED, GREEN][x as usize % 2].into());
    let shot = |index: u32| {
        with_model_of(&stripes, None, ViewMode::BaseColor, colored_by(json!({"index": index})), [1.0; 4]).0.settled()
    };
    // The middle texel reaches 0.4 m to each side.
    let (blended, sharp) = (shot(0), shot(NEAREST));
    assert_codes(blended.at(0.4, 0.0), encoded(Vec3::new(0.5, 0.5, 0.0)), 10.0);
    assert_codes(sharp.at(0.3, 0.0), Vec3::X * 255.0, 1.0);
    assert_codes(sharp.at(0.5, 0.0), Vec3::Y * 255.0, 1.0);
}

/// White wires that cover 15 parts in 64.
fn fence(repeats: f64, mode: ViewMode, alpha_mode: &str) -> (Stage, tempfile::TempDir) {
    let wires = RgbaImage::from_fn(256, 256, |x, y| [if x % 32 < 4 || y % 32 < 4 { 255 } else { 0 }; 4].into());
    let mut material = colored_by(transformed(0, json!({"scale": [repeats, repeats]})));
    material["alphaMode"] = json!(alpha_mode);
    with_model_of(&wires, None, mode, material, [1.0; 4])
}

#[test]
fn a_fence_covers_as_much_at_any_distance() {
    for repeats in [1.0, 4.3, 17.0, 300.7] {
        let (mut stage, _folder) = fence(repeats, ViewMode::BaseColor, "MASK");
        stage.add_floor(material([0.0; 3], 0.0, 1.0));
        // Frames are averaged as x / (1 + x / 2).
        let shares = reds(&stage.settled(), -0.5).into_iter().map(|red| 1.5 * red / (1.0 + 0.5 * red));
        let cover = shares.sum::<f32>() / 300.0;
        assert!((cover - 0.234).abs() < 0.04, "{cover} at {repeats} repeats");
    }
}

#[test]
fn a_fine_fence_casts_its_share_of_a_shadow() {
    for alpha_mode in ["MASK", "BLEND"] {
        let (mut stage, _folder) = fence(97.3, ViewMode::Direct, alpha_mode);
        stage.frame.quality = Quality::Low;
        stage.add_floor(matte());
        // The shadow lies from 0 to 4 m to the right, and the fence hides half of it.
        let rotation = DQuat::from_rotation_z(2_f64.atan()) * downwards();
        let mut sun = light(3.0);
        sun.cast_shadows = true;
        stage.add(Transform::default().rotated(rotation), DirectionalLight(sun));
        let shot = stage.settled();
        let light_left = reds(&shot, 2.2).iter().sum::<f32>() / reds(&shot, -3.1).iter().sum::<f32>();
        assert!((0.6..0.85).contains(&light_left), "{light_left} with {alpha_mode}");
    }
}

#[test]
fn a_sets_opacity_map_cuts_holes_where_its_colours_lie_and_lets_light_through() {
    let project = scratch_project();
    // Only what is red is solid.
    let is_solid = |x: u32, y: u32| x < 32 && y < 32;
    let colors = RgbImage::from_fn(64, 64, |x, y| if is_solid(x, y) { [255, 0, 0] } else { [0, 255, 0] }.into());
    colors.save(map_path(project.path(), "Grate", "Color.png")).unwrap();
    let opacity = GrayImage::from_fn(64, 64, |x, y| [if is_solid(x, y) { 255 } else { 0 }].into());
    opacity.save(map_path(project.path(), "Grate", "Opacity.png")).unwrap();

    let mut by_the_metre = Material::texture_set("Grate").by_the_metre();
    by_the_metre.tile_m = [4.0; 2];
    for (grate, solid) in [(Material::texture_set("Grate"), (-1.0, -1.0)), (by_the_metre, (1.0, 1.0))] {
        let mut stage = stage_in(project.path(), ViewMode::BaseColor);
        stage.add_floor(matte());
        stage.add_mesh(Transform::at(DVec3::Y), Mesh::floor(4.0, 4.0), grate);
        let shot = stage.settled();
        let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
        let red: Vec<_> = corners.into_iter().filter(|&(x, z)| shot.at(x, z).y < 100.0).collect();
        assert!(red.len() == 1 && red[0].0 == solid.0, "{red:?}");
        for (x, z) in corners.into_iter().filter(|corner| *corner != red[0]) {
            assert_codes(shot.at(x, z), encoded(Vec3::splat(0.5)), 1.0);
        }

        // The shadow of the solid quarter falls 2 m to its right.
        let (x, z) = red[0];
        let rotation = DQuat::from_rotation_z(2_f64.atan()) * downwards();
        stage.add(Transform::default().rotated(rotation), DirectionalLight::default());
        stage.frame.mode = ViewMode::Direct;
        for quality in [Quality::Low, Quality::High] {
            stage.frame.quality = quality;
            let shot = stage.settled();
            assert!(shot.at(x + 2.0, z) == Vec3::ZERO && shot.at(x + 2.0, -z).x > 100.0, "{quality:?}");
        }
    }
}

#[test]
fn packed_gloss_and_emission_maps_have_their_meaning() {
    let project = scratch_project();
    for (set, map, texel) in [
        ("Haven", "diff_1k.webp", [0, 0, 0, 255]),
        ("Haven", "arm_1k.png", [128, 60, 200, 255]),
        ("Unity", "BaseMap.png", [0, 0, 0, 255]),
        ("Unity", "MaskMap.png", [200, 128, 0, 195]),
        ("Unity", "Emission.png", [188, 0, 0, 255]),
    ] {
        RgbaImage::from_pixel(4, 4, texel.into()).save(map_path(project.path(), set, map)).unwrap();
    }
    let mut stage = stage_in(project.path(), ViewMode::Lit);
    stage.frame.quality = Quality::Low;
    for (x, set) in [(-1.0, "Haven"), (1.0, "Unity")] {
        stage.add_mesh(Transform::at(x * DVec3::X), Mesh::floor(2.0, 2.0), Material::texture_set(set));
    }
    let shot = stage.settled();
    shot.assert_radiance(-1.0, 0.0, Vec3::ZERO);
    shot.assert_radiance(1.0, 0.0, Vec3::X * 0.503);
    for (mode, codes) in [
        (ViewMode::Roughness, Vec3::splat(60.0)),
        (ViewMode::Metallic, Vec3::splat(200.0)),
        (ViewMode::Occlusion, encoded(Vec3::splat(0.5))),
    ] {
        stage.frame.mode = mode;
        let shot = stage.settled();
        [-1.0, 1.0].into_iter().for_each(|x| assert_codes(shot.at(x, 0.0), codes, 2.0));
    }
}
