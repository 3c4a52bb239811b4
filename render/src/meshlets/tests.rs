//! Meshlet hierarchies and their cache, with no device.

use std::collections::HashMap;
use std::fs;

use glam::{DVec3, Vec3, Vec4, Vec4Swizzles};
use jarvig_core::Project;
use jarvig_core::component::{Mesh, Shading};
use jarvig_core::internal::asset::ModelLoader;
use jarvig_core::internal::asset::cache::{self, CachedPart};
use jarvig_core::internal::geometry::{self, MeshData, Meshlet, MeshletMesh};
use jarvig_core::internal::snapshot::MeshSource;

use super::hierarchy::build;
use super::library::{MeshLibrary, cache_key, cache_path};

fn sphere(segments: u32, rings: u32, shading: Shading) -> MeshData {
    let mut mesh = Mesh::sphere(1.0);
    if let Mesh::Sphere(sphere) = &mut mesh {
        (sphere.segments, sphere.rings, sphere.shading) = (segments, rings, shading);
    }
    geometry::build(&MeshSource::Mesh(mesh)).unwrap()
}

/// The meshlets that the renderer would draw for an eye that accepts this error per metre of distance.
fn cut(mesh: &MeshletMesh, eye: Vec3, tolerance: f32) -> Vec<&Meshlet> {
    let fine = |error: f32, sphere: [f32; 4]| {
        error <= tolerance * (Vec4::from(sphere).xyz().distance(eye) - sphere[3]).max(1e-6)
    };
    let drawn = |it: &&Meshlet| fine(it.error, it.lod_bounds) && !fine(it.parent_error, it.parent_bounds);
    mesh.meshlets.iter().filter(drawn).collect()
}

fn triangles(mesh: &MeshletMesh, meshlets: &[&Meshlet]) -> Vec<[Vec3; 3]> {
    let corners = meshlets.iter().flat_map(|meshlet| &mesh.triangles[meshlet.triangles()]);
    corners.map(|corners| corners.map(|vertex| mesh.vertices[vertex as usize].position.into())).collect()
}

