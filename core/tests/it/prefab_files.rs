//! A prefab's file: reading it, editing it as a document, and spawning it in a game.

use std::path::Path;

use jarvig_core::component::{ComponentKind, PrefabInstance, Transform};
use jarvig_core::glam::{DQuat, dvec3};
use jarvig_core::internal::compose::{copy, paste};
use jarvig_core::internal::merge::{Choices, merge_levels};
use jarvig_core::internal::prefab::{Library, Placement, overrides, place, sync};
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Edit, GameApplication, Level, LevelDocument, NoGame, Pose, Project, SceneWorld};

const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen");

fn uuid(number: u32) -> String {
    format!("00000000-0000-4000-8000-{number:012}")
}

fn entity(number: u32, name: &str, parent: Option<u32>, more: &[Value]) -> Value {
    let transform = json!({
        "type": "Transform", "version": 1, "translation": [0, 1, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]
    });
    let components = [&[transform], more].concat();
    json!({ "uuid": uuid(number), "name": name, "parent_uuid": parent.map(uuid), "components": components })
}

fn prefab(number: u32, entities: &[Value]) -> Value {
    json!({ "schema": "jarvig.prefab", "format_version": 1, "prefab_uuid": uuid(number), "name": "Kit", "entities": entities })
}

/// An instance of `Content/NUMBER.jarvigprefab` whose revision is not stored.
fn nested(number: u32) -> Value {
    let path = format!("Content/{number}.jarvigprefab");
    entity(2, "Inner", Some(1), &[json!({ "type": "PrefabInstance", "version": 1, "prefab": path, "revision": "old" })])
}

fn project_with(prefabs: impl IntoIterator<Item = (u32, Vec<Value>)>) -> (tempfile::TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    Project::create(folder.path()).unwrap();
    for (number, entities) in prefabs {
        let path = folder.path().join(format!("Content/{number}.jarvigprefab"));
        std::fs::write(path, prefab(number, &entities).to_string()).unwrap();
    }
    let project = Project::open(folder.path()).unwrap();
    (folder, project)
}

#[test]
fn the_frozen_prefabs_come_back_byte_for_byte_and_their_instances_are_up_to_date() {
    let mut library = Library::new(&Project::open(FROZEN).unwrap());
    for version in [1, 101] {
        let bytes = std::fs::read(Path::new(FROZEN).join(format!("Content/Prefabs/Version{version}.jarvigprefab")));
        let bytes = bytes.unwrap();
        let prefab = LevelDocument::parse(&bytes).unwrap();
        assert!(prefab.is_prefab() && prefab.format_version() == version && prefab.to_bytes() == bytes);
    }
    // This pins how a revision is hashed.
    let level = LevelDocument::open(Path::new(FROZEN).join("Content/Levels/Version101.jarviglevel")).unwrap();
    let synced = sync(&level, &mut library);
    assert!(synced.edits.is_empty() && synced.warnings.is_empty(), "{synced:?}");
    let (root, _) = level.with::<PrefabInstance>().next().unwrap();
    assert_eq!(overrides(root).len(), 1);
}

#[test]
fn a_prefab_that_breaks_a_rule_is_refused_with_the_cause() {
    let bare = json!({ "uuid": uuid(1), "name": "Bare", "components": [] });
    let settings = json!({ "type": "WorldSettings", "version": 1 });
    let mut newer = prefab(1, &[entity(1, "Post", None, &[])]);
    newer["format_version"] = 2.into();
    for (file, cause) in [
        (prefab(1, &[]), "at least one entity"),
        (prefab(1, &[bare]), "needs a Transform"),
        (prefab(1, &[entity(1, "Post", None, &[settings])]), "cannot hold WorldSettings"),
        (prefab(1, &[entity(1, "Post", Some(2), &[])]), "missing parent"),
        (prefab(1, &[entity(1, "Post", None, &[]), entity(1, "Twin", None, &[])]), "duplicate UUID"),
        (newer, "this prefab is of a newer format version"),
    ] {
        let problems = LevelDocument::parse(file.to_string().as_bytes()).unwrap_err();
        assert!(problems.to_string().contains(cause) && problems[0].place.is_some(), "{problems}");
    }
}

#[test]
fn a_prefab_is_known_wherever_its_schema_stands_and_keeps_unknown_keys() {
    let mut file = json!({ "remark": "é".repeat(300), "level_uuid": 7, "world_settings": null });
    file.as_object_mut().unwrap().append(prefab(1, &[entity(1, "Post", None, &[])]).as_object_mut().unwrap());
    let utf16: Vec<u8> = format!("\u{feff}{file}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [file.to_string().into_bytes(), utf16] {
        let prefab = LevelDocument::parse(&bytes).unwrap();
        let merged = merge_levels(Some(&prefab), &prefab, &prefab, &Choices::default()).unwrap().result;
        for text in [prefab.to_bytes(), merged.to_bytes()] {
            assert_eq!(jarvig_core::serde_json::from_slice::<Value>(&text).unwrap(), file);
        }
    }
}

