//! Commands whose result would be too large for a file.

use jarvig_core::component::Terrain;
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Edit, Entity, LevelDocument, SceneWorld};

use super::{LEVEL, Sandbox};
use crate::files::contents;

/// One gigabyte, in which the text could not be made. macOS has no such limit, and runs without.
const LITTLE_MEMORY: &str = "ulimit -v 1000000 2>/dev/null";

fn duplicates(name: &str, count: usize) -> String {
    let line = |number| json!({"op": "duplicate", "entity": name, "name": format!("Copy {number}")}).to_string();
    (0..count).map(line).collect()
}

#[test]
fn an_edit_whose_result_fits_no_file_is_refused() {
    let sandbox = Sandbox::new();
    let mut world = SceneWorld::from_document(&LevelDocument::new("Hills"));
    world.apply("Create", [Edit::Create(Entity::new("Hill").with(Terrain::flat([256, 256], 1.0)))]).unwrap();
    sandbox.write(LEVEL, world.to_document().to_bytes());
    let before = contents(&sandbox.root);

    let script = duplicates("Hill", 5000);
    for last in ["--json", "--dry-run"] {
        sandbox.jarvig_after(LITTLE_MEMORY, &["edit", LEVEL, last], &script).exits(1).says("2 GiB").says(LEVEL);
        assert_eq!(contents(&sandbox.root), before);
    }

    let deletes: String =
        (1..5000).map(|number| json!({"op": "delete", "entity": format!("Copy {number}")}).to_string()).collect();
    sandbox.edit(&[script, deletes]);
    assert_eq!(sandbox.level().with::<Terrain>().count(), 2, "only the result has to fit");
}

/// Creates an entity in the crate, and doubles the crate again and again.
fn assert_doubling_stops(create: Value) {
    let sandbox = Sandbox::new();
    let before = contents(&sandbox.root);
    let mut script = create.to_string();
    for round in 0..16 {
        let copy = format!("Copy {round}");
        script += &json!({"op": "duplicate", "entity": "Crate", "name": copy}).to_string();
        script += &json!({"op": "reparent", "entity": copy, "parent": "Crate"}).to_string();
    }
    sandbox.jarvig_after("ulimit -v 2000000 2>/dev/null", &["edit", LEVEL], &script).exits(1).says("2 GiB");
    assert_eq!(contents(&sandbox.root), before);
}

#[test]
fn duplicates_of_a_long_name_stop_before_the_memory_does() {
    assert_doubling_stops(json!({"op": "create", "name": "x".repeat(1_100_000), "parent": "Crate"}));
}

#[test]
fn duplicates_of_game_data_with_a_link_stop_before_the_memory_does() {
    let note = json!({"type": "test.Note", "text": "x".repeat(1_100_000), "on": {"$entity": "Crate"}});
    assert_doubling_stops(json!({"op": "create", "name": "Note", "parent": "Crate", "components": [note]}));
}
