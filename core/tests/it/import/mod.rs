//! Importing models into a project.

mod nodes;
mod side_files;
mod teams;
mod watching;

use std::fs;
use std::path::{Path, PathBuf};

use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::internal::asset::ModelFile;
use jarvig_core::{Edit, ImportOptions, Imported, Project, Ray, SceneWorld};
use serde_json::json;
use tempfile::TempDir;

use crate::files::{contents, write};
use crate::gltf_file::{GltfFile, png};

/// A new project, and a folder beside it for the models.
struct Desk {
    folder: TempDir,
    project: Project,
}

impl Desk {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { project: Project::create(folder.path().join("game")).unwrap(), folder }
    }

    fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        write(self.folder.path(), name, bytes)
    }

    fn import(&self, model: &Path) -> Imported {
        self.project.import(model, |_| {}).unwrap()
    }

    fn import_with(&self, model: &Path, options: ImportOptions) -> Imported {
        self.project.import_with(model, &options, |_| {}).unwrap()
    }

    /// A `.gltf` with a buffer and an image of its own, in a folder of this name.
    fn write_scene(&self, folder: &str, file: GltfFile, grey: u8) -> PathBuf {
        self.write(&format!("{folder}/scene.bin"), &file.buffer);
        self.write(&format!("{folder}/maps/old wood.png"), &png(grey));
        self.write(
            &format!("{folder}/scene.gltf"),
            &file.textured("maps/old%20wood.png").text(Some("./maps/../scene.bin")),
        )
    }
}

fn wide_square(width: f64) -> GltfFile {
    let mut file = GltfFile::square();
    file.json["nodes"][0]["scale"] = json!([width, 1, 1]);
    file
}

fn image_of(imported: &Imported) -> Vec<u8> {
    let model = ModelFile::open(&imported.project.model_path(&imported.entry)).unwrap();
    model.materials().images[0].bytes.clone().unwrap().to_vec()
}

#[test]
fn a_model_is_copied_with_its_files_and_listed() {
    let desk = Desk::new();
    let mut fractions = Vec::new();
    let model = desk.write_scene("art", wide_square(2.0), 9);
    let imported = desk.project.import(&model, |progress| fractions.push(progress.fraction)).unwrap();
    fs::remove_dir_all(model.parent().unwrap()).unwrap();

    let entry = &imported.entry;
    assert_eq!((entry.name.as_str(), entry.source.as_str()), ("scene", "Content/Meshes/scene/scene.gltf"));
    assert_eq!((entry.triangles, entry.submeshes, entry.bounds_max), (2, 1, dvec3(2.0, 1.0, 0.0)));
    assert_eq!((image_of(&imported), imported.warnings.len(), imported.renewed), (png(9), 0, false));
    assert_eq!(Project::open(desk.project.path()).unwrap().catalog().assets, std::slice::from_ref(entry));
    assert!(fractions.is_sorted() && fractions.len() > 2 && fractions.last() == Some(&1.0));
}

#[test]
fn importing_again_keeps_the_id() {
    let desk = Desk::new();
    let first = desk.import(&desk.write("art/door.glb", &wide_square(1.0).glb()));
    let changed = desk.import(&desk.write("art/door.glb", &wide_square(3.0).glb()));
    assert_eq!(changed.entry.bounds_max.x, 3.0);
    assert_ne!(changed.entry.source_fingerprint, first.entry.source_fingerprint);

    let moved = desk.import(&desk.write("elsewhere/door.glb", &wide_square(3.0).glb()));
    let own_copy = desk.import(&desk.write("game/Content/Meshes/door.glb", &wide_square(4.0).glb()));
    fs::remove_file(desk.project.model_path(&first.entry)).unwrap();
    let lost = desk.import(&desk.write("found/door.glb", &wide_square(5.0).glb()));
    for again in [changed, moved, own_copy, lost] {
        assert_eq!((again.entry.id, &again.entry.source, again.renewed), (first.entry.id, &first.entry.source, true));
        assert_eq!(again.project.catalog().assets.len(), 1);
    }
}

#[test]
fn another_model_of_the_same_name_replaces_nothing() {
    let desk = Desk::new();
    let oak = desk.import(&desk.write_scene("oak", GltfFile::square(), 1));
    let pine = desk.import(&desk.write_scene("pine", GltfFile::square(), 2));
    assert_eq!((image_of(&oak), image_of(&pine), pine.entry.name.as_str()), (png(1), png(2), "scene 2"));

    desk.write("game/Content/Meshes/ROCK.glb", b"not listed");
    assert_eq!(
        desk.import(&desk.write("rock.glb", &GltfFile::square().glb())).entry.source,
        "Content/Meshes/rock-2.glb"
    );
}

#[cfg(unix)]
#[test]
fn a_name_that_windows_refuses_is_changed() {
    let desk = Desk::new();
    for (width, (name, copy)) in
        (1..).zip([("a:b?", "a_b_"), ("Aux", "_Aux"), ("com1.old", "_com1.old"), ("cone", "cone")])
    {
        let imported = desk.import(&desk.write(&format!("{name}.glb"), &wide_square(width.into()).glb()));
        assert_eq!(imported.entry.source, format!("Content/Meshes/{copy}.glb"));
    }
}

