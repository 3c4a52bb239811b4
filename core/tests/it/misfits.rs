//! A release kept `organization`, `materials` and `face_materials` as unknown keys, so a level may hold anything there.

use std::time::{Duration, Instant};

use jarvig_core::component::{Cutter, Face, Material, ParametricBlock};
use jarvig_core::internal::arrange::set_face_material;
use jarvig_core::internal::merge::{Choices, merge_levels};
use jarvig_core::internal::session::{Recovery, Session};
use jarvig_core::{Edit, Entity, EntityRef, Level, LevelDocument, Scene, SceneWorld};

const STUDIO: &str = r#""organization":"Acme","#;
const WOOD: &str = r#""face_materials":{"top":"oak"},"mine":1,"materials":["oak"],"#;

/// A level with one block. These keys come before the level's `name`, and before the block's `size_m`.
fn text_with(level_keys: &str, block_keys: &str) -> String {
    let wall = Entity::new("Wall").with(ParametricBlock::default());
    compact(&after(&LevelDocument::new("Yard"), [Edit::Create(wall)]))
        .replace(r#""name":"Yard""#, &format!(r#"{level_keys}"name":"Yard""#))
        .replace(r#""size_m""#, &format!(r#"{block_keys}"size_m""#))
}

fn parse(text: &str) -> LevelDocument {
    LevelDocument::parse(text.as_bytes()).unwrap()
}

/// The level's text without white space, except inside strings.
fn compact(level: &LevelDocument) -> String {
    String::from_utf8(level.to_bytes()).unwrap().lines().map(|line| line.trim().replace("\": ", "\":")).collect()
}

/// The level after these edits, a save and a load.
fn after(level: &LevelDocument, edits: impl IntoIterator<Item = Edit>) -> LevelDocument {
    let mut world = SceneWorld::from_document(level);
    world.apply("", edits).unwrap();
    LevelDocument::parse(&world.to_document().to_bytes()).unwrap()
}

fn wall(scene: &Scene) -> EntityRef<'_> {
    scene.entities().find(|entity| entity.get::<ParametricBlock>().is_some()).unwrap()
}

fn lock_and_paint(scene: &Scene, on: bool) -> [Edit; 2] {
    let paint = set_face_material(wall(scene), Face::Top, on.then(|| Material::texture_set("Moss"))).unwrap();
    [Edit::SetLocked(vec![wall(scene).uuid()], on), paint]
}

fn is_locked_and_painted(scene: &Scene) -> bool {
    wall(scene).is_locked() && wall(scene).get::<ParametricBlock>().unwrap().own_material_on(Face::Top).is_some()
}

#[test]
fn every_mix_of_such_keys_comes_back_in_its_place() {
    let level_keys = [
        "",
        STUDIO,
        r#""a":1,"organization":{"folders":[],"locked":[]},"b":2,"#,
        r#""organization":{},"organization (set aside)":1,"organization (empty)":2,"#,
        r#""organization (set aside)":1,"organization (set aside) (set aside)":2,"#,
        r#""organization (set aside)":1,"organization":{"folders":[]},"#,
    ];
    let block_keys = ["", WOOD, r#""face_materials":[],"materials":[],"#, r#""materials":[{"name":"oak","kg":2}],"#];
    for text in level_keys.iter().flat_map(|level| block_keys.map(|block| text_with(level, block))) {
        assert_eq!(compact(&parse(&text)), text);
    }
}

#[test]
fn a_value_moves_aside_while_its_key_is_needed_and_then_moves_back() {
    let text = text_with(STUDIO, WOOD);
    let level = parse(&text);
    let in_use = after(&level, lock_and_paint(&level, true));
    assert!(is_locked_and_painted(&in_use));
    for kept in [
        r#""organization (set aside)":"Acme""#,
        r#""face_materials (set aside)":{"top":"oak"},"mine":1,"materials (set aside)":["oak"]"#,
    ] {
        assert!(compact(&in_use).contains(kept), "{}", compact(&in_use));
    }
    assert_eq!(compact(&after(&in_use, lock_and_paint(&in_use, false))), text);

    let raised = after(&level, [Edit::AddComponent(wall(&level).uuid(), Cutter::default().into())]);
    assert!(raised.format_version() == 101 && compact(&raised).contains(STUDIO) && compact(&raised).contains(WOOD));
}

#[test]
fn an_empty_value_gives_no_warning_and_makes_way() {
    let text = text_with(r#""organization":{"folders":[]},"#, r#""materials":[],"face_materials":[],"#);
    let (level, warnings) = LevelDocument::parse_with_warnings(text.as_bytes()).unwrap();
    assert!(warnings.is_empty(), "{warnings}");
    let in_use = after(&level, lock_and_paint(&level, true));
    assert!(is_locked_and_painted(&in_use) && !compact(&in_use).contains('('), "{}", compact(&in_use));
}

#[test]
fn a_merge_keeps_the_values_and_merges_changes_to_them() {
    let text = text_with(STUDIO, WOOD);
    let base = parse(&text);
    let changed = text.replace("Acme", "Apex").replace(r#"["oak"]"#, r#"["elm"]"#);
    let merge = |ours: &LevelDocument| {
        let merged = merge_levels(Some(&base), ours, &parse(&changed), &Choices::default()).unwrap();
        assert!(merged.conflicts.is_empty());
        merged.result
    };
    let renamed = merge(&after(&base, [Edit::Rename(wall(&base).uuid(), "Fence".into())]));
    assert_eq!(compact(&renamed), changed.replace("\"Wall\"", "\"Fence\""));

    let in_use = merge(&after(&base, lock_and_paint(&base, true)));
    assert!(is_locked_and_painted(&in_use));
    assert_eq!(compact(&after(&in_use, lock_and_paint(&in_use, false))), changed);
}

#[test]
fn the_journal_keeps_the_values() {
    for in_use in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("Yard.jarviglevel");
        std::fs::write(&path, text_with(STUDIO, WOOD)).unwrap();
        let mut session = Session::new(Level::open(&path).unwrap());
        let renames = [Edit::RenameLevel("Court".into()), Edit::Rename(wall(session.world()).uuid(), "Fence".into())];
        let edits = lock_and_paint(session.world(), in_use).into_iter().chain(renames);
        session.world_mut().apply("", edits).unwrap();
        session.poll(Instant::now() + Duration::from_secs(2));
        session.wait();
        let expected = compact(&session.world().to_document());
        drop(session);
        let restored = Recovery::find(&folder.path().join("Saved"))[0].restore().unwrap();
        assert_eq!(compact(&restored.world().to_document()), expected);
        assert!(expected.contains("Acme") && expected.contains(r#"["oak"]"#));
    }
}
