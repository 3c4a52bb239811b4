//! Reading glTF files, and the cache of their clusters.

use std::path::Path;

use jarvig_core::AssetError;
use jarvig_core::glam::{Vec2, Vec3, vec3};
use jarvig_core::internal::asset::cache::{self, CacheError, CachedPart};
use jarvig_core::internal::asset::{AlphaMode, Model, ModelFile, Wrap};
use jarvig_core::internal::geometry::{MeshData, Meshlet, MeshletMesh};
use serde_json::{Value, json};

use crate::gltf_file::{GltfFile, png};

pub fn read(bytes: Vec<u8>) -> Result<Model, AssetError> {
    Model::of(&ModelFile::from_bytes(Path::new("absent/model.glb"), bytes)?)
}

pub fn only_mesh(file: &GltfFile) -> MeshData {
    let [part] = read(file.glb()).unwrap().parts.try_into().unwrap();
    part.mesh
}

pub fn face_normals(mesh: &MeshData) -> Vec<Vec3> {
    mesh.triangles().map(|[a, b, c]| (b - a).cross(c - a).normalize()).collect()
}

#[test]
fn binary_and_embedded_files_give_the_same_triangles() {
    let file = GltfFile::square();
    assert_eq!(read(file.glb()).unwrap().parts, read(file.embedded()).unwrap().parts);
    let mesh = only_mesh(&file);
    assert_eq!((face_normals(&mesh), mesh.normals), (vec![Vec3::Z; 2], vec![[0.0, 0.0, 1.0]; 6]));
}

#[test]
fn any_spelling_of_the_text_gives_the_same_triangles() {
    let text = String::from_utf8(GltfFile::square().embedded()).unwrap();
    let utf_16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let numbers = text.replace("\"count\": 4", "\"count\": 4.0").replace("5126", "5.126e3");
    for bytes in [utf_16, format!("\u{feff}{text}").into(), numbers.into()] {
        assert_eq!(read(bytes).unwrap().parts, read(text.clone().into()).unwrap().parts);
    }
}

#[test]
fn a_small_file_of_too_many_triangles_is_refused_before_they_are_made() {
    let mut file = GltfFile::square();
    file.json["meshes"][0]["primitives"] = vec![file.primitive().clone(); 10_000].into();
    file.json["nodes"] = vec![json!({"mesh": 0}); 100_000].into();
    file.json["scenes"] = json!([]);
    assert!(read(file.glb()).unwrap_err().cause.contains("2000000000 triangles"));
}

#[test]
fn strips_and_fans_keep_their_winding_and_lines_are_left_out() {
    for (mode, indices) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut file = GltfFile::square();
        let indices = file.indices(&indices);
        let primitive = |mode| json!({"attributes": {"POSITION": 0}, "indices": indices, "mode": mode});
        file.json["meshes"][0]["primitives"] = json!([primitive(mode), primitive(1)]);
        assert_eq!(face_normals(&only_mesh(&file)), [Vec3::Z; 2]);
        assert_eq!(read(file.glb()).unwrap().materials.warnings, ["points and lines are left out"]);
    }
}

#[test]
fn node_transforms_are_baked_in_and_a_mirror_keeps_the_front() {
    let mut file = GltfFile::square().textured("absent.png");
    file.json["materials"][0]["normalTexture"] = json!({"index": 0});
    file.primitive()["attributes"]["NORMAL"] = file.floats(&[[0.6, 0.0, 0.8]; 4]).into();
    file.primitive()["attributes"]["TANGENT"] = file.floats(&[[1.0, 0.0, 0.0, 1.0]; 4]).into();
    file.json["scenes"] = json!([{}, {"nodes": [0]}]);
    file.json["scene"] = 1.into();
    file.json["nodes"] = json!([
        {"translation": [10, 0, 0], "rotation": [0, 0, 1, 0], "children": [1]},
        {"matrix": [-2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1], "mesh": 0},
        {"mesh": 0},
    ]);
    let mesh = only_mesh(&file);
    assert_eq!((mesh.bounds().min, mesh.bounds().max), (vec3(10.0, -3.0, 5.0), vec3(12.0, 0.0, 5.0)));
    assert_eq!(face_normals(&mesh), [Vec3::Z; 2]);
    assert!(Vec3::from(mesh.normals[0]).abs_diff_eq(vec3(0.3, 0.0, 0.8).normalize(), 1e-6));
    assert_eq!(mesh.tangents, [[1.0, 0.0, 0.0, -1.0]; 4]);
}

