//! What the fuzzer of saved games checks. `fuzz/` compiles this file too, so a finding replays here exactly.

use std::sync::LazyLock;

use jarvig_core::{LevelDocument, SavedGame};

use crate::fixtures::castle;

/// Says whether the input was a saved game that fits the castle.
pub fn saved_game(bytes: &[u8]) -> bool {
    static CASTLE: LazyLock<LevelDocument> = LazyLock::new(castle);
    let restored = SavedGame::parse(bytes).and_then(|saved| {
        assert_eq!(SavedGame::parse(&saved.to_bytes()).as_ref(), Ok(&saved));
        saved.restore(&CASTLE)
    });
    let mut world = match restored {
        Ok(world) => world,
        Err(problems) => {
            assert!(problems.has_errors());
            assert!(!problems[0].to_string().contains(|it: char| it.is_control() && it != '\n'));
            return false;
        }
    };
    world.finish_step();
    assert_eq!(world.roots().flat_map(|root| root.subtree()).count(), world.entity_count());
    let again = SavedGame::parse(&world.to_saved_game().to_bytes()).and_then(|saved| saved.restore(&CASTLE));
    assert_eq!(again.expect("a restored game can be saved and restored").state_hash(), world.state_hash());
    true
}
