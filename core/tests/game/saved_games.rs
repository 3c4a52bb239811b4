//! Saving a running world, and restoring it.

use std::fs;
use std::path::{Path, PathBuf};

use jarvig_core::component::{ComponentKind, GameData, MeshRenderer, Transform};
use jarvig_core::*;
use proptest::prelude::*;

use crate::components::find;
use crate::fixtures::*;
use crate::fuzz_check;
use crate::wishes::wishes;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn through_a_file(world: &RuntimeWorld, level: &LevelDocument) -> Result<RuntimeWorld, Problems> {
    SavedGame::parse(&world.to_saved_game().to_bytes())?.restore(level)
}

fn edited(level: &LevelDocument, edits: impl IntoIterator<Item = Edit>) -> LevelDocument {
    let mut world = SceneWorld::from_document(level);
    world.apply("Patch", edits).unwrap();
    world.to_document()
}

/// A game in which one thing of each kind has happened.
fn played(level: &LevelDocument) -> RuntimeWorld {
    let mut world = level.instantiate_with_seed(u64::MAX);
    let [tower, door, coin, chest, sun] = ["Tower", "Door", "Coin", "Chest", "Sun"].map(|name| find(level, name));
    world.update(coin, |it: &mut Coin| it.value = 50).unwrap();
    world.update(tower, |it: &mut Transform| it.translation.y = 3.0).unwrap();
    world.destroy(sun).unwrap();
    let key = world.new_entity("Key").child_of(chest).with(Switch { door: door.into(), others: Vec::new() });
    let dim = Edit::set_field(level.settings().entity, ComponentKind::WorldSettings, "intensity", 0.1);
    let carry = Edit::Reparent(door, Some(key.uuid));
    world.apply([Edit::Create(key), carry, Edit::Rename(door, "Plank".into()), dim]).unwrap();
    world.remove_component::<Tag>(door).unwrap();
    world.insert(door, Coin::default()).unwrap();
    world.rng().u64();
    world.finish_step();
    world
}

fn sorted(mut entity: Entity) -> Entity {
    entity.components.sort_by(|a, b| a.type_name().cmp(b.type_name()));
    entity
}

proptest! {
    #[test]
    fn any_game_comes_back_and_can_be_saved_again(rounds in [wishes(), wishes()], seed: u64) {
        let level = castle();
        let mut world = level.instantiate_with_seed(seed);
        for wishes in rounds {
            for wish in wishes {
                wish.act(&mut world).ok();
            }
            let mut restored = through_a_file(&world, &level).unwrap();
            prop_assert_eq!(restored.entity_count(), world.entity_count());
            for entity in world.entities() {
                let twin = restored.entity(entity.uuid()).unwrap();
                prop_assert_eq!(sorted(twin.to_entity()), sorted(entity.to_entity()));
                prop_assert_eq!(twin.pose(), entity.pose());
                prop_assert!(twin.children().map(EntityRef::uuid).eq(entity.children().map(EntityRef::uuid)));
            }
            prop_assert_eq!((restored.name(), restored.settings()), (world.name(), world.settings()));
            prop_assert_eq!((restored.tick(), restored.state_hash()), (world.tick(), world.state_hash()));
            prop_assert_eq!(restored.rng().u64(), world.rng().u64());
            prop_assert_eq!(restored.new_entity("Next").uuid, world.new_entity("Next").uuid);
            prop_assert!(restored.is_restored());
            world = restored;
        }
    }
}

#[test]
fn a_child_outlives_a_parent_that_was_destroyed_and_spawned_again() {
    let level = castle();
    let [tower, door] = ["Tower", "Door"].map(|name| find(&level, name));
    let mut world = level.instantiate();
    let again = Edit::Create(level.entity(tower).unwrap().to_entity());
    world.apply([Edit::Reparent(door, None), Edit::Delete(tower), again, Edit::Reparent(door, Some(tower))]).unwrap();
    assert_eq!(through_a_file(&world, &level).unwrap().state_hash(), world.state_hash());
}

