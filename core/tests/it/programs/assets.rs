//! What `jarvig validate` and the server say of models, texture sets and skies.

use std::fs;

use jarvig_core::Project;
use jarvig_core::component::{Material, MeshRenderer, Terrain, TerrainLayer};
use jarvig_core::internal::project::reference_problems;
use jarvig_core::serde_json::json;
use jarvig_core::{Edit, Entity, SceneWorld};

use super::{LEVEL, Sandbox};
use crate::files::write;
use crate::gltf_file::{GltfFile, png};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 2000\n";

/// A project with a model that has a buffer and an image.
fn with_wall(options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let wall = GltfFile::square().textured("red%20wall.png");
    write(&sandbox.root, "Content/Kit/wall.bin", &wall.buffer);
    sandbox.write("Content/Kit/red wall.png", png(1));
    sandbox.write("Content/Kit/wall.gltf", wall.text(Some("wall.bin")));
    sandbox.jarvig(&[&["import", ".", "Content/Kit/wall.gltf"], options].concat()).exits(0);
    sandbox
}

fn messages(sandbox: &Sandbox, path: &str, status: i32) -> Vec<String> {
    let report = sandbox.jarvig(&["validate", path, "--json"]).exits(status).json();
    report["problems"].as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_file_of_a_model_is_followed_and_named_once() {
    for options in [&["--place"][..], &[]] {
        let sandbox = with_wall(options);
        assert_eq!(messages(&sandbox, ".", 0), [""; 0]);
        for name in ["wall.gltf", "wall.bin", "red wall.png"] {
            let file = format!("Content/Kit/{name}");
            let good = sandbox.read(&file);
            for (bytes, words) in [(None, "is missing"), (Some(LFS_POINTER), "LFS pointer"), (Some(&good[..9]), name)] {
                match bytes {
                    Some(bytes) => sandbox.write(&file, bytes),
                    None => fs::remove_file(sandbox.root.join(&file)).unwrap(),
                }
                let found = messages(&sandbox, ".", 0);
                let [message] = &found[..] else { panic!("{name}: {found:?}") };
                assert!(message.contains(words) && (name == "wall.gltf" || message.contains(name)), "{message}");
                if !options.is_empty() {
                    let live = reference_problems(&sandbox.level(), Project::open(&sandbox.root).ok().as_ref());
                    assert_eq!(live[0].message, *message);
                    sandbox.run(env!("CARGO_BIN_EXE_jarvig-server"), &[".", "--ticks", "1"], "").exits(0).says(words);
                }
            }
            sandbox.write(&file, good);
        }
    }
}

#[test]
fn validate_reads_a_models_triangles() {
    let sandbox = with_wall(&["--place", "--nodes"]);
    let mut buffer = sandbox.read("Content/Kit/wall.bin");
    buffer[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    sandbox.write("Content/Kit/wall.bin", buffer);
    for path in [".", LEVEL] {
        let found = messages(&sandbox, path, 0);
        assert!(matches!(&found[..], [message] if message.contains("Content/Kit/wall.gltf")), "{found:?}");
    }
}

#[test]
fn two_models_in_one_file_are_an_error() {
    let sandbox = with_wall(&["--place"]);
    let project = Project::open(&sandbox.root).unwrap();
    let mut catalog = project.catalog().clone();
    let mut other = catalog.assets[0].clone();
    other.id = jarvig_core::uuid::Uuid::new_v4();
    other.source = "Content\\kit\\Wall.gltf".to_owned();
    other.source_fingerprint = "another".to_owned();
    catalog.assets.push(other);
    fs::write(project.catalog_path(), catalog.to_bytes()).unwrap();
    for (path, status) in [(".", 1), ("Content/Assets/catalog.jarvigassets", 1), (LEVEL, 0)] {
        let found = messages(&sandbox, path, status);
        assert_eq!(found.iter().filter(|it| it.contains("share the file")).count(), 1, "{found:?}");
    }
}

#[test]
fn texture_sets_and_the_sky_are_checked() {
    let sandbox = Sandbox::new();
    write(&sandbox.root, "Content/Materials/Moss/Moss_Color.png", LFS_POINTER);
    write(&sandbox.root, "Content/Materials/Spare/Spare_Roughness.png", &png(1));
    write(&sandbox.root, "Content/dusk.hdr", LFS_POINTER);
    let mut terrain = Terrain::default();
    terrain.material_layers.push(TerrainLayer::new("Moss", Material::texture_set("Moss")));
    let mut renderer = MeshRenderer::default();
    renderer.material = Material::texture_set("Mosss");
    let mut world = SceneWorld::new_session();
    let entities = [Entity::new("Hill").with(terrain), Entity::new("Rock").with(renderer)];
    world.apply("Create", entities.map(Edit::Create)).unwrap();
    let mut level: serde_json::Value = serde_json::from_slice(&world.to_document().to_bytes()).unwrap();
    level["world_settings"]["sky"] = json!({"kind": "image", "image": "Content/dusk.hdr"});
    sandbox.write(LEVEL, level.to_string());

    let in_level = messages(&sandbox, LEVEL, 0);
    let has = |found: &[String], words: [&str; 2]| found.iter().any(|it| words.iter().all(|word| it.contains(word)));
    for words in [["Moss_Color.png", "LFS"], ["Mosss", "missing"], ["dusk.hdr", "LFS"]] {
        assert!(has(&in_level, words), "{words:?}: {in_level:?}");
    }
    let mut in_project = messages(&sandbox, ".", 0);
    in_project.retain(|message| !in_level.contains(message));
    assert!(!in_project.is_empty() && in_project.iter().all(|it| it.contains("Spare")), "{in_project:?}");
}
