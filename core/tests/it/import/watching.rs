//! Noticing the models and textures that change on disk.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use jarvig_core::internal::asset::{AssetWatch, Watched};

use super::{Desk, wide_square};
use crate::gltf_file::{GltfFile, png};

#[test]
fn a_change_is_reported_once_and_only_after_the_files_have_come_to_rest() {
    let desk = Desk::new();
    let original = desk.write_scene("art", GltfFile::square(), 1).canonicalize().unwrap();
    let imported = desk.import(&original);
    let mut watch = AssetWatch::default();
    let mut look = || watch.look(&imported.project, None).changed;
    assert_eq!([look(), look()], [[], []]);

    let set = Watched::TextureSet("Oak".to_owned());
    for (file, watched) in [
        ("art/scene.bin", Watched::Original(original)),
        ("game/Content/Meshes/scene/maps/old wood.png", Watched::Model(imported.project.model_path(&imported.entry))),
        ("game/Content/Materials/Oak/Oak_Color.png", set.clone()),
    ] {
        for length in [10, 20] {
            desk.write(file, &png(2)[..length]);
            assert_eq!(look(), []);
        }
        assert_eq!([look(), look()], [vec![watched], vec![]]);
    }
    fs::remove_dir_all(desk.project.resolve("Content/Materials/Oak")).unwrap();
    assert_eq!([look(), look(), look()], [vec![], vec![set], vec![]]);
}

#[test]
fn an_original_that_changed_before_the_watch_began_is_only_named() {
    let desk = Desk::new();
    let project = desk.import(&desk.write("door.glb", &wide_square(1.0).glb())).project;
    let behind_after = |width| {
        let original = File::options().write(true).open(desk.write("door.glb", &wide_square(width).glb())).unwrap();
        original.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
        let changes = AssetWatch::default().look(&project, None);
        assert_eq!(changes.changed, []);
        changes.behind
    };
    assert_eq!([behind_after(1.0), behind_after(2.0)], [vec![], vec!["door"]]);
}

#[test]
fn an_original_that_only_an_absolute_path_names_is_not_followed() {
    let desk = Desk::new();
    let original = desk.write("door.glb", &wide_square(1.0).glb());
    let mut catalog = desk.import(&original).project.catalog().clone();
    catalog.assets[0].external_source = original.to_str().unwrap().to_owned();
    fs::write(desk.project.catalog_path(), catalog.to_bytes()).unwrap();
    fs::remove_dir_all(desk.project.saved_folder()).unwrap();
    let project = desk.project.open_again().unwrap();
    let mut watch = AssetWatch::default();
    watch.look(&project, None);
    desk.write("door.glb", &wide_square(20.5).glb());
    assert_eq!([watch.look(&project, None).changed, watch.look(&project, None).changed], [[], []]);
}