#[test]
fn each_primitive_keeps_its_material_and_colours() {
    let mut file = GltfFile::square();
    let description = json!({"componentType": 5121, "normalized": true, "count": 4, "type": "VEC3"});
    let colors = file.accessor(&[255, 0, 51].repeat(4), description);
    file.json["materials"] = json!([
        {"alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true},
        {"alphaMode": "BLEND", "emissiveFactor": [1, 0.5, 0], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}},
    ]);
    file.json["meshes"][0]["primitives"] = json!([
        {"attributes": {"POSITION": 0}, "indices": 1, "material": 1},
        {"attributes": {"POSITION": 0}, "indices": 1},
        {"attributes": {"POSITION": 0, "COLOR_0": colors}, "indices": 1, "material": 1},
        {"attributes": {"POSITION": 0}, "indices": 1, "material": 0},
    ]);
    let Model { parts, materials: loaded } = read(file.glb()).unwrap();
    let summary: Vec<_> = parts
        .iter()
        .map(|part| (loaded.materials[part.material].alpha, part.mesh.triangle_count(), part.mesh.two_sided))
        .collect();
    assert_eq!(
        summary,
        [(AlphaMode::Mask(0.25), 2, true), (AlphaMode::Blend, 4, false), (AlphaMode::Opaque, 2, false)]
    );
    assert_eq!(parts[1].mesh.colors, [[[1.0; 4]; 6], [[1.0, 0.0, 0.2, 1.0]; 6]].concat());
    assert_eq!(loaded.materials[1].emissive, [4.0, 2.0, 0.0]);
}

