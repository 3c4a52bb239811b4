//! What exporters write beyond plain glTF: extensions, loose JSON, and other kinds of material.

use jarvig_core::glam::Vec4;
use jarvig_core::internal::asset::{Model, ModelFile, ModelLimits, ModelMaterial};
use jarvig_core::internal::texture::ImageUse;
use serde_json::{Value, json};

use crate::gltf_file::{GltfFile, png};
use crate::models::read;

/// Adds or replaces members, at any depth.
fn merge(target: &mut Value, patch: &Value) {
    match (target, patch) {
        (Value::Object(target), Value::Object(patch)) => {
            patch.iter().for_each(|(key, value)| merge(target.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(target), Value::Array(patch)) if patch.len() <= target.len() => {
            target.iter_mut().zip(patch).for_each(|(target, value)| merge(target, value));
        }
        (target, _) => *target = patch.clone(),
    }
}

fn square_with(patch: &Value) -> Vec<u8> {
    let mut file = GltfFile::square();
    merge(&mut file.json, patch);
    file.glb()
}

/// The square with this material, and with one texture for each image.
fn painted(material: Value, images: &[Vec<u8>]) -> GltfFile {
    let mut file = GltfFile::square().textured("");
    let images: Vec<_> = images.iter().map(|image| json!({"bufferView": file.view(image)})).collect();
    file.json["textures"] = (0..images.len()).map(|image| json!({"source": image})).collect();
    file.json["images"] = images.into();
    file.json["materials"] = json!([material]);
    file
}

fn only_material(file: &GltfFile) -> ModelMaterial {
    read(file.glb()).unwrap().materials.materials.remove(0)
}

#[test]
fn what_does_not_change_the_triangles_does_not_stop_them() {
    let plain = read(GltfFile::square().glb()).unwrap().parts;
    for patch in [
        json!({"extras": 3, "asset": {"extras": "text"}, "nodes": [{"extras": null}], "meshes": [{"extras": [1]}]}),
        json!({"accessors": [{"extras": true}], "bufferViews": [{"extras": ""}], "scenes": [{"extras": 0.5}]}),
        json!({"animations": [], "skins": [], "materials": [], "extensionsUsed": [], "nodes": [{"children": []}]}),
        json!({"nodes": [{"matrix": [], "skin": -1, "camera": null, "extensions": []}]}),
        json!({"meshes": [{"primitives": [{"material": -1, "attributes": {"_ID": 1, "TEXCOORD_0": -1}}]}]}),
        json!({"scenes": [{"nodes": null}, {"nodes": [0]}]}),
        json!({"scenes": null}),
        json!({"scene": 0, "scenes": [{"nodes": null}], "nodes": null}),
        json!({"extensionsUsed": ["KHR_xmp_json_ld"], "extensions": {"KHR_xmp_json_ld": {"packets": []}}}),
    ] {
        let model = read(square_with(&patch)).unwrap_or_else(|error| panic!("{patch}: {error}"));
        assert_eq!((&model.parts, model.materials.warnings), (&plain, vec![]), "{patch}");
    }
}

#[test]
fn a_fault_is_placed_even_after_something_that_is_tolerated() {
    let error = read(square_with(&json!({"asset": {"extras": 1}, "accessors": [{}, {"count": "six"}]}))).unwrap_err();
    assert!(error.cause.contains("\"six\"") && error.cause.ends_with("in accessors[1]"), "{error}");
}

#[test]
fn a_required_extension_is_refused_only_if_the_geometry_needs_it() {
    let pointer = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/scale"}}});
    let on = |name: &str| json!({"extensions": {name: {}}});
    let lights = json!({"KHR_lights_punctual": {"lights": [{"type": "point"}]}});
    let lit = json!({"extensions": {"KHR_lights_punctual": {"light": 0}}});
    for (name, mut patch, outcome) in [
        ("KHR_lights_punctual", json!({"extensions": lights, "nodes": [lit]}), Ok("lights are left out")),
        ("KHR_animation_pointer", json!({"animations": [{"channels": [{"target": pointer}]}]}), Ok("animations")),
        ("KHR_materials_transmission", json!({"materials": [on("KHR_materials_transmission")]}), Ok("transparency")),
        ("KHR_materials_sheen", json!({}), Ok("KHR_materials_sheen is ignored")),
        ("KHR_materials_variants", json!({"meshes": [{"primitives": [on("KHR_materials_variants")]}]}), Ok("default")),
        ("ACME_fur", json!({"materials": [on("ACME_fur")]}), Ok("ACME_fur is ignored")),
        ("ACME_zip", json!({"bufferViews": [on("ACME_zip")]}), Err("requires the extension ACME_zip")),
        ("ACME_splats", json!({"meshes": [{"primitives": [on("ACME_splats")]}]}), Err("ACME_splats")),
        ("ACME_z_up", json!({}), Err("ACME_z_up")),
    ] {
        patch["extensionsRequired"] = json!([name]);
        patch["extensionsUsed"] = json!([name]);
        match (read(square_with(&patch)), outcome) {
            (Ok(Model { materials, .. }), Ok(words)) => {
                assert!(matches!(&materials.warnings[..], [one] if one.contains(words)), "{:?}", materials.warnings);
            }
            (Err(error), Err(words)) => assert!(error.cause.contains(words), "{error}"),
            (result, _) => panic!("{name}: {result:?}"),
        }
    }
}

#[test]
fn a_texture_takes_its_extensions_image_unless_that_is_unusable() {
    for name in ["EXT_texture_webp", "KHR_texture_basisu"] {
        let mut file = painted(json!({"emissiveTexture": {"index": 0}}), &[png(1), png(2), b"none".to_vec()]);
        for (texture, wanted) in [
            (json!({"extensions": {name: {"source": 1}}}), png(2)),
            (json!({"source": 0, "extensions": {name: {"source": 1}}}), png(2)),
            (json!({"source": 0, "extensions": {name: {"source": 2}}}), png(1)),
        ] {
            file.json["textures"][0] = texture;
            let loaded = read(file.glb()).unwrap().materials;
            let image = &loaded.images[loaded.materials[0].emissive_texture.unwrap().image];
            assert_eq!(image.bytes.as_deref(), Ok(&wanted[..]));
        }
    }
}

#[test]
fn a_lost_texture_leaves_no_glow_and_no_metal() {
    let surface = json!({"metallicRoughnessTexture": {"index": 0}});
    let material =
        json!({"pbrMetallicRoughness": surface, "emissiveTexture": {"index": 0}, "emissiveFactor": [1, 1, 1]});
    let mut file = painted(material, &[png(1)]);
    file.json["textures"][0] = json!({"extensions": {"EXT_texture_avif": {"source": 0}}});
    let loaded = read(file.glb()).unwrap().materials;
    assert_eq!((loaded.materials[0].emissive, loaded.materials[0].metallic), ([0.0; 3], 0.0));
    assert!(loaded.warnings[0].contains("material 0 loses a texture: it has no image"), "{:?}", loaded.warnings);
}

#[test]
fn a_part_has_second_uvs_only_if_its_material_needs_them() {
    let on = |set: u32| json!({"index": 0, "texCoord": set});
    let mut file = painted(json!({"pbrMetallicRoughness": {"baseColorTexture": on(2)}}), &[png(1)]);
    for set in 0..3 {
        file.primitive()["attributes"][format!("TEXCOORD_{set}")] = file.floats(&[[set as f32; 2]; 4]).into();
    }
    let mesh = read(file.glb()).unwrap().parts.remove(0).mesh;
    assert_eq!((mesh.uvs, mesh.second_uvs), (vec![[2.0; 2]; 6], vec![]));

    merge(&mut file.json, &json!({"materials": [{"emissiveTexture": on(1), "occlusionTexture": on(0)}]}));
    let Model { parts, materials: loaded } = read(file.glb()).unwrap();
    assert_eq!((parts[0].mesh.uvs[0], &parts[0].mesh.second_uvs), ([2.0; 2], &vec![[1.0; 2]; 6]));
    assert!(loaded.materials[0].emissive_texture.unwrap().second_uvs);
    assert_eq!(loaded.warnings, ["material 0 loses a texture: it needs a third set of UVs (TEXCOORD_0)"]);
}

#[test]
fn specular_glossiness_factors_become_paint_or_metal() {
    let gold = [1.0, 0.75, 0.25];
    for (surface, color, metallic, roughness) in [
        (json!({"diffuseFactor": [0.8, 0, 0, 0.5], "glossinessFactor": 0.25}), [0.8, 0.0, 0.0, 0.5], 0.0, 0.75),
        (json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0.05, 0.05, 0.05]}), [0.0, 0.0, 0.0, 1.0], 0.0, 0.0),
        (json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": gold}), [1.0, 0.75, 0.25, 1.0], 1.0, 0.0),
        (json!({}), [1.0; 4], 0.0, 0.0),
    ] {
        let file = painted(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": surface}}), &[]);
        let material = only_material(&file);
        assert!(Vec4::from(material.base_color).abs_diff_eq(color.into(), 1e-6), "{material:?}");
        assert_eq!((material.metallic, material.roughness), (metallic, roughness), "{surface}");
    }
}

fn row_of(texels: [[u8; 4]; 2]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(texels.as_flattened()).unwrap();
    file
}

#[test]
fn specular_glossiness_maps_are_converted_texel_by_texel() {
    // Red paint, then gold.
    let diffuse = [[200, 0, 0, 255], [0, 0, 0, 100]];
    let specular = [[56, 56, 56, 102], [255, 220, 150, 255]];
    let maps =
        json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}, "glossinessFactor": 0.8});
    let material = json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": maps}});
    let mut file = painted(material, &[diffuse, specular].map(row_of));
    let converted = |file: &GltfFile| {
        let loaded = read(file.glb()).unwrap().materials;
        let material = &loaded.materials[0];
        assert_eq!((material.base_color, material.metallic, material.roughness), ([1.0; 4], 1.0, 1.0));
        [(material.base_color_texture, ImageUse::Color), (material.metallic_roughness_texture, ImageUse::Data)]
            .map(|(texture, usage)| loaded.images[texture.unwrap().image].decode(usage).unwrap().texels)
    };
    assert_eq!(converted(&file), [[[200, 0, 0, 255], [255, 220, 150, 100]], [[255, 173, 0, 255], [255, 51, 255, 255]]]);

    // Maps that are laid differently cannot be paired, and give only the roughness.
    let maps = &mut file.json["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    maps["specularGlossinessTexture"]["texCoord"] = 1.into();
    assert_eq!(converted(&file), [diffuse, [[255, 173, 0, 255], [255, 51, 0, 255]]]);
}

