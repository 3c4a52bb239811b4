//! Importing with a scale, a pivot, and a prefab of the file's nodes.

use std::fs;
use std::sync::Arc;

use jarvig_core::component::{Camera, Collider, DirectionalLight, Mesh, MeshRenderer, SpotLight, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::internal::asset::ModelLoader;
use jarvig_core::internal::prefab::{Library, Placement, place, sync};
use jarvig_core::{Edit, Entity, ImportOptions, Imported, LevelFile, Pivot, Ray, SceneWorld};
use serde_json::{Value, json};

use super::{Desk, wide_square};
use crate::files::contents;
use crate::gltf_file::GltfFile;

fn with_nodes() -> ImportOptions {
    ImportOptions::default().with_nodes(true)
}

/// The first node is the root. Both meshes are the unit square.
fn scene(nodes: Value) -> GltfFile {
    let mut file = GltfFile::square();
    let primitives = file.json["meshes"][0]["primitives"].clone();
    file.json["meshes"] =
        json!([{"name": "Pane", "primitives": primitives}, {"name": "Sign", "primitives": primitives}]);
    file.json["nodes"] = nodes;
    file
}

/// A world with the model's prefab, or else the model, at the origin.
fn placed(imported: &Imported) -> SceneWorld {
    let mut world = SceneWorld::new_session();
    world.set_project(Some(imported.project.clone()));
    let edits = match Library::new(&imported.project).load(&imported.entry.prefab) {
        Ok(prefab) => place(&world, &prefab, Placement::default()).unwrap().0,
        Err(_) => vec![Edit::Create(imported.entry.to_entity())],
    };
    world.apply("Place", edits).unwrap();
    world
}

fn depth_at(world: &SceneWorld, x: f64, y: f64) -> Option<f64> {
    world.raycast(Ray::new(dvec3(x, y, 100.0), DVec3::NEG_Z)).map(|hit| hit.position.z)
}

#[test]
fn the_scale_and_pivot_shape_the_model_and_hold_for_the_next_import() {
    let desk = Desk::new();
    let options = ImportOptions::default().with_scale(0.5).with_pivot(Pivot::Bottom);
    let first = desk.import_with(&desk.write("door.glb", &wide_square(4.0).glb()), options);
    assert_eq!((first.entry.bounds_min, first.entry.bounds_max), (dvec3(-1.0, 0.0, 0.0), dvec3(1.0, 0.5, 0.0)));
    let world = placed(&first);
    assert_eq!([(-0.9, 0.4), (1.1, 0.4), (0.5, 0.6)].map(|(x, y)| depth_at(&world, x, y)), [Some(0.0), None, None]);

    let door = desk.write("door.glb", &wide_square(8.0).glb());
    assert_eq!(desk.import(&door).entry.bounds_max, dvec3(2.0, 0.5, 0.0));
    let centred = desk.import_with(&door, ImportOptions::default().with_pivot(Pivot::Center));
    assert_eq!((centred.entry.id, centred.entry.bounds_min), (first.entry.id, dvec3(-2.0, -0.25, 0.0)));

    let before = contents(desk.project.folder());
    for scale in [0.0, -1.0, f64::NAN, 1e30] {
        let error = desk.project.import_with(&door, &options.with_scale(scale), |_| {}).unwrap_err();
        assert!(error.cause.contains("scale") && contents(desk.project.folder()) == before, "{error}");
    }
}

#[test]
fn the_prefab_is_hit_where_the_flattened_model_is() {
    let turned = |angle: f64| json!([0.0, (angle / 2.0).sin(), 0.0, (angle / 2.0).cos()]);
    let file = scene(json!([
        {"name": "Frame", "children": [1, 2, 3], "scale": [2, 3, 1], "translation": [1, 0, 0]},
        {"name": "Plain", "mesh": 0, "translation": [0, 0, 1]},
        {"name": "Sheared", "mesh": 0, "translation": [2, 0, 0], "rotation": turned(0.7)},
        {"name": "Mirrored", "mesh": 0, "translation": [0, 1, 0], "scale": [-1, 0.5, 1], "children": [4]},
        {"name": "Inner", "mesh": 1, "translation": [1, 1, 2]},
    ]));
    let options = ImportOptions::default().with_scale(0.5).with_pivot(Pivot::Center);
    let [flat, apart] = [false, true].map(|nodes| {
        let desk = Desk::new();
        (desk.import_with(&desk.write("shop.glb", &file.glb()), options.with_nodes(nodes)), desk)
    });
    let (flat, apart) = (&flat.0, &apart.0);
    assert_eq!(flat.entry.triangles, apart.entry.triangles);
    assert!(flat.entry.bounds_min.abs_diff_eq(apart.entry.bounds_min, 1e-5));
    let pieces: Vec<&str> = apart.project.catalog().assets.iter().map(|entry| entry.piece.as_str()).collect();
    assert_eq!(pieces, ["", "Pane", "Pane (sheared Sheared)", "Sign"]);

    let worlds = [placed(flat), placed(apart)];
    let mut hits = 0;
    for (x, y) in (0..900).map(|index| (f64::from(index % 30) * 0.21 - 3.003, f64::from(index / 30) * 0.13 - 2.003)) {
        let [expected, found] = worlds.each_ref().map(|world| depth_at(world, x, y));
        assert!((expected.unwrap_or(50.0) - found.unwrap_or(50.0)).abs() < 1e-4, "{x}, {y}: {expected:?} {found:?}");
        hits += usize::from(found.is_some());
    }
    assert!(hits > 100, "{hits}");
}

#[test]
fn lights_and_cameras_come_in_with_their_units() {
    let mut file = scene(json!([
        {"name": "Room", "mesh": 0, "children": [1, 2, 3], "scale": [-2, 2, 2]},
        {"name": "Spot", "translation": [0, 100, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"extensions": {"KHR_lights_punctual": {"light": 1}}},
        {"name": "View", "camera": 0},
    ]));
    let cone = json!({"innerConeAngle": 0.25, "outerConeAngle": 0.5});
    file.json["extensionsUsed"] = json!(["KHR_lights_punctual"]);
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [
        {"type": "spot", "intensity": 40, "range": 500, "color": [1, 0.5, 0], "spot": cone},
        {"type": "directional", "intensity": 683},
    ]}});
    file.json["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 45_f64.to_radians(), "znear": 25}}]);
    let desk = Desk::new();
    let imported = desk.import_with(&desk.write("room.glb", &file.glb()), with_nodes().with_scale(0.01));
    assert!(matches!(&imported.warnings[..], [warning] if warning.contains("683 lux")), "{:?}", imported.warnings);

    let world = placed(&imported);
    let named = |name| world.named(name).next().unwrap();
    let spot = named("Spot").get::<SpotLight>().unwrap();
    assert_eq!((spot.intensity, spot.range_m, spot.color), (40.0, 5.0, [1.0, 0.5, 0.0]));
    assert_eq!((spot.inner_radians, spot.outer_radians), (0.25, 0.5));
    assert_eq!((named("Spot").pose().position, named("Spot").pose().forward()), (dvec3(0.0, 2.0, 0.0), DVec3::NEG_Z));
    assert_eq!(named("Sun").get::<DirectionalLight>().unwrap().intensity, 683.0);
    let camera = named("View").get::<Camera>().unwrap();
    assert_eq!((camera.vertical_fov_deg, camera.near_m), (45.0, 0.25));
}

