//! Which files a model may name, and how they are found and copied.

use std::fs;

use jarvig_core::internal::asset::{ModelFile, Originals};

use super::{Desk, image_of, wide_square};
use crate::files::contents;
use crate::gltf_file::{GltfFile, png};

fn textured(uri: &str) -> Vec<u8> {
    GltfFile::square().textured(uri).glb()
}

#[test]
fn a_model_in_the_project_reaches_all_of_it() {
    let desk = Desk::new();
    let square = GltfFile::square().textured("../../Shared/Wood/oak.png");
    desk.write("game/Content/Shared/Wood/oak.png", &png(7));
    desk.write("game/Content/Kit/wall.bin", &square.buffer);
    let model = desk.write("game/Content/Kit/models/wall.gltf", &square.text(Some("..\\wall.bin")));
    let imported = desk.import(&model);
    assert_eq!((imported.entry.source.as_str(), image_of(&imported)), ("Content/Kit/models/wall.gltf", png(7)));

    desk.write("photo.png", &png(1));
    let greedy = desk.write("game/Content/Kit/greedy.glb", &textured("../../../photo.png"));
    assert!(desk.project.import(greedy, |_| {}).unwrap_err().cause.contains("leaves the model's folder"));
}

#[test]
fn a_kits_textures_come_along_into_the_models_own_folder() {
    let desk = Desk::new();
    let models =
        ["one", "two"].map(|kit| desk.write(&format!("{kit}/models/wall.glb"), &textured("../Textures/a.png")));
    desk.write("one/Textures/a.png", &png(1));
    desk.write("two/Textures/a.png", &png(2));
    let [one, two] = models.each_ref().map(|model| desk.import(model));
    assert_eq!(one.entry.source, "Content/Meshes/wall/models/wall.glb");

    desk.write("one/Textures/a.png", &png(3));
    let again = desk.import(&models[0]);
    assert_eq!(Originals::of(&again.project).find(&again.entry), models[0].canonicalize().ok());
    for kit in ["one", "two"] {
        fs::remove_dir_all(desk.folder.path().join(kit)).unwrap();
    }
    assert_eq!((&again.entry, image_of(&again), image_of(&two)), (&one.entry, png(3), png(2)));
}

#[test]
fn a_uri_that_climbs_out_and_back_in_holds_in_the_copy() {
    let desk = Desk::new();
    desk.write("kit/models/a.png", &png(4));
    assert_eq!(image_of(&desk.import(&desk.write("kit/models/wall.glb", &textured("../models/a.png")))), png(4));
}

#[test]
fn a_model_takes_no_private_file_into_the_project() {
    let desk = Desk::new();
    for file in ["kit/Pictures/me.png", "kit/me.png", "textures/me.png", "kit/textures/key.pem"] {
        desk.write(file, &png(1));
    }
    let mut uris = vec!["../Pictures/me.png", "../me.png", "../../textures/me.png", "../textures/key.pem"];
    #[cfg(unix)]
    {
        let kit = desk.folder.path().join("kit");
        std::os::unix::fs::symlink(kit.join("me.png"), kit.join("textures/link.png")).unwrap();
        uris.push("../textures/link.png");
    }
    let before = contents(desk.project.folder());
    for uri in uris {
        let error = desk.project.import(desk.write("kit/models/a.glb", &textured(uri)), |_| {}).unwrap_err();
        assert!(error.cause.contains("leaves the model's folder"), "{uri}: {error}");
    }
    desk.write("kit/planted.jarvigproject", b"");
    let error = desk.project.import(desk.write("kit/models/a.glb", &textured("../me.png")), |_| {}).unwrap_err();
    assert!(error.cause.contains("leaves the model's folder"), "{error}");
    let square = GltfFile::square();
    let letter = desk.write("kit/models/letter.txt", &[square.buffer.clone(), b"Dear Sir".to_vec()].concat());
    let error = desk.project.import(desk.write("kit/models/a.gltf", &square.text(Some("letter.txt"))), |_| {});
    assert!(error.unwrap_err().cause.contains("letter.txt"));
    assert_eq!(contents(desk.project.folder()), before);

    let imported = desk.import(&desk.write("kit/models/a.glb", &textured("letter.txt")));
    assert_eq!(imported.warnings.len(), 1);
    assert!(!contents(desk.project.folder()).into_values().any(|bytes| bytes == fs::read(&letter).ok()));
}

#[test]
fn a_file_is_found_however_its_name_is_spelled() {
    let spellings = [
        ("Textures/Red.PNG", "textures/red.png"),
        ("maps\\red.png", "MAPS/red.png"),
        ("caf%C3%A9.png", "cafe\u{301}.png"),
        ("E\u{301}te\u{301}/a.png", "\u{e9}t\u{e9}/a.png"),
    ];
    for (uri, on_disk) in spellings {
        let desk = Desk::new();
        let square = wide_square(2.0).textured(uri);
        desk.write(&format!("art/{on_disk}"), &png(5));
        desk.write("art/wall.bin", &square.buffer);
        let imported = desk.import(&desk.write("art/wall.gltf", &square.text(Some("Wall.BIN"))));
        fs::remove_dir_all(desk.folder.path().join("art")).unwrap();
        assert_eq!((image_of(&imported), imported.warnings), (png(5), vec![]), "{uri}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn of_two_spellings_on_disk_only_the_exact_one_is_taken() {
    let desk = Desk::new();
    desk.write("art/red.png", &png(1));
    desk.write("art/Red.png", &png(2));
    assert_eq!(image_of(&desk.import(&desk.write("art/a.glb", &textured("Red.png")))), png(2));
    let warnings = desk.import(&desk.write("art/b.glb", &textured("RED.png"))).warnings;
    assert!(warnings[0].contains("could mean \"Red.png\" or \"red.png\""), "{warnings:?}");
}

#[test]
fn a_data_uri_is_read_in_any_spelling() {
    let square = GltfFile::square();
    let base64 = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, &square.buffer);
    let escaped: String = square.buffer.iter().map(|byte| format!("%{byte:02X}")).collect();
    let (start, end) = base64.split_at(20);
    for uri in [format!("DATA:x/y;BASE64,{start}\r\n{}", end.replace('A', "%41")), format!("data:,{escaped}")] {
        let file = ModelFile::from_bytes("a.gltf".as_ref(), square.text(Some(&uri))).unwrap();
        assert_eq!(file.parts().unwrap()[0].mesh.bounds().max.to_array(), [1.0, 1.0, 0.0]);
    }
}