#[test]
fn textures_keep_their_image_sampler_transform_and_uv_set() {
    let mut file = GltfFile::square().textured("");
    file.json["images"][0] = json!({"bufferView": file.view(&png(7)), "mimeType": "image/png"});
    file.json["samplers"] = json!([{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728}]);
    file.json["textures"][0]["sampler"] = 0.into();
    let transform =
        json!({"offset": [0.5, 0.25], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
    let info = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    file.json["materials"] =
        json!([{"normalTexture": info, "emissiveTexture": info, "occlusionTexture": {"index": 0}}]);
    file.primitive()["attributes"]["TEXCOORD_1"] = file.floats(&[[0.125, 0.75]; 4]).into();

    let Model { parts, materials: loaded } = read(file.glb()).unwrap();
    let (material, used) = (&loaded.materials[0], loaded.materials[0].normal_texture.unwrap());
    assert_eq!((material.emissive_texture, used.second_uvs), (Some(used), false));
    assert!(material.occlusion_texture.unwrap().second_uvs);
    assert_eq!(loaded.images[used.image].bytes.as_deref(), Ok(&png(7)[..]));
    assert_eq!((used.wrap, used.nearest, parts[0].mesh.uvs[0]), ([Wrap::Clamp, Wrap::Mirror], true, [0.125, 0.75]));
    // Scaled to (2, 3), turned a quarter against the clock on an image whose V runs down, then moved.
    let moved = Vec2::from(used.uv_transform.map(|row| row.iter().sum::<f32>()));
    assert!(moved.abs_diff_eq(Vec2::new(3.5, -1.75), 1e-5), "{moved}");
}

#[test]
fn sparse_quantised_and_interleaved_accessors_are_read() {
    let mut file = GltfFile::square();
    let padded: [[i16; 4]; 4] = [[0, 0, 0, 99], [-4, 0, 0, 99], [-4, 4, 0, 99], [0, 4, 0, 99]];
    let (indices, values) = (file.view(&[2]), file.view(bytemuck::cast_slice(&[-4i16, 9, 0])));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    let description = json!({"componentType": 5122, "count": 4, "type": "VEC3", "sparse": sparse});
    file.primitive()["attributes"]["POSITION"] = file.accessor(bytemuck::cast_slice(&padded), description).into();
    file.json["bufferViews"][4]["byteStride"] = 8.into();
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_eq!(only_mesh(&file).positions[..3], [[0.0, 0.0, 0.0], [-4.0, 0.0, 0.0], [-4.0, 9.0, 0.0]]);
}

#[test]
fn each_fault_is_named() {
    let changed = |pointer: &str, value: Value| {
        let mut file = GltfFile::square();
        file.json["extensionsRequired"] = json!([]);
        *file.json.pointer_mut(pointer).unwrap() = value;
        file.glb()
    };
    let mut not_a_number = GltfFile::square();
    not_a_number.buffer[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    for (bytes, words) in [
        (Vec::new(), "empty"),
        (b"solid cube".to_vec(), "not a glTF file"),
        (b"Kaydara FBX Binary\0\xff".to_vec(), "not a glTF file"),
        (b"{\n\"name\": \"caf\xe9\"}".to_vec(), "line 2: the file is not UTF-8"),
        (b"version https://git-lfs.github.com/spec/v1".to_vec(), "git lfs pull"),
        (changed("/asset/version", json!("1.0")), "glTF 1.0"),
        (changed("/extensionsRequired", json!(["X\u{1b}[2J"])), "X\\u{1b}[2J"),
        (changed("/nodes/0", json!({"mesh": 0, "children": [0]})), "its own ancestor"),
        (changed("/nodes/0", json!({"mesh": 3})), "mesh 3 does not exist"),
        (changed("/nodes/0", json!({})), "no triangles"),
        (changed("/nodes/0/mesh", json!("first")), "at line"),
        (changed("/accessors/0/count", json!(3)), "uses vertex 3, but there are only 3"),
        (changed("/accessors/0/count", json!(5)), "mesh 0, primitive 0: accessor 0: it reaches past the end"),
        (changed("/accessors/1/componentType", json!(5122)), "unsigned"),
        (not_a_number.glb(), "not a number"),
    ] {
        let message = read(bytes).unwrap_err().to_string();
        assert!(message.contains("model.glb") && message.contains(words), "{message}");
    }
}

#[test]
fn a_file_cut_off_anywhere_says_so() {
    for bytes in [GltfFile::square().glb(), GltfFile::square().embedded()] {
        for length in 4..bytes.len() {
            let error = read(bytes[..length].to_vec()).unwrap_err();
            assert!(error.cause.contains("cut off"), "at {length}: {error}");
        }
    }
}

/// The JSON pointer of every value below this one.
fn pointers(value: &Value) -> Vec<String> {
    let members: Vec<_> = match value {
        Value::Object(members) => members.iter().map(|(key, member)| (key.clone(), member)).collect(),
        Value::Array(members) => {
            members.iter().enumerate().map(|(index, member)| (index.to_string(), member)).collect()
        }
        _ => Vec::new(),
    };
    let below = |(key, member): (String, &Value)| {
        pointers(member).into_iter().chain([String::new()]).map(move |rest| format!("/{key}{rest}"))
    };
    members.into_iter().flat_map(below).collect()
}

#[test]
fn any_one_wrong_value_gives_an_error_or_a_sound_model() {
    let mut sound = GltfFile::square().textured("absent.png");
    sound.primitive()["attributes"]["NORMAL"] = 0.into();
    sound.json["nodes"][0]["scale"] = json!([1, 1, 1]);
    sound.json["bufferViews"][0]["byteStride"] = 12.into();
    let sparse = json!({"count": 1, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 0}});
    sound.json["accessors"][0]["sparse"] = sparse;
    let values = json!([0, 1, 7, -1, 5121, u32::MAX, u64::MAX, 1e300, "", "MAT4", null, [], {}]);
    let mut read_count = 0;
    for pointer in pointers(&sound.json) {
        for value in values.as_array().unwrap() {
            let mut file = sound.clone();
            *file.json.pointer_mut(&pointer).unwrap() = value.clone();
            for part in read(file.glb()).map_or(Vec::new(), |model| model.parts) {
                let cached = [CachedPart { material: 0, mesh: MeshletMesh::whole(&part.mesh) }];
                assert_eq!(
                    cache::decode_parts(&cache::encode_parts(&cached)).as_deref(),
                    Ok(&cached[..]),
                    "{pointer} = {value}"
                );
                read_count += 1;
            }
        }
    }
    assert!(read_count > 50);
}

fn cached_square() -> Vec<CachedPart> {
    let mut mesh = MeshletMesh::whole(&only_mesh(&GltfFile::square()));
    mesh.meshlets = vec![
        Meshlet { triangle_count: 1, parent_error: 0.5, ..Meshlet::default() },
        Meshlet {
            first_triangle: 1,
            triangle_count: 1,
            error: 0.5,
            parent_error: f32::INFINITY,
            level: 1,
            ..Meshlet::default()
        },
    ];
    vec![CachedPart { material: 3, mesh }]
}

#[test]
fn a_cache_reads_back_only_if_it_is_whole_and_current() {
    let bytes = cache::encode(&cached_square(), 42);
    assert_eq!(cache::decode(&bytes, 42), Ok(cached_square()));
    assert_eq!(cache::decode(&bytes, 43), Err(CacheError::Stale));
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 0x10;
        assert!(cache::decode(&flipped, 42).is_err() && cache::decode(&bytes[..at], 42).is_err(), "at {at}");
    }
}

#[test]
fn a_cache_with_a_right_checksum_is_still_checked() {
    let faults: [fn(&mut MeshletMesh); 6] = [
        |mesh| mesh.triangles[1][2] = 6,
        |mesh| mesh.vertices[0].position[0] = f32::NAN,
        |mesh| mesh.meshlets[1].triangle_count = 2,
        |mesh| mesh.meshlets[1].first_triangle = 0,
        |mesh| mesh.meshlets[1].level = u32::MAX,
        |mesh| mesh.meshlets[1].parent_error = 0.1,
    ];
    for fault in faults {
        let mut parts = cached_square();
        fault(&mut parts[0].mesh);
        assert_eq!(cache::decode(&cache::encode(&parts, 1), 1), Err(CacheError::Inconsistent));
    }
}
