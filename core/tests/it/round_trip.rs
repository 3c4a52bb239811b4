//! Reading and writing lose nothing, however the text is spelled.

use std::path::Path;

use jarvig_core::component::{ComponentKind, MeshRenderer, ParametricBlock, Transform};
use jarvig_core::internal::game_types::ComponentTypes;
use jarvig_core::internal::project::{DefaultPawn, ProjectFile, ProjectSettings, ViewportPose};
use jarvig_core::serde_json::{self, Value};
use jarvig_core::{Catalog, Edit, Entity, Level, LevelDocument, SceneWorld};
use proptest::prelude::*;

use crate::generate;

pub fn text_of(level: &LevelDocument) -> String {
    String::from_utf8(level.to_bytes()).unwrap()
}

proptest! {
    #![proptest_config(generate::config(200))]

    #[test]
    fn any_document_survives_a_round_trip(level in generate::level()) {
        let bytes = level.to_bytes();
        let read = LevelDocument::parse(&bytes).unwrap();
        prop_assert_eq!(&read, &level);
        prop_assert!(read.to_bytes() == bytes);
        prop_assert!(SceneWorld::from_document(&read).to_document().to_bytes() == bytes);
    }

    #[test]
    fn numbers_keep_every_bit_and_have_no_exponent(wide in any::<f64>(), narrow in any::<f32>()) {
        let mut renderer = MeshRenderer::default();
        renderer.material.metallic = narrow;
        let entity = Entity::new("N").with(Transform::at([wide, 0.0, 0.0].into())).with(renderer);
        let mut world = SceneWorld::new_session();
        let uuid = world.apply("", [Edit::Create(entity)]).unwrap()[0];

        let text = text_of(&world.to_document());
        // Rust's own formatting is shortest and has no exponent. Of two equally near digits it may pick the other.
        let written = text.split("\"metallic\": ").nth(1).unwrap().split(',').next().unwrap();
        prop_assert_eq!(written.len(), (narrow + 0.0).to_string().len());
        let read = LevelDocument::parse(text.as_bytes()).unwrap();
        let entity = read.entity(uuid).unwrap();
        prop_assert_eq!(entity.get::<Transform>().unwrap().translation.x.to_bits(), (wide + 0.0).to_bits());
        prop_assert_eq!(entity.get::<MeshRenderer>().unwrap().material.metallic.to_bits(), (narrow + 0.0).to_bits());
    }
}