#[test]
fn it_holds_only_the_difference_and_is_no_level() {
    let level = castle();
    let bytes = played(&level).to_saved_game().to_bytes();
    let text = String::from_utf8_lossy(&bytes);
    assert!(!text.contains("Ground") && !text.contains("Lever") && !text.contains("MeshRenderer"), "{text}");
    assert!(LevelDocument::parse(&bytes).unwrap_err()[0].message.contains("not a JARVIG level"));
    assert!(SavedGame::parse(&level.to_bytes()).unwrap_err()[0].message.contains("not a JARVIG saved game"));
}

#[test]
fn what_the_game_left_alone_follows_a_patched_level() {
    let level = castle();
    let [tower, coin, sun] = ["Tower", "Coin", "Sun"].map(|name| find(&level, name));
    let patched = edited(
        &level,
        [
            Edit::set_field(tower, ComponentKind::Transform, "scale.x", 2),
            Edit::set_field(tower, ComponentKind::MeshRenderer, "visible", false),
            Edit::SetComponent(coin, Coin { value: 1, spin: 0.0 }.into()),
            Edit::Delete(sun),
            Edit::Create(Entity::new("Bridge")),
        ],
    );
    let world = through_a_file(&played(&level), &patched).unwrap();
    let tower = world.entity(tower).unwrap();
    assert_eq!((tower.pose().position.y, tower.scale().x), (3.0, 2.0));
    assert!(!tower.get::<MeshRenderer>().unwrap().visible);
    assert_eq!(world.entity(coin).unwrap().get(), Some(&Coin { value: 50, spin: 0.0 }));
    assert_eq!(world.named("Bridge").count(), 1);
}

