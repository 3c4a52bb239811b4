//! Draco and meshopt. The files are the fuzzers' seeds: one ring, as `draco_transcoder` and `gltfpack` wrote it.

use std::path::Path;

use jarvig_core::Project;
use jarvig_core::glam::{Vec2, Vec3, Vec4};
use jarvig_core::internal::asset::{Model, ModelFile, ModelLimits, check_meshopt};
use serde_json::{Value, json};

use crate::gltf_file::GltfFile;
use crate::models::read;

const DRACO: &str = "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression";

fn seed(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/seeds").join(name)).unwrap()
}

/// The position, normal, place on the image and colour of each corner of each triangle.
fn corners(model: &Model) -> Vec<[(Vec3, Vec3, Vec2, Vec4); 3]> {
    let [part] = &model.parts[..] else { panic!("there is one material") };
    let rows = model.materials.materials[0].normal_texture.unwrap().uv_transform;
    let corner = |vertex: u32| {
        let (mesh, at) = (&part.mesh, vertex as usize);
        let uv = rows.map(|row| Vec3::from(row).dot(Vec2::from(mesh.uvs[at]).extend(1.0)));
        (mesh.positions[at].into(), mesh.normals[at].into(), uv.into(), mesh.colors[at].into())
    };
    part.mesh.indices.as_chunks().0.iter().map(|triangle| triangle.map(corner)).collect()
}

#[test]
fn a_compressed_model_has_the_triangles_of_the_plain_one() {
    let plain = corners(&read(seed("model/ring")).unwrap());
    for name in ["draco", "meshopt", "meshopt-filters", "meshopt-floats"] {
        let model = read(seed(&format!("model/ring-{name}"))).unwrap();
        let decoded = corners(&model);
        assert_eq!((decoded.len(), model.materials.warnings), (plain.len(), vec![]), "{name}");
        for wanted in &plain {
            // An encoder may reorder the triangles, and start each at any corner.
            let matches = |triangle: &[(Vec3, Vec3, Vec2, Vec4); 3], turn: usize| {
                wanted.iter().zip(triangle.iter().cycle().skip(turn)).all(|(a, b)| {
                    let differences = [a.0.distance(b.0), a.1.distance(b.1) / 20.0, a.2.distance(b.2)];
                    differences.iter().all(|&difference| difference < 2e-3) && a.3.abs_diff_eq(b.3, 0.01)
                })
            };
            assert!(decoded.iter().any(|it| (0..3).any(|turn| matches(it, turn))), "{name} lacks {wanted:?}");
        }
    }
}

#[test]
fn the_newer_meshopt_has_another_name_codec_and_filter() {
    let mut file = GltfFile::square();
    let stream = &seed("meshopt/version-1-colour")[6..];
    let description = json!({"componentType": 5121, "normalized": true, "count": 4, "type": "VEC4"});
    file.primitive()["attributes"]["COLOR_0"] = file.accessor(stream, description).into();
    let mut compression = file.json["bufferViews"][2].clone();
    let layout = json!({"byteStride": 4, "count": 40, "mode": "ATTRIBUTES", "filter": "COLOR"});
    compression.as_object_mut().unwrap().extend(layout.as_object().unwrap().clone());
    file.json["bufferViews"][2]["extensions"] = json!({"KHR_meshopt_compression": compression});
    file.json["extensionsRequired"] = json!(["KHR_meshopt_compression"]);
    let color = Vec4::from(read(file.glb()).unwrap().parts[0].mesh.colors[2]);
    assert!(color.abs_diff_eq(Vec4::new(2.0 / 39.0, 0.25, 37.0 / 39.0, 1.0), 0.01), "{color}");
}

#[test]
fn a_fallback_buffer_need_not_be_there() {
    let mut file = GltfFile::from_glb(&seed("model/ring-meshopt"));
    file.json["buffers"][1] = json!({"byteLength": 1560, "uri": "ring.fallback.bin"});
    assert_eq!(read(file.glb()).unwrap().parts, read(seed("model/ring-meshopt")).unwrap().parts);
}

#[test]
fn decoders_stop_at_the_limit() {
    for name in ["model/ring-draco", "model/ring-meshopt"] {
        let parts = |limits| ModelFile::from_bytes(Path::new(name), seed(name)).unwrap().with_limits(limits).parts();
        assert!(parts(ModelLimits { triangles: 80, decoded_bytes: 10_000 }).is_ok());
        for (triangles, decoded_bytes) in [(79, 10_000), (80, 1000)] {
            let error = parts(ModelLimits { triangles, decoded_bytes }).unwrap_err();
            assert!(error.cause.contains("limit"), "{error}");
        }
    }
    let error = check_meshopt(&[0xa0; 64], "ATTRIBUTES", "NONE", u32::MAX, 256).unwrap_err();
    assert!(error.contains("64 bytes cannot hold"), "{error}");
}

#[test]
fn bad_compressed_data_is_named_and_changes_nothing() {
    let changed = |name: &str, pointer: &str, value: Value| {
        let mut file = GltfFile::from_glb(&seed(&format!("model/ring-{name}")));
        *file.json.pointer_mut(pointer).unwrap() = value;
        file.glb()
    };
    let draco = GltfFile::from_glb(&seed("model/ring-draco")).json;
    let view = &draco.pointer(DRACO).unwrap()["bufferView"];
    let indices = &draco["meshes"][0]["primitives"][0]["indices"];
    let meshopt = "/bufferViews/1/extensions/EXT_meshopt_compression";
    let folder = tempfile::tempdir().unwrap();
    let project = Project::create(folder.path().join("game")).unwrap();
    for (bytes, words) in [
        (changed("draco", &format!("/bufferViews/{view}/byteLength"), json!(100)), "its Draco data is damaged"),
        (changed("draco", &format!("/accessors/{indices}/count"), json!(30)), "larger than its accessors say"),
        (changed("draco", &format!("{DRACO}/attributes/NORMAL"), json!(9)), "its Draco data has no NORMAL"),
        (changed("draco", &format!("{DRACO}/bufferView"), json!("x")), "KHR_draco_mesh_compression is not valid"),
        (changed("meshopt", &format!("{meshopt}/byteLength"), json!(100)), "view 1: its meshopt data is damaged"),
        (changed("meshopt", &format!("{meshopt}/byteOffset"), json!(u64::MAX)), "past the end of its buffer"),
        (changed("meshopt", &format!("{meshopt}/mode"), json!("ZIP")), "mode \"ZIP\" is unknown"),
    ] {
        let path = folder.path().join("ring.glb");
        std::fs::write(&path, bytes).unwrap();
        let message = project.import(&path, |_| {}).unwrap_err().to_string();
        assert!(message.contains("ring.glb") && message.contains("mesh 0, primitive 0"), "{message}");
        assert!(message.contains(words), "{message}");
        assert!(!project.folder().join("Content/Meshes/ring.glb").exists());
        assert!(Project::open(project.path()).unwrap().catalog().assets.is_empty());
    }
}
