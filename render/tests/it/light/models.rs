//! The materials of imported models.

use std::fs;

use image::RgbaImage;
use jarvig_core::Project;
use jarvig_core::component::{ComponentKind, DirectionalLight, MeshRenderer, Transform};
use jarvig_core::glam::{DQuat, DVec3, Vec3};
use jarvig_core::serde_json::{Value, json};
use jarvig_render::ViewMode;
use tempfile::TempDir;

use crate::stage::*;

/// The image's quarters: the top row, then the bottom row.
const QUARTERS: [[u8; 4]; 4] = [[200, 100, 50, 255], [50, 200, 100, 0], [100, 50, 200, 255], [166, 179, 238, 255]];
const CORNERS: [(f64, f64); 4] = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];

fn quarter(index: usize) -> Vec3 {
    Vec3::from_slice(&QUARTERS[index].map(f32::from))
}

/// A square 4 m wide and 1 m up, with the image upright when seen from above. Texture 0 repeats, 1 clamps and 2 mirrors.
/// Its second UVs are the first, turned half round.
pub fn with_model(mode: ViewMode, material: Value, vertex_color: [f32; 4]) -> (Stage, TempDir) {
    let image = RgbaImage::from_fn(128, 128, |x, y| QUARTERS[(x / 64 + y / 64 * 2) as usize].into());
    with_model_of(&image, None, mode, material, vertex_color)
}

/// As [`with_model`], with any image, and perhaps one UV for all corners. Texture 3 is filtered to the nearest texel.
pub fn with_model_of(
    image: &RgbaImage,
    one_uv: Option<[f32; 2]>,
    mode: ViewMode,
    material: Value,
    vertex_color: [f32; 4],
) -> (Stage, TempDir) {
    let folder = scratch_project();
    image.save(folder.path().join("quarters.png")).unwrap();
    let uvs = [[0.0_f32, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let vertices = uvs.map(|[u, v]| {
        [&[4.0 * u - 2.0, 1.0, 4.0 * v - 2.0][..], &one_uv.unwrap_or([u, v]), &vertex_color, &[1.0 - u, 1.0 - v]]
            .concat()
    });
    let vertices = vertices.concat();
    fs::write(folder.path().join("square.bin"), bytemuck::cast_slice(&vertices)).unwrap();
    let accessor = |offset: u32, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 4, "type": kind});
    let mut positions = accessor(0, "VEC3");
    (positions["min"], positions["max"]) = (json!([-2, 1, -2]), json!([2, 1, 2]));
    let gltf = json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_texture_transform", "KHR_materials_unlit"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "COLOR_0": 2, "TEXCOORD_1": 3}, "mode": 5, "material": 0}]}],
        "accessors": [positions, accessor(12, "VEC2"), accessor(20, "VEC4"), accessor(36, "VEC2")],
        "bufferViews": [{"buffer": 0, "byteLength": 176, "byteStride": 44}],
        "buffers": [{"uri": "square.bin", "byteLength": 176}],
        "images": [{"uri": "quarters.png"}],
        "samplers": [{"wrapS": 33071, "wrapT": 33071}, {"wrapS": 33648, "wrapT": 33648}, {"magFilter": 9728}],
        "textures": [{"source": 0}, {"source": 0, "sampler": 0}, {"source": 0, "sampler": 1}, {"source": 0, "sampler": 2}],
        "materials": [material],
    });
    let path = folder.path().join("square.gltf");
    fs::write(&path, gltf.to_string()).unwrap();

    let imported = Project::open(folder.path()).unwrap().import(&path, |_| {}).unwrap();
    let mut stage = Stage::new(mode);
    stage.world.set_project(Some(imported.project));
    stage.add(Transform::default(), imported.entry.to_entity().get::<MeshRenderer>().unwrap().clone());
    (stage, folder)
}

pub fn colored_by(texture: Value) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": texture, "metallicFactor": 0}})
}

pub fn transformed(index: u32, transform: Value) -> Value {
    json!({"index": index, "extensions": {"KHR_texture_transform": transform}})
}

#[test]
fn textures_follow_their_transform_and_wrap_mode() {
    for (texture, quarters) in [
        (json!({"index": 0}), [0, 1, 2, 3]),
        (transformed(0, json!({"offset": [0.5, 0]})), [1, 0, 3, 2]),
        (transformed(1, json!({"offset": [0.5, 0]})), [1, 1, 3, 3]),
        (transformed(2, json!({"offset": [0, 1]})), [2, 3, 0, 1]),
        (transformed(0, json!({"scale": [0.5, 1]})), [0, 0, 2, 2]),
        (transformed(0, json!({"rotation": std::f64::consts::FRAC_PI_2})), [2, 0, 3, 1]),
    ] {
        let shot = with_model(ViewMode::BaseColor, colored_by(texture), [1.0; 4]).0.settled();
        CORNERS.into_iter().zip(quarters).for_each(|((x, z), index)| assert_codes(shot.at(x, z), quarter(index), 1.0));
    }
}