#[test]
fn every_spelling_gives_the_clean_file() {
    let clean = text_of(&LevelDocument::lit("Hof \u{1F332} / 庭"));
    let tree: Value = serde_json::from_str(&clean).unwrap();
    let mut sorted = tree.clone();
    sorted.sort_all_objects();
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect();
    let uuid = tree["level_uuid"].as_str().unwrap();
    let spellings: [(&str, Vec<u8>); 10] = [
        ("byte-order mark", format!("\u{feff}{clean}").into()),
        ("CRLF and tabs", clean.replace('\n', "\r\n").replace("  ", "\t").into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("minified", tree.to_string().into()),
        ("sorted keys", sorted.to_string().into()),
        ("1.0 for 1", clean.replace(": 1,", ": 1.0,").replace(": 64", ": 64.00").into()),
        ("exponents", clean.replace(": 40", ": 4E+1").replace(": 0.2,", ": 2e-1,").replace(" 0,", " -0e0,").into()),
        ("escapes", clean.replace("\u{1F332} /", r"\ud83c\uDF32 \/").replace("\"uuid", "\"\\u0075uid").into()),
        ("upper-case UUID", clean.replace(uuid, &uuid.to_uppercase()).into()),
    ];
    for (name, bytes) in spellings {
        assert_ne!(bytes, clean.as_bytes(), "{name}");
        let (level, warnings) = LevelDocument::parse_with_warnings(&bytes).unwrap();
        assert_eq!(text_of(&level), clean, "{name}");
        assert!(warnings.is_empty(), "{name}");
    }
}

#[test]
fn unknown_keys_stay_in_place_through_edits_with_one_warning_for_each_kind() {
    let text = text_of(&LevelDocument::lit("Yard"))
        .replace("\n  \"name\"", "\n  \"author\": \"A\",\n  \"name\"")
        .replace("\n          \"scale\"", "\n          \"pivot\": 18446744073709551617,\n          \"scale\"")
        .replace("\n            \"metallic\"", "\n            \"coat\": {},\n            \"metallic\"")
        .replace("  ]\n}\n", "  ],\n  \"bookmarks\": {\n    \"views\": []\n  }\n}\n");
    let (level, warnings) = LevelDocument::parse_with_warnings(text.as_bytes()).unwrap();
    assert_eq!(warnings.len(), 4, "{warnings}");

    let mut world = SceneWorld::from_document(&level);
    let ground = world.named("Ground").next().unwrap().uuid();
    let edits = [
        Edit::set_field(ground, ComponentKind::MeshRenderer, "material.metallic", 0.5),
        Edit::RenameLevel("Hof".into()),
    ];
    world.apply("", edits).unwrap();
    assert_eq!(
        text_of(&world.to_document()),
        text.replace("\"metallic\": 0,", "\"metallic\": 0.5,").replace("Yard", "Hof")
    );
}

#[test]
fn the_version_is_kept_and_raised_only_while_content_needs_it() {
    let text = text_of(&LevelDocument::new("Old")).replace("\"format_version\": 1", "\"format_version\": 4");
    let mut world = SceneWorld::from_document(&LevelDocument::parse(text.as_bytes()).unwrap());
    assert_eq!(text_of(&world.to_document()), text);
    world.apply("", [Edit::Create(Entity::new("Block").with(ParametricBlock::default()))]).unwrap();
    assert!(text_of(&world.to_document()).contains("\"format_version\": 6"));
    world.undo();
    assert_eq!(text_of(&world.to_document()), text);
}

/// These files stand for what users have stored. They are never regenerated.
#[test]
fn the_frozen_file_of_each_format_version_comes_back_byte_for_byte() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen");
    let stored = |path: &str| std::fs::read(folder.join(path)).unwrap();
    for version in [1, 2, 3, 4, 5, 6, 101] {
        let path = format!("Content/Levels/Version{version}.jarviglevel");
        let level = Level::open(folder.join(&path)).unwrap();
        assert!(!level.problems.has_errors(), "{}", level.problems);
        assert_eq!(level.document.format_version(), version);
        assert!(level.document.to_bytes() == stored(&path), "{path}");
        for &kind in ComponentKind::ALL.iter().chain(&[ComponentKind::Game]) {
            assert_eq!(level.document.entities().any(|it| it.has(kind)), kind.since_version() <= version, "{kind}");
        }
    }
    let project = stored("Frozen.jarvigproject");
    assert_eq!(ProjectFile::parse(&project).unwrap().0.to_bytes(), project);
    let catalog = stored("Content/Assets/catalog.jarvigassets");
    assert_eq!(Catalog::parse(&catalog).unwrap().0.to_bytes(), catalog);
    let catalog = stored("version101.jarvigassets");
    let (with_pieces, warnings) = Catalog::parse(&catalog).unwrap();
    assert_eq!((with_pieces.to_bytes(), with_pieces.models().count(), warnings.len()), (catalog, 1, 0));
    let settings = stored("Config/Project.jarvigsettings");
    assert_eq!(ProjectSettings::parse(&settings).unwrap().0.to_bytes(), settings);
    let settings = stored("version101.jarvigsettings");
    let (walking, _) = ProjectSettings::parse(&settings).unwrap();
    assert_eq!((walking.to_bytes(), walking.pawn(), walking.views_pawn()), (settings, DefaultPawn::Walk, true));
    let types = stored("Config/Components.jarvigtypes");
    assert_eq!(ComponentTypes::parse(&types).unwrap().0.to_bytes().unwrap(), types);
    let view = ViewportPose::parse(&stored("viewport.json")).unwrap();
    assert_eq!((view.position.to_array(), view.yaw, view.pitch), ([1.5, 2.0, 6.0], 0.25, -0.125));
    assert_eq!(ViewportPose::parse(&view.to_bytes()), Some(view));
}

/// A large level is written in runs, on several threads, and deleting can leave any of the runs empty.
#[test]
fn a_large_level_is_written_whole_whichever_part_of_it_is_deleted() {
    let frame = LevelDocument::new("Large");
    let entities: Vec<Entity> = (0..9000).map(|number| Entity::new(number.to_string())).collect();
    for (deleted, settings_at) in [(0..0, 0), (0..6000, 9000), (3000..9000, 0)] {
        let mut all = entities.clone();
        all.insert(settings_at, frame.entities().next().unwrap().to_entity());
        let mut world = SceneWorld::from_document(&LevelDocument::assemble(frame.header_as_saved(), all).unwrap());
        world.apply("", entities[deleted].iter().map(|entity| Edit::Delete(entity.uuid))).unwrap();

        let text = text_of(&world.to_document());
        assert_eq!(LevelDocument::parse(text.as_bytes()).unwrap(), world.to_document());
        assert!(!text.contains("}\n    ,") && text.matches("\n    },\n    {\n").count() == world.entity_count() - 1);
    }
}