#[test]
fn importing_again_keeps_overrides_and_what_was_added_to_the_prefab() {
    let desk = Desk::new();
    let file = scene(json!([
        {"name": "Shop", "children": [1, 2, 3]},
        {"name": "Window", "mesh": 0}, {"name": "Sign", "mesh": 1}, {"name": "Door", "mesh": 0},
    ]));
    let first = desk.import_with(&desk.write("shop.glb", &file.glb()), with_nodes());
    let (mut prefab_file, prefab) = LevelFile::open(first.project.resolve(&first.entry.prefab)).unwrap();
    let mut prefab = SceneWorld::from_document(&prefab);
    let uuid_in = |world: &SceneWorld, name| world.named(name).next().unwrap().uuid();
    let bell = Entity::new("Bell").with(Transform::at(DVec3::Y)).child_of(uuid_in(&prefab, "Sign"));
    let solid = Edit::SetComponent(uuid_in(&prefab, "Door"), Collider::default().into());
    prefab.apply("Add", [Edit::Create(bell), solid]).unwrap();
    prefab_file.save(&prefab.to_document()).unwrap();
    let moved = first.project.resolve("Content/Shop.jarvigprefab");
    let mut world = placed(&first);
    fs::rename(prefab_file.path(), &moved).unwrap();
    let door = uuid_in(&world, "Door");
    let mesh = world.entity(door).unwrap().get::<MeshRenderer>().unwrap().mesh.clone();
    world.apply("Rename", [Edit::Rename(door, "Back Door".to_owned())]).unwrap();

    // The exporter numbers the nodes and meshes anew, the door has another parent, and the sign has gone.
    let mut file = scene(json!([
        {"name": "Shop", "children": [1, 3]},
        {"name": "Porch", "children": [2]}, {"name": "Door", "mesh": 1, "translation": [3, 0, 0]},
        {"name": "Window", "mesh": 1},
    ]));
    file.json["meshes"].as_array_mut().unwrap().reverse();
    let again = desk.import(&desk.write("shop.glb", &file.glb()));
    assert_eq!(again.entry.prefab, "Content/Shop.jarvigprefab");
    let edits = sync(&world, &mut Library::new(&again.project)).edits;
    world.apply("Sync", edits).unwrap();

    let door = world.entity(door).unwrap();
    assert_eq!((door.name(), door.parent().unwrap().name(), door.pose().position.x), ("Back Door", "Porch", 3.0));
    assert!(door.get::<Collider>().is_some() && door.get::<MeshRenderer>().unwrap().mesh == mesh);
    assert_eq!((world.named("Sign").count(), world.named("Bell").next().unwrap().pose().position), (0, DVec3::Y));
    assert_eq!(again.project.catalog().assets.len(), 3, "a level that is not synced still names the sign");

    let before = contents(desk.project.folder());
    desk.import(&desk.folder.path().join("shop.glb"));
    assert!(contents(desk.project.folder()) == before);
    fs::write(&moved, "<<<<<<< ours").unwrap();
    assert_eq!(desk.project.import(desk.folder.path().join("shop.glb"), |_| {}).unwrap_err().file, moved);
}

#[test]
fn the_pieces_of_a_file_share_one_reading_of_it() {
    let desk = Desk::new();
    let file = scene(json!([{"children": [1, 2], "mesh": 0}, {"mesh": 1}, {"mesh": 0}]));
    let imported = desk.import_with(&desk.write("shop.glb", &file.glb()), with_nodes());
    let Imported { project, entry, .. } = &imported;
    let world = placed(&imported);
    let meshes: Vec<&Mesh> = world.with::<MeshRenderer>().map(|(_, renderer)| &renderer.mesh).collect();
    assert!(meshes[0] == meshes[2] && meshes[0] != meshes[1]);

    let [_, pane, sign] = &project.catalog().assets[..] else { panic!("{:?}", project.catalog()) };
    let loader = ModelLoader::default();
    let first = loader.open(project, pane).unwrap();
    fs::remove_file(project.model_path(entry)).unwrap();
    let second = loader.open(project, sign).unwrap();
    assert!(Arc::ptr_eq(&first.materials(), &second.materials()));
    assert_ne!(first.geometry_hash(pane), second.geometry_hash(sign));
    assert!(loader.open(project, pane).is_err(), "the file stays in memory after its last piece");
}
