//! Importing in a project that has been cloned, moved or merged.

use std::fs;

use jarvig_core::internal::merge::{Choices, merge_catalogs};
use jarvig_core::{Catalog, ImportOptions, Project};

use super::{Desk, wide_square};

/// Another desk with this one's committed files.
fn clone_of(desk: &Desk) -> Desk {
    let clone = Desk::new();
    for (path, bytes) in crate::files::contents(&desk.project.content_folder()) {
        if let Some(bytes) = bytes {
            clone.write(path.strip_prefix(desk.folder.path()).unwrap().to_str().unwrap(), &bytes);
        }
    }
    clone
}

#[test]
fn a_model_keeps_its_id_in_another_clone_and_after_a_move() {
    let desk = Desk::new();
    let first = desk.import(&desk.write("art/door.glb", &wide_square(1.0).glb())).entry;
    assert_eq!(first.external_source, "../art/door.glb");
    let clone = clone_of(&desk);
    assert_eq!(clone.import(&clone.write("art/door.glb", &wide_square(2.0).glb())).entry.id, first.id);

    let moved = desk.folder.path().join("archive/2020");
    fs::create_dir_all(moved.parent().unwrap()).unwrap();
    fs::rename(desk.project.folder(), &moved).unwrap();
    let model = desk.write("art/door.glb", &wide_square(3.0).glb());
    let again = Project::open(moved).unwrap().import(model, |_| {}).unwrap().entry;
    assert_eq!((again.id, again.external_source.as_str()), (first.id, "../../art/door.glb"));
}

#[test]
fn an_absolute_path_of_an_earlier_release_still_finds_its_model() {
    for (listed, is_same) in [(None, true), (Some("D:\\work\\art\\door.glb"), true), (Some("/x/other/door.glb"), false)]
    {
        let first = Desk::new();
        let id = first.import(&first.write("art/door.glb", &wide_square(1.0).glb())).entry.id;
        let desk = clone_of(&first);
        let model = desk.write("art/door.glb", &wide_square(2.0).glb());
        let mut catalog = Project::open(desk.project.path()).unwrap().catalog().clone();
        catalog.assets[0].external_source = listed.unwrap_or(model.to_str().unwrap()).to_owned();
        fs::write(desk.project.catalog_path(), catalog.to_bytes()).unwrap();
        let again = desk.import(&model).entry;
        assert_eq!((again.id == id, again.external_source.as_str()), (is_same, "../art/door.glb"), "{listed:?}");
    }
}

#[test]
fn two_models_that_a_merge_put_in_one_file_each_get_their_own() {
    for order in [["ours", "theirs"], ["theirs", "ours"]] {
        let (desk, other) = (Desk::new(), Desk::new());
        let ours = desk.import(&desk.write("ours/door.glb", &wide_square(1.0).glb()));
        let theirs = other.import(&other.write("theirs/door.glb", &wide_square(2.0).glb()));
        desk.write("theirs/door.glb", &wide_square(2.0).glb());
        let merged = merge_catalogs(None, ours.project.catalog(), theirs.project.catalog(), &Choices::default());
        fs::write(desk.project.catalog_path(), merged.unwrap().result.to_bytes()).unwrap();

        for side in order {
            desk.import(&desk.folder.path().join(side).join("door.glb"));
        }
        let project = Project::open(desk.project.path()).unwrap();
        assert_eq!(project.catalog().assets.len(), 2);
        for (id, width) in [(ours.entry.id, 1.0), (theirs.entry.id, 2.0)] {
            let file = project.model_path(project.catalog().get(id).unwrap());
            assert!(fs::read(file).unwrap() == wide_square(width).glb(), "{order:?}");
        }
    }
}

#[test]
fn only_our_keys_raise_the_catalogs_version_and_they_merge() {
    let desk = Desk::new();
    let door = desk.write("door.glb", &wide_square(1.0).glb());
    desk.import(&door);
    // Below our version, such a key is someone else's.
    let text = fs::read_to_string(desk.project.catalog_path()).unwrap().replace("}]}", ",\"scale\":7}]}");
    fs::write(desk.project.catalog_path(), &text).unwrap();
    let (base, _) = Catalog::parse(text.as_bytes()).unwrap();
    assert_eq!((base.format_version, base.assets[0].scale, base.to_bytes()), (1, 1.0, text.into_bytes()));

    let theirs = desk.import(&desk.write("gate.glb", &wide_square(2.0).glb())).project.catalog().clone();
    let merge = |ours| merge_catalogs(Some(&base), ours, &theirs, &Choices::default()).unwrap();
    assert_eq!(merge(&base).result.to_bytes(), theirs.to_bytes());

    fs::write(desk.project.catalog_path(), base.to_bytes()).unwrap();
    let scaled = desk.import_with(&door, ImportOptions::default().with_scale(0.5));
    let merged = merge(scaled.project.catalog());
    let (saved, _) = Catalog::parse(&merged.result.to_bytes()).unwrap();
    assert_eq!((scaled.catalog_version_before, saved.format_version, merged.conflicts.len()), (1, 101, 0));
    assert_eq!(saved.assets.iter().map(|entry| entry.scale).collect::<Vec<_>>(), [0.5, 1.0]);
}