fn open_edges(triangles: &[[Vec3; 3]]) -> usize {
    let mut balance = HashMap::<_, i32>::new();
    for corners in triangles {
        let [a, b, c] = corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.values().filter(|&&count| count != 0).count()
}

fn volume(triangles: &[[Vec3; 3]]) -> f32 {
    triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum()
}

#[test]
fn a_block_has_no_clusters() {
    let block = geometry::build(&MeshSource::Block { size_m: DVec3::ONE, inset_m: [0.1; 6], bevel_m: 0.1 }).unwrap();
    assert_eq!(build(&block, |_| {}), MeshletMesh::whole(&block));
}

#[test]
fn every_cut_of_a_sphere_is_closed_and_covers_it_once() {
    // The first is large enough to be split into slabs.
    for source in [sphere(256, 160, Shading::Smooth), sphere(96, 64, Shading::Flat), sphere(16, 12, Shading::Smooth)] {
        let mesh = build(&source, |_| {});
        let leaves: Vec<_> = mesh.meshlets.iter().filter(|meshlet| meshlet.level == 0).collect();
        assert_eq!(triangles(&mesh, &leaves).len(), source.triangle_count());
        let mut mixed = false;
        for tolerance in (0..10).map(|step| 0.0001 * 2f32.powi(step)) {
            let cut = cut(&mesh, Vec3::new(1.5, 1.0, 2.0), tolerance);
            mixed |= cut.iter().any(|meshlet| meshlet.level != cut[0].level);
            let drawn = triangles(&mesh, &cut);
            assert_eq!(open_edges(&drawn), 0);
            assert!((3.6..4.2).contains(&volume(&drawn)), "volume {}", volume(&drawn));
        }
        assert!(mixed || source.triangle_count() < 1000, "no cut joined two levels");
        let coarsest = triangles(&mesh, &cut(&mesh, Vec3::splat(1e6), 0.001));
        assert!((4..=16).contains(&coarsest.len()), "{} triangles are left", coarsest.len());
    }
}

#[test]
fn errors_are_true_and_parents_enclose_their_children() {
    let mesh = build(&sphere(128, 64, Shading::Smooth), |_| {});
    let depth = |meshlet: &Meshlet| {
        let centers = triangles(&mesh, &[meshlet]).into_iter().map(|[a, b, c]| (a + b + c) / 3.0);
        centers.map(|center| 1.0 - center.length()).fold(0.0, f32::max)
    };
    let of_leaves = mesh.meshlets.iter().filter(|meshlet| meshlet.level == 0).map(depth).fold(0.0, f32::max);
    for meshlet in &mesh.meshlets {
        assert!(depth(meshlet) <= of_leaves + meshlet.error, "{} deep: {meshlet:?}", depth(meshlet));
        let [bounds, own, parent] = [meshlet.bounds, meshlet.lod_bounds, meshlet.parent_bounds].map(Vec4::from);
        assert!(parent.xyz().distance(own.xyz()) + own.w <= parent.w);
        assert!(
            triangles(&mesh, &[meshlet]).as_flattened().iter().all(|corner| corner.distance(bounds.xyz()) <= bounds.w)
        );
    }
}

#[test]
fn loose_repeated_and_empty_triangles_build_a_sound_hierarchy() {
    let whole = sphere(48, 32, Shading::Flat);
    let mut loose = whole.clone();
    for (position, vertex) in loose.positions.iter_mut().zip(0..) {
        *position = (Vec3::from(*position) * (1.0 + (vertex / 3 % 17) as f32 * 0.01)).into();
    }
    let repeated = MeshData { indices: [0, 1, 2].repeat(3000), ..whole.clone() };
    let empty = MeshData { positions: vec![[5.0; 3]; whole.positions.len()], ..whole };
    for source in [loose, repeated, empty] {
        let parts = [CachedPart { material: 0, mesh: build(&source, |_| {}) }];
        assert_eq!(cache::decode_parts(&cache::encode_parts(&parts)).as_deref(), Ok(&parts[..]));
        assert!(!cut(&parts[0].mesh, Vec3::splat(1e6), 0.001).is_empty());
    }
}

#[test]
fn leaves_that_are_written_once_for_each_side_stay_until_they_are_small() {
    let mut frond = MeshData::default();
    for leaf in 0..200 {
        let [start, end] = [leaf, leaf + 1].map(|step| step as f32 * 0.05);
        let first = frond.positions.len() as u32;
        frond.positions.extend([[start, 0.0, 0.0], [end, 0.0, 0.0], [start, 0.3, 0.0]]);
        frond.indices.extend([0, 1, 2, 0, 2, 1].map(|corner| first + corner));
    }
    frond.normals = vec![[0.0, 0.0, 1.0]; frond.positions.len()];
    frond.uvs = vec![[0.0; 2]; frond.positions.len()];
    let mesh = build(&frond, |_| {});
    let drawn = |distance: f32| triangles(&mesh, &cut(&mesh, Vec3::new(5.0, 0.0, distance), 0.001)).len();
    assert_eq!(drawn(10.0), 400);
    assert!(drawn(1e5) < 100);
}

#[test]
fn second_uvs_stay_with_their_vertices() {
    let mut ball = sphere(24, 16, Shading::Smooth);
    ball.second_uvs = ball.positions.iter().map(|&[x, y, _]| [x, y]).collect();
    let parts = [CachedPart { material: 0, mesh: build(&ball, |_| {}) }];
    let mesh = &cache::decode_parts(&cache::encode_parts(&parts)).unwrap()[0].mesh;
    assert!(mesh.vertices.iter().map(|vertex| &vertex.position[..2]).eq(&mesh.second_uvs));
}

/// Writes a sphere of this radius as a `.gltf` and its buffer.
fn write_ball(model: &std::path::Path, radius: f32) {
    let ball = sphere(16, 12, Shading::Flat);
    let positions: Vec<f32> = ball.positions.as_flattened().iter().map(|part| part * radius).collect();
    let length = size_of_val(&positions[..]);
    let document = serde_json::json!({
        "asset": {"version": "2.0"},
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": ball.positions.len(), "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": length}],
        "buffers": [{"uri": "ball.bin", "byteLength": length}],
    });
    fs::write(model.with_file_name("ball.bin"), bytemuck::cast_slice(&positions)).unwrap();
    fs::write(model, document.to_string()).unwrap();
}

#[test]
fn a_models_cache_is_used_when_sound_and_rebuilt_when_stale_or_damaged() {
    let folder = tempfile::tempdir().unwrap();
    write_ball(&folder.path().join("ball.gltf"), 1.0);
    let imported =
        Project::create(folder.path().join("game")).unwrap().import(folder.path().join("ball.gltf"), |_| {}).unwrap();
    let (model, cache_file) =
        (imported.project.model_path(&imported.entry), cache_path(&imported.project, &imported.entry));
    let source = MeshSource::Mesh(Mesh::asset(imported.entry.id, "Ball"));
    let prepare =
        |write_cache| MeshLibrary::new(Some(&imported.project), write_cache).prepare(&source).parts[0].mesh.clone();

    let built = prepare(false);
    assert!(!built.meshlets.is_empty() && !cache_file.exists());
    assert_eq!(prepare(true), built);
    let sound = fs::read(&cache_file).unwrap();
    fs::write(&cache_file, &sound[..sound.len() / 2]).unwrap();
    assert_eq!((prepare(true), fs::read(&cache_file).unwrap()), (built.clone(), sound));

    // Only a mesh that came from the cache can have this mark.
    let marked = [CachedPart { material: 0, mesh: MeshletMesh { two_sided: true, ..built } }];
    let file = ModelLoader::default().open(&imported.project, &imported.entry).unwrap();
    fs::write(&cache_file, cache::encode(&marked, cache_key(&file, &imported.entry))).unwrap();
    assert!(prepare(true).two_sided);

    write_ball(&model, 2.0);
    assert_eq!(prepare(true).bounds_max, Vec3::splat(2.0));
    fs::remove_file(&model).unwrap();
    let placeholder = prepare(true);
    assert_eq!((placeholder.triangles.len(), placeholder.bounds_max), (12, Vec3::ONE));
}
