//! Such levels come back whole.

use std::time::{Duration, Instant};

use jarvig_core::internal::compose::{copy, paste};
use jarvig_core::internal::prefab::{self, Library, Placement};
use jarvig_core::internal::session::{Recovery, Session};
use jarvig_core::serde_json::json;
use jarvig_core::{Level, Project, SavedGame};

use super::*;

fn blocks(scene: &Scene) -> Vec<EntityRef<'_>> {
    scene.entities().filter(|entity| entity.has(ComponentKind::ParametricBlock)).collect()
}

/// As text, so that the order of the keys counts.
fn texts<'a>(entities: impl IntoIterator<Item = EntityRef<'a>>) -> Vec<String> {
    entities.into_iter().map(|entity| saved(entity).to_string()).collect()
}

#[test]
fn the_frozen_level_comes_back_byte_for_byte_and_warns_only_of_stand_ins() {
    let (level, warnings) = LevelDocument::parse_with_warnings(FROZEN.as_bytes()).unwrap();
    assert!(level.to_bytes() == FROZEN.as_bytes());
    assert!(SceneWorld::from_document(&level).to_document().to_bytes() == FROZEN.as_bytes());
    let expected = [("Extruded", "\"extrude\""), ("Rounded", "\"round\""), ("Patch", "\"analytic-surface\"")];
    assert_eq!(warnings.len(), expected.len(), "{warnings}");
    for (warning, (name, operation)) in warnings.iter().zip(expected) {
        assert_eq!(warning.entity_name.as_deref(), Some(name));
        assert!(warning.message.contains("a box stands in") && warning.message.contains(operation), "{warning}");
        assert!(warning.place.is_some());
    }
}

#[test]
fn a_later_version_and_a_bad_history_entry_are_errors() {
    for (key, value, cause) in [
        ("version", json!(5), "unknown ParametricBlock version 5: this JARVIG reads versions 1 to 4"),
        ("version", json!(0), "unknown ParametricBlock version 0"),
        ("history", json!([{"op": "split-edge", "edge": 0}]), "edge` must be from 1"),
        ("history", json!([{"op": "subdivide-face", "face": 1, "u": 9, "v": 1}]), "u` must be from 1 to 8"),
        ("history", json!([{"op": "extrude-faces", "faces": [2, 2], "delta_m": [1, 0, 0]}]), "each of them once"),
        ("history", json!([{"op": "extrude-faces", "faces": [2], "delta_m": [0, 0, 0]}]), "must not be zero"),
        ("history", json!([{"op": "bevel-edges", "edges": [9], "distance_m": 0}]), "greater than 0"),
    ] {
        let error = LevelDocument::parse(text_with("Untouched", |block| block[key] = value).as_bytes()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_users_own_value_under_such_a_key_is_a_warning_and_keeps_its_place() {
    for key in ["seed_size_m", "steps", "next_step", "intent", "body", "surface_groups", "next_surface_group"] {
        let among_others = |block: &mut Value| {
            let members = block.as_object_mut().unwrap();
            members.shift_remove(key);
            for (index, key) in [(2, "before"), (3, key), (4, "after")] {
                members.shift_insert(index, key.to_owned(), json!("oak"));
            }
        };
        let (level, warnings) = read_with("Resized", among_others);
        assert!(warnings.to_string().contains(&format!("`ParametricBlock.{key}` must be")), "{warnings}");
        let written: Value = serde_json::from_slice(&level.to_bytes()).unwrap();
        assert_eq!(written.to_string(), text_with("Resized", among_others));
        assert_eq!(block(&after(&level, [set(&level, "Resized", "size_m.x", 3)]), "Resized").size_m.x, 3.0);
    }
}

#[test]
fn duplicates_and_pasted_copies_are_whole() {
    let level = frozen();
    let originals: Vec<EntityUuid> = blocks(&level).into_iter().map(EntityRef::uuid).collect();
    let (pasted, _) = paste(&copy(&level, originals.clone()).unwrap().unwrap()).unwrap();
    for edits in [vec![Edit::DuplicateTogether(originals.clone())], pasted] {
        let doubled = after(&level, edits);
        assert_eq!(texts(blocks(&doubled).split_off(originals.len())), texts(blocks(&level)));
    }
}

#[test]
fn a_prefab_holds_them_whole_and_a_revert_brings_back_all_of_a_shape() {
    let folder = tempfile::tempdir().unwrap();
    let mut library = Library::new(&Project::create(folder.path().join("Yard")).unwrap());
    let level = frozen();
    let all: Vec<EntityUuid> = blocks(&level).into_iter().map(EntityRef::uuid).collect();
    let path = "Content/Prefabs/All.jarvigprefab";
    prefab::create(&level, &all, &mut library, path).unwrap();
    let empty = LevelDocument::new("Other");
    let (edits, root) = prefab::place(&empty, &library.load(path).unwrap(), Placement::default()).unwrap();
    let placed = after(&empty, edits);
    assert_eq!(texts(blocks(&placed)), texts(blocks(&level)));
    assert_eq!(prefab::overrides(placed.entity(root).unwrap()), []);

    let plain = Edit::SetComponent(id(&placed, "Dented"), block(&placed, "Dented").to_plain().into());
    let changes = [set(&placed, "Untouched", "size_m.y", 3), set(&placed, "Untouched", "bevel_m", 0.1), plain];
    let changed = after(&placed, changes);
    let mut overrides = prefab::overrides(changed.entity(root).unwrap());
    overrides.dedup_by_key(|it| it.entity);
    let reverted = after(&changed, prefab::revert(changed.entity(root).unwrap(), &overrides).unwrap());
    assert_eq!(texts(blocks(&reverted)), texts(blocks(&level)));
}

#[test]
fn the_journal_keeps_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Yard.jarviglevel");
    std::fs::write(&path, FROZEN).unwrap();
    let mut session = Session::new(Level::open(&path).unwrap());
    let level = frozen();
    let renames = blocks(&level).into_iter().map(|entity| Edit::Rename(entity.uuid(), "Renamed".into()));
    session.world_mut().apply("", renames).unwrap();
    session.poll(Instant::now() + Duration::from_secs(2));
    session.wait();
    drop(session);
    let restored = Recovery::find(&folder.path().join("Saved"))[0].restore().unwrap();
    assert_eq!(restored.world().named("Renamed").count(), blocks(&level).len());
    assert_eq!(texts(blocks(restored.world())), texts(blocks(&level)));
}

#[test]
fn a_saved_game_keeps_what_a_game_did_to_them() {
    let level = frozen();
    let mut world = level.instantiate();
    world.update(id(&level, "Untouched"), |block: &mut ParametricBlock| block.size_m.x = 3.0).unwrap();
    world.update(id(&level, "Bench"), |block: &mut ParametricBlock| block.materials[0].roughness = 0.5).unwrap();
    assert!(world.update(id(&level, "Bench"), |block: &mut ParametricBlock| block.size_m.x = 3.0).is_err());
    let restored = SavedGame::parse(&world.to_saved_game().to_bytes()).unwrap().restore(&level).unwrap();
    assert_eq!(texts(blocks(&restored)), texts(blocks(&world)));
    assert_eq!(saved(entity(&restored, "Untouched"))["seed_size_m"], json!([3, 1, 1]));
}
