//! A model's resting shape: instances, skins, morph targets, tangents, and its nodes one by one.

use std::path::Path;

use jarvig_core::glam::{DAffine3, DVec3, Mat4, Vec3, Vec4, vec3};
use jarvig_core::internal::asset::{LightKind, ModelFile, NodeCamera, NodeLight};
use jarvig_core::internal::geometry::MeshData;
use serde_json::json;

use crate::gltf_file::GltfFile;
use crate::models::{face_normals, only_mesh, read};

const HALF_ROOT: f32 = std::f32::consts::FRAC_1_SQRT_2;
const UPRIGHT_UVS: [[f32; 2]; 4] = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];

#[track_caller]
fn assert_bounds(mesh: &MeshData, min: [f32; 3], max: [f32; 3]) {
    let bounds = mesh.bounds();
    assert!(bounds.min.abs_diff_eq(min.into(), 1e-3) && bounds.max.abs_diff_eq(max.into(), 1e-3), "{bounds:?}");
}

#[track_caller]
fn assert_tangents(tangents: &[[f32; 4]], wanted: [f32; 4]) {
    assert!(!tangents.is_empty());
    assert!(tangents.iter().all(|&it| Vec4::from(it).abs_diff_eq(wanted.into(), 1e-5)), "{tangents:?}");
}

fn open(file: &GltfFile) -> ModelFile {
    ModelFile::from_bytes(Path::new("absent/model.glb"), file.glb()).unwrap()
}

/// A square with normals, UVs and a normal map.
fn bumpy() -> GltfFile {
    let mut file = GltfFile::square().textured("absent.png");
    file.json["materials"][0]["normalTexture"] = json!({"index": 0});
    file.primitive()["attributes"]["NORMAL"] = file.floats(&[[0.0, 0.0, 1.0]; 4]).into();
    file.primitive()["attributes"]["TEXCOORD_0"] = file.floats(&UPRIGHT_UVS).into();
    file
}

#[test]
fn instances_are_placed_within_their_node() {
    let mut file = GltfFile::square();
    let turns: [[i16; 4]; 3] = [[0, 0, 0, 32767], [0, 0, 23170, 23170], [0, 0, 0, 32767]];
    let description = json!({"componentType": 5122, "normalized": true, "count": 3, "type": "VEC4"});
    let attributes = json!({
        "TRANSLATION": file.floats(&[[0.0; 3], [-3.0, 0.0, 0.0], [0.0, 0.0, 4.0]]),
        "ROTATION": file.accessor(bytemuck::cast_slice(&turns), description),
        "SCALE": file.floats(&[[1.0; 3], [1.0; 3], [-1.0, 5.0, 1.0]]),
    });
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    file.json["nodes"] = json!([{"mesh": 0, "translation": [10, 0, 0], "scale": [2, 1, 1], "extensions": instancing}]);
    file.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    let mesh = only_mesh(&file);
    assert_bounds(&mesh, [2.0, 0.0, 0.0], [12.0, 5.0, 4.0]);
    assert_eq!(face_normals(&mesh), [Vec3::Z; 6]);

    file.json["accessors"][2]["count"] = 2.into();
    assert!(read(file.glb()).unwrap_err().cause.contains("node 0: accessor 2: it has fewer elements"));
    file.json["accessors"][3]["count"] = 1_000_000_000.into();
    assert!(read(file.glb()).unwrap_err().cause.contains("2000000000 triangles"));
}