#[test]
fn each_map_follows_its_own_uvs_and_transform() {
    let mut material = colored_by(json!({"index": 0}));
    material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = json!({"index": 0, "texCoord": 1});
    material["emissiveTexture"] = transformed(0, json!({"offset": [0.5, 0], "texCoord": 1}));
    material["emissiveFactor"] = json!([1, 0, 0]);
    let (mut stage, _folder) = with_model(ViewMode::BaseColor, material, [1.0; 4]);
    let [colors, roughness, glow] = [ViewMode::BaseColor, ViewMode::Roughness, ViewMode::Lit].map(|mode| {
        stage.frame.mode = mode;
        stage.settled()
    });
    for (index, (x, z)) in CORNERS.into_iter().enumerate() {
        assert_codes(colors.at(x, z), quarter(index), 1.0);
        assert_codes(roughness.at(x, z), Vec3::splat(quarter(3 - index).y), 2.0);
        let red = ((quarter((3 - index) ^ 1).x / 255.0 + 0.055) / 1.055).powf(2.4);
        glow.assert_radiance(x, z, Vec3::X * red);
    }
}

#[test]
fn every_map_has_its_meaning() {
    let map = json!({"index": 0});
    let material = json!({
        "pbrMetallicRoughness": {"metallicRoughnessTexture": map, "metallicFactor": 0.5},
        "normalTexture": map,
        "occlusionTexture": {"index": 0, "strength": 0.5},
        "emissiveTexture": map,
        "emissiveFactor": [1, 0, 0],
    });
    let (mut stage, _folder) = with_model(ViewMode::Lit, material, [1.0; 4]);
    let linear_red = ((166.0 / 255.0 + 0.055) / 1.055_f32).powf(2.4);
    for (mode, codes) in [
        (ViewMode::Lit, displayed(Vec3::X * linear_red)),
        (ViewMode::Roughness, Vec3::splat(179.0)),
        (ViewMode::Metallic, Vec3::splat(119.0)),
        (ViewMode::Occlusion, encoded(Vec3::splat(0.5 + 0.5 * 166.0 / 255.0))),
        (ViewMode::Normal, Vec3::new(166.0, 238.0, 76.0)),
    ] {
        stage.frame.mode = mode;
        assert_codes(stage.settled().at(1.0, 1.0), codes, 2.0);
    }
}

#[test]
fn vertex_colours_and_the_levels_factors_multiply_a_models_colour_but_another_scheme_replaces_it() {
    let material = json!({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 1]}});
    let (mut stage, _folder) = with_model(ViewMode::BaseColor, material, [1.0, 0.25, 1.0, 1.0]);
    let model = stage.world.entities().last().unwrap().uuid();
    stage.set(model, ComponentKind::MeshRenderer, "material.base_color", vec![1.0, 1.0, 0.1, 1.0]);
    assert_codes(stage.settled().at(0.0, 0.0), encoded(Vec3::new(0.5, 0.25, 0.1)), 2.0);
    stage.set(model, ComponentKind::MeshRenderer, "material.name", "standard_white");
    stage.set(model, ComponentKind::MeshRenderer, "material.scheme", "jarvig.builtin");
    assert_codes(stage.settled().at(0.0, 0.0), encoded(Vec3::new(1.0, 1.0, 0.1)), 2.0);
}

#[test]
fn alpha_cuts_holes_in_a_surface_and_in_its_shadow() {
    for alpha_mode in ["MASK", "BLEND"] {
        let mut material = colored_by(json!({"index": 0}));
        material["alphaMode"] = json!(alpha_mode);
        let (mut stage, _folder) = with_model(ViewMode::BaseColor, material, [1.0; 4]);
        stage.add_floor(matte());
        let shot = stage.settled();
        assert_codes(shot.at(-1.0, -1.0), quarter(0), 1.0);
        assert_codes(shot.at(1.0, -1.0), encoded(Vec3::splat(0.5)), 1.0);

        // The shadow falls 1 m to the right of the square.
        stage.frame.mode = ViewMode::Direct;
        let rotation = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_4) * downwards();
        stage.add(Transform::default().rotated(rotation), DirectionalLight::default());
        let shot = stage.settled();
        assert!(shot.at(2.5, -1.0).x > 100.0 && shot.at(2.5, 1.0) == Vec3::ZERO, "{alpha_mode}");
    }
}

#[test]
fn blended_layers_are_laid_over_each_other_in_linear_light() {
    let material = json!({
        "alphaMode": "BLEND",
        "pbrMetallicRoughness": {"baseColorFactor": [0.4, 0, 0, 0.5]},
        "extensions": {"KHR_materials_unlit": {}},
    });
    let (mut stage, _folder) = with_model(ViewMode::Lit, material, [1.0, 1.0, 1.0, 0.5]);
    let mut upper = stage.world.entities().last().unwrap().get::<MeshRenderer>().unwrap().clone();
    upper.material.base_color = [0.0, 0.0, 0.0, 1.0];
    stage.add(Transform::at(DVec3::new(2.0, 1.0, 0.0)), upper);
    stage.add_floor(glowing([0.0, 0.4, 0.0]));
    let shot = stage.settled();
    shot.assert_radiance(-1.0, 0.0, Vec3::new(0.1, 0.3, 0.0));
    shot.assert_radiance(1.0, 0.0, Vec3::new(0.1, 0.3, 0.0) * 0.75);
}