#[test]
fn an_edit_that_a_prefabs_file_could_not_hold_is_refused() {
    let prefab = LevelDocument::parse(prefab(1, &[entity(1, "Post", None, &[])]).to_string().as_bytes()).unwrap();
    let mut world = SceneWorld::from_document(&prefab);
    let (settings, post) = (world.settings().entity, uuid(1).parse().unwrap());
    for edit in [
        Edit::Rename(settings, "Sky".to_owned()),
        Edit::Reparent(post, Some(settings)),
        Edit::AddComponent(settings, Transform::default().into()),
        Edit::set_field(settings, ComponentKind::WorldSettings, "environment.intensity", 7),
        Edit::RemoveComponent(post, ComponentKind::Transform),
    ] {
        assert!(world.apply("", [edit.clone()]).is_err(), "{edit:?}");
    }
    // It may be empty for a while, and can still be saved.
    world.apply("", [Edit::Delete(post)]).unwrap();
    assert_eq!(LevelDocument::parse(&world.to_document().to_bytes()).unwrap(), world.to_document());
}

#[test]
fn an_instance_pasted_into_another_level_keeps_its_overrides_but_not_into_its_own_prefab() {
    let (_folder, project) = project_with([(1, vec![entity(1, "Post", None, &[]), entity(2, "Arm", Some(1), &[])])]);
    let prefab = Library::new(&project).load("Content/1.jarvigprefab").unwrap();
    let mut world = SceneWorld::from_document(&LevelDocument::new("Yard"));
    let (edits, root) = place(&world, &prefab, Placement::default()).unwrap();
    world.apply("", edits).unwrap();
    let arm = world.named("Arm").next().unwrap().uuid();
    world.apply("", [Edit::Rename(arm, "Hook".to_owned())]).unwrap();
    let pasted = |entity| paste(&copy(&world, [entity]).unwrap().unwrap()).unwrap();

    let mut other = SceneWorld::from_document(&LevelDocument::new("Street"));
    let empty = other.to_document().to_bytes();
    let (edits, roots) = pasted(root);
    other.apply("", edits).unwrap();
    assert_eq!(overrides(other.entity(roots[0]).unwrap()).len(), 1);
    other.apply("", [Edit::Delete(roots[0])]).unwrap();
    assert!(other.to_document().to_bytes() == empty, "the revision outlived its last instance");
    // A member alone is a plain entity.
    other.apply("", pasted(arm).0).unwrap();
    assert_eq!(other.format_version(), 1);

    let refusal = SceneWorld::from_document(prefab.document()).apply("", pasted(root).0).unwrap_err();
    assert!(refusal.to_string().contains("would contain itself"), "{refusal}");
}

#[test]
fn prefabs_that_contain_themselves_or_nest_too_deeply_are_refused() {
    let holding = |inner| vec![entity(1, "Outer", None, &[]), nested(inner)];
    let chain = (10..50).map(|number| (number, holding(number + 1)));
    let (_folder, project) = project_with([(1, holding(2)), (2, holding(3)), (3, holding(2))].into_iter().chain(chain));
    let mut library = Library::new(&project);
    let mut load = |number| library.load(&format!("Content/{number}.jarvigprefab")).map_err(|it| it.to_string());
    let cycle = "Content/2.jarvigprefab -> Content/3.jarvigprefab -> Content/2.jarvigprefab";
    assert!(load(1).unwrap_err().contains(cycle));
    assert!(load(3).unwrap_err().contains("contains itself"));
    assert!(load(10).unwrap_err().contains("limit of 32"));
    // The innermost is missing, which only leaves its instance as it is.
    assert!(load(30).is_ok());
}

#[test]
fn a_game_spawns_a_prefab_by_path_with_links_inside_the_copy_and_the_same_uuids_each_run() {
    let switch = json!({ "type": "kit.Switch", "version": 1, "door": { "$entity": uuid(2) } });
    let (folder, _) = project_with([(1, vec![entity(1, "Lever", None, &[switch]), entity(2, "Door", None, &[])])]);
    let run = || {
        let mut app = GameApplication::new(NoGame);
        app.load(Level::open(folder.path()).unwrap()).unwrap();
        app.start().unwrap();
        let world = app.world_mut().unwrap();
        let pose = Pose::new(dvec3(5.0, 0.0, 0.0), DQuat::from_rotation_z(std::f64::consts::PI));
        for _ in 0..2 {
            let root = world.spawn_prefab("./Content\\1.jarvigprefab", pose).unwrap();
            let [lever, door] = world.entity(root).unwrap().children().collect::<Vec<_>>()[..] else { panic!() };
            assert!(door.pose().position.abs_diff_eq(dvec3(5.0, -1.0, 0.0), 1e-9));
            let lever = jarvig_core::serde_json::to_value(lever.to_entity()).unwrap();
            assert_eq!(lever["components"][1]["door"]["$entity"], door.uuid().to_string());
        }
        let hash = world.state_hash();
        for (path, cause) in [
            ("Content/2.jarvigprefab", "Content/2.jarvigprefab"),
            ("../1.jarvigprefab", "inside the project"),
            ("Content/Levels/Main.jarviglevel", "must end in .jarvigprefab"),
        ] {
            let refusal = world.spawn_prefab(path, pose).unwrap_err();
            assert!(refusal.to_string().contains(cause), "{refusal}");
        }
        assert_eq!(world.state_hash(), hash);
        hash
    };
    assert_eq!(run(), run());
}