/// A square in an armature that is in centimetres and lies on its back, as many exporters write it. The bottom edge
/// follows one joint. The top edge follows that and, through a second set, one that has moved 2 m up since binding.
fn skinned() -> GltfFile {
    let mut file = bumpy();
    let bytes = json!({"componentType": 5121, "count": 4, "type": "VEC4"});
    for (set, joint, weights) in [(0, 0, [1.0, 1.0, 0.4, 0.4]), (1, 1, [0.0, 0.0, 0.4, 0.4])] {
        let joints = file.accessor(&[joint, 99, 0, 0].repeat(4), bytes.clone());
        let weights = file.floats(&weights.map(|weight| [weight, 0.0, 0.0, 0.0]));
        file.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        file.primitive()["attributes"][format!("WEIGHTS_{set}")] = weights.into();
    }
    let armature = Mat4::from_rotation_x(std::f32::consts::FRAC_PI_2) * Mat4::from_scale(Vec3::splat(0.01));
    let matrices = json!({"componentType": 5126, "count": 2, "type": "MAT4"});
    let inverse_binds = file.accessor(bytemuck::cast_slice(&[armature.inverse(); 2]), matrices);
    file.json["skins"] = json!([{"joints": [2, 3], "inverseBindMatrices": inverse_binds}]);
    file.json["nodes"] = json!([
        {"rotation": [HALF_ROOT, 0, 0, HALF_ROOT], "scale": [0.01, 0.01, 0.01], "children": [1, 2]},
        {"mesh": 0, "skin": 0, "translation": [500, 0, 0]},
        {"children": [3]},
        {"translation": [0, 0, -200]},
    ]);
    file
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    let mut file = skinned();
    let mesh = only_mesh(&file);
    assert_bounds(&mesh, [0.0; 3], [1.0, 2.0, 0.0]);
    assert!(mesh.normals.iter().all(|&normal| Vec3::from(normal).abs_diff_eq(Vec3::Z, 1e-5)));

    file.json["nodes"][2]["scale"] = json!([-1, 1, 1]);
    let mirrored = only_mesh(&file);
    assert_bounds(&mirrored, [-1.0, 0.0, 0.0], [0.0, 2.0, 0.0]);
    assert!(face_normals(&mirrored).iter().all(|normal| normal.abs_diff_eq(Vec3::Z, 1e-5)));

    file.json["skins"][0]["joints"] = json!([2]);
    assert!(read(file.glb()).unwrap_err().cause.contains("uses joint 1, but its skin has only 1"));
}

