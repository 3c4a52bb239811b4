//! Reading in chunks, the fast paths and streaming change nothing but the time and the memory.

use jarvig_core::component::Terrain;
use jarvig_core::internal::document::{Reading, parse_by};
use jarvig_core::internal::save::{Content, Fingerprint, Pieces, SaveRequest, Sink};
use jarvig_core::serde_json::{self, Value};
use jarvig_core::{Edit, Entity, LevelDocument, LevelFile, Problems, SaveError, SaveStep, SceneWorld};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::files::contents;
use crate::generate;
use crate::round_trip::text_of;

/// Valid entities where none belong, for a chunk to start at by mistake.
const DECOYS: &str = r#""decoys": [[{"uuid": "16fb899a-80b8-4d0b-a9eb-1589d0a0fb57", "name": "{", "components": []},
    {"components": [], "name": "},{\"uuid\": 庭", "uuid": "7770b685-6eaf-4b28-95d7-4f1b52d8d456"}]], "#;

/// What is put into a text, or in the place of a part of it.
#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "", " ", "\n", ",", "\"", "\\", "{", "}", "[", "]", "0", "-", ".5", "e9", "e99", "null", "true", "2", "-1", "\"\"",
    "[]", "{}", "庭", "\"name\": \"Twice\", ", "\"extra\": 1, ", "\"mapping\": \"world\", ", "\"materials\": 7, ", DECOYS,
];

#[derive(Clone, Debug)]
enum Change {
    Anywhere { at: Index, removed: usize },
    BeforeKey(Index),
    BeforeEachName,
    Value(Index),
    DropLine(Index),
    CutOff(Index),
}

fn change() -> impl Strategy<Value = (Change, &'static str)> {
    let any_scrap = || prop::sample::select(SCRAPS);
    let member = || prop::sample::select(&SCRAPS[SCRAPS.len() - 5..]);
    prop_oneof![
        2 => ((any::<Index>(), 0..3_usize).prop_map(|(at, removed)| Change::Anywhere { at, removed }), any_scrap()),
        4 => (any::<Index>().prop_map(Change::BeforeKey), member()),
        2 => (Just(Change::BeforeEachName), member()),
        6 => (any::<Index>().prop_map(Change::Value), prop::sample::select(&SCRAPS[15..22])),
        2 => (any::<Index>().prop_map(Change::DropLine), Just("")),
        1 => (any::<Index>().prop_map(Change::CutOff), Just("")),
    ]
}

fn changed(mut text: String, (change, scrap): &(Change, &str)) -> String {
    let one_of = |pattern: &str, which: &Index| {
        let places: Vec<usize> = text.match_indices(pattern).map(|(at, _)| at).collect();
        if places.is_empty() { 0 } else { *which.get(&places) }
    };
    let anywhere = |at: &Index| text.floor_char_boundary(at.index(text.len() + 1));
    let up_to = |start: usize, ends: &[char]| start..text[start..].find(ends).map_or(start, |length| start + length);
    let range = match change {
        Change::BeforeEachName => return text.replace("\"name\":", &format!("{scrap}\"name\":")),
        Change::Anywhere { at, removed } => anywhere(at)..text.ceil_char_boundary(anywhere(at) + removed),
        Change::BeforeKey(which) => {
            let key = text[..one_of("\":", which)].rfind('"').unwrap_or(0);
            key..key
        }
        Change::Value(which) => up_to(text.ceil_char_boundary(one_of("\":", which) + 2), &[',', '\n', '}']),
        Change::DropLine(which) => up_to(text.ceil_char_boundary(one_of("\n", which) + 1), &['\n']),
        Change::CutOff(at) => anywhere(at)..text.len(),
    };
    text.replace_range(range, scrap);
    text
}

fn respelled(text: String, spelling: u8) -> String {
    let mut tree: Value = serde_json::from_str(&text).unwrap();
    match spelling {
        0 => tree.to_string(),
        1 => {
            tree.sort_all_objects();
            format!("{tree:#}")
        }
        2 => text.replace('\n', "\r\n").replace("  ", "\t"),
        3 => text.replace("  ", "    "),
        _ => text,
    }
}

/// The level, its text and the warnings, or else the errors.
fn outcome(reading: Reading, text: &str) -> Result<(LevelDocument, String, Problems), Problems> {
    parse_by(reading, text.as_bytes()).map(|(level, warnings)| (level.clone(), text_of(&level), warnings))
}