#[test]
fn what_a_file_names_many_times_is_held_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = painted(json!({}), &[png(1)]);
    let view = file.json["images"][0].clone();
    file.json["images"] = json!([view, view, {"uri": "a.png"}, {"uri": "./a.png"}]);
    file.json["textures"] = (0..4).map(|image| json!({"source": image})).collect();
    file.json["materials"] = (0..4).map(|texture| json!({"emissiveTexture": {"index": texture}})).collect();
    file.json["buffers"] = json!([{}, {"uri": "a.bin", "byteLength": 48}]);
    file.json["bufferViews"][0]["buffer"] = 1.into();
    // 2,000 primitives use 4 of the 1,000 elements of one sparse accessor.
    let sparse = json!({"count": 4, "indices": {"bufferView": file.view(&[0, 1, 2, 3]), "componentType": 5121}, "values": {"bufferView": 0}});
    file.json["accessors"][0] = json!({"componentType": 5126, "count": 1000, "type": "VEC3", "sparse": sparse});
    file.json["meshes"][0]["primitives"] = vec![file.primitive().clone(); 2000].into();
    file.view(&[0; 1000]);
    std::fs::write(folder.path().join("a.png"), png(2)).unwrap();
    std::fs::write(folder.path().join("a.bin"), &file.buffer).unwrap();
    let read_within = |decoded_bytes| {
        let opened = ModelFile::from_bytes(&folder.path().join("a.gltf"), file.text(Some("a.bin"))).unwrap();
        Model::of(&opened.with_limits(ModelLimits { decoded_bytes, ..ModelLimits::default() }))
    };
    let model = read_within(12_000).unwrap();
    assert_eq!((model.triangle_count(), model.bounds().max.x, model.materials.images.len()), (4000, 1.0, 2));
    assert!(read_within(11_999).unwrap_err().cause.contains("limit"));
}