#[test]
fn morph_weights_are_part_of_the_resting_shape() {
    let mut file = bumpy();
    file.primitive()["attributes"]["TANGENT"] = file.floats(&[[1.0, 0.0, 0.0, -1.0]; 4]).into();
    // Only the top edge moves, so the exporter writes a sparse accessor with no view.
    let (indices, values) = (file.view(&[2, 3]), file.view(bytemuck::cast_slice(&[[0f32, 2.0, 0.0]; 2])));
    let indices = json!({"bufferView": indices, "componentType": 5121});
    let sparse = json!({"count": 2, "indices": indices, "values": {"bufferView": values}});
    let raised = file.json["accessors"].as_array().unwrap().len();
    let accessor = json!({"componentType": 5126, "count": 4, "type": "VEC3", "sparse": sparse});
    file.json["accessors"].as_array_mut().unwrap().push(accessor);
    let (normals, tangents) = (file.floats(&[[1.0, 0.0, 0.0]; 4]), file.floats(&[[0.0, 0.0, -1.0]; 4]));
    file.primitive()["targets"] = json!([{"POSITION": raised}, {"NORMAL": normals, "TANGENT": tangents}]);
    assert_bounds(&only_mesh(&file), [0.0; 3], [1.0, 1.0, 0.0]);

    file.json["meshes"][0]["weights"] = json!([1, 1]);
    let mesh = only_mesh(&file);
    assert_bounds(&mesh, [0.0; 3], [1.0, 3.0, 0.0]);
    assert!(Vec3::from(mesh.normals[0]).abs_diff_eq(vec3(HALF_ROOT, 0.0, HALF_ROOT), 1e-6));
    assert_tangents(&mesh.tangents, [HALF_ROOT, 0.0, -HALF_ROOT, -1.0]);

    file.json["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "weights": [-2, 0]}]);
    assert_bounds(&only_mesh(&file), [0.0, -3.0, 0.0], [1.0, 3.0, 0.0]);
}

#[test]
fn missing_tangents_follow_the_normal_maps_uvs() {
    let mut file = bumpy();
    // U runs along +X, and the top of the image is towards +Y, which is the normal times the tangent.
    let mesh = only_mesh(&file);
    assert_tangents(&mesh.tangents, [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(mesh.positions.len(), 4);

    file.primitive()["attributes"]["TANGENT"] = file.floats(&[[0.0; 4]; 4]).into();
    assert_tangents(&only_mesh(&file).tangents, [1.0, 0.0, 0.0, 1.0]);

    file.primitive()["attributes"]["TEXCOORD_1"] = file.floats(&UPRIGHT_UVS.map(|[u, v]| [v, u])).into();
    file.json["materials"][0]["normalTexture"]["texCoord"] = 1.into();
    assert_tangents(&only_mesh(&file).tangents, [0.0, -1.0, 0.0, -1.0]);

    file.json["materials"][0]["normalTexture"].take();
    assert!(only_mesh(&file).tangents.is_empty());
}

#[test]
fn vertices_are_split_only_where_the_uvs_are_mirrored() {
    let mut file = bumpy();
    let folded = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    file.primitive()["attributes"]["TEXCOORD_0"] = file.floats(&folded).into();
    let mesh = only_mesh(&file);
    let tangents: Vec<_> = mesh.indices.iter().map(|&vertex| mesh.tangents[vertex as usize]).collect();
    assert_eq!(mesh.positions.len(), 6);
    assert_tangents(&tangents[..3], [1.0, 0.0, 0.0, 1.0]);
    assert_tangents(&tangents[3..], [0.0, 1.0, 0.0, -1.0]);
}

#[test]
fn a_fan_of_many_triangles_gets_tangents() {
    let mut file = bumpy();
    let rim = (0..20_000).map(|step| (step as f32 * 3e-4).sin_cos()).map(|(y, x)| [x, y, 0.0]);
    let positions: Vec<_> = [[0.0; 3]].into_iter().chain(rim).collect();
    let uvs: Vec<_> = positions.iter().map(|&[x, y, _]| [x, -y]).collect();
    let attributes = json!({"POSITION": file.floats(&positions), "TEXCOORD_0": file.floats(&uvs)});
    *file.primitive() = json!({"attributes": attributes, "mode": 6, "material": 0});
    assert_tangents(&only_mesh(&file).tangents, [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn nodes_are_listed_with_their_meshes_lights_and_cameras() {
    let mut file = GltfFile::square();
    let lines = json!({"primitives": [{"attributes": {"POSITION": 0}, "mode": 1}]});
    file.json["meshes"].as_array_mut().unwrap().push(lines);
    let spot = json!({"type": "spot", "color": [1, 0.5, 0], "intensity": 40, "spot": {"outerConeAngle": 0.5}});
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [spot]}});
    file.json["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 0.75, "znear": 0.5}}]);
    file.json["scenes"] = json!([{"nodes": [3]}]);
    file.json["nodes"] = json!([
        {"mesh": 0, "translation": [0, 2, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"mesh": 1, "camera": 0},
        {"mesh": 0, "weights": [1], "translation": [0, 50, 0], "extensions": {"KHR_node_visibility": {"visible": false}}},
        {"mesh": 0, "name": "Room", "translation": [1, 0, 0], "children": [0, 1, 2]},
    ]);
    let nodes = open(&file).nodes().unwrap();
    let summary: Vec<_> =
        nodes.iter().map(|it| (it.index, it.parent, it.mesh.as_ref().map(|it| it.first_node), it.visible)).collect();
    assert_eq!(
        summary,
        [(3, None, Some(3), true), (0, Some(0), Some(3), true), (1, Some(0), None, true), (2, Some(0), Some(2), false)]
    );
    assert_eq!((nodes[1].local.translation, nodes[1].world.translation), (DVec3::Y * 2.0, DVec3::new(1.0, 2.0, 0.0)));
    let kind = LightKind::Spot { inner_radians: 0.0, outer_radians: 0.5 };
    assert_eq!(nodes[1].light, Some(NodeLight { kind, color: [1.0, 0.5, 0.0], intensity: 40.0, range: None }));
    assert_eq!(nodes[2].camera, Some(NodeCamera::Perspective { vertical_fov_radians: 0.75, near: 0.5, far: None }));
    assert_eq!(nodes[0].name, "Room");

    assert_bounds(&only_mesh(&file), [1.0, 0.0, 0.0], [2.0, 3.0, 0.0]);
    let alone = open(&file).parts_of(Some(3), DAffine3::from_scale(DVec3::splat(3.0))).unwrap();
    assert_bounds(&alone[0].mesh, [0.0; 3], [3.0, 3.0, 0.0]);
}

#[test]
fn a_skinned_node_alone_is_in_its_own_frame() {
    let file = open(&skinned());
    let world = file.nodes().unwrap()[1].world;
    assert_bounds(&file.shapes_of(Some(1), world).unwrap()[0].mesh, [0.0; 3], [1.0, 2.0, 0.0]);
}