proptest! {
    #![proptest_config(generate::config(300))]

    #[test]
    fn any_text_reads_the_same_in_any_chunks(
        level in generate::level(),
        spelling in 0..8_u8,
        changes in prop::collection::vec(change(), 0..4),
        lengths in [1..400_usize, 400..2000, 2000..8000],
        threads in 1..4_usize,
    ) {
        let text = changes.iter().fold(respelled(text_of(&level), spelling), changed);
        let expected = outcome(Reading::Thorough, &text);
        let in_chunks = lengths.map(|bytes| Reading::InChunks { bytes, threads });
        for reading in in_chunks.into_iter().chain([Reading::Fastest]) {
            prop_assert_eq!(&outcome(reading, &text), &expected, "{:?} of {}", reading, text);
        }
    }
}

proptest! {
    #![proptest_config(generate::config(60))]

    /// An unknown key keeps its entity off the writer's fast path.
    #[test]
    fn any_entity_is_written_the_same_with_and_without_the_fast_path(level in generate::level()) {
        let plain = text_of(&level);
        let marked = plain.replace("\n      \"components\":", "\n      \"mark\": 1,\n      \"components\":");
        prop_assert_ne!(&marked, &plain);
        prop_assert_eq!(text_of(&LevelDocument::parse(marked.as_bytes()).unwrap()), marked);
    }
}

#[test]
fn a_chunk_may_start_at_any_byte_of_strings_and_nested_arrays() {
    let mut world = SceneWorld::new_session();
    world.apply("", ["{", "},{\"uuid\":", "庭"].map(|name| Edit::Create(Entity::new(name)))).unwrap();
    let compact = respelled(text_of(&world.to_document()), 0);
    let text = compact.replace("\"components\":", &format!("{DECOYS}\"components\":"));
    let expected = outcome(Reading::Thorough, &text);
    assert_eq!(expected.as_ref().unwrap().2.len(), 1, "the unknown key gets one warning");
    for bytes in 100..text.len() / 2 {
        assert_eq!(outcome(Reading::InChunks { bytes, threads: 1 }, &text), expected, "in chunks of {bytes}");
    }
}

#[test]
fn a_large_level_is_saved_in_short_pieces_and_its_last_version_is_never_read_whole() {
    let terrain = Terrain::flat([300, 300], 1.0);
    let hills = (0..14).map(|_| Entity::new("Hill").with(terrain.clone()));
    let mut world = SceneWorld::new_session();
    let created = world.apply("", hills.chain((0..8400).map(|_| Entity::new("Post"))).map(Edit::Create)).unwrap();
    let first = world.to_document();
    // This leaves whole batches empty.
    world.apply("", created[200..900].iter().copied().map(Edit::Delete)).unwrap();
    let second = world.to_document();

    let folder = tempfile::tempdir().unwrap();
    let mut file = LevelFile::new(folder.path().join("Hills.jarviglevel"));
    file.save(&first).unwrap();
    let first_text = std::fs::read(file.path()).unwrap();
    let mut lengths = Vec::new();
    let run = |request: SaveRequest| {
        let note_length = &mut |piece: &[u8]| {
            lengths.push(piece.len());
            Ok(())
        };
        request.content.write(note_length).unwrap();
        SaveRequest { validate: &|_| panic!("a whole text was read"), ..request }.run()
    };
    file.save_with(&second, file.expected(), run).unwrap();

    assert!(lengths.iter().sum::<usize>() > 9 << 20 && lengths.iter().all(|&length| length < 3 << 20), "{lengths:?}");
    assert!(LevelDocument::open(file.path()).unwrap() == second);
    assert!(std::fs::read(file.saved_paths().backup()).unwrap() == first_text);
    assert!(!file.changed_on_disk());
}

#[test]
fn text_that_is_not_the_one_checked_is_not_saved() {
    struct Fickle;

    impl Pieces for Fickle {
        fn validate(&self) -> Result<(), Problems> {
            Ok(())
        }

        fn fingerprint(&self) -> Fingerprint {
            Fingerprint::of(b"checked")
        }

        fn write(&self, sink: Sink) -> std::io::Result<()> {
            sink(b"written")
        }
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Yard.jarviglevel");
    std::fs::write(&path, "old").unwrap();
    let before = contents(folder.path());
    let outcome = SaveRequest::of(&path, Content::Pieces(&Fickle)).run();
    assert!(matches!(outcome, Err(SaveError::Disk { step: SaveStep::Write, .. })), "{outcome:?}");
    assert_eq!(contents(folder.path()), before);
}