#[test]
fn nested_and_omitted_fields_follow_a_patch_one_by_one() {
    let [tower, chest] = ["Tower", "Chest"].map(|name| find(&castle(), name));
    let with_loot = |r#type| {
        Edit::SetComponent(chest, Chest { best: Some(Loot { r#type, ..Loot::default() }), ..Chest::default() }.into())
    };
    let hazard = GameData::new("design.Hazard").unwrap();
    let level = edited(&castle(), [with_loot(Metal::Copper)]);
    let mut world = level.instantiate();
    world.update(chest, |it: &mut Chest| it.best.as_mut().unwrap().count = 4).unwrap();
    world.update(tower, |it: &mut MeshRenderer| it.material.roughness = 0.25).unwrap();
    world.insert(chest, hazard.with_field("damage", 7).unwrap()).unwrap();

    let gild = Edit::set_field(tower, ComponentKind::MeshRenderer, "material.metallic", 1);
    let patched = edited(&level, [with_loot(Metal::Gold), gild, Edit::SetComponent(chest, hazard.into())]);
    let world = through_a_file(&world, &patched).unwrap();
    let chest = world.entity(chest).unwrap();
    assert_eq!(chest.get::<Chest>().unwrap().best, Some(Loot { r#type: Metal::Gold, count: 4, ..Loot::default() }));
    assert_eq!(chest.game_data("design.Hazard").unwrap().field("damage"), Some(7.into()));
    let material = &world.entity(tower).unwrap().get::<MeshRenderer>().unwrap().material;
    assert_eq!((material.metallic, material.roughness), (1.0, 0.25));
}

#[test]
fn one_that_no_longer_fits_is_refused_with_the_reason() {
    let level = castle();
    let [door, coin, chest] = ["Door", "Coin", "Chest"].map(|name| find(&level, name));
    let world = played(&level);
    for (other, reason) in [
        (LevelDocument::lit("Cellar"), "saved in the level \"Castle\""),
        (edited(&level, [Edit::Delete(coin)]), "is not in it"),
        (edited(&level, [Edit::RemoveGameComponent(coin, "test.Coin".into())]), "\"Coin\" has no test.Coin"),
        (edited(&level, [Edit::Delete(chest)]), "\"Key\": its parent"),
        (edited(&level, [Edit::Reparent(chest, Some(door))]), "would form a cycle"),
        (edited(&level, [Edit::Reparent(coin, Some(find(&level, "Sun")))]), "\"Coin\" is now below"),
    ] {
        let problems = through_a_file(&world, &other).expect_err(reason);
        assert!(problems[0].message.contains(reason), "{problems}");
    }
}

#[test]
fn a_field_may_have_been_renamed_or_narrowed_since() {
    let level = castle();
    let text = String::from_utf8(played(&level).to_saved_game().to_bytes()).unwrap();
    let restore = |from, to| {
        assert!(text.contains(from));
        SavedGame::parse(text.replace(from, to).as_bytes()).unwrap().restore(&level)
    };
    let world = restore(r#""field": "value""#, r#""field": "worth""#).unwrap();
    assert_eq!(world.entity(find(&level, "Coin")).unwrap().get::<Coin>().unwrap().value, 50);
    let problems = restore(r#""value": 50"#, r#""value": 500"#).unwrap_err();
    assert!(problems[0].message.contains("must be from 1 to 100"), "{problems}");
}

#[test]
fn slots_are_files_in_their_folder_and_nowhere_else() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = SaveFolder::at(scratch.path().join("saves"));
    let saved = played(&castle()).to_saved_game();
    assert_eq!(folder.slots().unwrap(), [""; 0]);
    for slot in ["Quick Save", "quick save", "con", "庭"] {
        folder.write(slot, &saved).unwrap();
    }
    for slot in ["", "../up", "a/b", "a\\b", "a.b", "a\nb", &"x".repeat(101)] {
        assert!(folder.write(slot, &saved).unwrap_err()[0].message.contains("cannot be called"), "{slot}");
    }
    assert_eq!(folder.slots().unwrap(), ["con", "quick save", "庭"]);
    assert_eq!(folder.read("QUICK SAVE").unwrap().to_bytes(), saved.to_bytes());
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);

    let path = folder.path().join("slot-con.jarvigsave");
    fs::write(&path, &saved.to_bytes()[..300]).unwrap();
    let problems = folder.read("con").unwrap_err();
    assert!(problems[0].file.as_ref() == Some(&path) && problems[0].place.is_some(), "{problems}");
    fs::File::create(&path).unwrap().set_len(limits::SAVED_GAME_BYTES + 1).unwrap();
    assert!(folder.read("con").unwrap_err()[0].message.contains("larger than the limit"));
    for _ in 0..2 {
        folder.delete("con").unwrap();
    }
    assert_eq!(folder.slots().unwrap(), ["quick save", "庭"]);
}

#[test]
fn the_frozen_saved_game_restores() {
    let bytes = fs::read(repository("core/tests/frozen/version1.jarvigsave")).unwrap();
    let level = castle();
    let saved = SavedGame::parse(&bytes).unwrap();
    assert!(saved.to_bytes() == bytes);
    assert_eq!((saved.level_name(), saved.tick()), ("Castle", 1));
    let world = saved.restore(&level).unwrap();
    let plank = world.entity(find(&level, "Door")).unwrap();
    assert_eq!((plank.name(), plank.parent().unwrap().name()), ("Plank", "Key"));
    assert_eq!(plank.type_names().collect::<Vec<_>>(), ["Transform", "test.Coin"]);
    assert_eq!((world.seed(), world.settings().intensity, world.named("Sun").count()), (u64::MAX, 0.1, 0));
    assert_eq!(world.entity(find(&level, "Coin")).unwrap().get::<Coin>().unwrap().value, 50);
}

#[test]
fn the_fuzzers_seeds_and_findings_replay() {
    let inputs = |folder| fs::read_dir(repository(folder)).into_iter().flatten().map(|entry| entry.unwrap().path());
    let check = |path: &PathBuf| fuzz_check::saved_game(&fs::read(path).unwrap());
    assert!(inputs("fuzz/seeds/saved_game").count() > 0);
    assert_eq!(inputs("fuzz/seeds/saved_game").find(|seed| !check(seed)), None);
    for finding in inputs("fuzz/findings/saved_game") {
        check(&finding);
    }
}