#[test]
fn a_catalog_cannot_have_an_import_replace_a_level() {
    let desk = Desk::new();
    let (level, model) =
        (fs::read(desk.project.startup_level()).unwrap(), desk.write("door.glb", &wide_square(1.0).glb()));
    let source = desk.import(&model).entry.source;
    let catalog = fs::read_to_string(desk.project.catalog_path()).unwrap();
    fs::write(desk.project.catalog_path(), catalog.replace(&source, "Content/Levels/Main.jarviglevel")).unwrap();
    let again = desk.import(&model);
    assert!(again.renewed && again.entry.source.ends_with(".glb"));
    assert!(fs::read(desk.project.startup_level()).unwrap() == level);
}

#[cfg(unix)]
#[test]
fn a_link_in_place_of_the_lock_empties_nothing() {
    let desk = Desk::new();
    let letter = desk.write("letter.txt", b"Dear");
    fs::create_dir_all(desk.project.intermediate_folder()).unwrap();
    std::os::unix::fs::symlink(&letter, desk.project.intermediate_folder().join("catalog.lock")).unwrap();
    desk.import(&desk.write("door.glb", &wide_square(1.0).glb()));
    assert_eq!(fs::read(letter).unwrap(), b"Dear");
}

#[test]
fn imports_at_the_same_time_all_reach_the_catalog() {
    let desk = &Desk::new();
    std::thread::scope(|scope| {
        for width in 1..=4 {
            scope.spawn(move || {
                desk.import(&desk.write(&format!("{width}/wall.glb"), &wide_square(width.into()).glb()))
            });
        }
    });
    assert_eq!(Project::open(desk.project.path()).unwrap().catalog().assets.len(), 4);
}

#[test]
fn a_refused_model_adds_nothing() {
    let desk = Desk::new();
    let square = GltfFile::square();
    let outside = desk.write("outside.bin", &square.buffer);
    desk.write("art/short.bin", &square.buffer[..8]);
    let mut cases = vec![
        (square.text(Some("absent.bin")), "\"absent.bin\" is missing. Put that file back"),
        (square.text(Some("short.bin")), "\"short.bin\" is cut off"),
        (square.glb()[..100].to_vec(), "cut off"),
        (square.clone().textured("../outside.bin").glb(), "leaves the model's folder"),
    ];
    let absolute = outside.to_str().unwrap();
    let leaving = [
        "../outside.bin",
        "..\\outside.bin",
        "a/../../outside.bin",
        "%2E%2E%2Foutside.bin",
        "C:\\a.bin",
        "file:a.bin",
        absolute,
    ];
    cases.extend(leaving.map(|uri| (square.text(Some(uri)), "leaves the model's folder")));
    cases.extend([".env", "a/.ssh/key", ".. /outside.bin"].map(|uri| (square.clone().textured(uri).glb(), "hidden")));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, desk.folder.path().join("art/link.bin")).unwrap();
        cases.push((square.text(Some("link.bin")), "leaves the model's folder"));
    }
    let before = contents(desk.project.folder());
    for (bytes, words) in cases {
        let message = desk.project.import(desk.write("art/model.gltf", &bytes), |_| {}).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
        assert_eq!(contents(desk.project.folder()), before);
    }
}

#[test]
fn a_catalog_that_cannot_be_written_takes_the_copies_back() {
    let desk = Desk::new();
    desk.import(&desk.write_scene("oak", GltfFile::square(), 1));
    let mut permissions = fs::metadata(desk.project.catalog_path()).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(desk.project.catalog_path(), permissions).unwrap();
    let before = contents(desk.project.folder());
    for folder in ["oak", "pine"] {
        let error = desk.project.import(desk.write_scene(folder, wide_square(2.0), 2), |_| {}).unwrap_err();
        assert_eq!((error.file, contents(desk.project.folder())), (desk.project.catalog_path(), before.clone()));
    }
}

#[test]
fn a_missing_image_is_only_a_warning() {
    let desk = Desk::new();
    let imported = desk.import(&desk.write("art/bare.glb", &GltfFile::square().textured("absent.png").glb()));
    assert_eq!(imported.warnings, ["image 0 gets a stand-in: \"absent.png\" is missing"]);
}

#[test]
fn rays_hit_a_models_triangles_or_its_stand_in() {
    let desk = Desk::new();
    let mut file = GltfFile::square();
    file.json["accessors"][1]["count"] = 3.into();
    let Imported { entry, project, .. } = desk.import(&desk.write("half.glb", &file.glb()));
    let hits = || {
        let mut world = SceneWorld::new_session();
        world.set_project(Some(project.clone()));
        world.apply("Place", [Edit::Create(entry.to_entity())]).unwrap();
        [(0.8, 0.2), (0.2, 0.8)].map(|(x, y)| world.raycast(Ray::new(dvec3(x, y, 5.0), DVec3::NEG_Z)).is_some())
    };
    assert_eq!(hits(), [true, false]);
    fs::remove_file(project.model_path(&entry)).unwrap();
    assert_eq!(hits(), [true, true]);
}
